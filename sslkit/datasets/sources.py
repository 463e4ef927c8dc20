"""Find a data file: in ``SSLKIT_DATA``, else in the download cache, else at its pinned address."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

# To connect, and then between bytes.
TIMEOUT_SECONDS = (4, 30)
# The pause before each further attempt, unless the server asks for another, up to the longest.
PAUSES_SECONDS, LONGEST_PAUSE_SECONDS = (1, 4), 30
PASSING_STATUSES = {429, 500, 502, 503, 504}
# A network that drops packets would otherwise cost a timeout for every load.
_silent_hosts: set[str] = set()

_GITHUB = "https://raw.githubusercontent.com/"
_SCIKIT_FEATURE = "jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/"


class DatasetUnavailable(OSError):
    """A data set is not on this machine and could not be downloaded."""


@dataclass(frozen=True)
class Source:
    """A file, the address of a pinned copy, and the copy's SHA-256."""

    file: str
    url: str
    sha256: str


SOURCES = {
    "orl": Source(
        "ORL.mat",
        _GITHUB + _SCIKIT_FEATURE + "ORL.mat",
        "e257ec36002e48688ed7f3b9fda13f479f2fd98864fa0672d1353eda1912b189",
    ),
    "orl-64": Source(
        "ORL_64x64.mat",
        _GITHUB + "ishaqima/LSDP/b2f45a964962fc90fb5f9eaf3852b421af490234/"
        "code/%E6%95%B0%E6%8D%AE%E9%9B%86/ORL_64x64.mat",
        "8235e632b2083a2422cb1c2c5e0eda4272af2aa0b40abce20868ad09e5ba92a5",
    ),
    "yale": Source(
        "Yale.mat",
        _GITHUB + _SCIKIT_FEATURE + "Yale.mat",
        "cccd29abd2c520dd5cc8ff7645b422c2bdadd59406a6b6a0239143d9d44afcf3",
    ),
    "yale-b": Source(
        "YaleB_32x32.mat",
        _GITHUB + "tansyab1/CNN-Sparse/c52b9c2c783bf6e350b11962781b7c2d701ce2c4/"
        "data/YaleB_32x32_ori.mat",
        "3fbbda4eb781b9bb28025189677b6727706e114eb0215bbfd718f1f4fcb54b99",
    ),
    "pie-pose": Source(
        "PIE_pose27.mat",
        _GITHUB + "DUTers11717015/SDGNMF/dfa30e1a35019d69d3205c98b2e9e01b8d46acf8/PIE_pose27.mat",
        "035fdd73d5f4234d958b3c88f20bd8aae3871080246139896a23e61487134680",
    ),
    "coil-20": Source(
        "COIL20.mat",
        _GITHUB + _SCIKIT_FEATURE + "COIL20.mat",
        "4595ebdda07f47b0eb014fcfaddc22b452f9aed9c1d9261a0d5bc336c1ee1344",
    ),
    "usps": Source(
        "usps.h5",
        _GITHUB + "niuers/Learning-From-Data-A-Short-Course/"
        "879a698b960e5867f7c2b11f8938fa89c3d21839/data/usps.h5",
        "734f88c541104a956d88be2c95d03b4a463ffd74ccc2ba9c80841fb98e3fcb36",
    ),
}


def data_folder() -> Path | None:
    """The folder that ``SSLKIT_DATA`` names."""
    folder = os.environ.get("SSLKIT_DATA")
    return Path(folder).expanduser() if folder else None


def supplied(file: str) -> Path | None:
    """The file or folder of this name in ``SSLKIT_DATA``, if it is there."""
    folder = data_folder()
    return folder / file if folder and (folder / file).exists() else None


def fetch(source: Source) -> Path:
    """Return a local copy of ``source`` whose checksum has just been verified."""
    if path := supplied(source.file):
        if pooch.file_hash(path) != source.sha256:
            raise ValueError(
                f"{path} is damaged or is another file: its SHA-256 is not {source.sha256}. "
                f"Remove it, or replace it with {source.url}"
            )
        return path
    cached = Path(pooch.os_cache("sslkit")) / source.file
    if cached.exists() and pooch.file_hash(cached) == source.sha256:
        return cached
    missing = f"{source.file} is not in the folder that SSLKIT_DATA names"
    if os.environ.get("SSLKIT_OFFLINE", "0") not in ("", "0"):
        raise DatasetUnavailable(f"{missing}, and SSLKIT_OFFLINE forbids downloading it.")
    return _download(source, cached, missing)


def _download(source: Source, target: Path, missing: str) -> Path:
    host = urlsplit(source.url).netloc
    if host in _silent_hosts:
        raise DatasetUnavailable(f"{missing}, and {host} timed out earlier in this process.")
    # pooch announces each download on stderr, which would fail a build of the book.
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(source.url, source.sha256, target.name, target.parent, downloader=_get)
    # Several errors of requests are ValueErrors too, so this comes first.
    except OSError as error:
        if isinstance(error, requests.Timeout):
            _silent_hosts.add(host)
        raise DatasetUnavailable(
            f"{missing}, and its download failed ({_cause(error, source.url)})."
        ) from error
    except ValueError as error:
        raise DatasetUnavailable(f"{missing}, and its download had the wrong checksum.") from error
    return target


def _get(url: str, file: str, _: object) -> None:
    """Download for pooch, and try again while the server is busy."""
    for pause in (*PAUSES_SECONDS, None):
        try:
            response = requests.get(url, timeout=TIMEOUT_SECONDS)
        except ValueError as error:  # From a proxy's address. pooch means a wrong checksum by it.
            raise requests.exceptions.InvalidURL from error
        if response.status_code not in PASSING_STATUSES or pause is None:
            break
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(int(asked) if asked.isdecimal() else pause, LONGEST_PAUSE_SECONDS))
    response.raise_for_status()
    Path(file).write_bytes(response.content)


def _cause(error: OSError, url: str) -> str:
    """Not the message of requests, which may quote a proxy's password."""
    if not isinstance(error, requests.RequestException):
        return str(error)
    cause = type(error).__name__
    if error.response is not None:
        cause = f"HTTP {error.response.status_code} {error.response.reason}"
    if requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)):
        cause += ", through the proxy that the environment sets, as in HTTPS_PROXY"
    return cause
