"""Lookups for PyOpenCL applications, through libhnstune. Only this module puts OpenCL into the interpreter."""

import ctypes
import functools
import json
import os
import re
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

import numpy as np

from . import engine
from .dtypes import converted, device_type, packed
from .engine import FileName, Size
from .errors import InputError, InputTypeError, error_for, warn
from .queries import Scenario
from .signature import Declared, declared_arguments
from .spec import read_source

_SCENARIOS = ("resident", "roundtrip")


class _Settings(ctypes.Structure):
    """The start of hnstune_settings."""

    _fields_ = (
        *(("match", c_int), ("match_name", c_char_p), ("source", c_char_p), ("entry", c_char_p), ("options", c_char_p)),
        *(("dimensions", c_uint), ("global_size", POINTER(c_size_t)), ("local_size", POINTER(c_size_t))),
        *(("local_bytes", c_size_t), ("buffers", c_char_p), ("buffer_flags", c_uint64), ("in_place", c_int)),
        *(("weak_check", c_int), ("program_count", c_size_t), ("programs", c_void_p), ("memory_count", c_size_t)),
        *(("memory", c_void_p), ("step_count", c_size_t), ("steps", c_void_p), ("checked_size_count", c_size_t)),
        ("checked_sizes", POINTER(c_char_p)),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(engine.program().with_name("libhnstune.so.1")))
    library.hnstune_error.restype = library.hnstune_config.restype = c_char_p
    return library


def _call(function: str, *arguments: object) -> None:
    if status := getattr(_library(), function)(*arguments):
        raise error_for(status, _library().hnstune_error().decode(errors="replace"))


def _handle(thing: Any, *kinds: str) -> c_void_p:
    """The library would crash on a handle of another kind."""
    if not any(kind.__name__ in kinds for kind in type(thing).__mro__) or not hasattr(thing, "int_ptr"):
        raise InputTypeError(f"Expected a PyOpenCL {kinds[0]}, not a {type(thing).__name__}.")
    return c_void_p(thing.int_ptr)


class Run:
    """A winner's whole plan, built for one queue."""

    def __init__(self, handle: c_void_p, declared: Sequence[Declared], sizes: Mapping[str, int]) -> None:
        self._handle, self._sizes = handle, sizes
        self._declared = {argument.name: argument for argument in declared}
        weakref.finalize(self, _library().hnstune_release, handle)

    def set(self, **arguments: Any) -> "Run":
        """Passes buffers, images, pyopencl.array's arrays and NumPy scalars by name. Other scalars stay as tuned."""
        for name, value in arguments.items():
            declared = self._declared.get(name, Declared(name))
            if isinstance(value, int | np.integer) and value > self._sizes.get(name, value):
                warn(f"The launch is for {name} = {self._sizes[name]}, not {value}; look up the size that you run.")
            if declared.dtype and not declared.is_pointer and isinstance(value, int | float | np.number):
                value = converted(value, np.dtype(declared.dtype), name)
            if hasattr(value, "base_data"):
                declared.require_fit(value.dtype, name)
            if isinstance(value, np.generic | np.ndarray) and not value.ndim:
                raw = packed(np.asarray(value), device_type(value.dtype, name).dtype).tobytes()
            elif isinstance(value, int | float) and self._declared and name not in self._declared:
                raise InputError(f"The kernel's signature has no argument {name}; it has {', '.join(self._declared)}.")
            elif isinstance(value, int | float | np.ndarray):
                raise InputTypeError(
                    f"{name} is a {type(value).__name__}; give a buffer, or a NumPy scalar of its type."
                )
            elif hasattr(value, "base_data") and (value.offset or not value.flags.forc):
                raise InputError(f"{name} is a view into a buffer; give a whole contiguous array.")
            elif hasattr(value, "base_data") and not value.flags.c_contiguous:
                raise InputError(f"{name} is in Fortran order; give it in C order, or its `data` if that is meant.")
            else:
                raw = bytes(_handle(getattr(value, "base_data", value), "Buffer", "MemoryObjectHolder", "PooledBuffer"))
            _call("hnstune_set", self._handle, name.encode(), c_size_t(len(raw)), raw)
        return self

    def enqueue(self, wait_for: Sequence[Any] = ()) -> Any:
        """Returns a pyopencl.Event for the last step."""
        import pyopencl

        events = (c_void_p * len(wait_for))(*(_handle(event, "Event") for event in wait_for))
        done = c_void_p()
        _call("hnstune_enqueue", self._handle, c_uint(len(events)), events if wait_for else None, byref(done))
        return pyopencl.Event.from_int_ptr(done.value or 0, retain=False)


class Settings:
    """The answer of a lookup. The launch is that of the plan's main kernel."""

    def __init__(self, handle: c_void_p, sizes: Mapping[str, int]) -> None:
        self._handle, self._sizes = handle, sizes
        weakref.finalize(self, _library().hnstune_free, handle)
        found = ctypes.cast(handle, POINTER(_Settings)).contents
        self.config: dict[str, Any] = json.loads(_library().hnstune_config(handle))
        self.match: str = found.match_name.decode()
        self.entry: str = found.entry.decode()
        self.options: str = found.options.decode()
        self.global_size: tuple[int, ...] = tuple(found.global_size[: found.dimensions])
        self.local_size: tuple[int, ...] | None = (
            tuple(found.local_size[: found.dimensions]) if found.local_size else None
        )
        self._is_one_step = found.step_count == 1  # Else names need not be those of the signature.
        self.weak_check = bool(found.weak_check)
        self.checked_sizes: list[str] = [size.decode() for size in found.checked_sizes[: found.checked_size_count]]

    def build(self, queue: Any, *sources: FileName, options: str = "") -> Run:
        """`sources` are the texts or files that were tuned; a built-in kernel needs none."""
        given = [read_source(one)[0] for one in sources]
        texts = (c_char_p * len(given))(*(text.encode(errors="surrogateescape") for text in given))
        run, handle = c_void_p(), _handle(queue, "CommandQueue")
        _call("hnstune_build", self._handle, handle, c_size_t(len(texts)), texts, options.encode(), byref(run))
        declared = declared_arguments("\n".join(given), self.entry) if self._is_one_step else None
        return Run(run, declared or [], self._sizes)

    def __repr__(self) -> str:
        return f"Settings(match={self.match!r}, config={self.config!r})"


class Store:
    """A database, an exported file or a folder of them, read once. Without a path it is the command's own database."""

    def __init__(self, path: FileName | None = None) -> None:
        self._handle = c_void_p()
        _call("hnstune_open", os.fsencode(path) if path else None, byref(self._handle))
        weakref.finalize(self, _library().hnstune_close, self._handle)

    def lookup(
        self, device: Any, kernel: str, size: Size | None = None, *, scenario: Scenario = "resident"
    ) -> Settings:
        if scenario not in _SCENARIOS:
            raise InputError(f"There is no scenario {scenario!r}; choose from {', '.join(_SCENARIOS)}.")
        sizes = engine.size_text(size) or ""
        question = kernel.encode(), sizes.encode(), _SCENARIOS.index(scenario)
        _call("hnstune_lookup", self._handle, _handle(device, "Device"), *question, byref(found := c_void_p()))
        return Settings(found, {name: int(number) for name, number in re.findall(r"(\w+)=(\d+)\b", sizes)})


def lookup(
    device: Any, kernel: str, size: Size | None = None, *, scenario: Scenario = "resident", db: FileName | None = None
) -> Settings:
    """The stored settings for a pyopencl.Device. It reads the store each time; keep a Store to ask often."""
    return Store(db).lookup(device, kernel, size, scenario=scenario)
