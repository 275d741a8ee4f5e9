"""Neo4j Browser on the managed server, with what bouton adds to it, and no outside host."""

import hashlib
import io
import zipfile
from pathlib import Path

from bouton.cypher import browser
from bouton.files import ORDINARY, write_atomically
from bouton.server import jars

ORIGINAL = "neo4j-browser-*.jar"


def install() -> Path:
    """The jar that takes the original's place on the class path, with bouton's files added.

    Neo4j serves only one `browser` folder of its class path. The jar is kept with the others and
    not in a workspace, since the web server cannot open one in a folder such as `fly [v2]`.
    """
    added = {
        "bouton.grass": browser.style(),
        "bouton.html": browser.guide(),
        "bouton.js": browser.script(),
    }
    version = hashlib.sha256("".join(added.values()).encode()).hexdigest()[:8]
    file = jars.cache() / f"browser-{version}.jar"
    if not file.exists():
        [original] = (jar for jar in jars.install() if jar.match(ORIGINAL))
        content = io.BytesIO()
        with zipfile.ZipFile(original) as source, zipfile.ZipFile(content, "w") as jar:
            for name in source.namelist():
                data = source.read(name)
                if name == "browser/index.html":
                    data = data.replace(b"</body>", b'<script src="bouton.js"></script></body>')
                jar.writestr(name, data)
            for name, text in added.items():
                jar.writestr(f"browser/{name}", text)
        write_atomically(file, content.getvalue(), ORDINARY)
    return file


def settings(host: str, bolt: int, http: int) -> dict[str, str]:
    """Even with telemetry off Browser calls other hosts, unless a content policy forbids it."""
    served = f"http://{host}:{http}/browser/bouton"
    policy = (
        "default-src 'self' data: blob:",
        "script-src 'self' 'unsafe-inline' blob:",
        "style-src 'self' 'unsafe-inline'",
        f"connect-src 'self' ws://{host}:{bolt} http://{host}:{bolt}",
        "object-src 'none'",
        "frame-ancestors 'none'",
    )
    return {
        "browser.post_connect_cmd": f"style {served}.grass; guide {served}.html",
        "browser.remote_content_hostname_whitelist": f"{host},localhost",
        "dbms.security.http_static_content_security_policy_header": "; ".join(policy),
    }
