"""Tell which ids stand for the same sample, and what a TCGA barcode says about it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pathsieve.messages import InputError, counted, examples, logger, note_excluded, warn

_BARCODE = re.compile(r"TCGA-[A-Z\d]{2}-[A-Z\d]{4}(-\d\d([A-Z](-.+)?)?)?")
_PATIENT, _TYPE = slice(12), slice(13, 15)
_PRIMARY_TYPES = ("01", "03", "09")  # solid, peripheral blood and bone marrow
_FILE_ENDING = re.compile(
    r"([._]?(Aligned|sorted|sortedByCoord|out|rna_seq|augmented_star_gene_counts|star_gene_counts|htseq|htseq_counts"
    r"|counts?|FPKM|FPKM-UQ|ReadsPerGene|genes))*\.(bam|sam|cram|cel|tsv|txt|csv|tab|counts?|results|sf)(\.gz)?$",
    re.IGNORECASE,
)


def barcode(sample: object) -> str | None:
    """A TCGA barcode of any length, in capitals and with dashes; None for another id."""
    text = re.sub(r"[._]", "-", str(sample)).upper()
    return text if _BARCODE.fullmatch(text) else None


def patients(samples: Iterable[object]) -> list[str]:
    """The patient of each TCGA barcode, for `groups=`. Any other id is a patient of its own."""
    return [code[_PATIENT] if (code := barcode(sample)) else str(sample) for sample in samples]


def shared_patients(samples: pd.Index) -> pd.Series | None:
    """The groups that the ids themselves show, if any patient has several samples. Integers are row numbers."""
    if is_integer_dtype(samples) or (groups := pd.Series(patients(samples), samples, name="patient")).is_unique:
        return None
    logger.info("The samples come from %s, whose samples stay in one fold", counted(groups.nunique(), "patient"))
    return groups


def is_primary_tumour(sample: object) -> bool:
    """False only where a TCGA barcode says otherwise."""
    return (barcode(sample) or "")[_TYPE] in ("", *_PRIMARY_TYPES)


def primary_tumours(samples: Iterable[object]) -> np.ndarray:
    """A mask that keeps one primary tumour for each TCGA patient: the barcode that sorts first. Other ids are kept.

    If there is no primary tumour at all, as in a study of metastases, it keeps one sample for each patient.
    """
    names = pd.Series(list(map(str, samples)), dtype=object)
    is_primary = np.array([is_primary_tumour(name) for name in names], dtype=bool)
    eligible = is_primary if is_primary.any() else ~is_primary
    ordered = names[eligible].map(lambda name: barcode(name) or name).sort_values(kind="stable")
    kept = names.index.isin(ordered.index[~pd.Index(patients(ordered)).duplicated()])
    note_excluded("sample", names[~eligible], "left out (not a primary tumour)")
    note_excluded("sample", names[eligible & ~kept], "left out (a further sample of the same patient)")
    return kept


def describes_patients(classes: pd.Series) -> bool:
    """False where the classes tell one patient's samples apart, or tell primary tumours from other samples."""
    if classes.groupby(np.array(patients(classes.index))).nunique().max() > 1:
        return False
    is_primary = pd.Series(list(map(is_primary_tumour, classes.index)))
    return is_primary.nunique() == 1 or bool(is_primary.groupby(classes.to_numpy()).nunique().max() > 1)


def without_file_ending(name: str) -> str:
    """`s1` from `bam/s1.sorted.bam`. A name that is no file's stays as it is."""
    stem, n_endings = _FILE_ENDING.subn("", name)
    return (re.split(r"[/\\]", stem)[-1] or name) if n_endings else name


def loose_id(sample: str) -> str:
    """What is left of an id after R, a spreadsheet or a pipeline has had it. Of a barcode, the patient."""
    if code := barcode(sample):
        return code[_PATIENT]
    return re.sub(r"^X?0*(?=\d)", "", re.sub(r"\W", ".", without_file_ending(sample)))


def find_samples(samples: Sequence[str], listed: Sequence[str]) -> list[list[int]]:
    """For each sample, the positions in `listed` that may describe it, best first."""
    exact = {name: at for at, name in enumerate(listed)}
    if all(name in exact for name in samples):
        return [[exact[name]] for name in samples]
    alike: dict[str, list[int]] = {}
    for at, name in enumerate(listed):
        alike.setdefault(loose_id(name), []).append(at)
    rivals = Counter(map(loose_id, samples))

    def find(name: str) -> list[int]:
        if name in exact:
            return [exact[name]]
        candidates = alike.get(loose_id(name), [])
        if code := barcode(name):
            return _at_shared_level(code, {at: barcode(listed[at]) or listed[at] for at in candidates})
        return candidates if len(candidates) == rivals[loose_id(name)] == 1 else []

    return list(map(find, samples))


def join_samples(X: pd.DataFrame, samples: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of X that the sample table describes, and its row for each of them, both under X's ids.

    TCGA barcodes are joined at the level that both have: patient, sample, vial or aliquot.
    """
    ids, listed = list(map(str, X.index)), list(map(str, samples.index))
    if twice := [name for name, count in Counter(listed).items() if count > 1]:
        raise InputError(f"The sample table has a sample id more than once: {examples(twice)}.")
    found = find_samples(ids, listed)
    pairs = [(name, rows[0]) for name, rows in zip(ids, found, strict=True) if rows]
    if not pairs:
        raise InputError(
            f"No sample id is in both files: the expression matrix has {examples(ids, 3)}, "
            f"and the sample table has {examples(listed, 3)}."
        )
    if vague := [name for name, rows in zip(ids, found, strict=True) if len(rows) > 1]:
        warn(f"Several rows of the sample table fit {examples(vague, 3)}. Each takes that of its first tumour sample.")
    is_found, rows = np.array(list(map(bool, found))), [row for _, row in pairs]
    respelled = (f"{name} to {listed[row]}" for name, row in pairs if name != listed[row])
    note_excluded("sample", respelled, "joined to an id that is written differently")
    note_excluded("sample", X.index[~is_found], "left out (not in the sample table)")
    note_excluded("sample", samples.index.delete(rows), "left out (not in the expression matrix)")
    X = X if is_found.all() else X[is_found]
    return X, samples.iloc[rows].set_axis(X.index.rename(samples.index.name))


def _at_shared_level(code: str, candidates: dict[int, str]) -> list[int]:
    """The longest barcode that starts this one; failing that, those that this one starts."""
    if shorter := [at for at, other in candidates.items() if code.startswith(other)]:
        return [max(shorter, key=lambda at: len(candidates[at]))]
    return sorted((at for at, other in candidates.items() if other.startswith(code)), key=candidates.__getitem__)
