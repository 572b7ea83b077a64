"""The dynamic hybrid tree cut (Langfelder, Zhang and Horvath 2008) of an average-linkage tree."""

from dataclasses import dataclass, field

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

_HIGHEST_CUT = 0.995
_REFERENCE_QUANTILE = 0.05
_SCATTER = 0.82  # deepSplit 2: how far from the reference height to the cut a core's scatter may reach


@dataclass
class _Branch:
    """A simple branch lists its genes in the order that they joined. A composite one lists its clusters."""

    size: int
    genes: list[int] = field(default_factory=list)
    clusters: list[int] = field(default_factory=list)
    first_node: int = 0


def cut_tree(similarity: np.ndarray, min_size: int) -> list[np.ndarray]:
    """The clusters under the distance 1 - `similarity`, whose diagonal is 1. Some genes may be in none."""
    tree = linkage(np.subtract(1, squareform(similarity, checks=False), dtype=float), "average")
    return _Cut(similarity, tree, min_size).clusters()


class _Cut:
    def __init__(self, similarity: np.ndarray, tree: np.ndarray, min_size: int) -> None:
        self._similarity, self._min_size, self._height = similarity, min_size, min(_HIGHEST_CUT, tree[-1, 2])
        reference = tree[max(round(len(tree) * _REFERENCE_QUANTILE), 1) - 1, 2]
        self._most_scatter = reference + _SCATTER * (self._height - reference)
        self._least_gap = 0.75 * (1 - _SCATTER) * (self._height - reference)
        self._cores: list[list[int]] = []
        self._strays: list[tuple[np.ndarray, list[int]]] = []  # genes that joined a composite, and its clusters
        self._twig = np.arange(len(similarity))  # Genes of a branch that was distinct but too small stay together.

        branches = {gene: _Branch(1, [gene]) for gene in range(len(similarity))}
        for node, (first, second, height, _) in enumerate(tree[tree[:, 2] <= self._height].tolist(), len(similarity)):
            branches[node] = self._join(branches.pop(int(first)), branches.pop(int(second)), height)
            branches[node].first_node = branches[node].first_node or node
        self._cores += [
            top.genes
            for top in branches.values()
            if len(top.genes) >= min_size and self._is_distinct(top, self._height)
        ]

    def clusters(self) -> list[np.ndarray]:
        """Strays join the nearest cluster of their branch, if nearer than the cut or than its own farthest gene."""
        members = [list(core) for core in self._cores]
        if not self._strays:
            return [np.sort(genes) for genes in members]
        distance = 1 - np.column_stack([self._similarity[core].mean(axis=0, dtype=float) for core in self._cores])
        reach = [
            max(distance[core, at].max() * len(core) / (len(core) - 1), self._height)
            for at, core in enumerate(self._cores)
        ]
        for strays, clusters in self._strays:
            for twig in np.unique(self._twig[strays]):
                genes = strays[self._twig[strays] == twig]
                nearest = clusters[distance[np.ix_(genes, clusters)].mean(axis=0).argmin()]
                if distance[genes, nearest].mean() < reach[nearest]:
                    members[nearest] += genes.tolist()
        return [np.sort(genes) for genes in members]

    def _join(self, first: _Branch, second: _Branch, height: float) -> _Branch:
        smaller, larger = sorted([first, second], key=lambda branch: branch.size)
        for branch, other in [(smaller, larger), (larger, smaller)]:
            if branch.clusters:
                continue
            is_distinct = self._is_distinct(branch, height)
            if is_distinct and branch.size >= self._min_size:
                continue
            if is_distinct:
                # Of nested twigs, the R package keeps the one that began last.
                self._twig[branch.genes] = np.maximum(self._twig[branch.genes], branch.first_node)
            if other.clusters:
                self._strays.append((np.array(branch.genes), other.clusters))
            else:
                other.genes += branch.genes
            other.size += branch.size
            return other
        return _Branch(first.size + second.size, clusters=self._as_clusters(first) + self._as_clusters(second))

    def _as_clusters(self, branch: _Branch) -> list[int]:
        if branch.clusters:
            return branch.clusters
        self._cores.append(branch.genes)
        return [len(self._cores) - 1]

    def _is_distinct(self, branch: _Branch, height: float) -> bool:
        """Whether the first genes to join are close to each other, and far below the branch's top."""
        if branch.size == 1:
            return False
        base = self._min_size / 2 + 1
        first = branch.genes[: int(base + np.sqrt(branch.size - base))] if branch.size > base else branch.genes
        scatter = np.sum(1 - self._similarity[np.ix_(first, first)].astype(float)) / (len(first) * (len(first) - 1))
        return bool(scatter <= self._most_scatter and height - scatter >= self._least_gap)
