"""Sources that are URLs: what they are called without their secrets, and downloading them whole."""

import gzip
import hashlib
import re
import zipfile
import zlib
from pathlib import Path
from urllib.parse import quote, unquote

from bouton.errors import InputError
from bouton.files import checksum
from bouton.progress import track

MASK = "***"
"""What stands in a backup's bouton.toml in place of a password or a token."""
HARMLESS = {"data_product", "data_version", "dataset", "dl", "download", "format", "raw", "version"}
"""Keys of a URL's query that are known to hold no secret. Any other may."""
PORT = re.compile(r"(localhost|[^:/@]*\.[^:/@]*|\[[^/]*\]):\d+[/?#]")
SIGN_IN = re.compile(r"[^/?#:@]*:[^@]*(@[^?#/@]*(?=@))*@|[^/?#]*@")


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def split_sign_in(url: str) -> tuple[str, str]:
    """The `user:password` of a URL, and the URL without it.

    People paste passwords as they are, so one may hold `/`, `?`, `#` or `@`.

    >>> split_sign_in("https://ann:a/b@example.org/edges.csv")
    ('ann:a/b', 'https://example.org/edges.csv')
    >>> split_sign_in("https://example.org:8443/wiring@v2/edges.csv")
    ('', 'https://example.org:8443/wiring@v2/edges.csv')
    """
    scheme, separator, rest = url.partition("://")
    found = None if PORT.match(rest) else SIGN_IN.match(rest)
    if found is None:
        return "", url
    return found[0][:-1], f"{scheme}{separator}{rest[found.end() :]}"


def name(url: str) -> str:
    """What messages and the graph call a URL: with no password, and a checksum for its query.

    >>> name("https://ann:secret@example.org/edges.csv?token=abc")
    'https://example.org/edges.csv?906b1a00'
    """
    address, query, fragment = _parts(split_sign_in(url)[1])
    if MASK in query and fragment:
        return f"{address}?{fragment}"
    return f"{address}?{_digest(query)}" if query else address


def masked(url: str) -> str:
    """The URL with `***` for whatever may be a secret. It keeps its `name`.

    >>> masked("https://ann:secret@example.org/edges.csv?dl=1")
    'https://***@example.org/edges.csv?dl=1'
    """
    sign_in, rest = split_sign_in(url)
    address, query, _ = _parts(rest)
    fields = (field.partition("=") for field in query.split("&") if field)
    shown = "&".join(
        f"{key}{equals}{value}" if key in HARMLESS else f"{key}={MASK}" if value else MASK
        for key, equals, value in fields
    )
    if MASK in shown and shown != query:
        rest = f"{address}?{shown}#{_digest(query)}"
    return rest.replace("://", f"://{MASK}@", 1) if sign_in else rest


def _parts(url: str) -> tuple[str, str, str]:
    rest, _, fragment = url.partition("#")
    address, _, query = rest.partition("?")
    scheme, separator, place = address.partition("://")
    return f"{scheme.lower()}{separator}{place}", query, fragment


def _digest(query: str) -> str:
    return hashlib.sha256(query.encode()).hexdigest()[:8]


def download(url: str, folder: Path, *, sha256: str | None = None) -> Path:
    """Download a file into `folder`, and return its path once it is known to be whole.

    It is whole if it has the checksum `sha256`, if the server marked its length or its end, or if
    it is of a format with an end of its own. Otherwise a cut connection would pass for the end of
    the file, so it is refused. No message holds the URL's password or token.
    """
    import requests
    from urllib3.exceptions import HTTPError

    title, (sign_in, address) = name(url), split_sign_in(url)
    if sign_in == MASK or MASK in _parts(address)[1]:
        raise InputError(
            f"{title} came from a backup, which holds no passwords or tokens. Write yours in place "
            f"of {MASK} in bouton.toml. Nothing was loaded."
        )
    if sign_in:
        address = address.replace("://", f"://{quote(sign_in, safe='%:')}@", 1)
    file = folder / _file_name(title)
    try:
        with requests.get(address, stream=True, timeout=60) as response:
            if response.status_code != requests.codes.ok:
                raise InputError(f"{title}: {response.status_code} {response.reason}.")
            with file.open("wb") as output:
                pieces = response.iter_content(1 << 20)
                output.writelines(track(pieces, f"Megabytes of {file.name}"))
            end_was_marked = response.raw.chunked or response.raw.length_remaining == 0
    except (requests.RequestException, HTTPError, UnicodeError) as error:
        file.unlink(missing_ok=True)
        raise InputError(
            f"{title} could not be downloaded whole ({type(error).__name__}). Nothing was loaded."
        ) from None
    if sha256 and checksum(file) != sha256:
        file.unlink()
        raise InputError(
            f"{title} does not have its known SHA-256, so it was cut short or has changed. "
            "Nothing was loaded."
        )
    if not (sha256 or end_was_marked or _has_its_end(file)):
        file.unlink()
        raise InputError(
            f"{title} may have been cut short: its server does not say how long it is. Download "
            "and check it yourself, and load that file; or have it served as .gz, .zip or "
            ".parquet, whose end can be checked. Nothing was loaded."
        )
    return file


def _file_name(title: str) -> str:
    """The URL's last part, in characters that every system allows. Readers go by its ending."""
    last = unquote(_parts(title)[0].partition("://")[2].partition("/")[2]).rpartition("/")[2]
    return re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", last)[-200:].rstrip(". ") or "download"


def _has_its_end(file: Path) -> bool:
    """Whether this is a gzip, zip, Parquet or Arrow file that ends as its format says."""
    with file.open("rb") as content:
        start = content.read(8)
        content.seek(max(file.stat().st_size - 8, len(start)))
        end = content.read()
    if start.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(file) as unpacked:
                while unpacked.read(1 << 22):
                    pass
        except (EOFError, OSError, zlib.error):
            return False
        return True
    framed = any(start.startswith(mark) and end.endswith(mark) for mark in (b"PAR1", b"ARROW1"))
    return framed or (start.startswith(b"PK") and zipfile.is_zipfile(file))
