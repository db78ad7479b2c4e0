"""Times `hnstune distance`: on published codes, on long runs, on many small codes, and against GAP's GUAVA."""

import argparse
import csv
import json
import re
import statistics
from pathlib import Path
from typing import Any

import numpy as np
from common import DATA, HNSTUNE, Cold, require, row
from numpy.typing import NDArray

CODES = DATA / "distance"
GUAVA = """LoadPackage("guava");;
rows := List(SplitString(Chomp(StringFile("{file}")), "\\n"), r -> List(r, c -> Int([c])));;
code := GeneratorMatCode(rows * Z(2), GF(2));; start := NanosecondsSinceEpoch();; d := MinimumWeight(code);;
Print("result ", d, " ", NanosecondsSinceEpoch() - start, "\\n"); QUIT;"""


def published() -> list[dict[str, str]]:
    return list(csv.DictReader((CODES / "INDEX.tsv").read_text().splitlines(), delimiter="\t"))


def files_of(code: dict[str, str]) -> list[object]:
    stem = CODES / code["name"]
    return ["--css", f"{stem}.hx", f"{stem}.hz"] if code["kind"] == "css" else [f"{stem}.gen"]


def save(cold: Cold, name: str, matrix: NDArray[Any]) -> Path:
    (file := cold.folder / name).write_text("".join("".join(map(str, bits)) + "\n" for bits in matrix))
    return file


def timed(cold: Cold, name: str, known: int, *arguments: object) -> None:
    """Prints the bounds, the words examined, the whole command's time, and the engine that did the most."""
    result = cold.call(HNSTUNE, "--json", "distance", *arguments)
    found = json.loads(result.stdout)["results"][0]
    require(found["lower"] <= known <= found["upper"], f"{name} has the distance {known}")
    engine, rate = re.findall(r"Ran on (the host|device).*: (.*?),", result.stderr)[-1]
    bounds = found["d"] or f"{found['lower']} to {found['upper']}"
    row(name, bounds, f"{int(found['examined']):.2g}", f"{cold.seconds:.3f} s", engine, rate)


def all_published(cold: Cold, options: list[str]) -> None:
    for code in published():
        timed(cold, code["name"], int(code["d"]), *files_of(code), *options)


def quadratic_residue(cold: Cold, options: list[str]) -> None:
    squares = np.isin(np.arange(191), np.arange(1, 191) ** 2 % 191).astype(int)
    cyclic = np.array([np.roll(squares, shift) for shift in range(191)])
    timed(cold, "xqr_192_96", 28, save(cold, "xqr", np.column_stack([cyclic, cyclic.sum(1) % 2])), *options)


def many_small(cold: Cold, options: list[str], count: int = 2000) -> None:
    generator = np.random.default_rng(0)
    for n, k in (24, 12), (32, 16), (48, 24), (64, 16):
        files = [save(cold, f"{i}", generator.integers(0, 2, (k, n))) for i in range(count)]
        distances = [found["d"] for found in cold.json("distance", *files, *options)["results"]]
        each = cold.seconds / count
        require(distances == [w["d"] for w in cold.json("weights", *files, *options)["results"]], "both agree")
        row(f"[{n}, {k}]", f"distance {each * 1e3:.2f} ms", f"weights {cold.seconds / count * 1e3:.2f} ms")


def against_guava(cold: Cold, options: list[str]) -> None:
    """Our whole command, for the first time and then as the median of five, against GUAVA's function alone."""
    for code in published():
        if code["guava_seconds"] in ("-", "stall"):
            continue
        file = CODES / f"{code['name']}.gen"
        (script := cold.folder / "guava.g").write_text(GUAVA.format(file=file))
        distance, nanoseconds = re.findall(r"result (\d+) (\d+)", cold.call("gap", "-q", script).stdout)[0]
        times = []
        for _ in range(6):
            require(cold.json("distance", file, *options)["results"][0]["d"] == int(distance), "GUAVA agrees")
            times.append(cold.seconds)
        theirs, ours = int(nanoseconds) / 1e9, statistics.median(times[1:])
        row(code["name"], f"GUAVA {theirs:.3f} s", f"{times[0]:.3f} s, then {ours:.3f} s", f"{theirs / ours:.1f} times")


if __name__ == "__main__":
    PARTS = {"published": all_published, "xqr192": quadratic_residue, "small": many_small, "guava": against_guava}
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to hnstune.")
    parser.add_argument("part", choices=PARTS)
    chosen, rest = parser.parse_known_args()
    PARTS[chosen.part](Cold(), rest)
