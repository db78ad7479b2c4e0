#!/usr/bin/env python3
"""The reduction example against the memory's bandwidth, and the sort example beside PyTorch's or NumPy's sort."""

import argparse

import numpy as np
from common import ROOT, Cold, giga, require, row
from peers import fastest, optional


def peer_sort(count: int) -> tuple[str, float]:
    keys = np.random.default_rng(0).integers(-(2**31), 2**31, count, np.int32)
    torch = optional("torch")
    if not torch or not torch.cuda.is_available():
        return "NumPy", fastest(lambda: np.sort(keys))[0]
    resident = torch.from_numpy(keys).cuda()
    seconds, (got, _) = fastest(lambda: ([torch.sort(resident) for _ in range(10)][-1], torch.cuda.synchronize()))
    require(np.array_equal(got.values.cpu().numpy(), np.sort(keys)), "PyTorch sorts")
    return "PyTorch, which gives indices too", seconds / 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numbers", type=int, default=2**26)
    parser.add_argument("--keys", type=int, default=2**20)
    parser.add_argument("--budget", type=float, default=30)
    options = parser.parse_args()
    cold = Cold()
    measured = cold.json("probe", "--measure", "--device", 0)["devices"][0]["measured"]
    for name, size in (("reduction", options.numbers), ("sort", options.keys)):
        spec = ROOT / "examples" / name / f"{name}.json"
        (won,) = cold.json("tune", spec, "--size", size, "--budget", options.budget)["results"]
        rate = cold.bench("--spec", spec, "--size", size)["rate"]
        row(name, size, f"{giga(rate)} G {won['unit']}/s", won["config"], won["trials"])
        if name == "reduction":
            bandwidth = max(measured["bandwidth"].values())
            row("", f"{giga(4 * rate)} GB/s", f"{4 * rate / bandwidth:.1%} of the probe's {giga(bandwidth)} GB/s")
    peer, seconds = peer_sort(options.keys)
    row(peer, options.keys, f"{giga(options.keys / seconds)} G keys/s")


if __name__ == "__main__":
    main()
