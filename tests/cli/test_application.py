"""Whole plans on an application's own queue and memory, through the library and through the standalone header."""

import json
import random
import shutil
import struct
import subprocess
import urllib.request

import pytest
from applications import STIR, STRICT, Client, ints, pipeline_result, write_pipeline, write_spec
from conftest import BUILD, ROOT, Hnstune, runtime

SOURCES = ("tally.cl", "stir.cl")
SHIFT = """kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to, float2 by) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (all(at < get_image_dim(to)))
    write_imagef(to, at, read_imagef(from, sampler, (convert_float2(at) + by) / convert_float2(get_image_dim(to))));
}
"""
FEW_LINES = """#include <hnstune/hnstune.hpp>
#include <iostream>
int main() {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  float numbers[3] = {1, 2, 3};
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, nullptr);
  cl_mem y = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, nullptr);
  std::string source;
  std::getline(std::cin, source, '\\0');
  const hnstune::Settings tuned = hnstune::Store("test.db").lookup(device, "saxpy", "3");
  hnstune::Run(tuned, queue, {source}).set("x", x).set("y", y).set("a", 10.F).enqueue();
  clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof numbers, numbers, 0, nullptr, nullptr);
  std::cout << numbers[2] << ' ' << hnstune::tuned_for(tuned, source + ";");
  try {
    hnstune::Run(tuned, queue, {source + ";"});
  } catch (const hnstune::Failure& failure) {
    std::cout << ' ' << (failure.status == HNSTUNE_OTHER_SOURCE);
  }
}
"""


def write_picture(hnstune):
    image = {"MemoryType": "Image", "Type": "uchar4", "Normalized": True, "Size": ["w", "h"]}
    launch = {"KernelName": "shift", "GlobalSize": ["w", "h"], "LocalSize": ["GROUP", 1]}
    return write_spec(
        hnstune,
        "picture",
        {"GROUP": [2]},
        KernelFile=hnstune.write("shift.cl", SHIFT).name,
        Sizes={"w": 12, "h": 9},
        Arguments=[
            {"Name": "picture", **image, "AccessType": "ReadOnly", "FillType": "Random"},
            {"Name": "between", **image, "Output": 0},
            {"Name": "shifted", **image, "AccessType": "WriteOnly"},
            {"Name": "wrap", "MemoryType": "Sampler", "Filter": "Nearest", "Addressing": "Repeat", "Normalized": True},
            {"Name": "by", "Type": "float2", "FillValue": [1.5, 2.5]},
        ],
        Launches=[
            {**launch, "Arguments": ["picture", "wrap", "between", "by"]},
            {"Copy": "between", "To": "shifted"},
        ],
    )


def write_parts(hnstune):
    source = "kernel void parts(global int* to, global int* no) { int i = get_global_id(0); to[i] = no ? 0 : 1 + i; }"
    return write_spec(
        hnstune,
        "parts",
        {"GROUP": [2]},
        KernelFile=hnstune.write("parts.cl", source).name,
        Sizes={"n": 4},
        Arguments=[{"Name": "data", "Type": "int32", "Size": "256 + 3 * n"}],
        Launches=[
            {"KernelName": "parts", "Arguments": ["data[256:]", None], "GlobalSize": "n", "GlobalOffset": "2 * n"}
        ],
    )


def write_layers(hnstune):
    source = """kernel void layers(read_only image2d_array_t from, read_only image1d_buffer_t line, global uint* to) {
      to[get_global_id(0)] = read_imageui(from, (int4)(1, 0, get_global_id(0), 0)).x;
      if (get_global_id(0) > 999) to[0] = read_imageui(line, 0).x;
    }"""
    image = {"MemoryType": "Image", "Type": "uint32x4"}
    return write_spec(
        hnstune,
        "layers",
        {"GROUP": [1]},
        KernelFile=hnstune.write("layers.cl", source).name,
        Sizes={"n": 3},
        Arguments=[
            {"Name": "stack", **image, "ImageType": "image2d_array_t", "Size": [2, 1, "n"], "FillType": "Random"},
            {"Name": "line", **image, "ImageType": "image1d_buffer_t", "Size": ["2 * n"], "Output": 0},
            {"Name": "again", **image, "ImageType": "image2d_array_t", "Size": [2, 1, "n"], "Output": 0},
            {"Name": "out", "Type": "uint32", "Size": "n", "AccessType": "WriteOnly"},
        ],
        Launches=[
            {"Copy": "stack", "To": "again"},
            {"KernelName": "layers", "Arguments": ["again", "line", "out"], "GlobalSize": "n"},
        ],
    )


@pytest.fixture(scope="module")
def shipped(tmp_path_factory, tuned_once):
    hnstune = Hnstune(tmp_path_factory.mktemp("shipped"))
    hnstune.use_runtimes(runtime("pocl"))
    shutil.copy(tuned_once, hnstune.db)
    hnstune.run("tune", write_pipeline(hnstune), write_picture(hnstune), write_parts(hnstune), write_layers(hnstune))
    return hnstune


@pytest.fixture(scope="module")
def units(shipped):
    (file,) = shipped.json("export")["files"]
    return json.loads((shipped.folder / file).read_text())["device"]["compute_units"]


@pytest.fixture(scope="module", params=["library", "header"])
def client(request, shipped):
    return Client(shipped) if request.param == "library" else Client.standalone(shipped)


@pytest.mark.parametrize(("n", "match"), [(30, "exact"), (1, "nearest_size"), (57, "nearest_size")])
def test_pipeline_gives_its_result_at_any_checked_size(client, units, n, match):
    data = random.Random(n).choices(range(100), k=n)
    assert client.run("pipeline", n, SOURCES, {"data": ints(*data)}) == pipeline_result(data, units)
    assert client.said.startswith(match)


def test_a_slice_a_null_pointer_and_a_global_offset_reach_the_kernel(client):
    got = client.run("parts", 4, ["parts.cl"], {"data": ints(*[0] * 268)})
    assert got == {"data": ints(*[0] * 264, 9, 10, 11, 12)}


def test_image_arrays_and_image_buffers_are_taken_and_made(client):
    assert client.run("layers", 3, ["layers.cl"], {"stack": ints(*range(24))})["out"] == ints(4, 12, 20)


def test_exports_tell_the_slice_and_the_global_offset(shipped):
    launch = shipped.json("best", "--kernel", "parts")["results"][0]["launch"]
    assert launch["global_offset"] == launch["steps"][0]["global_offset"] == [8]
    assert launch["steps"][0]["arguments"][0]["slice"] == {"offset": 1024, "bytes": 48}
    (file,) = shipped.json("export", "--format", "header", "--kernel", "parts")["files"]
    header = (shipped.folder / file).read_text()
    assert "_GLOBAL_OFFSET_X 8\n" in header and "_ARGUMENT_0_OFFSET 1024\n" in header


def test_exported_file_runs_like_the_database(shipped, units):
    got = Client(shipped, store="configs").run("pipeline", 5, SOURCES, {"data": ints(*range(5))})
    assert got == pipeline_result(range(5), units)


def test_installed_library_runs_a_plan_in_a_few_lines_of_cpp(shipped):
    program = shipped.folder / "few_lines"
    flags = ["-std=c++11", "-DCL_TARGET_OPENCL_VERSION=120", *STRICT, f"-I{ROOT}/api/include"]
    linking = [BUILD / "libhnstune.so.1", "-lOpenCL", f"-Wl,-rpath,{BUILD}"]
    subprocess.run(["c++", *flags, shipped.write("few_lines.cpp", FEW_LINES), *linking, "-o", program], check=True)
    assert Client(shipped, program).call(feed=(ROOT / "examples/first/saxpy.cl").read_text()) == "33 0 1"


def test_steps_and_runs_keep_their_order_on_an_out_of_order_queue(client, units):
    data = range(57)
    for _ in range(3):
        expected = pipeline_result(data, units)
        data = struct.unpack("57i", expected["data"])
    assert client.run("pipeline", 57, SOURCES, {"data": ints(*range(57))}, out_of_order=1, runs=3) == expected


def test_struct_of_the_application_replaces_that_of_the_plan(client, units):
    got = client.run("pipeline", 9, SOURCES, {"data": ints(*range(9)), "rule": struct.pack("bi", 4, -5)})
    assert got == pipeline_result(range(9), units, shift=4, factor=-5)


def test_rest_of_a_longer_buffer_is_left_alone(client, units):
    got = client.run("pipeline", 9, SOURCES, {"data": ints(*range(9), -1), "totals": ints(*[-1] * 5)})
    assert got == {name: contents + ints(-1) for name, contents in pipeline_result(range(9), units).items()}


@pytest.mark.parametrize(("w", "h"), [(12, 9), (5, 4)])
def test_images_go_through_a_sampler_and_a_scratch_image(client, w, h):
    pixels = [random.Random(i).randbytes(4) for i in range(w * h)]
    shifted = b"".join(pixels[(y + 2) % h * w + (x + 1) % w] for y in range(h) for x in range(w))
    assert client.run("picture", f"w={w},h={h}", ["shift.cl"], {"picture": b"".join(pixels)}) == {"shifted": shifted}


def test_built_in_kernel_needs_no_source_and_gets_its_initial_words(client):
    def numbers(values):
        return b"".join(struct.pack("4f", value % 1000, value // 1000, 0, 0) for value in values)

    inputs = {"a": numbers(range(990, 1022)), "b": numbers([7] * 32), "first_bad": ints(0)}
    assert client.run("hns-add", 32, [], inputs) == {"out": numbers(range(997, 1029)), "first_bad": ints(-1)}


def test_application_is_told_of_another_source(client):
    client.hnstune.write("edited.cl", STIR.replace("+ turn", "- turn"))
    said = client.error("pipeline", 30, ["edited.cl", "tally.cl"], {}, status=6)
    assert "edited.cl: 0\ntuned for tally.cl: 1\n" in said
    assert "a text of stir.cl that is not among the sources" in said
    assert "pass the text of its file" in client.error("pipeline", 30, [], {})
    client.run("hns-add", 32, [ROOT / "kernels/common.cl"], {})
    assert "common.cl: 0" in client.said


def test_line_ends_and_a_byte_order_mark_make_no_other_source(client, units):
    client.hnstune.write("windows.cl", "\ufeff" + STIR.replace("\n", "\r\n"))
    assert client.run("pipeline", 2, ["windows.cl", "tally.cl"], {"data": ints(5, 6)}) == pipeline_result([5, 6], units)


@pytest.mark.parametrize(
    ("inputs", "settings", "complaint"),
    [
        ({}, {"leave_unset": "totals"}, "'totals' was never set"),
        ({"data": bytes(116)}, {}, "'data' has 116 bytes, but the settings are for 120"),
        ({"rule": bytes(5)}, {}, "'rule' takes 8 bytes, not 5"),
        ({"rules": bytes(8)}, {}, "There is no buffer, image or scalar 'rules'"),
    ],
)
def test_missing_or_unfit_argument_is_refused_by_its_name(client, inputs, settings, complaint):
    assert complaint in client.error("pipeline", 30, SOURCES, inputs, **settings)


def test_image_of_another_size_is_refused(client):
    assert "The image 'picture' has 6" in client.error("picture", "", ["shift.cl"], {"picture": bytes(4 * 6 * 9)})


def test_failed_build_shows_the_log(client):
    assert "'nonsense'" in client.error("pipeline", 30, SOURCES, {}, options="-Dfactor=factor[nonsense]", status=1)


def test_steps_tell_an_application_where_a_part_lies(shipped):
    client = Client(shipped)
    client.run("pipeline", 30, SOURCES, {"data": ints(*range(30))})
    assert "8 bytes at 4 and 0\n4 bytes at 116 and 12\n" in client.said


def test_size_that_the_conditions_exclude_gets_no_plan(client):
    assert "known to be safe" in client.error("pipeline", 1001, SOURCES, {}, status=4)


def test_device_properties_in_rules_pass_through_every_command(shipped, units):
    jsonschema = pytest.importorskip("jsonschema")
    (best,) = shipped.json("best", "--kernel", "pipeline", "--size", 11)["results"]
    assert {"name": "spare", "access": "scratch", "bytes": 4 * (11 + units)} in best["launch"]["memory"]
    shipped.run("verify", "--kernel", "pipeline", "--tolerance", 1000)
    shipped.run("bench", "--spec", "pipeline.json")
    assert "pipeline" in (shipped.folder / shipped.run("report").stdout.strip()).read_text()
    texts = {}
    for form in ("json", "header", "flags", "t4", "standalone"):
        texts[form] = (shipped.folder / shipped.json("export", "--format", form)["files"][0]).read_text()
    jsonschema.validate(json.loads(texts["json"]), json.loads((ROOT / "docs/export.schema.json").read_text()))
    assert f"HNSTUNE_PIPELINE_RESIDENT_STEP_8_ARGUMENT_2_VALUE ({units})" in texts["header"]
    assert "HNSTUNE_PIPELINE_RESIDENT_STEP_4_OFFSETS {116, 12}" in texts["header"]
    assert "HNSTUNE_PIPELINE_RESIDENT_GLOBAL := 32" in texts["flags"]

    server = shipped.start("serve", "--port", 0, "--json")
    try:
        url = json.loads(server.stdout.readline())["url"] + "v1/best?kernel=pipeline&size=11"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            assert json.load(response)["results"][0]["launch"] == best["launch"]
    finally:
        server.terminate()
        server.communicate()
