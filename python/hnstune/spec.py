"""A spec in the making, with its files in a temporary folder."""

import copy
import json
import os
import re
import shlex
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import engine, tabulate
from .engine import FileName, Json
from .errors import InputError, InputTypeError, warn
from .space import Space, plain

#: A spec needs a parameter, and a kernel may have none.
_NO_PARAMETER: Json = {"Name": "HNSTUNE_UNTUNED", "Values": [0]}


class Spec:
    def __init__(self, name: str, params: Mapping[str, Iterable[Any]], sizes: Sequence[Mapping[str, int]] = ()) -> None:
        self.parameters = Space(params)
        self.sizes = [{key: plain(number) for key, number in size.items()} for size in sizes] or [{}]
        if any(size.keys() != self.sizes[0].keys() for size in self.sizes):
            raise InputError("All sizes of a family need the same names.")
        given = {key: list(values.values()) for key, values in self.parameters.values.items()}
        #: What a function of the configuration can read.
        self.space = Space({key: [size[key] for size in self.sizes] for key in self.sizes[0]} | given)
        self.kernel: Json = {"Name": name, "CompilerOptions": []}
        if sizes:
            self.kernel["Sizes"] = self.sizes if len(sizes) > 1 else self.sizes[0]
            self.kernel["KeepOtherSizes"] = True
        self.conditions: list[str] = []
        self.defaults: Mapping[str, Any] = {}

        self._folder = Path(tempfile.mkdtemp(prefix="hnstune-"))
        self.discard = weakref.finalize(self, _remove, self._folder, os.getpid())
        self._files = re.sub(r"\W", "_", name, flags=re.ASCII)[:100] + ".files"
        self._sources: dict[str, str] = {}
        (self._folder / self._files).mkdir()

    def encode(self, value: Any, key: str = "") -> Any:
        """As JSON, with functions tabulated and kernel files copied."""
        if key.lower() == "kernelfile":
            return self.add_source(*read_source(value))
        if isinstance(value, Mapping):
            return {name: self.encode(member, name) for name, member in value.items() if member is not None}
        if isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim):
            return [self.encode(item, key) for item in value]
        if callable(value):
            return tabulate.expression(tabulate.of_config(value, self.space), self.space, f"The function for {key}")
        if not isinstance(value, int | float | str | np.generic):
            raise InputTypeError(f"{key} takes numbers, strings and functions, not a {type(value).__name__}.")
        return plain(value)

    def add_condition(self, function: tabulate.Function, what: str) -> None:
        for part in tabulate.conditions(function, self.space, what):
            if part == "False":
                raise InputError(f"{what} holds for no configuration.")
            self.conditions.append(part)
            self.space.restrict(part)

    def add_source(self, text: str, folder: Path) -> str:
        """Returns its name in the spec. Its headers are sought in `folder`."""
        if text not in self._sources:
            self._sources[text] = f"{self._files}/kernel{len(self._sources) + 1 if self._sources else ''}.cl"
            (self._folder / self._sources[text]).write_bytes(text.encode(errors="surrogateescape"))
        if re.search(r"#\s*include", text):
            self.add_options([f'-I"{folder}"'])
        return self._sources[text]

    def add_options(self, options: str | Iterable[str]) -> None:
        """The spec lies elsewhere, so folders become absolute."""

        def absolute(match: re.Match[str]) -> str:
            return f'-I"{Path(shlex.split(match[1])[0]).absolute()}"'

        for option in re.split(r"\s+(?=-I)", options if isinstance(options, str) else " ".join(options)):
            if option := re.sub(r'^-I\s*("[^"]*"|[^\s"\']+)', absolute, option.strip()):
                self.kernel["CompilerOptions"].append(option)

    def add_data(self, stem: str, arrays: Sequence[Any]) -> Json:
        """Takes a contiguous array for each size. A size without a file is never checked, and so never offered."""
        pattern = f"{self._files}/{stem}{''.join(f'-{{{name}}}' for name in self.sizes[0])}.bin"
        for size, array in zip(self.sizes, arrays, strict=True):
            array.tofile(self._folder / pattern.format_map(size))
        return {"FillType": "BinaryRaw", "DataSource": pattern}

    def by_size(self, numbers: Sequence[Any]) -> Any:
        """An expression that gives each size its number."""
        for name in self.sizes[0] if len(self.sizes) > 1 else ():
            if [size[name] for size in self.sizes] == list(numbers):
                return name
        if len(set(map(repr, numbers))) == 1:
            return numbers[0]
        table = {tuple(size.values()): number for size, number in zip(self.sizes, numbers, strict=True)}
        return self.encode(lambda config: table.get(tuple(config[name] for name in self.sizes[0])), "the sizes")

    def document(self) -> Json:
        if unknown := self.defaults.keys() - self.parameters.values.keys():
            raise InputError(f"The default names {min(unknown)}, which is no parameter.")
        listed: list[Json] = [
            {"Name": name, "Values": list(values)}
            | ({"Default": plain(self.defaults[name])} if name in self.defaults else {})
            for name, values in self.parameters.values.items()
        ]
        conditions = [{"Expression": condition} for condition in self.conditions]
        space = {"TuningParameters": listed or [_NO_PARAMETER], "Conditions": conditions}
        return {"ConfigurationSpace": space, "KernelSpecification": copy.deepcopy(self.kernel)}

    def run(self, command: str, flags: Sequence[str], *, private: bool = False, **options: Any) -> Any:
        """With `private`, the user's database is left alone."""
        path = self._folder / "spec.json"
        if private:
            options["db"] = self._folder / "private.db"
        hide = [f"{path}: $.KernelSpecification.", f"{path}: $.", f"{path}: ", f"{self._folder}/"]
        try:
            path.write_text(json.dumps(self.document()))
            return engine.run([command, f"--spec={path}", *flags], hide=hide, **options)
        finally:
            # While the file exists, a later spec of this name would be its namesake, and not its next version.
            path.unlink(missing_ok=True)

    def save(self, where: FileName, winner: Mapping[str, Any]) -> Path:
        path = Path(where) if Path(where).suffix == ".json" else Path(where) / "spec.json"
        files = path.parent / self._files
        if files.exists() and not path.exists():
            raise InputError(f"{files} belongs to another spec of this name; save this one in another folder.")
        document = self.document()
        if document["KernelSpecification"].pop("Checker", None) is not None:
            warn("A spec cannot hold a checking function, so the saved one is checked without it.")
            # The default may stand in for a reference now, so it must be one that has passed.
            for parameter in document["ConfigurationSpace"]["TuningParameters"] if winner else ():
                parameter["Default"] = plain(winner[parameter["Name"]])
        shutil.copytree(self._folder / self._files, files, dirs_exist_ok=True)
        path.write_text(json.dumps(document, indent=2) + "\n")
        return path


def read_source(source: FileName) -> tuple[str, Path]:
    """A kernel's text or its file's name gives the text, and the folder of its headers."""
    if not isinstance(source, str | os.PathLike):
        raise InputTypeError(f"The source must be text or a file's name, not a {type(source).__name__}.")
    if isinstance(source, str) and re.search(r"[\n{;#]", source):
        return source, Path.cwd()
    try:
        return Path(source).read_bytes().decode(errors="surrogateescape"), Path(source).absolute().parent
    except OSError as error:
        raise InputError(f"The source {os.fspath(source)!r} cannot be read: {error.strerror}.") from None


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        shutil.rmtree(folder, ignore_errors=True)
