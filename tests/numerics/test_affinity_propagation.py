import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.cluster import AffinityPropagation

from pathsieve.numerics.affinity_propagation import affinity_propagation
from pathsieve.numerics.robust_pca import robust_pca


@pytest.mark.parametrize(("n_points", "n_dimensions"), [(60, 2), (150, 6), (300, 25)])
def test_clusters_are_those_of_scikit_learn(n_points, n_dimensions):
    rng = np.random.default_rng(n_points)
    points = rng.normal(size=(n_points, n_dimensions)) + rng.normal(size=(n_points, 1))
    median = -np.median(pdist(points, "sqeuclidean"))
    peer = AffinityPropagation(damping=0.9, max_iter=1000, convergence_iter=100, preference=median, random_state=0)
    peer.fit(points)
    exemplar, preference, converged = affinity_propagation(points)
    assert converged
    assert preference == pytest.approx(median, rel=1e-6)
    np.testing.assert_array_equal(exemplar, peer.cluster_centers_indices_[peer.labels_])


def test_copies_of_a_point_share_a_cluster():
    points = np.repeat(10 * np.eye(4), 12, axis=0)
    exemplar, _, converged = affinity_propagation(points)
    assert converged
    np.testing.assert_array_equal(points[exemplar], points)


@pytest.mark.parametrize("points", [np.ones((7, 3)), np.eye(2), np.ones((1, 4))])
def test_equal_or_too_few_points_are_one_cluster(points):
    assert not affinity_propagation(points).exemplar.any()


def test_a_run_that_is_cut_short_says_so_and_still_assigns_every_point():
    exemplar, _, converged = affinity_propagation(np.random.default_rng(0).normal(size=(50, 3)), most_iterations=3)
    assert not converged
    np.testing.assert_array_equal(exemplar[exemplar], exemplar)


def test_the_published_leukaemia_clusters(read_cohort):
    X, samples = read_cohort("golub_leukemia")
    low_rank, found = robust_pca(X.to_numpy(dtype=float)).low_rank, {}
    for label in ("B-ALL", "T-ALL", "AML"):
        _, sizes = np.unique(affinity_propagation(low_rank[samples["class"] == label].T).exemplar, return_counts=True)
        found[label] = len(sizes), sizes.min()
    assert found == {"B-ALL": (42, 22), "T-ALL": (36, 17), "AML": (41, 22)}
