"""Restore the gene symbols that a spreadsheet took for dates."""

import datetime
import re
from collections.abc import Iterable

from pathsieve.messages import examples, note_excluded, warn

# For each month, the symbols that it swallows and their highest number.
_SYMBOLS = {2: ("FEB", 11), 3: ("MARCH", 11), 4: ("APR", 3), 9: ("SEPT", 15), 10: ("OCT", 11), 12: ("DEC", 2)}
_MONTHS = {"feb": 2, "mar": 3, "mrz": 3, "mär": 3, "apr": 4, "sep": 9, "sept": 9, "oct": 10, "okt": 10, "dec": 12}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY_FIRST = re.compile(rf"(?P<day>\d\d?)(-|\.? ){_MONTH}([- ]\d{{2,4}})?", re.IGNORECASE)
_MONTH_FIRST = re.compile(rf"{_MONTH}[- ](?P<day>\d\d)", re.IGNORECASE)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)([ T]00:00:00)?")
_NUMERIC = re.compile(r"(\d\d?)[/.](\d\d?)[/.]\d{2,4}")
_SERIAL = re.compile(r"3[7-9]\d{3}|4\d{4}")
_DAY_ZERO = datetime.date(1899, 12, 30)
_COULD_BE_A_DATE = re.compile(r"\d|\w{3,4}\.?[- ]\d\d$")


def restored_symbols(genes: Iterable[str]) -> tuple[dict[str, str], set[str]]:
    """The symbol behind each date that has just one, and the dates that have several."""
    names = dict.fromkeys(genes)
    suspects = list(filter(_COULD_BE_A_DATE.match, names))
    # A date can also be saved as its number of days, which stands out only among symbols.
    has_serials = 20 * sum(map(str.isdecimal, suspects)) <= len(names)
    meanings = {name: symbols for name in suspects if (symbols := _symbols_behind(name, has_serials))}
    restored = {name: symbols[0] for name, symbols in meanings.items() if len(symbols) == 1}
    unclear = [name for name in meanings if name not in restored]
    note_excluded("gene", (f"{date} as {symbol}" for date, symbol in restored.items()), "restored from a date")
    note_excluded("gene", unclear, "not restored (a date that several symbols become)")
    if unclear:
        warn(
            f"A spreadsheet turned gene symbols into dates, and {examples(unclear)} cannot be restored: "
            f"{unclear[0]!r} may be {' or '.join(meanings[unclear[0]])}. Correct them in the file."
        )
    return restored, set(unclear)


def _symbols_behind(name: str, has_serials: bool) -> list[str]:
    symbols = []
    for month, number in _readings(name, has_serials):
        if month in _SYMBOLS and 1 <= number <= _SYMBOLS[month][1]:
            symbols.append("SEP15" if (month, number) == (9, 15) else f"{_SYMBOLS[month][0]}{number}")
            if month == 3 and number <= 2:
                symbols.append(f"MARC{number}")
    return sorted(set(symbols))


def _readings(name: str, has_serials: bool) -> list[tuple[int, int]]:
    """Each month and number that the text may stand for."""
    if has_serials and _SERIAL.fullmatch(name):
        name = str(_DAY_ZERO + datetime.timedelta(int(name)))
    if match := _DAY_FIRST.fullmatch(name) or _MONTH_FIRST.fullmatch(name):
        return [(_MONTHS.get(match["month"].lower(), 0), int(match["day"]))]
    if match := _ISO.fullmatch(name):
        year, month, day = map(int, match.groups()[:3])
        # Some locales read SEPT2 as September 2002.
        return [(month, day), *([(month, year - 2000)] if day == 1 else [])]
    if match := _NUMERIC.fullmatch(name):
        return [(int(match[1]), int(match[2])), (int(match[2]), int(match[1]))]
    return []
