"""Reads a kernel's arguments from its source, where no macro hides them. The engine holds them against the compiler."""

import re
from typing import Any, NamedTuple

import numpy as np

from .dtypes import C_TYPES
from .errors import InputTypeError

_COMMENT_OR_ATTRIBUTE = re.compile(r"//[^\n]*|/\*.*?\*/|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", re.DOTALL)
_LANES = re.compile(r"(?<=[a-z])([2348]|16)$")
_QUALIFIERS = {"const", "volatile", "restrict", "private", "global", "constant", "local", "signed"}


class Declared(NamedTuple):
    name: str
    is_pointer: bool = False
    access: str = "read_write"
    dtype: str | None = None  # of a built-in scalar type, or of the numbers or lanes that a pointer points to
    is_volatile: bool = False
    has_lanes: bool = False

    def require_fit(self, given: np.dtype[Any], what: str) -> None:
        """Of an array of plain numbers. Signedness may differ, vectors take bytes, and atomics and halves integers."""
        if self.dtype is None or given.kind not in "biuf":
            return
        taken = np.dtype(self.dtype)
        is_loose = taken.itemsize == 1 or given.itemsize == taken.itemsize == 2
        if (
            is_loose
            or (self.has_lanes and given.itemsize == 1)
            or (self.is_volatile and given.itemsize == taken.itemsize)
        ):
            return
        if (given.itemsize, given.kind == "f") != (taken.itemsize, taken.kind == "f"):
            raise InputTypeError(f"{what} has the dtype {given}, but the kernel takes {taken}; convert it with astype.")


def declared_arguments(source: str, kernel: str) -> list[Declared] | None:
    """None unless every definition of the kernel is plain, and they agree."""
    code = _COMMENT_OR_ATTRIBUTE.sub(" ", source)
    lists = re.findall(rf"\bvoid\s+{re.escape(kernel)}\s*\(([^{{;]*)\)\s*\{{", code)
    if not lists or any(re.search(r"[^\w\s,*]", text) for text in lists):
        return None
    first, *others = ([_declared(argument) for argument in text.split(",")] for text in lists)
    names = {argument.name for argument in first}
    return first if all(other == first for other in others) and len(names - {""}) == len(first) else None


def _declared(text: str) -> Declared:
    *before, name = re.findall(r"\w+|\*", text) or [""]
    words = [word.removeprefix("__") for word in before]
    if "*" in words:
        target = words[: words.index("*")]
        is_const = words.count("*") == 1 and bool({"const", "constant"} & set(target))
        lane = [_LANES.sub("", word) for word in target]
        access = "read" if is_const else "read_write"
        return Declared(name, True, access, _dtype(lane), "volatile" in words, lane != target)
    if any(re.fullmatch(r"image[123]d_t", word) for word in words):
        known = {"write_only": "write", "read_write": "read_write", "read_only": "read"}
        return Declared(name, access="read" if len(words) == 1 else known.get(words[0], "read_write"))
    return Declared(name if words else "", dtype=_dtype(words))


def _dtype(words: list[str]) -> str | None:
    kind = "".join(word for word in words if word not in _QUALIFIERS).replace("unsigned", "u")
    return C_TYPES.get("uint" if kind == "u" else kind)
