"""Runs examples/first/saxpy.cl with exported settings, and checks the result: saxpy.py FOLDER"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl


def tuned_launch(folder: Path) -> tuple[Any, dict[str, Any]]:
    """The first device for which the folder has a winner, and that winner."""
    devices = {(p.name.strip(), d.name.strip()): d for p in cl.get_platforms() for d in p.get_devices()}
    for file in sorted(folder.glob("*.json")):
        exported = json.loads(file.read_text())
        about = exported.get("device", {})
        device = devices.get((about.get("platform"), about.get("name")))
        for result in exported["results"]:
            if device and (result["kernel"], result["scenario"]) == ("saxpy", "resident"):
                return device, result
    sys.exit("Run 'hnstune tune --spec examples/first/saxpy.json' and 'hnstune export' first.")


def main() -> int:
    device, winner = tuned_launch(Path(sys.argv[1] if len(sys.argv) > 1 else "configs"))
    launch, n = winner["launch"], winner["size"]["n"]
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    source = (Path(__file__).parent.parent / "first" / "saxpy.cl").read_text()
    kernel = cl.Program(context, source).build(launch["options"]).saxpy

    x, y = np.random.default_rng(0).integers(0, 1000, (2, n)).astype(np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in (x, y)]
    kernel(queue, launch["global"], launch["local"] or None, np.int32(n), np.float32(3), *buffers)
    result = np.empty_like(y)
    cl.enqueue_copy(queue, result, buffers[1])
    right = np.array_equal(result, 3 * x + y)
    print("right" if right else "wrong", "with", winner["config"])
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
