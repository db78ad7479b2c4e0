"""Turns a function of the configuration into a spec's expression, by calling it for all values of what it reads."""

import inspect
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError, InputTypeError
from .space import Config, Space, Value, plain

Function = Callable[[Any], Any]

MOST_CALLS = 250_000  # They take a second or two.
LONGEST_EXPRESSION = 60_000  # A spec's 64 KiB, less room for what is written around it.
LONGEST_CONDITIONS = 900_000  # A spec's 1 MiB, likewise.


class TooLargeError(InputError):
    """A function reads too many parameters to be written as a table."""


class _Choice(NamedTuple):
    name: str
    branches: "tuple[tuple[tuple[Value, ...], _Choice | str], ...]"


class _WatchedConfig(UserDict[str, Any]):
    """Notes the names that are read."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.data = config
        self.read: dict[str, None] = {}

    def __getitem__(self, name: str) -> Any:
        value = self.data[name]
        self.read[name] = None
        return value

    def copy(self) -> Any:
        return dict(self.items())

    def __deepcopy__(self, _: object) -> Any:
        return self.copy()

    def __or__(self, other: Any) -> Any:
        return self.copy() | other

    def __ror__(self, other: Any) -> Any:
        return other | self.copy()

    def __repr__(self) -> str:
        return repr(self.copy())

    __copy__ = copy


def of_config(function: Callable[..., Any], space: Space) -> Function:
    """`function` may take the configuration, some parameters by their names, or all of them in order."""
    kinds = inspect.Parameter
    taken = inspect.signature(function).parameters.values()
    required = [p.name for p in taken if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    named = [p.name for p in taken if p.name in space.values and p.kind != p.VAR_POSITIONAL]
    rest = {p.kind for p in taken}
    if set(required) <= set(named) and (required or kinds.VAR_POSITIONAL not in rest):
        names = list(space.values) if kinds.VAR_KEYWORD in rest else named
        return lambda config: function(**{name: config[name] for name in names})
    if len(required) == 1 and kinds.VAR_POSITIONAL not in rest:
        return function
    if len(required) == len(space.values) or kinds.VAR_POSITIONAL in rest:
        return lambda config: function(*(config[name] for name in space.values))
    unknown = next(name for name in required if name not in named)
    raise InputError(f"A function takes '{unknown}', which is no parameter; take their names, or one dict.")


def expression(function: Function, space: Space, what: str) -> str:
    """It is called only for configurations that the space allows, and gives None where the result does not matter."""

    def literal(config: Any) -> str | None:
        result = function(config)
        if result is not None and not isinstance(result, int | float | str | np.number | np.bool_):
            raise InputTypeError(f"{what} gave {result!r}, which is neither a number nor text.")
        return None if result is None else repr(plain(result))

    tree = _explore(literal, space, lambda fixed: next(space.configurations(fixed), None), what)
    if tree is None:
        raise InputError(f"{what} has no value: it returns None, or no configuration meets the conditions.")
    if len(text := _spell(tree)) > LONGEST_EXPRESSION:
        raise _too_large(what, f"its table has over {LONGEST_EXPRESSION:,} characters")
    return f"({text})" if isinstance(tree, _Choice) else text


def conditions(function: Function, space: Space, what: str) -> list[str]:
    """Expressions that all hold just where the function does. A division by zero counts as false."""

    def holds(config: Any) -> str:
        try:
            return str(bool(function(config)))
        except ZeroDivisionError:
            return "False"

    first = {name: next(iter(values)) for name, values in space.values.items()}
    parts = list(_split(_explore(holds, space, lambda fixed: first | fixed, what) or "True", ""))
    if sum(map(len, parts)) > LONGEST_CONDITIONS:
        raise _too_large(what, f"its table has over {LONGEST_CONDITIONS:,} characters")
    return parts


def _too_large(what: str, cause: str) -> TooLargeError:
    return TooLargeError(f"{what} is too large to tabulate, since {cause}; write it as a string, or split it up.")


def _explore(
    function: Callable[[Any], str | None], space: Space, complete: Callable[[Config], Config | None], what: str
) -> _Choice | str | None:
    calls = 0

    def visit(fixed: Config) -> _Choice | str | None:
        nonlocal calls
        if (config := complete(fixed)) is None:
            return None
        if (calls := calls + 1) > MOST_CALLS:
            raise _too_large(what, f"it reads over {MOST_CALLS:,} combinations of values")
        watched = _WatchedConfig(space.as_given(config))
        try:
            result = function(watched)
        except (TypeError, AssertionError):  # It may need a real dict, and then counts as reading all of it.
            result = function(watched.copy())
        return follow(fixed, config, [name for name in watched.read if name in config and name not in fixed], result)

    def follow(fixed: Config, config: Config, read: list[str], result: str | None) -> _Choice | str | None:
        """One call has answered for `config`. Each other value of a name that it read needs another."""
        if not read:
            return result
        name = read[0]
        groups: dict[_Choice | str, list[Value]] = {}
        for value in space.values[name]:
            narrower = fixed | {name: value}
            branch = follow(narrower, config, read[1:], result) if value == config[name] else visit(narrower)
            if branch is not None:
                groups.setdefault(branch, []).append(value)
        if len(groups) < 2:
            return next(iter(groups), None)
        return _Choice(name, tuple((tuple(values), branch) for branch, values in groups.items()))

    return visit({})


def _test(name: str, these: list[Any], others: list[Any]) -> str:
    if len(these) == 1:
        return f"{name}=={these[0]!r}"
    if len(others) == 1:
        return f"{name}!={others[0]!r}"
    if not any(isinstance(value, str) for value in these + others) and max(these) < min(others):
        return f"{name}<={max(these)!r}"
    return f"{name} in [{','.join(map(repr, these))}]"


def _halves(tree: _Choice) -> Mapping[str, _Choice | str]:
    """Each under its test. Halving keeps an expression shallow, however many values a parameter has."""
    middle = len(tree.branches) // 2
    halves = tree.branches[:middle], tree.branches[middle:]
    values = [[value for group, _ in half for value in group] for half in halves]
    return {
        _test(tree.name, values[side], values[1 - side]): half[0][1] if len(half) == 1 else _Choice(tree.name, half)
        for side, half in enumerate(halves)
    }


def _spell(tree: _Choice | str) -> str:
    if isinstance(tree, str):
        return tree
    (test, yes), (opposite, no) = _halves(tree).items()
    if {yes, no} == {"True", "False"}:
        return test if yes == "True" else opposite
    return f"{yes if isinstance(yes, str) else f'({_spell(yes)})'} if {test} else {_spell(no)}"


def _split(tree: _Choice | str, excuses: str) -> Iterator[str]:
    """A condition that is too long becomes one for each half, which the other half is excused from."""
    if tree == "True":
        return
    if len(text := _spell(tree)) + len(excuses) <= LONGEST_EXPRESSION or isinstance(tree, str):
        yield f"{excuses}({text})" if excuses else text
        return
    (test, yes), (opposite, no) = _halves(tree).items()
    yield from _split(yes, f"{excuses}{opposite} or ")
    yield from _split(no, f"{excuses}{test} or ")
