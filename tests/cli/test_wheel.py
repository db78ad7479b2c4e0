"""The wheel, in an environment outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from conftest import BUILD, ROOT, needs_program

TOOLS = Path(os.environ.get("HNSTUNE_TOOLS", ROOT / "build-tools"))
SCRIPT = """
import ctypes, numpy as np, hnstune
source = "kernel void fill(global int* out) { out[get_global_id(0)] = 7; }"
best = hnstune.tune(source, "fill", [np.zeros(8, "i4")], {"G": [4]}, global_size=8, local_size="G", expected=[[7] * 8])
hnstune.Store()
print(best.config, hnstune.__file__)
"""


@needs_program("strip")
@pytest.mark.skipif(not (TOOLS / "bin/auditwheel").exists(), reason="build-tools/ lacks python/wheel-tools.txt")
def test_installed_wheel_tunes_with_its_own_libraries_and_gives_the_command(hnstune):
    def shell(*command):
        done = subprocess.run(command, env=hnstune.env, cwd=hnstune.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    wheel = shell(ROOT / "scripts/wheel.sh", hnstune.folder, BUILD)
    assert "-py3-none-manylinux" in wheel
    venv = hnstune.folder / "venv"
    shell(sys.executable, "-m", "venv", "--without-pip", venv)
    shell(TOOLS / "bin/pip", "--python", venv / "bin/python", "install", "--no-index", "--no-deps", wheel)
    next(venv.glob("lib/*/site-packages")).joinpath("numpy.pth").write_text(str(Path(numpy.__file__).parents[1]))
    hnstune.env = {name: value for name, value in hnstune.env.items() if name not in ("HNSTUNE_PROGRAM", "PYTHONPATH")}
    assert shell(venv / "bin/python", "-c", SCRIPT).startswith(f"{{'G': 4}} {venv}")
    assert "G=4" in shell(venv / "bin/hnstune", "best", "--kernel", "fill")
    loading = "import ctypes; ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))"
    assert "built and launched nothing" in shell(
        venv / "bin/hnstune", "--json", "capture", "-o", "out", "--", sys.executable, "-c", loading
    )
    package = next(venv.glob("lib/*/site-packages/hnstune"))
    assert (package / "py.typed").exists()
    needed = [
        line.split()
        for line in shell("ldd", *filter(Path.is_file, package.glob("bin/**/*"))).splitlines()
        if "=>" in line
    ]
    outside = {words[0].split(".")[0] for words in needed if not words[2].startswith(str(venv))}
    assert outside <= {"libOpenCL", "libc", "libm", "libdl", "libpthread", "libstdc++", "libgcc_s", "libz"}
