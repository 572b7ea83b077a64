"""Open a file once, tell its format from its first bytes, and give its lines."""

import gzip
import io
import math
import re
import unicodedata
import zlib
from enum import StrEnum
from pathlib import Path

import charset_normalizer

from pathsieve.messages import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
MOST_BYTES = 20_000_000_000
# Even a matrix that is nearly all zeros shrinks less, so this stops a runaway file long before MOST_BYTES.
MOST_EXPANSION, ALWAYS_ALLOWED_BYTES = 250, 250_000_000

_GZIP_MAGIC = b"\x1f\x8b"
_BYTES_AT_ONCE = 1 << 18


class Format(StrEnum):
    TEXT = "delimited text"
    WORKBOOK = "an Excel workbook"
    PARQUET = "a Parquet file"
    H5AD = "an AnnData (h5ad) file"
    GCT = "a GCT file"
    CLS = "a CLS file"
    GEO_SERIES = "a GEO series matrix"
    GEO_PLATFORM = "a GEO platform table"
    STRING_LINKS = "a STRING links file"


# Patterns for the start of a file. Formats that are only named here are refused.
_BINARY_FORMATS: dict[bytes, str] = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": Format.WORKBOOK,
    rb"PAR1\x15": Format.PARQUET,
    rb"\x89HDF": Format.H5AD,
    rb"(RD[XA]\d\n)?X\n\0": "an R data file; save it with write.csv",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed with something other than gzip; unpack it",
    rb"(?s).{257}ustar[\0 ]": "a tar archive; unpack it",
}
_TEXT_FORMATS: dict[str, str] = {
    r'"?#1\.[23]"?[\t ,;]*\n': Format.GCT,
    r"\d+[\t ,;]+\d+[\t ,;]+1[\t ,;]*\n\s*#|#numeric\s": Format.CLS,
    r'"?!(Series|Sample)_': Format.GEO_SERIES,
    r"\^(Annotation|PLATFORM)": Format.GEO_PLATFORM,
    r"protein1 protein2 .*combined_score\s*\n": Format.STRING_LINKS,
    r"\^(DATABASE|SERIES|SAMPLE)": "a GEO SOFT file; use the series matrix and the platform's table",
    r"%%MatrixMarket": "a Matrix Market file; save it as h5ad",
    r"<[?!]|<html": "an HTML or XML page",
    r'\{\s*"|\[\s*[{\[]': "a JSON file",
    r"version https://git-lfs": "a Git LFS pointer, not the data",
}


class Source:
    """The content of a file, gzipped or not, whose format must be one of `accepted` to serve as `purpose`."""

    def __init__(self, path: Path, purpose: str, *accepted: Format) -> None:
        self.path, self.content = path, _read_bytes(path)
        kind = next((kind for start, kind in _BINARY_FORMATS.items() if re.match(start, self.content)), None)
        if kind is None:
            self._encoding = self._find_encoding()
            head = self._text().read(10_000).lstrip("\ufeff\n\t ")
            kind = next((kind for start, kind in _TEXT_FORMATS.items() if re.match(start, head)), Format.TEXT)
        if kind not in accepted:
            raise InputError(f"{path} cannot be read as {purpose}: it is {kind}.")
        self.format = Format(kind)

    def take_lines(self) -> list[str]:
        """The lines, without their ends; at least one is not blank. The bytes are let go, as they may be gigabytes."""
        # An accented letter has two encodings, which would make two classes of one label.
        lines = [unicodedata.normalize("NFC", line.rstrip("\n")) for line in self._text()] or [""]
        self.content = b""
        lines[0] = lines[0].removeprefix("\ufeff")
        if any("\0" in line for line in lines):
            raise self._not_text()
        if not any(map(str.strip, lines)):
            raise InputError(f"{self.path} is empty.")
        return lines

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self._encoding, errors="replace")

    def _find_encoding(self) -> str:
        if self.content.isascii():
            return ENCODINGS[0]
        # Ids and numbers are not prose, so the order of ENCODINGS decides, not the library's score for mess.
        readings = charset_normalizer.from_bytes(self.content, cp_isolation=ENCODINGS, threshold=math.inf)
        if not readings:
            raise self._not_text()
        return min((reading.encoding for reading in readings), key=ENCODINGS.index)

    def _not_text(self) -> InputError:
        return InputError(f"{self.path} is not text in UTF-8, UTF-16 or Windows-1252.")


def require_unpacked_size(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        raise InputError(f"{path} holds more than the limit of {MOST_BYTES / 1e9:g} GB.")
    if unpacked > max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * packed):
        raise InputError(f"{path} unpacks to more than the limit of {MOST_EXPANSION} times its size.")


def _read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        require_unpacked_size(path, size, size)
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return _gunzip(path, content) if content.startswith(_GZIP_MAGIC) else content


def _gunzip(path: Path, content: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(content)) as file:
            while piece := file.read(_BYTES_AT_ONCE):
                unpacked.write(piece)
                require_unpacked_size(path, len(content), unpacked.tell())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged or incomplete gzip file: {error}.") from None
    return unpacked.getvalue()
