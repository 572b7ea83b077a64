"""Each method in a phrase, with its sources. The parameters decide, as --param can turn one method into another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_SVM = "a linear support vector machine (Cortes and Vapnik 1995)"
_LASSO = "the lasso (Tibshirani 1996)"
_RIDGE = "ridge regression (Hoerl and Kennard 1970)"
ELASTIC_NET = "the elastic net (Zou and Hastie 2005)"
_SPARSE_GROUPS = "the sparse group lasso (Simon et al. 2013)"
_GROUPS = "the group lasso (Yuan and Lin 2006)"
WGCNA = "WGCNA (Zhang and Horvath 2005; Langfelder, Zhang and Horvath 2008)"
_NETWORK = (
    "(Chen 2022), which screens genes by Chatterjee's xi (Chatterjee 2021), links them by neighbourhood selection "
    "(Meinshausen and Bühlmann 2006), and fits a logistic model with a product for each link"
)
_OGS = (
    "which selects gene sets by a latent group lasso (Jacob, Obozinski and Vert 2009), screens blocks of interactions "
    "by SKAT (Wu et al. 2011), and fits a penalised model to the terms kept"
)

_FIXED = {
    "Sieve": "Sieve, pathsieve's own penalised regression, in which inner cross-validation decides which kinds of term "
    f"enter (genes, gene sets, gene pairs) and weighs the sparse model against {_RIDGE}",
    "RAMRSGL": "RAMRSGL (Wang, Li, Liu and Chang 2021), which denoises expression by robust PCA (Candès et al. 2011), "
    f"clusters genes in each class by affinity propagation (Frey and Dueck 2007), and fits {_SPARSE_GROUPS}",
    "HomoNet": f"MLR-HomoNet {_NETWORK}, with one network for all classes",
    "HeteNet": f"LR-HeteNet {_NETWORK}, with a network for each class",
    "SISGroupLasso": f"sure independence screening (Fan and Lv 2008), then {_GROUPS} on the genes and their products",
    "ModeratedTSVM": f"selection by the moderated t (Smyth 2004), then {_SVM}",
    "SCADSVM": "the SCAD-penalised support vector machine (Zhang, Ahn, Lin and Park 2006)",
    "RadvizSVM": f"a search for the best Radviz projection (Hoffman et al. 1997; Leban et al. 2006), then {_SVM}",
    "CoxTGDR": "threshold gradient descent (Gui and Li 2005; Tian 2015)",
    "SubtypeLasso": f"{_LASSO} in each subtype alone",
}
_MODULE_VARIANTS = {
    "l1-mr": f"multinomial regression with {_LASSO}",
    "mrgl": f"{_GROUPS} on each class's modules from {WGCNA}",
    "mrsgl": f"{_SPARSE_GROUPS} on each class's modules from {WGCNA}",
    "amrsgl": f"AMRSGL (Li, Wang, Song and Xiao 2018), a weighted sparse group lasso on modules from {WGCNA}",
}
_BASELINES = {
    "svm": "a support vector machine with a radial kernel (Cortes and Vapnik 1995)",
    "lda": "shrunken linear discriminant analysis (Fisher 1936)",
    "random-forest": "a random forest (Breiman 2001)",
    "knn": "nearest neighbours (Cover and Hart 1967)",
    "naive-bayes": "Gaussian naive Bayes",
    "mlp": "a neural network with one hidden layer",
    "bagging": "bagged trees (Breiman 1996)",
    "boosting": "gradient boosting (Friedman 2001)",
    "logistic": f"logistic {_RIDGE}",
}


def describe(estimator: str, parameters: Mapping[str, Any]) -> str:
    """`estimator` is the name of its class."""
    given = {name for name, value in parameters.items() if value is not None and value is not False}
    match family := estimator.removesuffix("Classifier").removesuffix("Survival"):
        case "Penalized":
            return _penalty(parameters, given)
        case "OGS":
            sources = ["Wang and Chen 2018" if estimator.endswith("Survival") else "Wang, Hou and Chen 2024"]
            sources += ["Wang, Wang and Chen 2022"] * ("covariates" in given)
            return f"overlapping group screening ({'; '.join(sources)}), {_OGS}"
        case "SAMGSR":
            name = "SAMGSR (Dinu et al. 2007; Dinu et al. 2009; Zhang et al. 2016)"
            name += " with network weights (Tian, Chang and Wang 2016)" * ("network" in given)
            return f"{name}, which reduces significant gene sets to their core genes and fits {_SVM}"
        case "CoxFilter":
            name, order = "Cox-filter (Tian, Wang and An 2015)", parameters.get("order")
            if order != "plain":
                name += f" with {order} selection of gene sets (Tian 2017) by their sign average (Eng et al. 2013)"
            return f"{name}, which tests each gene at a controlled false discovery rate (Benjamini and Hochberg 1995)"
        case "ModuleLasso":
            return _MODULE_VARIANTS.get(str(parameters.get("variant")), estimator)
        case "Baseline":
            return f"{_BASELINES[parameters['model']]} from scikit-learn (Pedregosa et al. 2011)"
    return _FIXED.get(family, estimator)


def _penalty(parameters: Mapping[str, Any], given: set[str]) -> str:
    ratios = set(np.ravel(parameters.get("l1_ratio", 1)).tolist())
    name = _LASSO if ratios == {1} else _RIDGE if ratios == {0} else ELASTIC_NET
    if "gene_weights" in given:
        name += ", with less penalty on well-connected genes (Zhang and Tian 2018)"
    elif "gene_sets" in given:
        name = _GROUPS if parameters.get("group_ratio") == 1 else _SPARSE_GROUPS
        name += " on overlapping gene sets (Jacob, Obozinski and Vert 2009)"
    return name + ", with adaptive weights (Zou 2006)" * ("adaptive" in given)
