"""Kernel Tuner's strategies and their options, as hnstune's."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from ..errors import InputError, UnsupportedError, warn

#: hnstune's model stands in for each of these.
OPTIMISERS = (
    *("adaptive_tabu_greywolf", "basinhopping", "bayes_opt", "diff_evo", "dual_annealing", "firefly_algorithm"),
    *("genetic_algorithm", "greedy_ils", "greedy_mls", "hybrid_vndx", "minimize", "mls", "ordered_greedy_mls", "pso"),
    *("pyatf_strategies", "simulated_annealing", "skopt"),
)
STRATEGIES = {"brute_force": "exhaustive", "random_sample": "random", **dict.fromkeys(OPTIMISERS, "model")}
OPTIONS = ("max_fevals", "time_limit", "fraction", "x0")
USUAL_FRACTION = 0.1


@dataclass(frozen=True)
class Strategy:
    name: str  # hnstune's
    most_trials: int | None
    fraction: float | None
    seconds: float | None
    start: tuple[Any, ...]
    seed: int

    def trials(self, count_space: Callable[[], int]) -> int | None:
        """None leaves it to the time, or to the model."""
        if self.most_trials is None and self.fraction is not None:
            return max(math.ceil(count_space() * self.fraction), 1)
        return self.most_trials


def read_strategy(name: Any, options: Mapping[str, Any] | None, seed: int | None) -> Strategy:
    name, options = name or "brute_force", options or {}
    if not isinstance(name, str) or name not in STRATEGIES:
        raise UnsupportedError(f"The strategy {name!r} is not supported; choose from {', '.join(STRATEGIES)}.")
    if unknown := [key for key in options if key not in OPTIONS]:
        raise UnsupportedError(
            f"strategy_options has {', '.join(unknown)}, which hnstune's search lacks; it takes {', '.join(OPTIONS)}."
        )
    most, seconds = options.get("max_fevals"), options.get("time_limit")
    seconds = seconds.total_seconds() if isinstance(seconds, timedelta) else seconds
    fraction = options.get("fraction", {"brute_force": 1, "random_sample": USUAL_FRACTION}.get(name))
    if any(limit is not None and not limit > 0 for limit in (most, seconds, fraction)) or (fraction or 0) > 1:
        raise InputError("max_fevals, time_limit and fraction must be above zero, and fraction at most 1.")
    seed = random.SystemRandom().getrandbits(31) if seed is None else seed
    most = None if most in (None, math.inf) else math.ceil(most or 0)
    return Strategy(STRATEGIES[name], most, fraction, seconds, tuple(options.get("x0", ())), seed)


def read_objective(call: Mapping[str, Any], strategy: Strategy) -> tuple[str, bool]:
    """Its name, and whether higher is better."""
    names, higher = call["objective"] or "time", call["objective_higher_is_better"]
    if call["objectives"]:
        names, higher = list(call["objectives"]), list(call["objectives"].values())
    name, *others = [names] if isinstance(names, str) else names
    if others:
        raise UnsupportedError("Several objectives are not supported; choose one.")
    if name != "time" and name not in (call["metrics"] or {}) and name not in call["tune_params"]:
        raise InputError(f"The objective {name!r} is neither the time nor one of the metrics.")
    is_rate = name.endswith("/s")
    if higher is None and not is_rate and name not in ("time", "cost", "loss", "energy", "fitness"):
        raise InputError(f"Say with objective_higher_is_better which way {name!r} is better.")
    higher = is_rate or name == "fitness" if higher is None else bool(higher[0] if isinstance(higher, list) else higher)
    if strategy.name == "model" and not (is_rate if higher else name == "time"):
        warn(f"The search is steered by time; the objective {name!r} only picks the best of what it tried.")
    return name, higher
