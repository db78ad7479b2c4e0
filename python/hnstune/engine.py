"""Runs the hnstune program, and talks to it over its link. No driver is loaded into the interpreter."""

import json
import logging
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from .errors import Error, error_for, warn
from .progress import ProgressLine

Json = dict[str, Any]
FileName = str | os.PathLike[str]
Size = int | str | Mapping[str, int]

SECONDS_TO_STOP = 10
_OWN_WORDS = {'"Check": {"EqualNaN": true}': "equal_nan=True", "mend the spec": "mend the call"}


def program() -> Path:
    """Its worker and the library lie beside it."""
    path = Path(os.environ.get("HNSTUNE_PROGRAM") or Path(__file__).parent / "bin" / "hnstune").absolute()
    if not path.is_file():
        raise Error(f"There is no {path}; install the package with pip, or name a built program in HNSTUNE_PROGRAM.")
    return path


def flags(**options: object) -> list[str]:
    """`max_trials=3, force=True, seed=None` gives `--max-trials=3 --force`."""
    given = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    return [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items() if value is not False
    ]


def size_text(size: Size | None) -> str | None:
    if isinstance(size, Mapping):
        return ",".join(f"{name}={number}" for name, number in size.items()) or None
    return None if size is None else str(size)


def run(
    arguments: Sequence[FileName],
    *,
    db: FileName | None = None,
    progress: bool | None = None,
    on_trial: Callable[[Json], None] | None = None,
    on_warning: Callable[[str], None] = warn,
    judge: Callable[[Json], str] | None = None,
    hide: Sequence[str] = (),
) -> Any:
    """Returns what the program prints. Any exception stops it first. `hide` is cut from its messages."""

    def tidy(text: str) -> str:
        for hidden in hide:
            text = text.replace(hidden, "")
        for spec_words, own in _OWN_WORDS.items():
            text = text.replace(spec_words, own)
        return text

    line = ProgressLine(progress)

    def handle(event: Json) -> None:
        if event["event"] == "progress":
            line.show(event["done"], event["label"])
        elif event["event"] == "notice":
            logging.getLogger("hnstune").info("%s", tidy(event["text"]))
        elif event["event"] == "warning":
            line.erase()
            on_warning(tidy(event["text"]))
        elif event["event"] == "trial" and on_trial:
            on_trial(event["trial"])
        elif event["event"] == "check" and judge:
            answer = json.dumps({"fault": judge(event)}) + "\n"
            with suppress(ConnectionError):  # Its exit status tells why it has gone.
                ours.sendall(answer.encode(), socket.MSG_NOSIGNAL)

    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        options = flags(json=True, link=theirs.fileno(), db=db and os.fspath(db))
        # In a session of its own it hears of a Ctrl-C once, from here.
        process = subprocess.Popen(
            [program(), *options, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
        try:
            theirs.close()
            with ours.makefile("rb") as events:
                while (text := _next_line(events)).endswith(b"\n"):
                    handle(json.loads(text))
            process.wait()
        except BaseException:
            _stop(process, ours)
            raise
        finally:
            line.erase()
        if process.returncode != 0:
            message = _contents(err).split("hnstune: ", 1)[-1].strip()
            raise error_for(process.returncode, tidy(message) or f"hnstune ended with status {process.returncode}.")
        return json.loads(_contents(out) or "null")


def _next_line(events: IO[bytes]) -> bytes:
    with suppress(ConnectionError):
        return events.readline()
    return b""


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def _stop(process: "subprocess.Popen[bytes]", link: socket.socket) -> None:
    try:
        process.send_signal(signal.SIGINT)
        link.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_STOP)
    finally:
        process.kill()
        process.wait()
