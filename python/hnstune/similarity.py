"""Hamming and Tanimoto search, on arrays or files."""

import os
import re
import tempfile
import threading
import weakref
from collections.abc import Iterator, ValuesView
from contextlib import ExitStack, closing
from numbers import Integral, Number, Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dtypes import AnyArray
from .engine import FileName, Link, flags, run
from .errors import Error, InputError, InputTypeError, error_for, warn
from .jobs import Engine

if TYPE_CHECKING:
    from typing_extensions import Unpack

Vectors = ArrayLike | FileName
Metric = Literal["hamming", "tanimoto"]

_HASH = r"\s*(?:0[xX])?([0-9a-fA-F]+)\s*"


class Options(TypedDict, total=False):
    """As the command's options of these names."""

    ids: bool
    bit_order: Literal["big", "little"]
    format: Literal["hex", "decimal", "packed"]
    column: int
    id_column: str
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
        self._turn, self._options = threading.Lock(), options
        with ExitStack() as stack:
            self._folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hnstune-"))
            file = _file(self._folder, "the set", vectors, options)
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
            file = "" if queries is None else _file(self._folder, "the batch of queries", queries, self._options)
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
    sides = {"the set": vectors} if queries is None else {"the set": vectors, "the batch of queries": queries}
    files = [_file(folder, side, given, options) for side, given in sides.items()]
    out = Path(folder, name)
    run(
        ["hamming", *limits, *_flags(options), *flags(out=out), "--", *files], db=options.get("db"), hide=[f"{folder}/"]
    )
    return out


def _flags(options: Options) -> list[str]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise InputTypeError(f"A search has no option {min(unknown)}.")
    if not isinstance(options.get("ids", False), bool):
        raise InputTypeError("`ids` is True for those of a file; look your own up by the results' `index`.")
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


def _file(folder: str, name: str, given: Vectors, options: Options) -> str:
    """The program's messages call a temporary one by its name."""
    if isinstance(given, str | os.PathLike):
        if re.fullmatch(_HASH, path := os.fspath(given)) and not os.path.exists(path):
            raise InputError(f"There is no file {path}; if that is a hash, put it in a list.")
        return os.path.abspath(path)
    array = _array(name, list(given) if isinstance(given, Iterator | ValuesView) else given)
    if array.dtype.kind == "U" and options.get("format") == "decimal":
        array = _array(name, [int(digits) for digits in _digits(name, array, r"\s*(-?[0-9]+)\s*", "decimal")])
    with Path(folder, name).open("wb") as file:
        if array.dtype.kind == "U":
            file.write(_hash_lines(name, array, options).encode())
        elif array.dtype.kind in "biuf":
            np.save(file, np.ascontiguousarray(array))
        else:
            raise InputTypeError(f"Give {name} as a file, an array of bits or packed integers, or hexadecimal hashes.")
    return file.name


def _stacked(name: str, given: ArrayLike) -> AnyArray:
    try:
        return np.asarray(given)
    except ValueError:
        raise InputError(f"The vectors of {name} differ in length, or one is missing.") from None


def _array(name: str, given: ArrayLike) -> AnyArray:
    array = _stacked(name, given)
    if array.shape == (0,):
        raise InputError(f"There is no vector in {name}.")
    items = np.asarray(given if array.ndim == 1 and array.dtype.kind in "Of" else [], object)
    if len(items) > 0 and all(isinstance(item, Integral) for item in items):
        if not all(-(2**63) <= int(item) < 2**64 for item in items):
            raise InputError(f"In {name}, an integer has over 64 bits; give such hashes in hexadecimal.")
        # NumPy rounds a list with large ones to floats.
        return np.array([int(item) % 2**64 for item in items], np.uint64)
    if array.dtype.kind == "O":
        array = _stacked(name, array.tolist())
    if array.dtype.kind == "O" and not any(isinstance(item, Number) for item in array.flat):
        texts = [str(item) for item in array.flat]  # The hashes of imagehash print in hexadecimal.
        hashes = [f"0x{text}" if re.fullmatch(_HASH, text) else text for text in texts]
        return array if hashes == texts else np.array(hashes)
    return array


def _digits(name: str, hashes: AnyArray, pattern: str, kind: str) -> Iterator[str]:
    """A file may have titles and empty rows, but in a list every item has a position."""
    for position, item in enumerate(hashes.flat):
        if not (found := re.fullmatch(pattern, item)):
            raise InputError(f"In {name}, item {position}, {str(item)!r}, is no {kind} hash.")
        yield found[1]


def _hash_lines(name: str, hashes: AnyArray, options: Options) -> str:
    """With no letter among them, the program decides as for a file whether they are bits, hashes or unclear."""
    digits = list(_digits(name, hashes, _HASH, "hexadecimal"))
    if options.get("format") == "hex" or not all(item.strip().isdigit() for item in hashes.flat):
        return "".join(f"0x{item}\n" for item in digits)
    if len(set(map(len, digits))) > 1:
        raise InputError(f'The strings of {name} differ in length; pad them, or give format="decimal".')
    return "".join(f"{item}\n" for item in digits)


def _records(path: Path) -> AnyArray:
    with np.load(path) as file:
        columns = {name: file[name] for name in file.files}
    records = np.empty(len(columns["query"]), [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        records[name] = column
    return records
