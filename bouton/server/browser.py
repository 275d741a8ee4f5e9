"""Neo4j Browser on the managed server, with bouton's style and guide, and no outside host."""

import shutil
import zipfile
from pathlib import Path

from bouton.cypher import browser
from bouton.server import jars

ORIGINAL = "neo4j-browser-*.jar"
JAR = "web/browser.jar"
"""In a server's folder: what takes the original's place on the class path."""


def install(home: Path) -> None:
    """Neo4j serves one `browser` folder of its class path, so add to a copy of the whole jar."""
    [original] = (jar for jar in jars.install() if jar.match(ORIGINAL))
    draft = (home / JAR).with_suffix(".draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(original, draft)
    with zipfile.ZipFile(draft, "a") as jar:
        jar.write(browser.STYLE, "browser/bouton.grass")
        jar.writestr("browser/bouton.html", browser.guide())
    draft.replace(home / JAR)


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
        "browser.post_connect_cmd": f"style {served}.grass; play {served}.html",
        "browser.remote_content_hostname_whitelist": f"{host},localhost",
        "dbms.security.http_static_content_security_policy_header": "; ".join(policy),
    }
