#!/usr/bin/env python3
"""Fresh tunings of built-in kernels on one budget: their trials, and their xor-weights winners timed in turns.

Needs turn_timer beside hnstune: cmake --build build --target turn_timer
"""

import argparse
import json
import statistics

from common import HNSTUNE, Cold, giga, row, size_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kernels", nargs="*", default=["hns-add", "xor-weights", "xor-hamming"])
parser.add_argument("--device", default="0")
parser.add_argument("--budget", type=float, default=40)
parser.add_argument("--tunings", type=int, default=5)
parser.add_argument("--rounds", type=int, default=200)
options = parser.parse_args()
device = ("--device", options.device)

winners = []
row("seed", "wall time", "resident trials and G/s of each kernel")
for seed in range(options.tunings):
    cold = Cold()
    kernels = [f"--kernel={name}" for name in options.kernels]
    results = cold.json("tune", *device, *kernels, "--budget", options.budget, "--seed", seed)["results"]
    results = [result for result in results if result["scenario"] == "resident"]
    cells = [f"{r['kernel']} {sum(r['trials'].values())}, {giga(r['rate'])}" for r in results]
    row(seed, f"{cold.seconds:.0f} s", *cells)
    winners += [result for result in results if result["kernel"] == "xor-weights"]

if len(winners) > 1:
    # Equal winners are timed apart too, which shows the noise that is left.
    question = (options.device, "xor-weights", size_of(winners[0]), options.rounds)
    configs = json.dumps([winner["config"] for winner in winners])
    timings = json.loads(cold.call(HNSTUNE.with_name("turn_timer"), *question, configs).stdout)
    quartiles = [statistics.quantiles(winners[0]["operations"] / time for time in times) for times in timings]
    fastest = max(median for _, median, _ in quartiles)
    row("seed", "median G/s", "of the fastest", "quartiles", "winner")
    for seed, (low, median, high) in enumerate(quartiles):
        row(seed, giga(median), f"{median / fastest:.1%}", f"{giga(low)} to {giga(high)}", winners[seed]["config"])
