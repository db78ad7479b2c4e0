"""A line that shows how far long work has come."""

import shutil
import sys
import time

QUIET_SECONDS = 1.0  # Shorter work shows nothing.
REDRAW_SECONDS = 0.1  # A notebook sends each redraw to the browser.
BAR_WIDTH = 20


class ProgressLine:
    def __init__(self, wanted: bool | None) -> None:
        """With None, it shows on a terminal and in a notebook."""
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._wanted = watched if wanted is None else wanted
        self._due = time.monotonic() + QUIET_SECONDS
        self._width = 0

    def show(self, done: float, label: str) -> None:
        if not self._wanted or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + REDRAW_SECONDS
        line = f"[{'#' * round(done * BAR_WIDTH):{BAR_WIDTH}}] {done:4.0%} {label}"
        line = "".join(filter(str.isprintable, line))[: shutil.get_terminal_size().columns - 1]
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def erase(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
            self._width = 0
