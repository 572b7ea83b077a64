"""Recognise a model's training samples in another cohort, without storing their ids or values."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

import msgspec
import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pathsieve.domain.sample_ids import barcode, patients

_FEWEST_GENES, _MOST_GENES = 3, 8


class SampleRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Hashes of the samples' ids, and of their values for the first few genes of the signature."""

    ids: list[str] = []
    profiles: list[str] = []

    @classmethod
    def of(cls, samples: pd.Index, expression: np.ndarray) -> "SampleRecord":
        # A profile that several samples have, such as all zeros, identifies none.
        profiles = [profile for profile, count in Counter(_profiles(samples, expression)).items() if count == 1]
        return cls(sorted(set(filter(None, _ids(samples)))), sorted(filter(None, profiles)))

    def recognise(self, samples: pd.Index, expression: np.ndarray) -> pd.DataFrame:
        """For each sample, whether a training sample has the `same_id`, and whether it `is_certain` to be one.

        Unrelated cohorts may share ids, but a TCGA barcode always names the same patient.
        """
        same_id = pd.Index(_ids(samples)).isin(self.ids)
        same_values = pd.Index(_profiles(samples, expression)).isin(self.profiles)
        is_barcode = np.array([barcode(name) is not None for name in samples], dtype=bool)
        return pd.DataFrame({"same_id": same_id, "is_certain": same_values | (same_id & is_barcode)}, index=samples)


def _ids(samples: pd.Index) -> list[str]:
    # Integers are row numbers, which unrelated cohorts share.
    return [""] * len(samples) if is_integer_dtype(samples) else _digests(map(str.encode, patients(samples)))


def _profiles(samples: pd.Index, expression: np.ndarray) -> list[str]:
    """One or two values could match by chance, so then the id must match too."""
    if len(expression) == 0:
        return [""] * len(samples)
    names = map(str, samples) if len(expression) < _FEWEST_GENES else [""] * len(samples)
    rows = expression[:_MOST_GENES].T.round(3) + 0.0
    return _digests(name.encode() + values.tobytes() for name, values in zip(names, rows, strict=True))


def _digests(contents: Iterable[bytes]) -> list[str]:
    return [blake2b(content, digest_size=6).hexdigest() for content in contents]
