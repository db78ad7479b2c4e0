"""Runs each job in hnstune and in whichever peers are installed, and compares results as well as rates."""

import importlib
import importlib.util
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import HNSTUNE, Cold, giga, require, row

GENERATOR = np.random.default_rng(0)


def optional(name: str) -> Any:
    if importlib.util.find_spec(name):
        return importlib.import_module(name)
    print(f"{name} is not installed, and is left out")
    return None


def fastest(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    least, result = float("inf"), None
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        least = min(least, time.perf_counter() - start)
    return least, result


def ours(cold: Cold, job: str, *arguments: object) -> str:
    """Prints the job's own rate, which counts transfers but not files, and the whole command's time."""
    result = [cold.call(HNSTUNE, *arguments, "--engine", "device") for _ in range(2)][-1]
    row(job, "hnstune", re.findall(r"\): (.*?),", result.stderr)[0], f"whole command {cold.seconds:.2f} s")
    return result.stdout


def peer(job: str, name: str, operations: float, seconds: float, same: object) -> None:
    require(same, f"{name} and hnstune agree on {job}")
    row(job, name, f"{giga(operations / seconds)} G/s", "same result")


def weights(cold: Cold, loops: Path, ranks: tuple[int, int]) -> None:
    for rank in ranks:
        code = GENERATOR.integers(0, 2, (rank, 500))
        text = "\n".join("".join(map(str, bits)) for bits in code)
        (cold.folder / "code.txt").write_text(text)
        job = f"weights [500, {rank}]"
        answer = ours(cold, job, "weights", "code.txt")
        result = subprocess.run([loops], input=text, capture_output=True, text=True, check=True)
        peer(job, "C++ POPCNT, one core", 2**rank, float(result.stderr), result.stdout == answer)
        if rank == ranks[0] and shutil.which("gap"):
            script = f"""LoadPackage("guava");; c := GeneratorMatCode({code.tolist()} * Z(2), GF(2));; t := Runtime();;
                w := WeightDistribution(c);; Print(Runtime() - t, " ", w, "\\n");"""
            printed = subprocess.run(
                ["gap", "-q", "-b"], input=script, capture_output=True, text=True, check=True
            ).stdout
            milliseconds, *counts = map(int, re.findall(r"\d+", printed)[-502:])
            peer(
                job,
                "GUAVA",
                2**rank,
                milliseconds / 1e3,
                "".join(f"{w} {c}\n" for w, c in enumerate(counts) if c) == answer,
            )


def hamming(cold: Cold, loops: Path, count: int, torch: Any) -> None:
    vectors, queries = (GENERATOR.integers(0, 256, (n, 64), np.uint8) for n in (count, 1024))
    for name, array in (("v", vectors), ("q", queries)):
        np.save(cold.folder / f"{name}.npy", array)
        array.tofile(cold.folder / name)
    job, pairs = f"top 10, 1,024 x {count:,}", 1024 * count
    answer = ours(cold, job, "hamming", "v.npy", "q.npy", "--top", 10)
    distances = np.array(answer.split(), int)[2::3].reshape(1024, 10)
    result = cold.call(loops, "hamming", "v", "q")
    peer(job, "C++ POPCNT, one core", pairs, float(result.stderr), result.stdout == answer)
    words = vectors.view(np.uint64)
    if hasattr(np, "bitwise_count"):
        seconds, got = fastest(
            lambda: [
                np.sort(np.partition(np.bitwise_count(words ^ q).sum(1), 10)[:10]) for q in queries.view(np.uint64)[:8]
            ],
            1,
        )
        peer(job, "NumPy, 8 of the queries", 8 * count, seconds, np.array_equal(got, distances[:8]))
    if faiss := optional("faiss"):
        index = faiss.IndexBinaryFlat(512)
        index.add(vectors)
        seconds, (got, _) = fastest(lambda: index.search(queries, 10))
        peer(job, f"FAISS {faiss.__version__}, all cores", pairs, seconds, np.array_equal(got, distances))
    if torch:
        v, q = (torch.from_numpy(np.unpackbits(array, axis=1)).cuda().half() * 2 - 1 for array in (vectors, queries))
        seconds, got = fastest(lambda: ((512 - (q @ v.T).topk(10).values) / 2).cpu())
        peer(job, "PyTorch, resident, as an fp16 product", pairs, seconds, np.array_equal(got.numpy(), distances))


def add_digits(library: Any, a: Any, b: Any) -> Any:
    columns, carry = [], 0
    for i in range(3):
        column = a[:, i] + b[:, i] + carry
        carry = column >= 1000
        columns.append(library.where(carry, column - 1000, column))
    return library.stack([*columns, a[:, 3] + b[:, 3] + carry], 1)


def hns(cold: Cold, count: int, torch: Any) -> None:
    a, b = GENERATOR.integers(0, 1000, (2, count, 4), np.int16).astype(np.float32)
    np.save(cold.folder / "a.npy", a)
    np.save(cold.folder / "b.npy", b)
    job = f"hns add, {count:,}"
    ours(cold, job, "hns", "add", "a.npy", "b.npy", "-o", "sum.npy")
    answer = np.load(cold.folder / "sum.npy")
    seconds, got = fastest(lambda: add_digits(np, a, b), 1)
    peer(job, "NumPy", count, seconds, np.array_equal(got, answer))
    if torch:
        x, y = torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()
        seconds, (got, _) = fastest(lambda: (add_digits(torch, x, y), torch.cuda.synchronize()))
        peer(job, "PyTorch eager, resident", count, seconds, np.array_equal(got.cpu().numpy(), answer))


def compare_with_peers(cold: Cold, gpu: bool) -> None:
    loops = cold.folder / "popcnt_loops"
    cold.call("g++", "-std=c++20", "-O3", "-march=native", Path(__file__).with_name("popcnt_loops.cpp"), "-o", loops)
    torch = optional("torch") if gpu else None
    weights(cold, loops, (24, 30))
    hamming(cold, loops, 1 << (21 if gpu else 19), torch)
    hns(cold, 1 << (24 if gpu else 23), torch)
