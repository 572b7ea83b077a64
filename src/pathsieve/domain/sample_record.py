"""Recognise a model's training samples in another cohort, without storing their ids or values."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

import msgspec
import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

_FEWEST_GENES, _MOST_GENES = 3, 8


class SampleRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Hashes of the samples' ids, and of their values for the first few genes of the signature."""

    ids: list[str] = []
    profiles: list[str] = []

    @classmethod
    def of(cls, samples: pd.Index, expression: np.ndarray) -> "SampleRecord":
        # A profile that several samples have, such as all zeros, identifies none.
        profiles = [profile for profile, count in Counter(_profiles(expression)).items() if count == 1]
        return cls(sorted(filter(None, _ids(samples))), sorted(filter(None, profiles)))

    def recognise(self, samples: pd.Index, expression: np.ndarray) -> pd.DataFrame:
        """For each sample, whether a training sample has the `same_id`, and the `same_values`."""
        return pd.DataFrame(
            {
                "same_id": pd.Index(_ids(samples)).isin(self.ids),
                "same_values": pd.Index(_profiles(expression)).isin(self.profiles),
            },
            index=samples,
        )


def _ids(samples: pd.Index) -> list[str]:
    # Integers are row numbers, which unrelated cohorts share.
    return [""] * len(samples) if is_integer_dtype(samples) else _digests(str(name).encode() for name in samples)


def _profiles(expression: np.ndarray) -> list[str]:
    if len(expression) < _FEWEST_GENES:
        return [""] * expression.shape[1]
    return _digests(values.tobytes() for values in expression[:_MOST_GENES].T.round(3) + 0.0)


def _digests(contents: Iterable[bytes]) -> list[str]:
    return [blake2b(content, digest_size=6).hexdigest() for content in contents]
