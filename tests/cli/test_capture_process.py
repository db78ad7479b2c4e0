"""hnstune capture as a wrapper: the program's streams, signals and ending, and the ways into its loader."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

CAPTURE = ("capture", "--out", "out")
# It opens the loader that is named twice, and then a library that only its own RUNPATH finds.
OPENER = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/mman.h>
#define CL(name) ((__typeof__(&name))dlsym(loader, #name))
int main(int argc, char** argv) {
  void* loader = dlopen(argv[1], RTLD_LAZY);
  cl_platform_id platform;
  CL(clGetPlatformIDs)(1, &platform, 0);
  dlclose(loader);
  mmap(0, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  loader = dlopen(argv[1], RTLD_LAZY);
  cl_device_id device;
  const char* source = "kernel void a$b() {}";
  if (!dlopen("libbeside.so", RTLD_LAZY) || CL(clGetPlatformIDs)(1, &platform, 0)) return 9;
  CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
  cl_context context = CL(clCreateContext)(0, 1, &device, 0, 0, 0);
  cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, 0);
  cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, 0, 0);
  CL(clBuildProgram)(program, 0, 0, "", 0, 0);
  return CL(clEnqueueTask)(queue, CL(clCreateKernel)(program, "a$b", 0), 0, 0, 0) || CL(clFinish)(queue);
}
"""


def test_streams_arguments_and_status_are_the_programs_own(hnstune):
    script = 'cat; echo "$@"; echo oops >&2; exit 7'
    result = hnstune.run(
        *CAPTURE, "--", "sh", "-c", script, "sh", "--json", "--", "a b", "", "[1,2]", "tune", feed="in\n", status=7
    )
    assert result.stdout == "in\n--json -- a b  [1,2] tune\n"
    assert result.stderr.startswith("oops\n") and "No OpenCL call was seen" in result.stderr
    assert list((hnstune.folder / "out").iterdir()) == []


def test_signals_start_as_they_would_and_end_it_as_they_would(hnstune):
    look = ("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")
    assert hnstune.run(*CAPTURE, "--", *look).stdout == subprocess.check_output(look, text=True)
    hnstune.run(*CAPTURE, "--", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)


@pytest.mark.parametrize("name", ["TERM", "USR1"])
def test_a_signal_is_the_programs_to_answer(hnstune, name):
    script = f"trap 'exit 5' {name}; echo ready; while sleep 0.05; do :; done"
    with hnstune.start(*CAPTURE, "--", "sh", "-c", script) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(getattr(signal, f"SIG{name}"))
        assert process.wait(60) == 5 and "No OpenCL call" in process.stderr.read()


def test_a_signal_to_the_whole_group_arrives_once(hnstune):
    script = "from signal import *; pthread_sigmask(SIG_BLOCK, [SIGINT]); print(flush=True); sigwait([SIGINT])"
    script += "; print(sigtimedwait([SIGINT], 0.5))"
    with hnstune.start(*CAPTURE, "--", sys.executable, "-c", script, start_new_session=True) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[0] == "None\n" and process.returncode == 0


def test_bad_usage_is_refused_before_the_program_starts(hnstune):
    assert "Cannot start nowhere" in hnstune.error(*CAPTURE, "--", "nowhere", status=127)
    hnstune.write("file", "")
    assert "--out" in hnstune.error("capture", "--out", "file/below", "--", "touch", "ran")
    assert "no OpenCL loader" in hnstune.error(*CAPTURE, "--loader", "file", "--", "touch", "ran")
    assert "--max-size" in hnstune.error(*CAPTURE, "--max-size", "much", "--", "touch", "ran")
    assert "Put -- before" in hnstune.error(*CAPTURE, "touch", "ran")
    assert not (hnstune.folder / "ran").exists()


def test_a_program_that_only_lists_devices_is_told_from_one_without_opencl(hnstune):
    script = "import ctypes; ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))"
    assert "built and launched nothing" in hnstune.run(*CAPTURE, "--", sys.executable, "-c", script).stderr


@pytest.fixture()
def old_loader(hnstune):
    """This machine's loader, made deaf to layers, and without a function."""
    listing = subprocess.check_output(["ldd", BUILD / "hnstune-worker"], text=True)
    loader = Path(re.search(r"libOpenCL.so.1 => (\S+)", listing)[1]).read_bytes()
    (hnstune.folder / "old").mkdir()
    return hnstune.write(
        "old/libOpenCL.so.1",
        loader.replace(b"OPENCL_LAYERS", b"OPENCL_UNUSED").replace(b"clEnqueueTask\0", b"clEnqueueTusk\0"),
    )


def test_the_layer_has_what_newer_loaders_demand_and_shows_nothing_else():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "hnstune-capture/layer.so"], text=True)
    shown = {line.split()[-1] for line in listing.splitlines() if " A " not in line}
    assert shown == {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"}


def seen(hnstune, *arguments):
    result = hnstune.run("--json", *CAPTURE, *arguments)
    assert result.stderr == ""
    report = json.loads(result.stdout.splitlines()[-1])
    return {kernel["name"]: kernel["launches"] for kernel in report["kernels"]}, report["stood_in_for"]


def test_it_stands_in_for_a_linked_loader_without_layers_and_memory_stays_flat(hnstune, old_loader):
    timer = hnstune.folder / "timer"
    linking = (old_loader, f"-Wl,--disable-new-dtags,-rpath,{old_loader.parent}")
    subprocess.run(["c++", ROOT / "scripts/benchmarks/launch_timer.cpp", "-o", timer, *linking], check=True)
    assert seen(hnstune, "--", timer, "cpu", 2000, 100) == ({"tick": 2000}, str(old_loader))
    kilobytes = json.loads(hnstune.run(*CAPTURE, "--per-kernel", 1, "--", timer, "cpu", 100_000, 100).stdout)[
        "kilobytes"
    ]
    assert kilobytes[-1] - kilobytes[1] < 700  # Eight bytes a launch would be more.


def test_it_stands_in_for_a_loader_that_is_opened_by_name_or_by_path(hnstune, old_loader):
    (hnstune.folder / "own").mkdir()
    for arguments in (
        ["-shared", hnstune.write("empty.c", ""), "-o", "own/libbeside.so"],
        [hnstune.write("opener.c", OPENER), "-o", "opener", "-Wl,-rpath,$ORIGIN/own"],
    ):
        subprocess.run(["cc", *arguments], cwd=hnstune.folder, check=True)
    assert seen(hnstune, "--", "./opener", "libOpenCL.so.1")[0] == {"a$b": 1}
    once = ({"a$b": 1}, str(old_loader))
    assert seen(hnstune, "--loader", old_loader, "--", "./opener", old_loader) == once
    assert "no plain C name" in hnstune.run(*CAPTURE, "--loader", old_loader, "--", "./opener", old_loader).stderr
    hnstune.env["LD_LIBRARY_PATH"] = f"{old_loader.parent}:{hnstune.env.get('LD_LIBRARY_PATH', '/nowhere')}"
    for name in ("libOpenCL.so", "libOpenCL.so.1"):
        assert seen(hnstune, "--", "./opener", name) == once
    # A child that is left only the search path is not seen, but still has its loader.
    bare = ("env", "-u", "HNSTUNE_CAPTURE", "-u", "HNSTUNE_CAPTURE_LOADER")
    assert seen(hnstune, "--", *bare, "./opener", "libOpenCL.so.1")[0] == {}
