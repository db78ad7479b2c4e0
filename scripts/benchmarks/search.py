#!/usr/bin/env python3
"""The strategies on recorded spaces, and the cost of counting real T1 files. Needs HNSTUNE_DATA, and no device."""

import statistics

from common import DATA, Cold, row

# Choose a strategy's design and constants by the training half alone, and with other seeds than these.
HALVES = {
    "training": ["convolution_A100", "convolution_W7800", "pnpoly_RTX_3090"],
    "held out": ["convolution_MI250X", "dedispersion_MI250X", "gemm_RTX_3090"],
}


def mean_row(name: str, rows: list[list[float]]) -> None:
    row(name, *(f"{statistics.mean(column):.3f}" for column in zip(*rows, strict=True)))


cold = Cold()
fractions: list[list[float]] = []
for half, spaces in HALVES.items():
    row(half, "25", "50", "100 trials", "random, 100", "99% of choices")
    for space in spaces:
        file = DATA / f"spaces/{space}.json.gz"
        model = cold.json("replay", file, "--repeats", 50)
        chance = cold.json("replay", file, "--repeats", 50, "--strategy", "random")["fraction_of_optimum"]
        fractions.append([*(model["by_trial"][trials - 1] for trials in (25, 50, 100)), chance])
        row(
            space,
            *(f"{x:.3f}" for x in fractions[-1]),
            f"{model['seconds_per_choice']['percentile_99'] * 1e3:.1f} ms",
        )
    mean_row(f"mean, {half}", fractions[-len(spaces) :])
mean_row("mean of all", fractions)

devices = ["A100", "MI250X", "W7800"]
row("convolution, 25 trials", *(f"prior {device}" for device in devices))
for target in devices:
    cells = []
    for source in devices:
        prior = [] if source == target else ["--prior", DATA / f"spaces/convolution_{source}.json.gz"]
        replay = cold.json(
            "replay", DATA / f"spaces/convolution_{target}.json.gz", "--repeats", 50, "--max-trials", 25, *prior
        )
        cells.append(f"{replay['fraction_of_optimum']:.3f}" + ("" if prior else " (none)"))
    row(target, *cells)

for file in sorted((DATA / "t1").glob("*.json")):
    count = cold.json("tune", "--dry-run", "--spec", file)["configurations"]
    megabytes, _ = cold.peak_megabytes("tune", "--dry-run", "--spec", file)
    row(file.stem, f"{count:,}", f"{cold.seconds:.2f} s", f"{megabytes:.0f} MB")
