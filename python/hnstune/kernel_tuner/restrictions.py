"""Kernel Tuner's restrictions, in all their forms, as a spec's conditions."""

import re
from typing import Any

from .. import tabulate
from ..errors import InputError, InputTypeError, UnsupportedError
from ..space import RULE_NAMES
from ..spec import Spec


def add_restrictions(spec: Spec, restrictions: Any) -> None:
    listed = restrictions if isinstance(restrictions, list | tuple) else [] if restrictions is None else [restrictions]
    for number, restriction in enumerate(listed):
        _add(spec, restriction, f"Restriction {number}")


def _add(spec: Spec, restriction: Any, what: str) -> None:
    function, *names = restriction if isinstance(restriction, tuple) and restriction else (restriction,)
    if type(function).__module__.split(".")[0] == "constraint":
        raise UnsupportedError(
            f"{what} is a {type(function).__name__} of python-constraint; give a string or a function."
        )
    if isinstance(function, str):
        _add_text(spec, function, what)
    elif not callable(function):
        raise InputTypeError(f"{what} is {function!r}; give a string or a function.")
    elif names:
        spec.add_condition(lambda config: function(*(config[name] for name in names[0])), what)
    else:
        spec.add_condition(tabulate.of_config(function, spec.space), what)


def _add_text(spec: Spec, text: str, what: str) -> None:
    def bare(match: re.Match[str]) -> str:
        return match[2] if match[2] in spec.space.values else match[0]

    rule = re.sub(r"""\b\w+\[\s*(['"])(\w+)\1\s*\]""", bare, text).strip()
    try:
        code = compile(rule, "<restriction>", "eval")
    except SyntaxError as error:
        raise InputError(f"{what}, {text!r}, is no expression: {error.msg}.") from None
    if re.search(r"(?<!\bmath)\.[A-Za-z_]{2}", rule):  # A spec's expressions have no attributes.
        read = [name for name in spec.space.values if re.search(rf"\b{name}\b", rule)]
        spec.add_condition(lambda config: eval(code, RULE_NAMES | {name: config[name] for name in read}), what)
    else:
        spec.conditions.append(rule)
        spec.space.restrict(rule)
