"""A server of our own on loopback, which stands in for every publisher."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pytest


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Serves `files`, by path. `cuts` lists after how many bytes the next answers break off."""
    state = SimpleNamespace(files={}, requests=[], cuts=[], ranges=True, length=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, asked = unquote(self.path[1:]), self.headers.get("Range")
            state.requests.append((path, asked))
            if path not in state.files:
                self.send_error(404)
                return
            content = state.files[path]
            tag = f'"{hashlib.sha256(content).hexdigest()}"'
            partly = state.ranges and asked and self.headers.get("If-Range") == tag
            start = int(asked[6:-1]) if partly else 0
            self.send_response(206 if partly else 200)
            self.send_header("ETag", tag)
            if partly:
                self.send_header(
                    "Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}"
                )
            if state.length:
                self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            self.wfile.write(content[start:][: state.cuts.pop(0) if state.cuts else None])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("BOUTON_MIRROR", state.url)
        monkeypatch.setenv("BOUTON_DATASETS", str(tmp_path / "datasets"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()
