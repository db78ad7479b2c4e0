"""What release 1.0.0 wrote, and programs built against it, go on working."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

V1 = ROOT / "tests/fixtures/v1"
CODE = V1 / "weights/code.txt"
(EXPORT,) = V1.glob("winners/*.json")
WINNERS = json.loads(EXPORT.read_text())["results"]
RESIDENT = {winner["kernel"]: winner for winner in WINNERS if winner["scenario"] == "resident"}


def size_of(winner):
    return ",".join(f"{name}={value}" for name, value in winner["size"].items())


def output_of(hnstune, *command):
    result = subprocess.run(list(map(str, command)), env=hnstune.env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture()
def released(hnstune):
    """The database and the spec of 1.0.0, on the device that they were tuned on."""
    shutil.copy(V1 / "winners/hnstune.db", hnstune.db)
    shutil.copytree(V1 / "winners/spec", hnstune.folder / "spec")
    hnstune.use_fake("mali")
    return hnstune


@pytest.mark.parametrize("kernel", ["hns-add", "xor-weights", "xor-hamming"])
def test_built_in_winners_answer_exact(released, kernel):
    old = RESIDENT[kernel]
    answers = released.json("best", "--device", "Mali", "--kernel", kernel, "--size", size_of(old))["results"]
    assert [(new["match"], new["config"], new["seconds"]) for new in answers] == [
        ("exact", winner["config"], winner["seconds"]) for winner in WINNERS if winner["kernel"] == kernel
    ]


def test_winner_of_a_spec_answers_exact_until_its_header_changes(released):
    question = ("best", "--device", "Mali", "--spec", "spec/scale.json")
    (new,) = released.json(*question)["results"]
    assert (new["match"], new["config"]) == ("exact", RESIDENT["scale"]["config"])
    released.write("spec/scale.h", "#define FACTOR 4\n")
    assert released.json(*question, status=4)["results"][0]["match"] == "default"


def test_tune_reuses_the_winner_of_an_unchanged_spec(released):
    trials = released.trial_count()
    (new,) = released.json("tune", "--spec", "spec/scale.json")["results"]
    assert (new["reused"], new["run"], released.trial_count()) == (True, RESIDENT["scale"]["run"], trials)
    (stored,) = released.json("best", "--spec", "spec/scale.json")["results"]
    assert (stored["match"], len(stored["checked_sizes"]) > 1) == ("exact", True)


def test_export_keeps_every_key_of_the_released_one(released):
    def keys(value, place=""):
        if not isinstance(value, dict):
            return {place}
        return {place}.union(*(keys(child, f"{place}.{name}") for name, child in value.items()))

    (file,) = released.json("export")["files"]
    results = json.loads((released.folder / file).read_text())["results"]
    for old, new in zip(WINNERS, results, strict=True):
        assert keys(old) <= keys(new)


def test_library_answers_exact_from_database_and_export(released):
    for store, kernel in [(released.db, "xor-hamming"), (EXPORT, "scale")]:
        old = RESIDENT[kernel]
        new = json.loads(output_of(released, BUILD / "api_client", store, kernel, size_of(old)))
        assert (new["match"], new["options"]) == ("exact", old["launch"]["options"])


def test_client_of_the_released_header_runs_with_the_installed_library(released):
    client = released.folder / "client"
    linking = [BUILD / "libhnstune.so.1", "-lOpenCL", f"-Wl,-rpath,{BUILD}"]
    output_of(released, "cc", "-std=c99", f"-I{V1}/include", V1 / "client.c", *linking, "-o", client)
    for kernel, old in RESIDENT.items():
        plan, launch = old["plan"], old["launch"]
        parameter = "GROUP" if kernel == "scale" else "work_group"
        entry = "near_pairs" if "top" in old["size"] else plan["entry"]  # The kernel that was timed.
        expected = [1, "exact", int(kernel != "scale"), entry, len(launch["global"]), launch["global"][0]]
        expected += [(launch["local"] or [0])[0], launch["local_bytes"], "plain", 0, int(plan["in_place"]), 0]
        expected += [old["config"][parameter], launch["options"]]
        for store in (released.db, EXPORT):
            printed = output_of(released, client, store, kernel, size_of(old), parameter)
            assert printed == " ".join(map(str, expected)) + "\n"


@pytest.mark.parametrize("resumed", [False, True], ids=["fresh", "from a checkpoint"])
def test_released_shards_combine_with_a_new_one(hnstune, resumed):
    if resumed:
        shutil.copy(V1 / "weights/checkpoint-2.txt", hnstune.folder / "saved")
    log = hnstune.run(
        "weights", CODE, "--engine", "host", "--shard", "2/3", "--checkpoint", "saved", "-o", "new"
    ).stderr
    assert ("Resuming" in log) == resumed
    combined = hnstune.run("weights", "--combine", V1 / "weights/shard-0.txt", V1 / "weights/shard-1.json", "new")
    assert combined.stdout == (V1 / "weights/distribution.txt").read_text()
