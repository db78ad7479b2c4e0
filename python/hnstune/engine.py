"""Runs the hnstune program, and talks to it over its link. No driver is loaded into the interpreter."""

import json
import logging
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO, Any

from .errors import Error, error_for, warn
from .progress import ProgressLine

Json = dict[str, Any]
FileName = str | os.PathLike[str]
Size = int | str | Mapping[str, int]

SECONDS_TO_STOP = 10
_OWN_WORDS = {
    '"Check": {"EqualNaN": true}': "equal_nan=True",
    "mend the spec": "mend the call",
    **{f"--bit-order {order}": f'bit_order="{order}"' for order in ("big", "little")},
    **{f"--format {form}": f'format="{form}"' for form in ("hex", "decimal", "packed")},
}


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


class Link:
    """A running program. `hide` is cut from its messages."""

    def __init__(self, arguments: Sequence[FileName], db: FileName | None, hide: Sequence[str]) -> None:
        self._hide = hide
        self._socket, theirs = socket.socketpair()
        with theirs, ExitStack() as stack:
            stack.enter_context(self._socket)
            self._events = stack.enter_context(self._socket.makefile("rb"))
            self._out, self._err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            options = flags(json=True, link=theirs.fileno(), db=db and os.fspath(db))
            # In a session of its own it hears of a Ctrl-C once, from here.
            self._process = subprocess.Popen(
                [program(), *options, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=self._out,
                stderr=self._err,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            self._files = stack.pop_all()

    def tidy(self, text: str) -> str:
        for hidden in self._hide:
            text = text.replace(hidden, "")
        for spec_words, own in _OWN_WORDS.items():
            text = text.replace(spec_words, own)
        return text

    def events(self, progress: bool | None, on_warning: Callable[[str], None]) -> Generator[Json, None, None]:
        """Those that are no progress, notice or warning, until the program ends. Raises its error."""
        line = ProgressLine(progress)
        try:
            while (text := _next_line(self._events)).endswith(b"\n"):
                event = json.loads(text)
                if event["event"] == "progress":
                    line.show(event["done"], event["label"])
                elif event["event"] == "notice":
                    logging.getLogger("hnstune").info("%s", self.tidy(event["text"]))
                elif event["event"] == "warning":
                    line.erase()
                    on_warning(self.tidy(event["text"]))
                else:
                    yield event
        finally:
            line.erase()
        if status := self._process.wait():
            message = _contents(self._err).split("hnstune: ", 1)[-1].strip()
            raise error_for(status, self.tidy(message) or f"hnstune ended with status {status}.")

    def send(self, message: Json) -> None:
        with suppress(ConnectionError):  # Its exit status tells why it has gone.
            self._socket.sendall(json.dumps(message).encode() + b"\n", socket.MSG_NOSIGNAL)

    def printed(self) -> Any:
        return json.loads(_contents(self._out) or "null")

    def close(self) -> None:
        """Stops the program if it still runs."""
        try:
            self._process.send_signal(signal.SIGINT)
            self._files.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_STOP)
        finally:
            self._process.kill()
            self._process.wait()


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
    """Returns what the program prints. Any exception stops it first."""
    with closing(Link(arguments, db, hide)) as link, closing(link.events(progress, on_warning)) as events:
        for event in events:
            if event["event"] == "trial" and on_trial:
                on_trial(event["trial"])
            elif event["event"] == "check" and judge:
                link.send({"fault": judge(event)})
        return link.printed()


def _next_line(events: IO[bytes]) -> bytes:
    with suppress(ConnectionError):
        return events.readline()
    return b""


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
