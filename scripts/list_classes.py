"""Rewrite bouton/server/classes.txt.xz: the classes that Neo4j loads for a load and an analysis.

python scripts/list_classes.py
"""

import lzma
import os
import tempfile
from pathlib import Path

import bouton
from bouton import demo
from bouton.pipeline.load import plan
from bouton.server.java import CLASSES

with tempfile.TemporaryDirectory() as folder:
    os.environ["JDK_JAVA_OPTIONS"] = f"-XX:DumpLoadedClassList={folder}/%p.list"
    plan.IMPORT_FROM = 1  # so that the importer runs too
    worm = bouton.open(Path(folder, "worm"))
    demo.load(worm)
    worm.polarity()
    worm.cavities(max_order=1)
    worm.stop()
    lines = {
        line.partition(" id: ")[0]: None
        for file in sorted(Path(folder).glob("*.list"))
        for line in file.read_text().splitlines()
        if len(line) < 4000 and not any(word in line for word in ("#", "source:", "jdk/proxy"))
    }
CLASSES.write_bytes(lzma.compress("\n".join([*lines, ""]).encode()))
