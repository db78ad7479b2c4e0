"""A result's ceiling, the table that ends a tuning, and sweeps."""

import json
import re
import shutil

import pytest
from conftest import TINY_ADD, runtime


def invent_ceilings(hnstune):
    """Any real kernel is slow against them."""
    (device,) = hnstune.json("probe", "--device", 0, "--brief")["devices"]
    ceilings = {"suites": ["memory", "peaks"], "stream": 1e15, "peaks": {"fp32": 1e16, "int32": 1e14}}
    ceilings["transfers"] = {"plain": {"upload": 1e15, "download": 1e15}}
    hnstune.sql("REPLACE INTO ceilings VALUES (?, ?, ?, 0)", device["model"], device["driver"], json.dumps(ceilings))


@pytest.fixture()
def measured(hnstune):
    invent_ceilings(hnstune)
    return hnstune


def tune(hnstune, **keys):
    return hnstune.json("tune", hnstune.write_good_spec(**keys))["results"][0]


@pytest.mark.parametrize(
    ("keys", "ceiling", "least"),
    [
        ({}, "memory bandwidth", 8 * 4096 / 1e15),
        ({"Bytes": "80 * n", "Arithmetic": {"int32": "n"}}, "memory bandwidth", 80 * 4096 / 1e15),
        ({"Arithmetic": {"INT32": "10 * n", "fp32": "100 * n"}}, "int32 peak", 10 * 4096 / 1e14),
        ({"Operations": "1000 * n", "Unit": "FLOP"}, "fp32 peak", 1000 * 4096 / 1e16),
        ({"Operations": "n / 1e6", "Unit": "GFLOPS"}, "fp32 peak", 1000 * 4096 / 1e16),
    ],
)
def test_spec_is_held_against_the_ceiling_that_binds_it(measured, keys, ceiling, least):
    result = tune(measured, **keys)
    assert (result["ceiling"], result["bytes_estimated"]) == (ceiling, "Bytes" not in keys)
    assert result["ceiling_share"] * result["seconds"] / least == pytest.approx(1)


def test_arithmetic_can_be_added_without_tuning_again(measured):
    tune(measured)
    result = tune(measured, Arithmetic={"int32": "10 * n"})
    assert (result["reused"], result["ceiling"]) == (True, "int32 peak")
    assert measured.json("best")["results"][0]["ceiling"] == "int32 peak"


def test_new_ceiling_makes_no_winner_newer_in_a_merge(measured):
    tune(measured)
    shutil.copy(measured.db, measured.folder / "newer.db")
    (newer,) = measured.json("tune", "twice.json", "--force", "--db", "newer.db")["results"]
    assert tune(measured, Arithmetic={"int32": "10 * n"})["reused"]
    measured.run("merge", "newer.db")
    assert measured.json("best")["results"][0]["run"] == newer["run"]


def test_kernel_that_reads_little_of_its_arguments_gets_no_bandwidth(measured):
    measured.sql("UPDATE ceilings SET measured = json_set(measured, '$.stream', 1e3)")
    result = tune(measured, Arithmetic={"int32": "n"})
    assert (result["ceiling"], result["bytes_per_second"]) == ("int32 peak", None)


def test_ceiling_that_is_measured_again_is_never_lowered(measured):
    measured.measure_ceilings_on_need()
    before = measured.sql("SELECT * FROM ceilings")
    assert "over ceiling" in tune(measured, Bytes=0, Arithmetic={"int32": 10**14})["warnings"]
    assert measured.sql("SELECT * FROM ceilings") == before


def test_only_the_arguments_cross_the_bus(hnstune):
    hnstune.use_fake("radeon")
    invent_ceilings(hnstune)
    _, round_trip = hnstune.json("tune", hnstune.write_good_spec(Bytes="100 * n", BufferFlags=["plain"]))["results"]
    assert [bound["amount"] for bound in round_trip["bounds"] if bound["kind"] == "transfer"] == [4 * 4096] * 2


def test_unknown_type_or_negative_count_of_arithmetic_is_refused(hnstune):
    assert "is negative" in hnstune.error("tune", hnstune.write_good_spec(Arithmetic={"fp32": "-n"}))
    assert "fp32" in hnstune.error("tune", hnstune.write_good_spec(Arithmetic={"float": "n"}))


def test_count_that_beats_the_peak_earns_a_warning(measured):
    assert "over ceiling" in tune(measured, Arithmetic={"int32": 10**14})["warnings"]


def test_rate_far_above_the_ceiling_is_implausible_unless_it_fits_in_cache(tuned):
    message = tuned.error("tune", "--spec", tuned.write_good_spec(Bytes=10**13), status=4)
    assert re.search("2 implausible.*lower the spec's Bytes", message)
    tuned.run("tune", "--spec", tuned.write_good_spec(Bytes=10**7))


def test_tuning_measured_the_ceilings_that_it_needed_and_no_others(tuned):
    assert all(result["ceiling_share"] > 0 for result in tuned.json("best")["results"])
    assert tuned.json("probe", "--brief")["devices"][0]["measured"]["suites"] == ["memory"]


def test_tune_prints_a_line_for_each_result_and_one_table(measured):
    spec = measured.write_spec("out[i] = 2 * in[i] + (GROUP == 2);", {"GROUP": "[2, 4]"}, Bytes="8 * n")
    command = ("tune", spec, "--size", 512, "--size", 1024)
    before, table = measured.run(*command).stdout.split("\n\n")
    assert len(re.findall(r"twice, resident, n=\d+: .* a run; trials: 1 ok, 1 wrong\n", before + "\n")) == 2
    title, *rows = (re.split(r"  +", line) for line in table.splitlines()[:3])
    assert title == ["Kernel", "Size", "Winner", "Rate", "Share", "of ceiling", "Warning"]
    assert [row[:3] for row in rows] == [["twice", "n=512", "GROUP=4"], ["twice", "n=1024", "GROUP=4"]]
    assert all(row[3].endswith("B/s") and row[4:6] == ["<0.1%", "memory"] and "some wrong" in row[6] for row in rows)
    assert "  some wrong: other candidates" in table
    assert "checked" not in before
    assert "checked" in measured.run(*command, "--details").stdout


def test_sweep_times_each_size_beside_the_host(tuned):
    found = tuned.json("bench", *TINY_ADD[:3], "50..5000x10", "--rounds", 1)
    (sweep,) = found["sweeps"]
    assert [point["size"] for point in sweep["sizes"]] == [{"n": 50}, {"n": 500}, {"n": 5000}]
    assert all(r["bytes_per_second"] == pytest.approx(48 * r["size"]["n"] / r["seconds"]) for r in found["results"])
    for scenario, size in sweep["overtakes"].items():
        ahead = None
        for point in sweep["sizes"]:
            ahead = (ahead or point["size"]) if point[scenario] < point["host"] else None
        assert size == ahead
    text = tuned.run("bench", *TINY_ADD[:3], "50..100", "--rounds", 1).stdout
    assert re.search(r"\nn=100 .*B/s .* right\n(  .*\n)*Settings from n=50 on: carry=", text)
    assert "Counting transfers, the device" in text


def test_sweep_of_a_spec_takes_a_cpu_for_the_host(hnstune):
    hnstune.use_fake("intel", runtime("pocl"))
    (sweep,) = hnstune.json("bench", "--spec", hnstune.write_good_spec(), "--size", "64..128", "--rounds", 1)["sweeps"]
    assert sweep["host"].startswith("the same kernel on ")
    assert all(point["host"] > 0 and point["resident"] > 0 for point in sweep["sizes"])


def test_host_runs_the_very_sizes_that_the_device_did(hnstune):
    """The kernel is wrong at the spec's own m, which only the device has a winner to replace."""
    hnstune.use_fake("intel", runtime("pocl"))
    body, launch = "out[i] = 2 * in[i] + (get_global_size(1) == 1);", {"X": "n", "Y": "m"}
    spec = hnstune.write_spec(body, {"GROUP": "[4]"}, Sizes={"n": 64, "m": 1}, GlobalSize=launch)
    hnstune.run("tune", spec, "--size", "n=64,m=7")
    (sweep,) = hnstune.json("bench", "--spec", spec, "--size", "n=64..128", "--rounds", 1)["sweeps"]
    assert [(point["size"]["m"], point["host"] is not None) for point in sweep["sizes"]] == [(7, True)] * 2


def test_sweep_keeps_the_sizes_that_its_range_leaves_out(hnstune):
    spec = hnstune.write_good_spec(Sizes={"n": 64, "m": 1})
    hnstune.run("tune", spec, "--size", "n=128,m=7")
    (sweep,) = hnstune.json("bench", "--spec", spec, "--size", "n=64..256", "--rounds", 0)["sweeps"]
    assert [point["size"] for point in sweep["sizes"]] == [{"m": 1, "n": n} for n in (64, 128, 256)]


def test_size_that_is_wrong_in_a_sweep_gets_no_time_and_stops_no_other(hnstune):
    spec = hnstune.write_spec("out[i] = 2 * in[i] + (get_global_size(0) == 128);", {"GROUP": "[4]"})
    (sweep,) = hnstune.json("bench", "--spec", spec, "--size", "64..256", "--rounds", 1, status=4)["sweeps"]
    assert [point["resident"] is None for point in sweep["sizes"]] == [False, True, False]
    assert "is wrong" in sweep["sizes"][1]["failure"]
