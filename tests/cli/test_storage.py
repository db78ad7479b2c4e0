"""Stores that are damaged or read-only, streams that are closed, and what a signal leaves behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
from datetime import datetime

import pytest
from conftest import BUILD, POWERLESS, ROOT, wait_until, workers_of

DATABASE = ROOT / "tests/fixtures/v1/winners/hnstune.db"
(EXPORT,) = DATABASE.parent.glob("*.json")
MISSING = object()


@pytest.fixture()
def stored(hnstune):
    shutil.copy(DATABASE, hnstune.db)
    hnstune.use_fake("mali")
    return hnstune


def run_program(hnstune, *command):
    return subprocess.run(list(map(str, command)), env=hnstune.env, cwd=hnstune.folder, capture_output=True, text=True)


def look_up(hnstune, store, *prefix):
    return run_program(hnstune, *prefix, BUILD / "api_client", store, "scale", 4096)


def refusal(hnstune, store):
    result = look_up(hnstune, store)
    assert result.returncode == 2, result.stdout + result.stderr
    return result.stdout


def changed_export(place, value):
    document = json.loads(EXPORT.read_text())
    *parents, key = [int(step) if step.isdigit() else step for step in place.split(".")]
    parent = document
    for step in parents:
        parent = parent[step]
    if value is MISSING:
        del parent[key]
    else:
        parent[key] = value
    return json.dumps(document)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("results.0.plan", MISSING),
        ("results.2.default_plan", None),
        ("results.1.plan.entry", ""),
        ("results.0.default_plan.options", MISSING),
        ("results.0.plan.global", []),
        ("results.0.plan.local", ["1", "1", "1"]),
        ("results.0.plan.config", MISSING),
        ("results.0.size", {"n": 1.5}),
        ("device.max_work_group", MISSING),
        ("version", "1"),
        ("format", MISSING),
    ],
)
def test_damaged_export_is_refused_with_its_key(stored, place, value):
    shutil.copy(EXPORT, stored.folder)
    stored.write("damaged.json", changed_export(place, value))
    message = refusal(stored, ".")
    assert "damaged.json" in message
    assert place in message.replace("[", ".").replace("]", "")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "", "empty"),
        ("a.json", '{"results": []}', "not an hnstune export"),
        ("a.json", EXPORT.read_text()[:99], "damaged"),
        ("a.json", '{"format": "hnstune-config", "version": 2}', "newer"),
        ("a.db", "", "empty"),
    ],
    ids=["empty export", "foreign", "cut short", "newer", "empty database"],
)
def test_file_that_is_no_store_is_refused(stored, name, text, cause):
    message = refusal(stored, stored.write(name, text).name)
    assert name in message
    assert cause in message


def test_database_without_tables_is_refused(stored):
    stored.sql("VACUUM", db=stored.folder / "bare.db")
    assert "no tables" in refusal(stored, "bare.db")


def test_folder_needs_an_export_and_may_hold_other_json(stored):
    (stored.folder / "configs").mkdir()
    assert json.loads(run_program(stored, BUILD / "api_client", "configs", "hns-add", 64).stdout)["match"] == "default"
    stored.run("export", "--format", "t4")
    stored.write("configs/application.json", "[1, 2] // its own")
    assert "configs holds no hnstune export" in refusal(stored, "configs")
    stored.write("configs/later.json", changed_export("results.0.plan.key_of_a_later_release", [{}]))
    assert json.loads(look_up(stored, "configs").stdout)["match"] == "exact"


# The small cache makes SQLite write to the file long before the commit, and in several segments of the journal.
KILLED_WRITER = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript(f'''PRAGMA page_size = {sys.argv[2]}; VACUUM; PRAGMA synchronous = {sys.argv[3]};
    PRAGMA cache_size = 2; BEGIN; DELETE FROM winners; DELETE FROM trials; UPDATE devices SET info = 'torn';
    UPDATE probes SET snapshots = zeroblob(400000);''')
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize(
    ("protected", "page_size", "synchronous"),
    [
        (["a.db"], 4096, "FULL"),
        (["."], 1024, "FULL"),
        (["a.db-journal"], 4096, "OFF"),
        (["a.db", "a.db-journal", "."], 4096, "FULL"),
    ],
    ids=["file", "folder", "journal", "all"],
)
def test_reader_without_write_access_sees_the_last_commit(stored, protected, page_size, synchronous):
    folder = stored.folder / "kept"
    folder.mkdir()
    shutil.copy(DATABASE, folder / "a.db")
    run_program(stored, sys.executable, "-c", KILLED_WRITER, folder / "a.db", page_size, synchronous)
    before = contents(folder)
    assert sorted(before) == ["a.db", "a.db-journal"]
    assert b"torn" in before["a.db"]
    for name in protected:
        (folder / name).chmod(0o555)

    def run(*arguments):
        return run_program(stored, *POWERLESS, BUILD / "hnstune", *arguments)

    assert run("best", "--db", "kept/a.db", "--device", "Mali").stdout == stored.run("best", "--device", "Mali").stdout
    assert json.loads(look_up(stored, "kept/a.db", *POWERLESS).stdout)["match"] == "exact"
    assert run("merge", "--db", "merged.db", "kept/a.db").returncode == 0
    for table in ("devices", "probes", "trials", "winners"):
        query = f"SELECT * FROM {table}"
        assert set(stored.sql(query, db=stored.folder / "merged.db")) == set(stored.sql(query))
    assert "writable" in run("merge", "--db", "kept/a.db", stored.db).stderr
    assert contents(folder) == before


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
@pytest.mark.parametrize(
    "command",
    [
        "hns sum bits",
        "hns add bits bits -o /dev/stdout",
        "hamming bits bits --top 1",
        "hamming bits far --radius 0",
        "weights bits",
        "best --device Mali",
        "--version",
        "tune --help",
    ],
)
def test_result_that_cannot_be_delivered_is_a_failure(stored, command, redirection):
    stored.write("bits", "101\n110\n")
    stored.write("far", "000\n")
    result = run_program(stored, "sh", "-c", f'exec "$0" {command} {redirection}', BUILD / "hnstune")
    assert (result.returncode, "Cannot write" in result.stderr) == (1, True), result.stderr


@pytest.mark.parametrize("command", ["hns sum -", "weights -"])
def test_closed_input_is_not_an_empty_one(hnstune, command):
    result = run_program(hnstune, "sh", "-c", f'exec "$0" {command} <&-', BUILD / "hnstune")
    assert (result.returncode, "Standard input is closed" in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize("closing", ["2>&-", "<&- >&- 2>&-"])
def test_output_file_never_stands_in_for_a_closed_stream(hnstune, closing):
    hnstune.write("a", "a title, which draws a warning\n1\n2\n")
    assert run_program(hnstune, "sh", "-c", f'exec "$0" hns sum a -o sum {closing}', BUILD / "hnstune").returncode == 0
    assert (hnstune.folder / "sum").read_text() == "3\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_signal_leaves_the_old_output_and_nothing_else(hnstune, number):
    hnstune.write("sum", "old\n")
    with hnstune.start("hns", "sum", "-", "--engine", "host", "-o", "sum", stdin=subprocess.PIPE) as process:
        wait_until(lambda: workers_of(process))
        process.send_signal(number)
        assert process.wait(60) != 0
    assert contents(hnstune.folder) == {"sum": b"old\n"}


def test_replaced_output_keeps_its_permissions(hnstune):
    hnstune.write("sum", "old\n").chmod(0o640)
    hnstune.run("hns", "sum", "-", "--engine", "host", "-o", "sum", feed="1\n2\n")
    assert contents(hnstune.folder) == {"sum": b"3\n"}
    assert (hnstune.folder / "sum").stat().st_mode & 0o777 == 0o640


def test_killed_merge_leaves_no_scratch_files(stored):
    scratch = stored.folder / "scratch"
    scratch.mkdir()
    stored.env["TMPDIR"] = str(scratch)
    source = shutil.copy(DATABASE, stored.folder / "source.db")
    with stored.start("merge", *[source.name] * 5000) as process:
        wait_until(lambda: any(path == str(source) for path in open_files(process)))
        process.kill()
    assert (process.returncode, list(scratch.iterdir())) == (-signal.SIGKILL, [])


def open_files(process):
    folder = f"/proc/{process.pid}/fd"
    try:
        return [os.readlink(f"{folder}/{fd}") for fd in os.listdir(folder)]
    except FileNotFoundError:  # One was closed meanwhile.
        return []


def test_t4_times_add_up_to_the_time_between_trials(stored):
    (file,) = stored.json("export", "--format", "t4", "--kernel", "scale")["files"]
    rows = json.loads((stored.folder / file).read_text())["results"]
    trials = stored.sql(
        "SELECT finished, build_seconds, clock FROM trials JOIN questions ON question = id "
        "WHERE kernel = 'scale' ORDER BY finished"
    )
    for row, (finished, build_seconds, clock) in zip(rows, trials, strict=True):
        assert round(datetime.fromisoformat(row["timestamp"]).timestamp() * 1e6) == finished
        assert (row["times"]["compilation"], row["clock"]) == (pytest.approx(build_seconds * 1e3), clock)
    parts = ("compilation", "benchmark", "framework", "search_algorithm", "validation")
    total = sum(row["times"][part] for row in rows[1:] for part in parts)
    assert total == pytest.approx((trials[-1][0] - trials[0][0]) / 1e3)
    assert rows[0]["times"]["framework"] == 0
