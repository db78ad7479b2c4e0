#!/usr/bin/env python3
"""`best`, the service and merging, on a made-up fleet of 1,000 devices and a million trials. Needs wrk and xxhash."""

import json
import re
import shutil
import sqlite3
import statistics
import subprocess
from contextlib import closing
from pathlib import Path

import xxhash
from common import HNSTUNE, Cold, require, row


def digest(*parts: str) -> str:
    return str(xxhash.xxh3_64_hexdigest("\n".join(parts).encode()))


def make_fleet(seed: Path, path: Path, devices: int) -> None:
    """Copies the seed's real results to each of some renamed devices, with 1,000 trials for each."""
    shutil.copy(seed, path)
    with closing(sqlite3.connect(path)) as db, db:
        info = json.loads(
            db.execute("SELECT info FROM devices WHERE model IN (SELECT model FROM questions)").fetchone()[0]
        )
        winners = db.execute(
            "SELECT kernel, hash, shape, scenario, result FROM questions JOIN winners ON question = id"
        ).fetchall()
        trial = db.execute("SELECT * FROM trials WHERE outcome = 'ok'").fetchone()
        for number in range(devices):
            name = f"Fleet device {number:04}"
            model = digest(info["platform"], info["vendor"], name, info["board"])
            db.execute(
                "INSERT INTO devices VALUES (?, ?, ?, ?, 1)",
                (model, name, info["driver"], json.dumps({**info, "name": name})),
            )
            for *key, text in winners:
                question = digest(model, info["driver"], *key)
                db.execute("INSERT INTO runs VALUES (?, 'host', ?, '1', 1)", (question, model))
                db.execute(
                    "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?)", (question, model, info["driver"], *key)
                )
                rows = ((question, i, question, *trial[3:]) for i in range(-(-1000 // len(winners))))
                db.executemany(f"INSERT INTO trials VALUES ({','.join('?' * len(trial))})", rows)
                result = {**json.loads(text), "model": model, "run": question, "sequence": 0}
                db.execute(
                    "INSERT INTO winners VALUES (?, ?, 0, ?, ?, 1)",
                    (question, question, result["seconds"], json.dumps(result)),
                )


def service(cold: Cold) -> None:
    server = subprocess.Popen(
        [HNSTUNE, "serve", "--port", "0", "--json"], env=cold.env, stdout=subprocess.PIPE, text=True
    )
    tuning = subprocess.Popen(
        [HNSTUNE, "tune", "-q", "--force", "--size", "20", "--budget", "300"], env=cold.env, stdout=subprocess.DEVNULL
    )

    def trials() -> int:
        with closing(sqlite3.connect(cold.db, timeout=60)) as db:
            return int(db.execute("SELECT count(*) FROM trials").fetchone()[0])

    try:
        assert server.stdout
        url = json.loads(server.stdout.readline())["url"]
        before = trials()
        printed = cold.call(
            "wrk",
            "-t1",
            "-c32",
            "-d15s",
            "--latency",
            f"{url}v1/best?device=device+0777&kernel=hns-add&size=123456&scenario=resident",
        ).stdout
        require("errors" not in printed and "Non-2xx" not in printed, f"wrk saw no errors in {printed}")
        rate, tail = (re.findall(pattern, printed)[0] for pattern in (r"Requests/sec: +(\d+)", r"99% +(\S+)"))
        row(
            "serve under wrk",
            f"{rate} lookups/s",
            f"99% within {tail}",
            f"no errors, {trials() - before} trials written meanwhile",
        )
    finally:
        for process in (tuning, server):
            process.terminate()
            process.wait()


def main() -> None:
    cold = Cold()
    cold.json("tune", "--size", 20, "--max-trials", 2)
    seed = cold.db.rename(cold.folder / "seed.db")
    for devices in (10, 100, 1000):
        make_fleet(seed, cold.db, devices)
        cold.json("merge", cold.db, "--db", f"merged{devices}.db")
        row("merge", f"{devices * 1000:,} trials", f"{cold.seconds:.2f} s")
    for arguments in (
        ("--kernel", "hns-add", "--size", 123456),
        ("--device", "device 0777"),
        ("--device", "device 0777", "--kernel", "xor-weights"),
    ):
        times = [(cold.json("best", *arguments), cold.seconds)[1] for _ in range(21)]
        row("best " + " ".join(map(str, arguments)), f"{statistics.median(times) * 1e3:.0f} ms")
    service(cold)


if __name__ == "__main__":
    main()
