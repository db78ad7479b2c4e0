"""Weight distributions and minimum distances of binary codes."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dtypes import AnyArray
from .engine import FileName, Json, flags, run
from .errors import InputError, InputTypeError
from .jobs import Engine

# Their names must fit on one command line.
_MATRICES_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Distance:
    """`d` is None until the bounds meet, and `word` has the weight `upper`. A CSS code has `x` and `z` too."""

    n: int
    k: int
    d: int | None
    lower: int
    upper: int
    word: NDArray[np.uint8]
    x: "Distance | None" = None
    z: "Distance | None" = None

    @property
    def dx(self) -> int | None:
        return self.x.d if self.x else None

    @property
    def dz(self) -> int | None:
        return self.z.d if self.z else None


def weights(
    matrix: Any,
    *,
    parity_check: bool = False,
    engine: Engine = "auto",
    device: int | str | None = None,
    db: FileName | None = None,
) -> Any:
    """How many codewords have each weight from 0 to n: int64, or Python's integers where one is too large for that.

    Several matrices give a list.
    """
    several = _is_several(matrix)
    options = flags(parity_check=parity_check, engine=engine, device=device)
    found = []
    for matrices in _batches(_named("matrix", matrix, several)):
        printed = _run_on(matrices, ["weights", *options], db)
        found += [_counts(result) for result in printed.get("results", [printed])]
    return found if several else found[0]


def distance(
    matrix: Any = None,
    *,
    css: Any = None,
    parity_check: bool = False,
    budget: float | None = None,
    engine: Engine = "auto",
    device: int | str | None = None,
    db: FileName | None = None,
    progress: bool | None = None,
) -> Any:
    """The `Distance` of a code, or with `css=(hx, hz)` of a CSS code. Several matrices or pairs give a list."""
    if (matrix is None) == (css is None):
        raise InputTypeError("Give either a matrix, or css=(hx, hz).")
    if budget is not None and not budget > 0:
        raise InputError(f"The budget must be above zero, not {budget}.")
    if css is None:
        several = _is_several(matrix)
        named = _named("matrix", matrix, several)
    else:
        several = len(css) == 0 or _is_several(css[0])
        pairs = css if several else [css]
        if any(len(pair) != 2 for pair in pairs):
            raise InputTypeError("css takes the pair (hx, hz), or a list of such pairs.")
        sides = [_named(name, [pair[i] for pair in pairs] if several else css[i], several) for i, name in _SIDES]
        named = [side for both in zip(*sides, strict=True) for side in both]
    start = time.monotonic()
    batches = list(_batches(named))
    found = []
    for done, matrices in enumerate(batches):
        share = budget if done == 0 or budget is None else max(budget + start - time.monotonic(), 1e-3)
        options = flags(css=css is not None, parity_check=parity_check, engine=engine, device=device)
        options += flags(budget=share and share / (len(batches) - done))
        found += [_distance(result) for result in _run_on(matrices, ["distance", *options], db, progress)["results"]]
    return found if several else found[0]


_SIDES = [(0, "hx"), (1, "hz")]
_Named = list[tuple[str, Any]]


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def _is_matrix(given: Any) -> bool:
    if _is_sparse(given) or isinstance(given, str | os.PathLike):
        return True
    if isinstance(given, Sequence):
        return len(given) > 0 and isinstance(given[0], Sequence | np.ndarray)
    return bool(np.ndim(given) == 2)


def _is_several(matrices: Any) -> bool:
    if isinstance(matrices, np.ndarray):
        return matrices.ndim == 3
    return isinstance(matrices, list | tuple) and len(matrices) > 0 and _is_matrix(matrices[0])


def _named(name: str, given: Any, several: bool) -> _Named:
    return [(f"{name}[{i}]", matrix) for i, matrix in enumerate(given)] if several else [(name, given)]


def _batches(matrices: _Named) -> Iterator[_Named]:
    return (matrices[first : first + _MATRICES_AT_ONCE] for first in range(0, len(matrices), _MATRICES_AT_ONCE))


def _bits(values: ArrayLike, what: str) -> AnyArray:
    try:
        array = np.asarray(values)
        array = array.astype(float) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be rows of 0 and 1, all equally long.") from error
    if array.dtype.kind not in "biuf":
        raise InputTypeError(f"{what} must be 0 and 1, not of the dtype {array.dtype}.")
    if not np.array_equal(bits := array.astype(bool), array):
        raise InputError(f"{what} may hold only 0 and 1, not {array[bits != array][0]}.")
    return bits


def _matrix_file(folder: str, name: str, matrix: Any) -> str:
    if isinstance(matrix, str | os.PathLike):
        return os.path.abspath(matrix)
    path = f"{folder}/{name}"  # Messages give this name, so it has no ending.
    if _is_sparse(matrix):
        entries = matrix.tocoo()
        arrays = {"row": entries.row, "col": entries.col, "data": entries.data, "shape": entries.shape}
        with open(path, "wb") as file:
            np.savez(file, format=b"coo", **arrays)
        return path
    bits = _bits(matrix, f"The {name}")
    if bits.ndim != 2 or bits.shape[1] == 0:
        raise InputError(f"The {name} has the shape {bits.shape}, and needs rows and columns.")
    with open(path, "wb") as file:
        np.save(file, bits if len(bits) else np.zeros((1, bits.shape[1]), bool))
    return path


def _run_on(matrices: _Named, command: list[str], db: FileName | None, progress: bool | None = None) -> Any:
    with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
        files = [_matrix_file(folder, name, matrix) for name, matrix in matrices]
        return run([*command, *files], db=db, progress=progress, hide=[f"{folder}/"])


def _counts(result: Json) -> AnyArray:
    counts = [0] * (result["n"] + 1)
    for row in result["distribution"]:
        counts[row["weight"]] = int(row["count"])
    return np.array(counts, np.int64 if max(counts) < 2**63 else object)


def _distance(result: Json) -> Distance:
    word = np.frombuffer(result["word"].encode(), np.uint8) - np.uint8(ord("0"))
    size = {"n": result["n"], "k": result["k"]}
    x, z = (_distance({**size, **result[side]}) if side in result else None for side in "xz")
    return Distance(result["n"], result["k"], result["d"], result["lower"], result["upper"], word, x, z)
