#!/usr/bin/env python3
"""Lookups, `best`, `export` and `serve` with up to 10,000 sizes stored for one kernel. Needs a C++ compiler.

Arguments name the kernels to time; else all are.
"""

import json
import math
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

from common import HNSTUNE, ROOT, Cold, require, row

Shape = dict[str, int]
MOST_SIZES = 10_000
RUNS = 3  # Of each timing. The fastest counts, since other load only adds time.
# How to tune each kernel once, and the range of each size that its copies vary.
KERNELS: dict[str, tuple[list[object], dict[str, tuple[int, int]]]] = {
    "saxpy": (["--spec", ROOT / "examples/first/saxpy.json", "--size", 5000], {"n": (100, 10**9)}),
    "hns-add": (["--kernel", "hns-add", "--size", 5000], {"n": (100, 10**9)}),
    "reduction": ([ROOT / "examples/reduction/reduction.json", "--size", 5000], {"n": (100, 10**9)}),
    "sort": ([ROOT / "examples/sort/sort.json", "--size", 5000], {"n": (100, 10**9)}),
    "xor-hamming": (
        ["--kernel", "xor-hamming", "--size", "n=900,bits=64,queries=5,top=3"],
        {"n": (1000, 10**6), "bits": (8, 4096), "queries": (1, 1000)},
    ),
}


def text_of(shape: Shape) -> str:
    return ",".join(f"{name}={amount}" for name, amount in sorted(shape.items()))


def random_shapes(base: Shape, ranges: dict[str, tuple[int, int]], count: int) -> list[Shape]:
    """All different, and spread evenly over the logarithms."""
    generator = random.Random(1)
    shapes: dict[str, Shape] = {}
    while len(shapes) < count:
        drawn = {name: int(math.exp(generator.uniform(*map(math.log, ends)))) for name, ends in ranges.items()}
        shapes[text_of(base | drawn)] = base | drawn
    return list(shapes.values())


def copy_winner(path: Path, shapes: list[Shape]) -> None:
    """Stores the first winner again for each shape, with a trial of its own."""
    with closing(sqlite3.connect(path)) as db, db:
        *key, text = db.execute(
            "SELECT model, driver, kernel, hash, result FROM questions JOIN winners ON question = id "
            "WHERE scenario = 'resident' ORDER BY winners.rowid"
        ).fetchone()
        trial = db.execute("SELECT * FROM trials WHERE outcome = 'ok'").fetchone()
        result = json.loads(text)
        for shape in shapes:
            question = text_of(shape)  # Any unique key will do.
            copy = {**result, "size": shape, "run": question, "sequence": 0}
            if result["plan"]["conditions"]:  # As the checks at other sizes leave them.
                copy["plan"] = {**result["plan"], "conditions": [f"n <= {2 * shape['n']}"]}
            db.execute("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, 'resident')", (question, *key, text_of(shape)))
            db.execute("INSERT INTO runs VALUES (?, 'host', '', '1', 1)", (question,))
            db.execute(f"INSERT INTO trials VALUES (?, 0, ?{', ?' * len(trial[3:])})", (question, question, *trial[3:]))
            db.execute("INSERT INTO winners VALUES (?, ?, 0, 1, ?, 1)", (question, question, json.dumps(copy)))


def build_timer(cold: Cold, *options: object) -> Path:
    timer = cold.folder / "lookup_timer"
    cold.call("c++", "-O2", Path(__file__).with_name("lookup_timer.cpp"), "-o", timer, *options, "-lOpenCL")
    return timer


def time_lookups(cold: Cold, timer: Path, store: Path, kernel: str, shapes: list[Shape]) -> None:
    """Prints the opening, the very first lookup, the median and the 99th percentile of new ones, and the repeats."""
    sizes = "".join(text_of(shape) + "\n" for shape in shapes)
    runs = []
    for _ in range(RUNS):
        opening, *lines = subprocess.check_output(
            [timer, store, kernel], input=sizes, env=cold.env, text=True
        ).splitlines()
        new, repeat, matches = zip(*(map(float, line.split()) for line in lines), strict=True)
        require(set(matches) == {0, 1}, "every lookup found a winner, at its own size or at the nearest")
        slow = statistics.quantiles(new, n=100)[98]
        runs.append((float(opening), new[0], statistics.median(new), slow, statistics.median(repeat)))
    opened, first, usual, slow, repeated = map(min, zip(*runs, strict=True))
    row(
        kernel,
        "header" if store.suffix == ".h" else "library",
        f"{opened:.2f} s",
        f"{first * 1e3:.1f} ms",
        f"{usual * 1e6:.1f} µs",
        f"{slow * 1e6:.0f} µs",
        f"{repeated * 1e6:.2f} µs",
    )


def time_service(cold: Cold, kernel: str) -> float:
    """The seconds of one request for all sizes."""
    command = [str(HNSTUNE), "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=cold.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            start = time.perf_counter()
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}v1/best?kernel={kernel}").read()
            return time.perf_counter() - start
        finally:
            server.terminate()


def processor_seconds(cold: Cold, *arguments: object) -> float:
    before = os.times()
    cold.call(HNSTUNE, *arguments)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def time_commands(cold: Cold, kernel: str, count: int) -> None:
    commands = (
        "best",
        "best --size 4321",
        "best --json",
        "export",
        "export --format header",
        "export --format standalone",
    )
    seconds = [processor_seconds(cold, *command.split()) for command in commands]
    row(f"{count:,} sizes", *(f"{each:.2f} s" for each in (*seconds, time_service(cold, kernel))))


def main() -> None:
    library = (f"-I{ROOT}/api/include", f"-L{HNSTUNE.parent}", f"-Wl,-rpath,{HNSTUNE.parent}", "-lhnstune")
    for kernel in sys.argv[1:] or KERNELS:
        tuning, ranges = KERNELS[kernel]
        cold = Cold()
        tuned = cold.json("tune", *tuning, "--max-trials", 2)["results"][0]
        shapes = random_shapes(tuned["size"], ranges, MOST_SIZES * 3 // 2)
        for stored, count in ((0, MOST_SIZES // 10), (MOST_SIZES // 10, MOST_SIZES)):
            copy_winner(cold.db, shapes[stored:count])
            if kernel == "saxpy":
                time_commands(cold, kernel, count)
        asked = random.Random(2).sample(shapes[MOST_SIZES // 2 :], MOST_SIZES)  # Half of them are stored.
        time_lookups(cold, build_timer(cold, *library), cold.db, kernel, asked)
        header = cold.folder / cold.json("export", "--format", "standalone")["files"][0]
        time_lookups(cold, build_timer(cold, "-DSTANDALONE", f"-I{header.parent}"), header, kernel, asked)


if __name__ == "__main__":
    main()
