"""Hamming and Tanimoto search, on arrays or files."""

import os
import tempfile
import threading
import weakref
from contextlib import ExitStack, closing
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dtypes import AnyArray
from .engine import FileName, Link, flags, run
from .errors import Error, InputError, InputTypeError, error_for, warn
from .jobs import Engine, as_bits, saved

if TYPE_CHECKING:
    from typing_extensions import Unpack

Vectors = ArrayLike | FileName
Metric = Literal["hamming", "tanimoto"]


class Options(TypedDict, total=False):
    """As the command's options of these names."""

    ids: bool
    bit_order: Literal["big", "little"]
    format: Literal["hex", "decimal", "packed"]
    column: int
    engine: Engine
    device: int | str | None
    db: FileName | None


def search(
    vectors: Vectors,
    queries: Vectors | None = None,
    *,
    metric: Metric | None = None,
    top: int | None = None,
    radius: int | None = None,
    threshold: float | None = None,
    **options: "Unpack[Options]",
) -> AnyArray:
    """Records of `query`, `index`, and `distance` or `similarity`. Without queries, the set against itself."""
    with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
        limits = _limits(top, radius, threshold)
        return _records(_run(folder, "out.npz", vectors, queries, flags(metric=metric, **limits), options))


def hamming(
    vectors: Vectors,
    queries: Vectors | None = None,
    *,
    top: int | None = None,
    radius: int | None = None,
    **options: "Unpack[Options]",
) -> NDArray[np.int64]:
    """Rows of query, index and distance."""
    with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
        limits = flags(**_limits(top, radius, None))
        return np.asarray(np.load(_run(folder, "out.npy", vectors, queries, limits, options)))


class VectorSet:
    """A set that stays on the device between searches, until it is closed. One that has no room there streams."""

    def __init__(self, vectors: Vectors, *, metric: Metric = "hamming", **options: "Unpack[Options]") -> None:
        self._turn = threading.Lock()
        self._packed = options.get("format") == "packed"
        with ExitStack() as stack:
            self._folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hnstune-"))
            file, self._bits = _file(self._folder, "vectors", vectors, self._packed)
            arguments = ["hamming", *flags(resident=True, metric=metric), *_flags(options), "--", file]
            self._link = stack.enter_context(closing(Link(arguments, options.get("db"), [f"{self._folder}/"])))
            self._close = weakref.finalize(self, _close_in, os.getpid(), stack.pop_all())
        self._await()

    def search(
        self,
        queries: Vectors | None = None,
        *,
        top: int | None = None,
        radius: int | None = None,
        threshold: float | None = None,
    ) -> AnyArray:
        """As `hnstune.search`."""
        with self._turn:
            if not self._close.alive:
                raise InputError("The set is closed; make a new one.")
            request = {name: value for name, value in _limits(top, radius, threshold).items() if value is not None}
            file = ""
            if queries is not None:
                file, bits = _file(self._folder, "queries", queries, self._packed)
                _require_alike(self._bits, bits)
            out = Path(self._folder, "out.npz")
            self._link.send({**request, "queries": file, "out": str(out)})
            self._await()
            return _records(out)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> "VectorSet":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await(self) -> None:
        """Bad input leaves the set as it was. Anything else, such as a Ctrl-C, closes it."""
        notes: list[str] = []
        try:
            with closing(self._link.events(None, notes.append)) as events:
                ready = next(events, None)
            if ready is None:
                raise Error("hnstune has ended.")
        except BaseException:
            self.close()
            raise
        for note in notes:
            warn(note)
        if "refusal" in ready:
            raise error_for(2, self._link.tidy(ready["refusal"]))


def _close_in(process: int, stack: ExitStack) -> None:
    if os.getpid() == process:  # A fork's copy leaves the set to its parent.
        stack.close()


def _run(
    folder: str, name: str, vectors: Vectors, queries: Vectors | None, limits: list[str], options: Options
) -> Path:
    sides = {"vectors": vectors} if queries is None else {"vectors": vectors, "queries": queries}
    packed = options.get("format") == "packed"
    files, bits = zip(*(_file(folder, side, given, packed) for side, given in sides.items()), strict=True)
    _require_alike(bits[0], bits[-1])
    out = Path(folder, name)
    run(
        ["hamming", *limits, *_flags(options), *flags(out=out), "--", *files], db=options.get("db"), hide=[f"{folder}/"]
    )
    return out


def _flags(options: Options) -> list[str]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise InputTypeError(f"A search has no option {min(unknown)}.")
    return flags(**{name: value for name, value in options.items() if name != "db"})


def _limits(top: object, radius: object, threshold: object) -> dict[str, float | None]:
    if not (isinstance(top, Integral | None) and isinstance(radius, Integral | None)):
        raise InputTypeError("`top` and `radius` must be integers.")
    if not isinstance(threshold, Real | None):
        raise InputTypeError("`threshold` must be a number.")
    if (top is not None and int(top) < 1) or (radius is not None and int(radius) < 0):
        raise InputError("`top` must be at least 1, and `radius` at least 0.")
    if threshold is not None and not 0 <= float(threshold) <= 1:
        raise InputError(f"`threshold` must be from 0 to 1, not {threshold}.")
    return {
        "top": None if top is None else min(int(top), 2**62),
        "radius": None if radius is None else min(int(radius), 2**62),
        "threshold": None
        if threshold is None
        else float(str(threshold) if isinstance(threshold, np.floating) else threshold),
    }


def _file(folder: str, name: str, given: Vectors, packed: bool) -> tuple[str, int | None]:
    """Its path, and the bits of a vector where they were given one by one."""
    if isinstance(given, str | os.PathLike):
        return os.path.abspath(given), None
    array = np.asarray(given)
    if array.dtype.kind == "U":  # Hashes, as a file has them.
        (path := Path(folder, f"{name}.txt")).write_text("\n".join(array.ravel()))
        return str(path), None
    is_integer = array.dtype.kind in "iu"
    if array.dtype == np.uint8 or (is_integer and (packed or array.min(initial=0) < 0 or array.max(initial=0) > 1)):
        return saved(folder, name, array), None
    bits = np.atleast_2d(as_bits(array, f"The {name}"))
    return saved(folder, name, np.packbits(bits, axis=-1)), bits.shape[-1]


def _require_alike(set_bits: int | None, query_bits: int | None) -> None:
    if set_bits is not None and query_bits is not None and set_bits != query_bits:
        raise InputError(
            f"The vectors and the queries must be rows of equally many bits, not {set_bits} and {query_bits}."
        )


def _records(path: Path) -> AnyArray:
    with np.load(path) as file:
        columns = {name: file[name] for name in file.files}
    records = np.empty(len(columns["query"]), [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        records[name] = column
    return records
