"""Print results as Markdown."""

import pandas as pd

import pathsieve as ps


def markdown(table: pd.DataFrame) -> str:
    rows = [
        table.columns,
        ["---"] * table.shape[1],
        *table.astype(object).where(table.notna(), "").itertuples(index=False),
    ]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def measured(comparison: ps.Comparison, metrics: list[str]) -> pd.DataFrame:
    """One row for each method: the mean of each metric, the first with its 95% interval, and the mean panel size."""
    for method, failure in comparison.failures.items():
        raise RuntimeError(f"{method} failed: {failure}")
    table = comparison.metrics.pivot(index="method", columns="metric").loc[comparison.methods]
    result = table["mean"][metrics].map("{:.3f}".format)
    result[metrics[0]] += [
        f" ({low:.2f} to {high:.2f})" for _, low, high in table.xs(metrics[0], axis=1, level=1).values
    ]
    result["genes"] = table["mean"]["genes"].map("{:.0f}".format, na_action="ignore")
    return result.reset_index()
