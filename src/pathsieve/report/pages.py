"""The report of each command, as files by relative path."""

from typing import Any

from pathsieve.domain.signature import Signature
from pathsieve.evaluation.comparison import Comparison
from pathsieve.evaluation.validation import Validation
from pathsieve.report.run import Run


def fit_files(run: Run, estimator: Any, comparison: Comparison | None) -> dict[str, bytes]:
    return _page(estimator.signature_, comparison)


def compare_files(run: Run, comparison: Comparison) -> dict[str, bytes]:
    return _page(comparison)


def validate_files(run: Run, signature: Signature, validation: Validation) -> dict[str, bytes]:
    return _page(validation, signature)


def _page(*results: Any) -> dict[str, bytes]:
    body = "".join(result._repr_html_() for result in results if result is not None)
    return {"report.html": f'<!doctype html><meta charset="utf-8"><title>pathsieve</title>{body}'.encode()}
