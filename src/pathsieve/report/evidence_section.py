"""How a fit came to its signature: pathways, single genes, learned modules and tuning."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from pathsieve import plot
from pathsieve.domain.covariates import level_names
from pathsieve.domain.gene_sets import GeneSets
from pathsieve.domain.preprocessing import normalise_cohort
from pathsieve.estimators.inputs import Rows
from pathsieve.estimators.modules import NO_MODULE
from pathsieve.estimators.priors import MODULES
from pathsieve.evaluation.enrichment import ENRICHED_Q, over_representation
from pathsieve.io.gene_sets import read_gene_sets
from pathsieve.messages import counted
from pathsieve.report.page import Page, Panel, chosen_text
from pathsieve.report.run import Run
from pathsieve.report.signature_section import ranked_genes

_MOST_LISTED_GENES = 200  # Beyond this a signature is no selection, and its largest coefficients stand for it.
_MOST_MODULES, _MODULE_GENES = 8, 20


def gene_sets_of(estimator: Any) -> GeneSets | None:
    sets = getattr(estimator, "gene_sets", None)
    return sets if isinstance(sets, GeneSets) else None


class Evidence:
    """Each public method is a part of the section."""

    def __init__(self, run: Run, estimator: Any, rows: Rows) -> None:
        self._run, self._estimator, self._rows, self._signature = run, estimator, rows, estimator.signature_
        self._leading = ranked_genes(self._signature)[:_MOST_LISTED_GENES]
        self._which = "The signature's genes"
        if len(self._leading) < len(self._signature.genes):
            self._which = f"The {len(self._leading)} genes with the largest coefficients"

    def add_to(self, page: Page) -> None:
        page.section("Evidence", self.pathways, self.enrichment, self.volcano, self.tuning, self.modules, self.radviz)

    def pathways(self, page: Page) -> None:
        table = self._estimator.pathways_
        if table.empty:
            return
        if not table["selected"].any():
            page.add("text", "Pathways", f"None of the {counted(len(table), 'set')} was selected as a whole.")
            return
        caption = (
            f"The {table['selected'].sum():,} selected of {counted(len(table), 'set')}. Strength is the method's own "
            "measure: it ranks the sets of this fit only."
        )
        shown = table[table["selected"]].drop(columns=["selected", "same_genes_as"])
        shown = shown.rename(columns={"n_genes": "genes in use"}).rename(columns=lambda name: name.replace("_", " "))
        page.table("Pathways", caption, shown, "pathways.tsv")

    def enrichment(self, page: Page) -> None:
        own = gene_sets_of(self._estimator)
        sets = read_gene_sets("hallmark") if own is None else own
        background = sorted(set(self._estimator.eligible_genes_).difference(self._run.left_out("gene")["name"]))
        if len(self._leading) >= len(background) or not any(sets.positions(self._leading).values()):
            return
        table = over_representation(self._leading, sets, background)
        n_enriched = (table["q"] <= ENRICHED_Q).sum()
        caption = (
            f"{self._which} in {'the hallmark' if own is None else 'your'} gene sets, against the "
            f"{len(background):,} that could have been chosen (hypergeometric test): {n_enriched or 'none'} of "
            f"{counted(len(table), 'set')} at q ≤ {ENRICHED_Q}."
        )
        if own is not None:
            caption += " The method was given these sets, so their enrichment is no independent support."
        page.figure("enrichment", "Enrichment", caption, [Panel(plot.enrichment, table[table["n_overlap"] > 0])])

    def volcano(self, page: Page) -> None:
        subtype = self._signature.subtype
        subtypes = None if subtype is None else level_names(self._rows.table[subtype])
        table = plot.volcano_table(self._expression, self._rows.y, self._leading, subtypes)
        if self._run.is_survival:
            effect, test = "Log hazard ratio per unit of expression", "by Cox's model"
            test += "" if subtype is None else f", in the {subtype} where its p is least"
        elif len(targets := self._signature.outcome.targets) == 1:
            effect, test = "Difference in mean expression", f"“{targets[0]}” against the other class, by moderated t"
        else:
            effect, test = "Difference in mean expression", "by moderated t, for the class that it marks best"
        caption = f"Each gene on its own, {test}. The p-values are not adjusted for multiple tests or covariates."
        caption += f" {self._which} are coloured." if self._leading else ""
        page.figure("volcano", "Volcano plot", caption, [Panel(partial(plot.volcano, effect=effect), table)])

    def tuning(self, page: Page) -> None:
        tables, chosen = self._estimator.tables_, self._estimator.chosen_
        table = tables.get("tuning", tables.get("cutoffs"))
        if table is None or np.isfinite(table.iloc[:, -1]).sum() < 2:
            return
        if "steps" in chosen:
            chosen = {**chosen, "lambda": 1 / (self._estimator.step * chosen["steps"]) if chosen["steps"] else None}
        caption = "These scores chose the settings, so they are too hopeful, and are no measure of performance."
        caption += f" Chosen: {chosen_text(self._estimator.chosen_)}."
        page.figure("tuning", "Tuning", caption, [Panel(partial(plot.tuning, chosen=chosen), table)])

    def modules(self, page: Page) -> None:
        pathways, learned = self._estimator.pathways_, self._estimator.tables_.get("modules")
        if learned is None and getattr(self._estimator, "gene_sets", None) != MODULES:
            return
        if learned is None:
            learned = pathways.rename(columns={"pathway": "module", "signature_genes": "gene"}).explode("gene").dropna()
            learned = learned.assign(target="")
        members = learned.assign(
            strength=pd.Index(pathways["pathway"]).get_indexer(learned["module"]) % (len(pathways) + 1),
            is_unused=~learned["gene"].isin(self._signature.genes),
        ).sort_values(["target", "strength", "is_unused"], kind="stable")
        members = members[~members["module"].str.endswith(NO_MODULE) & members.duplicated("module", keep=False)]
        panels = []
        for target, own in members.groupby("target"):
            own = own[own["module"].isin(own["module"].unique()[:_MOST_MODULES])].groupby("module").head(_MODULE_GENES)
            expression = self._expression[self._rows.y.astype(str) == target] if target else self._expression
            own = own.assign(module=own["module"].str.removeprefix(f"{target}: "))
            panels.append(Panel(plot.modules, plot.module_table(expression, own), target))
        caption = (
            f"Correlations in the samples from which the modules were learned: up to {_MOST_MODULES} modules, the "
            f"strongest in the model, and up to {_MODULE_GENES} genes of each. A module is named for its hub gene."
        )
        page.figure("modules", "Learned modules", caption, panels)

    def radviz(self, page: Page) -> None:
        if len(anchors := self._estimator.tables_.get("radviz", ())):
            caption = (
                "Each training sample is pulled towards the genes that it expresses most. The projection was chosen "
                "to keep these samples apart, so it is no measure of performance."
            )
            table = plot.radviz_table(anchors, self._expression, self._rows.y)
            page.figure("radviz", "Radviz projection", caption, [Panel(plot.radviz, table)])

    @cached_property
    def _expression(self) -> pd.DataFrame:
        """Samples x eligible genes, normalised as in the fit, with the mean for a missing value."""
        table, eligible = self._rows.table, self._estimator.eligible_genes_
        preprocessing = self._signature.preprocessing
        if self._signature.genes:
            genes = preprocessing.required_genes if preprocessing.normalization.reads_all_genes else eligible
            values = preprocessing.normalization.apply(table, genes)
        else:  # An empty signature keeps no normalisation.
            genes = table.columns.difference(self._estimator.clinical_columns()).tolist()
            _, values, _ = normalise_cohort(table, genes, self._estimator.normalize)
        values = values[pd.Index(genes).get_indexer(eligible)]
        for gene in np.flatnonzero(np.isnan(values).any(axis=1)):
            np.nan_to_num(values[gene], copy=False, nan=np.nanmean(values[gene]))
        return pd.DataFrame(values.T, table.index, eligible, copy=False)
