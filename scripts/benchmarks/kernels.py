#!/usr/bin/env python3
"""A default tuning of device 0 from cold, its winners beside a plain stream, and the peers beside the commands."""

import argparse
import statistics
from pathlib import Path
from typing import Any

import numpy as np
from common import DATA, HNSTUNE, Cold, giga, require, row, size_of
from peers import compare_with_peers

STREAM = Path(__file__).with_name("stream.json")


def winners(cold: Cold, results: list[Any], rounds: int) -> None:
    """Each winner and its yardstick are timed in turns, and the median of their ratios is given."""
    stream = ("--spec", STREAM, "--size", results[0]["size"]["n"])
    cold.json("tune", *stream)
    for result in results:
        kernel = ("--kernel", result["kernel"], "--size", size_of(result))
        name = f"{result['kernel']} {result['scenario']} {size_of(result)}"
        if result["scenario"] == "roundtrip":
            if result["kernel"] == "hns-add":
                row(name, giga(result["rate"]), f"{result['speedup']:.1f} times plain write and read", result["config"])
            continue
        if result["baselines"]:
            word = max(result["baselines"], key=result["baselines"].get).split()[1]
            plain = {
                "unit": "plain",
                "tile": 1,
                "word": word,
                "fold": 0,
                "pack": 1,
                "copies": 1,
                "rows": "global",
                "steps": 1024,
            }
            pairs = [(cold.bench(*kernel), cold.bench(*kernel, config=plain)) for _ in range(rounds)]
            verdict = f"{statistics.median(a['rate'] / b['rate'] for a, b in pairs):.1f} times unfolded {word}"
        elif {"top", "run"} & result["size"].keys():
            pairs, verdict = [(result, result)], f"{result['speedup']:.1f} times the default"
        else:
            pairs = [(cold.bench(*kernel), cold.bench(*stream)) for _ in range(rounds)]
            share = statistics.median(a["bytes"] / a["seconds"] / (48 * b["rate"]) for a, b in pairs)
            verdict = f"{share:.1%} of the stream's {giga(48 * statistics.median(b['rate'] for _, b in pairs))} GB/s"
        row(name, giga(statistics.median(a["rate"] for a, _ in pairs)), verdict, result["config"])


def published_codes(cold: Cold, largest: int) -> None:
    for line in (DATA / "codes/SOURCES.tsv").read_text().splitlines()[1:]:
        name, parameters = line.split("\t")[:2]
        n, _, k, _ = (int(item.split("=")[1]) for item in parameters.split())
        if min(k, n - k) <= largest:
            result = cold.call(HNSTUNE, "weights", DATA / f"codes/{name}.gen")
            require(result.stdout == (DATA / f"codes/{name}.wd").read_text(), f"{name} has its published distribution")
            row(name, "exact", f"{cold.seconds:.2f} s", result.stderr.split("): ")[-1].splitlines()[0])


def scaling(cold: Cold) -> None:
    block = np.random.default_rng(0).integers(0, 256, (1 << 20, 64), np.uint8)
    np.save(cold.folder / "q.npy", block[:16])
    for copies in (3, 30):
        np.save(cold.folder / "v.npy", np.tile(block, (copies, 1)))
        np.save(cold.folder / "a.npy", np.tile(block[:, :16].astype(np.float32).reshape(-1, 4), (copies, 1)))
        for job in (("hamming", "v.npy", "q.npy", "--top", 10), ("hns", "add", "a.npy", "a.npy", "-o", "out.npy")):
            megabytes = [sum(cold.peak_megabytes(*job)) for _ in range(2)][-1]
            row(job[0], f"{copies * 64} MiB a file", f"{cold.seconds:.2f} s", f"{megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--codes", type=int, default=0, help="run the published codes up to this rank")
    parser.add_argument("--scaling", action="store_true", help="time and memory on large files; needs 8 GB of disk")
    parser.add_argument("--only", nargs="+", metavar="KERNEL", help="just these winners, and no peers")
    options = parser.parse_args()
    cold = Cold()
    if options.only:
        winners(cold, cold.json("tune", *(f"--kernel={name}" for name in options.only))["results"], options.rounds)
        return
    parent, _ = cold.peak_megabytes("tune")
    row("tune, all from cold", f"{cold.seconds:.0f} s", f"parent {parent:.0f} MB")
    results = cold.json("tune")["results"]
    row("tune again", f"{cold.seconds:.2f} s", results[0]["device"], results[0]["driver"])
    winners(cold, results, options.rounds)
    compare_with_peers(cold, cold.json("probe", "--device", 0)["devices"][0]["type"] == "gpu")
    if options.codes:
        published_codes(cold, options.codes)
    if options.scaling:
        scaling(cold)


if __name__ == "__main__":
    main()
