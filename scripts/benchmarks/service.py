#!/usr/bin/env python3
"""The service among slow clients, and the memory of exports and `trials` on a million trials. Needs xxhash.

service.py [clients] [memory] runs only those parts.
"""

import hashlib
import http.client
import json
import resource
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from common import HNSTUNE, ROOT, Cold, require, row
from fleet import digest

TRIALS = 1_000_000
LOOKUP = "/v1/best?device=Mali&kernel=scale&size=4096"
T4 = "/v1/export?device=Mali&format=t4"
PATIENCE = 15  # seconds, after which the service counts as blocked

# What each kind of client sends at once, and what then every second.
SLOW_CLIENTS = {
    "a byte a second of the request line": (b"GET /", b"a"),
    "a byte a second of the headers": (b"GET / HTTP/1.1\r\nX-Slow: ", b"a"),
    "send nothing": (b"", b""),
    "never read a T4 export": (f"GET {T4} HTTP/1.1\r\n\r\n".encode(), b""),
}


def make_database(path: Path, questions: int) -> None:
    """Adds a million copies of a real trial to a fixture, in some further sizes that each have a winner."""
    shutil.copy(ROOT / "tests/fixtures/v1/winners/hnstune.db", path)
    with closing(sqlite3.connect(path)) as db, db:
        model, driver, version, text = db.execute(
            "SELECT model, driver, hash, result FROM questions JOIN winners ON question = id "
            "WHERE kernel = 'hns-add' AND scenario = 'resident'"
        ).fetchone()
        *trial, finished = db.execute("SELECT * FROM trials WHERE outcome = 'ok'").fetchone()[3:]
        for size in range(10_000, 10_000 + questions):
            key = (model, driver, "hns-add", version, f"n={size}", "resident")
            question = digest(*key)
            db.execute("INSERT INTO runs VALUES (?, 'host', ?, '1', 1)", (question, model))
            db.execute("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?)", (question, *key))
            rows = ((question, i, question, *trial, finished + i) for i in range(TRIALS // questions))
            db.executemany(f"INSERT INTO trials VALUES ({','.join('?' * 12)})", rows)
            result = {**json.loads(text), "size": {"n": size}, "run": question, "sequence": 0}
            db.execute(
                "INSERT INTO winners VALUES (?, ?, 0, ?, ?, 1)",
                (question, question, result["seconds"], json.dumps(result)),
            )


@contextmanager
def serving(cold: Cold) -> Iterator[tuple["subprocess.Popen[bytes]", int]]:
    with subprocess.Popen([HNSTUNE, "serve", "--port", "0", "--json"], env=cold.env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield server, urlsplit(json.loads(server.stdout.readline())["url"]).port
        finally:
            server.kill()


def megabytes(server: "subprocess.Popen[bytes]") -> str:
    kilobytes = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return f"{kilobytes / 1000:.0f} MB"


def fetch(port: int, route: str, patience: float) -> str:
    """The digest of the answer."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=patience)) as connection:
        connection.request("GET", route)
        response = connection.getresponse()
        require(response.status == 200, f"{route} is answered")
        return hashlib.file_digest(response, "sha1").hexdigest()


def be_slow(port: int, count: int, start: bytes, drip: bytes, there: threading.Event, over: threading.Event) -> None:
    """A client that finds itself dropped comes straight back."""

    def connect() -> socket.socket:
        client = socket.socket()
        with suppress(OSError):
            client.connect(("127.0.0.1", port))
            client.send(start)
        return client

    clients = [connect() for _ in range(count)]
    there.set()
    while not over.wait(1):
        for place, client in enumerate(clients):
            try:
                client.send(drip)
            except OSError:
                client.close()
                clients[place] = connect()
    for client in clients:
        client.close()


def among_slow_clients(cold: Cold, count: int, kind: str) -> None:
    there, over = threading.Event(), threading.Event()
    with serving(cold) as (server, port):
        crowd = threading.Thread(target=be_slow, args=(port, count, *SLOW_CLIENTS[kind], there, over))
        crowd.start()
        there.wait()
        slowest, end = 0.0, time.perf_counter() + 8  # Long enough for the crowd to be dropped and to come back.
        while (start := time.perf_counter()) < end:
            with suppress(TimeoutError):
                fetch(port, LOOKUP, PATIENCE)
            slowest = max(slowest, time.perf_counter() - start)
            time.sleep(0.05)
        memory = megabytes(server)
        start = time.perf_counter()
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            require(server.wait(PATIENCE) == 0, "the service stops cleanly")
        stopping = time.perf_counter() - start
        over.set()
        crowd.join()
    row(count, kind, *(f"{s:.3f} s" if s < PATIENCE else f"over {PATIENCE} s" for s in (slowest, stopping)), memory)


def measure_memory(cold: Cold, questions: int) -> None:
    for command in ("export --format t4", "trials", "trials --json"):
        peak, _ = cold.peak_megabytes(*command.split(), "--device", "Mali")
        row(questions, f"`{command}`", f"{peak:.0f} MB", f"{cold.seconds:.1f} s")
    (exported,) = cold.folder.glob("configs/*.t4.json")
    with exported.open("rb") as file:
        expected = hashlib.file_digest(file, "sha1").hexdigest()
    exported.unlink()
    with serving(cold) as (server, port), ThreadPoolExecutor() as pool:
        start = time.perf_counter()
        require(set(pool.map(lambda _: fetch(port, T4, 600), range(3))) == {expected}, "the service sends that file")
        row(questions, "three T4 exports from the service", megabytes(server), f"{time.perf_counter() - start:.1f} s")


def main() -> None:
    parts = sys.argv[1:] or ["clients", "memory"]
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    cold = Cold()
    if "clients" in parts:
        make_database(cold.db, 1)
        row("Clients", "That", "Slowest lookup", "Stop after SIGTERM", "Peak memory")
        for count in (200, 1000):
            for kind in SLOW_CLIENTS:
                among_slow_clients(cold, count, kind)
    if "memory" in parts:
        row("Questions", "Of a million trials", "Peak memory", "Time")
        for questions in (1, 1000, 10_000):
            make_database(cold.db, questions)
            measure_memory(cold, questions)


if __name__ == "__main__":
    main()
