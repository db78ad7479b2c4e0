"""A digest of a checking function and all that it refers to, so that a changed one never reuses stored verdicts."""

import dis
import hashlib
import importlib.util
import site
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .space import names_in

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def fingerprint(*things: object) -> str:
    """What cannot be looked into gives a new digest each time."""
    digest = hashlib.sha256(sys.version.encode())
    seen: dict[int, tuple[int, object]] = {}  # Keeping each object keeps its id its own.

    def add(thing: Any) -> None:
        if thing is None or thing is ... or type(thing) in (bool, int, float, complex, str, bytes):
            digest.update(ascii(thing).encode() + b",")
        elif isinstance(thing, np.ndarray) and type(thing) is np.ndarray and not thing.dtype.hasobject:
            add(f"{thing.dtype} {thing.shape}")
            digest.update(np.ascontiguousarray(thing).reshape(-1).view(np.uint8).data)
        elif id(thing) in seen:
            add(seen[id(thing)][0])
        else:
            if not isinstance(thing, tuple):  # Whether equal tuples are one object is the compiler's choice.
                seen[id(thing)] = len(seen), thing
            digest.update(f"{type(thing).__name__}(".encode())
            for part in _parts(thing):
                add(part)
            digest.update(b")")

    try:
        add(things)
    except Exception:
        return uuid.uuid4().hex
    return digest.hexdigest()[:32]


def _installed_version(module: str) -> str | None:
    """None for the user's own code, which may change at any time."""
    package = sys.modules.get(module.split(".")[0])
    file = getattr(package, "__file__", None) or ""
    is_installed = module in sys.builtin_module_names or (module != "__main__" and file.startswith(_INSTALLED))
    return str(getattr(package, "__version__", "")) if is_installed else None


def _members(scope: dict[str, Any], names: set[str], passed: tuple[object, ...] = ()) -> Iterator[Any]:
    """Those that code with these names can reach, through the user's own modules too."""
    for name in sorted(names & scope.keys()):
        yield name
        yield (member := scope[name])
        if isinstance(member, ModuleType) and member not in passed and _installed_version(member.__name__) is None:
            yield from _members(vars(member), names, (*passed, member))


def _refuse_own_imports(code: CodeType) -> None:
    """A module of the user's that is imported within a function may not even be loaded yet."""
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            _refuse_own_imports(step.argval)
        elif step.opname == "IMPORT_NAME":
            found = importlib.util.find_spec(step.argval.split(".")[0])
            if not found or (found.has_location and not str(found.origin).startswith(_INSTALLED)) or not found.origin:
                raise LookupError(step.argval)


def _parts(thing: Any) -> Iterator[Any]:
    if type(thing) in (list, tuple):
        yield from thing
    elif type(thing) in (set, frozenset):
        yield from sorted(map(fingerprint, thing))
    elif type(thing) is dict:
        yield from thing.items()
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames, thing.co_argcount)
    elif isinstance(thing, ModuleType):
        yield from (thing.__name__, version := _installed_version(thing.__name__))
        if version is None and getattr(thing, "__file__", None):
            yield Path(str(thing.__file__)).read_bytes()
    elif isinstance(thing, FunctionType):
        code, version = thing.__code__, _installed_version(thing.__globals__.get("__name__", ""))
        closure = dict(zip(code.co_freevars, (cell.cell_contents for cell in thing.__closure__ or ()), strict=True))
        yield from (code, version, thing.__defaults__, thing.__kwdefaults__, vars(thing))
        if version is None:
            _refuse_own_imports(code)
        yield from _members((thing.__globals__ if version is None else {}) | closure, names_in(code) | closure.keys())
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, staticmethod | classmethod | property):
        yield thing.fget if isinstance(thing, property) else thing.__func__
    elif isinstance(thing, type):
        yield from (thing.__module__, thing.__qualname__, version := _installed_version(thing.__module__))
        if version is None:
            yield thing.__bases__
            yield {name: member for name, member in vars(thing).items() if callable(member) or name[:2] != "__"}
    elif isinstance(thing, np.ufunc):
        yield thing.__name__
    elif isinstance(reduced := thing.__reduce_ex__(4), str):  # as pickle sees it
        yield from (reduced, getattr(thing, "__wrapped__", None))
    else:
        yield from (list(part) if isinstance(part, Iterator) else part for part in reduced)
