"""Where the bundled data are."""

from pathlib import Path

DATA_FOLDER = Path(__file__).parent.parent / "data"


def example_paths() -> tuple[Path, Path]:
    """The expression matrix and sample table of 128 acute lymphoblastic leukaemias (Chiaretti et al. 2004).

    The sample table's columns are `fusion`, `lineage`, `age`, `sex` and `relapse`.
    """
    return DATA_FOLDER / "leukaemia_expression.tsv.gz", DATA_FOLDER / "leukaemia_samples.tsv"
