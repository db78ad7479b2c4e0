"""The package's exceptions, and its warning."""

import inspect
import warnings


class Error(RuntimeError):
    """The base of the others, and itself a failure such as a damaged database."""


class InputError(Error, ValueError):
    """Bad input, which the message names."""


class InputTypeError(InputError, TypeError):
    """Input of a type that cannot be used."""


class UnsupportedError(InputError, NotImplementedError):
    """A feature of Kernel Tuner that hnstune lacks."""


class NoDeviceError(Error):
    """No usable device."""


class NoResultError(Error):
    """No configuration is valid, or nothing is stored."""


class TuningWarning(UserWarning):
    """Something that weakens a result."""


def error_for(status: int, message: str) -> Error:
    """The program's exit statuses and the library's statuses agree."""
    return {2: InputError, 3: NoDeviceError, 4: NoResultError, 6: InputError}.get(status, Error)(message)


def warn(text: str) -> None:
    """Points at the line that called the package."""
    level, frame = 1, inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).split(".")[0] in ("hnstune", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, TuningWarning, stacklevel=level)
