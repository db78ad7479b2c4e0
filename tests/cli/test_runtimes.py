"""The kernels on real and imitated drivers."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, TINY_ADD, runtime
from test_weights import brute_force, random_rows

KERNELS = [
    "hns-add",
    "hns-sub",
    "hns-mul",
    "hns-scale",
    "hns-normalize",
    "hns-sum",
    "xor-weights",
    "xor-hamming",
    "xor-tanimoto",
    "xor-distance",
]


@pytest.mark.parametrize(
    ("key", "title", "warp", "source"),
    [
        ("radeon", "gfx1030 (AMD Radeon RX 6800 XT)", 32, "vendor"),
        ("intel", "Intel(R) Graphics", 32, "vendor"),
        ("mali", "Mali-G71", 4, "hint"),
        ("adreno", "QUALCOMM Adreno(TM) (Adreno(TM) 650)", 128, "hint"),
        ("apple", "Apple M4 Pro", 32, "hint"),
        ("videocore", "VideoCore IV GPU", 1, "hint"),
    ],
)
def test_imitated_devices_tune_within_their_limits(hnstune, key, title, warp, source):
    """The fake driver aborts on a work-group beyond its limits, and without 64-bit integers fails to build them."""
    hnstune.use_fake(key, runtime("pocl"))
    device = hnstune.json("probe", "--device", 0)["devices"][0]
    assert (device["warp"], device["warp_source"][: len(source)]) == (warp, source)
    assert not any("error" in kernel for kernel in device["kernels"].values())
    assert ("CL_DEVICE_PCIE_ID_AMD" in device["failed_queries"]) == (key == "radeon")
    if key in ("apple", "videocore"):  # Theirs are the false clock and the tightest limits.
        hnstune.measure_ceilings_on_need()
    for result in hnstune.json(
        "tune", "--kernel", "xor-weights", "--kernel", "hns-sum", "--size", "n=20", "--max-trials", 3
    )["results"]:
        assert (result["device"], set(result["trials"])) == (title, {"ok"})
        assert result["clock"] == "host" or key != "apple"
        assert bool(result["ceiling"]) == (key in ("apple", "videocore"))


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_broken_runtime_hides_no_other(hnstune, fault):
    hnstune.use_fake("mali", runtime("pocl"), fault=fault)
    result = hnstune.run("probe", "--timeout", 5)
    assert "Portable Computing Language" in result.stdout
    assert "libfake_icd.so is left out" in result.stderr


def write_long_search(hnstune):
    """Timing its 25 alike configurations takes a few hundred launches."""
    body = "for (int k = 0; k < 300; ++k) ((global volatile int*)out)[i] = 2 * in[i];"
    return hnstune.write_spec(body, {"A": "range(25)"}, GlobalSize={"X": "n + 0 * A"})


@pytest.mark.parametrize(("fault", "outcome"), [("lost", "launch_failed"), ("zero_times", "implausible")])
def test_fault_in_the_middle_is_recorded(hnstune, fault, outcome):
    hnstune.use_fake("intel", fault=fault, once_built="-DA=2")
    spec = hnstune.write_spec("out[i] = 2 * in[i] + 0 * A;", {"A": "range(5)"})
    hnstune.run("tune", "--spec", spec, "--strategy", "exhaustive")
    outcomes = {trial["config"]["A"]: trial["outcome"] for trial in hnstune.json("trials")["trials"]}
    assert outcomes == {0: "ok", 1: "ok", 2: outcome, 3: "ok", 4: "ok"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("lost", "launch_failed"),
        ("out_of_memory", "for 'in' (16384 bytes) failed with CL_MEM_OBJECT_ALLOCATION_FAILURE"),
        ("skip", "not written"),
    ],
)
def test_fault_in_the_round_trip_costs_no_resident_winner(hnstune, fault, cause):
    spec = hnstune.write_good_spec(BufferFlags=["plain", "copy_host_ptr"])
    hnstune.use_fake("intel")
    hnstune.run("tune", "--spec", spec)
    hnstune.sql("DELETE FROM winners WHERE result ->> 'scenario' = 'roundtrip'")
    hnstune.use_fake("intel", fault=fault, after=0)
    assert cause in hnstune.error("tune", "--spec", spec, status=4)
    assert [(r["scenario"], r["match"]) for r in hnstune.json("best")["results"]] == [("resident", "exact")]


def test_worker_that_runs_out_of_memory_costs_no_finalist(hnstune):
    hnstune.use_fake("intel", fault="out_of_memory", after=60)
    assert hnstune.json("tune", "--spec", write_long_search(hnstune))["results"][0]["trials"] == {"ok": 25}


def test_lack_of_memory_from_the_start_is_an_error(hnstune):
    hnstune.use_fake("intel", fault="out_of_memory")
    assert "CL_MEM_OBJECT_ALLOCATION_FAILURE" in hnstune.error("tune", "--spec", hnstune.write_good_spec(), status=1)


@pytest.mark.parametrize(
    ("fault", "trials"),
    [("none", {"ok": 1, "launch_failed": 1}), ("understated", {"ok": 2})],
    ids=["true", "understated"],
)
def test_kernels_group_limit_binds_unless_the_driver_understates_it(hnstune, fault, trials):
    hnstune.use_fake("intel", kernel_limit=16, fault=fault)
    spec = hnstune.write_spec("out[i] = 2 * in[i];", {"GROUP": "[16, 32]"})
    assert hnstune.json("tune", "--spec", spec)["results"][0]["trials"] == trials


def test_round_trip_is_checked_again_on_poison(hnstune):
    """The kernel stops running after the first check, whose output must not pass for the second's."""
    hnstune.use_fake("intel", fault="skip", after=4)  # The examination launches nothing.
    spec = hnstune.write_good_spec(BufferFlags=["plain"])
    assert "not written" in hnstune.error("bench", "--spec", spec, "--set", "buffers=plain", status=4)


def test_zero_event_times_fall_back_to_the_host_clock(hnstune):
    hnstune.use_fake("intel", fault="zero_times")
    assert hnstune.json("tune", "--spec", hnstune.write_good_spec())["results"][0]["clock"] == "host"


def test_drift_is_noticed(hnstune):
    hnstune.use_fake("intel", fault="slow", after=70)
    assert "drifted" in hnstune.run("tune", "--spec", write_long_search(hnstune)).stderr


def test_verify_reports_slow_stale_and_wrong(hnstune):
    def verdict(status, *options):
        return hnstune.json("verify", *options, status=status)["results"][0]["status"]

    hnstune.use_fake("intel")
    hnstune.error("verify", status=4)
    hnstune.run("tune", "--spec", hnstune.write_good_spec())
    assert verdict(0, "--tolerance", 100) == "ok"
    hnstune.use_fake("intel", driver="2.0")
    assert verdict(1) == "stale"
    assert hnstune.json("best")["results"][0]["match"] == "other_driver"
    hnstune.use_fake("intel")
    hnstune.sql("UPDATE winners SET result = json_set(result, '$.seconds', seconds / 100)")
    assert verdict(1) == "slow"
    hnstune.use_fake("intel", fault="zero_times")
    assert verdict(0) == "ok"  # The host's times say nothing of the events'.
    hnstune.use_fake("intel", fault="skip")
    assert verdict(1) == "wrong"
    hnstune.error("best", status=4)


def test_job_refuses_a_device_that_computes_nothing(hnstune):
    hnstune.use_fake("intel", fault="skip")
    hnstune.write("bits.txt", "1\n0\n")
    hnstune.write("rows.txt", "111")
    for job in (
        ("hns", "sum", "bits.txt"),
        ("weights", "bits.txt"),
        ("distance", "rows.txt"),
        ("hamming", "bits.txt", "bits.txt"),
    ):
        assert "is wrong on this device" in hnstune.error(*job, "--engine", "device", status=1)


def test_rusticl_gives_right_answers_by_the_host_clock(hnstune):
    hnstune.use_runtimes(runtime("rusticl"), RUSTICL_ENABLE="llvmpipe")
    rows = random_rows(500, 17)
    assert hnstune.run("weights", "-", "--engine", "device", feed="\n".join(rows)).stdout == brute_force(rows)
    distance = hnstune.run("distance", "-", "--engine", "device", feed="\n".join(rows[:9])).stdout
    assert f"[500, 9, {brute_force(rows[:9]).split()[2]}]" in distance
    searches = dict.fromkeys(("xor-hamming", "xor-tanimoto"), "n=900,bits=192,queries=40,top=3")
    for kernel in KERNELS:
        hnstune.run("bench", "--kernel", kernel, "--size", searches.get(kernel, 18), "--default", "--rounds", 0)
    tune = ("tune", "--max-trials", 3, "--timeout", 200, "--budget", 2)
    results = hnstune.json(*tune, "--kernel", "hns-mul", "--kernel", "xor-weights", "--size", 18)["results"]
    results += hnstune.json(*tune, "--kernel", "xor-hamming", "--size", searches["xor-hamming"])["results"]
    assert [result["clock"] for result in results] == ["host"] * 6
    for trial in hnstune.json("trials")["trials"]:
        # Its weights are slow with small groups, and now and then it loses track of a mapping.
        assert trial["outcome"] == "ok" or trial["cause"].startswith(("given up", "clEnqueueUnMapMemObject"))


def test_clover_is_unusable_with_a_reason_and_stops_no_other(tuned):
    tuned.use_runtimes(runtime("mesa"), runtime("pocl"), LP_CL="1")
    clover = tuned.json("probe")["devices"][-1]
    if clover["platform"] != "Clover":
        pytest.skip("this Mesa has no Clover device")
    assert "OpenCL C 1.1" in clover["unusable"]
    assert "unusable" in tuned.error("tune", "--device", clover["index"], status=3)
    assert "left out" in tuned.run("tune", "--device", "all", *TINY_ADD, "--max-trials", 4).stderr


@pytest.mark.skipif(not list(Path("/usr/lib").glob("**/oclgrind/*icd.so")), reason="Oclgrind is not installed")
def test_each_parameter_value_is_clean_under_oclgrind():
    subprocess.run([sys.executable, ROOT / "scripts/oclgrind_sweep.py", "--hnstune", BUILD / "hnstune"], check=True)
