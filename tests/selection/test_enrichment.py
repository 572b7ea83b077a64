import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import pathsieve as ps
from pathsieve.cli.enrichment_commands import enrich, overlap

BACKGROUND = [f"g{number:02}" for number in range(60)]


def test_p_is_fishers_on_the_measured_genes():
    sets = {"rich": [*BACKGROUND[:6], "unmeasured"], "poor": BACKGROUND[30:], "absent": ["other"]}
    table = ps.over_representation([*BACKGROUND[:4], "g20"], sets, BACKGROUND)
    p = fisher_exact([[4, 1], [2, 53]], alternative="greater").pvalue
    assert table.iloc[0].tolist() == ["rich", 6, 4, 8.0, pytest.approx(p), pytest.approx(2 * p), tuple(BACKGROUND[:4])]
    assert table.iloc[1:].to_numpy().tolist() == [["poor", 30, 0, 0.0, 1.0, 1.0, ()]]


def test_an_empty_signature_is_enriched_in_nothing(sets):
    table = ps.over_representation([], sets, BACKGROUND)
    assert (table["p"] == 1).all()
    assert table["fold_enrichment"].isna().all()
    assert ps.signature_overlap([], [])["jaccard"].isna().all()


def test_names_that_do_not_match(sets):
    with pytest.warns(ps.PathsieveWarning, match="'TP53'"):
        assert ps.over_representation(["g00", "TP53"], sets, BACKGROUND)["p"][0] == pytest.approx(0.1)
    for genes, own_sets, message in [
        (["TP53"], sets, "lacks"),
        (["g00"], {"s": ["TP53"]}, "match none"),
        ("g00", sets, "list"),
    ]:
        with pytest.raises(ps.InputError, match=message):
            ps.over_representation(genes, own_sets, BACKGROUND)


def test_overlap_by_gene_and_by_enriched_pathway(sets):
    gene, pathway = ps.signature_overlap(BACKGROUND[:5], BACKGROUND[2:12], sets, BACKGROUND).to_numpy().tolist()
    p = fisher_exact([[3, 2], [7, 48]], alternative="greater").pvalue
    assert gene == ["gene", 5, 10, 3, 0.25, pytest.approx(p), ("g02", "g03", "g04")]
    assert pathway == ["pathway", 1, 2, 1, 0.5, pytest.approx(np.nan, nan_ok=True), ("s0",)]
    with pytest.raises(ps.InputError, match="background"):
        ps.signature_overlap(["g00"], ["g01"], sets)


def test_commands_print_tables(draw_classes, sets, tmp_path, capsys):
    for n_classes in (2, 3):
        X, y = draw_classes(n_classes=n_classes)
        ps.SAMGSRClassifier(gene_sets=sets, alpha=0.001, core_cutoff=0.01).fit(X, y).signature_.save(
            tmp_path / f"{n_classes}.json"
        )
    X.rename(index="sample{}".format).T.to_csv(tmp_path / "X.tsv", sep="\t", index_label="gene")
    (tmp_path / "sets.gmt").write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items()))

    enrich(tmp_path / "2.json", tmp_path / "X.tsv", gene_sets=str(tmp_path / "sets.gmt"))
    table = pd.read_table(io.StringIO(capsys.readouterr().out))
    assert table.loc[0, ["pathway", "genes"]].tolist() == ["s0", "g00; g01"]
    overlap(tmp_path / "2.json", tmp_path / "3.json")
    assert pd.read_table(io.StringIO(capsys.readouterr().out))["shared"].tolist() == ["g00; g01", "s0"]


def test_entrez_ids_match_sets_of_symbols():
    table = ps.over_representation(["7157", "4193"], {"p53": ["TP53", "MDM2"]}, ["7157", "4193", "1956", "25"])
    assert table["genes"].item() == ("4193", "7157")
    assert table["p"].item() == pytest.approx(1 / 6)
