import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pathsieve as ps
from pathsieve.domain.columns import as_table

TP53 = ["TP53", "7157", "ENSG00000141510", "ENSG00000141510.16", "TP53|7157", "?|7157", "LFS1"]


@pytest.mark.parametrize("in_data", TP53)
def test_any_id_matches_any_other_in_sets_networks_and_models(in_data):
    genes = ["MYC", in_data]
    for listed in TP53:
        assert ps.GeneSets({"set": [listed, "EGFR"]}).positions(genes) == {"set": (1,)}
        assert ps.Network([(listed, "MYC")]).index(genes).tolist() == [[0, 1]]
        assert as_table(pd.DataFrame([[1, 2]], columns=genes), [listed])[listed].tolist() == [2]


def test_retired_symbols():
    old = ["PLUNC", "CYorf15A", "SEPT2", "DEC1", "C1ORF112", "unheard-of"]
    assert ps.gene_symbols(old) == ["BPIFA1", "TXLNGY", "SEPTIN2", "DELEC1", "C1orf112", "unheard-of"]


def test_an_alias_of_several_genes_needs_the_others_to_be_named():
    assert ps.gene_symbols(["NOV", "RPL10"])[0] == "NOV"
    assert ps.gene_symbols(["NOV", "RPL10", "PLXNA1"])[0] == "CCN3"


def test_an_alias_never_stands_in_beside_the_symbol():
    assert ps.GeneSets({"set": ["7157"]}).positions(["LFS1", "TP53"]) == {"set": (1,)}
    assert list(as_table(pd.DataFrame([[1]], columns=["TP53"]), ["TP53", "LFS1"])) == ["TP53"]


def test_a_clinical_column_is_no_alias():
    table = pd.DataFrame([[1, 2]], columns=["LFS1", "MYC"])
    assert "TP53" in as_table(table, ["TP53"])
    assert "TP53" not in as_table(table, ["TP53"], clinical=["LFS1"])


def test_two_ids_of_one_gene_are_averaged():
    table = pd.DataFrame([[1, 4], [2, np.nan]], columns=["7157", "ENSG00000141510"])
    assert as_table(table, ["TP53"])["TP53"].tolist() == [2.5, 2]


@pytest.mark.parametrize("genes", [["Myc", "Trp53", "Egfr"], list(map(str, range(3000))), ["1", "2", "3"]])
def test_mouse_symbols_and_column_numbers_match_only_their_own_sets(genes):
    with pytest.raises(ps.InputError, match=f"{genes[0]}.*A2M"):
        ps.read_gene_sets("hallmark").index(genes, "drop")
    assert ps.GeneSets({"own": [genes[1], "absent"]}).positions(genes) == {"own": (1,)}


def test_versions_are_ignored_in_any_species():
    assert ps.GeneSets({"own": ["ENSMUSG00000059552"]}).positions(["ENSMUSG00000059552.13"]) == {"own": (0,)}


def test_the_table_is_not_loaded_where_names_match():
    code = (
        "import pandas as pd; from pathsieve.domain import columns, gene_ids;"
        "columns.as_table(pd.DataFrame(columns=['A', 'B']), ['B']); print(gene_ids._table.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "0"
