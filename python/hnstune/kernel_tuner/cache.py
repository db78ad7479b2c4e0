"""Kernel Tuner's cache files. While a search runs, one lacks its last two braces, and each entry ends in a comma."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import FileName, Json
from ..errors import InputError
from .records import ERROR, Record, json_path, to_json
from .util import ErrorConfig

_ERRORS = {kind.__name__: kind for kind in ErrorConfig.__subclasses__()} | {"ErrorConfig": ErrorConfig}


class Cache:
    """`header` describes this search. A file for another device, kernel, size or parameters is refused."""

    def __init__(self, name: FileName, header: Json) -> None:
        self.path = json_path(name).resolve()
        self.header: Json = json.loads(to_json(header))
        self.records: dict[str, Record] = {}
        self._is_open = False
        if not self.path.exists():
            return
        stored = _parse(self.path)
        for key in ("device_name", "kernel_name", "problem_size", "tune_params_keys"):
            ours, theirs = self.header.get(key), stored.get(key)
            if ours not in (None, "callable") and theirs is not None and _flat(ours) != _flat(theirs):
                raise InputError(f"The cache {self.path} is for the {key} {theirs!r}, not {ours!r}; name another file.")
        self.records = {key: _marked(record) for key, record in stored.pop("cache").items()}
        self.header = stored

    def add(self, key: str, record: Record) -> None:
        if not self._is_open:
            self._write("")
            self._is_open = True
        self.records[key] = record
        with self.path.open("a") as file:
            file.write(_entry(key, record))

    def close(self) -> None:
        if self._is_open:
            self._write("}\n}")
            self._is_open = False

    def _write(self, ending: str) -> None:
        entries = "".join(_entry(key, record) for key, record in self.records.items())
        text = to_json(self.header, indent=0).removesuffix("\n}") + ',\n"cache": {' + entries
        draft = self.path.with_name(self.path.name + ".part")
        draft.write_text(text.removesuffix(",") + ending if ending else text)
        draft.replace(self.path)


def _entry(key: str, record: Record) -> str:
    return f"\n{json.dumps(key)}: {to_json(record)},"


def _flat(value: Any) -> list[str]:
    return [str(item).strip().removesuffix(".0") for item in np.ravel(np.array(value, object))]


def _parse(path: Path) -> Json:
    text = path.read_text(errors="replace").strip()
    # Closed, open, or cut short within its last entry.
    for whole in (text, text.rstrip(",") + "}}", text.rpartition("\n")[0].rstrip(",") + "}}"):
        with suppress(ValueError):
            stored = json.loads(whole)
            entries = stored.get("cache") if isinstance(stored, dict) and "tune_params_keys" in stored else None
            if isinstance(entries, dict) and all(isinstance(entry, dict) for entry in entries.values()):
                return dict(stored)
    raise InputError(f"{path} is no cache file of Kernel Tuner's; mend it, or name another.")


def _marked(record: Record) -> Record:
    """Older versions put the error in place of the time."""
    errors = [_ERRORS[value]() for value in record.values() if isinstance(value, str) and value in _ERRORS]
    is_timed = isinstance(time := record.get("time"), int | float) and math.isfinite(time)
    if not errors and (ERROR in record or not is_timed):
        errors = [ErrorConfig()]
    return record | {ERROR: errors[0]} if errors else record
