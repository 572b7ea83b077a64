"""From a path to lines of text. Formats that are not plain text are refused here."""

import gzip
import math
import re
import unicodedata
import zlib
from pathlib import Path

import charset_normalizer

from pathsieve.messages import InputError

GZIP_MAGIC = b"\x1f\x8b"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

# Patterns for the start of a file.
BINARY_FORMATS = {
    rb"PK\x03\x04": "an Excel workbook or a zip archive",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook",
    rb"PAR1\x15": "a Parquet file",
    rb"\x89HDF": "an HDF5 or AnnData file",
    rb"(RD[XA]\d\n)?X\n\0": "an R data file",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed with something other than gzip",
}
TEXT_FORMATS = {
    r"#1\.[23]\s*$": "a GCT file",
    r"\d+\s\d+\s1\s*$": "a CLS file",
    r"!Series_|\^(Annotation|DATABASE|SERIES|PLATFORM|SAMPLE)": "a GEO file",
    r"%%MatrixMarket": "a Matrix Market file",
    r"<[?!]|<html": "an HTML or XML page",
    r'\{\s*("|$)|\[\s*([{\[]|$)': "a JSON file",
}


def read_lines(path: Path) -> list[str]:
    """The lines of a text file, gzipped or not, without their ends. At least one is not blank."""
    content = _read_bytes(path)
    for pattern, kind in BINARY_FORMATS.items():
        if re.match(pattern, content):
            raise unsupported_format(path, kind)
    # Ids and numbers are not prose, so the order of ENCODINGS decides, not the library's score for mess.
    readings = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    # An accented letter has two encodings, which would make two classes of one label.
    text = unicodedata.normalize("NFC", str(decoded))
    if decoded is None or "\0" in text:
        raise unsupported_format(path, "not text in UTF-8, UTF-16 or Windows-1252")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.removeprefix("\ufeff").split("\n")
    if not any(map(str.strip, lines)):
        raise InputError(f"{path} is empty.")
    for text_pattern, kind in TEXT_FORMATS.items():
        if re.match(text_pattern, lines[0]):
            raise unsupported_format(path, kind)
    return lines


def unsupported_format(path: Path, kind: str) -> InputError:
    return InputError(f"{path} is {kind}, which pathsieve does not read. Use TSV, CSV or, for sets, GMT.")


def _read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        return gzip.decompress(content) if content.startswith(GZIP_MAGIC) else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged or incomplete gzip file: {error}.") from None
