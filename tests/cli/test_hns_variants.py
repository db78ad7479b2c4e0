"""The HNS kernels for CPUs compute in floats. These tests hold them to Python's integers where floats would round."""

import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from conftest import runtime
from test_hns import LARGEST, SMALLEST, compute, digits, save

TOP = 2**24 - 1
EDGES = [
    low + top * 10**9
    for top in (0, -1, 1, 499, -500, 999, 16_499_499, -16_499_499, 2**23, -(2**23) - 1, TOP, -TOP)
    for low in (0, 1, 999_999_999)
]


@pytest.fixture()
def cpu(hnstune):
    """Untuned, so that jobs run the first guess."""
    hnstune.use_runtimes(runtime("pocl"))
    return hnstune


def fits(value):
    return SMALLEST <= value <= LARGEST


def assert_exact(cpu, name, expected, *operands):
    """To the bit, so that no digit is a negative zero."""
    got = np.array(compute(cpu, "device", name, *operands), np.float32)
    assert got.tobytes() == np.array([digits(value) for value in expected], np.float32).tobytes()


def refusal(cpu, name, *operands):
    files = [save(cpu, f"{i}.npy", rows) for i, rows in enumerate(operands)]
    return cpu.error("hns", name, *files, "--engine", "device")


def test_first_guess_is_wide(cpu):
    cpu.run("tune", "--kernel", "hns-scale", "--size", 9001, "--max-trials", 2)
    assert cpu.json("best", "--kernel", "hns-scale")["results"][0]["config"]["width"] == "wide"


def test_streamed_stores_may_replace_the_input(cpu):
    settings = [f"--set={setting}" for setting in ("width=wide_stream", "work_group=1", "access=in_place")]
    cpu.run("bench", "--kernel", "hns-mul", "--size", 9001, "--default", "--rounds", 0, *settings)


@pytest.mark.parametrize("name", ["add", "sub", "mul"])
def test_pairs_are_exact_up_to_the_ends_of_the_range(cpu, name):
    exact = getattr(operator, name)
    pairs = list(itertools.product(EDGES, EDGES))
    pairs += [(a, end // a + d) for a in EDGES if abs(a) > 1 for end in (SMALLEST, LARGEST) for d in (0, 1)]
    pairs = [pair for pair in pairs if fits(exact(*pair))]
    operands = [[digits(value) for value in column] for column in zip(*pairs, strict=True)]
    assert_exact(cpu, name, [exact(*pair) for pair in pairs], *operands)


def test_overflow_is_found_where_the_sum_of_the_top_digits_is_no_float(cpu):
    assert "Element 0 overflows" in refusal(cpu, "add", [[999, 999, 999, -TOP]], [[1, 0, 0, -2]])


@pytest.mark.parametrize("factor", ["0.999999", "-0.000001", "999999999.999999"])
def test_scale_is_exact_with_its_largest_columns(cpu, factor):
    limits = [end // Fraction(factor) + d for end in (SMALLEST, LARGEST) for d in (0, 1)]
    products = {a: math.floor(a * Fraction(factor)) for a in EDGES + limits}
    products = {a: product for a, product in products.items() if fits(a) and fits(product)}
    assert_exact(cpu, "scale", products.values(), [digits(a) for a in products], factor)


def test_normalize_is_exact_for_the_largest_digits(cpu):
    def value(row):
        return sum(int(digit) * 1000**k for k, digit in enumerate(row))

    loose = (0, -0.0, -1, 500, -3000, 10_773_999, TOP, -TOP)
    rows = [row for row in itertools.product(loose, repeat=4) if fits(value(row))]
    assert_exact(cpu, "normalize", map(value, rows), rows)


@pytest.mark.parametrize(("at", "digit", "bad"), [(4, 0, 1000), (18, 1, 998.99994), (43, 2, math.nan), (49, 3, 2**24)])
def test_first_invalid_number_is_named_though_lanes_are_out_of_order(cpu, at, digit, bad):
    a, b = np.full((2, 53, 4), -0.0, np.float32)
    b[at:, digit] = bad
    assert f"1.npy: element {at}," in refusal(cpu, "mul", a, b)


@pytest.mark.parametrize("fused", [False, True])
def test_rounding_gives_the_carry_of_every_column(fused):
    """The arithmetic of `carry` in wide.cl, for either choice that a compiler has."""
    columns = np.arange(-(2**22), 2**22)
    product = (columns - 499.5) * float(np.float32(0.001))
    assert np.array_equal(np.rint(product if fused else product.astype(np.float32)), columns // 1000)
