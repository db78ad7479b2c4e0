"""Special units: that trials find them, that their variants are right, and that no other device is given one."""

import json
import platform
from pathlib import Path

import pytest
from applications import Client
from conftest import ROOT, runtime

SEARCH = "n=700,bits=192,queries=21,top=3"
RELEASED = ROOT / "tests/fixtures/v1/winners/hnstune.db"


def units_of(hnstune):
    return hnstune.json("probe", "--brief")["devices"][0]["units"]


def tune_search(hnstune, *more):
    return hnstune.json("tune", "--kernel", "xor-hamming", "--size", SEARCH, "--max-trials", 3, *more)["results"]


def test_every_unit_of_the_device_is_right_and_has_its_ceiling(hnstune):
    hnstune.measure_ceilings_on_need()
    spaces = hnstune.json("tune", "--kernel", "xor-tanimoto", "--dry-run")["spaces"]
    (units,) = [parameter["values"] for parameter in spaces[0]["parameters"] if parameter["name"] == "unit"]
    for unit in units:
        special = unit in ("mma", "vpopcnt")
        settings = {"unit": unit, "tile": 2, "work_group": 32 if unit == "mma" else 1}
        cases = [
            ("xor-hamming", SEARCH, {"word": "uint", "count": "plain" if special else "carry_save"}),
            ("xor-tanimoto", "n=300,bits=2300,queries=9,top=2", {"count": "plain" if special else "carry_save"}),
            ("xor-distance", "n=1200,run=300,bits=64", {"count": "plain"}),
        ]
        if special:
            cases.append(("xor-weights", "n=300,k=17", {"histogram": "local" if unit == "mma" else "private"}))
        for kernel, size, more in cases:
            changes = [f"--set={name}={value}" for name, value in {**settings, **more}.items()]
            timed = special and kernel == "xor-weights"
            (result,) = hnstune.json("bench", "--kernel", kernel, "--size", size, "--rounds", int(timed), *changes)[
                "results"
            ]
            assert result["config"]["unit"] == unit
            assert not timed or result["ceiling"] == f"{unit} rate"


def test_trial_agrees_with_the_cpu(hnstune):
    hnstune.use_runtimes(runtime("pocl"))
    hnstune.run("tune", "--kernel", "xor-hamming", "--dry-run")
    units = units_of(hnstune)
    assert units["mma"] != "ok"
    has_it = "avx512_vpopcntdq" in Path("/proc/cpuinfo").read_text()
    # A runtime that does not know the CPU compiles for one without AVX-512.
    if not has_it or "avx512" in hnstune.json("probe", "--brief")["devices"][0]["name"]:
        assert (units["vpopcnt"] == "ok") == has_it


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 CPUs")
@pytest.mark.parametrize(("library", "cpu", "unit"), [("avx2", "haswell", "lanes16"), ("sse2", "core2", "lanes8")])
def test_portable_unit_runs_on_a_cpu_with_narrower_registers(hnstune, library, cpu, unit):
    hnstune.use_runtimes(runtime("pocl"), POCL_KERNELLIB_NAME=library, POCL_LLVM_CPU_NAME=cpu)
    settings = [f"--set=unit={unit}", "--set=word=uint", "--set=work_group=1", "--set=count=carry_save"]
    done = hnstune.run("bench", "--kernel", "xor-hamming", "--size", SEARCH, "--rounds", 0, *settings)
    assert (f"unit={unit}" in done.stdout, done.stderr) == (True, "")
    assert set(units_of(hnstune)) == {"mma", "vpopcnt"}


def test_compiler_that_aborts_on_a_unit_costs_only_that(hnstune):
    hnstune.use_fake("intel", fault="abort_on_units")
    assert {result["config"]["unit"] for result in tune_search(hnstune)} <= {"plain", "scalar"}
    assert {unit for unit, verdict in units_of(hnstune).items() if "died" in verdict} == {"mma", "vpopcnt"}
    assert {trial["outcome"] for trial in hnstune.json("trials")["trials"]} == {"ok"}


def test_trial_that_is_killed_is_made_again(hnstune):
    hnstune.use_fake("intel", fault="kill_on_units")
    assert "whose trial did not end" in hnstune.run("tune", "--kernel", "xor-hamming", "--dry-run").stderr
    assert units_of(hnstune) == {}
    hnstune.use_fake("intel")
    hnstune.run("tune", "--kernel", "xor-hamming", "--dry-run")
    assert set(units_of(hnstune)) == {"mma", "vpopcnt"}


def test_winner_on_a_unit_makes_way_for_a_portable_one_elsewhere(hnstune):
    hnstune.use_fake("intel")
    size = ("--kernel", "xor-hamming", "--size", "n=20000,bits=192,queries=300,top=3")
    winner = hnstune.json("tune", *size, "--max-trials", 3)["results"][0]
    if winner["config"]["unit"] != "vpopcnt":
        pytest.skip("this CPU has no VPOPCNT")

    (export,) = hnstune.json("export")["files"]
    clients = [Client(hnstune), Client(hnstune, store=export), Client.standalone(hnstune)]

    def offered():
        hnstune.run("probe", "--brief")
        answer = hnstune.json("best", *size, "--device", 0)["results"][0]
        for client in clients:
            assert answer["launch"]["options"] in client.look_up("xor-hamming", [size[-1]])[0]
        return answer["match"], answer["config"]["unit"] == "vpopcnt"

    assert offered() == ("exact", True)
    hnstune.use_fake("intel", driver="2.0")
    assert offered() == ("other_driver", False)
    hnstune.use_fake("mali")
    assert offered() == ("similar_device", False)
    hnstune.use_fake("intel", fault="abort_on_units")  # The same name, on a host without the unit.
    hnstune.run("probe")

    def wins_anew(trials):
        """Whether the unit does, in each scenario."""
        results = hnstune.json("tune", *size, "--max-trials", trials)["results"]
        assert not any(result["reused"] for result in results)
        return [result["config"]["unit"] == "vpopcnt" for result in results]

    assert wins_anew(1) == [False, False]
    assert wins_anew(2) == [False, False]  # This one inherits the trials.
    hnstune.use_fake("intel")
    hnstune.run("probe")
    assert wins_anew(3)[0]


def test_winner_without_the_variants_is_withdrawn_once_it_is_wrong(hnstune):
    hnstune.use_fake("mali", fault="skip")
    hnstune.db.write_bytes(RELEASED.read_bytes())
    size = ("--kernel", "xor-weights", "--size", "n=500,k=18")
    assert hnstune.json("best", *size)["results"][0]["match"] == "exact"
    hnstune.run("tune", *size, "--max-trials", 2, status=4)
    assert hnstune.json("best", *size, status=4)["results"][0]["match"] == "default"


def test_winner_without_the_variants_stands_until_it_is_tuned_with_them(hnstune):
    hnstune.use_fake("mali")
    hnstune.db.write_bytes(RELEASED.read_bytes())
    stored = [json.loads(row[0]) for row in hnstune.sql("SELECT result FROM winners")]
    old = next(result for result in stored if result["kernel"] == "xor-weights")
    hnstune.sql("UPDATE winners SET result = json_set(result, '$.config.work_group', 2, '$.plan.config.work_group', 2)")
    size = ("--kernel", "xor-weights", "--size", ",".join(f"{name}={value}" for name, value in old["size"].items()))
    (changed,) = hnstune.json("bench", *size, "--set", "steps=16", "--rounds", 0)["results"]
    assert changed["config"]["work_group"] == 2
    assert {row["status"] for row in hnstune.json("verify", *size, "--tolerance", 10**6)["results"]} == {"ok"}
    new = hnstune.json("tune", *size, "--max-trials", 2)["results"]
    assert not new[0]["reused"]
    raced = [trial["config"] for trial in hnstune.json("trials")["trials"] if trial["run"] == new[0]["run"]]
    assert {**old["config"], "unit": "plain", "tile": 1, "work_group": 2} in raced
    assert [answer["run"] for answer in hnstune.json("best", *size)["results"]] == [result["run"] for result in new]
