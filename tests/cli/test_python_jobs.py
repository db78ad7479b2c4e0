"""The package's jobs on arrays: weights, distance, hamming and hns."""

from types import SimpleNamespace

import numpy as np
import pytest
from test_python import ht, package  # noqa: F401


def test_weights_of_a_code_and_of_one_with_huge_counts():
    checks = np.array([[1, 0, 1, 0, 1, 0, 1], [0, 1, 1, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1, 1]])
    assert ht.weights(checks, parity_check=True).tolist() == [1, 0, 0, 7, 7, 0, 0, 1]
    assert ht.weights(np.ones((1, 100), np.uint8), parity_check=True).sum() == 2**99
    with pytest.raises(ht.InputError, match="not 2"):
        ht.weights(2 * checks)
    assert [counts.tolist() for counts in ht.weights([[[1, 1]], np.eye(1)])] == [[1, 0, 1], [1, 1]]


def test_distance_of_one_code_of_many_and_of_css_codes(tmp_path):
    class Sparse:
        def tocoo(self):
            return SimpleNamespace(row=[0, 0, 1, 1], col=[0, 1, 1, 2], data=[1, 1, 1, 1], shape=(2, 3))

    checks = np.array([[1, 0, 1, 0, 1, 0, 1], [0, 1, 1, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1, 1]])
    found = ht.distance(checks, parity_check=True)
    assert (found.n, found.k, found.d, found.word.sum(), found.dx) == (7, 4, 3, 3, None)
    assert not (checks @ found.word % 2).any()
    assert [code.d for code in ht.distance([checks, Sparse(), np.zeros((0, 5))])] == [4, 2, 0]
    steane, repetition = ht.distance(css=[(checks, checks), (np.zeros((0, 3)), Sparse())])
    assert (steane.k, steane.d, repetition.dx, repetition.dz, repetition.x.word.tolist()) == (1, 3, 3, 1, [1, 1, 1])
    hard = ht.distance(np.random.default_rng(0).integers(0, 2, (200, 400)), budget=0.01)
    assert hard.d is None and hard.lower < hard.upper == hard.word.sum()
    (tmp_path / "code.txt").write_text("11111")
    assert ht.distance(tmp_path / "code.txt").d == 5
    with pytest.raises(ht.InputError, match="equally long"):
        ht.distance([[1, 1], [1]])
    with pytest.raises(ht.InputError, match="Row 1 of hx and row 2 of hz"):
        ht.distance(css=([[1, 1]], [[1, 1], [1, 0]]))


def test_hamming_takes_packed_and_plain_bits():
    bits = np.random.default_rng(0).integers(0, 2, (9, 24))
    distances = (bits[:2, None] != bits[None]).sum(axis=2)
    with pytest.warns(ht.TuningWarning, match="bit order"):
        assert np.array_equal(ht.hamming(np.packbits(bits, axis=1), bits[:2])[:, 2], distances.ravel())
    lowest_first = np.packbits(bits, axis=1, bitorder="little")
    assert np.array_equal(ht.hamming(lowest_first, bits[:2], bit_order="little")[:, 2], distances.ravel())
    assert ht.hamming(bits.astype(bool), bits[4], top=1).tolist() == [[0, 4, 0]]
    assert ht.hamming(bits, 1 - bits[4], radius=0).shape == (0, 3)
    with pytest.raises(ht.InputError, match="same length"):
        ht.hamming(bits, bits[:, :23])


def test_hns_takes_integers_and_digits():
    assert ht.hns("add", [999, -5], np.array([1, 10**15])).tolist() == [1000, 10**15 - 5]
    assert ht.hns("scale", [1000], -0.000001).tolist() == [-1]
    assert ht.hns("sub", np.zeros((1, 4)), [[1.0, 0, 0, 0]]).tolist() == [[999, 999, 999, -1]]
    assert ht.hns("sum", np.array([2**24 * 10**9 - 1], np.uint64)).tolist() == [2**24 * 10**9 - 1]
    for beyond in (2**24 * 10**9, 2**63 - 1, -(2**63)):
        with pytest.raises(ht.InputError):
            ht.hns("normalize", [beyond])
    with pytest.raises(TypeError, match="float digits"):
        ht.hns("sum", [[1, 2, 3, 4]])
    with pytest.raises(ht.InputError, match="overflow"):
        ht.hns("mul", [10**15], [10**15])
