import gzip

import pytest

from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.messages import InputError, PathsieveWarning

CLEAN = "TGF-β\tfirst set\tTP53\tNA\tMYC\nB\t\t7157\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\t\t\r\n\r\n").encode("utf-16"),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\t", ";"),
        "TGF-β\tB\nna\tna\nTP53\t7157\nNA\nMYC\t\n",
        "TGF-β\tTP53\nTGF-β\tNA\nB\t7157\nTGF-β\tMYC\n",
        "TP53,TGF-β\nNA,TGF-β\n7157,B\nMYC,TGF-β\n",
        "gs_cat,gene_symbol,gs_name\nH,TP53,TGF-β\nH,NA,TGF-β\nH,7157,B\nH,MYC,TGF-β\n",
        'pathway,genes\nTGF-β,"TP53, NA, MYC"\nB,7157\n',
        CLEAN.replace("\t", ",").replace("first set", '"first, set"'),
        "# a\tcomment\there\nMy sets\n" + CLEAN,
    ],
)
def test_every_way_of_saving_gives_the_same_sets(write, content):
    assert dict(read_gene_sets(write(content))) == {"B": ("7157",), "TGF-β": ("MYC", "NA", "TP53")}


def test_empty_sets_and_repeated_genes_are_counted(write, excluded):
    assert dict(read_gene_sets(write("A\tna\tX\tX\nB\tna\n"))) == {"A": ("X",)}
    assert excluded() == ["B", "A"]


def test_a_missing_description_field_is_pointed_out(write):
    with pytest.warns(PathsieveWarning, match="descriptions look like genes"):
        read_gene_sets(write("A\tTP53\tMYC\nB\tMYC\tTP53\n"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("sets.gmt", "A\tna\tX\nA\tna\tY\n", "line 2: a second, different set is called 'A'"),
        ("sets.gmt", "\tna\tX\n", "line 1: the set has no name"),
        ("sets.gmt", "A\tTP53\nA\tMYC\n", "holds no gene sets"),
        ("sets.tsv", "gene\ts1\ts2\nA\t1\t2\n", "header of a table"),
        ("sets.tsv", "A\t1.5\t2.5\n", "measurements"),
        ("sets.tsv", "set\tgene\nA\tX\n\tY\n", "'Y' has no set"),
        ("sets.json", '{"A": ["X", "Y", "Z"]}', "JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_gene_sets(write(text, name))


def test_an_unknown_name_lists_the_bundled_ones():
    with pytest.raises(InputError, match=r"kegg.*hallmark, reactome, go-cc, go-bp"):
        read_gene_sets("kegg")


@pytest.mark.parametrize(
    ("name", "n_sets", "member_of", "gene"),
    [
        ("hallmark", 50, "HALLMARK_P53_PATHWAY", "MDM2"),
        ("reactome", 1615, "REACTOME_GLYCOLYSIS", "HK2"),
        ("go-cc", 1006, "GOCC_RIBOSOME", "RPL3"),
        ("go-bp", 7658, "GOBP_DNA_REPAIR", "BRCA1"),
    ],
)
def test_bundled_collections_are_whole_and_read_once(name, n_sets, member_of, gene):
    sets = read_gene_sets(name)
    assert len(sets) == n_sets
    assert gene in sets[member_of]
    assert read_gene_sets(name) is sets
