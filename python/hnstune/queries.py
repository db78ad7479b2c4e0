"""Questions about the devices and the stored winners."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from . import engine
from .engine import FileName, Json, Size
from .errors import Error, warn
from .results import Result, stored_result
from .spec import Spec

Scenario = Literal["resident", "roundtrip"]


def probe(*, device: int | str | None = None, measure: bool = False, db: FileName | None = None) -> list[Json]:
    """The devices, as `hnstune probe --json` lists them. `measure` adds their ceilings."""
    return list(engine.run(["probe", *engine.flags(device=device, measure=measure)], db=db)["devices"])


def best(
    kernel: str,
    size: Size | None = None,
    *,
    device: int | str | None = None,
    scenario: Scenario = "resident",
    db: FileName | None = None,
) -> Result:
    """The stored winner by the lookup rule; of several that answer, the one that was tuned last."""
    flags = engine.flags(kernel=kernel, size=engine.size_text(size), device=device, scenario=scenario)
    answers = engine.run(["best", *flags], db=db)["results"]
    return stored_result(max(answers, key=lambda answer: answer["finished"]), db)


@contextmanager
def warning_of_lost_sizes(spec: Spec, device: int | str | None, db: FileName | None) -> Iterator[None]:
    """Of other sizes than the spec's that have a winner before the block, and none after it."""
    kernel = spec.kernel["Name"]

    def tuned_sizes() -> list[Json]:
        with suppress(Error):  # Nothing is stored, or the tuning will tell what is wrong.
            stored = engine.run(["best", *engine.flags(kernel=kernel, device=device, scenario="resident")], db=db)
            return [found["size"] for found in stored["results"] if found["match"] == "exact" and found["size"]]
        return []

    before = [size for size in tuned_sizes() if size not in spec.sizes]
    yield
    kept = tuned_sizes() if before else []
    if lost := "; ".join(str(engine.size_text(size)) for size in before if size not in kept):
        warn(
            f"This tuning of {kernel} supersedes its winners for {lost}. "
            "Other sizes are kept only with the same source, kernels, options, defines and size names; "
            "write a macro that follows a size as an expression."
        )
