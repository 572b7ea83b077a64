"""Named sets of genes, and the one place where their names become column indices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from pathsieve.domain.gene_ids import match_genes
from pathsieve.messages import InputError, counted, examples, logger, note_excluded, warn

UngroupedPolicy = Literal["drop", "singletons", "group"]

UNGROUPED_SET = "(genes in no set)"
MOST_SETS = 200_000


class IndexedSets(NamedTuple):
    """Sets as sorted positions in a list of genes. No two have the same members."""

    names: list[list[str]]  # several where sets were merged
    members: list[np.ndarray]


def require_few_sets(what: object, n_sets: int) -> None:
    if n_sets > MOST_SETS:
        raise InputError(f"{what} has {n_sets:,} gene sets. The limit is {MOST_SETS:,}.")


class GeneSets(Mapping[str, tuple[str, ...]]):
    """An immutable mapping from set name to genes, both sorted, so that their order never matters."""

    def __init__(self, sets: Mapping[str, Iterable[object]]) -> None:
        require_few_sets("The collection", len(sets))
        for name, genes in sets.items():
            if isinstance(genes, str):
                raise InputError(f"Gene set {name!r} is one string; give a list of genes.")
        members = {str(name): tuple(sorted(set(map(str, genes)))) for name, genes in sets.items()}
        self._sets = dict(sorted(members.items()))

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return self._sets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self._sets)

    def __repr__(self) -> str:
        return f"<GeneSets: {counted(len(self), 'set')}>"

    def __deepcopy__(self, memo: object) -> Self:
        # scikit-learn deep-copies parameters at every clone.
        return self

    @cached_property
    def genes(self) -> list[str]:
        """The genes that are in any set."""
        return sorted(set().union(*self._sets.values()))

    def positions(self, genes: Sequence[str]) -> dict[str, tuple[int, ...]]:
        """Each set's members as sorted positions in `genes`, which may use another kind of id."""
        matches = match_genes(self.genes, genes)
        return {
            name: tuple(sorted({at for gene in members for at in matches.get(gene, ())}))
            for name, members in self._sets.items()
        }

    def index(self, genes: Sequence[str], ungrouped: UngroupedPolicy) -> IndexedSets:
        """Restrict the sets to `genes`, merge those that become identical, and place the other genes."""
        names_of: dict[tuple[int, ...], list[str]] = {}
        for name, columns in self.positions(genes).items():
            names_of.setdefault(columns, []).append(name)
        unmatched = names_of.pop((), [])
        grouped = set().union(*names_of)
        self._check_coverage(genes, len(grouped))
        note_excluded("gene set", unmatched, "left out (none of the genes in use)")
        merged = [name for names in names_of.values() for name in names[1:]]
        note_excluded("gene set", merged, "merged with a set that has the same genes in use")
        logger.info("%s cover %s of %s", counted(len(names_of), "set"), len(grouped), counted(len(genes), "gene"))

        alone = [column for column in range(len(genes)) if column not in grouped]
        if ungrouped == "drop":
            note_excluded("gene", (genes[column] for column in alone), "left out (in no gene set)")
        elif ungrouped == "singletons":
            names_of.update({(column,): [genes[column]] for column in alone})
        elif alone:
            names_of[tuple(alone)] = [UNGROUPED_SET]
        return IndexedSets(
            names=list(names_of.values()),
            members=[np.array(columns, dtype=np.int64) for columns in names_of],
        )

    def _check_coverage(self, genes: Sequence[str], n_matched: int) -> None:
        if n_matched > 0.01 * min(len(genes), len(self.genes)):
            return
        problem = (
            f"The gene sets match {n_matched} of the {counted(len(genes), 'gene')} in use. "
            f"The expression data name {examples(genes, 3)}; the sets name {examples(self.genes, 3)}. "
            "Use the same kind of id in both."
        )
        if n_matched == 0:
            raise InputError(problem)
        warn(problem)
