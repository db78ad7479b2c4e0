"""hnstune.tune, and what can be done with its results."""

import json
import os
import signal
import subprocess
import sys
import warnings

import numpy as np
import pytest
from conftest import BUILD, ROOT, wait_until

sys.path.insert(0, str(ROOT / "python"))
import hnstune as ht
from hnstune.kernel_tuner import tune_kernel

SAXPY = """kernel void saxpy(int n, float a, global const float* x, global float* y) {
  const int i = get_global_id(0);
#if FAULT == 2
  ((global volatile float*)y)[(1L << 44) + i] = 1;
#elif FAULT == 3
  while (((global const volatile float*)x)[0] == 0) y[i] = 0;
#endif
  if (i < n) y[i] += a * x[i] + (FAULT == 1);
}
"""
X = np.arange(64, dtype=np.float32)
Y = np.ones(64, np.float32)


@pytest.fixture(autouse=True)
def package(hnstune, monkeypatch):
    """The package uses the built program, and the test's own database and folder."""
    (hnstune.folder / "tmp").mkdir()
    hnstune.env.update(HNSTUNE_PROGRAM=str(BUILD / "hnstune"), PYTHONPATH=str(ROOT / "python"))
    for name, value in hnstune.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("tempfile.tempdir", str(hnstune.folder / "tmp"))
    monkeypatch.chdir(hnstune.folder)


def saxpy(args=(64, 2, X, Y), faults=(0,), **options):
    usual = {"global_size": 64, "local_size": "GROUP", "expected": {"y": 2 * X + Y}}
    return ht.tune(SAXPY, "saxpy", args, {"GROUP": [4, 8], "FAULT": faults}, **{**usual, **options})


def outcomes(result, name):
    return {trial.config[name]: trial.outcome for trial in result.trials}


def test_winner_is_stored_reused_and_saved_as_it_was_tuned(hnstune):
    x = X.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        first = saxpy([np.int32(64), np.float32(2), x, Y], expected={3: 2 * X + Y})
        again = saxpy({"y": Y, "x": np.repeat(X, 2).astype(">f4")[::2], "a": 2.0, "n": 64})
    assert (first.reused, again.reused, first.weak_check, len(again.trials)) == (False, True, False, 2)
    assert first.seconds > 0 and list(first.config) == ["GROUP", "FAULT"]
    assert ht.best("saxpy").config == first.config
    x[:] = 0
    saved = hnstune.json("tune", first.save("kept"))["results"][0]
    assert (saved["hash"], saved["reused"]) == (first.details["hash"], True)
    with pytest.raises(ht.InputError, match="another spec"):
        first.save("kept/other.json")
    del first, again
    assert not list((hnstune.folder / "tmp").iterdir())


def test_wrong_crashing_and_hanging_kernels_are_only_failed_trials(hnstune):
    if ht.probe()[0]["type"] != "cpu":
        pytest.skip("a GPU may need a reset after a kernel that never ends")
    with pytest.warns(ht.TuningWarning, match="wrong result"):
        best = saxpy(faults=[0, 1, 2, 3], conditions=[lambda GROUP: GROUP == 4], timeout=2)
    assert outcomes(best, "FAULT") == {0: "ok", 1: "wrong", 2: "crashed", 3: "timeout"}


def test_checking_function_judges_and_a_changed_one_judges_afresh():
    def close_to(wanted):
        return lambda out: (
            np.array_equal(out[3], wanted) and np.array_equal(out["x"], X) and not out["x"].flags.writeable
        )

    for fault in (0, 1):
        with pytest.warns(ht.TuningWarning, match="checking function rejects"):
            best = saxpy(faults=[0, 1], expected=None, check=close_to(2 * X + Y + fault), conditions="GROUP == 4")
        assert (best.config["FAULT"], best.weak_check) == (fault, False)
    with pytest.warns(ht.TuningWarning, match="cannot hold a checking function"):
        saved = json.loads(best.save("spec.json").read_text())
    assert "Checker" not in saved["KernelSpecification"]
    assert saved["ConfigurationSpace"]["TuningParameters"][1]["Default"] == 1


def test_tolerance_for_floats_leaves_integers_exact_and_a_string_condition_shields_a_function():
    source = "kernel void both(global float* x, global int* i) { *x = 1000.5f; *i = 1000 + OFF - 1; }"
    args, expected = [np.zeros(1, "f4"), np.zeros(1, "i4")], {"x": [1000], "i": [1000]}
    rules = {"conditions": "OFF > 0", "global_size": lambda OFF: OFF // OFF}
    with pytest.warns(ht.TuningWarning):
        best = ht.tune(source, "both", args, {"OFF": [0, 1, 2]}, expected=expected, rtol=0.01, **rules)
    assert outcomes(best, "OFF") == {1: "ok", 2: "wrong"}


def saxpy_at(n, group, **options):
    options = {"sizes": {"n": n}, "global_size": "n", "conditions": f"GROUP == {group}", **options}
    return saxpy([n, 2, X[:n], Y[:n]], expected={"y": (2 * X + Y)[:n]}, default={"GROUP": group}, **options)


def exported_groups(hnstune):
    (file,) = hnstune.json("export")["files"]
    results = json.loads((hnstune.folder / file).read_text())["results"]
    return sorted((found["size"]["n"], found["config"]["GROUP"]) for found in results)


def test_sizes_tuned_one_by_one_stand_together_each_with_its_latest_winner(hnstune):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        saxpy_at(64, 4)
        saxpy_at(32, 4)
        latest = saxpy_at(64, 8)
    assert [trial.config["GROUP"] for trial in latest.trials] == [8]
    assert [ht.best("saxpy", n).config["GROUP"] for n in (32, 64)] == [4, 8]
    assert exported_groups(hnstune) == [(32, 4), (64, 8)]
    stale = {
        (trial["size"]["n"], trial["config"]["GROUP"]) for trial in hnstune.json("trials")["trials"] if trial["stale"]
    }
    assert stale == {(64, 4)}
    assert hnstune.json("tune", latest.save("kept"))["results"][0]["reused"]
    assert saxpy_at(64, 4).reused and exported_groups(hnstune) == [(32, 4), (64, 4)]


def test_winner_that_other_data_proves_wrong_is_withdrawn_until_it_passes_again():
    saxpy_at(64, 4)
    with pytest.raises(ht.NoResultError):
        saxpy(expected={"y": X}, sizes={"n": 64}, conditions="GROUP == 4")
    with pytest.raises(ht.NoResultError):
        ht.best("saxpy", 64)
    assert not saxpy_at(64, 4).reused and ht.best("saxpy", 64).config["GROUP"] == 4


def test_superseded_winner_that_is_proved_wrong_is_not_reused():
    saxpy_at(64, 4)
    saxpy_at(64, 8)
    with pytest.raises(ht.NoResultError):
        saxpy(expected={"y": X}, sizes={"n": 64}, conditions="GROUP == 4")
    assert ht.best("saxpy", 64).config["GROUP"] == 8
    assert not saxpy_at(64, 4).reused


def test_failed_call_of_an_earlier_program_leaves_the_later_ones_winner(hnstune):
    saxpy_at(32, 4)
    saxpy_at(64, 4)
    with pytest.warns(ht.TuningWarning):
        saxpy_at(64, 8, defines={"EDITED": 1})
    with pytest.raises(ht.NoResultError):
        saxpy(expected={"y": X}, sizes={"n": 64}, conditions="GROUP == 4")
    assert exported_groups(hnstune) == [(64, 8)]


def test_saved_spec_leaves_the_winners_of_other_sizes_alone(hnstune):
    saxpy_at(32, 4)
    spec = saxpy_at(64, 8).save("kept")
    hnstune.run("tune", spec, "--force")
    assert ht.best("saxpy", 32).config["GROUP"] == 4
    assert hnstune.json("best", "--spec", spec)["stale"] == []
    verdicts = hnstune.json("verify", "--spec", spec, "--tolerance", 1000)["results"]
    assert [(found["size"]["n"], found["status"]) for found in verdicts] == [(64, "ok")]


def test_tune_kernel_warns_of_the_sizes_that_it_supersedes():
    saxpy_at(64, 4)
    arguments = [np.int32(64), np.float32(2), X, Y]
    with pytest.warns(ht.TuningWarning, match="supersedes its winners for n=64"):
        tune_kernel("saxpy", SAXPY, 64, arguments, {"block_size_x": [4], "FAULT": [0]}, quiet=True)


def test_another_program_supersedes_every_size(hnstune):
    saxpy_at(64, 4)
    with pytest.warns(ht.TuningWarning, match="supersedes its winners for n=64") as warned:
        saxpy_at(32, 8, defines={"EDITED": 1})
    assert warned[0].filename == __file__
    with pytest.raises(ht.NoResultError):
        ht.best("saxpy", 64)
    assert exported_groups(hnstune) == [(32, 8)]


def test_exception_in_the_checking_function_propagates_and_blames_no_candidate(hnstune):
    with pytest.raises(ZeroDivisionError):
        saxpy(check=lambda out: 1 / 0 > 0)
    with pytest.raises(TypeError, match="True or False"):
        saxpy(check=lambda out: None)
    assert hnstune.trial_count() == 0


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"args": (64, 2, X.astype(float), Y)}, TypeError, "float64, but the kernel takes float32"),
        ({"args": (64, 2, X > 0, Y)}, TypeError, "bool, but the kernel takes float32"),
        ({"args": (64, 2, X, ht.Array(Y, compare="none"))}, ValueError, "leave one of them out"),
        ({"conditions": lambda GROUP: GROUP > 8}, ValueError, "holds for no configuration"),
        ({"args": (64, 2, X.astype(object), Y)}, TypeError, "dtype object"),
        ({"args": (64, 2, list(X), Y)}, TypeError, r"2 \(x\) is a list"),
        ({"args": (64, 2, X[:0], Y)}, ValueError, "empty"),
        ({"args": (1 << 40, 2, X, Y)}, ValueError, "int32 cannot hold"),
        ({"args": (64.5, 2, X, Y)}, ValueError, "int32 cannot hold"),
        ({"args": (64, X, Y)}, TypeError, "no known width"),
        ({"expected": {"x": X}}, ValueError, "may be written are: y"),
        ({"expected": {"y": X[:8]}}, ValueError, "shape"),
        ({"args": (64, 2, X, Y.reshape(4, 16)), "expected": {3: X.reshape(16, 4)}}, ValueError, "shape"),
        ({"conditions": "GRUOP > 1"}, ValueError, "GRUOP"),
        ({"max_trails": 1}, TypeError, "max_trials"),
        ({"sizes": [{"n": 1}, {"n": 2}]}, TypeError, "function of the sizes"),
        ({"device": "no such device"}, ht.NoDeviceError, "no such device"),
    ],
)
def test_bad_input_is_refused_by_name(hnstune, options, error, words):
    with pytest.raises(error, match=words) as caught:
        saxpy(**options)
    assert isinstance(caught.value, ht.Error) and "spec.json" not in str(caught.value)


def test_pipeline_with_scratch_local_memory_and_a_reference_kernel(hnstune):
    hnstune.write("group.h", "#define FIRST (get_local_id(0) == 0)\n")
    source = hnstune.write(
        "sum.cl",
        """#include "group.h"
        kernel void part(global const int* in, global int* sums, local int* near) {
          near[get_local_id(0)] = in[get_global_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          int sum = 0;
          for (int i = 0; FIRST && i < get_local_size(0); ++i) sum += near[i];
          if (FIRST) sums[get_group_id(0)] = sum;
        }
        kernel void add(int n, global const int* in, global int* total) {
          *total = 0;
          for (int i = 0; i < n; ++i) *total += in[i];
        }""",
    )
    args = {
        "numbers": ht.Array(np.arange(64, dtype=np.int32), access="read"),
        "sums": ht.Scratch(np.int32, "64 // GROUP"),
        "near": ht.Local(np.int32, lambda p: p["GROUP"]),
        "total": ht.Array(np.zeros(1, np.int32), access="write"),
    }
    launches = [
        {"KernelName": "part", "Arguments": ["numbers", "sums", "near"], "GlobalSize": 64, "LocalSize": "GROUP"},
        {"Arguments": [lambda GROUP: 64 // GROUP, "sums", "total"], "GlobalSize": 1},
    ]
    reference = {"KernelName": "add", "Arguments": [64, "numbers", "total"], "GlobalSize": 1}
    best = ht.tune(source, "add", args, {"GROUP": np.array([4, 8])}, launches=launches, reference=reference)
    assert outcomes(best, "GROUP") == {4: "ok", 8: "ok"} and "reference kernel add" in best.checked


def test_images_samplers_structs_and_unspellable_scalars_arrive_whole():
    source = """typedef struct { char shift; float gain[2]; } Tone;
    kernel void tone(read_only image2d_t in, sampler_t how, Tone all, global const Tone* rows, ulong big, float nan,
                     write_only image2d_t out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      const float4 pixel = read_imagef(in, how, at + (int2)(all.shift, 0)) * all.gain[1] * rows[at.y].gain[0];
      write_imagef(out, at, big == ULONG_MAX && isnan(nan) ? pixel : 0);
    }"""
    tone = np.dtype([("shift", "i1"), ("gain", "f4", 2)])
    pixels = np.arange(3 * 8 * 4, dtype=np.float32).reshape(4, 8, 3).T
    rows = np.array([(0, (gain, 0)) for gain in (1, 2, 3)], tone)
    args = [ht.Image(pixels), ht.Sampler(), np.array((1, (0, 0.5)), tone)[()], rows, np.uint64(2**64 - 1), np.nan]
    wanted = pixels[:, [1, 2, 3, 4, 5, 6, 7, 7]] * 0.5 * rows["gain"][:, 0, None, None]
    best = ht.tune(source, "tone", [*args, ht.Image(0 * pixels)], {}, global_size=(8, 3), expected={"out": wanted})
    assert (best.config, [trial.outcome for trial in best.trials]) == ({}, ["ok"])


@pytest.fixture()
def family():
    return saxpy(
        lambda n: [n, n / 8, X[:n], Y[:n]],
        sizes=[{"n": 16}, {"n": 60}],
        expected=lambda n: {"y": (n / 8 * X + Y)[:n]},
        global_size="n",
        name="<b>axpy",
    )


def test_family_has_a_winner_at_each_size_and_shows_as_escaped_html(family):
    assert [(result.size, len(result.trials)) for result in family] == [({"n": 16}, 2), ({"n": 60}, 2)]
    assert family.fewest and ht.best("<b>axpy", 60).config == family[1].config
    for shown in (family._repr_html_(), family[0]._repr_html_()):
        assert "&lt;b&gt;axpy" in shown and "<b>" not in shown
    assert json.loads(family.save("both").read_text())["KernelSpecification"]["Sizes"] == [{"n": 16}, {"n": 60}]
    for unchecked in (8, 32, 1000):
        with pytest.raises(ht.NoResultError):
            ht.best("<b>axpy", unchecked)


def test_trials_make_a_pandas_table():
    pytest.importorskip("pandas")
    table = saxpy().to_pandas()
    assert sorted(table["GROUP"]) == [4, 8] and set(table["outcome"]) == {"ok"} and (table["seconds"] > 0).all()


def test_installed_library_runs_the_winner_on_a_pyopencl_queue(family):
    cl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    device = next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() in family[0].device)
    settings = ht.lookup(device, "<b>axpy", {"n": 60})
    assert (settings.match, settings.config) == ("exact", family[1].config)
    assert settings.local_size == (settings.config["GROUP"],) and "n=60" in settings.checked_sizes
    queue = cl.CommandQueue(cl.Context([device]))
    x, y = arrays.to_device(queue, X), arrays.to_device(queue, Y)
    run = settings.build(queue, SAXPY).set(x=x, y=y.data, a=np.int32(3))
    run.enqueue([run.enqueue()]).wait()
    assert np.array_equal(y.get()[:60], (6 * X + Y)[:60])
    for misuse, words in [
        (lambda: settings.build(queue, SAXPY + "//"), "tuned"),
        (lambda: run.set(x=x[4:]), "view"),
        (lambda: run.set(x=arrays.to_device(queue, X.astype(float))), "takes float32"),
        (lambda: run.set(x=arrays.to_device(queue, X.reshape(8, 8).T)), "Fortran"),
        (lambda: run.set(b=1.0), "no argument b; it has n, a, x, y"),
        (lambda: run.set(x=queue), "PyOpenCL Buffer"),
        (lambda: run.set(x=arrays.to_device(queue, X[:4])).enqueue(), "bytes"),
        (lambda: ht.lookup(queue, "saxpy"), "PyOpenCL Device"),
    ]:
        with pytest.raises(ht.InputError, match=words):
            misuse()
    for built in (run, ht.lookup(device, "<b>axpy", "n=60").build(queue, SAXPY)):
        with pytest.warns(ht.TuningWarning, match="launch is for n = 60"):
            built.set(n=61)


def test_run_checks_the_dtype_of_a_vectors_lanes():
    cl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    source = "kernel void k(global const float4* x, global float4* y) { y[get_global_id(0)] = x[get_global_id(0)]; }"
    tuned = ht.tune(source, "k", [X, Y], {}, global_size=16, expected={"y": X})
    device = next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() in tuned.device)
    queue = cl.CommandQueue(cl.Context([device]))
    run = ht.lookup(device, "k").build(queue, source).set(x=arrays.to_device(queue, X))
    with pytest.raises(ht.InputError, match="takes float32"):
        run.set(x=arrays.to_device(queue, X.astype(float)))
    run.set(x=arrays.to_device(queue, X.view(np.uint8)))


def test_ctrl_c_keeps_the_trials_and_long_work_shows_progress_without_a_driver_in_the_interpreter(hnstune):
    script = f"""
import time, numpy as np, hnstune
def slow(out):
    time.sleep(0.4)
    return True
try:
    hnstune.tune({SAXPY!r}, "saxpy", [64, 2, np.ones(64, "f4"), np.ones(64, "f4")], dict(G=range(1, 65), FAULT=[0]),
                 global_size="64 * G", local_size=4, check=slow, progress=True)
except KeyboardInterrupt:
    print("interrupted", "OpenCL" in open("/proc/self/maps").read())
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes)
    wait_until(lambda: hnstune.trial_count() >= 3 or process.poll() is not None)
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert out == "interrupted False\n" and "% saxpy" in err
    assert 3 <= hnstune.trial_count() < 64 and hnstune.sql("SELECT DISTINCT outcome FROM trials") == [("ok",)]
