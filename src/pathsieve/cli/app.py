"""The commands and their help. Each imports its work only when it runs, so that --help is quick."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter
from cyclopts.config import Toml

from pathsieve.cli.console import Messages
from pathsieve.cli.enrichment_commands import enrich, overlap
from pathsieve.cli.options import ModelOptions, Repeatable, ResamplingOptions, Switch
from pathsieve.cli.study_options import OutcomeOptions, ReadingOptions
from pathsieve.messages import InputError
from pathsieve.version import __version__

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
DEFAULT_METHOD = "sieve"

_DEFAULT_OUTCOME, _DEFAULT_MODEL, _DEFAULT_RESAMPLING = OutcomeOptions(), ModelOptions(), ResamplingOptions()
_DEFAULT_READING = ReadingOptions()

app = App(
    name="pathsieve",
    help="Small, interpretable gene signatures from expression, outcomes and pathways.",
    version=__version__,
    exit_on_error=False,
    print_error=False,
    result_action="return_none",
)


@app.command(sort_key=0)
def demo(*, out: Path = Path("pathsieve-demo"), report: bool = True) -> None:
    """Fit and evaluate a signature of the BCR/ABL fusion on the bundled leukaemia cohort.

    Parameters
    ----------
    out
        The folder for the results.
    report
        Write report.html and its figures.
    """
    from pathsieve.cli.fit import run_fit
    from pathsieve.cli.results import Results
    from pathsieve.io.example import example_paths

    expression, samples = example_paths()
    # Coefficients point to the class that sorts second.
    classes = ("BCR/ABL-negative=negative", "BCR/ABL-positive=BCR/ABL")
    target = OutcomeOptions(outcome="fusion", where=("lineage=B", "fusion=BCR/ABL,negative"), merge=classes)
    model = ModelOptions(gene_sets="reactome", top_genes=2000)
    options = {"expression": expression, "samples": samples, "method": DEFAULT_METHOD, "target": target, "model": model}
    with Results("fit", out, report, **options) as results:
        run_fit(expression, samples, DEFAULT_METHOD, target, model, results, also_compare=True)


@app.command(sort_key=1)
def inspect(
    expression: Path,
    samples: Path | None = None,
    *,
    gene_sets: str | None = None,
    reading: ReadingOptions = _DEFAULT_READING,
) -> None:
    """Say how the files are read and which outcomes they offer, and suggest a fit command.

    Parameters
    ----------
    expression
        The expression matrix, or a folder with a file of counts for each sample.
    samples
        The table of outcomes and clinical variables. A GEO series matrix, GCT 1.3 or h5ad file can be its own.
    gene_sets
        A file, or hallmark, reactome, go-cc or go-bp. By default, hallmark is tried.
    """
    from pathsieve.cli.inspection import run_inspect

    run_inspect(expression, samples, gene_sets, reading)


@app.command(sort_key=2)
def fit(
    expression: Path,
    samples: Path,
    *,
    out: Path,
    method: str = DEFAULT_METHOD,
    report: bool = True,
    target: OutcomeOptions = _DEFAULT_OUTCOME,
    model: ModelOptions = _DEFAULT_MODEL,
) -> None:
    """Learn a signature, and save it with its genes and pathways.

    Parameters
    ----------
    expression
        The expression matrix.
    samples
        The table of outcomes and clinical variables.
    out
        The folder for the results.
    method
        For either outcome: sieve, ogs, lasso, ridge, elastic-net, group-lasso, sparse-group-lasso, weighted-lasso.
        For classes: ramrsgl, l1-mr, mrgl, mrsgl, amrsgl, homonet, hetenet, sis-group-lasso, samgsr,
        weighted-samgsr, moderated-t-svm, scad-svm, radviz-svm.
        For survival: cox-filter, cox-forward, cox-backward, cox-tgdr, subtype-lasso.
    report
        Write report.html and its figures.
    """
    from pathsieve.cli.fit import run_fit
    from pathsieve.cli.results import Results

    options = {"expression": expression, "samples": samples, "method": method, "target": target, "model": model}
    with Results("fit", out, report, **options) as results:
        run_fit(expression, samples, method, target, model, results)


@app.command(sort_key=3)
def predict(
    model: Path,
    expression: Path,
    samples: Path | None = None,
    *,
    explain: Switch = False,
    horizon: float | None = None,
    where: Repeatable = (),
    reading: ReadingOptions = _DEFAULT_READING,
) -> None:
    """Score new samples with a saved model, as TSV on standard output.

    Parameters
    ----------
    model
        A model.json written by fit.
    expression
        The expression of one sample or more, in the units of the training file.
    samples
        Their clinical variables, if the model has covariates, a subtype or strata.
    explain
        Give each sample's contributions by gene, pair and pathway, in place of its prediction.
    horizon
        For survival, give the probability of outliving this time, in the unit of the training times.
    where
        COL=A,B scores only the samples with one of these values in SAMPLES. May be repeated.
    """
    from pathsieve.cli.predict import run_predict

    run_predict(model, expression, samples, reading, where, explain, horizon)


@app.command(sort_key=4)
def compare(
    expression: Path,
    samples: Path,
    *,
    out: Path,
    methods: str = DEFAULT_METHOD,
    report: bool = True,
    target: OutcomeOptions = _DEFAULT_OUTCOME,
    model: ModelOptions = _DEFAULT_MODEL,
    resampling: ResamplingOptions = _DEFAULT_RESAMPLING,
) -> None:
    """Measure methods on held-out samples, beside chance, an elastic net and the clinical variables.

    Parameters
    ----------
    expression
        The expression matrix.
    samples
        The table of outcomes and clinical variables.
    out
        The folder for the results. Finished fits are kept there, so an interrupted run resumes.
    methods
        A,B: any methods of fit and, for classes, svm, lda, random-forest, knn, naive-bayes, mlp, bagging,
        boosting and logistic.
    report
        Write report.html and its figures.
    """
    from pathsieve.cli.compare import run_compare
    from pathsieve.cli.results import Results

    options = {"expression": expression, "samples": samples, "methods": methods, "target": target, "model": model}
    with Results("compare", out, report, **options, resampling=resampling) as results:
        run_compare(expression, samples, methods, target, model, resampling, results)


@app.command(sort_key=5)
def validate(
    model: Path,
    expression: Path,
    samples: Path,
    *,
    out: Path,
    covariates: str | None = None,
    rescale: Literal["none", "cohort"] = "none",
    seed: int = 0,
    report: bool = True,
    target: OutcomeOptions = _DEFAULT_OUTCOME,
) -> None:
    """Measure a saved model on a new cohort, with nothing refitted.

    Parameters
    ----------
    model
        A model.json written by fit.
    expression
        The new cohort's expression matrix.
    samples
        Its outcomes and clinical variables.
    out
        The folder for the results.
    covariates
        A,B: clinical variables that the genes should add to, besides the model's own.
    rescale
        cohort standardises each gene within the new cohort, to cross platforms. It assumes a similar mix of patients.
    seed
        Seeds the bootstrap.
    report
        Write report.html and its figures.
    """
    from pathsieve.cli.results import Results
    from pathsieve.cli.validate import run_validate

    files = {"model": model, "expression": expression, "samples": samples}
    with Results(
        "validate", out, report, **files, target=target, covariates=covariates, rescale=rescale, seed=seed
    ) as results:
        run_validate(model, expression, samples, target, covariates, rescale, seed, results)


@app.command(sort_key=8)
def fetch(
    source: Literal["xena", "geo", "msigdb", "string"],
    name: str,
    *,
    out: Path | None = None,
    release: str | None = None,
    base_url: str | None = None,
    refresh: Switch = False,
) -> None:
    """Download public data once, and print the paths of its files.

    Parameters
    ----------
    source
        Where from.
    name
        A TCGA cohort (LUAD), a GEO series (GSE50081), an MSigDB collection (h.all) or a species for STRING (9606).
    out
        The folder that keeps downloads. By default PATHSIEVE_CACHE, or else the user's cache folder.
    release
        That of MSigDB (by default 2024.1.Hs) or of STRING (by default 12.0).
    base_url
        The address of a mirror. PATHSIEVE_XENA_URL, PATHSIEVE_GEO_URL and so on also set it.
    refresh
        Download again what is already there.
    """
    from pathsieve.io import repositories

    paths = repositories.fetch(source, name, folder=out, release=release, base_url=base_url, refresh=refresh)
    print(*paths, sep="\n")


app.command(enrich, sort_key=6)
app.command(overlap, sort_key=7)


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
    try:
        app(tokens)
    finally:
        app.config = ()


def main(tokens: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Collecting the libraries' objects one by one would add a third of a second.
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
