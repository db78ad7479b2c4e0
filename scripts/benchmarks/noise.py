#!/usr/bin/env python3
"""How tunings stand up to noise: the winner under bursts of load, and how often the interval holds a later bench."""

import argparse
import json
import multiprocessing
import os
import random
import time
from pathlib import Path

from common import Cold, row

KERNEL = """
kernel void churn(global const uint* in, global uint* out) {
  uint x = in[get_global_id(0)], y = x;
  for (int k = 0; k < WORK * TURNS; ++k) y = y * 1664525u + (y >> 7);
  out[get_global_id(0)] = y == 0x9e3779b9u && x == 1 ? 0 : 3 * x;
}
"""
TENTHS = [13, 20, 10, 15, 11]


def write_spec(folder: Path, size: int, turns: int) -> Path:
    """Variants that do 1.0 to 2 times the work, of which the default does 1.3, and a parameter that does nothing."""
    (folder / "churn.cl").write_text(KERNEL)
    vector = {"Type": "uint32", "MemoryType": "Vector", "Size": "n"}
    spec = {
        "ConfigurationSpace": {
            "TuningParameters": [{"Name": "WORK", "Values": TENTHS}, {"Name": "IDLE", "Values": [0, 1]}]
        },
        "KernelSpecification": {
            "KernelName": "churn",
            "KernelFile": "churn.cl",
            "Sizes": {"n": size},
            "Defines": {"TURNS": turns},
            "GlobalSize": {"X": "n + 0 * IDLE"},
            "LocalSize": {"X": 64},
            "Arguments": [
                {"Name": "in", **vector, "AccessType": "ReadOnly", "FillType": "Random"},
                {"Name": "out", **vector, "AccessType": "WriteOnly"},
            ],
        },
    }
    (folder / "churn.json").write_text(json.dumps(spec))
    return folder / "churn.json"


def burst(seed: int) -> None:
    """Spins and sleeps in turns, for 20 to 400 ms each."""
    lengths = random.Random(seed)
    while True:
        end = time.perf_counter() + lengths.uniform(0.02, 0.4)
        while time.perf_counter() < end:
            pass
        time.sleep(lengths.uniform(0.02, 0.4))


def under_load(tunings: int, size: int, turns: int) -> None:
    cold = Cold()
    spec = write_spec(cold.folder, size, turns)
    loops = [
        multiprocessing.Process(target=burst, args=(seed,), daemon=True)
        for seed in range(2 * len(os.sched_getaffinity(0)))
    ]
    for loop in loops:
        loop.start()
    results = []
    for seed in range(tunings):
        results += cold.json("tune", "--spec", spec, "--seed", seed, "--db", f"{seed}.db")["results"]
    for loop in loops:
        loop.terminate()
    works = [result["config"]["WORK"] / 10 for result in results]
    idle = [worth["share"] for result in results for worth in result["worth"] if worth["parameter"] == "IDLE"]
    row("under load", f"{sum(work <= 1.1 for work in works)} of {tunings} chose 1.0 or 1.1", " ".join(map(str, works)))
    row("marked uncertain", sum(result.get("uncertain", False) for result in results))
    row("the idle parameter's worth", f"{min(idle):.0%} to {max(idle):.0%}", f"the last tuning {cold.seconds:.1f} s")


def coverage(tunings: int, size: int, turns: int) -> None:
    cold = Cold()
    spec = write_spec(cold.folder, size, turns)
    covered, widths = 0, []
    for seed in range(tunings):
        where = ("--spec", spec, "--db", f"{seed}.db")
        (result,) = cold.json("tune", *where, "--seed", seed)["results"]
        low, high = result["seconds_interval"]
        covered += low <= cold.bench(*where)["seconds"] <= high
        widths.append(high / low - 1)
    widths.sort()
    row(
        f"quiet, {result['seconds'] * 1e3:.2g} ms a run",
        f"the interval held {covered} of {tunings} benches",
        f"width {widths[0]:.1%} to {widths[-1]:.1%}, median {widths[len(widths) // 2]:.1%}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loaded", type=int, default=24, help="tunings under load")
    parser.add_argument("--quiet", type=int, default=30, help="tunings without")
    parser.add_argument("--size", type=int, default=1 << 16)
    parser.add_argument("--turns", type=int, default=10)
    options = parser.parse_args()
    if options.loaded:
        under_load(options.loaded, options.size, options.turns)
    if options.quiet:
        coverage(options.quiet, options.size, options.turns)
