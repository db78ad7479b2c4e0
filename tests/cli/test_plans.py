"""What is exported and looked up is the whole work that was checked, and only where the checks support it."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, array, expected
from test_delivery import exported, shell
from test_examination import write_kernel
from test_spec import vector
from test_standalone import Store

SEARCH = "n=900,bits=64,queries=5,top=3"


def client(hnstune, *arguments):
    return subprocess.run(
        [BUILD / "tuning_client", *map(str, arguments)],
        env=hnstune.env,
        cwd=hnstune.folder,
        capture_output=True,
        text=True,
    )


def test_application_tunes_a_search_and_runs_its_steps(tuned):
    """The client compares the neighbours that the steps find with its own."""
    log = client(tuned, "new.db", "xor-hamming", SEARCH, 2, 0)
    assert (log.returncode, log.stderr, log.stdout) == (0, "", "tuned 4 trials, done 1\nexact near_pairs right\n")
    assert client(tuned, "new.db", "xor-hamming", SEARCH, 2, 0).stdout.startswith("tuned 0 trials")
    (file,) = exported(tuned, "--db", "new.db")
    launch = json.loads(file.read_text())["results"][0]["launch"]
    assert [step.get("entry") for step in launch["steps"]] == [None, *["near_pairs", "tighten"] * 2, "near_pairs"]
    (plain, _) = tuned.json("best", "--db", "new.db", "--kernel", "xor-hamming", "--size", "n=900")["results"]
    assert (plain["match"], plain["plan"]["entry"]) == ("nearest_size", "all_distances")


def test_application_cancels_and_keeps_its_trials(tuned):
    spec = tuned.write_spec("out[i] = 2 * in[i];", {"GROUP": "[8]", "A": "range(400)"}, GlobalSize={"X": "n + 0 * A"})
    count = tuned.trial_count()
    assert client(tuned, tuned.db, spec, 4096, 400, 3).stdout.startswith("cancelled 3 trials")
    assert tuned.trial_count() == count + 3
    failed = client(tuned, tuned.db, tuned.write_good_spec(reference="i"), 4096, 2, 0)
    assert (failed.returncode, "2 wrong" in failed.stdout, failed.stderr) == (1, True, "")


def test_lookup_needs_no_worker_and_tuning_says_where_it_looked(tuned):
    tuned.env["HNSTUNE_WORKER"] = str(tuned.folder / "absent")
    assert json.loads(shell(tuned, BUILD / "api_client", tuned.db, "saxpy", 5000))["match"] == "exact"
    assert "absent" in tuned.error("tune", status=1)


def test_store_remembers_answers_within_limits_that_grow_with_it(hnstune):
    def remembered(size_count, turns):
        return int(shell(hnstune, BUILD / "repeat_client", hnstune.db, f"turns{turns}", size_count))

    for turns in (1, 100):
        spec = hnstune.write_own_spec(
            "kernel void ones(global int* out) { out[get_global_id(0)] = 1; }",
            Name=f"turns{turns}",
            Sizes={"n": 64, "m": 1},
            Arguments=[array("out", AccessType="WriteOnly")],
            ReferenceArguments=[expected("out", "1")],
            Launches=[{"For": "turn", "In": f"range({turns})", "KernelName": "ones", "Arguments": ["out"]}],
        )
        hnstune.run("tune", spec)
    assert [remembered(count, turns=1) for count in (16384, 16385)] == [16384, 0]
    assert [remembered(count, turns=100) for count in (327, 328)] == [327, 0]
    store = Store(hnstune)
    store.add(store.result("others", n, 1) for n in range(1, 1100))
    assert remembered(328, turns=100) == 328


def test_each_local_argument_and_scalar_is_exported(hnstune):
    source = "kernel void twice(local int* a, local short* b, int k, global int* o) { o[get_global_id(0)] = k; }"
    arguments = [
        {"Name": "a", "Type": "int", "MemoryType": "Local", "Size": "GROUP"},
        {"Name": "b", "Type": "short", "MemoryType": "Local", "Size": 7},
        {"Name": "k", "Type": "int", "MemoryType": "Scalar", "FillValue": "-n"},
        vector("o", "int", "WriteOnly"),
    ]
    hnstune.run("tune", "--spec", write_kernel(hnstune, source, arguments, {"GROUP": "[8]"}))
    (step,) = json.loads(exported(hnstune)[0].read_text())["results"][0]["launch"]["steps"]
    assert [(a.get("bytes"), a.get("value")) for a in step["arguments"]] == [
        (32, None),
        (14, None),
        (4, -4096),
        (None, None),
    ]
    hnstune.write(
        "use.c",
        "#define ARGUMENT(rest) HNSTUNE_TWICE_RESIDENT_STEP_0_ARGUMENT_##rest\n"
        "long global[] = HNSTUNE_TWICE_RESIDENT_STEP_0_GLOBAL;\n"
        "int main(void) { return ARGUMENT(1_BYTES) != 14 || ARGUMENT(2_VALUE) != -global[0]; }",
    )
    shell(hnstune, "cc", "-include", exported(hnstune, "--format", "header")[0], "use.c", "-o", "use")
    shell(hnstune, "./use")


@pytest.mark.parametrize(("real", "extensions"), [("float", []), ("double", ["cl_khr_fp64"])])
def test_plan_lists_the_extensions_that_its_configuration_needs(hnstune, real, extensions):
    body = """#if 0
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #endif
        #pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
        out[i] = (REAL)in[i] * 2; // or double"""
    (result,) = hnstune.json("tune", "--spec", hnstune.write_spec(body, {"REAL": [real]}))["results"]
    assert result["plan"]["extensions"] == ["cl_khr_byte_addressable_store", *extensions]


def test_winner_is_offered_only_at_sizes_that_its_checks_support(tuned):
    body = """if (i >= get_global_size(0) / STEP * STEP) return;
        for (int k = 0; k < (STEP > 1 ? 1 : 3000); ++k) ((global volatile int*)out)[i] = 2 * in[i];"""
    spec = tuned.write_spec(body, {"STEP": "[6, 1]"}, count=600, LocalSize={"X": 1})
    assert "only where n % 6 == 0" in tuned.run("tune", "--spec", spec).stderr
    exported(tuned)
    for size, step in [(6000, 6), (6002, 1)]:
        (answer,) = tuned.json("best", "--spec", spec, "--size", size)["results"]
        assert (answer["match"], answer["config"], {"n": 600} in answer["checked_sizes"]) == (
            "nearest_size",
            {"STEP": step},
            True,
        )
        assert json.loads(shell(tuned, BUILD / "api_client", "configs", "twice", size))["options"] == f"-DSTEP={step}"
    unknown = subprocess.run(
        [BUILD / "api_client", "configs", "twice", "length=5"],
        env=tuned.env,
        cwd=tuned.folder,
        capture_output=True,
        text=True,
    )
    assert (unknown.returncode, "length" in unknown.stdout) == (2, True)


def test_winner_that_a_tuning_finds_wrong_at_another_size_is_no_longer_offered_there(tuned):
    spec = tuned.write_spec("out[i] = 2 * in[i] + (get_global_size(0) == 1000);", {"GROUP": [1]}, count=64)
    tuned.run("tune", "--spec", spec)
    assert tuned.json("best", "--spec", spec, "--size", 1000)["results"][0]["match"] == "nearest_size"
    tuned.error("tune", "--spec", spec, "--size", 1000, status=4)
    assert tuned.json("best", "--spec", spec, "--size", 1000, status=4)["results"] == []
    assert tuned.json("best", "--spec", spec)["results"][0]["match"] == "exact"


def test_checks_at_other_sizes_that_ran_out_of_time_go_on_with_more(tuned):
    body = "while (get_global_size(0) < 4096 && ((global volatile const int*)in)[0] == 0) {} out[i] = 2 * in[i];"
    arguments = ("tune", "--spec", tuned.write_spec(body, {"GROUP": [8]}), "--timeout", 3.5, "--budget")
    log = tuned.run("--json", *arguments, 1)
    assert ("Time ran out" in log.stderr, "did not end" in log.stderr) == (True, True)
    assert json.loads(log.stdout)["results"][0]["sizes_cut_after"] == 3
    assert tuned.run(*arguments, 1).stderr.count("Time ran out") == 0
    (result,) = tuned.json(*arguments, 3.2)["results"]
    assert (result["reused"], result["sizes_cut_after"]) == (True, pytest.approx(3.2))


def test_undone_edit_brings_its_winner_back_to_the_library(tuned):
    for group in (4, 8, 4):
        tuned.run("tune", "--spec", tuned.write_spec("out[i] = 2 * in[i];", {"GROUP": [group]}))
        assert json.loads(shell(tuned, BUILD / "api_client", tuned.db, "twice", 4096))["local"] == group


def test_specs_of_one_name_never_answer_for_each_other(tuned):
    specs = []
    for group in (4, 8):
        spec = tuned.write_spec("out[i] = 2 * in[i];", {"GROUP": [group]})
        folder = tuned.folder / str(group)
        folder.mkdir()
        shutil.copy(tuned.folder / "twice.cl", folder)
        specs.append(shutil.copy(spec, folder))
        assert ("has the name twice too" in tuned.run("tune", "--spec", specs[-1]).stderr) == (group == 8)
    answers = [tuned.json("best", "--spec", spec) for spec in specs]
    assert [([r["config"] for r in a["results"]], a["stale"]) for a in answers] == [
        ([{"GROUP": g}], []) for g in (4, 8)
    ]
    assert len(tuned.json("best", "--kernel", "twice")["results"]) == 2
    exported(tuned)
    for store in (tuned.db, tuned.folder / "configs"):
        refusal = subprocess.run(
            [BUILD / "api_client", store, "twice", "4096"], env=tuned.env, capture_output=True, text=True
        )
        pinned = f"twice@{answers[0]['results'][0]['hash']}"
        assert (refusal.returncode, pinned in refusal.stdout) == (2, True)
        assert json.loads(shell(tuned, BUILD / "api_client", store, pinned, 4096))["local"] == 4
    assert tuned.json("tune", "--spec", tuned.write_good_spec(Name="own name"))["results"][0]["kernel"] == "own name"
