#!/usr/bin/env python3
"""Eight sizes of the GEMM example as one family and as eight separate tunings; then the winners, timed in turns."""

import argparse
import statistics

from common import ROOT, Cold, giga, row

SPEC = ROOT / "examples/gemm/gemm.json"
# M, N and K, in units.
SHAPES = [(2, 2, 2), (4, 4, 4), (6, 6, 6), (8, 8, 8), (16, 16, 4), (16, 2, 8), (2, 16, 8), (8, 8, 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit", type=int, default=256)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sizes = ["--size=M={},N={},K={}".format(*(options.unit * side for side in shape)) for shape in SHAPES]

    def tune(*some: str) -> tuple[Cold, float, list[dict[str, int]]]:
        cold = Cold()
        cold.json("probe", "--measure", "--device", 0)
        tuned = cold.json("tune", SPEC, "--seed", options.seed, *some)
        for family in tuned["families"]:
            row("the family", f"{cold.seconds:.0f} s", f"{len(family['fewest'])} configurations within 5%")
        return cold, cold.seconds, [result["config"] for result in tuned["results"]]

    cold, together, winners = tune(*sizes)
    apart, ratios = 0.0, []
    row("size", "alone", "its winner's GFLOP/s", "the family's", "rate")
    for size, ours in zip(sizes, winners, strict=True):
        _, seconds, (theirs,) = tune(size)
        apart += seconds
        rivals = (theirs,) if theirs == ours else (theirs, ours)
        rounds = [[cold.bench("--spec", SPEC, size, config=c)["rate"] for c in rivals] for _ in range(len(rivals))]
        rates = [statistics.median(rates[column] for rates in rounds) for column in (0, -1)]
        ratios.append(rates[1] / rates[0])
        row(size, f"{seconds:.0f} s", *map(giga, rates), f"{ratios[-1]:.3f}")
    row("all", f"{apart:.0f} s", f"the family took {together / apart:.2f} of it", f"worst rate {min(ratios):.3f}")


if __name__ == "__main__":
    main()
