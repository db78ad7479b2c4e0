#!/usr/bin/env python3
"""The probe's time and peaks beside clpeak's, and how near the examples' winners come to their ceilings."""

import argparse
import re
from typing import Any

from common import ROOT, Cold, giga, row

# hnstune's figure, and the heading of clpeak's.
SECTIONS = {
    "fp32": "Single-precision compute",
    "fp64": "Double-precision compute",
    "int32": "Integer compute (",
    "reads": "Global memory bandwidth",
}


def clpeak_best(cold: Cold, platform: int) -> dict[str, float]:
    """The best of each section's vector widths."""
    tests = ("global-bandwidth", "compute-sp", "compute-dp", "compute-integer")
    text = cold.call("clpeak", "-p", platform, "--use-event-timer", *(f"--{test}" for test in tests)).stdout
    best = {}
    for name, heading in SECTIONS.items():
        if section := re.search(re.escape(heading) + r".*\n((?: +\w+ *: *[\d.]+\n)+)", text):
            best[name] = 1e9 * max(map(float, re.findall(r": *([\d.]+)", section[1])))
    return best


def probe(options: argparse.Namespace) -> None:
    cold = Cold()
    (device,) = cold.json("probe", "--measure", "--device", options.device)["devices"]
    measured = device["measured"]
    row(device["name"], f"{cold.seconds:.1f} s", f"warp {measured['warp']}")
    for number, cache in enumerate(measured["caches"], 1):
        size = f"{cache['bytes'] / 2**20:.3g} MiB"
        row(f"L{number}", size, f"{cache['latency'] * 1e9:.3g} ns", f"{giga(cache['bandwidth'])} GB/s")
    ours: dict[str, Any] = {**measured["peaks"], "reads": max(measured["bandwidth"].values())}
    ours |= {f"matrix {name}": rate for name, rate in measured["matrix_peaks"].items()}
    ours |= {"local": measured["local_bandwidth"], "image": measured["image_bandwidth"]}
    theirs = {} if options.platform is None else clpeak_best(cold, options.platform)
    for name, rate in ours.items():
        row(name, giga(rate), *([giga(theirs[name]), f"{rate / theirs[name]:.1%}"] if name in theirs else []))


def examples(options: argparse.Namespace) -> None:
    cold = Cold()
    for spec in sorted(ROOT.glob("examples/*/*.json")):
        for result in cold.json("tune", spec, "--device", options.device, "--budget", options.budget)["results"]:
            size = ",".join(map(str, result["size"].values()))
            row(result["kernel"], size, f"{result['ceiling_share']:.0%} of the {result['ceiling']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["probe", "examples"])
    parser.add_argument("--device", default="0")
    parser.add_argument("--platform", type=int, help="clpeak's number for it; without it clpeak is not run")
    parser.add_argument("--budget", type=float, default=10, help="seconds for each example")
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"probe": probe, "examples": examples}[part](arguments)
