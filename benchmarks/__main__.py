"""Every figure of docs/performance.md. Run it on a machine that is doing nothing else."""

import subprocess
import sys

SCRIPTS = [
    "startup",
    "server_options",
    "interfaces",
    "flywire",
    "brain 15000000",
    "brain 15000000 11 0.6",
    "brain 1500000",
    "reading --synapses",
    "polarity",
    "signs",
    "strengths",
    "topology",
    "cavities",
    "compiled",
    "recovery",
    "compare",
    "circuits",
    "explorer",
]

for script in SCRIPTS:
    print(f"\n## {script}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{script}".split()], check=True)
