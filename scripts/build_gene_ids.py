"""Rebuild the bundled table of human gene ids from the SQLite file of Bioconductor's org.Hs.eg.db.

python scripts/build_gene_ids.py org.Hs.eg.sqlite src/pathsieve/data/gene_ids.tsv.gz
"""

import argparse
import gzip
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

# Enhancers and other regions have Entrez ids too, but are never measured as genes.
GENES = """
    SELECT _id, symbol, gene_id FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' ORDER BY symbol, CAST(gene_id AS INTEGER)
"""


def names_by_gene(database: sqlite3.Connection, query: str) -> dict[int, set[str]]:
    names = defaultdict(set)
    for gene, name in database.execute(query):
        names[gene].add(name)
    return names


def table_lines(database: sqlite3.Connection) -> list[str]:
    genes = database.execute(GENES).fetchall()
    symbols = {symbol for _, symbol, _ in genes}
    aliases = names_by_gene(database, "SELECT _id, alias_symbol FROM alias")
    ensembl = names_by_gene(database, "SELECT _id, ensembl_id FROM ensembl")
    # Where the two sources give an Ensembl id to different genes, NCBI's own assignment decides.
    by_ncbi = names_by_gene(database, "SELECT _id, ensembl_id FROM ncbi2ensembl")
    assigned = set().union(*by_ncbi.values())
    lines = ["symbol\tentrez\tensembl\taliases"]
    for gene, symbol, entrez in genes:
        ids = by_ncbi[gene] | (ensembl[gene] - assigned)
        others = {name for name in aliases[gene] - symbols if not name.isdigit() and name.split() == [name]}
        lines.append("\t".join([symbol, entrez, " ".join(sorted(ids)), " ".join(sorted(others))]))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with closing(sqlite3.connect(f"{arguments.database.absolute().as_uri()}?mode=ro", uri=True)) as database:
        text = "\n".join(table_lines(database)) + "\n"
    arguments.output.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
