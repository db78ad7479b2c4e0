"""Parameters with their values, as a spec spells them and as the user gave them."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CodeType
from typing import Any

import numpy as np

from .errors import InputError, InputTypeError

Value = bool | int | float | str
Config = dict[str, Value]

#: What Python sees of a rule's names, besides its built-ins.
RULE_NAMES = {name: getattr(math, name) for name in dir(math) if name != "pow"} | {"math": math, "np": np}


def plain(value: object) -> Value:
    """What is neither a number nor text reaches the kernel as its text."""
    value = value.item() if isinstance(value, np.generic) else value
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), str(value))


class Space:
    def __init__(self, params: Mapping[str, Iterable[Any]]) -> None:
        if not isinstance(params, Mapping):
            raise InputTypeError(f"The parameters must be a dict of names and lists, not a {type(params).__name__}.")
        self.values: dict[str, dict[Value, Any]] = {}
        self._rules: list[tuple[CodeType, set[str]]] = []
        for name, values in params.items():
            if not isinstance(name, str) or not name.isidentifier():
                raise InputError(f"The parameter {name!r} needs a C name.")
            if isinstance(values, str | bytes) or not isinstance(values, Iterable):
                raise InputTypeError(f"The parameter {name} needs a list of values, not {values!r}.")
            # The order of a set differs between processes, and the hash must not.
            ordered = sorted(values, key=plain) if isinstance(values, set | frozenset) else values
            self.values[name] = {plain(value): value for value in ordered}
            if not self.values[name]:
                raise InputError(f"The parameter {name} has no values.")

    def as_given(self, config: Mapping[str, Value]) -> dict[str, Any]:
        """In the user's order, and with the user's own objects."""
        return {name: values[config[name]] for name, values in self.values.items() if name in config}

    def restrict(self, rule: str) -> None:
        """`rule` is Python, and comes from the caller's own program."""
        code = compile(rule, "<restriction>", "eval")
        self._rules.append((code, names_in(code) & self.values.keys()))

    def restrict_if_plain(self, expression: str) -> None:
        """A spec's expression is Python too, unless it is faulty or reads what only the engine knows."""
        with suppress(SyntaxError, ValueError):
            if names_in(compile(expression, "", "eval")) <= self.values.keys() | {"min", "max", "abs"}:
                self.restrict(expression)

    def configurations(self, fixed: Mapping[str, Value] | None = None) -> Iterator[Config]:
        """Those that the rules allow, and that have the `fixed` values."""
        config = dict(fixed or {})
        names = [name for name in self.values if name not in config]
        ruled = [name for name in names if any(name in read for _, read in self._rules)]
        free = [name for name in names if name not in ruled]
        # Each rule is tested as soon as all that it reads has a value.
        due: list[list[CodeType]] = [[] for _ in range(len(ruled) + 1)]
        for code, read in self._rules:
            due[max((ruled.index(name) + 1 for name in read - config.keys()), default=0)].append(code)
        scope: dict[str, Any] = RULE_NAMES | config

        def walk(depth: int) -> Iterator[Config]:
            if not all(_holds(code, scope) for code in due[depth]):
                return
            if depth == len(ruled):
                for values in itertools.product(*(self.values[name] for name in free)):
                    yield config | dict(zip(free, values, strict=True))
                return
            for value in self.values[ruled[depth]]:
                config[ruled[depth]] = scope[ruled[depth]] = value
                yield from walk(depth + 1)

        return walk(0)


def names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _holds(code: CodeType, scope: dict[str, Any]) -> bool:
    try:
        return bool(eval(code, scope))
    except ZeroDivisionError:
        return False
    except NameError as error:
        raise InputError(f"A restriction reads {error.name}, which is no parameter.") from None
