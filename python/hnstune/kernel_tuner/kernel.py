"""A kernel as Kernel Tuner describes it: its launch, its arguments and its answer, written into a spec."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..data import Data
from ..engine import Json
from ..errors import InputError, InputTypeError
from ..fingerprint import fingerprint
from ..signature import Declared, declared_arguments
from ..spec import Spec
from .source import add_source, mentions

BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
USUAL_BLOCK = (256, 1, 1)
ALLCLOSE_RTOL = 1e-5


def block_names(given: Sequence[str] | None, params: Iterable[str]) -> list[str]:
    if given is None:
        return [next((name for name in params if name.lower() == usual), usual) for usual in BLOCK_NAMES]
    if isinstance(given, str) or len(given) > 3 or not all(isinstance(name, str) for name in given):
        raise InputError("block_size_names must be a list of up to three names.")
    return [*given, *BLOCK_NAMES[len(given) :]]


class Kernel:
    """`call` has the arguments that tune_kernel and run_kernel share. The spec has its restrictions already."""

    def __init__(self, spec: Spec, call: Mapping[str, Any], answer: Sequence[Any] | None = None) -> None:
        self.spec = spec
        self.judge: Callable[[Json], str] | None = None
        name, arguments = call["kernel_name"], call["arguments"]
        if not isinstance(arguments, list | tuple):
            raise InputTypeError(f"`arguments` must be a list, not a {type(arguments).__name__}.")
        if answer is not None and (not isinstance(answer, list | tuple) or len(answer) != len(arguments)):
            raise InputTypeError("`answer` must be a list as long as `arguments`, with None for each input.")
        spec.kernel["KernelName"] = f"{{{name}}}" if name in spec.parameters.values else name
        spec.add_options(call["compiler_options"] or [])
        text = add_source(spec, call["kernel_source"], call["defines"])
        _add_launch(spec, call, text)

        self._arguments, self._answer = arguments, answer
        declared = declared_arguments(text, name) or []
        if len(declared) != len(arguments):
            declared = [Declared(f"arg{i}", isinstance(given, np.ndarray)) for i, given in enumerate(arguments)]
        for i, expected in enumerate(answer or ()):
            declared[i] = declared[i] if expected is None else declared[i]._replace(access="read_write")
        self.data = Data(spec, [[given.T if _is_fortran(given) else given for given in arguments]], declared)

    def is_checked(self) -> bool:
        return bool(self.spec.kernel.keys() & {"Checker", "ReferenceArguments"})

    def expect_answer(self, atol: float) -> None:
        def as_stored(given: Any, expected: Any) -> Any:
            fits = isinstance(given, np.ndarray) and expected is not None and np.size(expected) == given.size
            shaped = np.reshape(expected, given.shape) if fits else expected
            return shaped.T if fits and _is_fortran(given) else shaped

        expected = [as_stored(*pair) for pair in zip(self._arguments, self._answer or (), strict=True)]
        self.data.compare_only(self.data.expect([expected]))
        self.data.tolerate(atol, ALLCLOSE_RTOL, equal_nan=False, integers=True)

    def verify_by(self, verify: Callable[..., Any], atol: float) -> None:
        """It gets the answer, and the outputs for which that has an entry; without an answer, all arrays."""
        wanted = self._arguments if self._answer is None else self._answer
        shown = [isinstance(given, np.ndarray) and wanted[i] is not None for i, given in enumerate(self._arguments)]
        self.data.compare_only([name for name, is_shown in zip(self.data.names, shown, strict=True) if is_shown])
        more = {"atol": atol} if "atol" in inspect.signature(verify).parameters else {}

        def judge(event: Json) -> str:
            outputs = [
                output if is_shown else None for output, is_shown in zip(self.outputs(event), shown, strict=True)
            ]
            return "" if verify(self._answer, outputs, **more) else "the verify function rejects the output"

        self.spec.kernel["Checker"], self.judge = fingerprint(verify, self._answer, more), judge

    def accept_all(self) -> None:
        self.data.compare_only([])
        self.spec.kernel["Checker"], self.judge = "nothing is checked", lambda _: ""

    def outputs(self, event: Json) -> list[Any]:
        """Each in the memory order of its argument."""
        pairs = zip(self.data.outputs(event).values(), self._arguments, strict=True)
        return [output.T if output is not None and _is_fortran(given) else output for output, given in pairs]


def _is_fortran(argument: Any) -> bool:
    """Kernel Tuner hands such an array to the kernel column by column."""
    return isinstance(argument, np.ndarray) and argument.flags.f_contiguous and not argument.flags.c_contiguous


def _add_launch(spec: Spec, call: Mapping[str, Any], text: str) -> None:
    names = block_names(call["block_size_names"], spec.parameters.values)
    tuned = [name if name in spec.parameters.values else None for name in names]
    block = [name or str(usual) for name, usual in zip(tuned, USUAL_BLOCK, strict=True)]
    grid = []
    for axis, letter in enumerate("xyz"):
        divisors = call[f"grid_div_{letter}"]
        divisor = _product(spec, tuned[axis] or 1 if divisors is None else divisors, f"grid_div_{letter}")
        size = _problem_size(spec, call["problem_size"], axis)
        grid.append(size if "1" in (size, divisor) else f"ceil({size} / ({divisor}))")
    axes = max(axis + 1 for axis in range(3) if axis == 0 or (grid[axis], block[axis]) != ("1", "1"))
    spec.kernel |= {"GlobalSizeType": "CUDA", "GlobalSize": grid[:axes], "LocalSize": block[:axes]}
    implied = dict(zip([*names, "grid_size_x", "grid_size_y", "grid_size_z"], block + grid, strict=True))
    for name, rule in implied.items() if call["defines"] is None else ():
        if name not in spec.parameters.values and mentions(text, name):
            spec.kernel.setdefault("Defines", {})[name] = rule


def _product(spec: Spec, factors: Any, what: str) -> str:
    if isinstance(factors, str):
        return factors if factors.isidentifier() else f"int({factors})"
    if callable(factors):
        return str(spec.encode(lambda config: factors(config), what))
    if isinstance(factors, Iterable):
        return " * ".join(_product(spec, factor, what) for factor in factors) or "1"
    if not isinstance(factors, int | np.integer):
        raise InputTypeError(f"{what} takes integers, strings and functions, not {factors!r}.")
    return str(factors)


def _problem_size(spec: Spec, given: Any, axis: int) -> str:
    def along(sizes: Any) -> Any:
        listed = list(sizes) if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
        if not 1 <= len(listed) <= 3:
            raise InputError(f"problem_size has {len(listed)} dimensions, and may have one to three.")
        return listed[axis] if axis < len(listed) else 1

    def number(config: Any) -> Any:
        if not isinstance(size := along(given(config)), int | np.integer):
            raise InputTypeError(f"The function for problem_size must return integers, not {size!r}.")
        return size

    return _product(spec, number if callable(given) else along(given), "problem_size")
