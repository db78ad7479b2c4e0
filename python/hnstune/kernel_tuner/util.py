"""The marks of failed configurations, and the text of a result, under Kernel Tuner's names."""

from collections.abc import Collection, Mapping
from typing import Any


class ErrorConfig(str):
    """Its text is the name of its class, as in a cache file."""

    def __new__(cls, _: str = "") -> "ErrorConfig":
        return super().__new__(cls, cls.__name__)


class InvalidConfig(ErrorConfig):
    """Past a limit of the device."""


class CompilationFailedConfig(ErrorConfig):
    """It does not build."""


class RuntimeFailedConfig(ErrorConfig):
    """It does not launch, crashes, hangs, or gives a wrong result."""


def get_config_string(
    params: Mapping[str, Any], keys: Collection[str] | None = None, units: Mapping[str, str] | None = None
) -> str:
    """Such as `block_size_x=64, time=0.125ms`."""

    def text(name: str, value: Any) -> str:
        unit = "" if isinstance(value, ErrorConfig) else (units or {}).get(name, "")
        return f"{name}={value:.3f}{unit}" if isinstance(value, float) else f"{name}={value}{unit}"

    return ", ".join(text(name, value) for name, value in params.items() if not keys or name in keys)
