import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pandas.testing import assert_frame_equal

import pathsieve as ps
from pathsieve.domain import columns, gene_sets
from pathsieve.io import network, text

anndata.settings.allow_write_nullable_strings = True  # As pandas 3 has them.

X = pd.DataFrame([[1.5, 0, 4.0], [2, 3.25, 7]], index=["01005", "s2"], columns=["TP53", "NA", "MYC"])
SAMPLES = pd.DataFrame({"group": ["None", "b"], "age": [53, 61]}, X.index.rename("sample"))

SERIES = """!Series_title\t"A study"

!Sample_title\t"first"\t"second"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"age: 53"\t"Stage: II"
!Sample_characteristics_ch1\t"stage: I"\t"time: 10:30; site: lung"
!Sample_characteristics_ch1\t"site: bone; left"\t""
!Sample_platform_id\t"GPL1"\t"GPL1"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"p1"\t1\t2
"p2"\t3\tnull
"p3"\t5\t6
"p4"\t7\t8
!series_matrix_table_end
"""
PLATFORM = """^Annotation
#ID = probe
!platform_table_begin
ID\tGene title\tGene symbol
p1\t\tTP53
p2\t\tTP53 /// TP53
p3\t\tA///B
p4\t\t---
!platform_table_end
"""


def annotated(values=X, **parts):
    return anndata.AnnData(values.to_numpy(), obs=SAMPLES.copy(), var=pd.DataFrame(index=X.columns), **parts)


def save_workbook(path, **sheets):
    with pd.ExcelWriter(path, engine="openpyxl") as workbook:
        for name, frame in sheets.items():
            frame.to_excel(workbook, sheet_name=name)


SAVERS = {
    "xlsx": lambda path: save_workbook(path, Readme=SAMPLES, data=X.T),
    "parquet": lambda path: X.T.to_parquet(path),
    "parquet without an index": lambda path: X.T.reset_index(names="gene").assign(Description="x").to_parquet(path),
    "parquet of samples": lambda path: X.rename_axis("sample_id").to_parquet(path),
    "h5ad": lambda path: annotated().write_h5ad(path),
    "GCT 1.2": lambda path: path.write_text("#1.2\n3\t2\n" + X.T.assign(D="na")[["D", *X.index]].to_csv(sep="\t")),
    "Firehose": lambda path: path.write_text(
        "Hybridization REF\t01005\t01005\ts2\ts2\ngene\traw_count\tRPKM\traw_count\tRPKM\n"
        "TP53\t1.5\t9\t2\t9\nNA\t0\t9\t3.25\t9\nMYC\t4\t9\t7\t9\n"
    ),
}


@pytest.mark.parametrize("form", SAVERS)
def test_every_format_gives_the_same_matrix(tmp_path, form):
    SAVERS[form](path := tmp_path / "data.xlsx")  # The content decides, not the name.
    assert_frame_equal(ps.read_expression(path), X)
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert_frame_equal(ps.read_expression(path), X)


def test_every_format_gives_the_same_samples(tmp_path, write):
    save_workbook(tmp_path / "a.xlsx", data=SAMPLES)
    SAMPLES.to_parquet(tmp_path / "a.parquet")
    annotated().write_h5ad(tmp_path / "a.h5ad")
    gct = write("#1.3\n1\t2\t1\t2\nid\tlab\t01005\ts2\ngroup\tna\tNone\tb\nage\tna\t53\t61\nTP53\tx\t1\t2\n")
    for source in [*tmp_path.glob("a.*"), annotated(), gct]:
        assert_frame_equal(ps.read_samples(source), SAMPLES, check_names=False)
    assert ps.read_expression(gct).to_dict("list") == {"TP53": [1, 2]}


def test_layers_and_sparse_matrices(tmp_path):
    data = annotated(layers={"counts": scipy.sparse.csr_matrix(2 * X.to_numpy())})
    data.var["symbol"] = ["A", "B", "C"]
    data.write_h5ad(path := tmp_path / "a.h5ad")
    for source in (data, path):
        assert_frame_equal(ps.read_expression(source, layer="counts"), 2 * X)
        assert list(ps.read_expression(source, gene_column="symbol")) == ["A", "B", "C"]
        with pytest.raises(ps.InputError, match="layers are: 'counts'"):
            ps.read_expression(source, layer="raw")
    assert columns.as_table(data, ["7157"], ["age"])[["7157", "age"]].to_numpy().tolist() == [[1.5, 53], [2, 61]]


def test_a_workbook_of_several_tables_needs_a_choice(tmp_path):
    save_workbook(path := tmp_path / "study.xlsx", values=X.T, clinical=SAMPLES)
    with pytest.raises(ps.InputError, match="several sheets: 'values', 'clinical'"):
        ps.read_samples(path)
    assert_frame_equal(ps.read_samples(path, sheet="clinical"), SAMPLES)
    assert_frame_equal(ps.read_expression(path, sheet="values"), X)


def test_geo_characteristics_go_by_their_keys(write):
    samples = ps.read_samples(write(SERIES))
    assert samples.loc["GSM1"].dropna().to_dict() == {"title": "first", "age": 53, "Stage": "I", "site": "bone; left"}
    assert samples.loc["GSM2"].dropna().to_dict() == {"title": "second", "Stage": "II", "time": "10:30", "site": "lung"}


def test_probes_collapse_to_their_genes(write, excluded):
    series = write(SERIES)
    assert list(ps.read_expression(series)) == ["p1", "p2", "p3", "p4"]
    chip = write("Probe Set ID\tGene Symbol\tGene Title\np1\tTP53\t\np2\tTP53\t\np3\tA /// B\t\n", "a.chip")
    assert ps.read_expression(series, probes=chip).to_dict("list") == {"TP53": [2, 2]}
    assert excluded() == ["p4", "p3", "TP53"]
    write(PLATFORM, "GPL1.annot")
    assert ps.read_expression(series).to_dict("list") == {"TP53": [2, 2]}
    with pytest.raises(ps.InputError, match=r"none of the probes.*'p1'.*'q1'"):
        ps.read_expression(series, probes=write(PLATFORM.replace("\np", "\nq"), "other"))


def test_probes_may_be_numbers(write):
    series, platform = (content.replace('"p', '"').replace("\np", "\n") for content in (SERIES, PLATFORM))
    assert list(ps.read_expression(write(series))) == ["1", "2", "3", "4"]
    assert ps.read_expression(write(series), probes=write(platform, "GPL1.txt")).to_dict("list") == {"TP53": [2, 2]}


def star(*counts):
    header = "# gene-model: GENCODE v36\ngene_id\tgene_name\tunstranded\tstranded_first\nN_unmapped\t\t9\t9\n"
    return header + "".join(f"E{at}\tG{at}\t{count}\t0\n" for at, count in enumerate(counts))


@pytest.mark.parametrize(
    "content",
    [
        "Run 4\nSTRANDED_FIRST\tUNSTRANDED\tGENE_ID\n0\t7\tENSG00000141510\n",
        "Run 4\t\nENSG00000141510\t7\n__no_feature\t9\n",
        "N_unmapped\t9\t9\t9\nENSG00000141510\t7\t1\t6\n",
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\nENSG00000141510\t9\t9\t9\t7\n",
        "target_id\tlength\teff_length\test_counts\ttpm\nENSG00000141510\t9\t9\t7\t9\n",
        "gene_id\tlength\teffective_length\texpected_count\tTPM\nENSG00000141510\t9\t9\t7\t9\n",
    ],
)
def test_the_measures_of_one_sample_never_pass_for_samples(write, content):
    assert ps.read_expression(write(content, "s1.tsv")).to_dict() == {"ENSG00000141510": {"s1": 7}}


def test_a_gdc_folder_is_named_by_its_sample_sheet(write, tmp_path):
    sheet = "File ID\tFile Name\tSample ID\n"
    for name, patient, counts in [("a", 2, (1, 2)), ("b", 1, (3, 4)), ("c", 1, (5, 6))]:
        (tmp_path / name).mkdir()
        write(star(*counts), f"{name}/{name}.rna_seq.augmented_star_gene_counts.tsv")
        sheet += f"{name}\t{name}.rna_seq.augmented_star_gene_counts.tsv\tTCGA-AA-000{patient}-01A\n"
    write("id\tfilename\na\ta\n", "MANIFEST.txt")
    assert ps.read_expression(tmp_path)["E1"].to_dict() == {"a": 2, "b": 4, "c": 6}
    write(sheet, "gdc_sample_sheet.2024-01-01.tsv")
    by_symbol = ps.read_expression(tmp_path, gene_column="gene_name")
    assert by_symbol.T.to_dict("list") == {"TCGA-AA-0001-01A": [3, 4], "TCGA-AA-0002-01A": [1, 2]}


def test_the_files_of_a_folder_are_joined_by_gene(write, tmp_path):
    write("A\t1\nB\t2\nC\t3\n__no_feature\t9\n", "s1.htseq.counts")
    write(gzip.compress(b"C\t6\nA\t4\nB\t5\n__no_feature\t9\n"), "s2.htseq.counts.gz")
    assert ps.read_expression(tmp_path).T.to_dict("list") == {"s1": [1, 2, 3], "s2": [4, 5, 6]}
    for content, cause in [("A\t1\n__no_feature\t9\n", "differ in their genes: 'B'"), (star(1), "Keep one kind")]:
        write(content, "s3.txt")
        with pytest.raises(ps.InputError, match=cause):
            ps.read_expression(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "A\tB\nA\tNA\nB\tA\nB\tB\n"),
        ("a.csv", "My network\nweight,source,target\n1,A,B\n1,NA,A\n1,A,\n"),
        ("a.csv", '"","from","to"\n"1","A","B"\n"2","A","NA"\n'),
        ("a.txt", '"from" "to"\n"1" "A" "B"\n"2" "A" "NA"\n'),
        ("a.tsv", "one\tother\tstrength\nA\tB\t0.5\nA\tNA\t0.9\n"),
        ("a.tsv", "#node1\tnode2\tcombined_score\nA\tB\t0.5\nA\tNA\t0.9\n"),
        ("a.sif", "A activates B NA\nLONE\n"),
        ("a.txt", "A\tpp\tB\nA\tinteracts with\tNA\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_network(write, name, content):
    assert ps.read_network(write(content, name)).to_frame().to_numpy().tolist() == [["A", "B"], ["A", "NA"]]


def test_string_takes_symbols_from_its_info_file(write):
    links = write("protein1 protein2 combined_score\n9606.P1 9606.P2 700\n9606.P2 9606.P1 700\n9606.P1 9606.P3 150\n")
    with pytest.warns(ps.PathsieveWarning, match="protein.info"):
        assert ps.read_network(links, min_score=0).genes == ["9606.P1", "9606.P2", "9606.P3"]
    write("#string_protein_id\tpreferred_name\n9606.P1\tA\n9606.P2\tB\n9606.P3\tC\n", "9606.protein.info.v12.0.txt")
    with pytest.warns(ps.PathsieveWarning, match="33% of the edges"):
        assert len(ps.read_network(links)) == 2
    assert ps.read_network(links, min_score=0.7).genes == ["A", "B"]
    with pytest.raises(ps.InputError, match=r"highest is 0\.7"):
        ps.read_network(links, min_score=700)


def test_a_matrix_is_no_network(write):
    with pytest.raises(ps.InputError, match="measurements, not edges"):
        ps.read_network(write(X.T.to_csv()))


@pytest.mark.parametrize(
    ("module", "limit", "read", "content"),
    [
        (text, "MOST_BYTES", ps.read_expression, X.to_csv()),
        (columns, "MOST_CELLS", ps.read_expression, X.to_csv()),
        (columns, "MOST_CELLS", ps.read_expression, X.to_parquet()),
        (gene_sets, "MOST_SETS", ps.read_gene_sets, "A\t\tX\nB\t\tX\nC\t\tX\n"),
        (network, "MOST_EDGES", ps.read_network, "A\tB\nA\tC\nA\tD\n"),
    ],
    ids=["bytes", "cells", "Parquet cells", "sets", "edges"],
)
def test_input_past_a_limit_is_refused(write, monkeypatch, module, limit, read, content):
    read(path := write(content))
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(ps.InputError, match="limit"):
        read(path)


def test_a_runaway_gzip_file_is_stopped(write):
    with pytest.raises(ps.InputError, match="250 times its size"):
        ps.read_expression(write(gzip.compress(b"0" * 10_000_000) * 100))


@pytest.mark.parametrize(
    ("name", "shape", "sample", "gene", "value"),
    [
        ("cbioportal_data_expression_median.txt", (526, 6), "TCGA-A1-A0SE-01", "RPS11", 0.716),
        ("featurecounts.txt", (8, 20), "Bam_org/UNT_SRR1039512_subset.bam", "CFL1P6", 2),
        ("firehose_OV_agilent.data.txt", (29, 28), "TCGA-09-0366-01A-01R-0363-07", "ELMO2", 0.0320625),
        ("firehose_READ_mirnaseq.data.txt", (6, 705), "TCGA-AF-2691-01A-01T-0822-13", "hsa-let-7a-1", 6081),
        ("gct12_leukemia.gct", (48, 300), "ALL_2", "AFFX-MurIL2_at", -231),
        ("gct13_cmap.gct", (25, 50), "CPC004_PC3_24H:BRD-A51714012-001-03-1:10", "200814_at", -1.15),
        ("gdc_htseq.counts", (1, 200), "gdc", "ENSG00000000003.13", 6294),
        ("gdc_star_gene_counts.tsv", (1, 95), "gdc", "ENSG00000000003.15", 429),
        ("geo_GSE14520-GPL571_series_matrix.txt", (43, 95), "GSM362948", "200000_s_at", 7.857),
        ("r_write_csv_fpkm.csv", (57, 100), "TCGA-49-6742", "ENSG00000002726", 11.4470882157),
        ("r_write_table_counts.tsv", (10, 500), "CASE_1", "TNMD", 1483),
    ],
)
def test_real_matrices(formats, name, shape, sample, gene, value):
    matrix = ps.read_expression(formats / name)
    assert matrix.shape == shape
    assert matrix.at[sample, gene] == pytest.approx(value)


def test_real_tables_of_probes_and_samples(formats):
    series, empty = formats / "geo_GSE14520-GPL571_series_matrix.txt", formats / "geo_GSE99709_series_matrix.txt"
    assert ps.read_expression(series, probes=formats / "geo_GPL97.annot").at["GSM362948", "PRPF8"] == 7.857
    assert "GLRA1" in ps.read_expression(formats / "gct12_leukemia.gct", probes=formats / "gct12_leukemia.chip")
    assert "PSME1" in ps.read_expression(formats / "gct13_cmap.gct", gene_column="pr_gene_symbol")
    with pytest.raises(ps.InputError, match="holds no matrix"):
        ps.read_expression(empty)
    assert ps.read_samples(empty).at["GSM2650749", "treated with"] == "Vehicle"
    assert ps.read_samples(series).at["GSM362947", "Individual"] == "02-407A"
    assert ps.read_samples(formats / "gct12_leukemia.cls")["class"].tolist() == ["ALL"] * 24 + ["AML"] * 24
    assert ps.read_samples(formats / "gct13_cmap.gct").shape == (25, 1)
    assert ps.read_samples(formats / "excel_cptac_luad_supplement.xlsx").at["C3N.01799.N", "Type"] == "NAT"


@pytest.mark.filterwarnings("ignore::pathsieve.PathsieveWarning")
def test_real_sets_and_networks(formats):
    sizes = {name: len(genes) for name, genes in ps.read_gene_sets(formats / "gmx_cmap.gmx").items()}
    assert sizes == pd.read_csv(formats / "gmx_cmap.gmx", sep="\t", skiprows=[1]).nunique().to_dict()
    assert len(ps.read_gene_sets(formats / "gmt_hallmark_first5.gmt")) == 5
    for path in [formats / "galFiltered.sif", *formats.glob("string_*")]:
        is_sif = path.suffix == ".sif"
        rows = np.loadtxt(path, str, comments=None, skiprows=int(not is_sif), usecols=(0, 2 if is_sif else 1))
        expected = {tuple(sorted(ends)) for ends in rows.tolist() if ends[0] != ends[1]}
        assert set(map(tuple, ps.read_network(path).to_frame().to_numpy())) == expected
