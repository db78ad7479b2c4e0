#!/usr/bin/env python3
"""Kills tunings at random moments, fills their disk, and runs eight at once. The full disk needs root, for a tmpfs."""

import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from common import HNSTUNE, ROOT, Cold, require, row


def start(cold: Cold, db: Path, trials: int) -> subprocess.Popen[str]:
    """With -v, each trial is logged once it has finished."""
    spec = json.loads((ROOT / "examples/first/saxpy.json").read_text())
    spec["ConfigurationSpace"]["TuningParameters"].append({"Name": "PAD", "Type": "int", "Values": "range(60000)"})
    spec["KernelSpecification"].update(
        KernelFile=str(ROOT / "examples/first/saxpy.cl"), GlobalSize={"X": "n + 0 * PAD"}, ProblemSize=[4096]
    )
    if not (cold.folder / "spec.json").exists():
        (cold.folder / "spec.json").write_text(json.dumps(spec))
    command = [
        HNSTUNE,
        "tune",
        "-v",
        "--spec",
        "spec.json",
        "--db",
        db,
        "--strategy",
        "random",
        "--max-trials",
        trials,
        "--force",
        "--seed",
        random.getrandbits(32),
    ]
    # A lock folder for each, so that they really write at once.
    env = {**cold.env, "HNSTUNE_LOCK_DIR": cold.call("mktemp", "-d", "-p", cold.folder).stdout.strip()}
    return subprocess.Popen(
        list(map(str, command)),
        env=env,
        cwd=cold.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(process: subprocess.Popen[str]) -> int:
    """The number of trials that it logged. Its session must be empty soon after."""
    logged = len(re.findall(r"^saxpy GROUP", process.communicate()[1], re.MULTILINE))
    for _ in range(200):
        states = subprocess.run(
            ["ps", "-o", "stat=", "-s", str(process.pid)], capture_output=True, text=True
        ).stdout.split()
        if all(state.startswith("Z") for state in states):
            return logged
        time.sleep(0.01)
    raise SystemExit("A stray process is left.")


def sound_trials(db: Path) -> int:
    with closing(sqlite3.connect(db, timeout=60)) as connection:
        require(connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the database is intact")
        has_tables = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        return int(connection.execute("SELECT count(*) FROM trials").fetchone()[0]) if has_tables else 0


def kills(cold: Cold, count: int) -> None:
    stored = workers_killed = 0
    for attempt in range(count):
        process = start(cold, cold.db, 10**6)
        # A quarter of the kills come during start-up, and the rest while trials are being written.
        while attempt % 8 > 1 and (not cold.db.exists() or sound_trials(cold.db) == stored):
            time.sleep(0.1)
        time.sleep(random.uniform(0, 0.2))
        # Every other time the workers go first, and the parent has a moment to go on.
        while attempt % 2 and not (
            workers := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        ):
            time.sleep(0.005)
        if attempt % 2:
            with suppress(ProcessLookupError):
                os.kill(int(workers[-1]), signal.SIGKILL)
                workers_killed += 1
            time.sleep(random.uniform(0, 0.2))
        process.kill()
        logged, before = finish(process), stored
        stored = sound_trials(cold.db)
        require(logged <= stored - before <= logged + 1, "every finished trial is stored")
    row(
        f"{count} kills of the parent, {workers_killed} of a worker",
        f"{stored} trials, none lost",
        "intact",
        "no stray process",
    )


def full_disk(cold: Cold) -> None:
    disk = cold.folder / "disk"
    disk.mkdir()
    cold.call("mount", "-t", "tmpfs", "-o", "size=400k", "tmpfs", disk)
    try:
        process = start(cold, disk / "full.db", 10**6)
        logged = finish(process)
        require(process.returncode == 1 and sound_trials(disk / "full.db") == logged, "a full disk loses nothing")
        row("full disk", f"{logged} trials, none lost", "intact", "exit status 1")
    finally:
        cold.call("umount", disk)


def eight_at_once(cold: Cold) -> None:
    processes = [start(cold, cold.folder / "shared.db", 200) for _ in range(8)]
    logged = sum(map(finish, processes))
    require(
        all(p.returncode == 0 for p in processes) and sound_trials(cold.folder / "shared.db") == logged == 1600,
        "eight can share",
    )
    row("eight processes on one database", f"{logged} trials, none lost", "intact", "all succeed")


if __name__ == "__main__":
    scratch = Cold()
    kills(scratch, 200)
    eight_at_once(scratch)
    full_disk(scratch)
