"""Kernel Tuner's result for one configuration: a dict of its parameters, times in milliseconds, and metrics."""

import json
import os
import statistics
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import FileName, Json
from ..space import RULE_NAMES
from .util import CompilationFailedConfig, ErrorConfig, RuntimeFailedConfig

Record = dict[str, Any]
Metrics = Mapping[str, str | Callable[[Record], Any]]

ERROR, CAUSE = "__error__", "__cause__"
UNCHECKED = "__unchecked__"  # only in a cache file
TIMINGS = ("compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time")


def key_of(config: Mapping[str, Any], names: Iterable[str]) -> str:
    return ",".join(str(config[name]) for name in names)


def failed_record(config: Mapping[str, Any], error: ErrorConfig, cause: str) -> Record:
    return _record(config, {ERROR: error, CAUSE: cause})


def was_wrong(record: Record) -> bool:
    return str(record.get(CAUSE)).startswith("wrong:")


def record_of(config: Mapping[str, Any], trial: Json) -> Record:
    if trial["outcome"] == "ok":
        times = [1000 * sample for sample in trial["samples"]]
        record = _record(config, {"time": statistics.fmean(times), "times": times}) | {"benchmark_time": sum(times)}
    else:
        error = CompilationFailedConfig if trial["outcome"] == "build_failed" else RuntimeFailedConfig
        record = failed_record(config, error(), f"{trial['outcome']}: {trial['cause']}")
    return record | {"compile_time": 1000 * trial["build_seconds"]}


def with_metrics(record: Record, metrics: Metrics) -> Record:
    """Each may read the earlier ones. A string is Python, and comes from the caller's own program."""
    record = dict(record)
    for name, metric in metrics.items() if ERROR not in record else ():
        record[name] = eval(metric, RULE_NAMES | record) if isinstance(metric, str) else metric(record)
    return record


def json_path(name: FileName) -> Path:
    return Path(os.fspath(name).removesuffix(".json") + ".json")


def to_json(value: object, indent: int | None = None) -> str:
    def simpler(thing: object) -> object:
        if isinstance(thing, np.generic | np.ndarray):
            return thing.tolist()
        return list(thing) if isinstance(thing, Iterable) else str(thing)

    return json.dumps(value, indent=indent, default=simpler)


def _record(config: Mapping[str, Any], outcome: Record) -> Record:
    return {**config, **outcome, **dict.fromkeys(TIMINGS, 0.0), "timestamp": str(datetime.now(timezone.utc))}
