"""Gathers the results of one tune_kernel, from the engine and from a cache."""

import functools
import itertools
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import engine, tabulate
from ..engine import Json
from ..errors import InputError, NoResultError, warn
from ..space import Config, plain
from ..spec import Spec
from .cache import Cache
from .kernel import BLOCK_NAMES, Kernel
from .records import ERROR, TIMINGS, Metrics, Record, failed_record, key_of, record_of, to_json, with_metrics
from .strategy import Strategy
from .util import InvalidConfig

#: Kernel Tuner's limit of a block where there is no device to ask.
SIMULATED_THREADS = 1024


class _OutputsDiffer(Exception):
    pass


class Search:
    """`report` hears of each new record, with the cause of its failure."""

    def __init__(
        self,
        spec: Spec,
        strategy: Strategy,
        cache: Cache | None,
        metrics: Metrics,
        report: Callable[[Record, str], None],
    ) -> None:
        self._spec, self._strategy, self._cache, self._metrics, self._report = spec, strategy, cache, metrics, report
        self._names = list(spec.parameters.values)
        self._restrictions = len(spec.conditions)
        self._start = time.monotonic()
        self._most_threads = math.inf
        self.records: dict[str, Record] = {}
        self.winner: dict[str, Any] | None = None  # of hnstune's final, where that had all candidates
        self.checked = ""

    def simulate(self) -> None:
        self._most_threads = SIMULATED_THREADS
        cached = self._cached()
        if missing := next((config for config in self._space if self._key(config) not in cached), None):
            given = self._spec.parameters.as_given(missing)
            raise InputError(f"simulation_mode needs every configuration in the cache, which lacks {given}.")
        self._take_from(cached, self._strategy.trials(lambda: len(cached)))
        spent = itertools.accumulate(sum(r.get(key, 0) for key in TIMINGS[:3]) / 1000 for r in self.records.values())
        in_time = sum(seconds < (self._strategy.seconds or math.inf) for seconds in spent) + 1
        self.records = dict(itertools.islice(self.records.items(), in_time))

    def measure(self, kernel: Kernel, device: Json, samples: int, is_checked: bool, progress: bool | None) -> None:
        self._most_threads = device["max_work_group"]
        trials = self._strategy.trials(lambda: len(self._space))
        cached = self._cached()
        if cached and len(cached) >= min(trials or math.inf, len(self._space)):
            return self._take_from(cached, trials)
        self.records = cached
        options = {"device": device["index"], "samples": samples, "seed": self._strategy.seed}
        run = functools.partial(self._run, kernel, trials, options, progress)
        if is_checked:
            run(self._add_trial)
        elif doubt := self._try_weaker_check(kernel, run):
            kernel.accept_all()
            run(self._add_trial, private=True)
            warn(
                f"No output is checked and no winner is stored, since there is no `answer` or `verify`, and {doubt}. "
                "If all configurations should agree, that is a fault of the kernel."
            )
            self.checked = "nothing"

    def _try_weaker_check(self, kernel: Kernel, run: Callable[..., None]) -> str:
        """Returns why the default's output cannot be the reference."""

        def add_unless_wrong(trial: Json) -> None:
            if trial["outcome"] == "wrong":
                raise _OutputsDiffer(f"{trial['config']} differs from the first configuration: {trial['cause']}")
            self._add_trial(trial)

        if not kernel.data.written():
            return "the kernel has no output"
        try:
            run(add_unless_wrong)
        except _OutputsDiffer as difference:
            return str(difference).rstrip(".")
        except NoResultError as error:
            if not str(error).startswith("Nothing can be checked"):
                raise
            return str(error).partition("because ")[2].rstrip(".")
        return ""

    def _run(
        self,
        kernel: Kernel,
        trials: int | None,
        options: dict[str, Any],
        progress: bool | None,
        on_trial: Callable[[Json], None],
        private: bool = False,
    ) -> None:
        is_partial = self._exclude_known()
        if trials is not None and is_partial and (trials := trials - len(self.records)) <= 0:
            return
        # The default is always timed, so the least of budgets still gives a result.
        seconds = self._strategy.seconds and max(self._strategy.seconds - (time.monotonic() - self._start), 1e-3)
        flags = engine.flags(strategy=self._strategy.name, max_trials=trials, budget=seconds, force=True, **options)
        try:
            printed = self._spec.run(
                "tune", flags, private=private or is_partial, on_trial=on_trial, judge=kernel.judge, progress=progress
            )
        except NoResultError as error:
            has_valid = any(ERROR not in record for record in self.records.values())
            if not (is_partial and has_valid and str(error).startswith(("No configuration", "None of"))):
                raise
            found = {"exhaustive": not str(error).startswith("None of") and seconds is None}
        else:
            found = printed["results"][0]
            self.checked = found["checked"]
            self.winner = None if is_partial else self._spec.parameters.as_given(found["config"])
        if found["exhaustive"] and self._strategy.name == "exhaustive" and self._strategy.most_trials is None:
            self._mark_untried()

    def _mark_untried(self) -> None:
        """The engine's space lacks what the device's limits rule out."""
        for config in self._space:
            if self._key(config) not in self.records:
                self._add(failed_record(self._spec.parameters.as_given(config), InvalidConfig()), "past a device limit")

    def _exclude_known(self) -> bool:
        """Returns whether the engine's space is now only a part."""

        def starts_of(config: Any) -> Iterator[str]:
            """Lazily, so that a configuration is read only as far as it is like a known one."""
            return itertools.accumulate(f"{config[name]}\n" for name in self._names)

        def is_new(config: Any) -> bool:
            return any(start not in starts for start in starts_of(config))

        starts = {start for record in self.records.values() for start in starts_of(record)}
        try:
            if starts:
                self._spec.conditions[self._restrictions :] = tabulate.conditions(is_new, self._spec.space, "The cache")
        except tabulate.TooLargeError:
            warn("The cache is too large to be left out of the search, so its configurations may be timed again.")
            return False
        return bool(starts)

    @functools.cached_property
    def _space(self) -> list[Config]:
        blocks = [name for name in BLOCK_NAMES if name in self._names]
        allowed = self._spec.space.configurations()
        return [config for config in allowed if math.prod(int(config[name]) for name in blocks) <= self._most_threads]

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

    def _take_from(self, cached: dict[str, Record], trials: int | None) -> None:
        """What the strategy would have tried of them."""
        self.checked = "nothing, since all results come from the cache"
        if self._strategy.name == "exhaustive" or (trials or math.inf) >= len(cached):
            self.records = dict(itertools.islice(cached.items(), trials))
            return
        rows = [{name: plain(r[name]) for name in self._names} | {"time": r.get("time")} for r in cached.values()]

        def take(trial: Json) -> None:
            key = self._key(trial["config"])
            self.records[key] = cached[key]

        with tempfile.TemporaryDirectory(prefix="hnstune-") as folder:
            path = Path(folder, "cache.json")
            path.write_text(to_json({"tune_params_keys": self._names, "cache": dict(zip(cached, rows, strict=True))}))
            flags = engine.flags(strategy=self._strategy.name, max_trials=trials, seed=self._strategy.seed, repeats=1)
            engine.run(["replay", path, *flags], on_trial=take, hide=[f"{folder}/"])

    def _add_trial(self, trial: Json) -> None:
        self._add(record_of(self._spec.parameters.as_given(trial["config"]), trial), trial["cause"])

    def _add(self, record: Record, cause: str) -> None:
        key = key_of(record, self._names)
        self.records[key] = record = with_metrics(record, self._metrics)
        if self._cache:
            self._cache.add(key, record)
        self._report(record, cause)
