"""What the benchmark scripts share: running hnstune from cold, and printing Markdown rows."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HNSTUNE = Path(os.environ.get("HNSTUNE", ROOT / "build/hnstune")).resolve()
DATA = Path(os.environ.get("HNSTUNE_DATA", ROOT.parent / "shared/data")).resolve()


class Cold:
    """A scratch folder with an empty database and empty driver caches."""

    def __init__(self) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.db = self.folder / "hnstune.db"
        caches = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME"), str(self.folder / "cache"))
        self.env = {**os.environ, **caches, "HNSTUNE_DB": str(self.db)}
        self.seconds = 0.0

    def call(self, *command: object) -> subprocess.CompletedProcess[str]:
        """Sets `seconds` to the command's wall time."""
        start = time.perf_counter()
        result = subprocess.run(list(map(str, command)), env=self.env, cwd=self.folder, capture_output=True, text=True)
        self.seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise RuntimeError(f"{command} failed: {result.stderr}")
        return result

    def json(self, *arguments: object) -> Any:
        return json.loads(self.call(HNSTUNE, "--json", *arguments).stdout)

    def bench(self, *arguments: object, config: dict[str, Any] | None = None) -> Any:
        settings = [f"--set={name}={value}" for name, value in (config or {}).items()]
        return self.json("bench", *arguments, *settings)["results"][0]

    def peak_megabytes(self, *arguments: object) -> tuple[float, float]:
        """Runs hnstune, and returns the peak resident memory of the parent and of its largest worker."""
        start = time.perf_counter()
        process = subprocess.Popen(
            [HNSTUNE, "-q", *map(str, arguments)], env=self.env, cwd=self.folder, stdout=subprocess.DEVNULL
        )
        peaks = [0.0, 0.0]
        while process.poll() is None:
            try:
                workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                for pid in [process.pid, *workers]:
                    kilobytes = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
                    peaks[pid != process.pid] = max(peaks[pid != process.pid], kilobytes / 1000)
            except (OSError, IndexError):
                pass  # A process ended between two reads.
            time.sleep(0.02 if time.perf_counter() - start > 1 else 0.002)
        self.seconds = time.perf_counter() - start
        require(process.returncode == 0, f"hnstune {arguments} succeeds")
        return peaks[0], peaks[1]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def giga(rate: float) -> str:
    return f"{rate / 1e9:,.0f}" if rate >= 1e11 else f"{rate / 1e9:.3g}"


def size_of(result: Any) -> str:
    return ",".join(f"{name}={amount}" for name, amount in result["size"].items())


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"It is not true that {claim}.")
