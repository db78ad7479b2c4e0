"""HNS arithmetic on arrays."""

import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .dtypes import AnyArray, converted
from .engine import FileName, flags, run
from .errors import InputError, InputTypeError

Engine = Literal["auto", "device", "host"]

_PLACES = 1000 ** np.arange(4, dtype=np.int64)


def hns(
    operation: Literal["add", "sub", "mul", "scale", "normalize", "sum"],
    a: ArrayLike,
    b: ArrayLike | Decimal | None = None,
    *,
    engine: Engine = "auto",
    device: int | str | None = None,
    db: FileName | None = None,
) -> AnyArray:
    """Exact arithmetic on integers or on digits of shape (N, 4). The result is like `a`. To scale, `b` is a decimal."""
    if (b is None) == (operation in ("add", "sub", "mul", "scale")):
        raise InputTypeError(f"{operation} takes {'no' if b is not None else 'a'} second operand.")
    with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
        operands = [_hns_file(folder, "a", a)]
        if b is not None and operation == "scale":
            operands.append(np.format_float_positional(b, trim="-") if isinstance(b, float) else str(b))
        elif b is not None:
            operands.append(_hns_file(folder, "b", b))
        options = flags(engine=engine, device=device, out=(out := Path(folder, "out.npy")))
        run(["hns", *options, "--", operation, *operands], db=db, hide=[f"{folder}/"])
        digits = np.asarray(np.load(out))
    return digits if np.ndim(a) == 2 else digits.astype(np.int64) @ _PLACES


def _saved(folder: str, name: str, array: AnyArray) -> str:
    np.save(path := f"{folder}/{name}.npy", np.ascontiguousarray(array))
    return path


def _hns_file(folder: str, name: str, values: Any) -> str:
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 4 and array.dtype.kind == "f":
        digits = converted(array, np.dtype("<f4"), name)
        if not np.array_equal(digits, array, equal_nan=True):
            raise InputError(f"{name} has a digit that float32 cannot hold.")
        return _saved(folder, name, digits)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise InputTypeError(
            f"{name} is {array.dtype} {array.shape}; give a row of integers, or float digits of shape (N, 4)."
        )
    digits = np.empty((len(array), 4), np.float32)
    rest = array.astype(np.uint64 if array.dtype.kind == "u" else np.int64)
    for place in range(3):
        rest, digits[:, place] = np.divmod(rest, rest.dtype.type(1000))
    digits[:, 3] = rest  # The engine refuses one that is large enough to be rounded.
    return _saved(folder, name, digits)
