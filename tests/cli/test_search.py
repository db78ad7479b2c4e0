"""Tanimoto, a set against itself, crowds and streaming, on the command line and from Python, against NumPy."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, DATA, ROOT, needs_data

sys.path.insert(0, str(ROOT / "python"))
import hnstune as ht

ONES = np.array([bin(byte).count("1") for byte in range(256)], np.uint8)


def sparse(count, width, seed):
    """With many ties, some copies, and some empty vectors."""
    generator = np.random.default_rng(seed)
    vectors = np.packbits(generator.random((count, 8 * width)) < generator.random((count, 1)) / 3, axis=1)
    vectors[generator.integers(0, count, count // 8)] = vectors[generator.integers(0, count, count // 8)]
    vectors[3::41] = 0
    return vectors


def expected(vectors, queries=None, metric="hamming", top=None, radius=None, threshold=None):
    rows = []
    for q, query in enumerate(vectors if queries is None else queries):
        values = ONES[vectors ^ query].sum(axis=1, dtype=np.int64)
        keep = np.ones(len(vectors), bool) if radius is None else values <= radius
        if metric == "tanimoto":
            either = ONES[vectors | query].sum(axis=1, dtype=np.int64)
            values = (either - values) / np.maximum(either, 1)
            keep = values >= (threshold or 0)
        if queries is None:
            keep[q if top else slice(q + 1)] = False
        found = np.flatnonzero(keep)
        if top or metric == "tanimoto":
            found = found[np.argsort(values[found] * (-1 if metric == "tanimoto" else 1), kind="stable")][:top]
        rows.append(np.column_stack([np.full(len(found), q), found, values[found]]))
    return np.concatenate(rows)


def check(hnstune, vectors, queries=None, engine="device", **options):
    """Returns the share of all pairs that were compared."""
    files = {"v.npy": vectors} if queries is None else {"v.npy": vectors, "q.npy": queries}
    for name, array in files.items():
        np.save(hnstune.folder / name, array)
    flags = [f"--{name}={value}" for name, value in options.items()]
    pairs = hnstune.json("hamming", *files, *flags, "--engine", engine, "-o", "out.npy")["pairs"]
    assert np.array_equal(np.load(hnstune.folder / "out.npy"), expected(vectors, queries, **options)), options
    return pairs / len(vectors) / len(files.get("q.npy", vectors))


@pytest.mark.parametrize("engine", ["device", "host"])
def test_tanimoto_is_exact_in_its_ties_and_at_the_threshold(hnstune, engine):
    vectors, queries = sparse(3001, 5, 1), sparse(45, 5, 2)
    for options in [{}, {"top": 7}, {"threshold": 0.2}, {"threshold": 1 / 3}, {"threshold": 0}, {"threshold": 1}]:
        check(hnstune, vectors, queries, engine, metric="tanimoto", **options)
    check(hnstune, vectors, queries, engine, metric="tanimoto", top=3, threshold=0.3)


@pytest.mark.parametrize("engine", ["device", "host"])
def test_set_against_itself_takes_half_the_pairs(hnstune, engine):
    vectors = sparse(2500, 5, 3)
    for options in [{"radius": 2}, {"metric": "tanimoto", "threshold": 0.5}]:
        assert check(hnstune, vectors, None, engine, **options) < 0.6
    for metric in ("hamming", "tanimoto"):
        share = check(hnstune, vectors, None, engine, metric=metric, top=4)
        assert share < 0.6 or engine == "host"
    check(hnstune, vectors[:300], None, engine)
    check(hnstune, vectors[:3], None, engine, top=9)
    check(hnstune, vectors[:1], None, engine, top=9)


def test_crowds_beyond_the_list_of_hits_change_no_result(hnstune):
    vectors = sparse(40_000, 5, 4)
    vectors[9000:] = vectors[0]
    queries = np.concatenate([sparse(40, 5, 5), np.tile(vectors[0], (60, 1))])
    for options in [{"top": 3}, {"metric": "tanimoto", "top": 3}, {"radius": 0}]:
        check(hnstune, vectors, queries, **options)
    hub = np.random.default_rng(6).integers(0, 256, (7000, 5), np.uint8) & 0x31
    hub[hub.any(axis=1) & (np.arange(7000) >= 5000)] = 0  # Near to all that came before.
    check(hnstune, hub, None, top=2)


def test_set_beyond_a_device_with_its_own_memory_streams_in_several_passes(hnstune):
    hnstune.use_fake("radeon")
    generator = np.random.default_rng(7)
    vectors = generator.integers(0, 256, (500_000, 128), np.uint8) & generator.integers(0, 256, (500_000, 1), np.uint8)
    np.save(hnstune.folder / "v.npy", vectors)
    np.save(hnstune.folder / "q.npy", vectors[::50_000])
    for options in [("--top", 20_000), ("--threshold", 0.39)]:  # The first takes a pass for every five queries.
        for engine in ("device", "host"):
            hnstune.run("hamming", "v.npy", "q.npy", *options, "--engine", engine, "-o", f"{engine}.npy")
        rows = np.load(hnstune.folder / "host.npy")
        assert len(rows) > 100
        assert np.array_equal(np.load(hnstune.folder / "device.npy"), rows)


def test_similarities_in_every_output(hnstune):
    hnstune.write("set.fps", "#FPS1\n#num_bits=8\n07\tthree\n03\ttwo\n00\tnone\n")
    assert (
        hnstune.run("hamming", "set.fps", "--metric", "Tanimoto").stdout == "0 1 0.666667\n0 2 0.000000\n1 2 0.000000\n"
    )
    assert hnstune.run("hamming", "set.fps", "--threshold", 0.5, "--ids").stdout == "three\ttwo\t0.666667\n"
    (row,) = hnstune.json("hamming", "set.fps", "--threshold", 0.5)["results"]
    assert row == {"query": 0, "index": 1, "similarity": pytest.approx(2 / 3)}
    hnstune.run("hamming", "set.fps", "--threshold", 0.5, "-o", "out.npz")
    assert np.load(hnstune.folder / "out.npz")["similarity"].tolist() == [2 / 3]


def test_options_that_do_not_go_together_are_refused(hnstune):
    np.save(hnstune.folder / "v.npy", sparse(5, 2049, 8))
    for options, cause in [
        (("--metric", "tanimoto", "--radius", 1), "give Tanimoto a threshold"),
        (("--metric", "hamming", "--threshold", 0.5), "give Hamming a radius"),
        (("--threshold", 1.5), "--threshold"),
        (("--threshold", "nan"), "threshold"),
        (("--metric", "tanimoto"), "limit of 16384"),
        (("--resident",), "--link"),
        (("",), "empty"),
        (("--radius", 0.7), "goes with --threshold"),
        (("-o", "./v.npy"), "would be lost"),
    ]:
        assert cause in hnstune.error("hamming", "v.npy", *options)


@needs_data("fingerprints")
@pytest.mark.parametrize("engine", ["device", "host"])
def test_fingerprints_have_the_neighbours_that_rdkit_finds(hnstune, engine):
    files = [DATA / "fingerprints" / name for name in ("morgan.fps", "morgan_queries.fps")]
    printed = hnstune.run("hamming", *files, "--metric", "tanimoto", "--top", 5, "--engine", engine).stdout
    assert printed == (DATA / "fingerprints/morgan_top5.expected").read_text()


@pytest.fixture()
def package(hnstune, monkeypatch):
    for name, value in {**hnstune.env, "HNSTUNE_PROGRAM": str(BUILD / "hnstune")}.items():
        monkeypatch.setenv(name, value)
    (hnstune.folder / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(hnstune.folder / "tmp"))
    return hnstune


def rows_of(records):
    return np.column_stack([records[name] for name in records.dtype.names])


def test_python_searches_arrays_hashes_and_files(package):
    vectors = sparse(200, 8, 9)
    found = ht.search(vectors, vectors[:4], threshold=0.2)
    assert np.array_equal(rows_of(found), expected(vectors, vectors[:4], "tanimoto", threshold=0.2))
    numbers, hashes = vectors.view(">u8").ravel(), [row.tobytes().hex() for row in vectors]
    bits = ["".join(row) for row in np.unpackbits(vectors, axis=1).astype(str)]
    for form in (numbers, numbers.tolist(), hashes, np.array(hashes, object), iter(hashes), map(Path, hashes), bits):
        assert np.array_equal(ht.hamming(form, radius=3), expected(vectors, radius=3))
    decimals = [str(12671012005434512721 ^ flip) for flip in (0, 1 << 40, 1 << 62)]
    assert ht.hamming(decimals, format="decimal")[:, 2].tolist() == [1, 1, 2]
    assert ht.hamming(hashes, ["0" * 16], top=1).tolist() == expected(vectors, vectors[3:4], top=1).tolist()
    for listed, words in [
        (["error", *hashes], "item 0"),
        ([*hashes[:2], "", *hashes], "item 2"),
        (decimals, 'format="decimal"'),
        (decimals[:1], 'format="decimal"'),
        ([vectors[0], None], "one is missing"),
        ([], "no vector"),
    ]:
        with pytest.raises(ht.InputError, match=words):
            ht.search(listed, radius=0)
    named = ht.search(package.write("hashes.txt", "ff00ff00ff00ff00 a.jpg\nff00ff00ff00ff01 b.jpg\n"), top=1, ids=True)
    assert named[["query_id", "id", "distance"]].tolist() == [("a.jpg", "b.jpg", 1), ("b.jpg", "a.jpg", 1)]
    with pytest.raises(ht.InputTypeError, match="no option k"):
        ht.search(vectors, k=3)


def test_python_set_stays_between_searches_and_outlives_bad_input(package):
    vectors, queries = sparse(3001, 5, 1), sparse(45, 5, 2)
    np.save(file := package.folder / "v.npy", vectors)
    with ht.VectorSet(file, metric="tanimoto") as kept:
        before = file.stat()
        np.save(file, ~vectors)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # Unnoticed, so the results show which is searched.
        for asked, options in [(queries, {"top": 7}), (queries[5], {"threshold": 0.3})]:
            wanted = expected(vectors, np.atleast_2d(asked), "tanimoto", **options)
            assert np.array_equal(rows_of(kept.search(asked, **options)), wanted)
            with pytest.raises(ht.InputError, match="same length"):
                kept.search(queries[:, :4], top=1)
        os.utime(file)
        with pytest.raises(ht.InputError, match="has changed"):
            kept.search(queries, top=1)
    with pytest.raises(ht.InputError, match="closed"):
        kept.search(queries)
    with pytest.raises(ht.InputError, match="missing"):
        ht.VectorSet(package.folder / "missing")
    assert os.listdir(package.folder / "tmp") == []
