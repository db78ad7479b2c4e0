#!/usr/bin/env python3
"""The GEMM example in Kernel Tuner and, with a share of its wall time, in hnstune; then the rate beside a library's.

Needs kernel_tuner and pyopencl from PyPI, and libclblast or PyTorch.
"""

import argparse
import ctypes
import ctypes.util
import json
import random
import statistics
import sys
from typing import Any

import numpy as np
import pyopencl as cl
from common import ROOT, Cold, giga, require, row
from peers import fastest, optional

SPEC = ROOT / "examples/gemm/gemm.json"


def matrices(size: int) -> tuple[Any, Any, Any]:
    a, b = np.random.default_rng(0).random((2, size, size), np.float32)
    return a, b, a @ b


def find_device(name: str) -> tuple[int, int]:
    return next(
        (p, d)
        for p, platform in enumerate(cl.get_platforms())
        for d, device in enumerate(platform.get_devices())
        if device.name.strip() == name
    )


def run_kernel_tuner(size: int, seed: int, name: str, parameters: list[Any]) -> None:
    """Its genetic algorithm with its own defaults, checking each candidate as hnstune does."""
    random.seed(seed)
    np.random.seed(seed)
    a, b, product = matrices(size)
    conditions = [c["Expression"] for c in json.loads(SPEC.read_text())["ConfigurationSpace"]["Conditions"]]
    platform, device = find_device(name)
    results, _ = optional("kernel_tuner").tune_kernel(
        "gemm",
        SPEC.with_suffix(".cl").read_text(),
        (size, size),
        [np.int32(size)] * 3 + [a, b, np.zeros_like(a)],
        {p["name"]: p["values"] for p in parameters},
        lang="OpenCL",
        platform=platform,
        device=device,
        quiet=True,
        restrictions=[
            " ".join(str(size) if word in ("M", "N", "K") else word for word in c.split()) for c in conditions
        ],
        block_size_names=["GROUP_X", "GROUP_Y"],
        grid_div_x=["GROUP_X", "COLUMNS", "VECTOR"],
        grid_div_y=["GROUP_Y", "ROWS"],
        answer=[None] * 5 + [product],
        atol=1e-4 * size,
        strategy="genetic_algorithm",
        strategy_options={"max_fevals": 100},
    )
    best = min((r for r in results if isinstance(r.get("time"), float)), key=lambda r: r["time"])
    print(json.dumps({p["name"]: int(best[p["name"]]) for p in parameters}))


def library_rates(size: int, name: str) -> None:
    a, b, product = matrices(size)

    def report(library: str, seconds: float, got: Any) -> None:
        require(np.allclose(got, product, rtol=1e-4), f"{library} is right")
        row(library, f"{giga(2 * size**3 / seconds)} GFLOP/s")

    platform, number = find_device(name)
    device = cl.get_platforms()[platform].get_devices()[number]
    if library := ctypes.util.find_library("clblast"):
        queue: Any = cl.CommandQueue(cl.Context([device]))
        buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=m) for m in (a, b, np.zeros_like(a))]
        n, handle = ctypes.c_size_t(size), ctypes.c_void_p(queue.int_ptr)
        x, y, z = ([ctypes.c_void_p(buffer.int_ptr), ctypes.c_size_t(0), n] for buffer in buffers)
        arguments = [
            101,
            111,
            111,
            n,
            n,
            n,
            ctypes.c_float(1),
            *x,
            *y,
            ctypes.c_float(0),
            *z,
            ctypes.byref(handle),
            None,
        ]  # row-major, untransposed
        sgemm = ctypes.CDLL(library).CLBlastSgemm
        seconds, _ = fastest(lambda: (sgemm(*arguments), queue.finish()), 10)
        got = np.empty_like(a)
        cl.enqueue_copy(queue, got, buffers[2])
        report("CLBlast, as shipped", seconds, got)
    if device.type & cl.device_type.GPU and (torch := optional("torch")):
        u, v = torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()
        seconds, (got, _) = fastest(lambda: ([u @ v for _ in range(20)][-1], torch.cuda.synchronize()))
        report("cuBLAS fp32, through PyTorch", seconds / 20, got.cpu().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--share", type=float, default=0.47, help="hnstune's budget, as a share of Kernel Tuner's time")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return run_kernel_tuner(options.size, *json.loads(options.child))
    problem = ("--spec", SPEC, "--size", options.size)
    name = Cold().json("bench", *problem, "--default", "--rounds", 0)["results"][0]["device"]
    parameters = Cold().json("tune", *problem, "--dry-run")["spaces"][0]["parameters"]
    row("seed", "Kernel Tuner", "hnstune", "time", "its GFLOP/s", "ours", "rate")
    for seed in range(options.seeds):
        theirs, ours = Cold(), Cold()
        printed = theirs.call(
            sys.executable, __file__, "--size", options.size, "--child", json.dumps([seed, name, parameters])
        ).stdout
        (won,) = ours.json("tune", *problem, "--seed", seed, "--budget", options.share * theirs.seconds)["results"]
        seconds = ours.seconds
        configs = (json.loads(printed.splitlines()[-1]), won["config"])
        rounds = [[ours.bench(*problem, config=config)["rate"] for config in configs] for _ in range(3)]
        rates = [giga(statistics.median(column)) for column in zip(*rounds, strict=True)]
        row(
            seed,
            f"{theirs.seconds:.0f} s",
            f"{seconds:.0f} s, {sum(won['trials'].values())} trials",
            f"{seconds / theirs.seconds:.2f}",
            *rates,
            f"{statistics.median(b / a for a, b in rounds):.2f}",
        )
    return library_rates(options.size, name)


if __name__ == "__main__":
    main()
