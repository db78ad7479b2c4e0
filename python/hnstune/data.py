"""Writes a kernel's arguments and expected outputs into a spec, and reads outputs back."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .arguments import Array, Image, Local, Sampler, Scratch
from .dtypes import AnyArray, converted, device_type, numbers_in, packed
from .engine import Json
from .errors import InputError, InputTypeError
from .signature import Declared
from .spec import Spec

Arguments = Sequence[Any] | Mapping[str, Any]
Expected = Sequence[Any] | Mapping[Any, Any]

_ACCESS = {"read": "ReadOnly", "write": "WriteOnly", "read_write": "ReadWrite"}


class Outputs(dict[str, Any]):
    """The arguments after a run, by name. A position finds one too."""

    def __missing__(self, key: object) -> Any:
        if isinstance(key, int):
            return list(self.values())[key]
        raise KeyError(key)


class Data:
    """`arguments` and `expected` have one entry for each of the spec's sizes."""

    def __init__(self, spec: Spec, arguments: Sequence[Arguments], declared: Sequence[Declared] | None) -> None:
        self._spec = spec
        self._declared = {argument.name: argument for argument in declared or ()}
        self._given = [self._by_name(one) for one in arguments]
        self.names = list(self._given[0])
        if any(list(one) != self.names for one in self._given):
            raise InputError("All sizes of a family need the same arguments.")
        self._entries = {name: self._entry(name, position) for position, name in enumerate(self.names)}
        spec.kernel["Arguments"] = list(self._entries.values())

    def written(self) -> list[str]:
        return [name for name, entry in self._entries.items() if entry.get("AccessType", "ReadOnly") != "ReadOnly"]

    def is_integer(self, name: str) -> bool:
        return _bare(self._given[0][name]).dtype.kind in "biu"

    def compare_only(self, names: Sequence[str]) -> None:
        for name in set(self.written()) - set(names):
            self._entries[name]["Check"] = {"Compare": "none"}

    def tolerate(self, atol: float | None, rtol: float | None, equal_nan: bool, *, integers: bool) -> None:
        """An argument's own tolerance stands."""
        for name in self.written():
            entry = self._entries[name]
            own = entry.get("Check", {})
            stays = own.keys() & {"Absolute", "Relative"} or (not integers and self.is_integer(name))
            tolerance = {} if stays else {"Absolute": atol, "Relative": rtol}
            check = self._spec.encode(tolerance | {"EqualNaN": equal_nan or None}) | own
            if check and own.get("Compare") != "none":
                entry["Check"] = check

    def expect(self, expected: Sequence[Expected]) -> list[str]:
        """Returns the names that are expected."""
        named = [self._expected_by_name(one) for one in expected]
        if not named[0] or any(one.keys() != named[0].keys() for one in named):
            raise InputError("`expected` must give at least one output, and the same ones at every size.")
        self._spec.kernel["ReferenceArguments"] = [
            {"TargetName": name} | self._reference(name, [one[name] for one in named]) for name in named[0]
        ]
        return list(named[0])

    def outputs(self, event: Json) -> Outputs:
        """What a check event holds. Inputs are as they were given, and what was not sent is None."""
        outputs = Outputs()
        for name, given in self._given[self._spec.sizes.index(event["size"] or {})].items():
            value = _bare(given)
            if name in event["outputs"]:
                raw = np.fromfile(Path(event["outputs"][name]), device_type(value.dtype, name).dtype)
                outputs[name] = raw.reshape(value.shape).astype(value.dtype, copy=False)
            else:
                outputs[name] = None if name in self.written() else _read_only(value)
        return outputs

    def _by_name(self, arguments: Arguments) -> dict[str, Any]:
        if isinstance(arguments, Mapping):
            in_order = self._declared if arguments.keys() == self._declared.keys() else arguments
            return {name: arguments[name] for name in in_order}
        if not isinstance(arguments, list | tuple):
            raise InputTypeError(f"The arguments must be a list or a dict, not a {type(arguments).__name__}.")
        fits = len(arguments) == len(self._declared)
        return dict(zip(self._declared if fits else (f"arg{i}" for i in range(len(arguments))), arguments, strict=True))

    def _entry(self, name: str, position: int) -> Json:
        what = f"Argument {position} ({name})"
        # A dict in another order, or with other names, is passed by position.
        declared = self._declared[name] if list(self._declared) == self.names else Declared(name)
        values = [one[name] for one in self._given]
        first = values[0]
        if isinstance(first, Sampler | Local | Scratch):
            if any(value != first for value in values):
                raise InputError(f"{what} differs between the sizes; write its size as an expression of theirs.")
            return {"Name": name} | self._without_data(first, what)
        if isinstance(first, Array) or (isinstance(first, np.ndarray) and (first.ndim or declared.is_pointer)):
            arrays = [value if isinstance(value, Array) else Array(value) for value in values]
            return {"Name": name} | self._memory(arrays, declared, f"argument{position}", what)
        scalars = [_scalar(value, declared, what) for value in values]
        kind, raw = _packed_alike(scalars, what)
        entry = {"Name": name, "MemoryType": "Scalar", "Type": kind}
        numbers = [numbers_in(scalar) for scalar in raw]
        if not all(math.isfinite(x) and (isinstance(x, float) or abs(x) < 2**63) for one in numbers for x in one):
            return entry | self._spec.add_data(f"argument{position}", raw)  # No expression can spell these.
        lanes = [self._spec.by_size(lane) for lane in zip(*numbers, strict=True)]
        return entry | {"FillValue": lanes if len(lanes) > 1 else lanes[0]}

    def _without_data(self, argument: Sampler | Local | Scratch, what: str) -> Json:
        if isinstance(argument, Sampler):
            modes = {"Filter": argument.filter, "Addressing": argument.addressing}
            spelt = {key: mode.title().replace("_", "") for key, mode in modes.items()}
            return {"MemoryType": "Sampler", "Normalized": argument.normalized} | spelt
        kind = {"Output": 0, "FillValue": argument.fill} if isinstance(argument, Scratch) else {"MemoryType": "Local"}
        return dict(self._spec.encode(kind | {"Type": device_type(argument.dtype, what).name, "Size": argument.size}))

    def _memory(self, arrays: list[Array], declared: Declared, stem: str, what: str) -> Json:
        first = arrays[0]
        if not all(isinstance(array.data, np.ndarray) and not np.ma.is_masked(array.data) for array in arrays):
            raise InputTypeError(f"{what} must hold a NumPy array without a mask.")
        if any(array.data.size == 0 for array in arrays):
            raise InputError(f"{what} is empty, which no buffer can be.")
        if (access := first.access or declared.access) not in _ACCESS:
            raise InputError(f"{what} has the access {access!r}; choose from {', '.join(_ACCESS)}.")
        kind, raw = _packed_alike([array.data for array in arrays], what)
        declared.require_fit(first.data.dtype, what)
        entry = {"Type": kind, "AccessType": _ACCESS[access], "Size": self._spec.by_size([a.size for a in raw])}
        if isinstance(first, Image):
            channels, axes = zip(*(_image_shape(array.shape, first.channels, what) for array in raw), strict=True)
            entry |= {"MemoryType": "Image", "Normalized": first.normalized}
            entry["Type"] = kind if channels[0] == 1 else f"{kind}x{channels[0]}"
            entry["Size"] = [self._spec.by_size(axis) for axis in zip(*axes, strict=True)]
        check = {"Compare": first.compare, "Count": first.count, "Absolute": first.atol, "Relative": first.rtol}
        if check := self._spec.encode(check):
            entry["Check"] = check
        return entry | self._spec.add_data(stem, raw)

    def _expected_by_name(self, expected: Expected) -> dict[str, Any]:
        if not isinstance(expected, Mapping | list | tuple):
            raise InputTypeError("`expected` must be a dict of arrays, by the names or positions of the arguments.")
        named = {}
        for key, value in expected.items() if isinstance(expected, Mapping) else enumerate(expected):
            name = self.names[key] if key in range(-len(self.names), len(self.names)) else key
            if value is not None and name not in self.written():
                outputs = ", ".join(self.written()) or "none"
                raise InputError(
                    f"An output is expected for {key!r}, but the arrays that may be written are: {outputs}."
                )
            if value is not None:
                named[name] = value
        return {name: named[name] for name in self.names if name in named}

    def _reference(self, name: str, expected: list[Any]) -> Json:
        what = f"The expected {name}"
        check = self._entries[name].get("Check", {})
        if check.get("Compare") == "none":
            raise InputError(f'{what} is given, but that argument has compare="none"; leave one of them out.')
        any_length = check.get("Compare") == "sum" or "Count" in check
        raw = []
        for given, values in zip(self._given, expected, strict=True):
            output = _bare(given[name])
            array = converted(values, device_type(output.dtype, what).dtype, what)
            # Shapes that differ in more than flatness are more likely a transposition than a wish.
            shapes = {np.squeeze(one).shape for one in (array, output) if np.squeeze(one).ndim > 1}
            if not any_length and (array.size != output.size or len(shapes) > 1):
                raise InputError(f"{what} has the shape {array.shape}, but the argument has {output.shape}.")
            raw.append(array)
        return self._spec.add_data(f"expected{self.names.index(name)}", raw)


def _bare(argument: Any) -> Any:
    return argument.data if isinstance(argument, Array) else argument


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


def _scalar(value: Any, declared: Declared, what: str) -> AnyArray:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        return np.asarray(value)
    if not isinstance(value, int | float):
        raise InputTypeError(f"{what} is a {type(value).__name__}; give a NumPy array or scalar.")
    if declared.dtype is None or declared.is_pointer:
        raise InputTypeError(f"{what} is a Python number of no known width; give one such as np.int32({value}).")
    return converted(value, np.dtype(declared.dtype), what)


def _packed_alike(arrays: list[AnyArray], what: str) -> tuple[Any, list[AnyArray]]:
    kind, *others = (device_type(array.dtype, what) for array in arrays)
    if any(other != kind for other in others):
        raise InputTypeError(f"{what} has different dtypes at different sizes.")
    return kind.name, [packed(array, kind.dtype) for array in arrays]


def _image_shape(shape: tuple[int, ...], channels: int | None, what: str) -> tuple[int, tuple[int, ...]]:
    """The channels, and the size with the width first."""
    if channels is None:
        has_axis = len(shape) > 2 and shape[-1] in (1, 2, 4)
    else:
        has_axis = len(shape) > 1 and shape[-1] == channels
    if channels is None and len(shape) == 3 and shape[-1] == 3:
        raise InputError(f"{what} seems to have three channels; add a fourth, or give channels=1 for a volume.")
    size = shape[:-1] if has_axis else shape
    if not 1 <= len(size) <= 3 or (not has_axis and channels not in (None, 1)):
        raise InputError(f"{what} has the shape {shape}, but an image has 1 to 3 axes and then 1, 2 or 4 channels.")
    return shape[-1] if has_axis else 1, size[::-1]
