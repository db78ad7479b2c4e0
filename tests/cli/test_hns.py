import gzip
import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest

LARGEST = 2**24 * 10**9 - 1
SMALLEST = -(2**24 - 1) * 10**9
engines = pytest.mark.parametrize("engine", ["device", "host"])


def digits(value):
    return [value % 1000, value // 1000 % 1000, value // 10**6 % 1000, value // 10**9]


def save(hnstune, name, rows):
    np.save(hnstune.folder / name, np.array(rows, np.float32).reshape(-1, 4))
    return name


def compute(hnstune, engine, operation, *operands):
    arguments = [x if isinstance(x, str) else save(hnstune, f"{i}.npy", x) for i, x in enumerate(operands)]
    hnstune.run("hns", operation, *arguments, "-o", "out.npy", "--engine", engine)
    return np.load(hnstune.folder / "out.npy").tolist()


def numbers(seed, count=3001):
    """Of every size, and often next to a power of ten or an end of the range."""
    generator = random.Random(seed)
    edges = [0, 1, -1, LARGEST, SMALLEST] + [s * 10**e + d for s in (1, -1) for e in range(17) for d in (-1, 0, 1)]
    sized = (generator.randint(-(2 ** (bits := generator.randrange(54))), 2**bits) for _ in range(count))
    return [generator.choice(edges) if generator.random() < 0.3 else value for value in sized]


@engines
@pytest.mark.parametrize("name", ["add", "sub", "mul"])
def test_pairs_match_big_integers(hnstune, engine, name):
    exact = getattr(operator, name)
    pairs = [(a, b) for a, b in zip(numbers(1), numbers(2), strict=True) if SMALLEST <= exact(a, b) <= LARGEST]
    got = compute(hnstune, engine, name, [digits(a) for a, _ in pairs], [digits(b) for _, b in pairs])
    assert got == [digits(exact(a, b)) for a, b in pairs]


@engines
@pytest.mark.parametrize(
    "factor", ["0.5", "-0.000001", "1", "0", "-1", "999.999999", "-12345678901.25", "16777215999999999"]
)
def test_scale_rounds_the_exact_product_down(hnstune, engine, factor):
    values = [a for a in numbers(3) if SMALLEST <= math.floor(a * Fraction(factor)) <= LARGEST]
    got = compute(hnstune, engine, "scale", [digits(a) for a in values], factor)
    assert got == [digits(math.floor(a * Fraction(factor))) for a in values]


@engines
def test_normalize_takes_any_digits(hnstune, engine):
    rows = np.random.default_rng(4).integers(1 - 2**24, 2**24, (3001, 4)) // [1, 1, 1, 2]
    rows[:2] = [[10_773_999, 0, 0, 0], [-3000, 0, 0, 0]]  # floor(x * 0.001f) is wrong at both
    expected = [digits(sum(int(d) * 1000**i for i, d in enumerate(row))) for row in rows]
    assert compute(hnstune, engine, "normalize", rows) == expected


@engines
def test_traps_of_other_implementations(hnstune, engine):
    assert compute(hnstune, engine, "scale", [[0, 1, 0, 0]], "0.5") == [[500, 0, 0, 0]]
    assert compute(hnstune, engine, "mul", [[0, 0, 1, 0]], [[0, 0, 1, 0]]) == [[0, 0, 0, 1000]]
    assert compute(hnstune, engine, "sub", [[0, 0, 0, 0]], [[1, 0, 0, 0]]) == [[999, 999, 999, -1]]


@engines
def test_sum_fails_only_if_its_total_does_not_fit(hnstune, engine):
    values = [LARGEST] * 3000 + [SMALLEST] * 3000 + [value // 4096 for value in numbers(5)]
    assert compute(hnstune, engine, "sum", [digits(v) for v in values]) == [digits(sum(values))]
    assert "overflows" in hnstune.error("hns", "sum", "-", "--engine", engine, feed=f"{LARGEST}\n1\n")


@engines
@pytest.mark.parametrize(
    ("name", "a", "b"),
    [
        ("add", LARGEST, 1),
        ("sub", SMALLEST, 1),
        ("mul", 2**32, 10**9),
        ("mul", SMALLEST, LARGEST),
        ("mul", -1, LARGEST),
        ("scale", 10**9, "4294967296"),
    ],
)
def test_first_overflow_is_named_and_leaves_no_file(hnstune, engine, name, a, b):
    column = [0] * 13 + [a] * 9
    second = b if name == "scale" else save(hnstune, "b.npy", [digits(b)] * 22)
    assert "Element 13 overflows" in hnstune.error(
        "hns", name, save(hnstune, "a.npy", [digits(v) for v in column]), second, "-o", "out.npy", "--engine", engine
    )
    assert not [file for file in hnstune.folder.iterdir() if "out" in file.name or "tmp" in file.name]


@engines
@pytest.mark.parametrize(
    "bad", [[1000, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 2**24], [math.nan, 0, 0, 0], [0, 0, 0, -math.inf]]
)
def test_first_invalid_number_is_named(hnstune, engine, bad):
    good = save(hnstune, "good.npy", [[1, 2, 3, 4]] * 12)
    save(hnstune, "bad.npy", [[1, 2, 3, 4]] * 9 + [bad] * 3)
    assert "bad.npy: element 9," in hnstune.error("hns", "add", good, "bad.npy", "--engine", engine)
    assert "bad.npy: element 9," in hnstune.error("hns", "sum", "bad.npy", "--engine", engine)


def test_files_longer_than_a_block_stream(hnstune):
    hnstune.use_fake("apple")
    a = np.random.default_rng(6).integers(0, 500, (1_500_001, 4)).astype(np.float32)
    np.save(hnstune.folder / "a.npy", np.asfortranarray(a))
    hnstune.run("hns", "add", "a.npy", "a.npy", "-o", "out.npy", "--engine", "device")
    assert np.array_equal(np.load(hnstune.folder / "out.npy"), 2 * a)
    total = sum(
        int(column.sum(dtype=np.int64)) * 1000**i for i, column in enumerate((a * [1, 1, 1, 0]).T.astype(np.int64))
    )
    np.save(hnstune.folder / "a.npy", (a * [1, 1, 1, 0]).astype(np.float32))
    assert int(hnstune.run("hns", "sum", "a.npy", "--engine", "device").stdout) == total


def test_text_as_people_type_it(hnstune):
    hnstune.write("a.txt", '\ufeffamounts\r\n\r\n +12 \r\n"-1";\r\n007')
    assert hnstune.run("hns", "scale", "a.txt", "-1.5").stdout == "-18\n1\n-11\n"
    assert hnstune.json("hns", "normalize", "a.txt") == {"values": ["12", "-1", "7"]}
    assert hnstune.run("hns", "sum", "-", feed="").stdout == "0\n"


def test_whole_numbers_in_any_notation_are_exact(hnstune):
    spelled = {"12.0": 12, "+1.2E+3": 1200, "-1500e-2": -15, "-0.0": 0, "5.": 5, "9.007199254740993e15": 2**53 + 1}
    assert hnstune.run("hns", "normalize", "-", feed="\n".join(spelled)).stdout.split() == [
        str(value) for value in spelled.values()
    ]
    for word in ["12.5", "1e-1", "9007199254740993.1", "1e17", "1e400", "1e", "nan"]:
        assert "line 2" in hnstune.error("hns", "sum", "-", feed=f"1\n{word}\n")
    assert "thousands" in hnstune.run("hns", "sum", "-", feed="12.000\n").stderr


@pytest.mark.parametrize("kind", ["<f8", ">f4", "<i2", ">i8"])
def test_digits_of_any_type_in_any_container(hnstune, kind):
    rows = np.array([[1, 2, 3, -4], [999, 0, 0, 5]], kind)
    np.save(hnstune.folder / "a.npy", np.asfortranarray(rows))
    hnstune.write("a.gz", gzip.compress((hnstune.folder / "a.npy").read_bytes()))
    np.savez_compressed(hnstune.folder / "b.npz", rows)
    assert hnstune.run("hns", "add", "a.gz", "b.npz").stdout == "-7993995998\n10000001998\n"


def test_a_digit_that_only_float32_would_make_whole_is_refused(hnstune):
    np.save(hnstune.folder / "a.npy", [[1, 2, 3, 4], [1.000000001, 0, 0, 0]])
    assert "element 1, [1.000000001," in hnstune.error("hns", "sum", "a.npy")


def test_an_empty_line_among_the_numbers_is_named(hnstune):
    hnstune.write("a.gz", gzip.compress(b"1\n\n2\n"))
    done = hnstune.run("hns", "add", "a.gz", "-", feed="\n10\n20\n\n")
    assert done.stdout == "11\n22\n"
    assert "a.gz, line 2 is empty" in done.stderr
    assert "standard input" not in done.stderr
    assert "line 2 is empty" in hnstune.error("hns", "add", "a.gz", "-", feed="10\n20\n30\n")


def test_bad_input_is_named(hnstune):
    hnstune.write("three.txt", "1\n2\n3\n")
    np.save(hnstune.folder / "triples.npy", np.zeros((4, 3)))
    assert "line 3" in hnstune.error("hns", "sum", "-", feed="1\n\n1,000\n")
    assert "line 1" in hnstune.error("hns", "sum", "-", feed=f"{LARGEST + 1}\n")
    assert "line 2" in hnstune.error("hns", "sum", "-", feed="5\n#N/A\n7\n")
    twice = (hnstune.folder / save(hnstune, "twice.npy", [[1, 2, 3, 4]])).read_bytes() * 2
    assert "goes on after" in hnstune.error("hns", "sum", hnstune.write("twice.npy", twice))
    assert "ends after 2" in hnstune.error("hns", "add", "three.txt", "-", feed="1\n2\n")
    assert "six places" in hnstune.error("hns", "scale", "three.txt", "0.1234567")
    assert "(N, 4)" in hnstune.error("hns", "sum", "triples.npy")
    assert "two files" in hnstune.error("hns", "add", "three.txt")
