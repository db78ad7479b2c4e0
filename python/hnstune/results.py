"""Winners and trials, as objects, tables and HTML."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import engine
from .engine import FileName, Json
from .errors import InputError, NoResultError
from .spec import Spec

if TYPE_CHECKING:
    import pandas

ROWS_SHOWN = 10


@dataclass(frozen=True)
class Trial:
    config: dict[str, Any]
    outcome: str
    seconds: float | None  # the median, if the outcome is "ok"
    samples: list[float]
    cause: str
    build_seconds: float

    def row(self) -> dict[str, Any]:
        facts = {"outcome": self.outcome, "seconds": self.seconds, "build_seconds": self.build_seconds}
        return _beside(self.config, facts | {"cause": self.cause})


@dataclass(frozen=True, repr=False)
class Result:
    """A winner. `details` has every key of an exported result."""

    kernel: str
    device: str
    size: dict[str, int]
    config: dict[str, Any]
    seconds: float
    speedup: float
    checked: str
    weak_check: bool
    match: str
    reused: bool
    trials: list[Trial]
    details: Json
    _spec: Spec | None = field(compare=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each trial."""
        return _frame(_beside(self.size, trial.row()) for trial in self.trials)

    def save(self, path: FileName) -> Path:
        """Writes a spec with the source and data as they were tuned, and returns its name. A folder gets spec.json."""
        if self._spec is None:
            raise InputError("Only a result of tune() has data to save as a spec.")
        return self._spec.save(path, self.config)

    def __getstate__(self) -> dict[str, Any]:
        """The data stays with the original."""
        return vars(self) | {"_spec": None}

    def _heading(self) -> str:
        return f"{self.kernel}{f' at {_pairs(self.size)}' if self.size else ''} on {self.device}"

    def _facts(self) -> dict[str, str]:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.details["trials"].items())
        low, high = map(_duration, self.details["seconds_interval"])
        doubt = "; noise hides whether it is the fastest" if self.details["uncertain"] else ""
        facts = {
            "match": "" if self.match == "exact" else self.match,
            "config": _pairs(self.config),
            "time": f"{_duration(self.seconds)} ({low} to {high}){doubt}",
            "speedup": f"{self.speedup:.2f} times the default" if self.speedup else "",
            "checked": self.checked,
            "trials": counts,
        }
        return {name: text for name, text in facts.items() if text}

    def __repr__(self) -> str:
        return "\n".join([self._heading(), *(f"  {name:8} {text}" for name, text in self._facts().items())])

    def _repr_html_(self) -> str:
        fastest = sorted(self.trials, key=lambda t: (t.config != self.config, t.seconds or float("inf")))[:ROWS_SHOWN]
        rows = [
            [*t.config.values(), "winner" if t.config == self.config else t.outcome]
            + [_duration(t.seconds) if t.seconds else t.cause[:200]]
            for t in fastest
        ]
        caption = f"The first timings of {len(fastest)} of {len(self.trials)} trials; a final race chose the winner"
        trials = _table(caption, [*self.config, "outcome", "time, or cause"], rows) if rows else ""
        return _table(self._heading(), [], self._facts().items()) + trials


class Family(list[Result]):
    """A winner for each size. `fewest` are the configurations that keep every size within 5% of its best."""

    def __init__(self, results: Iterable[Result], fewest: list[Json]) -> None:
        super().__init__(results)
        self.fewest = fewest

    def to_pandas(self) -> "pandas.DataFrame":
        return _frame(_beside(result.size, trial.row()) for result in self for trial in result.trials)

    def save(self, path: FileName) -> Path:
        return self[0].save(path)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        first = self[0]
        rows = [[*result.size.values(), *result.config.values(), _duration(result.seconds)] for result in self]
        return _table(f"{first.kernel} on {first.device}", [*first.size, *first.config, "time"], rows)


def stored_result(found: Json, db: FileName | None, spec: Spec | None = None) -> Result:
    """`found` is one of the results that the program prints."""
    question = {"kernel": f"{found['kernel']}@{found['hash']}", "device": found["model"], "scenario": found["scenario"]}
    try:
        stored = engine.run(["trials", *engine.flags(**question)], db=db)["trials"]
    except NoResultError:
        stored = []
    as_given = spec.parameters.as_given if spec else dict
    # A configuration that was tried again stands as it did last.
    own = [t for t in stored if all(t.get(key) == found.get(key) for key in ("size", "driver", "setup"))]
    latest = {_pairs(t["config"]): t for t in own}
    trials = [
        Trial(as_given(t["config"]), t["outcome"], t["seconds"], t["samples"], t["cause"], t["build_seconds"])
        for t in latest.values()
    ]
    copied = ("kernel", "device", "size", "seconds", "speedup", "checked", "weak_check")
    return Result(
        **{key: found[key] for key in copied},
        config=as_given(found["config"]),
        match=found.get("match", "exact"),
        reused=found.get("reused", True),
        trials=trials,
        details=found,
        _spec=spec,
    )


def _beside(own: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """The user's names keep their columns."""
    return {**own, **{f"trial_{name}" if name in own else name: value for name, value in ours.items()}}


def _frame(rows: Iterable[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(list(rows))


def _pairs(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _duration(seconds: float) -> str:
    for unit, length in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= length:
            return f"{seconds / length:.4g} {unit}"
    return f"{seconds * 1e6:.4g} us"


def _table(caption: str, head: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return (
            "<tr>" + "".join(f'<{tag} style="text-align:left">{html.escape(str(c))}</{tag}>' for c in cells) + "</tr>"
        )

    body = (line("th", head) if head else "") + "".join(line("td", row) for row in rows)
    return f"<table><caption>{html.escape(caption)}</caption>{body}</table>"
