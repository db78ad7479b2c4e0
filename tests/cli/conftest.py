"""Runs the built program as a user would, each test with a database of its own."""

import fcntl
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HNSTUNE_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("HNSTUNE_DATA", ROOT.parent / "shared" / "data")).resolve()
VENDORS = Path("/etc/OpenCL/vendors")
# Before a command, so that root too is bound by write protection.
POWERLESS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
TINY_ADD = ("--kernel", "hns-add", "--size", 5000)


def needs_data(folder):
    return pytest.mark.skipif(not (DATA / folder).is_dir(), reason=f"no outside data in HNSTUNE_DATA/{folder}")


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not installed")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def workers_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


class Hnstune:
    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "test.db"
        # Measuring the ceilings takes seconds, so only the tests that are about them do.
        self.env = {**os.environ, "HNSTUNE_DB": str(self.db), "HNSTUNE_LOCK_DIR": str(folder), "HNSTUNE_CEILINGS": "0"}

    def start(self, *arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        command = [BUILD / "hnstune", *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.folder, **{**streams, **options})

    def run(self, *arguments, status=0, feed="", **options):
        process = self.start(*arguments, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(feed, timeout=600)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, status=0):
        return json.loads(self.run("--json", *arguments, status=status).stdout)

    def error(self, *arguments, status=2, **options):
        return self.run(*arguments, status=status, **options).stderr

    def kill_once_it_has(self, file, *arguments):
        """The run is held for most of the time, so that no host ends it before the file is due."""

        def creep():
            process.send_signal(signal.SIGCONT)
            time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.02)
            return file.exists() or process.poll() is not None

        with self.start(*arguments) as process:
            try:
                wait_until(creep)
            finally:
                process.kill()
        assert process.returncode == -signal.SIGKILL

    def sql(self, query, *values, db=None):
        with closing(sqlite3.connect(db or self.db, timeout=60)) as connection, connection:
            return connection.execute(query, values).fetchall()

    def trial_count(self):
        try:
            return self.sql("SELECT count(*) FROM trials")[0][0] if self.db.exists() else 0
        except sqlite3.OperationalError:
            return 0

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def use_runtimes(self, *libraries, **variables):
        folder = self.folder / "vendors"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number, library in enumerate(libraries):
            (folder / f"{number}.icd").write_text(f"{library}\n")
        self.env = {k: v for k, v in self.env.items() if k != "OCL_ICD_FILENAMES" and not k.startswith("FAKE_")}
        self.env.update(OCL_ICD_VENDORS=f"{folder}/", **variables)  # One loader needs the slash.

    def use_fake(self, device, *others, **settings):
        variables = {f"FAKE_{name.upper()}": str(value) for name, value in settings.items()}
        self.use_runtimes(
            BUILD / "libfake_icd.so", *others, FAKE_BACKEND=runtime("pocl"), FAKE_DEVICE=device, **variables
        )

    def measure_ceilings_on_need(self):
        del self.env["HNSTUNE_CEILINGS"]

    def write_spec(self, body, parameters, *, count=4096, reference="2 * i", **kernel):
        """A kernel `twice(in, out)` with in[i] = i, which should give out[i] = 2 * i."""
        self.write(
            "twice.cl",
            "kernel void twice(global const int* in, global int* out) {\n"
            f"const int i = get_global_id(0);\n{body}\n}}\n",
        )
        vector = {"Type": "int32", "MemoryType": "Vector", "Size": "n"}
        description = {
            "Language": "OpenCL",
            "KernelName": "twice",
            "KernelFile": "twice.cl",
            "Sizes": {"n": count},
            "GlobalSize": {"X": "n"},
            "LocalSize": {"X": "GROUP" if "GROUP" in parameters else "8"},
            "Arguments": [
                {"Name": "in", **vector, "AccessType": "ReadOnly", "FillType": "Generator", "DataSource": "i"},
                {"Name": "out", **vector, "AccessType": "WriteOnly"},
            ],
        }
        if reference:
            description["ReferenceArguments"] = [
                {"Name": "r", "TargetName": "out", "FillType": "Generator", "DataSource": reference}
            ]
        listed = [{"Name": name, "Type": "int", "Values": values} for name, values in parameters.items()]
        spec = {"ConfigurationSpace": {"TuningParameters": listed}, "KernelSpecification": {**description, **kernel}}
        return self.write("twice.json", json.dumps(spec))

    def write_good_spec(self, **kernel):
        return self.write_spec("out[i] = 2 * in[i];", {"GROUP": "[4, 8]"}, **kernel)

    def write_own_spec(self, source, parameters=None, **kernel):
        """A spec named `own`, at n = 64."""
        self.write("own.cl", source)
        listed = [{"Name": name, "Values": values} for name, values in (parameters or {"GROUP": [8]}).items()]
        description = {"Name": "own", "KernelFile": "own.cl", "Sizes": {"n": 64}, "GlobalSize": "n", **kernel}
        spec = {"ConfigurationSpace": {"TuningParameters": listed}, "KernelSpecification": description}
        return self.write("own.json", json.dumps(spec))

    def check(self, spec, *more, status=0, **settings):
        """Checks one configuration, and returns its result or else the message."""
        command = ("bench", "--spec", spec, "--default", "--rounds", 0, *more)
        command += tuple(f"--set={name}={value}" for name, value in settings.items())
        return self.error(*command, status=status) if status else self.json(*command)["results"][0]


def array(name, kind="int", **more):
    return {"Name": name, "Type": kind, "Size": "n", **more}


def given(name, generator, kind="int", **more):
    return array(name, kind, AccessType="ReadOnly", FillType="Generator", DataSource=generator, **more)


def expected(name, generator, **more):
    return {"TargetName": name, "FillType": "Generator", "DataSource": generator, **more}


def runtime(name):
    if not (VENDORS / f"{name}.icd").exists():
        pytest.skip(f"the runtime {name} is not installed")
    return (VENDORS / f"{name}.icd").read_text().strip()


@pytest.fixture()
def hnstune(tmp_path):
    return Hnstune(tmp_path)


@pytest.fixture(scope="session")
def tuned_once(tmp_path_factory):
    """Kept beside the programs until they change, since ctest gives each file of tests a process of its own."""
    kept = BUILD / "tuned-once.db"
    with (BUILD / "hnstune").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists() or kept.stat().st_mtime < max(file.stat().st_mtime for file in BUILD.glob("hnstune*")):
            program = Hnstune(tmp_path_factory.mktemp("tuned"))
            program.use_runtimes(runtime("pocl"))
            program.measure_ceilings_on_need()
            program.run("tune", *TINY_ADD, "--max-trials", 4)
            program.run("tune", "--spec", ROOT / "examples/first/saxpy.json", "--size", 5000, "--max-trials", 3)
            shutil.copy(program.db, kept)
    return kept


@pytest.fixture()
def tuned(hnstune, tuned_once):
    """PoCL alone, with hns-add and the first example tuned."""
    hnstune.use_runtimes(runtime("pocl"))
    shutil.copy(tuned_once, hnstune.db)
    return hnstune
