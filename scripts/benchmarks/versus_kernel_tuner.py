#!/usr/bin/env python3
"""A kernel in Kernel Tuner and, with a share of its wall time, in hnstune. PyOpenCL then times both winners in turns.

Needs kernel_tuner and pyopencl from PyPI.
"""

import argparse
import json
import math
import random
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from common import ROOT, Cold, giga, require, row
from peers import optional


@dataclass
class Problem:
    spec: Path
    entry: str
    arguments: list[Any]  # the output is the last
    answer: Any
    divisors: list[list[str]]  # of the size, into work-groups

    def source(self) -> str:
        return self.spec.with_suffix(".cl").read_text()


def gemm(size: int) -> Problem:
    a, b = np.random.default_rng(0).random((2, size, size), np.float32)
    divisors = [["GROUP_X", "COLUMNS", "VECTOR"], ["GROUP_Y", "ROWS"]]
    arguments = [*[np.int32(size)] * 3, a, b, np.zeros_like(a)]
    return Problem(ROOT / "examples/gemm/gemm.json", "gemm", arguments, a @ b, divisors)


def convolution(size: int) -> Problem:
    image, taps = (np.random.default_rng(n).random((n, n), np.float32) for n in (size + 8, 9))
    answer = optional("scipy.ndimage").correlate(image, taps)[4:-4, 4:-4].copy()
    arguments = [np.int32(size), image, taps, np.zeros_like(answer)]
    divisors = [["GROUP_X", "COLUMNS"], ["GROUP_Y", "ROWS"]]
    return Problem(ROOT / "scripts/benchmarks/convolution.json", "convolve", arguments, answer, divisors)


def find_device(name: str) -> tuple[int, int]:
    return next(
        (p, d)
        for p, platform in enumerate(cl.get_platforms())
        for d, device in enumerate(platform.get_devices())
        if device.name.strip() == name
    )


def run_kernel_tuner(problem: Problem, size: int, seed: int, name: str, parameters: list[Any]) -> None:
    """Its genetic algorithm with its own defaults, checking each candidate as hnstune does. Only the call is timed."""
    random.seed(seed)
    np.random.seed(seed)
    conditions = [c["Expression"] for c in json.loads(problem.spec.read_text())["ConfigurationSpace"]["Conditions"]]
    platform, device = find_device(name)
    tune_kernel = optional("kernel_tuner").tune_kernel
    start = time.perf_counter()
    _, environment = tune_kernel(
        problem.entry,
        problem.source(),
        (size, size),
        problem.arguments,
        {p["name"]: p["values"] for p in parameters},
        lang="OpenCL",
        platform=platform,
        device=device,
        quiet=True,
        restrictions=[
            " ".join(str(size) if word in ("M", "N", "K") else word for word in c.split()) for c in conditions
        ],
        block_size_names=["GROUP_X", "GROUP_Y"],
        grid_div_x=problem.divisors[0],
        grid_div_y=problem.divisors[1],
        answer=[*[None] * (len(problem.arguments) - 1), problem.answer],
        atol=1e-4 * float(problem.answer.max()),
        strategy="genetic_algorithm",
        strategy_options={"max_fevals": 100},
    )
    winner = {p["name"]: int(environment["best_config"][p["name"]]) for p in parameters}
    print(json.dumps([time.perf_counter() - start, winner]))


def time_in_turns(problem: Problem, size: int, name: str, configs: list[dict[str, int]]) -> list[float]:
    platform, device = find_device(name)
    context = cl.Context([cl.get_platforms()[platform].get_devices()[device]])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    given = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) if a.ndim else a for a in problem.arguments]
    launches = []
    for config in configs:
        program = cl.Program(context, problem.source()).build([f"-D{key}={value}" for key, value in config.items()])
        local = [config[axis[0]] for axis in problem.divisors]
        whole = [-(-size // math.prod(config[key] for key in axis)) * config[axis[0]] for axis in problem.divisors]
        launches.append((cl.Kernel(program, problem.entry), whole, local))
    rounds = []
    for _ in range(40):
        events = [kernel(queue, whole, local, *given) for kernel, whole, local in launches]
        queue.finish()
        rounds.append([(event.profile.end - event.profile.start) * 1e-9 for event in events])
    got = np.empty_like(problem.answer)
    cl.enqueue_copy(queue, got, given[-1])
    require(np.allclose(got, problem.answer, rtol=1e-4), "our winner is right")
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", choices=["gemm", "convolution"])
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--share", type=float, default=0.14, help="hnstune's budget, as a share of Kernel Tuner's time")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    problem = (gemm if options.kernel == "gemm" else convolution)(options.size)
    if options.child:
        return run_kernel_tuner(problem, options.size, *json.loads(options.child))
    tune = ("tune", problem.spec, "--size", options.size)
    name = Cold().json("probe", "--brief")["devices"][0]["name"]
    parameters = Cold().json(*tune, "--dry-run")["spaces"][0]["parameters"]
    row("seed", "Kernel Tuner", "hnstune", "trials", "time", "its GFLOP/s", "ours", "rate")
    shares = []
    for seed in options.seeds:
        child = (__file__, options.kernel, "--size", options.size, "--child", json.dumps([seed, name, parameters]))
        seconds, theirs = json.loads(Cold().call(sys.executable, *child).stdout.splitlines()[-1])
        ours = Cold()
        (won,) = ours.json(*tune, "--seed", seed, "--budget", options.share * seconds)["results"]
        times = time_in_turns(problem, options.size, name, [theirs, won["config"]])
        shares.append((ours.seconds / seconds, times[0] / times[1]))
        rates = [giga(won["operations"] / each) for each in times]
        walls = (f"{seconds:.1f} s", f"{ours.seconds:.1f} s")
        row(seed, *walls, sum(won["trials"].values()), f"{shares[-1][0]:.3f}", *rates, f"{shares[-1][1]:.3f}")
    row("median time and rate", *(f"{statistics.median(column):.3f}" for column in zip(*shares, strict=True)))
    return None


if __name__ == "__main__":
    main()
