"""What a saved signature holds: its terms, their network, and its genes in the samples."""

from functools import partial

import numpy as np
import pandas as pd

from pathsieve import plot
from pathsieve.domain.links import Classes
from pathsieve.domain.signature import Signature
from pathsieve.estimators.inputs import Rows
from pathsieve.messages import counted
from pathsieve.plot.networks import drawn_edges, drawn_genes
from pathsieve.report.data_section import outcome_groups
from pathsieve.report.page import MOST_ROWS, Page, Panel, in_words
from pathsieve.report.svg import Attributes

_HEATMAP_GENES = 40


def add_signature(page: Page, signature: Signature, rows: Rows, learned_network: pd.DataFrame | None = None) -> None:
    terms = signature.to_frame()
    page.section(
        "Signature",
        partial(_terms, signature, terms),
        partial(_coefficients, signature, terms),
        partial(_overlaps, signature),
        partial(_network, signature, learned_network),
        partial(_heatmap, signature, rows),
    )


def ranked_genes(signature: Signature) -> list[str]:
    """The genes by their largest coefficient. Classes take turns, so that a short list has some of each."""
    terms = signature.to_frame()
    turns = terms.assign(turn=terms.groupby("target").cumcount(), size=-terms["coefficient"].abs())
    names = pd.Index(turns.sort_values(["turn", "size"])[["gene", "partner"]].to_numpy().ravel()).unique()
    return names[names.isin(signature.genes)].tolist()


def genes_by_group(signature: Signature) -> dict[str, set[str]]:
    """The genes that have an effect in each subtype or, if there are none, for each target."""
    terms, genes = signature.to_frame(), set(signature.genes)
    parts = {target: terms[terms["target"] == target] for target in signature.outcome.targets}
    for subtype in (covariate for covariate in signature.preprocessing.covariates if covariate.is_subtype):
        is_shared = ~terms["partner"].isin(subtype.variables)
        levels = sorted(zip(subtype.levels or [], subtype.variables, strict=True))
        parts = {level: terms[is_shared | (terms["partner"] == variable)] for level, variable in levels}
    return {name: genes & {*own["gene"], *own["partner"]} for name, own in parts.items()}


def _meaning(signature: Signature) -> str:
    outcome = signature.outcome
    if not isinstance(outcome, Classes):
        return "A positive coefficient goes with a higher risk."
    if len(outcome.labels) == 2:
        return f"A positive coefficient points to “{outcome.labels[1]}”, a negative one to “{outcome.labels[0]}”."
    return "A positive coefficient points to the class, a negative one away from it."


def _terms(signature: Signature, terms: pd.DataFrame, page: Page) -> None:
    if not signature.genes:
        page.add("text", "No genes", "The method selected no gene, so there are no genes to list or draw.")
    kinds = np.select(
        [~terms["gene"].isin(signature.genes), terms["partner"].isna(), terms["partner"].isin(signature.genes)],
        ["clinical", "gene", "pair"],
        "gene by clinical",
    )
    table = terms.assign(kind=kinds).sort_values("coefficient", key=abs, ascending=False, kind="stable")
    table = table.rename(columns={"target": "class"})[["gene", "partner", "kind", "class", "coefficient"]]
    unneeded = {"class": len(signature.outcome.targets) == 1, "partner": terms["partner"].isna().all()}
    caption = (
        f"{_meaning(signature)} A gene's is per standard deviation of its training values, and a term with a partner "
        "is the product of the two. Coefficients come with no p-value."
    )
    table = table.drop(columns=[name for name, is_unneeded in unneeded.items() if is_unneeded])
    page.table("Genes and pairs" if signature.genes else "Clinical terms", caption, table, "signature.tsv", MOST_ROWS)


def _coefficients(signature: Signature, terms: pd.DataFrame, page: Page) -> None:
    outcome, of_genes = signature.outcome, terms[terms["gene"].isin(signature.genes)]
    has_several = len(outcome.targets) > 1
    ends = [*map(str, outcome.labels)] if isinstance(outcome, Classes) else ["lower risk", "higher risk"]
    draw = partial(plot.coefficients, ends=() if has_several else ends)
    panels = (
        Panel(draw, plot.largest_terms(own, 8), target if has_several else "")
        for target, own in of_genes.groupby("target", sort=False)
    )
    without = [target for target in outcome.targets if target not in set(of_genes["target"])]
    caption = _meaning(signature) + (f" No gene was selected for {in_words(without)}." if without else "")
    page.figure("coefficients", "Largest coefficients", caption, panels)


def _overlaps(signature: Signature, page: Page) -> None:
    table, kind = plot.venn_table(genes_by_group(signature)), "class" if signature.subtype is None else "subtype"
    if table.shape[1] > 1 and (kind == "subtype" or not table.to_numpy().all()):
        caption = (
            f"The number of genes with an effect in each {kind}, and in several. That a gene was selected for only "
            "one does not show that it has no effect in another."
        )
        page.figure("overlap", f"Genes by {kind}", caption, [Panel(plot.venn, table)])


def _network(signature: Signature, learned: pd.DataFrame | None, page: Page) -> None:
    edges = plot.edge_table(signature, learned)
    if edges.empty:
        return
    page.files["network.graphml"] = plot.graphml(edges)
    owners: dict[frozenset, list[str]] = {}
    for target in signature.outcome.targets:
        own = edges[edges["target"] == target]
        owners.setdefault(frozenset(zip(own["gene_a"], own["gene_b"], strict=True)), []).append(target)
    panels, is_cut = [], False
    for pairs, targets in owners.items():
        if pairs:
            own = edges[edges["target"].isin(targets)]
            is_cut |= len(drawn_edges(own)) < len(pairs)
            panels.append(Panel(plot.network, own, in_words(targets, 2) if len(owners) > 1 else "", _hover(own)))
    notes = {
        "A line joins two genes whose product is in the model, and is wider for a larger coefficient.": True,
        "Orange is positive and blue negative.": any(panel.table["target"].nunique() == 1 for panel in panels),
        "A pale line is a learned link with no coefficient.": (edges["coefficient"] == 0).any(),
        "Only the largest are drawn.": is_cut,
        "Point at a gene or a line for more. network.graphml has every link, for Cytoscape.": True,
    }
    caption = " ".join(note for note, applies in notes.items() if applies)
    page.figure("network", "Interaction network", caption, panels, "network")


def _hover(edges: pd.DataFrame) -> Attributes:
    """What the page's script needs to know of each gene and edge."""
    genes, attributes = drawn_genes(edges), {}
    pairs, has_several = edges.groupby(["gene_a", "gene_b"]), edges["target"].nunique() > 1
    partners = edges.drop_duplicates(["gene_a", "gene_b"])[["gene_a", "gene_b"]].stack().value_counts()
    for number, gene in enumerate(genes):
        tip = f"{gene}: {counted(partners[gene], 'partner')}"
        attributes[f"gene-{number}"] = {"data-gene": str(number), "data-name": gene, "data-tip": tip}
    for number, (a, b) in enumerate(drawn_edges(edges)[["gene_a", "gene_b"]].itertuples(index=False)):
        own = edges.iloc[pairs.indices[a, b]]
        values = zip(own["coefficient"], own["target"], strict=True)
        sizes = in_words((f"{value:+.3g}" + f" ({target})" * has_several for value, target in values), 4)
        tip = f"{a} \N{MULTIPLICATION SIGN} {b}: {sizes}"
        attributes[f"edge-{number}"] = {"data-ends": f"{genes.index(a)} {genes.index(b)}", "data-tip": tip}
    return attributes


def _heatmap(signature: Signature, rows: Rows, page: Page) -> None:
    genes = [gene for gene in ranked_genes(signature) if gene in rows.table][:_HEATMAP_GENES]
    if not genes:
        return
    expression = pd.DataFrame(signature.preprocessing.expression(rows.table).T, rows.table.index, signature.genes)
    groups = outcome_groups(rows, signature.subtype)
    which = "signature's genes" if len(genes) == len(signature.genes) else f"{len(genes)} genes that weigh most"
    caption = (
        f"The {which}, standardised, with a column for each sample. In the samples on which they were chosen, genes "
        "separate the groups better than they will in others."
    )
    page.figure("heatmap", "Expression", caption, [Panel(plot.heatmap, plot.heatmap_table(expression[genes], groups))])
