"""Figures as SVG: a file of its own, and an element of a page."""

import warnings
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG

from pathsieve.plot.style import STYLE, FittedFigure

Attributes = Mapping[str, Mapping[str, str]]  # by an artist's id

# Text stays text, to be searched and edited. The salt makes the same figure give the same bytes.
_SVG_STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "pathsieve"}
_RASTER_DPI = 200


def draw_svg(draw: Callable[..., Axes]) -> bytes:
    """What `draw(ax=...)` draws, cropped so that no label is cut off."""
    file = BytesIO()
    with style.context(["default", STYLE, _SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # The viewer's fonts draw the text.
        figure = FigureCanvasSVG(FittedFigure(dpi=72)).figure
        box = draw(ax=figure.add_axes((0, 0, 1, 1))).get_tightbbox()
        assert box is not None
        # bbox_inches="tight" would draw everything twice.
        inches = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.08)
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(file, format="svg", bbox_inches=inches, dpi=_RASTER_DPI, metadata=metadata)
    return file.getvalue()


def inline_svg(svg: bytes, prefix: str, label: str, attributes: Attributes) -> tuple[str, float]:
    """The markup for an HTML page, and its width in pixels. Ids get the `prefix`, as a page holds many figures."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag, element.tail = _local(element.tag), None
        own = {_local(name): value for name, value in element.items()}
        name = own.pop("id", None)
        if name is not None and element.tag != "g":
            own["id"] = prefix + name
        for reference in own.keys() & {"href", "clip-path"}:
            own[reference] = own[reference].replace("#", f"#{prefix}", 1)
        if "d" in own:
            own["d"] = " ".join(own["d"].split())
        element.attrib = {**own, **attributes.get(name or "", {})}
    for definitions in root.findall("defs[style]"):  # It would style the whole page.
        root.remove(definitions)
    root.attrib |= {"role": "img", "aria-label": label}
    return ElementTree.tostring(root, encoding="unicode"), float(root.attrib["width"].removesuffix("pt")) * 4 / 3


def _local(name: str) -> str:
    """HTML knows the namespaces of SVG by itself."""
    return name.rpartition("}")[2]
