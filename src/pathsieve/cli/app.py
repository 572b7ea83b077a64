"""The commands and their help. Each imports its work only when it runs, so that --help is quick."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter
from cyclopts.config import Toml

from pathsieve.cli.console import Messages
from pathsieve.cli.options import ModelOptions, Repeatable
from pathsieve.cli.study_options import OutcomeOptions
from pathsieve.messages import InputError
from pathsieve.version import __version__

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
DEFAULT_METHOD = "ogs"

_DEFAULT_OUTCOME, _DEFAULT_MODEL = OutcomeOptions(), ModelOptions()

app = App(
    name="pathsieve",
    help="Small, interpretable gene signatures from expression, outcomes and pathways.",
    version=__version__,
    exit_on_error=False,
    print_error=False,
    result_action="return_none",
)


@app.command
def demo(*, out: Path = Path("pathsieve-demo")) -> None:
    """Fit a signature of the BCR/ABL fusion to the bundled leukaemia cohort.

    Parameters
    ----------
    out
        The folder for the results.
    """
    from pathsieve.io.example import example_paths

    fit(
        *example_paths(),
        out=out,
        target=OutcomeOptions(outcome="fusion", where=("lineage=B", "fusion=BCR/ABL,negative")),
        model=ModelOptions(gene_sets="reactome", top_genes=2000),
    )


@app.command
def fit(
    expression: Path,
    samples: Path,
    *,
    out: Path,
    method: str = DEFAULT_METHOD,
    target: OutcomeOptions = _DEFAULT_OUTCOME,
    model: ModelOptions = _DEFAULT_MODEL,
) -> None:
    """Learn a signature, and save it with its genes and pathways.

    Parameters
    ----------
    expression
        The expression matrix, TSV or CSV.
    samples
        The table of outcomes and clinical variables, with sample ids in its first column.
    out
        The folder for the results.
    method
        ogs, lasso, ridge, elastic-net, group-lasso or sparse-group-lasso.
    """
    from pathsieve.cli.fit import run_fit

    run_fit(expression, samples, out, method, target, model)


@app.command
def predict(model: Path, expression: Path, samples: Path | None = None, *, where: Repeatable = ()) -> None:
    """Score new samples with a saved model, as TSV on standard output.

    Parameters
    ----------
    model
        A model.json written by fit.
    expression
        The expression of one sample or more, in the units of the training file.
    samples
        Their clinical variables, if the model has covariates.
    where
        COL=A,B keeps the samples with one of these values in SAMPLES. May be repeated.
    """
    from pathsieve.cli.predict import run_predict

    run_predict(model, expression, samples, where)


@app.meta.default
def _launch(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)], config: Path | None = None
) -> None:
    """Small, interpretable gene signatures from expression, outcomes and pathways.

    Parameters
    ----------
    config
        A TOML file of options, such as the run.toml of an earlier run. The command line overrides it.
    """
    app.config = () if config is None else Toml(config, must_exist=True, use_commands_as_keys=False)
    app(tokens)


def main(tokens: Sequence[str] | None = None) -> int:
    try:
        with Messages():
            app.meta(tokens)
    except (InputError, CycloptsError) as error:
        return _refuse(str(error))
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _refuse(cause: str) -> int:
    print(f"Error: {cause}", file=sys.stderr)
    return BAD_INPUT
