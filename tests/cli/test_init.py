"""The first spec that init writes."""

import json

import jsonschema
import pytest
from conftest import ROOT

SOURCE = """
#ifndef TILE
#define TILE 8
#endif
#define FIXED 3
typedef struct { float gain; int shift; } Knobs;

kernel void turn(int rows, int columns, Knobs knobs, global const float* in, global float* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  local float tile[TILE][TILE];
  tile[get_local_id(1)][get_local_id(0)] = x < columns && y < rows ? in[y * columns + x] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x < columns && y < rows) out[x * rows + y] = FIXED * knobs.gain * tile[get_local_id(1)][get_local_id(0)];
}

kernel void copy(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  for (int k = 0; k < REPEATS; ++k) write_imageui(out, at, read_imageui(in, sampler, at));
}
"""


def draft(hnstune, kernel, *options):
    made = hnstune.json("init", hnstune.write("two.cl", SOURCE), "--kernel", kernel, *options)
    spec = json.loads((hnstune.folder / made["spec"]).read_text())
    jsonschema.validate(spec, json.loads((ROOT / "docs/spec.schema.json").read_text()))
    assert made["runs"]
    values = {parameter["Name"]: parameter["Values"] for parameter in spec["ConfigurationSpace"]["TuningParameters"]}
    return "\n".join(made["guesses"]), values, spec["KernelSpecification"]


def test_signature_guards_and_macros_give_a_spec_that_runs(hnstune):
    guesses, values, kernel = draft(hnstune, "turn")
    assert (kernel["GlobalSize"], kernel["LocalSize"]) == ({"X": "columns", "Y": "rows"}, {"X": "TILE", "Y": "TILE"})
    assert values["TILE"] == "[4, 8, 16, 32]"
    knobs, source, out = kernel["Arguments"][2:]
    assert knobs["Type"] == [["gain", "float"], ["shift", "int32"]]
    assert (source["AccessType"], out["AccessType"]) == ("ReadOnly", "ReadWrite")
    assert all(word in guesses for word in ("Sizes:", "knobs is", "FIXED", "add a reference"))


def test_images_and_given_values(hnstune):
    _, values, kernel = draft(hnstune, "copy", "-D", "REPEATS=1,2", "-o", "mine.json")
    assert values["REPEATS"] == "[1, 2]"
    assert [argument["MemoryType"] for argument in kernel["Arguments"]] == ["Image", "Sampler", "Image"]
    before = (hnstune.folder / "mine.json").read_text()
    assert "--force" in hnstune.error("init", "two.cl", "--kernel", "turn", "-o", "mine.json")
    assert (hnstune.folder / "mine.json").read_text() == before


def test_switch_is_no_group_size_and_a_run_that_does_nothing_is_reported(hnstune):
    source = """kernel void idle(global int* out) {
    #if HUGE_GROUP == 0
    out[get_global_id(0)] += GROUP_SIZE * (STEPS / 4);
    #endif
    }"""
    result = hnstune.run("init", hnstune.write("idle.cl", source))
    assert "LocalSize: GROUP_SIZE." in result.stdout
    assert ("It runs" in result.stdout, "is what it held before" in result.stderr) == (False, True)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (SOURCE, (), "choose one with --kernel"),
        (SOURCE, ("--kernel", "trun"), "did you mean 'turn'?"),
        (SOURCE, ("-o", "two.cl", "--force"), "is the kernel file"),
        ("kernel void broken(global int* out) { out[0] = ; }", (), "expected expression"),
    ],
    ids=["several", "mistyped", "itself", "broken"],
)
def test_nothing_is_written_without_a_kernel(hnstune, source, options, message):
    assert message in hnstune.error("init", hnstune.write("two.cl", source), *options)
    assert (list(hnstune.folder.glob("*.json")), (hnstune.folder / "two.cl").read_text()) == ([], source)
