"""Results and their setting as files of the T4 format, under Kernel Tuner's names."""

import os
import platform
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..engine import FileName, Json
from ..queries import probe
from .records import CAUSE, ERROR, TIMINGS, Record, json_path, to_json

_TIMING_NAMES = ("compilation", "validation", "benchmark", "search_algorithm", "framework")  # in the order of TIMINGS
_INVALIDITY = {"": "correct", "CompilationFailedConfig": "compile", "InvalidConfig": "constraints"}


def store_output_file(
    output_filename: FileName, results: Iterable[Record], tune_params: Mapping[str, Any], objective: str = "time"
) -> None:
    def row(record: Record) -> Json:
        measured = [name for name in record if name not in (*tune_params, *TIMINGS, "timestamp", "times", ERROR, CAUSE)]
        times = {name: record.get(key, 0) for name, key in zip(_TIMING_NAMES, TIMINGS, strict=True)}
        return {
            "timestamp": record.get("timestamp", ""),
            "configuration": {name: record[name] for name in tune_params},
            "times": times | {"runtimes": record.get("times", [])},
            "invalidity": _INVALIDITY.get(record.get(ERROR, ""), "runtime"),
            "correctness": int(ERROR not in record),
            "measurements": [{"name": n, "value": record[n], "unit": "ms" if n == "time" else ""} for n in measured],
            "objectives": [objective],
        }

    _store(output_filename, {"results": [row(record) for record in results], "metadata": {"timeunit": "milliseconds"}})


def store_metadata_file(metadata_filename: FileName) -> None:
    environment = {
        "device_query": {"hnstune": probe()},
        "requirements": [f"python=={platform.python_version()}", f"numpy=={np.__version__}"],
    }
    hardware = {"hardware_description": [{"machine": platform.machine(), "cores": os.cpu_count()}]}
    metadata = {"operating_system": platform.system(), "hardware": hardware, "environment": environment}
    _store(metadata_filename, {"metadata": metadata})


def _store(name: FileName, contents: Json) -> None:
    path = json_path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(to_json(contents | {"schema_version": "1.0.0"}, indent=2) + "\n")
