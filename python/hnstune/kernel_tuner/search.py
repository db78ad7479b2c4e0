"""Gathers the results of one tune_kernel, from the engine and from a cache."""

import itertools
import math
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from .. import engine, tabulate
from ..engine import Json
from ..errors import InputError, NoResultError, warn
from ..space import Config, plain
from ..spec import Spec
from .cache import Cache
from .kernel import BLOCK_NAMES, Kernel
from .records import (
    ERROR,
    UNCHECKED,
    Metrics,
    Record,
    failed_record,
    key_of,
    record_of,
    to_json,
    was_wrong,
    with_metrics,
)
from .strategy import Strategy
from .util import InvalidConfig, get_config_string

#: Kernel Tuner's limit of a block where there is no device to ask.
SIMULATED_THREADS = 1024
SIMULATED_TIMINGS = ("compile_time", "verification_time", "benchmark_time")


class _OutputsDiffer(Exception):
    pass


class Search:
    """`report` hears of each new record."""

    def __init__(
        self, spec: Spec, strategy: Strategy, cache: Cache | None, metrics: Metrics, report: Callable[[Record], None]
    ) -> None:
        self._spec, self._strategy, self._cache, self._metrics, self._report = spec, strategy, cache, metrics, report
        self._names = list(spec.parameters.values)
        self._restrictions = len(spec.conditions)
        self._start = time.monotonic()
        self._most_threads = SIMULATED_THREADS
        self._trials: int | None = None
        self._flags: list[str] = []
        self.records: dict[str, Record] = {}
        self.winner: dict[str, Any] | None = None  # of hnstune's final, if it was stored
        self.checked = ""

    def simulate(self) -> None:
        cached = self._cached()
        for missing in self._space_without(cached):
            raise InputError(f"simulation_mode needs every configuration in the cache, which lacks {missing}.")
        self._trials = self._strategy.trials(lambda: len(cached))
        self._take_from(cached)
        costs = (sum(record.get(key, 0) for key in SIMULATED_TIMINGS) / 1000 for record in self.records.values())
        in_time = sum(spent < (self._strategy.seconds or math.inf) for spent in itertools.accumulate(costs)) + 1
        self.records = dict(itertools.islice(self.records.items(), in_time))

    def measure(self, kernel: Kernel, device: Json, samples: int) -> None:
        self._most_threads = device["max_work_group"]
        self._trials = self._strategy.trials(lambda: sum(1 for _ in self._space_without(())))
        self._flags = engine.flags(device=device["index"], samples=samples, seed=self._strategy.seed, force=True)

        def is_doubtful(record: Record) -> bool:
            """The kernel or the answer may have been mended, or given, since."""
            return was_wrong(record) or (kernel.is_checked() and UNCHECKED in record)

        self.records = {key: record for key, record in self._cached().items() if not is_doubtful(record)}
        if kernel.is_checked() and any(ERROR not in record for record in self.records.values()):
            warn("Results that come from the cache are not checked again, so no winner is stored for lookups.")
        if self._is_done():
            self._take_from(self.records)
        elif kernel.is_checked():
            self._run(on_trial=lambda trial: self._add_trial(trial, checked=True), judge=kernel.judge)
        elif doubt := self._try_weaker_check(len(kernel.data.written())):
            self._run_unchecked(kernel, doubt.splitlines()[0].rstrip("."))

    def _run_unchecked(self, kernel: Kernel, doubt: str) -> None:
        warning = [
            f"No output is checked and no winner is stored, since there is no `answer` or `verify`, and {doubt}. "
            "If all configurations should agree, the kernel has a fault."
        ]

        def add_and_warn(trial: Json) -> None:
            """A kernel that never runs ends in an error, which says enough."""
            if warning and trial["outcome"] == "ok":
                warn(warning.pop())
            self._add_trial(trial)

        kernel.accept_all()
        if not self._is_done():
            self._run(private=True, on_trial=add_and_warn, judge=kernel.judge)
        self.checked = "nothing"
        if warning:
            warn(warning.pop())

    def _is_done(self) -> bool:
        spent = len(self.records) >= (self._trials or math.inf)
        return bool(self.records) and (spent or next(self._space_without(self.records), None) is None)

    def _try_weaker_check(self, outputs: int) -> str:
        """Returns why the first configuration's output cannot be the reference."""
        unchanged = []

        def add_unless_wrong(trial: Json) -> None:
            if trial["outcome"] == "wrong":
                raise _OutputsDiffer(f"{get_config_string(trial['config'])} differs from the first: {trial['cause']}")
            self._add_trial(trial)

        def warn_unless_input(text: str) -> None:
            """An array that stays as it was is an input that lacks its const, unless all do."""
            if "is what it held before" in text:
                unchanged.append(text)
            if text not in unchanged or len(unchanged) == outputs:
                warn(text)

        if not outputs:
            return "the kernel has no output"
        try:
            self._run(on_trial=add_unless_wrong, on_warning=warn_unless_input)
        except _OutputsDiffer as difference:
            return str(difference)
        except NoResultError as error:
            if not str(error).startswith("Nothing can be checked"):
                raise
            return str(error).partition("because ")[2]
        return ""

    def _run(self, private: bool = False, **handlers: Any) -> None:
        is_partial = self._exclude_known()
        private = private or is_partial
        trials = self._trials and self._trials - (len(self.records) if is_partial else 0)
        # The default is always timed, so the least of budgets still gives a result.
        seconds = self._strategy.seconds and max(self._strategy.seconds - (time.monotonic() - self._start), 1e-3)
        flags = self._flags + engine.flags(strategy=self._strategy.name, max_trials=trials, budget=seconds)
        try:
            # A line for each trial is progress enough.
            (found,) = self._spec.run("tune", flags, private=private, progress=False, **handlers)["results"]
        except NoResultError as error:
            has_valid = any(ERROR not in record for record in self.records.values())
            if not (has_valid and str(error).startswith(("No configuration", "None of"))):
                raise
            found = {"exhaustive": str(error).startswith("No configuration") and seconds is None}
        else:
            self.checked = found["checked"]
            self.winner = None if private else self._spec.parameters.as_given(found["config"])
        if found["exhaustive"] and self._trials:
            # The engine's space lacks what the device's limits rule out.
            for config in itertools.islice(self._space_without(self.records), max(self._trials - len(self.records), 0)):
                given = self._spec.parameters.as_given(config)
                self._add(failed_record(given, InvalidConfig(), "it is past a limit of the device"))

    def _exclude_known(self) -> bool:
        """Returns whether the engine's space is now only a part."""

        def starts_of(config: Any) -> Iterator[str]:
            """Lazily, so that a configuration is read only as far as it is like a known one."""
            return itertools.accumulate(f"{config[name]}\n" for name in self._names)

        def is_new(config: Any) -> bool:
            return any(start not in starts for start in starts_of(config))

        if not (starts := {start for record in self.records.values() for start in starts_of(record)}):
            return False
        try:
            self._spec.conditions[self._restrictions :] = tabulate.conditions(is_new, self._spec.space, "The cache")
        except tabulate.TooLargeError:
            warn("The cache is too large to be left out of the search, so its configurations may be timed again.")
            del self._spec.conditions[self._restrictions :]
            return False
        return True

    def _space_without(self, known: Collection[str]) -> Iterator[Config]:
        blocks = [name for name in BLOCK_NAMES if name in self._names]
        for config in self._spec.space.configurations():
            fits = math.prod(int(config[name]) for name in blocks) <= self._most_threads
            if fits and not (known and self._key(config) in known):
                yield config

    def _key(self, config: Config) -> str:
        return key_of(self._spec.parameters.as_given(config), self._names)

    def _cached(self) -> dict[str, Record]:
        """The cache's records within this space, with the caller's own values and metrics."""
        by_text = {name: {str(v): key for key, v in values.items()} for name, values in self._spec.space.values.items()}
        found = {}
        for key, record in self._cache.records.items() if self._cache else ():
            texts = key.split(",") if key.count(",") == len(self._names) - 1 else [str(record[n]) for n in self._names]
            config = {n: by_text[n][text] for n, text in zip(self._names, texts, strict=True) if text in by_text[n]}
            if len(config) == len(self._names) and next(self._spec.space.configurations(config), None) is not None:
                found[key] = with_metrics(record | self._spec.parameters.as_given(config), self._metrics)
        return found

    def _take_from(self, cached: dict[str, Record]) -> None:
        """What the strategy would have tried of them."""
        self.checked = "nothing, since all results come from the cache"
        strategy, trials = self._strategy, self._trials or (len(cached) if self._strategy.seconds else None)
        if strategy.name == "exhaustive" or trials is None:
            self.records = dict(itertools.islice(cached.items(), trials))
            return
        rows = [{name: plain(r[name]) for name in self._names} | {"time": r.get("time")} for r in cached.values()]
        self.records = {}

        def take(trial: Json) -> None:
            key = self._key(trial["config"])
            self.records[key] = cached[key]

        with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
            path = Path(folder, "cache.json")
            path.write_text(to_json({"tune_params_keys": self._names, "cache": dict(zip(cached, rows, strict=True))}))
            flags = engine.flags(strategy=strategy.name, max_trials=trials, seed=strategy.seed, repeats=1)
            engine.run(["replay", path, *flags], on_trial=take, hide=[f"{folder}/"])

    def _add_trial(self, trial: Json, checked: bool = False) -> None:
        self._add(record_of(self._spec.parameters.as_given(trial["config"]), trial), checked)

    def _add(self, record: Record, checked: bool = True) -> None:
        key = key_of(record, self._names)
        self.records[key] = record = with_metrics(record, self._metrics)
        if self._cache:
            self._cache.add(key, record if checked else record | {UNCHECKED: True})
        self._report(record)
