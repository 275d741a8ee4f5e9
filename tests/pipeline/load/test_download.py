"""Downloads that are cut short, and the secrets in their URLs."""

import base64
import gzip
import hashlib
import os
import stat
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bouton
from bouton.pipeline.load.sources.download import download, masked, name, split_sign_in
from tests.support import contents, weights

EDGES = b"pre,post,weight\na,b,3\nb,c,125\n"


@pytest.fixture
def site():
    """A server on loopback that sends `headers` and `body` as they are, and then hangs up."""
    served = SimpleNamespace(body=EDGES, headers={"Content-Length": len(EDGES)}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sign_in = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode()
            served.requests.append((sign_in, self.path))
            lines = "".join(f"{key}: {value}\r\n" for key, value in served.headers.items())
            self.wfile.write(f"HTTP/1.1 200 OK\r\n{lines}\r\n".encode() + served.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        served.host = f"127.0.0.1:{server.server_port}"
        served.url = f"http://{served.host}/edges.csv"
        yield served
        server.shutdown()


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"Content-Length": len(EDGES)}, EDGES),
        ({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n0\r\n" % (len(EDGES), EDGES)),
        ({}, gzip.compress(EDGES)),
    ],
    ids=["length", "chunks", "gzip"],
)
def test_a_download_cut_at_any_byte_is_refused(site, tmp_path, headers, body):
    site.headers = headers
    for size in range(len(body) - 2 * ("Transfer-Encoding" in headers)):
        site.body = body[:size]
        with pytest.raises(bouton.InputError, match="Nothing was loaded"):
            download(site.url, tmp_path)
        assert not list(tmp_path.iterdir())
    site.body = body + b"\r\n" * ("Transfer-Encoding" in headers)
    assert download(site.url, tmp_path).read_bytes() == (EDGES if headers else body)


def test_text_of_no_stated_length_needs_a_checksum(site, tmp_path):
    site.headers, known = {}, hashlib.sha256(EDGES).hexdigest()
    with pytest.raises(bouton.InputError, match="does not say how long"):
        download(site.url, tmp_path)
    assert download(site.url, tmp_path, sha256=known).read_bytes() == EDGES
    site.body = EDGES[:-3]
    with pytest.raises(bouton.InputError, match="SHA-256"):
        download(site.url, tmp_path, sha256=known)


@given(st.text("ab/?#:@%&=", max_size=8), st.sampled_from(["", "?k=SECRET&dl=1", "?SECRET"]))
def test_no_password_or_token_is_in_a_name_or_a_masked_url(middle, query):
    password = f"SECRET{middle.replace('@', '')}SECRET" + "@SECRET" * ("@" in middle)
    url = f"https://ann:{password}@example.org/v@2/edges.csv{query}"
    assert split_sign_in(url) == (f"ann:{password}", f"https://example.org/v@2/edges.csv{query}")
    assert "SECRET" not in name(url) + masked(url)
    assert name(masked(url)) == name(url) and masked(masked(url)) == masked(url)


@pytest.mark.skipif(sys.platform == "win32", reason="checks POSIX permissions")
def test_secrets_stay_out_of_logs_backups_and_files_that_others_read(
    connectome, site, cli, tmp_path
):
    config, log = connectome.workspace.config, tmp_path / "log"
    url = f"http://ann:SECRET/x#y@{site.host}/edges.csv?dl=1&token=SECRET"
    done = cli(connectome, "--log", log, "load", url)
    assert done.code == 0 and weights(connectome) == {("a", "b"): 3, ("b", "c"): 125}
    assert site.requests == [("ann:SECRET/x#y", "/edges.csv?dl=1&token=SECRET")]
    assert stat.S_IMODE(config.stat().st_mode) == 0o600

    config.write_text(written := f"# was {url}2\n{config.read_text()}")
    config.chmod(0o644)
    file = connectome.backup()
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    site.body = EDGES[:-3]
    cut = cli(connectome, "--log", log, "refresh")
    assert cut.code == cli(connectome, "--log", log, "status", url).code == 2
    saved = zipfile.ZipFile(file).read("bouton.toml").decode()
    seen = [saved, log.read_text(), done.out, done.err, cut.err, str(contents(connectome, True))]
    assert not [text for text in seen if "SECRET" in text]

    config.unlink()
    connectome.restore(file, force=True)
    assert config.read_text() == written and weights(connectome)["b", "c"] == 125
    with bouton.open(tmp_path / "colleague") as other:
        other.attach()
        other.restore(file, force=True)
        with pytest.raises(bouton.InputError, match=r"in place of \*\*\*"):
            other.refresh()


@pytest.mark.skipif(sys.platform == "win32", reason="checks POSIX permissions")
@pytest.mark.parametrize("umask", [0o077, 0o002])
def test_files_honour_the_umask(connectome, site, umask):
    before, root = os.umask(umask), connectome.workspace.root
    try:
        connectome.load(site.url)
        connectome.export(root / "edges.parquet")
    finally:
        os.umask(before)
    modes = {stat.S_IMODE(file.stat().st_mode) for file in root.glob("*.*") if file.is_file()}
    assert modes == {0o666 & ~umask}
