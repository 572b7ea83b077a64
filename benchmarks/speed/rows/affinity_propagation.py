"""Affinity propagation of the genes in the denoised B-ALL samples, against scikit-learn."""

import numpy as np
import sklearn
from sklearn.cluster import AffinityPropagation

from benchmarks.speed.duel import duel
from benchmarks.speed.leukaemia import on_golub
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report, timed, timed_when_warm
from pathsieve.numerics.affinity_propagation import DAMPING, MOST_ITERATIONS, STEADY_ITERATIONS, affinity_propagation
from pathsieve.numerics.robust_pca import robust_pca


@on_golub
def run(peers: Peers, X: np.ndarray, y: np.ndarray) -> Report:
    genes = robust_pca(X).low_rank[y == 1].T
    ours, clustering = timed_when_warm(lambda: affinity_propagation(genes))
    peer = AffinityPropagation(
        damping=DAMPING,
        max_iter=MOST_ITERATIONS,
        convergence_iter=STEADY_ITERATIONS,
        preference=clustering.preference,
        random_state=0,
    )
    theirs, _ = timed(lambda: peer.fit(genes))
    exemplars = peer.cluster_centers_indices_
    agreement = {f"the same {len(exemplars)} clusters": np.array_equal(exemplars[peer.labels_], clustering.exemplar)}
    return duel("Affinity propagation, 3,571 genes", ours, f"scikit-learn {sklearn.__version__}", theirs, 7, agreement)
