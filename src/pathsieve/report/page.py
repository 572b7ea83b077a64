"""A report under construction: its summary, its sections of cards, and the files beside it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from pathsieve.messages import warn
from pathsieve.plot.style import printable, shorten
from pathsieve.report.svg import Attributes, draw_svg, inline_svg
from pathsieve.version import __version__

Files = dict[str, bytes | pd.DataFrame]
Part = Callable[["Page"], None]

# These keep a page under 3 MB.
MOST_ROWS, MOST_PANELS = 5000, 40
_MOST_BYTES_IN_A_CARD, _MOST_FEATURED_PANELS = 1_000_000, 16
_LONGEST_CELL, _MOST_LISTED = 160, 24


class Panel(NamedTuple):
    """A function of `pathsieve.plot` with its options, and the table for it to draw."""

    draw: Callable[..., Axes]
    table: pd.DataFrame
    label: str = ""  # the class, method or subtype, where a card has several panels
    attributes: Attributes = MappingProxyType({})


class Drawn(NamedTuple):
    name: str
    label: str
    svg: bytes
    attributes: Attributes


@dataclass
class Card:
    kind: str  # the macro of the template that shows it
    title: str
    caption: str
    content: Any = None


@dataclass
class Summary:
    """The first screen."""

    title: str
    finding: str
    trust: str
    is_measured: bool
    facts: list[tuple[str, str]]  # figure, meaning
    cautions: list[str] = field(default_factory=list)
    command: str | None = None
    featured: Sequence[str] = ()  # figures to show at once, in order of preference


class Page:
    def __init__(self) -> None:
        self.files: Files = {}
        self._sections: dict[str, list[Card]] = {}
        self._cards: list[Card] = []
        self._figures: dict[str, Card] = {}

    def section(self, title: str, *parts: Part) -> None:
        """Let each part add its cards. One that fails leaves a note in their place, and the others go on."""
        self._cards = self._sections.setdefault(title, [])
        for part in parts:
            try:
                part(self)
            except Exception as error:
                problem = f"Part of the report's {title} section could not be drawn ({type(error).__name__}: {error})."
                warn(problem)
                self.add("text", "Not drawn", problem)

    def add(self, kind: str, title: str, caption: str, content: Any = None) -> None:
        self._cards.append(Card(kind, title, caption, content))

    def figure(self, name: str, title: str, caption: str, panels: Iterable[Panel], kind: str = "figure") -> None:
        """Save each panel as SVG and TSV, and show them in one card. Those with nothing to draw are left out."""
        wanted = [panel for panel in panels if not panel.table.empty]
        drawn: list[Drawn] = []
        for draw, table, label, attributes in wanted[:MOST_PANELS]:
            if sum(len(panel.svg) for panel in drawn) > _MOST_BYTES_IN_A_CARD:
                break
            stem, svg = self._free_stem(f"{name} {label}"), draw_svg(partial(draw, table))
            numbers = table.reset_index(allow_duplicates=True) if any(table.index.names) else table
            self.files |= {f"figures/{stem}.svg": svg, f"figures/{stem}.tsv": numbers}
            drawn.append(Drawn(stem, shorten(label, 40), svg, attributes))
        if len(drawn) < len(wanted):
            caption += f" The first {len(drawn)} of {len(wanted)} panels are drawn; pathsieve.plot draws any other."
        if drawn:
            self.add(kind, title, caption, drawn)
        if 0 < len(drawn) <= _MOST_FEATURED_PANELS:
            self._figures[name] = self._cards[-1]

    def table(self, title: str, caption: str, table: pd.DataFrame, file: str | None = None, limit: int = 500) -> None:
        """A table to sort and search. `file` is the one that has all its rows."""
        if table.empty:
            return
        if len(table) > limit:
            caption += f" These are the first {limit:,} of {len(table):,} rows{f'; {file} has all' if file else ''}."
        shown = table.head(limit)
        columns = [(name, is_numeric_dtype(own) and not is_bool_dtype(own)) for name, own in shown.items()]
        rows = [list(map(cell_text, row)) for row in shown.itertuples(index=False)]
        self.add("table", title, caption, {"columns": columns, "rows": rows})

    def render(self, summary: Summary) -> Files:
        environment = Environment(
            loader=PackageLoader("pathsieve.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        numbers = count()

        def inline(panel: Drawn, title: str) -> tuple[str, float]:
            label = printable(f"{title} {panel.label}".strip())
            return inline_svg(panel.svg, f"f{next(numbers)}-", label, panel.attributes)

        html = environment.get_template("report.html.jinja").render(
            summary=summary,
            featured=[self._figures[name] for name in summary.featured if name in self._figures][:2],
            sections={title: cards for title, cards in self._sections.items() if cards},
            inline=inline,
            version=__version__,
        )
        return {"report.html": html.encode(), **self.files}

    def _free_stem(self, name: str) -> str:
        """A user's class may be called anything, and two may differ only in case."""
        stem = "-".join(re.findall("[a-z0-9]+", name.lower()))[:60]
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(candidate for candidate in candidates if f"figures/{candidate}.svg" not in self.files)


def cell_text(value: object) -> str:
    if isinstance(value, tuple | list):
        return in_words(value, _MOST_LISTED)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return shorten(value, _LONGEST_CELL)


def in_words(items: Iterable[object], limit: int = 8) -> str:
    """A, B and C."""
    names = [shorten(item, 80) for item in items]
    if len(names) > limit:
        names = [*names[:limit], f"{len(names) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def chosen_text(chosen: Mapping[str, object]) -> str:
    """Sieve's `model` says the rest of its choices in words."""
    return settings_text({name: chosen[name] for name in ("model", "lambda")} if "model" in chosen else chosen)


def settings_text(settings: Mapping[str, object]) -> str:
    return "; ".join(f"{name} = {cell_text(value)}" for name, value in settings.items())
