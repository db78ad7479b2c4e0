"""Kernel Tuner's sources and definitions as one file, in which what varies is chosen by #if."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import tabulate
from ..errors import InputError, InputTypeError, UnsupportedError
from ..spec import Spec, read_source

MOST_VARIANT_BYTES = 15 << 20  # A source's 16 MiB, less room for its headers.
#: As a -D option, one of these breaks the driver's own headers.
KEYWORDS = ("read_only", "write_only", "read_write")


def add_source(spec: Spec, given: Any, defines: Mapping[str, Any] | None) -> str:
    """Returns the file's text."""
    main, *headers = given if isinstance(given, list) and given else [given]
    for header in headers:
        if not isinstance(header, str | Path) or not Path(header).is_file():
            raise UnsupportedError("In a list as kernel_source, all but the first must be files that it includes.")
        spec.add_options([f'-I"{Path(header).absolute().parent}"'])
    text, folder = (_variants(spec, main, "kernel_source"), Path.cwd()) if callable(main) else read_source(main)
    if "__global__" in text or "kernel" not in text and "#" not in text:
        raise UnsupportedError("kernel_source is not OpenCL, and no other language is supported.")
    text = _without_zero_unrolling(text, spec)
    if defines is not None:
        text = _only_these_definitions(spec, text, defines) + "#line 1\n" + text
    for name in filter(spec.parameters.values.__contains__, KEYWORDS):
        text = re.sub(rf"\b{name}\b", f"hnstune_{name}", text)
        spec.add_options([f"-Dhnstune_{name}={{{name}}}"])
    spec.kernel["KernelFile"] = spec.add_source(text, folder)
    return text


def mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{re.escape(name)}\b", text) is not None


def _variants(spec: Spec, generate: Callable[[Any], Any], what: str) -> str:
    numbers: dict[str, int] = {}
    room = MOST_VARIANT_BYTES

    def number(config: Any) -> int:
        nonlocal room
        if not isinstance(text := generate(config), str):
            raise InputTypeError(f"The function for {what} must return text, not a {type(text).__name__}.")
        if text not in numbers and (room := room - len(text)) < 0:
            raise InputError(f"The function for {what} gives over {MOST_VARIANT_BYTES >> 20} MiB; tune fewer values.")
        return numbers.setdefault(text, len(numbers))

    choice = tabulate.expression(number, spec.space, f"The function for {what}")
    if len(numbers) == 1:
        return next(iter(numbers))
    macros = spec.kernel.setdefault("Defines", {})
    macros[macro := f"HNSTUNE_VARIANT_{len(macros)}"] = choice
    return "".join(f"#if {macro} == {index}\n#line 1\n{text}\n\n#endif\n" for text, index in numbers.items())


def _only_these_definitions(spec: Spec, text: str, defines: Mapping[str, Any]) -> str:
    """In a value that is text, a parameter's name stands for its value."""

    def definition(name: str, value: Any) -> Callable[[Any], str]:
        def line(config: Any) -> str:
            body = str(value(config) if callable(value) else value)
            if isinstance(value, str):
                body = re.sub(r"\w+", lambda word: str(config.get(word[0], word[0])), body)
            return f"#define {name} " + body.replace("\n", "\\\n") + "\n"

        if not name.isidentifier():
            raise InputError(f"The definition {name!r} needs a C name.")
        return line

    lines = "".join(_variants(spec, definition(*item), f"defines[{item[0]!r}]") for item in defines.items())
    passed = [name for name in (*spec.parameters.values, "kernel_tuner") if mentions(lines + text, name)]
    return "".join(f"#undef {name}\n" for name in passed) + lines


def _without_zero_unrolling(text: str, spec: Spec) -> str:
    """A factor of 0 leaves the choice to the compiler, but most refuse it in a pragma."""

    def guarded(pragma: re.Match[str]) -> str:
        may_be_zero = 0 in spec.parameters.values.get(pragma[1], ())
        return f"#if {pragma[1]}\n{pragma[0]}\n#endif" if may_be_zero else pragma[0]

    return re.sub(
        r"^[ \t]*#[ \t]*pragma[ \t]+unroll[ \t(]+(\w*loop_unroll_factor\w*)[ \t)]*", guarded, text, flags=re.M
    )
