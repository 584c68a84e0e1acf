"""Times a whole-brain-sized spiking network beside Brian2's C++ standalone, each on one thread.

The graph is synthetic: 139,000 neurons in blocks of 200, with 15 million edges. In the `sparse` case 21 neurons are
kicked, and few others ever fire. In the `dense` case all are kicked, and nearly all fire. Times are of stepping alone.
`screen` silences the sparse case's 200 most active neurons in turn, and is timed as a whole command, beside three of
Brian2's runs. `network` steps the sparse case from Python.

    python bench/python/spiking.py [--cases sparse dense screen network]   # needs brian2 and a C++ compiler
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from salticid import Network
from salticid.host import host_command

NEURONS, BLOCK, DRIVEN = 139_000, 200, 21
# A child's ru_maxrss starts from its parent's, so Linux is asked for the true peak.
REPORT_MEMORY = """data:text/javascript,import fs from "fs";
process.on("exit", () => fs.writeSync(2, fs.readFileSync("/proc/self/status")))"""
Columns = dict[str, NDArray[Any]]


def stream(number: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence([1, 0]).spawn(4)[number]))


def make_edges() -> Columns:
    signs = np.where(stream(0).random(NEURONS) < 0.35, -1, 1).astype(np.int8)
    signs[:DRIVEN] = 1
    degrees = np.where(np.arange(NEURONS) < BLOCK, 210, 108)
    pre = np.repeat(np.arange(NEURONS, dtype=np.int32), degrees)
    is_local = np.arange(len(pre)) - np.repeat(np.cumsum(degrees) - degrees, degrees) < 80
    draws = stream(1).random(len(pre))
    post = np.where(is_local, pre // BLOCK * BLOCK + BLOCK * draws // 1, NEURONS * draws // 1).astype(np.int32)
    count = (1 / (1 - 0.99 * stream(2).random(len(pre)))).astype(np.int32)
    return {"pre": pre, "post": post, "count": count, "sign": signs[pre]}


def make_kicks(case: str, steps: int) -> Columns:
    if case == "sparse":
        step, neuron = np.nonzero(stream(3).random((steps, DRIVEN)) < 0.02)
    else:
        step, neuron = np.divmod(np.unique(stream(3).integers(steps * NEURONS, size=steps * NEURONS // 500)), NEURONS)
    return {"step": step, "neuron": neuron}


def salticid(*arguments: object) -> tuple[dict[str, Any], float]:
    """Gives the result, and the peak memory in MB."""
    node, main = host_command()
    command = [node, "--import", REPORT_MEMORY, main, "connectome", *map(str, arguments), "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        raise RuntimeError(run.stderr)
    return json.loads(run.stdout), int(run.stderr.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def import_edges(edges: Columns, folder: Path) -> tuple[dict[str, Any], float]:
    pq.write_table(pa.table(edges), folder / "edges.parquet")
    return salticid("import", folder / "edges.parquet", "--out", folder / "graph.connectome")


def run_salticid(kicks: Columns, steps: int, folder: Path, *flags: str) -> tuple[dict[str, Any], float]:
    listed = {key: values.tolist() for key, values in kicks.items()}
    experiment = {"snapshot": "graph.connectome", "steps": steps, "driven": list(range(DRIVEN)), "kicks": listed}
    (folder / "experiment.json").write_text(json.dumps(experiment))
    return salticid("run", folder / "experiment.json", "--threads=1", *flags)


def build_brian(edges: Columns, kicks: Columns, steps: int, folder: Path) -> Any:
    import brian2 as b

    b.device.reinit()
    b.set_device("cpp_standalone", build_on_run=False)
    equations = """
        dv/dt = (-52 * mV - v + g) / (20 * ms) : volt (unless refractory)
        dg/dt = -g / (5 * ms) : volt (unless refractory)
        pause : second
    """
    reset = "v = -52 * mV; g = 0 * mV"
    cells = b.NeuronGroup(
        NEURONS, equations, method="linear", threshold="v > -45 * mV", reset=reset, refractory="pause"
    )
    cells.v = -52 * b.mV
    cells.pause = np.where(np.arange(NEURONS) < DRIVEN, 0, 2.2) * b.ms
    pairs, merged = np.unique(edges["pre"].astype(np.int64) * NEURONS + edges["post"], return_inverse=True)
    synapses = b.Synapses(cells, cells, "w : volt", on_pre="g += w", delay=1.8 * b.ms)
    synapses.connect(i=pairs // NEURONS, j=pairs % NEURONS)
    synapses.w = np.bincount(merged, edges["sign"] * edges["count"]) * 0.275 * b.mV
    kicked = int(kicks["neuron"].max()) + 1
    source = b.SpikeGeneratorGroup(kicked, kicks["neuron"], kicks["step"] * 0.1 * b.ms)
    drive = b.Synapses(source, cells, on_pre="v += 68.75 * mV")
    drive.connect(i=np.arange(kicked), j=np.arange(kicked))
    monitor = b.SpikeMonitor(cells)
    b.Network(cells, synapses, source, drive, monitor).run(steps * 0.1 * b.ms)
    b.device.build(directory=str(folder / f"brian-{kicked}"), run=False)

    def run() -> tuple[float, int]:
        b.device.run(with_output=False)
        return b.device._last_run_time / (steps * 1e-4), int(monitor.num_spikes)

    return run


def sparse_experiment(folder: Path) -> dict[str, Any]:
    """As the sparse case, but with kicks that differ between trials."""
    drive = [{"neurons": list(range(DRIVEN)), "rate_hz": 200}]
    return {"snapshot": str(folder / "graph.connectome"), "steps": 10_000, "drive": drive}


def time_screen(edges: Columns, folder: Path) -> None:
    screen = {"trials": 30, "readout": list(range(DRIVEN, BLOCK)), "screen": {"silence": "*", "top": 200}}
    (folder / "screen.json").write_text(json.dumps(sparse_experiment(folder) | screen))
    run_brian = build_brian(edges, make_kicks("sparse", 10_000), 10_000, folder)
    theirs = min(run_brian()[0] for _ in range(3))
    for threads in (1, 8):
        started = time.perf_counter()
        result, megabytes = salticid(
            "run", folder / "screen.json", "--threads", threads, "--out", folder / f"{threads}"
        )
        seconds, played = time.perf_counter() - started, sum(own["trials_played"] for own in result["screen"])
        print(
            f"screen, {threads} threads: {seconds:.0f} s in {megabytes:.0f} MB, {played:,} of 6,000 trials played. "
            f"Brian2 at {theirs:.2f} s a trial on one: {6030 * theirs / seconds:.0f} times"
        )


def time_network(folder: Path) -> None:
    with Network(sparse_experiment(folder)) as network:

        def rate(steps: int) -> float:
            network.reset(trial=0)
            started = time.perf_counter()
            for _ in range(200_000 // steps):
                network.advance(steps)
            return 200_000 / (time.perf_counter() - started)

        turns = [(rate(200_000), rate(100), rate(10)) for _ in range(4)]
    whole, hundreds, tens = map(max, zip(*turns, strict=True))
    print(f"network: {whole:,.0f} steps/s in one call; {hundreds / whole:.2f} of that by 100, {tens / whole:.2f} by 10")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    cases = ["sparse", "dense", "screen", "network"]
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    arguments = parser.parse_args()
    edges = make_edges()
    with tempfile.TemporaryDirectory() as name:
        folder, started = Path(name), time.perf_counter()
        imported, megabytes = import_edges(edges, folder)
        print(f"import: {imported['edges']:,} edges in {time.perf_counter() - started:.1f} s, {megabytes:.0f} MB")
        if "network" in arguments.cases:
            time_network(folder)
        if "screen" in arguments.cases:
            time_screen(edges, folder)
        for case in [own for own in ("sparse", "dense") if own in arguments.cases]:
            steps = 10_000 if case == "sparse" else 2000
            kicks = make_kicks(case, steps)
            run_brian = build_brian(edges, kicks, steps, folder)
            turns = [(run_brian(), run_salticid(kicks, steps, folder)) for _ in range(3)]
            theirs, their_spikes = min(brian for brian, _ in turns)
            result, megabytes = min((own for _, own in turns), key=lambda own: own[0]["seconds_per_simulated_second"])
            ours, [run] = result["seconds_per_simulated_second"], result["runs"]
            print(
                f"{case}: {ours:.4f} s a simulated second in {megabytes:.0f} MB, against {theirs:.2f}: "
                f"{theirs / ours:.1f} times. {run['spike_count']['mean']:,} spikes in {run['active_neurons']:,} "
                f"neurons, against {their_spikes:,}"
            )


if __name__ == "__main__":
    main()
