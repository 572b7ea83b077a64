"""Reading a matrix of the usual size against the bare pandas call, and at ten times that size."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pathsieve as ps
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, allocated_mb, timed

N_GENES, N_SAMPLES = 20_000, 500


def write_matrix(path: Path, n_genes: int, n_samples: int) -> None:
    """Log values with four decimals, as Xena's. A thousand distinct rows repeat, which no parser can exploit."""
    values = np.random.default_rng(0).gamma(4, 2, (1000, n_samples))
    rows = ["\t".join(map("{:.4f}".format, row)) for row in values.tolist()]
    with path.open("w") as file:
        print("gene", *(f"S{number}" for number in range(n_samples)), sep="\t", file=file)
        file.writelines(f"GENE{number}\t{rows[number % len(rows)]}\n" for number in range(n_genes))


def run(peers: Peers) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        usual, large = Path(folder) / "usual.tsv", Path(folder) / "large.tsv"
        write_matrix(usual, N_GENES, N_SAMPLES)
        write_matrix(large, N_GENES, 10 * N_SAMPLES)
        readers = {
            f"pandas {pd.__version__}": partial(pd.read_csv, usual, sep="\t", index_col=0),
            "pathsieve": partial(ps.read_expression, usual),
            "pathsieve, 10 x the samples": partial(ps.read_expression, large),
        }
        by_pandas, by_us, _ = readers.values()
        are_equal = by_us().equals(by_pandas().T)
        theirs, ours, tenfold = seconds = [min(timed(read)[0] for _ in range(3)) for read in readers.values()]
        megabytes = list(map(allocated_mb, readers.values()))
    rows = [[name, f"{time:.2f}", f"{size:,.0f}"] for name, time, size in zip(readers, seconds, megabytes, strict=True)]
    targets = {
        f"within 1.5x of pandas ({ours / theirs:.2f}x)": ours <= 1.5 * theirs,
        "ten times the size takes at most 12 times the time": tenfold <= 12 * ours,
        "and at most 12 times the memory": megabytes[2] <= 12 * megabytes[1],
        "the same values": are_equal,
    }
    return Report(f"Reading {N_GENES:,} x {N_SAMPLES} from TSV", [["", "CPU s", "allocated MB"], *rows], targets)
