"""The data that a spec makes: ranges, generators, files, structs, images and samplers."""

import numpy as np
import pytest
from conftest import array, expected, given

OUT = array("out", AccessType="WriteOnly")
SOURCE = """
#define I get_global_id(0)
typedef struct { char tag; float2 at; struct { short a, b; } inner; int more[2]; } Thing;
kernel void copy(global const int* in, global int* out) { out[I] = in[I]; }
kernel void gather(global const int* starts, global const int* items, global int* out) {
  out[I] = 0;
  for (int k = starts[I]; k < starts[I + 1]; ++k) out[I] += items[k];
}
kernel void things(Thing one, global const Thing* in, global Thing* out) {
  Thing t = in[I];
  t.at += one.at;
  t.inner.b += one.more[1];
  out[I] = t;
}
"""
THING = [["tag", "char"], ["at", "float2"], ["inner", [["a", "short"], ["b", "short"]]], ["more", "int", 2]]


def copying(hnstune, source, answer, **kernel):
    return hnstune.write_own_spec(
        SOURCE, KernelName="copy", Arguments=[source, OUT], ReferenceArguments=[answer], **kernel
    )


def test_signed_range_has_both_ends_and_sorted_puts_them_in_order(hnstune):
    drawn = array("in_", AccessType="ReadOnly", Range=[-3, 2], Sorted=True)
    answer = expected("out", "-3 if i == 0 else 2 if i == n - 1 else max(in_[i - 1], in_[i])")
    assert hnstune.check(copying(hnstune, drawn, answer), "--size", 1000)["checked"].endswith("exactly")


def test_data_and_sizes_depend_on_earlier_arguments(hnstune):
    arguments = [
        given("starts", "0 if i == 0 else starts[i - 1] + 1 + int(3 * random())", Size="n + 1"),
        array("items", AccessType="ReadOnly", Size="starts[n]", Range=[-9, 9]),
        OUT,
    ]
    answer = expected("out", "sum(items[starts[i]:starts[i + 1]])")
    spec = hnstune.write_own_spec(SOURCE, KernelName="gather", Arguments=arguments, ReferenceArguments=[answer])
    assert not hnstune.check(spec)["weak_check"]
    spec = hnstune.write_own_spec(SOURCE, KernelName="gather", Arguments=arguments[::-1])
    assert "'starts' comes later" in hnstune.check(spec, status=2)


def test_each_size_has_its_own_data_file(hnstune):
    for count in (16, 32):
        np.save(hnstune.folder / f"in-{count}.npy", np.arange(count, dtype=np.int32) + count)
    source = {"Name": "in_", "Type": "int", "AccessType": "ReadOnly", "FillType": "Npy", "DataSource": "in-{n}.npy"}
    spec = copying(hnstune, source, expected("out", "i + n"), Sizes=[{"n": 16}, {"n": 32}])
    assert [result["trials"] for result in hnstune.json("tune", spec)["results"]] == [{"ok": 1}] * 2
    assert "there is no file" in hnstune.error("tune", spec, "--size", 8)
    np.save(hnstune.folder / "in-32.npy", np.arange(32, dtype=np.int32))
    assert hnstune.json("best", "--spec", spec, status=4)["stale"]


def things(hnstune, kind):
    arguments = [
        {"Name": "one", "Type": kind, "FillValue": [0, [0.5, -2], 0, [0, "n"]]},
        given("in_", ["i", ["i", "2 * i"], [1, "-i"], [3, 4]], kind),
        array("out", kind, AccessType="WriteOnly"),
    ]
    answer = expected("out", ["i", ["i + 0.5", "2 * i - 2"], [1, "in_[i][4] + n"], [3, 4]])
    return hnstune.write_own_spec(SOURCE, KernelName="things", Arguments=arguments, ReferenceArguments=[answer])


def test_structs_are_laid_out_as_the_compiler_does_and_compared_by_member(hnstune):
    spec = things(hnstune, THING)
    assert {memory["bytes"] for memory in hnstune.check(spec)["launch"]["memory"]} == {64 * 32}
    spec.write_text(spec.read_text().replace("[4] + n", "[4] + n + (i == 5)"))
    assert "out[5].inner.b is 59, not 60" in hnstune.check(spec, status=4)


def test_struct_that_differs_from_the_kernels_is_refused(hnstune):
    spec = things(hnstune, [THING[0], ["at", "float", 2], *THING[2:]])
    assert "has at at byte 4, but Thing has it at byte 8" in hnstune.check(spec, status=2)


IMAGES = """
#define AT (int2)(get_global_id(0), get_global_id(1))
kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  write_imagef(out, AT, read_imagef(in, sampler, convert_float2(AT) + (float2)(1, 0.5f)));
}
"""


def shifting(hnstune, sampler, answer, **source):
    image = {"MemoryType": "Image", "Size": ["n", 3]}
    arguments = [
        {**given("in_", "i % n + 1", "uchar", Normalized=True, **image), **source},
        {"Name": "sampler", "MemoryType": "Sampler", **sampler},
        array("out", "float", AccessType="WriteOnly", Check={"Absolute": 1e-4}, **image),
    ]
    return hnstune.write_own_spec(
        IMAGES,
        KernelName="shift",
        GlobalSize=["n", 3],
        Arguments=arguments,
        ReferenceArguments=[expected("out", f"({answer}) / 255")],
    )


@pytest.mark.parametrize(
    ("sampler", "answer"),
    [
        ({"Addressing": "ClampToEdge"}, "min(i % n + 2, n)"),
        ({"Addressing": "Clamp"}, "(i % n + 2) % (n + 1)"),
        ({"Addressing": "ClampToEdge", "Filter": "Linear"}, "min(i % n + 1.5, n)"),
    ],
)
def test_images_are_read_through_the_specs_sampler(hnstune, sampler, answer):
    assert hnstune.check(shifting(hnstune, sampler, answer))["checked"].endswith("within 0.0001")


@pytest.mark.parametrize(
    ("sampler", "source", "message"),
    [
        ({"Addressing": "Repeat"}, {}, 'Arguments[1].Addressing: expected "Normalized": true'),
        ({}, {"Type": "float"}, "Arguments[0].Type: expected integers of 8 or 16 bits"),
        ({}, {"Size": ["n", 3, 2]}, "is an image3d_t, but shift takes an image2d_t"),
        ({}, {"Size": [2**20, 1]}, "CL_DEVICE_IMAGE2D_MAX_WIDTH"),
    ],
)
def test_bad_image_or_sampler_is_named(hnstune, sampler, source, message):
    status = 4 if "CL_DEVICE" in message else 2
    assert message in hnstune.check(shifting(hnstune, sampler, "0", **source), status=status)
