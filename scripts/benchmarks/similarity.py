#!/usr/bin/env python3
"""The kernels that count bits, as default tunings leave them, and the whole search command beside its peers."""

import argparse
import os
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from common import HNSTUNE, ROOT, Cold, giga, require, row
from peers import GENERATOR, fastest, optional

TOP = 10


def kernels(cold: Cold, device: int, gpu: bool, seed: int) -> None:
    """Each is tuned at its default size, and timed at one that a large set has."""
    n = 1 << (24 if gpu else 20)
    for kernel, tuned, timed in [
        ("xor-hamming", "queries=1024,top=10", f"n={n},bits=512,queries=1024,top=10"),
        ("xor-tanimoto", "bits=2048", f"n={n // 4},bits=2048,queries=1024,top=10"),
        ("xor-weights", "n=500", "n=500"),
        ("xor-weights", "n=256", "n=256"),
    ]:
        chosen = ("--device", device, "--kernel", kernel)
        winner = cold.json("tune", *chosen, "--size", tuned, "--seed", seed)["results"][0]
        seconds = cold.seconds
        result = cold.bench(*chosen, "--size", timed)
        share = f"{result['ceiling_share']:.0%} of the {result['ceiling']}" if result["ceiling"] else ""
        at_first = f"{giga(winner['rate'])} as tuned in {seconds:.0f} s"
        row(kernel, timed, giga(result["rate"]), share, at_first, winner["trials"], result["config"])


def command(cold: Cold, device: int, job: str, *arguments: object) -> Any:
    times = []
    for _ in range(6):
        cold.call(HNSTUNE, "hamming", *arguments, "--device", device, "--engine", "device", "-o", "out.npy")
        times.append(cold.seconds)
    later = times[1:]
    row(
        job,
        "hnstune, whole",
        f"{statistics.median(later):.2f} s",
        f"{min(later):.2f} to {max(later):.2f}",
        f"first {times[0]:.2f}",
    )
    return np.load(cold.folder / "out.npy")


def peer(job: str, name: str, seconds: float, same: object) -> None:
    require(same, f"{name} and hnstune agree on {job}")
    row(job, name, f"{seconds:.3g} s", "same result")


def random_search(cold: Cold, device: int, count: int, queries: int, bits: int) -> tuple[str, Any, Any, Any]:
    vectors, asked = (GENERATOR.integers(0, 2**64, (n, bits // 64), np.uint64).view(np.uint8) for n in (count, queries))
    np.save(cold.folder / "v.npy", vectors)
    np.save(cold.folder / "q.npy", asked)
    job = f"top {TOP}, {count:,} x {queries:,}, {bits} bits"
    return job, vectors, asked, command(cold, device, job, "v.npy", "q.npy", "--top", TOP)[:, 2].reshape(-1, TOP)


def beside_torch(cold: Cold, device: int) -> None:
    """Its set is unpacked and resident before the clock starts."""
    job, vectors, queries, distances = random_search(cold, device, 16_000_000, 10_000, 512)
    os.environ.update(cold.env, HNSTUNE_PROGRAM=str(HNSTUNE))
    sys.path.insert(0, str(ROOT / "python"))
    with optional("hnstune").VectorSet(cold.folder / "v.npy", device=device) as kept:
        seconds, found = fastest(lambda: kept.search(queries, top=TOP))
        peer(job, "hnstune.VectorSet, search alone", seconds, np.array_equal(found["distance"], distances.ravel()))
        row("one query", "hnstune.VectorSet", f"{fastest(lambda: kept.search(queries[0], top=TOP))[0]:.3g} s")
    if not (torch := optional("torch")):
        return
    shifts = torch.arange(8, device="cuda", dtype=torch.uint8)
    group, block = 125, 1_000_000

    def signs(array: Any, dtype: Any) -> Any:
        return ((torch.from_numpy(array).cuda()[:, :, None] >> shifts & 1).flatten(1).half() * 2 - 1).to(dtype)

    def by_groups(products: Any) -> Any:
        """The largest lie in the groups with the largest maxima, which spares most of `topk`."""
        groups = products.view(len(products), group, -1)
        best = groups.amax(1).topk(TOP).indices
        return groups.gather(2, best[:, None].expand(-1, group, -1)).flatten(1).topk(TOP).values

    one = torch.ones((), device="cuda")
    for name, dtype, multiply in [
        ("fp16", torch.half, torch.mm),
        ("int8", torch.int8, torch._int_mm),
        ("fp8", torch.float8_e4m3fn, lambda a, b: torch._scaled_mm(a, b, one, one, out_dtype=torch.half)),
    ]:
        blocks = [signs(vectors[at : at + block], dtype) for at in range(0, len(vectors), block)]
        parts = signs(queries, dtype).split(2000)

        def search(multiply: Any = multiply, blocks: Any = blocks, parts: Any = parts) -> Any:
            found = [torch.cat([by_groups(multiply(part, b.T)) for b in blocks], 1).topk(TOP).values for part in parts]
            return (512 - torch.cat(found).int()).cpu().numpy() // 2

        seconds, got = fastest(search, 2)
        peer(job, f"PyTorch {torch.__version__}, {name}, search alone", seconds, np.array_equal(got, distances))


def beside_indices(cold: Cold, device: int, count: int) -> None:
    faiss, usearch = optional("faiss"), optional("usearch") and optional("usearch.index")
    for bits in (64, 256, 1024):
        job, vectors, queries, distances = random_search(cold, device, count, 4096, bits)
        if faiss:
            index = faiss.IndexBinaryFlat(bits)
            index.add(vectors)
            seconds, (got, _) = fastest(partial(index.search, queries, TOP), 2)
            peer(job, f"FAISS {faiss.__version__}, search alone", seconds, np.array_equal(got, distances))
        if usearch:
            # It holds all the distances of its queries at once.
            exact = partial(
                usearch.search, vectors, count=TOP, metric=usearch.MetricKind.Hamming, exact=True, dtype="b1"
            )
            few = 256
            seconds, got = fastest(partial(exact, queries[:few]), 1)
            same = np.array_equal(got.distances, distances[:few])
            peer(job, f"USearch, search alone, scaled up from {few} queries", seconds * len(queries) / few, same)


def beside_chemistry(cold: Cold, device: int, count: int) -> None:
    """Morgan fingerprints of mixtures of two molecules, from the NCI sample that comes with RDKit."""
    if not (rdkit := optional("rdkit")):
        return
    chem, structs, maker = (
        optional(f"rdkit.{name}") for name in ("Chem", "DataStructs", "Chem.rdFingerprintGenerator")
    )
    optional("rdkit.RDLogger").DisableLog("rdApp.*")
    with open(os.path.join(optional("rdkit.RDConfig").RDDataDir, "NCI/first_5K.smi")) as lines:
        molecules = [molecule for line in lines if (molecule := chem.MolFromSmiles(line.split()[0]))]
    morgan = maker.GetMorganGenerator(radius=2, fpSize=2048)
    singles = np.packbits([morgan.GetFingerprintAsNumPy(molecule) for molecule in molecules], axis=1)
    vectors, queries = (np.bitwise_or(*GENERATOR.choice(singles, (2, n))) for n in (count, 1000))
    np.save(cold.folder / "v.npy", vectors)
    np.save(cold.folder / "q.npy", queries)

    def as_rdkit(rows: Any) -> list[Any]:
        lowest_first = np.packbits(np.unpackbits(rows, axis=1), axis=1, bitorder="little")
        return [structs.CreateFromBinaryText(bits.tobytes()) for bits in lowest_first]

    job = f"Tanimoto top {TOP}, {count:,} x 1,000, 2,048 bits"
    best = command(cold, device, job, "v.npy", "q.npy", "--metric", "tanimoto", "--top", TOP)[:, 2].reshape(-1, TOP)
    known, asked, few = as_rdkit(vectors), as_rdkit(queries), 10
    seconds, got = fastest(lambda: [structs.BulkTanimotoSimilarity(query, known) for query in asked[:few]], 1)
    same = np.array_equal(np.sort(got)[:, : -TOP - 1 : -1], best[:few])
    peer(job, f"RDKit {rdkit.__version__}, one core, scaled up from {few} queries", seconds * len(asked) / few, same)
    if not (fpsim := optional("FPSim2")):
        return
    engine, workers = fpsim_engine(fpsim, str(cold.folder / "set.h5"), vectors), os.cpu_count() or 1
    with ThreadPoolExecutor(workers) as pool:  # Faster than its own workers within one query.
        seconds, got = fastest(lambda: list(pool.map(lambda query: engine.top_k(query, TOP, 0.0)["coeff"], asked)), 1)
        peer(job, f"FPSim2 {fpsim.__version__}, search alone", seconds, np.allclose(got, best))
        job = job.replace(f"top {TOP}", "from 0.7")
        rows = command(cold, device, job, "v.npy", "q.npy", "--threshold", 0.7)
        seconds, got = fastest(lambda: list(pool.map(lambda query: engine.similarity(query, 0.7)["mol_id"], asked)), 1)
    same = {(q, index) for q, found in enumerate(got) for index in found} == set(map(tuple, rows[:, :2].astype(int)))
    peer(job, f"FPSim2 {fpsim.__version__}, search alone", seconds, same)


def fpsim_engine(fpsim: Any, file: str, vectors: Any) -> Any:
    """It reads only molecules, so their rows are replaced."""
    io, tables = optional("FPSim2.io"), optional("tables")
    io.create_db_file([["C", 0]], file, "smiles", "Morgan", {"radius": 2, "fpSize": 2048})
    ones = np.unpackbits(vectors, axis=1).sum(axis=1, dtype=np.uint64)
    rows = np.column_stack([np.arange(len(vectors), dtype=np.uint64), vectors.view(">u8").astype(np.uint64), ones])
    with tables.open_file(file, "a") as database:
        database.root.fps.append(rows.view(database.root.fps.dtype).ravel())
        database.root.fps.remove_row(0)
    optional("FPSim2.io.backends.pytables").sort_db_file(file)
    return fpsim.FPSim2Engine(file)


def crowds(cold: Cold, device: int) -> None:
    """Searches in which the device's list of hits overflows. Their text is thrown away."""

    def measure(job: str, vectors: Any, queries: int, results: int, *options: object) -> None:
        np.save(cold.folder / "v.npy", vectors)
        np.save(cold.folder / "q.npy", vectors[:queries])
        arguments = ("hamming", "v.npy", "q.npy", *options, "--device", device, "--engine", "device")
        cold.peak_megabytes(*arguments)  # It builds.
        peak = max(cold.peak_megabytes(*arguments))
        row(job, f"{len(vectors):,} x {queries:,}", f"{results:,} results", f"{cold.seconds:.2f} s", f"{peak:.0f} MB")

    vectors = GENERATOR.integers(0, 256, (1_000_000, 64), np.uint8)
    measure(f"top {TOP}, random", vectors, 1000, 1000 * TOP, "--top", TOP)
    measure(f"top {TOP}, all equal", np.tile(vectors[0], (len(vectors), 1)), 1000, 1000 * TOP, "--top", TOP)
    for queries in (100, 1600):
        measure("a radius that takes in all", vectors[:100_000], queries, 100_000 * queries, "--radius", 512)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["kernels", "hamming", "tanimoto", "crowds"])
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--vectors", type=int, default=1_000_000, help="beside the peers on a CPU")
    options = parser.parse_args()
    cold = Cold()
    device = cold.json("probe", "--device", options.device, "--measure")["devices"][0]
    row(
        device["name"],
        {unit: f"{giga(rate / 512)} G pairs/s of 512 bits" for unit, rate in device["measured"]["units"].items()},
    )
    gpu = device["type"] == "gpu"
    if "kernels" in options.parts:
        kernels(cold, options.device, gpu, options.seed)
    if "hamming" in options.parts:
        beside_torch(cold, options.device) if gpu else beside_indices(cold, options.device, options.vectors)
    if "tanimoto" in options.parts:
        beside_chemistry(cold, options.device, options.vectors)
    if "crowds" in options.parts:
        crowds(cold, options.device)


if __name__ == "__main__":
    main()
