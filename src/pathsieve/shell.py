"""Write options as a POSIX shell would be given them."""

import shlex
from collections.abc import Mapping


def option_words(options: Mapping[str, object]) -> list[str]:
    """Each option with its value, quoted. A list repeats its option, and None or False leaves it out."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, tuple | list) else [given]:
            if value is not None and value is not False:
                joint = "=" if str(value).startswith("-") else " "  # It would pass for an option.
                words.append(f"--{name.replace('_', '-')}" + ("" if value is True else joint + shlex.quote(str(value))))
    return words
