#!/usr/bin/env python3
"""Runs the built-in kernels at a tiny size under Oclgrind's race and bounds checks.

Each value of each parameter runs at least once. With --full, every distinct program does.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Config = dict[str, Any]
CASES = [(f"hns-{name}", "n=67") for name in ("add", "sub", "mul", "scale", "normalize", "sum")] + [
    ("xor-weights", "n=70,k=13"),
    ("xor-hamming", "n=9,bits=130,queries=17"),
    ("xor-hamming", "n=70,bits=130,queries=17,top=2"),
    ("xor-tanimoto", "n=70,bits=130,queries=17,top=2"),
    ("xor-distance", "n=38,run=19,bits=130"),
]


class Simulator:
    def __init__(self, hnstune: Path, folder: Path) -> None:
        (folder / "oclgrind.icd").write_text(str(next(Path("/usr/lib").glob("**/oclgrind/*icd.so"))))
        self.hnstune = hnstune
        self.log = folder / "log"
        self.env = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
        self.env.update(
            OCL_ICD_VENDORS=str(folder),
            HNSTUNE_DB=str(folder / "db"),
            OCLGRIND_LOG=str(self.log),
            OCLGRIND_DATA_RACES="1",
        )
        # Optimised code widens vectors of booleans, which Oclgrind 21.10 turns into 255 in place of 1.
        self.env["OCLGRIND_BUILD_OPTIONS"] = "-cl-opt-disable -Dalways_inline="

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.hnstune, *arguments], env=self.env, capture_output=True, text=True)

    def check(self, case: tuple[str, str], config: Config) -> bool:
        """False if the values do not go together. Exits on a fault."""
        settings = [f"--set={name}={value}" for name, value in config.items()]
        result = self.run(
            "bench", "--kernel", case[0], "--size", case[1], "--rounds", "0", "--timeout", "300", *settings
        )
        if "is not in the space" in result.stderr:
            return False
        # Oclgrind exits with 0 whatever it finds.
        if result.returncode != 0 or self.log.read_text():
            sys.exit(f"{case} {config}\n{result.stderr}{self.log.read_text()[:3000]}")
        return True


def sweep(simulator: Simulator, case: tuple[str, str], full: bool) -> int:
    answer = simulator.run("tune", "--kernel", case[0], "--size", case[1], "--dry-run", "--json")
    parameters = json.loads(answer.stdout)["spaces"][0]["parameters"]
    generator = random.Random(0)
    untried = {p["name"]: list(p["values"]) for p in parameters}
    runs = 0
    for attempt in range(5000):
        if not any(untried.values()):
            break
        # Untried values first; every other attempt mixes in the rest, since some exclude each other.
        greed = 1 if attempt % 2 == 0 else 0.5
        config = {
            p["name"]: generator.choice((generator.random() < greed and untried[p["name"]]) or p["values"])
            for p in parameters
        }
        if any(value in untried[name] for name, value in config.items()) and simulator.check(case, config):
            runs += 1
            untried = {name: [v for v in values if v != config[name]] for name, values in untried.items()}
    if any(untried.values()):
        sys.exit(f"{case}: no valid configuration has {untried}")
    built = [p for p in parameters if p["needs_build"]]
    for values in itertools.product(*(p["values"] for p in built)) if full else []:
        runs += simulator.check(case, {p["name"]: value for p, value in zip(built, values, strict=True)})
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hnstune", type=Path, default=Path(__file__).parent.parent / "build/hnstune")
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        simulator = Simulator(options.hnstune, Path(folder))
        for case in CASES:
            print(*case, sweep(simulator, case, options.full), "configurations are clean", flush=True)


if __name__ == "__main__":
    main()
