"""The service among slow clients and on a database that comes and goes, and the streaming of trials."""

import gzip
import http.client
import json
import os
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import BUILD, ROOT, TINY_ADD, wait_until, workers_of

DATABASE = ROOT / "tests/fixtures/v1/winners/hnstune.db"
POWERLESS = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
LOOKUP = "/v1/best?device=Mali&kernel=scale"
T4 = "/v1/export?device=Mali&format=t4"
ROUTES = ("/v1/health", "/v1/devices", LOOKUP, T4, "/")


class Service:
    def __init__(self, hnstune, stack, *prefix):
        command = [*prefix, BUILD / "hnstune", "serve", "--port", "0", "--json"]
        self.stack = stack
        self.process = stack.enter_context(subprocess.Popen(command, env=hnstune.env, stdout=subprocess.PIPE))
        stack.callback(self.process.kill)
        url = urlsplit(json.loads(self.process.stdout.readline())["url"])
        assert url.hostname == "127.0.0.1"
        self.address = (url.hostname, url.port)

    def send(self, request):
        client = self.stack.enter_context(socket.create_connection(self.address, timeout=60))
        client.sendall(request.encode())
        return client

    def ask(self, route, *headers):
        return self.send("\r\n".join((f"GET {route} HTTP/1.1", *headers, "", "")))

    def get(self, route, *headers):
        return answer(self.ask(route, *headers))

    def json(self, route):
        status, body = self.get(route)
        assert status == 200, body
        return json.loads(body)

    def stop(self, by=signal.SIGTERM):
        self.process.send_signal(by)
        assert self.process.wait(20) == 0


def answer(client, method="GET"):
    """The status and the body. Every error must be JSON, with a status that the manual lists."""
    with client, http.client.HTTPResponse(client, method=method) as response:
        response.begin()
        body = response.read()
    if response.status != 200:
        assert response.headers.get_all("Content-Type") == ["application/json"]
        assert method == "HEAD" or json.loads(body)["error"].endswith(".")
        assert f"| {response.status} |" in (ROOT / "docs/fleets.md").read_text()
    return response.status, body


def to_the_end(client):
    with client.makefile("rb") as stream:
        return stream.read()


@pytest.fixture()
def serve(hnstune):
    with ExitStack() as stack:
        yield lambda *prefix: Service(hnstune, stack, *prefix)


@pytest.fixture()
def stored(hnstune):
    shutil.copy(DATABASE, hnstune.db)
    return hnstune


def add_trials(hnstune, count):
    """Copies of one trial of `scale`, stored in another order than they finished in, and some at the same time."""
    hnstune.sql(
        "WITH RECURSIVE copies(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM copies WHERE i < ?) INSERT INTO trials "
        "SELECT run, (SELECT max(sequence) + 1 FROM trials) + ? - i, question, config, outcome, seconds, '[0.001]', "
        "cause, checked, clock, build_seconds, finished + i * 7919 % 1000 FROM copies, (SELECT * FROM trials "
        "WHERE outcome = 'ok' AND question = (SELECT id FROM questions WHERE kernel = 'scale') LIMIT 1)",
        count,
        count,
    )


def exported(hnstune, *options):
    return (hnstune.folder / hnstune.json("export", *options)["files"][0]).read_bytes()


def test_service_answers_sees_news_and_stops_cleanly(tuned, serve):
    service = serve()
    assert service.json("/v1/health")["status"] == "ok"
    (device,) = service.json("/v1/devices")["devices"]
    served = service.json(f"/v1/best?device={device['model']}&kernel=hns-add&size=9")["results"]
    assert [(r["match"], r["launch"]) for r in served] == [
        (r["match"], r["launch"]) for r in tuned.json("best", *TINY_ADD[:3], 9)["results"]
    ]
    assert service.get("/v1/export") == (200, exported(tuned))
    assert b"hnstune report" in service.get("/")[1]
    assert service.get("/v1/best?kernel=twice")[0] == 404
    assert not workers_of(service.process)
    tuned.run("tune", "--spec", tuned.write_good_spec())
    assert service.json("/v1/best?kernel=twice")["results"][0]["match"] == "exact"
    assert b"twice" in service.get("/")[1]
    service.stop()


def test_every_error_has_a_json_body_and_a_listed_status(stored, serve):
    service = serve()
    end = " HTTP/1.1\r\n\r\n"
    health = "GET /v1/health HTTP/1.1\r\n"
    for status, request in [
        (400, "nonsense\r\n"),
        (400, "GET / HTTP/9.9\r\n\r\n"),
        (400, "GET / HTTP/1.1\n\n"),
        (400, "GET /?a?b" + end),
        (400, f"GET {LOOKUP}&size=x" + end),
        (400, "GET /v1/export?device=Mali&format=x" + end),
        (404, "GET /v1/best?device=%ff" + end),
        (404, "GET /nothing HTTP/1.1\r\nRange: bytes=0-1,3-4\r\n\r\n"),
        (404, "HEAD /nothing" + end),
        (405, "BREW /" + end),
        (405, "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"),
        (413, health + "Content-Length: 300000\r\n\r\n" + "x" * 300000),
        (413, health + "Transfer-Encoding: chunked\r\n\r\n"),
        (414, "GET /" + "x" * 9000 + end),
        (414, "HEAD /" + "x" * 9000),
        (416, health + "Range: bytes=9-1\r\n\r\n"),
        (431, health + "X: " + "x" * 9000),
        (431, health + ("X: " + "x" * 4000 + "\r\n") * 5 + "\r\n"),
    ]:
        assert answer(service.send(request), request.split()[0])[0] == status, request[:60]
    cut_short = service.send(health)
    cut_short.shutdown(socket.SHUT_WR)
    assert answer(cut_short)[0] == 400
    assert service.get(LOOKUP, "Range: bytes=99999-") == service.get(LOOKUP)
    service.stop()


def test_requests_share_a_connection_but_a_body_is_never_taken_for_one(stored, serve):
    request = "GET /v1/health HTTP/1.1\r\n\r\n"
    post = f"POST / HTTP/1.1\r\nContent-Length: {len(request)}\r\n\r\n"
    answers = to_the_end(serve().send(request * 3 + post + request)).split(b"HTTP/1.1 ")[1:]
    assert [text[:3] for text in answers] == [b"200", b"200", b"200", b"405"]


def test_slow_clients_get_408_and_hold_nobody_up(stored, serve):
    service = serve()
    idle = service.ask(LOOKUP)
    slow = [service.send(start) for start in ("", "GET /", "GET / HTTP/1.1\r\nX: ") * 70]
    assert service.get(LOOKUP)[0] == 200
    dripping = slow.pop()
    dripping.settimeout(0.5)

    def is_answered():
        try:
            return dripping.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return not dripping.send(b"x")

    assert not is_answered()
    wait_until(is_answered, 30)
    assert {answer(client)[0] for client in (dripping, *slow)} == {408}
    assert to_the_end(idle).count(b"HTTP/1.1 ") == 1


@pytest.mark.parametrize("by", [signal.SIGTERM, signal.SIGINT])
def test_slow_clients_make_way_when_the_service_is_full_or_stops(stored, serve, by):
    service = serve("prlimit", "--nofile=100")
    slow = [service.send("GET /") for _ in range(100)]
    assert service.get(LOOKUP)[0] == 200
    service.stop(by)
    assert all(b"full or stopping" in answer(client)[1] for client in slow)


def test_readers_that_stall_block_neither_others_nor_a_writer_nor_the_stop(stored, serve):
    add_trials(stored, 5000)
    service = serve()
    readers = [service.ask(T4) for _ in range(3)]
    assert all(reader.recv(1, socket.MSG_PEEK) for reader in readers)
    whole = exported(stored, "--format", "t4")
    listed = stored.run("trials", "--device", "Mali", "--kernel", "scale").stdout
    with stored.start("trials", "--device", "Mali", "--kernel", "scale") as listing:
        first = listing.stdout.readline()
        add_trials(stored, 1)
        assert listing.poll() is None
        assert first + listing.stdout.read() == listed
    assert answer(readers[0]) == (200, whole)
    service.stop()
    with pytest.raises(ConnectionResetError):
        to_the_end(readers[1])


def test_crowd_of_stalled_readers_is_thinned_out(stored, serve):
    add_trials(stored, 2000)
    service = serve()
    readers = [service.ask(T4) for _ in range(40)]
    wait_until(lambda: any(reader.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) for reader in readers), 25)
    assert len(service.json(T4)["results"]) == stored.trial_count()


def test_streamed_trials_are_whole_ordered_and_laid_out_as_any_json(stored, serve):
    add_trials(stored, 300)
    listed = stored.run("trials", "--json", "--device", "Mali", "--kernel", "scale").stdout
    assert [trial["sequence"] for trial in json.loads(listed)["trials"]] == [
        sequence
        for (sequence,) in stored.sql(
            "SELECT sequence FROM trials JOIN questions ON question = id WHERE kernel = 'scale' "
            "ORDER BY finished, run, sequence"
        )
    ]
    none = stored.run("trials", "--json", "--device", "Mali", "--outcome", "timeout", status=4).stdout
    whole = exported(stored, "--format", "t4")
    assert len(json.loads(whole)["results"]) == stored.trial_count()
    for text, indent in ((listed, 2), (none, 2), (whole.decode(), 1)):
        # Numbers are left as they are spelt.
        tree = json.loads(text, parse_float=lambda number: f"<{number}>")
        assert text == json.dumps(tree, indent=indent, sort_keys=True).replace('"<', "").replace('>"', "") + "\n"
    service = serve()
    assert service.get(T4) == (200, whole)
    assert gzip.decompress(service.get(T4, "Accept-Encoding: br, gzip")[1]) == whole
    assert to_the_end(service.send(f"GET {T4} HTTP/1.0\r\n\r\n")).endswith(b"\r\n\r\n" + whole)


def test_damaged_trial_never_gives_half_an_export(stored, serve):
    add_trials(stored, 300)
    before = exported(stored, "--format", "t4")
    stored.sql("DROP TRIGGER trials_are_final")
    stored.sql("UPDATE trials SET samples = 'torn' WHERE finished = (SELECT max(finished) FROM trials)")
    assert "damaged" in stored.error("export", "--format", "t4", status=1)
    assert [file.read_bytes() for file in (stored.folder / "configs").iterdir()] == [before]
    service = serve()
    with pytest.raises(ConnectionResetError):
        service.get(T4)
    stored.sql("UPDATE trials SET samples = 'torn'")
    assert service.get(T4)[0] == 503


@pytest.mark.skipif(b"__asan_init" in (BUILD / "hnstune").read_bytes(), reason="ASan keeps freed memory")
@pytest.mark.parametrize("command", ["export --format t4", "trials --json"])
def test_memory_does_not_grow_with_the_trials(stored, command):
    add_trials(stored, 30_000)  # As one document they take over 50 MB.
    stored.run(
        *command.split(),
        "--device",
        "Mali",
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (30 << 20, 30 << 20)),
    )


def test_large_database_of_a_killed_writer_is_read_from_a_copy_that_leaves_nothing(stored, serve):
    before = exported(stored, "--format", "t4")
    stored.sql("INSERT INTO probes VALUES ('large', zeroblob(9000000), 0)")
    script = (
        "PRAGMA cache_size = 2; PRAGMA synchronous = OFF; BEGIN; DELETE FROM trials; "
        "UPDATE probes SET snapshots = zeroblob(9900000)"
    )
    writer = f"import os, sqlite3, sys; (c := sqlite3.connect(sys.argv[1])).executescript({script!r}); os._exit(0)"
    subprocess.run([sys.executable, "-c", writer, stored.db], check=True)
    assert Path(f"{stored.db}-journal").exists()
    stored.db.chmod(0o444)
    stored.env["TMPDIR"] = str(stored.folder / "scratch")
    service = serve(*POWERLESS)
    assert service.get(T4) == (200, before)
    assert service.json("/v1/health")["status"] == "ok"
    assert not list((stored.folder / "scratch").iterdir())


def overwrite_a_page_of_trials(path):
    with closing(sqlite3.connect(path)) as db:
        (at,) = db.execute(
            "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'trials'"
        ).fetchone()
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"junk" * 100)


def replace_by_another_programs(path):
    with closing(sqlite3.connect(path.with_name("other.db"))) as db:
        db.execute("CREATE TABLE other (x)")
    path.with_name("other.db").replace(path)


HARMS = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "junk": lambda path: path.write_bytes(b"junk" * 999),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "damaged": overwrite_a_page_of_trials,
    "replaced": replace_by_another_programs,
    "unreadable": lambda path: path.chmod(0),
}


@pytest.mark.parametrize("harm", HARMS)
def test_unusable_database_gives_503_until_it_is_back(stored, serve, harm):
    service = serve(*POWERLESS)
    before = [service.get(route) for route in ROUTES]
    assert {status for status, _ in before} == {200}
    HARMS[harm](stored.db)
    wait_until(lambda: service.get("/v1/health")[0] == 503, 10)
    assert {service.get(route)[0] for route in ROUTES} == {503}
    if harm == "unreadable":
        stored.db.chmod(0o644)
    else:
        shutil.copy(DATABASE, stored.db)
    wait_until(lambda: service.get(LOOKUP)[0] == 200, 10)
    assert [service.get(route) for route in ROUTES] == before
    service.stop()


def test_service_may_start_before_its_database(hnstune, serve):
    service = serve()
    assert service.json("/v1/health")["database"] == "awaited"
    assert (service.json("/v1/devices"), service.get(LOOKUP)[0], hnstune.db.exists()) == ({"devices": []}, 404, False)
    shutil.copy(DATABASE, hnstune.db)
    wait_until(lambda: service.get(LOOKUP)[0] == 200, 10)
    assert service.json("/v1/health")["database"] == "ok"
    hnstune.db.unlink()
    wait_until(lambda: service.get(LOOKUP)[0] == 503, 10)


def test_writer_that_keeps_its_lock_holds_up_neither_lookups_nor_the_stop(stored, serve):
    service = serve()
    with closing(sqlite3.connect(stored.db)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        service.ask("/")
        assert [service.get(route)[0] for route in ("/v1/health", LOOKUP)] == [200, 200]
        service.stop()


def test_named_sizes_need_no_escaping(stored, serve):
    service = serve()
    for size in ("n=500,k=32", "n%3D500%2Ck%3D32"):
        (result, *_) = service.json(f"/v1/best?device=Mali&size={size}&kernel=xor-weights")["results"]
        assert result["asked_size"] == {"n": 500, "k": 32}
