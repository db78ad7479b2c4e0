"""hnstune.tune: tunes a kernel on NumPy's data."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

import numpy as np

from . import engine, tabulate
from .arguments import Rule
from .data import Arguments, Data, Expected, Outputs
from .engine import FileName, Json
from .errors import InputError, InputTypeError
from .fingerprint import fingerprint
from .queries import warning_of_lost_sizes
from .results import Family, Result, stored_result
from .signature import declared_arguments
from .spec import Spec, read_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

Args = Arguments | Callable[..., Arguments]
Params = Mapping[str, Any]
Condition = str | Callable[..., Any]
Sizes = Mapping[str, int]


class KernelOptions(TypedDict, total=False):
    """What runs. `launches` are a spec's steps."""

    global_size: Rule | Sequence[Rule]
    local_size: Rule | Sequence[Rule] | None
    launches: Sequence[Json] | None
    conditions: Condition | Sequence[Condition] | None
    default: Mapping[str, Any] | None
    defines: Mapping[str, Rule] | None
    options: str | Sequence[str] | None
    name: str | None
    operations: int | float | str | None
    unit: str | None
    bytes: int | str | None
    arithmetic: Mapping[str, int | str] | None


class CheckOptions(TypedDict, total=False):
    """What is right. `reference` is a kernel's name, or a spec's ReferenceKernel."""

    expected: Expected | Callable[..., Expected] | None
    reference: str | Json | None
    check: Callable[[Outputs], bool | np.bool_] | None
    atol: float | None
    rtol: float | None
    equal_nan: bool


class SearchOptions(TypedDict, total=False):
    """As the options of `hnstune tune`."""

    device: int | str | None
    budget: float | None
    max_trials: int | None
    strategy: Literal["model", "random", "exhaustive"] | None
    seed: int | None
    timeout: float | None
    samples: int | None
    force: bool


class Options(KernelOptions, CheckOptions, SearchOptions, total=False):
    db: FileName | None
    progress: bool | None


_SPEC_KEYS = {
    **{"global_size": "GlobalSize", "local_size": "LocalSize", "launches": "Launches", "defines": "Defines"},
    **{"operations": "Operations", "unit": "Unit", "bytes": "Bytes", "arithmetic": "Arithmetic"},
}


@overload
def tune(
    source: FileName, kernel: str, args: Args, params: Params, *, sizes: Sizes | None = None, **options: Unpack[Options]
) -> Result: ...


@overload
def tune(
    source: FileName, kernel: str, args: Args, params: Params, *, sizes: list[Any], **options: Unpack[Options]
) -> Family: ...


def tune(
    source: FileName, kernel: str, args: Args, params: Params, *, sizes: Any = None, **options: Unpack[Options]
) -> Result | Family:
    """Finds the fastest configuration of `params` that gives the right result, and stores it.

    `source` is the kernel's text or its file. `args` is a list or a dict of NumPy arrays and scalars, or a function
    that makes one from the `sizes`, of which a list is tuned as a family.

    What runs: global_size, local_size, launches, conditions, default, defines, options, name.
    What it does: operations, unit, bytes, arithmetic.
    What is right: expected, reference, check, atol, rtol, equal_nan.
    The search: device, budget, max_trials, strategy, seed, timeout, samples, force, db, progress.
    """
    _refuse_bad_options(options)
    family = [] if sizes is None else [sizes] if isinstance(sizes, Mapping) else sizes
    if sizes is not None and not (family and all(isinstance(size, Mapping) for size in family)):
        raise InputTypeError('`sizes` must be a dict such as {"n": 4096}, or a list of them.')
    spec = Spec(options.get("name") or kernel, params, family)
    text, folder = read_source(source)
    spec.kernel |= {"KernelName": kernel, "KernelFile": spec.add_source(text, folder)}
    _describe_run(spec, options)
    declared = None if options.get("launches") else declared_arguments(text, kernel)
    data = Data(spec, _at_each_size(args, spec, "args"), declared)
    judge = _describe_check(spec, data, options)

    flags = engine.flags(**{key: value for key, value in options.items() if key in SearchOptions.__annotations__})
    with warning_of_lost_sizes(spec, options.get("device"), options.get("db")):
        printed = spec.run("tune", flags, db=options.get("db"), progress=options.get("progress"), judge=judge)
    results = [stored_result(found, options.get("db"), spec) for found in printed["results"]]
    if sizes is None or isinstance(sizes, Mapping):
        return results[0]
    return Family(results, [fewest for each in printed["families"] for fewest in each["fewest"]])


def _refuse_bad_options(options: Options) -> None:
    known = Options.__annotations__
    if unknown := options.keys() - known.keys():
        meant = {"restrictions": "conditions", "answer": "expected", "verify": "check"}.get(min(unknown), min(unknown))
        hint = "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(meant, known, 1))
        raise InputTypeError(f"tune() has no option {min(unknown)}{hint or '.'}")
    if options.get("global_size") is None and not options.get("launches"):
        raise InputTypeError("tune() needs a global_size, or launches.")
    if str(options.get("device")).lower() == "all":
        raise InputError("tune() takes one device; call it for each of probe().")


def _at_each_size(given: Any, spec: Spec, what: str) -> list[Any]:
    if callable(given):
        return [given(**size) for size in spec.sizes]
    if len(spec.sizes) > 1:
        raise InputTypeError(f"In a family, `{what}` must be a function of the sizes, such as lambda n: ...")
    return [given]


def _describe_run(spec: Spec, options: Options) -> None:
    conditions = options.get("conditions") or []
    for number, condition in enumerate(
        [conditions] if isinstance(conditions, str) or callable(conditions) else conditions
    ):
        if isinstance(condition, str):
            spec.conditions.append(condition)
            spec.space.restrict_if_plain(condition)
        elif callable(condition):
            spec.add_condition(tabulate.of_config(condition, spec.space), f"Condition {number}")
        else:
            raise InputTypeError(f"Condition {number} is {condition!r}; give a string or a function.")
    spec.defaults = options.get("default") or {}
    spec.add_options(options.get("options") or [])
    spec.kernel |= spec.encode({key: options.get(option) for option, key in _SPEC_KEYS.items()})


def _describe_check(spec: Spec, data: Data, options: Options) -> Callable[[Json], str] | None:
    expected, reference, check = options.get("expected"), options.get("reference"), options.get("check")
    if isinstance(reference, str):
        reference = {"KernelName": reference, "GlobalSize": options.get("global_size")}
    if reference is not None:
        spec.kernel["ReferenceKernel"] = spec.encode(reference)
    if expected is not None:
        names = data.expect(_at_each_size(expected, spec, "expected"))
        if reference is None and check is None:
            data.compare_only(names)
    if check is None or expected is not None or reference is not None:
        only_integers = all(map(data.is_integer, data.written()))
        data.tolerate(options.get("atol"), options.get("rtol"), options.get("equal_nan", False), integers=only_integers)
    elif any(options.get(key) for key in ("atol", "rtol", "equal_nan")):
        raise InputError("A tolerance means nothing to a checking function; give `expected`, or leave it out.")
    if check is None:
        return None
    if not callable(check):
        raise InputTypeError(f"`check` must be a function, not a {type(check).__name__}.")
    spec.kernel["Checker"] = fingerprint(check)

    def judge(event: Json) -> str:
        verdict = check(data.outputs(event))
        if not isinstance(verdict, bool | np.bool_):
            raise InputTypeError(f"The checking function must return True or False, not a {type(verdict).__name__}.")
        return "" if verdict else "the checking function rejects the output"

    return judge
