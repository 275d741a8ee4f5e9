"""Brian2's side of benchmarks/circuits.py, which runs this file with BRIAN2_PYTHON.

python circuits_brian2.py FOLDER TARGET reads FOLDER/case.npz and writes FOLDER/TARGET.npz. The time
is that of the simulation's loop alone, without building the network or compiling it.
"""

import sys
from pathlib import Path

import brian2 as b
import numpy as np
from brian2 import ms, mV

folder, target = Path(sys.argv[1]), sys.argv[2]
case = np.load(folder / "case.npz")
if target == "cpp_standalone":
    b.set_device(target, directory=str(folder / "build"))
else:
    b.prefs.codegen.target = target

cells = b.NeuronGroup(
    int(case["size"]),
    """
    dv/dt = (g - v) / (20*ms) : volt (unless refractory)
    dg/dt = -g / (5*ms) : volt (unless refractory)
    pause : second (constant)
    """,
    method="exact",
    threshold="v > 7*mV",
    reset="v = 0*mV; g = 0*mV",
    refractory="pause",
    name="cells",
)
pauses = np.full(len(cells), 2.2)
pauses[case["stimulated"]] = 0
cells.pause = pauses * ms
synapses = b.Synapses(cells, cells, "w : volt", on_pre="g += w", delay=1.8 * ms, name="wiring")
synapses.connect(i=case["pre"], j=case["post"])
synapses.w = case["effect"] * 0.275 * mV
inputs = np.searchsorted(case["stimulated"], case["event_cells"])
events = b.SpikeGeneratorGroup(len(case["stimulated"]), inputs, case["event_steps"] * 0.1 * ms)
drive = b.Synapses(events, cells, on_pre="v += 68.75*mV", name="drive")
drive.connect(i=np.arange(len(events)), j=case["stimulated"])
spikes = b.SpikeMonitor(cells, record=False)
b.run(1000 * ms)
np.savez(folder / f"{target}.npz", counts=spikes.count[:], seconds=b.device._last_run_time)
