"""NumPy's types as a spec names them and as a device stores them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import InputError, InputTypeError

AnyArray = NDArray[Any]

C_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"},
}


class DeviceType(NamedTuple):
    name: Any  # a spec's Type
    dtype: np.dtype[Any]  # little-endian, and a struct laid out as OpenCL C does
    alignment: int


def device_type(given: DTypeLike, what: str) -> DeviceType:
    dtype: np.dtype[Any] = np.dtype(given)
    if dtype.names:
        return _struct_type(dtype, dtype.names, what)
    lanes = 2 if dtype.kind == "c" else 1
    if dtype.kind not in "biufc" or dtype.itemsize > 8 * lanes:
        raise InputTypeError(f"{what} has the dtype {dtype}, which OpenCL lacks; convert it with astype.")
    name = f"float{dtype.itemsize * 4}x2" if lanes == 2 else "half" if dtype.name == "float16" else dtype.name
    return DeviceType(name, dtype.newbyteorder("<"), dtype.itemsize)


def _struct_type(dtype: np.dtype[Any], names: tuple[str, ...], what: str) -> DeviceType:
    members, formats, offsets, end, alignment = [], [], [], 0, 1
    for name in names:
        member = device_type(dtype[name].base, f"The member {name} of {what}")
        length = int(np.prod(dtype[name].shape))
        members.append([name, member.name, length] if dtype[name].shape else [name, member.name])
        formats.append(np.dtype((member.dtype, dtype[name].shape)))
        offsets.append(end + -end % member.alignment)
        end, alignment = offsets[-1] + formats[-1].itemsize, max(alignment, member.alignment)
    laid_out = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": end + -end % alignment})
    # PyOpenCL's vector types are structs of lanes named s0, s1 and so on.
    if "s0" in (dtype.fields or {}) and len(set(formats)) == 1 and len(names) in (2, 4, 8, 16):
        return DeviceType(f"{members[0][1]}x{len(names)}", laid_out, laid_out.itemsize)
    return DeviceType(members, laid_out, alignment)


def packed(array: AnyArray, dtype: np.dtype[Any]) -> AnyArray:
    """In C order, and with zeros between a struct's members, so that equal values have equal bytes."""
    if not dtype.names:
        return np.asarray(array, dtype, order="C")
    whole = np.zeros(array.shape, dtype)
    _copy_members(array, whole)
    return whole


def _copy_members(source: AnyArray, target: AnyArray) -> None:
    for name in target.dtype.names or ():
        _copy_members(source[name], target[name])
    if not target.dtype.names:
        target[...] = source


def converted(values: Any, dtype: np.dtype[Any], what: str) -> AnyArray:
    """Floats may be rounded to a narrower float. Any other change of a value is refused."""
    array = np.asarray(values)
    kind = array.dtype.kind
    if array.dtype.names != dtype.names or not (dtype.names or kind in "biuf" or kind == dtype.kind == "c"):
        raise InputTypeError(f"{what} has the dtype {array.dtype}, which does not convert to {dtype}.")
    with np.errstate(all="ignore"):
        result = packed(array, dtype)
    if not dtype.names and array.dtype != dtype:
        rounds = dtype.kind in "fc"
        changed = np.isfinite(result) != np.isfinite(array) if rounds else result != array
        if np.any(changed):
            raise InputError(f"{what} has the value {array[changed][0]}, which {dtype} cannot hold; round or clip it.")
    return result


def numbers_in(array: AnyArray) -> list[Any]:
    """Of one element, in the order of its lanes and members."""
    if array.dtype.names:
        return [x for item in array.ravel() for name in array.dtype.names for x in numbers_in(np.asarray(item[name]))]
    if array.dtype.kind == "c":
        return [part for item in array.ravel().tolist() for part in (item.real, item.imag)]
    return [int(item) if isinstance(item, bool) else item for item in array.ravel().tolist()]
