"""tune_kernel and run_kernel, with Kernel Tuner's arguments and return values."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import engine
from ..engine import FileName, Json
from ..errors import InputError, InputTypeError, NoDeviceError, NoResultError, UnsupportedError
from ..queries import warning_of_lost_sizes
from ..spec import Spec
from .cache import Cache
from .kernel import Kernel
from .records import CAUSE, ERROR, TIMINGS, Metrics, Record
from .restrictions import add_restrictions
from .search import Search
from .strategy import read_objective, read_strategy
from .util import get_config_string

_REFUSED = {
    **dict.fromkeys(("smem_args", "cmem_args", "texmem_args"), "it is for CUDA"),
    "compiler": "it is for C",
    "log": "use verbose, or the logger named hnstune",
    "observers": "only time is measured",
    "parallel": "a search uses one device",
}
_ENVIRONMENT = {
    "platform_name": "CL_PLATFORM_NAME",
    "platform_version": "CL_PLATFORM_VERSION",
    "device_name": "CL_DEVICE_NAME",
    "device_version": "CL_DEVICE_VERSION",
    "opencl_c_version": "CL_DEVICE_OPENCL_C_VERSION",
    "driver_version": "CL_DRIVER_VERSION",
}


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: None = None,
    cmem_args: None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: None = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: FileName | None = None,
    metrics: Metrics | None = None,
    simulation_mode: bool | None = None,
    parallel: None = None,
    observers: None = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
) -> tuple[list[Record], Json]:
    """Returns a dict for each configuration that was tried, and one about the device that has the `best_config`."""
    call, start = dict(locals()), time.monotonic()
    _refuse_unsupported(call)
    spec = Spec(kernel_name, tune_params)
    _refuse_bad_names(spec, metrics)
    plan = read_strategy(strategy, strategy_options, seed)
    goal, higher_is_better = read_objective(call, plan)
    if plan.start and len(plan.start) != len(tune_params):
        raise InputError("x0 needs one value for each parameter.")
    spec.defaults = dict(zip(tune_params, plan.start, strict=False))
    add_restrictions(spec, restrictions)

    def show(record: Record) -> None:
        keys = [*tune_params, "time", CAUSE if verbose else ERROR, *(metrics or {})]
        if not quiet:
            print(get_config_string(record, keys, {"time": "ms"}), flush=True)

    chosen = None if simulation_mode else _find_device(platform, device)
    env: Json = {key: chosen["properties"].get(name) for key, name in _ENVIRONMENT.items()} if chosen else {}
    stored = _open_cache(call, spec, env.get("device_name"), goal)
    search = Search(spec, plan, stored, metrics or {}, show)
    try:
        if chosen:
            if not quiet:
                print(f"Tuning on {chosen['name']}")
            kernel = Kernel(spec, call, answer)
            if verify:
                kernel.verify_by(verify, atol)
            elif any(expected is not None for expected in answer or ()):
                kernel.expect_answer(atol)
            with warning_of_lost_sizes(spec, chosen["index"], None):
                search.measure(kernel, chosen, iterations)
        elif stored and stored.records:
            search.simulate()
            env = {"device_name": stored.header.get("device_name"), "simulation": True}
        else:
            raise InputError("simulation_mode needs a `cache` file that holds results.")
    finally:
        spec.discard()
        if stored:
            stored.close()

    results = list(search.records.values())
    if not (valid := [record for record in results if ERROR not in record]):
        raise NoResultError(f"None of the {len(results)} configurations of {kernel_name} is valid.")
    best = (max if higher_is_better else min)(valid, key=lambda record: record[goal])
    if not quiet:
        print(f"The best configuration by {goal}:")
    show(best)
    totals = {f"total_{key}": sum(record.get(key, 0) for record in results) for key in TIMINGS}
    env |= {"iterations": iterations, "compiler_options": compiler_options, "best_config": best, **totals}
    env["overhead_time"] = max(1000 * (time.monotonic() - start) - sum(totals.values()), 0.0)
    return results, env | {"hnstune": {"checked": search.checked, "winner": search.winner}}


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: None = None,
    cmem_args: None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: None = None,
) -> list[Any]:
    """Runs one configuration, and returns all arguments as that leaves them."""
    call = dict(locals())
    _refuse_unsupported(call)
    spec = Spec(kernel_name, {name: [value] for name, value in params.items()})
    runs: list[list[Any]] = []

    def keep(event: Json) -> str:
        if not runs:
            runs.append(kernel.outputs(event))
        return ""

    try:
        kernel = Kernel(spec, call)
        spec.kernel["Checker"] = "the outputs are returned"
        index = _find_device(platform, device)["index"] if platform or device else 0
        spec.run("bench", engine.flags(default=True, rounds=0, device=index), private=True, judge=keep)
    finally:
        spec.discard()
    pairs = zip(runs[0] if runs else arguments, arguments, strict=True)
    return [
        after.copy("K") if isinstance(after, np.ndarray) and np.may_share_memory(after, given) else after
        for after, given in pairs
    ]


def _refuse_unsupported(call: Mapping[str, Any]) -> None:
    for name, reason in _REFUSED.items():
        if call.get(name):
            raise UnsupportedError(f"`{name}` is not supported: {reason}.")
    if (call["lang"] or "OpenCL").lower() != "opencl":
        raise UnsupportedError(f"lang={call['lang']!r} is not supported: only OpenCL is.")


def _refuse_bad_names(spec: Spec, metrics: Metrics | None) -> None:
    for name in spec.parameters.values:
        if name in ("time", "times", "timestamp", "grid_size_x", "grid_size_y", "grid_size_z", *TIMINGS):
            raise InputError(f"The name {name} is taken; give the parameter another.")
        if name.startswith("nvml_"):
            raise UnsupportedError(f"The parameter {name} is not supported: no setting of the device is changed.")
    if not isinstance(metrics or {}, Mapping):
        raise InputTypeError("`metrics` must be a dict of strings or functions.")


def _find_device(platform: int, device: int) -> Json:
    """Platforms are numbered in the order of their first devices in `hnstune probe`."""
    platforms: dict[str, list[Json]] = {}
    for found in engine.run(["probe", "--brief"])["devices"]:
        platforms.setdefault(found["platform"], []).append(found)
    try:
        return list(platforms.values())[platform][device]
    except (IndexError, TypeError):
        known = [f"({p}, {d}) {one['name']}" for p, all_ in enumerate(platforms.values()) for d, one in enumerate(all_)]
        raise NoDeviceError(
            f"There is no device {device} on platform {platform}, but only {', '.join(known)}."
        ) from None


def _open_cache(call: Mapping[str, Any], spec: Spec, device_name: str | None, objective: str) -> Cache | None:
    header = {
        "device_name": device_name,
        "kernel_name": call["kernel_name"],
        "problem_size": "callable" if callable(call["problem_size"]) else call["problem_size"],
        "tune_params_keys": list(spec.parameters.values),
        "tune_params": {name: list(values.values()) for name, values in spec.parameters.values.items()},
        "objective": [objective],
    }
    return Cache(call["cache"], header) if call["cache"] else None
