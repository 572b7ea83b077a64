"""How results look in a notebook."""

import html

import pandas as pd


def notebook_html(heading: str, table: pd.DataFrame, note: str = "", index: bool = True) -> str:
    cells = "" if table.empty else table.to_html(index=index, border=0, float_format="{:.3g}".format)
    # Without these classes, Jupyter would take the text between two dollar signs for a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(heading)}</b></p>'
        f"{cells}<p><small>{html.escape(note)}</small></p></div>"
    )
