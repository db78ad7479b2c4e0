"""What keeps a tuning's time on measurement: builders, comparing in place, and stopping hopeless runs."""

import json
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import array, expected, is_gone, runtime, wait_until, workers_of

# Clang does not get through these macros.
FLOOD = "#define X0\n" + "".join(f"#define X{n + 1} X{n} X{n} X{n} X{n}\n" for n in range(20)) + "X20\n"
SPIN = "while (((global const volatile int*)in)[1]) out[i] = 0;"


def outcomes(hnstune, parameter):
    return {t["config"][parameter]: (t["outcome"], t["cause"]) for t in hnstune.json("trials")["trials"]}


def state_of(pid):
    with suppress(OSError):  # A thread may end at any time.
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0]


def test_builders_leave_the_worker_nothing_to_compile(hnstune):
    hnstune.use_runtimes(runtime("pocl"), POCL_CACHE_DIR=str(hnstune.folder / "cache"))
    spec = hnstune.write_spec("out[i] = 2 * in[i] + 0 * A;", {"A": [0, 1], "GROUP": [8, 16]}, count=1 << 17)
    process = hnstune.start("--json", "tune", spec, "--build-workers", 2, "--strategy", "exhaustive")
    wait_until(lambda: hnstune.trial_count() == 4)
    timer, *builders = (
        set(re.findall(r"\S+/twice\.so", Path(f"/proc/{pid}/maps").read_text())) for pid in workers_of(process)
    )
    long_grids = {program for program in timer if "smallgrid" not in program}
    assert len(builders) >= 2 and len(long_grids) == 4
    assert long_grids <= set.union(*builders)
    assert json.loads(process.communicate()[0])["results"][0]["trials"] == {"ok": 4}


def test_builders_stand_still_while_a_cpu_is_timed_and_end_with_their_parent(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    # The builder of A = 1 never ends, and the default spins in its trial, but not on a builder's zeros.
    body = f"#if A\n{FLOOD}#endif\n{SPIN}\nout[i] = 2 * in[i];"
    process = hnstune.start("tune", hnstune.write_spec(body, {"A": [0, 1]}), "--build-workers", 2)

    def is_timed_alone():
        workers = workers_of(process)
        threads = [task.name for task in Path("/proc").glob(f"{workers[0]}/task/*")] if len(workers) > 2 else []
        builders = set(map(state_of, workers[1:]))
        return "T" in builders and "R" not in builders and "R" in map(state_of, threads[1:])

    try:
        wait_until(is_timed_alone)
        workers = workers_of(process)
    finally:
        process.send_signal(signal.SIGKILL)
        process.communicate()
    wait_until(lambda: all(map(is_gone, workers)))


def test_builds_that_crawl_hold_up_neither_the_search_nor_its_end(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    body = f"#if A == 1 || A == 2\n{FLOOD}#endif\nout[i] = 2 * in[i];"
    spec = hnstune.write_spec(body, {"A": list(range(4))}, CheckSizes=[{"n": 1 << 17}])
    process = hnstune.start("tune", spec, "--build-workers", 2, "--strategy", "exhaustive", "--budget", 1000)
    wait_until(lambda: hnstune.trial_count() == 2, 100)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert outcomes(hnstune, "A") == {0: ("ok", ""), 3: ("ok", "")}
    hnstune.run("tune", spec, "--build-workers", 2, "--strategy", "exhaustive", "--budget", 1, "--force")
    assert set(outcomes(hnstune, "A")) <= {0, 3}


def test_late_compile_of_a_second_kernel_is_not_timed(hnstune):
    hnstune.use_runtimes(runtime("pocl"), POCL_CACHE_DIR=str(hnstune.folder / "cache"))
    launches = [{"KernelName": name, "Arguments": ["out"]} for name in ("clear", "count")]
    source = """kernel void clear(global int* out) { out[get_global_id(0)] = 0; }
        kernel void count(global volatile int* out) { for (int i = 0; i < TURNS; ++i) out[get_global_id(0)] = 1; }"""
    spec = hnstune.write_own_spec(source, {"TURNS": [20000, 1]}, Arguments=[array("out")], Launches=launches)
    [result] = hnstune.json("tune", spec)["results"]
    # Many cores do the slow one in under a millisecond, which heavy load can hide. The result must then say so.
    assert result["config"] == {"TURNS": 1} or (result["uncertain"] and result["seconds"] < 0.005)


def test_hopeless_run_is_stopped_long_before_the_timeout(hnstune):
    spec = hnstune.write_spec(f"if (SLOW) {SPIN}\nout[i] = 2 * in[i];", {"SLOW": [0, 1]})
    hnstune.run("tune", spec, "--build-workers", 2, "--timeout", 500)
    hnstune.run("tune", spec, "--timeout", 500)
    found = outcomes(hnstune, "SLOW")
    assert (found[0][0], found[1][0], "was stopped, since the leader" in found[1][1]) == ("ok", "timeout", True)


FAULTS = """kernel void own(global const REAL* in, global REAL* out, global REAL* tally, int fault) {
  const int i = get_global_id(0), last = i == get_global_size(0) - 1;
  REAL value = in[i] + 1000;
  if (last && fault == 1) value += NEAR;
  if (last && fault == 2) value += FAR;
  if (last && fault == 3) return;
  if (last && fault == 7) value = NAN;
  if (last && fault == 4) ((global REAL*)in)[5] = 0;
  out[i] = value;
  tally[i] += last && fault == 5 ? 2 : 1;
}"""


@pytest.mark.parametrize(
    ("device", "kind", "near", "far"),
    [("radeon", "float", "0.09f", "0.11f"), (None, "double", "9e-8", "11e-8")],
)
def test_large_outputs_are_judged_in_place_as_the_full_check_would(hnstune, device, kind, near, far):
    if device:
        hnstune.use_fake(device)
        hnstune.env["POCL_CACHE_DIR"] = str(hnstune.folder / "cache")
    arguments = [
        array("in", kind, AccessType="ReadOnly", FillValue=1),
        array("out", kind, AccessType="WriteOnly"),
        array("tally", kind, FillValue=3),
        {"Name": "fault", "Type": "int", "FillValue": "FAULT"},
    ]
    spec = hnstune.write_own_spec(
        FAULTS,
        {"FAULT": list(range(8))},
        KernelName="own",
        Sizes={"n": 1 << 19},
        LocalSize=64,
        CompilerOptions=[f"-DREAL={kind} -DNEAR={near} -DFAR={far}"],
        Arguments=arguments,
        ReferenceArguments=[expected("out", "1001"), expected("tally", "4")],
    )
    hnstune.run("tune", spec, "--build-workers", 1, "--samples", 2)
    found = outcomes(hnstune, "FAULT")
    assert [found[fault][0] for fault in range(8)] == ["ok", "ok", *["wrong"] * 4, "ok", "wrong"]
    for fault, cause in {2: "out[524287] is", 3: "not written", 4: "read-only 'in'", 5: "tally[524287] is 5"}.items():
        assert cause in found[fault][1]
    assert any(hnstune.folder.glob("cache/**/count_right.so")) == bool(device)


def test_round_trip_tries_a_stored_winner_that_a_search_would_leave_out(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    tune = ("tune", "--kernel", "xor-weights", "--size", "n=500,k=12", "--max-trials", 2)
    hnstune.run(*tune)
    wide = {"word": "uint", "fold": 0, "pack": 1, "steps": 64, "rows": "global", "work_group": 1}
    wide |= {"histogram": "private", "copies": 32, "unit": "plain", "tile": 1}
    hnstune.sql("DELETE FROM winners WHERE result ->> 'scenario' = 'roundtrip'")
    hnstune.sql("DELETE FROM trials WHERE question IN (SELECT id FROM questions WHERE scenario = 'roundtrip')")
    hnstune.sql(f"UPDATE winners SET result = json_set(result, '$.plan.config', json('{json.dumps(wide)}'))")
    assert hnstune.json(*tune)["results"][0]["config"] == wide
    tried = hnstune.json("trials", "--scenario", "roundtrip")["trials"]
    assert any(wide.items() <= trial["config"].items() for trial in tried)
    hnstune.sql(f"UPDATE winners SET result = json_patch(result, '{json.dumps({'plan': {'config': wide}})}')")
    trials = hnstune.trial_count()
    hnstune.run(*tune, "--force")
    later = hnstune.sql(f"SELECT config ->> 'copies' FROM trials ORDER BY finished LIMIT -1 OFFSET {trials}")
    assert later and (32,) not in later
