import csv
import json
import math
import random

import numpy as np
import pytest
from conftest import DATA, needs_data
from test_weights import HAMMING, brute_force, random_rows

STEANE = ["0001111", "0110011", "1010101"]


def span(rows):
    words = np.zeros(1, np.int64)
    for row in rows:
        if row not in words:
            words = np.concatenate([words, words ^ row])
    return words


ONES = np.array([word.bit_count() for word in range(1 << 13)])


def null_space(rows, n):
    words = np.arange(1 << n)
    for row in rows:
        words = words[ONES[words & row] % 2 == 0]
    return words


def least_weight(words):
    return min((int(word).bit_count() for word in words if word), default=0)


def text_of(rows, n):
    return "".join(f"{row:0{n}b}\n" for row in rows)


def sparse_rows(generator, count, n):
    density = generator.choice([0, 0.15, 0.3, 0.5, 0.5, 0.5])
    return [sum((generator.random() < density) << i for i in range(n)) for _ in range(count)]


def quadratic_residue(p):
    squares = {i * i % p for i in range(1, p)}
    rows = ["".join(str(int((i - shift) % p in squares)) for i in range(p)) for shift in range(p)]
    return "".join(f"{row}{row.count('1') % 2}\n" for row in rows)


def bch_checks(m, polynomial, errors):
    powers = [1]
    for _ in range(2**m - 2):
        powers.append(powers[-1] << 1 ^ (polynomial if powers[-1] >> m - 1 else 0))
    rows = [(odd, place) for odd in range(1, 2 * errors, 2) for place in range(m)]
    return ["".join(str(powers[i * odd % len(powers)] >> place & 1) for i in range(len(powers))) for odd, place in rows]


def toric(size):
    ring = np.eye(size, dtype=int) + np.roll(np.eye(size, dtype=int), 1, 1)
    a, b = np.kron(ring, np.eye(size, dtype=int)), np.kron(np.eye(size, dtype=int), ring)
    return [["".join(map(str, row)) for row in np.hstack(blocks)] for blocks in ((a, b), (b.T, a.T))]


def css_files(hnstune, checks):
    return ["--css", *(hnstune.write(name, "\n".join(rows)) for name, rows in zip(("hx", "hz"), checks, strict=True))]


def is_orthogonal(word, rows):
    return all((int(word, 2) & int(row, 2)).bit_count() % 2 == 0 for row in rows)


def found(hnstune, *arguments):
    [result] = hnstune.json("distance", *arguments)["results"]
    assert result["word"].count("1") == result["upper"] >= result["lower"]
    assert result["d"] == (result["upper"] if result["upper"] == result["lower"] else None)
    return result


@pytest.mark.parametrize(("engine", "count"), [("auto", 2000), ("device", 40)])
@pytest.mark.parametrize("parity_check", [False, True])
def test_small_codes_agree_with_brute_force(hnstune, engine, count, parity_check):
    generator, codes = random.Random(count), []
    for i in range(count):
        n = generator.randint(1, 13 if parity_check else 62)
        rows = sparse_rows(generator, generator.randint(1, 9), n)
        hnstune.write(f"{i}", text_of(rows, n))
        codes.append((n, null_space(rows, n) if parity_check else span(rows)))
    options = ["--engine", engine, *["--parity-check"] * parity_check]
    results = hnstune.json("distance", *range(count), *options)["results"]
    for (n, words), result in zip(codes, results, strict=True):
        d = least_weight(words)
        assert [result[key] for key in ("n", "k", "d", "lower", "upper")] == [n, math.log2(len(words)), d, d, d]
        assert int(result["word"], 2) in words
        assert result["word"].count("1") == d
    assert any(result["k"] == 0 for result in results)


@pytest.mark.parametrize(("engine", "count"), [("auto", 1000), ("device", 40)])
def test_small_css_codes_agree_with_brute_force(hnstune, engine, count):
    generator, codes = random.Random(0), []
    for i in range(count):
        n = generator.randint(2, 13)
        hx = sparse_rows(generator, generator.randint(1, n // 2 + 1), n)
        commuting = null_space(hx, n).tolist()
        hz = [min(generator.choices(commuting, k=3), key=int.bit_count) for _ in range(generator.randint(1, n))]
        hnstune.write(f"x{i}", text_of(hx, n))
        hnstune.write(f"z{i}", text_of(hz, n))
        codes.append((n, hx, hz))
    files = [f"{side}{i}" for i in range(count) for side in "xz"]
    degenerate = 0
    for (n, hx, hz), result in zip(
        codes, hnstune.json("distance", "--css", *files, "--engine", engine)["results"], strict=True
    ):
        for side, own, other in ("x", hx, hz), ("z", hz, hx):
            logicals = np.setdiff1d(null_space(other, n), span(own))
            assert result["d" + side] == least_weight(logicals) == result[side]["word"].count("1")
            assert int(result[side]["word"], 2) in logicals or result["k"] == 0
            degenerate += 0 < least_weight(span(own)) < least_weight(logicals)
        assert 2 ** (n - result["k"]) == len(span(hx)) * len(span(hz))
        assert (result["d"], result["word"]) == (min(result["dx"], result["dz"]), result[result["type"]]["word"])
    assert degenerate > count // 50


@pytest.mark.parametrize("engine", ["host", "device"])
def test_known_codes_examine_the_binomial_sums(hnstune, engine):
    result = found(hnstune, hnstune.write("qr", quadratic_residue(79)), "--engine", engine)
    assert (result["n"], result["k"], result["d"]) == (80, 40, 16)
    # Two sets give 7 + 6, which rounds up to 16.
    assert int(result["examined"]) == sum(math.comb(40, w) for last in (6, 5) for w in range(1, last + 1))
    result = found(hnstune, *css_files(hnstune, toric(7)), "--engine", engine)
    assert (result["n"], result["k"], result["dx"], result["dz"]) == (98, 2, 7, 7)


@pytest.mark.parametrize("engine", ["host", "device"])
def test_long_code_agrees_with_its_weights(hnstune, engine):
    rows = random_rows(300, 14)
    result = found(hnstune, hnstune.write("code", "\n".join(rows)), "--engine", engine)
    assert result["d"] == int(brute_force(rows).split()[2])


def test_text_names_the_code_and_a_word(hnstune):
    hnstune.use_runtimes()
    assert hnstune.run("distance", "-", feed="111").stdout == "-: [3, 1, 3]\n  word 111\n"
    assert (
        ": [[7, 1, 3]], dx = 3, dz = 3\n  X word " in hnstune.run("distance", *css_files(hnstune, [STEANE] * 2)).stdout
    )


def test_dual_is_counted_where_that_is_cheaper(hnstune):
    checks = bch_checks(7, 0b10001001, 3)
    result = found(hnstune, hnstune.write("bch", "\n".join(checks)), "--parity-check")
    assert (result["k"], result["d"], result["method"]) == (106, 7, "dual")
    assert is_orthogonal(result["word"], checks)
    result = found(hnstune, *css_files(hnstune, [checks] * 2))
    assert (result["k"], result["dx"], result["dz"], result["method"]) == (85, 7, 7, "dual")


def test_distance_from_the_dual_waits_for_its_word(hnstune):
    """One more column, the sum of three, gives a long code a single word of weight 4."""
    checks = [row + "0" for row in bch_checks(11, 0b100000000101, 2)] + ["1" * 2048]
    checks = [row + str((int(row[5]) + int(row[700]) + int(row[1500])) % 2) for row in checks]
    job = (hnstune.write("code", "\n".join(checks)), "--parity-check", "--engine", "host")
    for i in range(2):
        hnstune.run("distance", *job, "--shard", f"{i}/2", "-o", f"part{i}")
    result = found(hnstune, "--combine", "part0", "part1", "--budget", 1e-9)
    assert (result["lower"], result["method"]) == (4, "dual")
    result = found(hnstune, "--combine", "part0", "part1", "--engine", "host")
    assert result["d"] == 4
    assert is_orthogonal(result["word"], checks)


def test_result_never_replaces_a_matrix(hnstune):
    assert "would replace" in hnstune.error("distance", hnstune.write("code", "111"), "-o", "code")


def test_checks_that_do_not_commute_are_refused_by_their_rows(hnstune):
    message = hnstune.error("distance", *css_files(hnstune, [STEANE, ["0000011", "1000000"]]))
    assert "Row 3 of" in message
    assert "row 1 of" in message
    assert "one for each qubit" in hnstune.error("distance", *css_files(hnstune, [STEANE, ["11"]]))
    assert "two files" in hnstune.error("distance", "--css", "hx")


def test_budget_ends_with_bounds_and_the_next_run_goes_on(hnstune):
    job = (hnstune.write("hard", quadratic_residue(191)), "--engine", "host", "--budget", 1)
    run = hnstune.run("--json", "distance", *job, hnstune.write("easy", "\n".join(HAMMING)))
    hard, easy = json.loads(run.stdout)["results"]
    assert (hard["d"], hard["upper"], easy["d"]) == (None, 28, 3)
    assert 8 <= hard["lower"] < 28
    assert "<= d <= 28; " in run.stderr
    again = hnstune.run("distance", *job, "easy")
    assert "Resuming" in again.stderr
    assert "[192, 96], " in again.stdout


def test_killed_run_resumes_and_examines_each_word_once(hnstune):
    job = (hnstune.write("qr", quadratic_residue(103)), "--engine", "host", "--checkpoint", "saved")
    saved = hnstune.folder / "saved"
    hnstune.kill_once_it_has(saved, "distance", *job)
    kept = saved.read_text()
    assert "another job" in hnstune.error("distance", "-", "--checkpoint", "saved", feed="111")
    saved.write_text(kept.replace('"position":', '"position":1'))
    assert "damaged" in hnstune.error("distance", *job)
    saved.write_text(kept)
    run = hnstune.run("--json", "distance", *job)
    [result] = json.loads(run.stdout)["results"]
    assert "Resuming" in run.stderr
    assert (result["d"], int(result["examined"])) == (
        20,
        sum(math.comb(52, w) for last in (8, 7) for w in range(1, last + 1)),
    )
    assert not saved.exists()


@pytest.mark.parametrize("kind", ["classical", "css", "dual"])
def test_shards_combine_and_prove_nothing_alone(hnstune, kind):
    job = {
        "classical": lambda: [hnstune.write("qr", quadratic_residue(79))],
        "css": lambda: css_files(hnstune, toric(6)),
        "dual": lambda: [hnstune.write("bch", "\n".join(bch_checks(7, 0b10001001, 3))), "--parity-check"],
    }[kind]()
    whole = found(hnstune, *job)
    for i in range(3):
        hnstune.run("distance", *job, "--shard", f"{i}/3", "-o", f"part{i}", *["--json"] * (i == 1))
    assert json.loads((hnstune.folder / "part1").read_text())["results"][0]["d"] is None
    joined = found(hnstune, "--combine", "part2", "part0", "part1")
    assert (joined["d"], joined["examined"]) == (whole["d"], whole["examined"])


def test_missing_repeated_foreign_and_unfinished_shards_are_detected(hnstune):
    for name, shard, p in [("a", "0/2", 47), ("b", "1/2", 47), ("other", "1/2", 23), ("split", "1/3", 47)]:
        hnstune.run("distance", "-", "--shard", shard, "-o", name, feed=quadratic_residue(p))
    for name, shard, budget in ("late", "0/2", 100), ("early", "1/2", 1e-9):
        hnstune.run("distance", "-", "--shard", shard, "-o", name, "--budget", budget, feed=quadratic_residue(79))
    hnstune.write("cut", (hnstune.folder / "b").read_text()[:-9])
    for parts, cause in [
        ("a", "missing"),
        ("a b a", "repeated"),
        ("a other", "foreign"),
        ("a split", "foreign"),
        ("a cut", "damaged"),
    ]:
        assert cause in hnstune.error("distance", "--combine", *parts.split())
    hnstune.write("logged", "A log's line\r\n" + (hnstune.folder / "b").read_text().replace("\n", "\r\n"))
    assert found(hnstune, "--combine", "a", "logged")["d"] == 12
    assert found(hnstune, "--combine", "late", "early")["d"] is None


def test_launch_that_the_driver_skips_proves_nothing(hnstune):
    hnstune.use_fake("intel", fault="skip", after=2)
    message = hnstune.error("distance", "-", "--engine", "device", feed=quadratic_residue(47), status=1)
    assert "examined 0 words" in message


def test_stored_winner_is_used(hnstune):
    hnstune.run("tune", "--kernel", "xor-distance", "--size", "n=900,run=300,bits=64", "--max-trials", 2, "--budget", 2)
    run = hnstune.run("distance", "-", "--engine", "device", feed=quadratic_residue(47))
    assert "stored winner" in run.stderr
    assert "[48, 24, 12]" in run.stdout


@needs_data("distance")
def test_published_distances(hnstune):
    on_gpu = hnstune.json("probe", "--brief", "--device", 0)["devices"][0]["type"] == "gpu"
    for code in csv.DictReader((DATA / "distance/INDEX.tsv").read_text().splitlines(), delimiter="\t"):
        if on_gpu or code["name"] not in ("xqr_128_64", "ebch_128_64", "xqr_168_84", "ebch_128_78"):
            stem = DATA / "distance" / code["name"]
            files = ["--css", f"{stem}.hx", f"{stem}.hz"] if code["kind"] == "css" else [f"{stem}.gen"]
            result = found(hnstune, *files, "--engine", "device" if on_gpu else "auto")
            assert [result[key] for key in "nkd"] == [int(code[key]) for key in "nkd"], code["name"]
