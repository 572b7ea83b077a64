"""Every figure of the report. Each function takes a table and, optionally, an Axes, and returns the Axes.

The tables are those of a fitted estimator, a Comparison or a Validation, or come from the `*_table` functions.
"""

from pathsieve.plot.bars import coefficients, counts, coverage, largest_terms, null_distribution, stability
from pathsieve.plot.class_curves import (
    calibration,
    calibration_table,
    confusion,
    confusion_table,
    curve_table,
    precision_recall,
    roc,
)
from pathsieve.plot.forests import differences, forest, metrics
from pathsieve.plot.gene_lists import enrichment, venn, venn_table
from pathsieve.plot.heatmaps import heatmap, heatmap_table, module_table, modules
from pathsieve.plot.networks import edge_table, graphml, network
from pathsieve.plot.scatters import radviz, radviz_table, volcano, volcano_table
from pathsieve.plot.survival_curves import kaplan_meier, kaplan_meier_table
from pathsieve.plot.tuning_curves import tuning

__all__ = [
    "calibration",
    "calibration_table",
    "coefficients",
    "confusion",
    "confusion_table",
    "counts",
    "coverage",
    "curve_table",
    "differences",
    "edge_table",
    "enrichment",
    "forest",
    "graphml",
    "heatmap",
    "heatmap_table",
    "kaplan_meier",
    "kaplan_meier_table",
    "largest_terms",
    "metrics",
    "module_table",
    "modules",
    "network",
    "null_distribution",
    "precision_recall",
    "radviz",
    "radviz_table",
    "roc",
    "stability",
    "tuning",
    "venn",
    "venn_table",
    "volcano",
    "volcano_table",
]
