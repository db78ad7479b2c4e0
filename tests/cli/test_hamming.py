import numpy as np
import pytest
from conftest import DATA, needs_data

ONES = np.array([bin(byte).count("1") for byte in range(256)], np.uint8)


def random_bits(count, bits, seed):
    return np.random.default_rng(seed).integers(0, 2, (count, bits), np.uint8)


def write_vectors(hnstune, name, bits):
    packed = np.packbits(bits, axis=1)
    if name.endswith(".npy"):
        np.save(hnstune.folder / name, packed)
    elif name.endswith(".bvecs"):
        hnstune.write(name, b"".join(len(row).to_bytes(4, "little") + row.tobytes() for row in packed))
    elif name.endswith(".fps"):
        records = (
            f"{row.tobytes().hex()}\tid {i}\r\n" for i, row in enumerate(np.packbits(bits, axis=1, bitorder="little"))
        )
        hnstune.write(name, f"#FPS1\n#num_bits={bits.shape[1]}\n" + "".join(records))
    else:
        hnstune.write(name, "\n".join("".join(map(str, row)) for row in bits))
    return name


def expected_rows(vectors, queries, option=None, amount=0):
    rows = []
    packed = np.packbits(vectors, axis=1)
    for q, query in enumerate(np.packbits(queries, axis=1)):
        distances = ONES[packed ^ query].sum(axis=1, dtype=np.int64)
        if option == "--top":
            order = np.argsort(distances, kind="stable")[:amount]
        else:
            order = np.flatnonzero(distances <= (amount if option else vectors.shape[1]))
        rows.append(np.column_stack([np.full(len(order), q), order, distances[order]]))
    return np.concatenate(rows).ravel()


def search(hnstune, *arguments):
    hnstune.run("hamming", *arguments, "-o", "out.txt")
    return np.fromfile(hnstune.folder / "out.txt", np.int64, sep=" ")


@pytest.mark.parametrize("engine", ["device", "host"])
@pytest.mark.parametrize(
    ("bits", "names"),
    [(1, ("v.txt", "q.txt")), (67, ("v.fps", "q.npy")), (512, ("v.npy", "q.bvecs")), (9001, ("v.bvecs", "q.fps"))],
)
def test_every_mode_matches_numpy(hnstune, engine, bits, names):
    vectors, queries = random_bits(701, bits, 1), random_bits(19, bits, 2)
    files = [write_vectors(hnstune, names[0], vectors), write_vectors(hnstune, names[1], queries)]
    for mode in [(), ("--top", 5), ("--top", 10**12), ("--radius", bits // 2 - bits // 50)]:
        assert np.array_equal(
            search(hnstune, *files, *mode, "--engine", engine), expected_rows(vectors, queries, *mode)
        ), mode


def test_sets_beyond_the_device_stream_even_in_the_worst_order(hnstune):
    hnstune.use_fake("mali")
    vectors, queries = random_bits(2_200_000, 24, 3), random_bits(3, 24, 4)
    vectors = vectors[
        np.argsort(-(vectors != queries[0]).sum(axis=1), kind="stable")
    ]  # Each is nearer than those before.
    files = [write_vectors(hnstune, "v.npy", vectors), write_vectors(hnstune, "q.npy", queries)]
    for mode in [("--top", 7), ("--radius", 3), ("--radius", 11)]:
        assert np.array_equal(
            search(hnstune, *files, *mode, "--engine", "device"), expected_rows(vectors, queries, *mode)
        ), mode


def test_more_results_than_are_held_come_out_once_and_in_order(hnstune):
    vectors, queries = random_bits(5000, 8, 5), random_bits(2100, 8, 6)
    files = [write_vectors(hnstune, "v.npy", vectors), write_vectors(hnstune, "q.npy", queries)]
    assert np.array_equal(search(hnstune, *files, "--radius", 6), expected_rows(vectors, queries, "--radius", 6))


def test_json_and_bad_input(hnstune):
    hnstune.write("v.txt", "101\n000\n")
    assert hnstune.json("hamming", "v.txt", "v.txt", "--radius", 0)["results"] == [
        {"query": i, "index": i, "distance": 0} for i in (0, 1)
    ]
    assert "same length" in hnstune.error("hamming", "v.txt", hnstune.write("q.txt", "1010\n"))
    assert "cut short" in hnstune.error("hamming", hnstune.write("v.bvecs", b"\x01\0\0\0a\x01\0"), "v.txt")
    assert "line 3" in hnstune.error("hamming", hnstune.write("v.fps", "#FPS1\n05\ta\n0g\tb\n"), "v.txt", "-o", "out")
    assert not (hnstune.folder / "out").exists()
    hnstune.error("hamming", "v.txt", "v.txt", "--top", 1, "--radius", 1)


@needs_data("forms")
def test_packed_forms_hold_the_same_vectors(hnstune):
    plain = DATA / "forms/plain.txt"
    for name in ("packed_uint8.npy", "rows.bvecs", "rows.fps"):
        assert (
            hnstune.run("hamming", DATA / "forms" / name, plain).stdout == hnstune.run("hamming", plain, plain).stdout
        )


def test_output_named_npy_is_an_array_of_the_same_rows(hnstune):
    np.save(hnstune.folder / "set.npy", np.random.default_rng(0).integers(0, 256, (300, 8), np.uint8))
    hnstune.run("hamming", "set.npy", "set.npy", "-o", "all.npy")
    rows = np.loadtxt(hnstune.run("hamming", "set.npy", "set.npy").stdout.splitlines(), np.int64)
    assert np.array_equal(np.load(hnstune.folder / "all.npy"), rows)
