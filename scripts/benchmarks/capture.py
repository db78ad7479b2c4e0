#!/usr/bin/env python3
"""hnstune capture: real programs under it, what it costs a launch, and the CLBlast guide beside CLBlast's own tuner.

Needs a C++ compiler, and for its parts ffmpeg, python3-opencv, python3-pyopencl, libclblast-dev and clblast-utils.
"""

import argparse
import json
import re
import statistics
import sys
from pathlib import Path

from common import HNSTUNE, ROOT, Cold, require, row

FILTERS = [
    "nlmeans_opencl",
    "unsharp_opencl",
    "avgblur_opencl=5",
    "sobel_opencl",
    "transpose_opencl",
    "dilation_opencl",
]
FFMPEG = "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc=d=0.1 -f framemd5"


def build(cold: Cold, source: str, *libraries: str) -> Path:
    program = cold.folder / Path(source).stem
    cold.call("c++", "-O2", ROOT / source, "-o", program, *libraries, "-lOpenCL")
    return program


def command_of(name: str, cold: Cold) -> list[object]:
    if name == "clblast":
        return [build(cold, "examples/clblast/sgemm.cpp", "-lclblast"), options.size]
    if name in FILTERS:
        return [*FFMPEG.split(), "-vf", f"format=yuv420p,hwupload,{name},hwdownload,format=yuv420p", "-"]
    return [sys.executable, Path(__file__).resolve().with_name("captured_programs.py"), name]


def programs() -> None:
    row("program", "same results", "kernels", "specs", "pass bench", "without a spec", "stand-in", "seconds")
    for name in options.programs:
        cold = Cold()
        command = command_of(name, cold)
        plain = cold.call(*command).stdout.splitlines()
        *lines, _, last = cold.call(*CAPTURE, "--json", "--top", 100, "--", *command).stdout.splitlines()
        seconds, report = cold.seconds, json.loads(last)
        same = [line for line in plain if "FLOP" not in line] == [line for line in lines if "FLOP" not in line]
        launches = [launch for kernel in report["kernels"] for launch in kernel["captured"]]
        specs = [launch["spec"] for launch in launches if launch["spec"]]
        passed = [cold.bench("--spec", spec, "--default", "--rounds", 1) for spec in specs]
        reasons = [f"{launch['draft']}: {launch['reason']}" for launch in launches if not launch["spec"]]
        counts = len(report["kernels"]), len(specs), len(passed)
        row(name, same, *counts, reasons, report["stood_in_for"], f"{seconds:.1f}")
        require(same and specs, f"{name} gives the same results, and a spec")


def overhead() -> None:
    cold = Cold()
    timer = build(cold, "scripts/benchmarks/launch_timer.cpp")
    row("launches between waits", "us alone", "us under capture", "median difference", "KB grown: alone, under capture")
    for between_waits, launches in ((1000, 1_000_000), (1, 100_000)):
        command = (timer, options.type, launches, between_waits)
        turns = [[json.loads(cold.call(*front, *command).stdout) for front in ((), (*CAPTURE, "--"))] for _ in range(3)]
        times = [[run["microseconds"] for run in runs] for runs in zip(*turns, strict=True)]
        grown = [[run["kilobytes"][-1] - run["kilobytes"][1] for run in runs] for runs in zip(*turns, strict=True)]
        row(between_waits, *times, f"{statistics.median(b - a for a, b in zip(*times, strict=True)):.2f}", grown)


def rates(cold: Cold, sgemm: Path, settings: list[str]) -> list[str]:
    return re.findall(r"([\d.]+) (?:GFLOP/s|times)", cold.call(sgemm, options.size, *settings).stdout)


def guide() -> None:
    row("seed", "capture", "tuning", "trials", "kernel GFLOP/s", "Sgemm as shipped", "overridden", "ratio", "winner")
    for seed in options.seeds:
        cold = Cold()
        sgemm = build(cold, "examples/clblast/sgemm.cpp", "-lclblast")
        cold.call(*CAPTURE, "--kernel", "Xgemm", "--", sgemm, options.size)
        capturing = cold.seconds
        cold.call(sys.executable, ROOT / "examples/clblast/widen.py", "specs/Xgemm/spec.json")
        result = cold.json("tune", "specs/Xgemm/spec.json", "--budget", options.budget, "--seed", seed)["results"][0]
        tuning = cold.seconds
        varied = {worth["parameter"] for worth in result["worth"]}
        winner = " ".join(f"{name}={value}" for name, value in result["config"].items() if name in varied)
        settings = ["GEMMK=0", *cold.call(HNSTUNE, "best", "--kernel", "Xgemm").stdout.split()]
        kernel = f"{2e-9 * options.size**3 / result['seconds']:.0f}"
        row(
            seed,
            f"{capturing:.1f} s",
            f"{tuning:.1f} s",
            result["trials"],
            kernel,
            *rates(cold, sgemm, settings),
            winner,
        )


def own_tuner() -> None:
    """Each of its four searches writes a file as it ends. Of one that the time cuts short, only the log tells."""
    cold = Cold()
    sizes = [word for axis in "mnk" for word in (f"-{axis}", options.size)]
    tuner = ["timeout", options.budget, "stdbuf", "-oL", "clblast_tuner_xgemm", "-platform", options.platform, *sizes]
    cold.call("sh", "-c", 'touch start; "$@" >log; true', "sh", *tuner)
    start, sgemm = (cold.folder / "start").stat().st_mtime, build(cold, "examples/clblast/sgemm.cpp", "-lclblast")
    row("search", "ends after", "trials", "Sgemm as shipped", "overridden", "ratio", "winner")
    for file in sorted(cold.folder.glob("clblast_xgemm_*.json"), key=lambda file: file.stat().st_mtime):
        found = json.loads(file.read_text())
        ended, winner = f"{file.stat().st_mtime - start:.0f} s", found["best_parameters"]
        row(file.stem, ended, len(found["results"]), *rates(cold, sgemm, winner.split()), winner)
    trials = re.findall(
        r"^\| +(\d+) \| +(\d+) \|([\d ]+)\|.*ms \| +([\d.]+) \|", (cold.folder / "log").read_text(), re.MULTILINE
    )
    number, total, *_ = trials[-1]
    _, _, values, rate = max(trials, key=lambda trial: float(trial[-1]))
    print(
        f"{len(trials)} trials, the last {number} of {total}. The fastest kernel, at {rate} GFLOP/s:", *values.split()
    )


parts = {"programs": programs, "overhead": overhead, "guide": guide, "own-tuner": own_tuner}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=parts)
parser.add_argument("--programs", nargs="+", default=[*FILTERS, "opencv", "clblast", "pyopencl"])
parser.add_argument("--type", choices=["gpu", "cpu"], default="gpu", help="of the device, for overhead")
parser.add_argument("--platform", default="0", help="for CLBlast's tuner")
parser.add_argument("--size", type=int, default=4096)
parser.add_argument("--budget", type=float, default=58)
parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
options = parser.parse_args()
CAPTURE = (HNSTUNE, "capture", "--out", "specs")
parts[options.part]()
