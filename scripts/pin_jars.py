"""Rewrite bouton/server/jars.txt: Neo4j's jars and their SHA-256. Needs Maven.

python scripts/pin_jars.py
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

POM = """
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bouton</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>5.26.30</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>5.24.0</version>
    </dependency>
  </dependencies>
</project>
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "pom.xml").write_text(POM)
    options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", "-DoutputDirectory=lib"]
    command = ["mvn", "-q", "-B", "--strict-checksums", "dependency:copy-dependencies", *options]
    subprocess.run(command, cwd=folder, check=True)
    library = Path(folder, "lib")
    lines = [
        f"{jar.relative_to(library).as_posix()} {hashlib.sha256(jar.read_bytes()).hexdigest()}\n"
        for jar in sorted(library.rglob("*.jar"))
    ]
(Path(__file__).parents[1] / "bouton/server/jars.txt").write_text("".join(lines))
