import math
import random
from collections import Counter

import numpy as np
import pytest
from conftest import DATA, needs_data

HAMMING = ["1000011", "0100101", "0010110", "0001111"]
HAMMING_WEIGHTS = "0 1\n3 7\n4 7\n7 1\n"


def random_rows(n, k, seed=1):
    generator = random.Random(seed)
    return [f"{generator.getrandbits(n):0{n}b}" for _ in range(k)]


def brute_force(rows):
    words = {0}
    for row in rows:
        words |= {word ^ int(row, 2) for word in words}
    return "".join(f"{w} {count}\n" for w, count in sorted(Counter(word.bit_count() for word in words).items()))


def joined(separator, before="", after="", end="\n"):
    return "".join(before + separator.join(row) + after + end for row in HAMMING)


@pytest.mark.parametrize("engine", ["device", "host"])
@pytest.mark.parametrize(
    "rows",
    [
        random_rows(500, 15),
        random_rows(65, 14) + ["1" * 65],
        random_rows(64, 5) * 2 + ["0" * 64],
        random_rows(17, 12),
        random_rows(65539, 3),
        [row[0] * 700 + row for row in random_rows(100, 13)],
        ["1"],
        ["00000"],
    ],
    ids=["random", "all ones", "dependent", "dual", "long", "repeated columns", "one bit", "zero"],
)
def test_distribution_equals_brute_force(hnstune, rows, engine):
    result = hnstune.run("weights", "-", "--engine", engine, feed="\n".join(rows))
    assert result.stdout == brute_force(rows)
    assert ("Ran on device" in result.stderr) == (engine == "device")


def test_small_code_needs_no_driver_and_counts_are_strings(hnstune):
    hnstune.use_runtimes()
    identity = "\n".join(f"{1 << i:0250b}" for i in range(250))
    answer = hnstune.json("weights", hnstune.write("full.txt", identity))
    assert (answer["n"], answer["k"], answer["d"]) == (250, 250, 1)
    assert answer["distribution"] == [{"weight": w, "count": str(math.comb(250, w))} for w in range(251)]


def test_parity_check_matrix(hnstune):
    result = hnstune.run("weights", "-", "--parity-check", feed="0111100\n1011010\n1101001")
    assert result.stdout == HAMMING_WEIGHTS
    assert "[7, 4, 3]" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        joined(";", end="\r"),
        "Hamming code [7,4]\n\n" + joined("\t", end="\r\n\r\n"),
        "\ufeffa,b,c,d,e,f,g\n" + joined(",", after=",,"),
        joined('","', '"', '"'),
        joined(".0 ", after=".0"),
        "[" + joined(" ", end=";") + "]",
        "G = [" + joined(" ") + "];",
        "Generator matrix from [1]\n" + joined(""),
        "array([" + joined("., ", "[", ".],") + "])",
        "Matrix(GF(2), 4, 7, [" + ",".join("".join(HAMMING)) + "]);",
        joined(",").replace("1", "TRUE").replace("0", "FALSE"),
    ],
)
def test_matrices_as_people_save_them(hnstune, text):
    assert hnstune.run("weights", hnstune.write("code.txt", text)).stdout == HAMMING_WEIGHTS


def test_npy_in_any_order_and_type(hnstune):
    np.save(hnstune.folder / "g.npy", np.asfortranarray([[int(c) for c in row] for row in HAMMING], ">i2"))
    assert hnstune.run("weights", "g.npy").stdout == HAMMING_WEIGHTS


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("101\n11\n", "line 2"),
        ("1 0 1\n\n1 2 0\n", "line 3"),
        ("10x0011\n0100101\n", "line 1"),
        ("1,,0\n1,,1\n", "empty"),
        ("\nC := LinearCode<GF(3), 2 | [1,0]>;", "line 2: the field is GF(3)"),
        ("[[Z(2^2)^0, 0*Z(2)]]", "GF(2^2)"),
        ("[[1 0 ... 1]\n [0 1 ... 1]]", "left out"),
        ("[[1, 0],\n[0, 1", "never closed"),
        ("1,0;0,0\n", "decimal"),
        ("", "no matrix"),
        ("1,0,NA,1,1\n0,1,0,1,0\n", "line 1"),
        ("#DIV/0!,0,1\n0,1,1\n", "line 1"),
        ("about 1,0,1\n0,1,1\n", "line 1"),
        ("[1 0 a a+1]\n[0 1 1 0]\n", "line 1"),
        ("[1 0 1]\n[0 1 1] row two", "line 2"),
        ("10011\n[0 0 1 0 1]\n", "line 2"),
        ("G = [[1,0,1],[0,1,1]]\nH = [[1,1,1]]", "second matrix"),
        ("matrix(Zmod(4), [[1,0]])", "only GF(2)"),
        ("Matrix(GF(2), 3, [1,0,1,0,1,1])", "flat list"),
        ("%%MatrixMarket matrix coordinate integer general\n2 2 2\n1 1 1\n", "ends before"),
    ],
)
def test_bad_matrix_is_named(hnstune, text, named):
    assert named in hnstune.error("weights", "-", feed=text)


@pytest.mark.parametrize(("k", "engine"), [(100, "auto"), (62, "host")])
def test_job_of_years_is_refused_with_its_estimate(hnstune, k, engine):
    assert "years" in hnstune.error("weights", "-", "--engine", engine, feed="\n".join(random_rows(300, k)))


@pytest.mark.parametrize("rows", [random_rows(90, 15) + ["1" * 90], random_rows(20, 14), random_rows(9, 1)])
def test_shards_of_any_engine_combine(hnstune, rows):
    code = hnstune.write("code.txt", "\n".join(rows))
    for i, options in enumerate([("--engine", "device"), ("--engine", "host"), ("--json",)]):
        hnstune.run("weights", code, "--shard", f"{i}/3", "-o", f"part{i}", *options)
    assert hnstune.run("weights", "--combine", "part2", "part0", "part1").stdout == brute_force(rows)


def test_missing_repeated_foreign_and_damaged_shards_are_detected(hnstune):
    for name, shard, seed in [("a", "0/2", 1), ("b", "1/2", 1), ("other", "1/2", 2), ("split", "1/3", 1)]:
        hnstune.run("weights", "-", "--shard", shard, "-o", name, feed="\n".join(random_rows(40, 12, seed)))
    hnstune.write("cut", (hnstune.folder / "b").read_text()[:-3])
    for parts, cause in [
        ("a", "1/2 is missing"),
        ("a b a", "repeated"),
        ("a other", "foreign"),
        ("a split", "foreign"),
        ("a cut", "damaged"),
    ]:
        assert cause in hnstune.error("weights", "--combine", *parts.split())


def test_killed_run_resumes_from_its_checkpoint(hnstune):
    job = ("weights", "code.txt", "--engine", "host", "--checkpoint", "saved", "--shard")
    half = random_rows(32, 15)
    hnstune.write("code.txt", "".join(f"{row:0<96}\n{row:0>96}\n" for row in half))  # its direct sum with itself
    hnstune.kill_once_it_has(hnstune.folder / "saved", *job, "0/2")
    assert "Resuming" in hnstune.run(*job, "0/2", "-o", "a").stderr
    hnstune.run(*job, "1/2", "-o", "b")
    counts = np.zeros(33, np.int64)
    for line in brute_force(half).splitlines():
        counts[int(line.split()[0])] = int(line.split()[1])
    assert hnstune.run("weights", "--combine", "a", "b").stdout == "".join(
        f"{w} {c}\n" for w, c in enumerate(np.convolve(counts, counts)) if c
    )
    assert not (hnstune.folder / "saved").exists()


def test_stored_winner_runs_other_lengths(hnstune):
    hnstune.run("tune", "--kernel", "xor-weights", "--size", "n=500,k=18", "--max-trials", 3)
    for rows in (random_rows(40, 14), random_rows(9000, 13)):
        result = hnstune.run("weights", "-", "--engine", "device", feed="\n".join(rows))
        assert result.stdout == brute_force(rows)
    assert (
        "stored winner"
        in hnstune.run("weights", "-", "--engine", "device", feed="\n".join(random_rows(300, 14))).stderr
    )


@needs_data("codes")
def test_published_distributions(hnstune):
    largest = 45 if hnstune.json("probe", "--device", 0)["devices"][0]["type"] == "gpu" else 30
    for line in (DATA / "codes/SOURCES.tsv").read_text().splitlines()[1:]:
        name, parameters = line.split("\t")[:2]
        n, _, k, _ = (int(item.split("=")[1]) for item in parameters.split())
        if min(k, n - k) <= largest:
            result = hnstune.run("weights", DATA / f"codes/{name}.gen", "--engine", "device")
            assert result.stdout == (DATA / f"codes/{name}.wd").read_text(), name


@needs_data("forms")
def test_forms_of_other_tools(hnstune):
    for form in (DATA / "forms").iterdir():
        if form.name not in ("expected.wd", "packed_uint8.npy", "rows.bvecs", "rows.fps"):
            expected = DATA / ("codes/random_65_18.wd" if "random" in form.name else "forms/expected.wd")
            flags = ["--parity-check"] if form.name.startswith("parity_check") else []
            assert hnstune.run("weights", form, *flags).stdout == expected.read_text(), form.name
