#!/usr/bin/env python3
"""Fresh tunings of built-in kernels on one budget: their trials, and their xor-weights winners timed in turns."""

import argparse
import statistics

from common import Cold, giga, row, size_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kernels", nargs="*", default=["hns-add", "xor-weights", "xor-hamming"])
parser.add_argument("--device", default="0")
parser.add_argument("--budget", type=float, default=40)
parser.add_argument("--tunings", type=int, default=5)
parser.add_argument("--rounds", type=int, default=9)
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
    weights = (*device, "--kernel", "xor-weights", "--size", size_of(winners[0]))
    configs = {str(winner["config"]): winner["config"] for winner in winners}
    rounds = [
        {key: cold.bench(*weights, config=configs[key])["rate"] for key in configs} for _ in range(options.rounds)
    ]
    medians = {key: statistics.median(rates[key] for rates in rounds) for key in configs}
    row("seed", "median G/s", "of the fastest", "every round", "winner")
    for seed, key in enumerate(str(winner["config"]) for winner in winners):
        share = medians[key] / max(medians.values())
        row(seed, giga(medians[key]), f"{share:.1%}", " ".join(giga(rates[key]) for rates in rounds), key)
