"""The CLBlast guide, by its own commands, at a size and with a search that take seconds."""

import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

HAS_CLBLAST = subprocess.run(
    ["c++", "-print-file-name=libclblast.so"], capture_output=True, text=True
).stdout.startswith("/")


@pytest.mark.skipif(not HAS_CLBLAST, reason="libclblast-dev is not installed")
def test_the_guide_hands_a_winner_to_the_library(hnstune):
    guide = shutil.copytree(ROOT / "examples/clblast", hnstune.folder / "guide")
    commands = re.findall(
        r"^    (c\+\+ .*|hnstune .*|python3 .*|\./.*)$", (guide / "README.md").read_text(), re.MULTILINE
    )
    is_gpu = hnstune.json("probe", "--brief")["devices"][0]["type"] == "gpu"
    # Below a size that depends on the device's maker, CLBlast launches another kernel. These are above it for all.
    script = "\n".join(commands).replace("4096", "2048" if is_gpu else "1024").replace("-O2", "-O0")
    script = script.replace("--budget 58", "--max-trials 2 --budget 2")
    env = {**hnstune.env, "PATH": f"{BUILD}:{hnstune.env['PATH']}"}
    result = subprocess.run(["sh", "-ec", script], cwd=guide, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(commands) == 5 and "Overridden" in result.stdout
    under_capture, alone, _ = re.findall(r"right, and has the hash (\w+)", result.stdout)
    assert under_capture == alone
