import json

import numpy as np
import pytest
from conftest import DATA, ROOT, needs_data

GEMM = ROOT / "examples/gemm/gemm.json"


def vector(name, kind, access, **more):
    return {"Name": name, "Type": kind, "MemoryType": "Vector", "Size": "n", "AccessType": access, **more}


def test_gemm_example_is_large_and_matches_its_reference_kernel(hnstune):
    assert hnstune.json("tune", "--spec", GEMM, "--dry-run")["configurations"] > 1000
    (result,) = hnstune.json("tune", "--spec", GEMM, "--size", 128, "--max-trials", 4)["results"]
    assert (result["kernel"], result["unit"], result["operations"], result["trials"]) == (
        "gemm",
        "FLOP",
        2 * 128**3,
        {"ok": 4},
    )
    assert "plain_gemm" in result["checked"]


def test_editing_source_header_or_data_makes_results_stale(hnstune):
    hnstune.write("factor.h", "#pragma once\n#define FACTOR 2\n")
    np.save(hnstune.folder / "in.npy", np.arange(4096, dtype=np.int32))
    arguments = [
        vector("in", "int", "ReadOnly", FillType="Npy", DataSource="in.npy"),
        vector("out", "int", "WriteOnly"),
    ]
    spec = hnstune.write_spec(
        '#include "factor.h"\nout[i] = FACTOR * in[i];', {"GROUP": "[8]"}, reference=None, Arguments=arguments
    )
    hnstune.run("tune", "--spec", spec)
    for name, tail in [("twice.cl", b"\n// edited"), ("factor.h", b"\n// edited"), ("in.npy", b"\1\0\0\0")]:
        before = (hnstune.folder / name).read_bytes()
        hnstune.write(name, before[:-4] + tail if name == "in.npy" else before + tail)
        for selection in (("--spec", spec), ("--kernel", "twice")):
            answer = hnstune.json("best", *selection, status=4)
            assert (answer["results"][0]["match"], len(answer["stale"])) == ("default", 1)
        hnstune.error("export", status=4)
        assert hnstune.json("verify", status=1)["results"][0]["status"] == "stale"
        hnstune.write(name, before)
    assert hnstune.json("best", "--spec", spec)["results"][0]["match"] == "exact"
    (file,) = hnstune.json("export")["files"]
    spec.write_text("{")
    assert "count as stale" in hnstune.error("export", status=4)
    assert json.loads((hnstune.folder / file).read_text())["results"] == []


@pytest.mark.parametrize("text", ["{\u201cBudget\u201d: 1}".encode(), "{}".encode("utf-16")], ids=["curly", "UTF-16"])
def test_spec_from_a_word_processor_is_refused_with_the_cause(hnstune, text):
    message = hnstune.error("tune", "--spec", hnstune.write("odd.json", text))
    assert (message.isascii(), "UTF-8, with straight quotes" in message) == (True, True)


def test_one_huge_value_does_not_excuse_the_others(hnstune):
    reference = [{"Name": "r", "TargetName": "o", "FillType": "Generator", "DataSource": "1e30 if i == 0 else i"}]
    spec = hnstune.write_good_spec(Arguments=[vector("o", "float", "WriteOnly")], ReferenceArguments=reference)
    hnstune.write("twice.cl", "kernel void twice(global float* o) { o[get_global_id(0)] = 1e30f * !get_global_id(0); }")
    assert "2 wrong" in hnstune.error("tune", "--spec", spec, status=4)


def test_without_a_reference_everything_says_that_the_check_is_weaker(hnstune):
    spec = hnstune.write_spec("out[i] = in[i] + (MODE == 2);", {"MODE": "[0, 1, 2]"}, reference=None)
    assert "2 ok, 1 wrong" in hnstune.run("tune", "--spec", spec).stdout
    for command in (("best",), ("trials",), ("bench", "--spec", spec), ("verify", "--tolerance", 1000)):
        assert "weaker" in hnstune.run(*command).stdout
    for command in [("export", "--format", name) for name in ("json", "header", "flags", "t4")] + [("report",)]:
        assert "weaker" in (hnstune.folder / hnstune.run(*command).stdout.strip()).read_text()


def test_in_place_long_vectors_local_memory_and_buffer_flags(hnstune):
    arguments = [
        vector("x", "long2", "ReadWrite", FillType="Generator", DataSource="2**62 + i"),
        {"Name": "scratch", "Type": "long2", "MemoryType": "Local", "Size": "GROUP"},
        {"Name": "step", "Type": "int64", "MemoryType": "Scalar", "FillValue": 5},
    ]
    reference = [{"Name": "r", "TargetName": "x", "FillType": "Generator", "DataSource": "2**62 + i + 5"}]
    spec = hnstune.write_spec(
        "", {"GROUP": "[8]", "OFF": "[0, 1]"}, Arguments=arguments, ReferenceArguments=reference, BufferFlags=True
    )
    hnstune.write(
        "twice.cl",
        """kernel void twice(global long2* x, local long2* scratch, long step) {
        scratch[get_local_id(0)] = x[get_global_id(0)] + step + OFF;
        x[get_global_id(0)] = scratch[get_local_id(0)]; }""",
    )
    resident, roundtrip = hnstune.json("tune", "--spec", spec)["results"]
    assert (resident["trials"], roundtrip["trials"]) == ({"ok": 1, "wrong": 1}, {"ok": 6})
    assert resident["launch"]["local_bytes"] >= 128


@pytest.mark.parametrize(
    ("check", "wrong"),
    [
        ({}, 2),
        ({"ValidationThreshold": 0.6}, 1),
        ({"ValidationMethod": "AbsoluteDifference", "ValidationThreshold": 0.6}, 2),
        ({"ValidationMethod": "SideBySideRelativeComparison", "ValidationThreshold": 0.06}, 1),
    ],
)
def test_float_tolerances_and_nan(hnstune, check, wrong):
    reference = [{"Name": "r", "TargetName": "out", "FillType": "Constant", "FillValue": 10, **check}]
    spec = hnstune.write_spec(
        "", {"MODE": "[0, 1, 2]"}, Arguments=[vector("out", "float", "WriteOnly")], ReferenceArguments=reference
    )
    hnstune.write(
        "twice.cl",
        "kernel void twice(global float* o) { o[get_global_id(0)] = MODE == 2 ? NAN : 10.00001f + MODE * 0.5f; }",
    )
    assert hnstune.json("tune", "--spec", spec)["results"][0]["trials"]["wrong"] == wrong


@pytest.mark.parametrize(
    "launch",
    [
        {"GlobalSizeType": "CUDA", "GlobalSize": {"X": "n // GROUP"}},
        {"GlobalSize": {"X": "1"}, "ProblemSize": ["n"], "GridDivX": ["GROUP"]},
    ],
)
def test_both_dialects_size_a_launch(hnstune, launch):
    assert hnstune.json("tune", "--spec", hnstune.write_good_spec(**launch))["results"][0]["launch"]["global"] == [4096]


def test_too_much_local_memory_is_a_failed_launch(hnstune):
    body = "local int big[SIZE]; big[i % 8] = 2 * in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = big[i % 8];"
    (result,) = hnstune.json("tune", "--spec", hnstune.write_spec(body, {"SIZE": "[64, 2**24]"}))["results"]
    assert result["trials"] in ({"ok": 1, "launch_failed": 1}, {"ok": 1, "build_failed": 1})
    assert result["launch"]["local_bytes"] >= 32


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"GlobalSize": {"X": "n // TYPO"}}, "$.KernelSpecification.GlobalSize.X: the name 'TYPO'"),
        ({"Arguments": [vector("x", "quad", "WriteOnly")]}, "$.KernelSpecification.Arguments[0].Type: expected a type"),
        ({"KernelName": None}, "$.KernelSpecification.KernelName is missing"),
        ({"KernelFile": "gone.cl"}, "KernelFile: expected a file"),
        ({"Language": "CUDA"}, "not OpenCL"),
        ({"Notes": "x" * 2**20}, "limit"),
        ({"Notes": json.loads("[" * 50 + "]" * 50)}, "nests deeper"),
    ],
)
def test_errors_name_the_path(hnstune, change, named):
    assert named in hnstune.error("tune", "--spec", hnstune.write_good_spec(**change))


def test_values_cannot_escape_their_build_option(hnstune):
    assert "Values" in hnstune.error("tune", "--dry-run", "--spec", hnstune.write_spec("", {"A": ['1" -DB="2']}))
    spec = hnstune.write_spec("#ifndef EVIL\nout[i] = 2 * in[i];\n#endif", {"A": ["1 -DEVIL"]})
    assert hnstune.json("tune", "--spec", spec)["results"][0]["trials"] == {"ok": 1}


def test_ignored_keys_are_warned_of(hnstune):
    assert (
        "$.KernelSpecification.Stream is ignored"
        in hnstune.run("tune", "--dry-run", "--spec", hnstune.write_good_spec(Stream=1)).stderr
    )


@pytest.mark.parametrize(
    ("again", "warning"),
    [
        ("AccessType", "$.KernelSpecification.Arguments[1].AccessType is given twice"),
        ("accesstype", "$.KernelSpecification.Arguments[1].accesstype is ignored, since it is given in another"),
    ],
)
def test_key_that_is_given_twice_is_warned_of(hnstune, again, warning):
    spec = hnstune.write_good_spec(Sizes={"n": 64, "N": 1})
    assert hnstune.run("tune", "--dry-run", spec).stderr == ""
    spec.write_text(spec.read_text().replace('"WriteOnly"', f'"WriteOnly", "{again}": "ReadWrite"'))
    (said,) = hnstune.run("tune", "--dry-run", spec).stderr.splitlines()
    assert warning in said


def test_replay_reads_an_exported_search(hnstune):
    hnstune.run("tune", "--spec", hnstune.write_spec("out[i] = 2 * in[i] + (GROUP == 2);", {"GROUP": "[1, 2, 4, 8]"}))
    (file,) = hnstune.json("export", "--format", "t4")["files"]
    hnstune.use_runtimes()
    assert hnstune.json("replay", file, "--strategy", "exhaustive")["fraction_of_optimum"] == 1
    assert hnstune.json("replay", file, "--prior", file, "--max-trials", 1)["fraction_of_optimum"] == 1
    assert "T4" in hnstune.error("replay", hnstune.write("bad.json", "{}"))


def test_replay_ranks_times_of_one_clock_only(hnstune):
    rows = [
        {"configuration": {"a": a}, "invalidity": "correct", "times": {"runtimes": [time]}, "clock": clock}
        for a, (time, clock) in enumerate([(1, "events"), (5, "host"), (4, "host")])
    ]
    mixed = hnstune.write("mixed.json", json.dumps({"results": rows}))
    assert set(hnstune.json("replay", mixed, "--max-trials", 1, "--repeats", 20)["fractions"]) <= {0.8, 1}


@needs_data("t1")
def test_published_spaces_are_counted_without_a_device(hnstune):
    hnstune.use_runtimes()
    counts = {
        "CoulombSum2dScript": 14784,
        "CoulombSum3d": 210,
        "KernelTuningCudaScript": 4,
        "convolution_milo": 4362,
        "gemm_milo": 116928,
        "hotspot_milo": 82984,
        "TRIAD-CAFF": 4320,
        "Reduction-CAFF": 72,
        "FFT-CAFF": 806215680000,
    }
    assert {
        name: hnstune.json("tune", "--dry-run", "--spec", DATA / f"t1/{name}.json")["configurations"] for name in counts
    } == counts


@needs_data("spaces")
def test_cache_and_t4_of_one_space_replay_alike(hnstune):
    fractions = [
        hnstune.json("replay", DATA / f"spaces/convolution_A100{kind}.json.gz", "--max-trials", 20)["fractions"]
        for kind in ("", "_T4")
    ]
    assert fractions[0] == fractions[1]
