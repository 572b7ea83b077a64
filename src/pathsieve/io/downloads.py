"""Download a file once, whole or not at all, and record where it came from."""

import datetime
import json
import tempfile
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import pooch
import requests

from pathsieve.atomic import write_atomically
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, logger

_SECONDS_OF_SILENCE = 30
# Amazon's storage, which serves Xena, says "forbidden" of a file that it does not have.
_ABSENT = (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN)


class NotOnServer(InputError):
    """The server answered, and has no such file."""


@dataclass(frozen=True)
class Mirror:
    """A server, and the folder that keeps its files."""

    base_url: str
    folder: Path
    refresh: bool

    def get(self, *addresses: str, expected: Format | None = Format.TEXT) -> Path:
        """The file at the first of these addresses, under the base, that the folder or else the server has."""
        paths = {f"{self.base_url}/{address}": self.folder / Path(address).name for address in addresses}
        for url, path in paths.items():
            if not self.refresh and _is_intact(path, url):
                logger.info("%s is already there", path.name)
                return path
        for url, path in paths.items():
            if _download(url, path, expected):
                return path
        raise NotOnServer(f"The server has no {' or '.join(paths)}. Is the name right?")

    def get_if_any(self, *addresses: str, expected: Format | None = Format.TEXT) -> Path | None:
        """For a file that some data sets lack. Its absence is remembered too, so that a second fetch works offline."""
        marker, url = self.folder / f".{Path(addresses[0]).name}.absent", f"{self.base_url}/{addresses[0]}".encode()
        if not self.refresh and marker.is_file() and marker.read_bytes() == url:
            return None
        marker.unlink(missing_ok=True)
        try:
            return self.get(*addresses, expected=expected)
        except NotOnServer:
            write_atomically({marker: url})
            return None

    def listing(self, address: str) -> str:
        """The page that lists a folder, or nothing if the server shows none."""
        path = self.get_if_any(f"{address}/", expected=None)
        return "" if path is None else path.read_text(encoding="utf-8", errors="replace")


def _record_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.source.json")


def _is_intact(path: Path, url: str) -> bool:
    try:
        record = json.loads(_record_of(path).read_bytes())
        return bool(record["url"] == url and record["sha256"] == pooch.file_hash(str(path)))
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _download(url: str, path: Path, expected: Format | None) -> bool:
    """False if the server has no such file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as drafts:
        draft = Path(drafts) / path.name
        logger.info("Asking for %s", url)
        try:
            pooch.HTTPDownloader(timeout=_SECONDS_OF_SILENCE, chunk_size=1 << 18)(url, str(draft), None)
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code in _ABSENT:
                return False
            raise InputError(f"The server failed: {error}. Try again later.") from None
        except (requests.ConnectionError, requests.Timeout):
            raise InputError(
                f"Cannot reach {url}. Is this machine offline, or behind a proxy? "
                "Download the file elsewhere, or name a mirror with --base-url."
            ) from None
        except requests.RequestException as error:
            raise InputError(f"The download of {url} failed, and nothing of it was kept: {error}") from None
        if expected is not None:
            _check(draft, url, expected)
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        record = {"url": url, "sha256": pooch.file_hash(str(draft)), "bytes": draft.stat().st_size, "retrieved": now}
        draft.replace(path)
    write_atomically({_record_of(path): json.dumps(record, indent=1).encode() + b"\n"})
    return True


def _check(draft: Path, url: str, expected: Format) -> None:
    """A server can send an error page, or half an archive, and call it a success."""
    try:
        is_empty = not Source(draft, expected, expected).content
    except InputError as error:
        raise InputError(f"{str(error).replace(str(draft), url)} Nothing of it was kept.") from None
    if is_empty:
        raise InputError(f"{url} is empty.")
