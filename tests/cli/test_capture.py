"""hnstune capture: what it records of a program's launches, and the specs that it writes."""

import importlib.util
import json
import struct
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from conftest import BUILD, ROOT, Hnstune, needs_program

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("pyopencl"), reason="PyOpenCL is not installed")
PROGRAM = (sys.executable, Path(__file__).with_name("captured.py"))


def alone(hnstune, *command):
    """PyOpenCL's cache would hide a lost source from the next test."""
    options = {"env": {**hnstune.env, "PYOPENCL_NO_CACHE": "1"}, "cwd": hnstune.folder, "text": True}
    return subprocess.check_output(list(map(str, command)), **options).splitlines()


def capture(hnstune, command, *options):
    """What the program printed, and the kernels by name."""
    *lines, _, last = hnstune.run("capture", "--json", "--out", "out", *options, "--", *command).stdout.splitlines()
    return lines, {kernel["name"]: kernel for kernel in json.loads(last)["kernels"]}


def outcomes(kernel):
    return [launch["spec"] or launch["reason"] for launch in kernel["captured"]]


def read(hnstune, name):
    spec = json.loads((hnstune.folder / "out" / name / "spec.json").read_text())
    kernel = spec["KernelSpecification"]
    values = {each["Name"]: each["Values"] for each in spec["ConfigurationSpace"]["TuningParameters"]}
    return values, kernel, {each["Name"]: each for each in kernel["Arguments"]}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    hnstune = Hnstune(tmp_path_factory.mktemp("a b:c"))
    hnstune.lines, hnstune.kernels = capture(hnstune, (*PROGRAM, "arguments"))
    return hnstune


def test_every_kind_of_argument_gives_a_private_spec_that_passes_elsewhere(recorded, hnstune):
    assert recorded.lines == alone(hnstune, *PROGRAM, "arguments")
    names = ["add", "add-2", "layers", "relay", "sample", "scalars"]
    assert sorted(path.name for path in (recorded.folder / "out").iterdir()) == names
    assert all(path.stat().st_mode & 0o077 == 0 for path in recorded.folder.glob("out/**/*"))
    subprocess.run(["cp", "-r", recorded.folder / "out", hnstune.folder], check=True)
    schema = json.loads((ROOT / "docs/spec.schema.json").read_text())
    for name in names:
        jsonschema.validate(json.loads((hnstune.folder / f"out/{name}/spec.json").read_text()), schema)
        result = hnstune.run("bench", "--spec", f"out/{name}/spec.json", "--default", "--rounds", 0)
        assert "reference arguments" in result.stdout and result.stderr == ""


def test_the_spec_has_the_launch_as_it_was(recorded):
    values, kernel, arguments = read(recorded, "scalars")
    assert values == {"GROUP_X": [1, 2, 4, 8, 16, 32, 64, 128], "BIAS": ["0.5f"], "STEP": [3], "UNROLL": [2]}
    assert (kernel["GlobalSize"], kernel["GlobalOffset"]) == ([128], [64])
    assert "-cl-mad-enable" in kernel["CompilerOptions"]
    assert arguments["rule"]["Type"] == [["shift", "int8"], ["factor", "float"], ["taps", "int32", 2]]
    assert [arguments[name]["FillValue"] for name in ("rule", "packed")] == [[-2, 0.1, 5, -7], [1, 2, 3]]
    assert (arguments["in"]["Type"], arguments["in"]["AccessType"]) == ("float", "ReadOnly")
    assert arguments["step"]["DataSource"] == "step.in.bin"
    assert arguments["tile"]["Size"] == "max(16, ceil(16 * GROUP_X / 16))"
    assert (recorded.folder / "out/scalars/out.in.bin").read_bytes() == struct.pack("256f", *range(256))
    assert read(recorded, "add")[1]["Launches"][0]["Arguments"] == ["out", "out", None]
    assert [each["Size"] for each in read(recorded, "add-2")[2].values()] == [256, 256, 256]
    assert read(recorded, "relay")[1]["Launches"] == [
        {"Arguments": ["first_whole[0:512]", "first_whole[256:768]", "out"]}
    ]
    assert read(recorded, "relay")[0]["GROUP_X"] == [1, 2, 4, 8]  # More would overrun its local array.
    stack = read(recorded, "layers")[2]["stack"]
    assert (stack["ImageType"], stack["Size"]) == ("image2d_array_t", [4, 2, 3])
    _, _, arguments = read(recorded, "sample")
    assert (arguments["from"]["Channels"], arguments["how"]["Addressing"]) == ("BGRA", "Repeat")


def test_a_list_makes_a_constant_a_parameter_and_the_reference_catches_what_that_breaks(recorded, hnstune):
    subprocess.run(["cp", "-r", recorded.folder / "out", hnstune.folder], check=True)
    spec = hnstune.folder / "out/scalars/spec.json"
    spec.write_text(
        spec.read_text().replace('"Values": [3]', '"Values": [3, 4]').replace("1, 2, 4, 8, 16, 32, 64, 128", "16, 32")
    )
    result = hnstune.run("tune", spec, "--budget", 4, "--strategy", "exhaustive")
    assert "never reaches" not in result.stderr
    hnstune.check(spec, GROUP_X=32)
    assert "out[64] is" in hnstune.check(spec, status=4, STEP=4)
    source = spec.with_name("kernel.cl")
    source.write_text(source.read_text().replace("+ BIAS", "- BIAS"))
    assert "is wrong" in hnstune.check(spec, status=4)


def test_threads_queues_user_events_and_children_are_counted_and_unchanged(hnstune):
    lines, kernels = capture(hnstune, (*PROGRAM, "crowd"))
    assert lines == alone(hnstune, *PROGRAM, "crowd")
    assert kernels["spin"]["launches"] == 803 and 4 <= kernels["spin"]["timed"] < 803
    assert outcomes(kernels["spin"]) == [f"out/spin{suffix}/spec.json" for suffix in ("", "-2", "-3", "-4")]
    assert [(each["global"], each["launches"]) for each in kernels["spin"]["captured"]] == [
        ([16], 1),
        ([24], 1),
        ([32], 800),
        ([40], 1),
    ]


def test_the_costliest_launch_is_kept_though_it_comes_last_and_nothing_is_replaced(hnstune):
    (hnstune.folder / "out/spin").mkdir(parents=True)
    result = hnstune.run("capture", "--out", "out", "--top", 1, "--per-kernel", 1, "--", *PROGRAM, "varied")
    rows = [line.split()[:2] for line in result.stderr.splitlines() if line]
    assert rows[:4] == [["Kernel", "Launches"], ["spin", "12"], ["out/spin-2/spec.json", "(1"], ["add", "1"]]
    assert read(hnstune, "spin-2")[2]["turns"]["FillValue"] == 20_000_000
    assert sorted(path.name for path in (hnstune.folder / "out").iterdir()) == ["spin", "spin-2"]


def test_what_repeats_is_kept_after_a_warm_up_and_one_long_launch_is_pointed_out(hnstune):
    result = hnstune.run("capture", "--out", "out", "--per-kernel", 1, "--", *PROGRAM, "steady")
    assert read(hnstune, "spin")[1]["GlobalSize"] == [8]
    assert "capture it with --kernel spin --skip 503." in result.stderr


def test_a_spec_is_made_to_pass_where_it_can_be_and_is_else_a_draft(hnstune):
    _, kernels = capture(hnstune, (*PROGRAM, "moody"))
    assert read(hnstune, "shuffled")[2]["out"]["Check"] == {"Compare": "unordered"}
    assert "in any order" in kernels["shuffled"]["captured"][0]["warnings"][-1]
    assert "FIRST" in read(hnstune, "shuffled")[0] and "FIRST" not in read(hnstune, "lined")[0]
    assert read(hnstune, "idle")[2]["out"]["AccessType"] == "ReadWrite"
    assert "a later launch with --skip, or give other inputs" in kernels["idle"]["captured"][0]["warnings"][0]
    (launch,) = kernels["other"]["captured"]
    assert (launch["spec"], launch["draft"]) == (None, "out/other/draft.json") and "out[0] is 10" in launch["reason"]


def test_only_named_kernels_are_captured_and_a_slip_is_pointed_out(hnstune):
    result = hnstune.run("capture", "--out", "out", "--kernel", "add", "--kernel", "spun", "--", *PROGRAM, "varied")
    assert [path.name for path in (hnstune.folder / "out").iterdir()] == ["add"]
    assert "No kernel 'spun' was launched; did you mean 'spin'?" in result.stderr


def test_what_cannot_be_captured_is_named_and_the_program_goes_on(hnstune):
    lines, kernels = capture(hnstune, (*PROGRAM, "obstacles"), "--max-size", "100k")
    assert lines[0] == str(sum(i * i + 1 for i in range(8))) and len(lines) == 2
    for reason, word in zip(outcomes(kernels["spin"]), ("binary", "--max-size", "SVM"), strict=True):
        assert word in reason
    assert list((hnstune.folder / "out").iterdir()) == []


def test_a_linked_program_must_write_an_output_that_was_right_already(hnstune):
    _, kernels = capture(hnstune, (*PROGRAM, "linked"), "--skip", 1)
    assert outcomes(kernels["m" * 200]) == [f"out/{'m' * 180}/spec.json"]
    assert read(hnstune, "m" * 180)[2]["out"]["AccessType"] == "WriteOnly"


def test_a_limit_on_file_sizes_or_on_the_room_does_not_touch_the_program(hnstune):
    lines, kernels = capture(hnstune, (*PROGRAM, "limited"))
    assert len(lines) == 1 and "ulimit -f" in outcomes(kernels["spin"])[0]
    lines, kernels = capture(hnstune, (*PROGRAM, "child"), "--max-total", 100)
    assert len(lines) == 1 and "--max-total" in outcomes(kernels["spin"])[0]
    assert list((hnstune.folder / "out").iterdir()) == []


def test_a_full_disk_does_not_touch_the_program(hnstune):
    def on_small_disk(filling):
        script = f'mount -t tmpfs -o size=64k none disk && {filling} && exec "$@"'
        command = [BUILD / "hnstune", "capture", "--out", "disk/out", "--", *PROGRAM, "limited"]
        return subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, "sh", *command],
            env=hnstune.env,
            cwd=hnstune.folder,
            capture_output=True,
            text=True,
        )

    (hnstune.folder / "disk").mkdir()
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", hnstune.folder / "disk"]).returncode:
        pytest.skip("no file system can be mounted")
    for filling in ("true", "mount -o remount,nr_inodes=2 disk && touch disk/last"):
        result = on_small_disk(filling)
        assert result.returncode == 0 and result.stdout.strip().isdigit() and "disk is too full" in result.stderr


@needs_program("ffmpeg")
def test_ffmpeg_gives_the_same_frames(hnstune):
    command = "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc=d=0.1 -f framemd5"
    command += " -vf format=yuv420p,hwupload,sobel_opencl,hwdownload,format=yuv420p -"
    lines, kernels = capture(hnstune, command.split())
    assert lines == alone(hnstune, *command.split())
    assert outcomes(kernels["sobel_global"]) == ["out/sobel_global/spec.json", "out/sobel_global-2/spec.json"]
