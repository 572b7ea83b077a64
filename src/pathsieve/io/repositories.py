"""Where UCSC Xena, GEO, MSigDB and STRING keep their files."""

import os
import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pooch

from pathsieve.io.delimited import rows_and_separator
from pathsieve.io.downloads import Mirror
from pathsieve.io.geo import platforms_of
from pathsieve.io.text import Format, Source
from pathsieve.messages import InputError, warn


def fetch(
    source: str,
    name: str,
    *,
    folder: str | PathLike[str] | None = None,
    release: str | None = None,
    base_url: str | None = None,
    refresh: bool = False,
) -> list[Path]:
    """Download public data, unless it is already there, and return the paths of its files.

    Parameters
    ----------
    source, name
        `xena` and a TCGA cohort, `geo` and a series, `msigdb` and a collection, or `string` and a taxonomy id.
    folder
        Where downloads are kept. By default $PATHSIEVE_CACHE, or else the user's cache folder.
    release
        That of MSigDB or STRING.
    base_url
        The address of a mirror. By default $PATHSIEVE_<SOURCE>_URL, or else the source's own.
    refresh
        Download again what is already there.
    """
    if source not in _REPOSITORIES:
        raise InputError(f"There is no source {source!r}. Choose from {', '.join(_REPOSITORIES)}.")
    repository = _REPOSITORIES[source]
    spelled = _NICKNAMES.get((source, str(name).lower()), str(name).strip())
    if not (match := re.fullmatch(repository.names, spelled, re.IGNORECASE | re.ASCII)):
        raise InputError(f"{source} takes {repository.example}, not {name!r}.")
    name = match[1].lower() if source == "msigdb" else match[1].upper()
    if release is not None and not (repository.release and re.fullmatch(r"\d+(\.\w+)+", release, re.ASCII)):
        hint = f"One is written like {repository.release}." if repository.release else "It has only one."
        raise InputError(f"{source} has no release {release!r}. {hint}")
    base_url = base_url or os.environ.get(f"PATHSIEVE_{source.upper()}_URL") or repository.url
    if not re.match(r"https?://[^/\s]", base_url):
        raise InputError(f"The base address must start with https:// or http://, unlike {base_url!r}.")
    cache = Path(folder or os.environ.get("PATHSIEVE_CACHE") or pooch.os_cache("pathsieve")).absolute()
    release = release or repository.release
    return repository.get(Mirror(base_url.rstrip("/"), cache / source / name / release, refresh), name, release)


def _xena(mirror: Mirror, cohort: str, release: str) -> list[Path]:
    def either(address: str) -> tuple[str, str]:
        return f"{address}.gz", address

    paths = [mirror.get(*either(f"TCGA.{cohort}.sampleMap/{name}")) for name in ("HiSeqV2", f"{cohort}_clinicalMatrix")]
    if curated := mirror.get_if_any(*either(f"survival/{cohort}_survival.txt")):
        return [*paths, curated]
    warn(f"Xena has no curated survival table for {cohort}. The clinical matrix has its own follow-up.")
    return paths


def _geo(mirror: Mirror, series: str, release: str) -> list[Path]:
    folder = f"series/{_geo_folder(series)}/matrix"
    # A series on several platforms has a matrix for each, and none under its plain name.
    names = set(re.findall(rf"{series}-GPL\d+_series_matrix\.txt\.gz", mirror.listing(folder)))
    addresses = [f"{folder}/{name}" for name in sorted(names) or [f"{series}_series_matrix.txt.gz"]]
    paths = [mirror.get(address, expected=Format.GEO_SERIES) for address in addresses]
    sources = (Source(path, "a series", Format.GEO_SERIES) for path in paths)
    for platform in sorted({name for source in sources for name in platforms_of(rows_and_separator(source)[0])}):
        address = f"platforms/{_geo_folder(platform)}/annot/{platform}.annot.gz"
        if annotation := mirror.get_if_any(address, expected=Format.GEO_PLATFORM):
            paths.append(annotation)
        else:
            warn(f"GEO has no annotation file for {platform}. If it is an array, give its full table as --probes.")
    return paths


def _geo_folder(accession: str) -> str:
    return f"{accession[:3]}{accession[3:-3]}nnn/{accession}"


def _msigdb(mirror: Mirror, collection: str, release: str) -> list[Path]:
    return [mirror.get(f"{release}/{collection}.v{release}.symbols.gmt")]


def _string(mirror: Mirror, species: str, release: str) -> list[Path]:
    return [
        mirror.get(f"protein.{part}.v{release}/{species}.protein.{part}.v{release}.txt.gz", expected=expected)
        for part, expected in [("links", Format.STRING_LINKS), ("info", Format.TEXT)]
    ]


class _Repository(NamedTuple):
    get: Callable[[Mirror, str, str], list[Path]]
    url: str
    names: str  # a pattern, whose first group is the name
    example: str
    release: str = ""


_REPOSITORIES = {
    "xena": _Repository(
        _xena, "https://tcga.xenahubs.net/download", r"(?:TCGA[-.])?([A-Z]{2,8})", "a TCGA cohort, such as LUAD"
    ),
    "geo": _Repository(_geo, "https://ftp.ncbi.nlm.nih.gov/geo", r"(GSE\d{1,9})", "a series, such as GSE50081"),
    "msigdb": _Repository(
        _msigdb,
        "https://data.broadinstitute.org/gsea-msigdb/msigdb/release",
        r"(\w+(\.\w+)+|msigdb)",
        "a collection, such as h.all or c2.cp.reactome",
        "2024.1.Hs",
    ),
    "string": _Repository(
        _string, "https://stringdb-downloads.org/download", r"(\d{1,9})", "a taxonomy id, such as 9606", "12.0"
    ),
}
_NICKNAMES = {
    ("msigdb", "hallmark"): "h.all",
    ("msigdb", "reactome"): "c2.cp.reactome",
    ("msigdb", "go-bp"): "c5.go.bp",
    ("msigdb", "go-cc"): "c5.go.cc",
    ("string", "human"): "9606",
    ("string", "mouse"): "10090",
}
