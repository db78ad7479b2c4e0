#!/usr/bin/env python3
"""How far results can be trusted: the spread of winners over fresh tunings."""

import argparse
import json
import statistics

from common import HNSTUNE, Cold, giga, row

KERNELS = ("hns-add", "xor-weights")


def repeatability(tunings: int, rounds: int) -> None:
    winners: dict[str, list[str]] = {kernel: [] for kernel in KERNELS}
    seconds = []
    for seed in range(tunings):
        cold = Cold()
        for result in cold.json("tune", "--seed", seed, *(f"--kernel={kernel}" for kernel in KERNELS))["results"]:
            if result["scenario"] == "resident":
                winners[result["kernel"]].append(json.dumps(result["config"]))
        seconds.append(cold.seconds)
    cold.call(HNSTUNE, "tune", *(f"--kernel={kernel}" for kernel in KERNELS))
    row("tune of both from cold", f"{min(seconds):.0f} to {max(seconds):.0f} s", f"again {cold.seconds:.2f} s")
    for kernel, configs in winners.items():
        rates: dict[str, list[float]] = {config: [] for config in configs}
        for _ in range(rounds):
            for config, seen in rates.items():
                seen.append(cold.bench("--kernel", kernel, config=json.loads(config))["rate"])
        medians = {config: statistics.median(seen) for config, seen in rates.items()}
        best = max(medians.values())
        row(
            kernel,
            f"best {giga(best)} G/s",
            f"{len(rates)} distinct",
            " ".join(f"{medians[c] / best:.1%}" for c in configs),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tunings", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.tunings:
        repeatability(options.tunings, options.rounds)
