"""A generated study with real gene symbols, as the files that a user would bring."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

import pathsieve as ps
from benchmarks.speed import data

SIZES = {"small": (60, 2000), "narrow": (500, 2000), "usual": (500, 20_000), "large": (5000, 20_000)}
PATHSIEVE = (sys.executable, "-m", "pathsieve")
CLASSES, SURVIVAL = ("--outcome", "status"), ("--time", "days", "--event", "dead")


class Study(NamedTuple):
    X: pd.DataFrame
    samples: pd.DataFrame
    network: pd.DataFrame

    def write(self, folder: Path) -> tuple[Path, Path, Path]:
        paths = folder / "expression.tsv", folder / "samples.tsv", folder / "network.tsv"
        columns = {"gene": self.X.columns.tolist(), **dict(zip(self.X.index, self.X.to_numpy(), strict=True))}
        options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
        pyarrow.csv.write_csv(pyarrow.table(columns), paths[0], options)
        self.samples.to_csv(paths[1], sep="\t", index_label="sample")
        self.network.to_csv(paths[2], sep="\t", index=False)
        return paths


def generate(n_samples: int, n_genes: int) -> Study:
    """The genes of one Reactome pathway act on both outcomes. Reactome covers about half of the genes."""
    rng, sets = np.random.default_rng(1), ps.read_gene_sets("reactome")
    acting = sorted(next(members for members in sets.values() if len(members) == 20))
    others = sorted({gene for members in sets.values() for gene in members} - set(acting))
    genes = [*acting, *rng.permutation(others)[: n_genes // 2]]
    genes += [f"LOC{number}" for number in range(n_genes - len(genes))]
    values, ids = data.expression(n_samples, n_genes, rng), [f"S{number}" for number in range(n_samples)]
    days, dead = data.survival(values[:, :20], rng)
    status = np.array(["control", "case"])[data.outcome(values[:, :20], rng)]
    samples = {"status": status, "days": days, "dead": dead, "subtype": rng.choice(["A", "B"], n_samples)}
    network = pd.DataFrame(rng.choice(genes, (8 * n_genes, 2)), columns=["gene_a", "gene_b"])
    return Study(pd.DataFrame((8 + values).round(3), ids, genes), pd.DataFrame(samples, ids), network)
