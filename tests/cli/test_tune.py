import os
import pty
import resource
import signal
import sqlite3

import pytest
from conftest import TINY_ADD, is_gone, runtime, wait_until, workers_of

FAULTS = """
if (FAULT == 2) return;
out[i] = 2 * in[i] + (FAULT == 1 && i == 4001);
if (FAULT == 3 && i == 0) out[get_global_size(0)] = 0;
#if FAULT == 4
this does not compile
#endif
if (FAULT == 5) ((global volatile int*)out)[(ulong)(i + 1) << 40] = 0;
while (FAULT == 6 && ((global volatile const int*)in)[0] == 0) out[i] = 0;
if (FAULT == 7 && i == 9) ((global int*)in)[9] = 0;
"""


def long_spec(hnstune):
    return hnstune.write_spec("out[i] = 2 * in[i];", {"GROUP": "[8]", "A": "range(400)"}, GlobalSize={"X": "n + 0 * A"})


def test_planted_faults_are_recorded_and_never_win(hnstune):
    hnstune.use_runtimes(runtime("pocl"))  # An endless kernel could wedge a GPU that drives a display.
    spec = hnstune.write_spec(FAULTS, {"FAULT": "[1, 2, 3, 4, 5, 6, 7, 0]"})
    (result,) = hnstune.json("tune", "--spec", spec, "--timeout", 2)["results"]
    assert result["config"] == {"FAULT": 0}
    assert result["trials"] == {"ok": 1, "wrong": 4, "build_failed": 1, "crashed": 1, "timeout": 1}
    causes = {trial["config"]["FAULT"]: trial["cause"] for trial in hnstune.json("trials")["trials"]}
    for fault, cause in enumerate(
        ["out[4001] is 8003", "not written", "past the end", "twice.cl:8", "died", "did not end", "read-only"], 1
    ):
        assert cause in causes[fault]


def test_winner_must_pass_at_other_sizes(hnstune):
    body = """if (LAZY && i >= 4096) return;
        for (int k = 0; k < (LAZY ? 1 : 3000); ++k) ((global volatile int*)out)[i] = 2 * in[i];"""
    spec = hnstune.write_spec(body, {"LAZY": "[0, 1]"}, CheckSizes=[8192])
    (result,) = hnstune.json("tune", "--spec", spec)["results"]
    assert (result["config"], result["trials"]) == ({"LAZY": 0}, {"ok": 1, "wrong": 1})


def test_no_valid_candidate_is_status_4(hnstune):
    assert "2 wrong" in hnstune.error("tune", "--spec", hnstune.write_good_spec(reference="i"), status=4)


def test_every_builtin_tunes_and_a_second_run_reuses_it(hnstune):
    arguments = ("tune", "--size", 18, "--max-trials", 2)
    results = hnstune.json(*arguments)["results"]
    assert len({(r["kernel"], r["scenario"]) for r in results}) == 19
    for result in results:
        size = result["size"]
        assert result["operations"] == (2 ** size["k"] if "k" in size else 18 * size.get("queries", size.get("run", 1)))
        assert result["seconds_interval"][0] <= result["seconds"] <= result["seconds_interval"][1]
        assert set(result["trials"]) == {"ok"}
    count = hnstune.trial_count()
    assert all(result["reused"] for result in hnstune.json(*arguments)["results"])
    assert hnstune.trial_count() == count
    assert hnstune.json("tune", "--kernel", "xor-hamming", "--size", "n=900,queries=40,top=3", "--max-trials", 2)[
        "results"
    ][0]["trials"] == {"ok": 2}


def test_more_effort_continues_and_force_starts_again(tuned):
    count = tuned.trial_count()
    assert "Each value's rate" in tuned.run("tune", *TINY_ADD, "--max-trials", 5, "--details").stdout
    assert count < tuned.trial_count() <= count + 2
    tuned.run("tune", *TINY_ADD, "--max-trials", 3, "--force")
    assert tuned.trial_count() >= count + 7


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_run_resumes_and_leaves_no_worker(hnstune, signal_number):
    arguments = ("tune", "--spec", long_spec(hnstune), "--strategy", "exhaustive", "--max-trials", 400)
    process = hnstune.start(*arguments)
    wait_until(lambda: hnstune.trial_count() >= 3)
    workers = workers_of(process)
    process.send_signal(signal_number)
    process.communicate()
    assert process.returncode == (130 if signal_number == signal.SIGINT else -9)
    wait_until(lambda: workers and all(map(is_gone, workers)))
    assert hnstune.json(*arguments)["results"][0]["exhaustive"]
    assert hnstune.sql("SELECT count(*), count(DISTINCT config), count(DISTINCT run) FROM trials") == [(400, 400, 2)]


def test_killed_worker_costs_no_candidate(hnstune):
    process = hnstune.start("tune", "--spec", long_spec(hnstune), "--strategy", "random", "--max-trials", 300)
    wait_until(lambda: hnstune.trial_count() >= 3)
    os.kill(workers_of(process)[0], signal.SIGKILL)
    assert "300 ok" in process.communicate()[0]


def test_failure_from_outside_is_tried_again_by_the_next_tuning(hnstune):
    spec = hnstune.write_good_spec()
    (first,) = hnstune.json("tune", "--spec", spec)["results"]
    hnstune.sql(
        "INSERT INTO trials SELECT run, 99, question, config, 'crashed', NULL, '[]', 'the worker died (Killed)',"
        " '', '', 0, finished + 10000000 FROM trials WHERE sequence = 1"
    )
    (second,) = hnstune.json("tune", "--spec", spec)["results"]
    assert (second["reused"], second["trials"], hnstune.trial_count()) == (False, first["trials"], 4)


def test_compiler_that_cannot_write_ends_the_tuning_and_blames_no_candidate(tuned):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    tuned.env["POCL_CACHE_DIR"] = str(tuned.folder / "cache")
    spec = tuned.write_good_spec()
    count = tuned.trial_count()
    assert "disk space" in tuned.error("tune", "--spec", spec, status=1, preexec_fn=limit_files)
    assert tuned.trial_count() == count
    assert tuned.json("tune", "--spec", spec)["results"][0]["trials"] == {"ok": 2}


def test_budget_goes_on_where_an_earlier_search_ended(hnstune):
    spec = long_spec(hnstune)
    (usual,) = hnstune.json("tune", "--spec", spec, "--strategy", "random", "--max-trials", 5)["results"]
    (longer,) = hnstune.json("tune", "--spec", spec, "--strategy", "random", "--budget", 60)["results"]
    assert (usual["exhaustive"], longer["exhaustive"], longer["trials"]) == (False, True, {"ok": 400})


def test_eight_tunings_of_one_device_take_turns(hnstune):
    spec = hnstune.write_good_spec()
    processes = [hnstune.start("tune", "--spec", spec, "--force") for _ in range(8)]
    assert "Waiting for another" in "".join(process.communicate()[1] for process in processes)
    assert [process.wait() for process in processes] == [0] * 8
    runs = [run for (run,) in hnstune.sql("SELECT run FROM trials ORDER BY finished")]
    assert len(set(runs)) == 8
    assert runs[::2] == runs[1::2]


def test_full_disk_keeps_finished_trials(tuned):
    spec = long_spec(tuned)
    tuned.run("tune", "--spec", spec, "--max-trials", 1)
    size, count = tuned.db.stat().st_size + 8192, tuned.trial_count()
    process = tuned.start("tune", "--spec", spec, "--max-trials", 400, "--strategy", "random")
    wait_until(lambda: tuned.trial_count() > count)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
    assert "disk space" in process.communicate()[1]
    assert process.returncode == 1
    assert tuned.sql("PRAGMA integrity_check") == [("ok",)]


def test_bar_shows_only_on_a_terminal(hnstune):
    arguments = ("tune", "--spec", long_spec(hnstune), "--budget", 2, "--force")
    assert hnstune.run(*arguments).stderr.count("\r") == 0
    near, far = pty.openpty()
    hnstune.run(*arguments, stderr=far)
    assert b" left  twice" in os.read(near, 65536)


def test_bench_checks_one_configuration(tuned):
    (result,) = tuned.json("bench", *TINY_ADD, "--set", "width=long8", "--set", "buffers=pinned")["results"]
    assert (result["config"]["width"], result["scenario"], result["rate"] > 0) == ("long8", "roundtrip", True)
    assert "long16" in tuned.error("bench", *TINY_ADD, "--set", "width=long5")
    tuned.error("bench", "--kernel", "hns-mul", status=4)


def test_usage_and_device_errors(hnstune):
    for arguments in [
        (),
        ("tune", "--kernel", "nothing"),
        ("tune", "--size", "n=0"),
        ("tune", "--budget", -1),
        ("tune", *TINY_ADD[:3], "q=1"),
    ]:
        assert hnstune.error(*arguments).count("\n") == 1
    assert "no device '99'" in hnstune.error("tune", "--device", 99, status=3)
    hnstune.use_runtimes()
    assert "No OpenCL device" in hnstune.error("probe", status=3)
    assert "No OpenCL device" in hnstune.error("tune", status=3)


def test_unusable_databases_are_refused_and_left_alone(tuned):
    assert "writable" in tuned.error("tune", "--db", "/proc/none/x.db", status=1)
    tuned.sql("CREATE TABLE theirs (x)", db=tuned.folder / "foreign.db")
    assert "not an hnstune database" in tuned.error("tune", "--db", "foreign.db", status=1)
    good = tuned.db.read_bytes()
    tuned.sql("PRAGMA user_version = 99")
    for contents, cause in [(tuned.db.read_bytes(), "newer"), (b"junk" * 999, "damaged"), (good[:9000], "damaged")]:
        tuned.db.write_bytes(contents)
        for command in ("tune", "best", "export"):
            assert cause in tuned.error(command, status=1)
        assert tuned.db.read_bytes() == contents


def test_schema_lets_only_a_validated_trial_win(tuned):
    tuned.sql(
        "INSERT INTO trials SELECT run, 999, question, config, 'wrong', 1, '[]', 'x', '', '', 0, 0 FROM trials LIMIT 1"
    )
    with pytest.raises(sqlite3.IntegrityError, match="validated"):
        tuned.sql("REPLACE INTO winners SELECT question, run, sequence, 1, '{}', 0 FROM trials WHERE sequence = 999")
