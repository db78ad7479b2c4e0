"""Reads a kernel's arguments from its source, where no macro hides them. The engine holds them against the compiler."""

import re
from typing import NamedTuple

from .dtypes import C_TYPES

_COMMENT_OR_ATTRIBUTE = re.compile(r"//[^\n]*|/\*.*?\*/|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", re.DOTALL)
_QUALIFIERS = {"const", "volatile", "restrict", "private", "signed"}


class Declared(NamedTuple):
    name: str
    is_pointer: bool = False
    access: str = "read_write"
    dtype: str | None = None  # of a scalar of a built-in type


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
        is_const = words.count("*") == 1 and bool({"const", "constant"} & set(words[: words.index("*")]))
        return Declared(name, True, "read" if is_const else "read_write")
    if any(re.fullmatch(r"image[123]d_t", word) for word in words):
        known = {"write_only": "write", "read_write": "read_write", "read_only": "read"}
        return Declared(name, access="read" if len(words) == 1 else known.get(words[0], "read_write"))
    kind = "".join(word for word in words if word not in _QUALIFIERS).replace("unsigned", "u")
    return Declared(name if words else "", dtype=C_TYPES.get("uint" if kind == "u" else kind))
