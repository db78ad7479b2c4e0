#!/usr/bin/env python3
"""How far results can be trusted: bandwidth beside clpeak's, and the spread of winners over fresh tunings."""

import argparse
import json
import re
import statistics

from common import HNSTUNE, Cold, giga, row

KERNELS = ("hns-add", "xor-weights")


def bandwidth(rounds: int) -> None:
    ours, theirs, seconds = [], [], []
    for _ in range(rounds):
        cold = Cold()
        (device,) = cold.json("probe", "--device", 0, "--measure")["devices"]
        seconds.append(cold.seconds)
        ours.append(max(device["measured"]["bandwidth"].values()))
        printed = cold.call("clpeak", "--global-bandwidth", "--use-event-timer").stdout
        section = printed.split("Device: " + device["name"])[1].split("Platform:")[0]
        theirs.append(1e9 * max(map(float, re.findall(r"float\d* +: ([\d.]+)", section))))
    share = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
    row(device["name"], f"probe --measure from cold {max(seconds):.1f} s")
    row(f"{giga(statistics.median(ours))} GB/s", f"clpeak {giga(statistics.median(theirs))} GB/s", f"{share:.1%}")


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
    bandwidth(options.rounds)
    if options.tunings:
        repeatability(options.tunings, options.rounds)
