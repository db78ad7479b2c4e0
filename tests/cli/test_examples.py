"""The examples: their specs, a planted fault in each, and their applications."""

import json
import shutil

import jsonschema
import numpy as np
import pytest
from applications import Client
from conftest import BUILD, DATA, ROOT, Hnstune, needs_data, runtime
from test_delivery import shell

EXAMPLES = ROOT / "examples"
# A small size, a piece of the source, and a fault in its place.
CASES = {
    "reduction": ("n=5003", "i = count * WIDTH + id;", "i = count * WIDTH + id + 1;"),
    "sort": ("n=5003", "+ ranks[k]] = own[k];", "+ ranks[k]] = own[k] | (own[k] % 1000 == 0);"),
    "blur": ("width=37,height=23", "x + k - RADIUS, y)", "max(x + k - RADIUS, 1), y)"),
    "spmv": ("rows=203,length=5", "end = starts[row + 1];", "end = min(starts[row + 1], starts[row] + 9);"),
}


def inputs_of(name):
    random = np.random.default_rng(0)
    starts = np.arange(0, 5 * 204, 5, np.uint32)
    reals = {"values": random.random(starts[-1], np.float32), "x": random.random(203, np.float32)}
    return {
        "reduction": {"numbers": random.integers(-99, 99, 5003, np.int32)},
        "sort": {"keys": random.integers(0, 2**32, 5003, np.uint32)},
        "blur": {"image": random.integers(0, 256, 37 * 23 * 4, np.uint8)},
        "spmv": {"starts": starts, "columns": random.integers(0, 203, starts[-1], np.uint32), **reals},
    }[name]


@pytest.fixture(scope="module")
def tuned_examples(tmp_path_factory, tuned_once):
    hnstune = Hnstune(tmp_path_factory.mktemp("examples"))
    hnstune.use_runtimes(runtime("pocl"))
    shutil.copy(tuned_once, hnstune.db)
    for name, (size, *_) in CASES.items():
        assert not hnstune.run("tune", EXAMPLES / name / f"{name}.json", "--size", size, "--max-trials", 1).stderr
    return hnstune


def copy_of(hnstune, name):
    return shutil.copytree(EXAMPLES / name, hnstune.folder / name) / f"{name}.json"


@pytest.mark.parametrize("name", CASES)
def test_planted_fault_is_caught(hnstune, name):
    size, right, wrong = CASES[name]
    spec = copy_of(hnstune, name)
    source = spec.with_suffix(".cl")
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    assert " is wrong: " in hnstune.check(spec, "--size", size, status=4)


@pytest.mark.parametrize("name", CASES)
def test_application_gets_the_very_bytes_that_the_tuner_does(tuned_examples, name):
    hnstune, size, inputs = tuned_examples, CASES[name][0], inputs_of(name)
    path = copy_of(hnstune, name)
    outputs = Client(hnstune).run(name, size, [path.with_suffix(".cl")], {k: v.tobytes() for k, v in inputs.items()})

    spec = json.loads(path.read_text())
    kernel = spec["KernelSpecification"]
    for argument in kernel["Arguments"]:
        if argument["Name"] in inputs:
            argument.pop("Range", None)
            argument.update(FillType="BinaryRaw", DataSource=f"../data/{argument['Name']}.in")
        if argument["Name"] in outputs:
            argument["Check"] = {"Absolute": 0}
    references = [{"TargetName": key, "DataSource": f"../data/{key}.out"} for key in outputs]
    kernel.update(ReferenceKernel=None, CheckSizes=[], ReferenceArguments=references)
    path.write_text(json.dumps(spec))
    assert hnstune.check(path, "--size", size)["checked"] == "the spec's reference arguments, within 0"


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="no build tree to install from")
def test_installed_library_builds_applications_that_agree_with_the_host(tuned_examples):
    tuned = tuned_examples
    tuned.run("export")
    shell(tuned, "cmake", "--install", BUILD, "--prefix", "prefix")
    shell(tuned, "cmake", "-S", EXAMPLES / "apps", "-B", "apps", f"-DCMAKE_PREFIX_PATH={tuned.folder}/prefix")
    shell(tuned, "cmake", "--build", "apps", "--target", *CASES)
    said = [shell(tuned, f"apps/{name}", "configs", EXAMPLES / name / f"{name}.cl") for name in CASES]
    assert said == ["right\n"] * 4


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*/*.json")), ids=lambda path: path.name)
def test_spec_passes_the_schema_and_a_mistyped_key_does_not(spec):
    validator = jsonschema.Draft7Validator(json.loads((ROOT / "docs/spec.schema.json").read_text()))
    validator.validate(json.loads(spec.read_text()))
    assert not validator.is_valid(json.loads(spec.read_text().replace('"Size"', '"Sise"')))


@needs_data("schemas")
def test_first_example_passes_the_schema_of_t1():
    files = (EXAMPLES / "first/saxpy.json", DATA / "schemas/t1-input.json")
    jsonschema.validate(*(json.loads(file.read_text()) for file in files))
