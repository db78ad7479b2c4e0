"""Questions about the devices and the stored winners."""

from typing import Literal

from . import engine
from .engine import FileName, Json, Size
from .results import Result, stored_result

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
