"""What the tests of shipping share: tests/plan_client.c in its two forms, and a pipeline with every kind of step."""

import json
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from conftest import BUILD, ROOT

STRICT = ("-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror")
STIR = """typedef struct { char shift; int factor; } Rule;
kernel void stir(int n, global const int* from, global int* to, Rule rule, int turn, local int* tile) {
  const int i = get_global_id(0);
  tile[get_local_id(0)] = from[(i + rule.shift) % n];
  if (i < n) to[i] = tile[get_local_id(0)] * rule.factor + turn;
}
"""
TALLY = "kernel void tally(global int* totals, int at, int amount) { totals[at] = 2 * totals[at] + amount; }\n"


def ints(*numbers):
    return struct.pack(f"{len(numbers)}i", *numbers)


def write_spec(hnstune, name, parameters, conditions=(), **kernel):
    listed = [{"Name": key, "Values": values} for key, values in parameters.items()]
    space = {"TuningParameters": listed, "Conditions": [{"Expression": each} for each in conditions]}
    spec = {"ConfigurationSpace": space, "KernelSpecification": {"Name": name, **kernel}}
    return hnstune.write(f"{name}.json", json.dumps(spec))


def write_pipeline(hnstune):
    def tally(at, amount):
        return {"KernelFile": "tally.cl", "KernelName": "tally", "Arguments": ["totals", at, amount], "GlobalSize": 1}

    hnstune.write("stir.cl", STIR)
    hnstune.write("tally.cl", TALLY)
    swapping = ["n", "spare if turn % 2 else data", "data if turn % 2 else spare", "rule", "turn", "tile"]
    stir = {"KernelName": "stir", "Arguments": swapping, "GlobalSize": "n", "LocalSize": "GROUP"}
    return write_spec(
        hnstune,
        "pipeline",
        {"GROUP": [4]},
        ["n <= 1000 and 4 * GROUP <= CL_DEVICE_LOCAL_MEM_SIZE"],
        KernelFile="stir.cl",
        Sizes={"n": 30},
        Arguments=[
            {"Name": "data", "Type": "int32", "Size": "n", "FillType": "Random", "Range": [0, 99]},
            {"Name": "spare", "Type": "int32", "Size": "n + CL_DEVICE_MAX_COMPUTE_UNITS", "Output": 0},
            {"Name": "tile", "Type": "int32", "MemoryType": "Local", "Size": "GROUP"},
            {"Name": "rule", "Type": [["shift", "int8"], ["factor", "int32"]], "FillValue": [1, 3]},
            {"Name": "totals", "Type": "int32", "Size": 4, "AccessType": "WriteOnly"},
        ],
        Launches=[
            {"Set": "turns", "To": "2 + n % 2"},
            {"For": "turn", "In": "range(turns)", **stir},
            {"When": "turns % 2", "Copy": "spare", "To": "data", "Count": "n"},
            {"Fill": "totals", "FillValue": 7},
            {"Fill": "totals", "FillValue": "n", "Offset": 1, "Count": 2},
            {"Copy": "data", "FromOffset": "n - 1", "To": "totals", "ToOffset": 3, "Count": 1},
            {"Set": "width", "To": 1},
            {"While": "width < n", "Launches": [tally(1, "width"), {"Set": "width", "To": "4 * width"}]},
            tally(2, "CL_DEVICE_MAX_COMPUTE_UNITS"),
            {"Copy": "data", "FromOffset": "n - 1", "To": "data", "Count": "min(n - 1, 1)"},
        ],
    )


def pipeline_result(data, units, shift=1, factor=3):
    """What one run leaves in `data` and `totals`."""
    n = len(data)
    for turn in range(2 + n % 2):
        data = [data[(i + shift) % n] * factor + turn for i in range(n)]
    tallied = n
    for width in (4**power for power in range(n) if 4**power < n):
        tallied = 2 * tallied + width
    return {"data": ints(data[-1], *data[1:]), "totals": ints(7, tallied, 2 * n + units, data[-1])}


class Client:
    def __init__(self, hnstune, program=BUILD / "plan_client", store=None):
        self.hnstune, self.program, self.store = hnstune, program, store or hnstune.db

    @classmethod
    def standalone(cls, hnstune):
        """Of a fresh export, with no library but OpenCL."""
        folder = Path(tempfile.mkdtemp(dir=hnstune.folder))
        hnstune.run("export", "--format", "standalone", "--out", folder)
        source = ROOT / "tests/plan_client.c"
        command = ["cc", "-std=c99", *STRICT, "-DSTANDALONE", f"-I{folder}", source, "-o", folder / "client"]
        subprocess.run([*command, "-lOpenCL"], check=True)
        return cls(hnstune, folder / "client")

    def call(self, *arguments, status=0, feed="", **settings):
        variables = {f"PLAN_{name.upper()}": str(value) for name, value in settings.items()}
        result = subprocess.run(
            [self.program, self.store, *map(str, arguments)],
            env={**self.hnstune.env, **variables},
            cwd=self.hnstune.folder,
            input=feed,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    def run(self, kernel, size, sources, inputs, **settings):
        """What the plan wrote, by name. What the client printed is kept in `said`."""
        folder = self.hnstune.folder / "data"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, contents in inputs.items():
            (folder / f"{name}.in").write_bytes(contents)
        self.said = self.call(kernel, size, folder, *sources, **settings)
        return {file.stem: file.read_bytes() for file in folder.glob("*.out")}

    def error(self, *arguments, status=2, **settings):
        assert self.run(*arguments, status=status, **settings) == {}
        return self.said

    def look_up(self, kernel, sizes, **settings):
        """A line for each size."""
        return self.call(kernel, "-", ".", feed="".join(f"{size}\n" for size in sizes), **settings).splitlines()
