"""A download that goes on from where it was cut off."""

from pathlib import Path

ATTEMPTS = 5
"""How often a download that is making progress may be cut off before bouton gives up."""


class DownloadError(Exception):
    """Why a file could not be fetched, as the end of a sentence."""


def download(url: str, partial: Path, *, end_is_checked: bool = False) -> None:
    """Make `partial` the whole file at `url`, keeping the bytes that it already has if they fit.

    `end_is_checked` says that the caller knows the checksum, and so can tell a file cut short.
    """
    import requests
    from urllib3.exceptions import HTTPError

    for attempts_left in reversed(range(ATTEMPTS)):
        before = _size(partial)
        try:
            _request(url, partial, end_is_checked)
        except (requests.RequestException, HTTPError) as error:
            if not attempts_left or _size(partial) <= before:
                # The error's own text may hold a mirror's password.
                raise DownloadError(f"the connection failed ({type(error).__name__})") from None
        else:
            _version_file(partial).unlink(missing_ok=True)
            return


def _request(url: str, partial: Path, end_is_checked: bool) -> None:
    import requests
    from tqdm import tqdm

    # With If-Range, a server whose file has changed sends all of the new one, and not its end.
    version_file, start = _version_file(partial), _size(partial)
    version = version_file.read_text(encoding="utf-8") if version_file.exists() else ""
    resume = {"Range": f"bytes={start}-", "If-Range": version} if start and version else {}
    headers = {"Accept-Encoding": "identity", **resume}
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        status, sent = response.status_code, response.headers
        continues = status == 206 and sent.get("Content-Range", "").startswith(f"bytes {start}-")
        if resume and status in (206, 416) and not continues:
            partial.unlink()
            return _request(url, partial, end_is_checked)
        if status != 200 and not continues:
            raise DownloadError(f"the server answered {status} {response.reason}")
        if not ("Content-Length" in sent or response.raw.chunked or end_is_checked):
            raise DownloadError("the server does not say how long it is, so it could be cut short")
        start *= continues
        total = start + int(sent.get("Content-Length", 0)) or None
        bar = tqdm(
            desc=partial.stem, total=total, initial=start, unit="B", unit_scale=True, disable=None
        )
        with partial.open("ab" if continues else "wb") as output, bar:
            if not continues:
                tag = sent.get("ETag", "W/")  # A weak tag, W/..., does not vouch for every byte.
                version = sent.get("Last-Modified", "") if tag.startswith("W/") else tag
                version_file.write_text(
                    version * ("Content-Encoding" not in sent), encoding="utf-8"
                )
            for piece in response.iter_content(2**16):
                bar.update(output.write(piece))
    return None


def _size(partial: Path) -> int:
    return partial.stat().st_size if partial.exists() else 0


def _version_file(partial: Path) -> Path:
    """Holds the server's mark for the version of the file that `partial` is the start of."""
    return partial.with_name(f"{partial.name}.version")
