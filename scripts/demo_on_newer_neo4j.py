"""Run the demo, a backup, a restore and a refresh against a Neo4j of the 2026 series. Needs Maven.

python scripts/demo_on_newer_neo4j.py [FOLDER OF ITS JARS]

The server is reached through NEO4J_URI, with Cypher 25 as its default language.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bouton.server import java
from bouton.server.settings import HOST, Access

VERSION = "2026.08.1"
POM = f"""
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bouton</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
  </dependency></dependencies>
</project>
"""
SETTINGS = """
server.bolt.enabled=true
server.bolt.listen_address={host}:{port}
server.http.enabled=false
server.fleet_discovery.enabled=false
dbms.security.auth_enabled=false
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.query.default_language=CYPHER_25
"""
FACTS = """
CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel'
RETURN versions[0] AS version, COUNT { (:Neuron) } AS neurons,
       COUNT { ()-[c:ConnectsTo]->() WHERE c.sign IS NOT NULL } AS signed,
       COUNT { (:Cavity) } AS cavities
"""


def download(home: Path) -> Path:
    (home / "pom.xml").write_text(POM, encoding="utf-8")
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
    subprocess.run(["mvn", "-q", "-B", "--strict-checksums", *goal], cwd=home, check=True)
    return home / "lib"


def wait_for(server: subprocess.Popen, port: int) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.2)
    sys.exit(f"Neo4j {VERSION} did not start.")


def try_bouton(workspace: Path, uri: str) -> None:
    def bouton(*arguments: str) -> str:
        variables = {key: each for key, each in os.environ.items() if not key.startswith("NEO4J_")}
        command = [sys.executable, "-m", "bouton", "-C", str(workspace), *arguments]
        output = subprocess.check_output(command, env=variables | {"NEO4J_URI": uri})
        return output.decode().strip()

    bouton("demo")
    [facts] = json.loads(bouton("query", FACTS, "--format", "json"))
    assert (facts["version"], facts["neurons"]) == (VERSION, 302), facts
    assert facts["signed"] and facts["cavities"], facts
    bouton("db", "restore", bouton("db", "backup"), "--force")
    bouton("refresh")
    assert json.loads(bouton("query", FACTS, "--format", "json")) == [facts]
    assert not json.loads(bouton("status", "--json"))["stale"]
    print(facts)


with tempfile.TemporaryDirectory() as folder:
    home, access = Path(folder), Access().on_free_ports()
    jars = Path(sys.argv[1]) if sys.argv[1:] else download(home)
    (home / "neo4j.conf").write_text(SETTINGS.format(host=HOST, port=access.bolt), encoding="utf-8")
    arguments = ["org.neo4j.server.Neo4jCommunity", f"--home-dir={home}", f"--config-dir={home}"]
    line = [java.executable(), *java.OPENED, *java.OPTIONS, "-cp", f"{jars}/*", *arguments]
    with subprocess.Popen(line, cwd=home) as server:
        try:
            wait_for(server, access.bolt)
            try_bouton(home / "worm", access.uri)
        finally:
            server.kill()
