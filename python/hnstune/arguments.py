"""What a kernel can be given besides NumPy's arrays and scalars."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from numpy.typing import DTypeLike

from .dtypes import AnyArray

#: A number, a spec's expression, or a function of the configuration.
Rule = int | float | str | Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Array:
    """An array with its own access or comparison. With `access="write"` it is poisoned, and must be written whole."""

    data: AnyArray
    _: KW_ONLY
    access: Literal["read", "write", "read_write"] | None = None
    compare: Literal["elements", "sum", "unordered", "none"] | None = None
    count: Rule | None = None
    atol: float | None = None
    rtol: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Image(Array):
    """Its axes are depth, height, width and channels. Of three or four, a last one of 1, 2 or 4 is the channels."""

    normalized: bool = False
    channels: int | None = None


@dataclass(frozen=True)
class Sampler:
    filter: Literal["nearest", "linear"] = "nearest"
    addressing: Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"] = "clamp_to_edge"
    normalized: bool = False


@dataclass(frozen=True)
class Local:
    """Local memory of `size` elements."""

    dtype: DTypeLike
    size: Rule


@dataclass(frozen=True)
class Scratch:
    """A buffer of `size` elements that holds nothing of yours. A `fill` is a timed first step."""

    dtype: DTypeLike
    size: Rule
    fill: float | None = None
