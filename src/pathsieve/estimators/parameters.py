"""Check an estimator's parameters against their annotations."""

from dataclasses import fields
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
import numpy as np

from pathsieve.messages import InputError

Count = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Positive = Annotated[float, msgspec.Meta(gt=0)]

# For parameters that take objects, which are checked where they are used.
UNCHECKED = {"checked": False}


def check_parameters(estimator: Any) -> None:
    for field in fields(estimator):
        value = getattr(estimator, field.name)
        if field.metadata.get("checked", True):
            try:
                msgspec.convert(plain_value(value), field.type)
            except msgspec.ValidationError as error:
                is_choice = get_origin(field.type) is Literal
                problem = f"choose from {', '.join(get_args(field.type))}" if is_choice else str(error)
                raise InputError(f"{field.name} cannot be {value!r}: {problem}.") from None


def check_seed(seed: object) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to 2^32 - 1, not {seed!r}.")


def plain_value(value: Any) -> Any:
    """Python's own numbers and lists for NumPy's; a short description for anything that JSON cannot hold."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [plain_value(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else f"<{type(value).__name__}>"
