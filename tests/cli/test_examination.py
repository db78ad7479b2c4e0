"""A spec is held against its kernel, and its reference is examined, before any candidate."""

import pytest
from conftest import runtime
from test_spec import vector

GROUPS = {"GROUP": "[4, 8]"}
TWICE = "out[i] = 2 * in[i];"
PLAIN = {"KernelName": "plain", "KernelFile": "plain.cl", "GlobalSize": {"X": "n"}}


def write_reference(hnstune, body):
    hnstune.write(
        "plain.cl",
        f"kernel void plain(global const int* in, global int* out) {{ size_t i = get_global_id(0); {body} }}",
    )


def write_kernel(hnstune, source, arguments, parameters=GROUPS, **kernel):
    spec = hnstune.write_spec("", parameters, reference=None, Arguments=arguments, **kernel)
    hnstune.write("twice.cl", source)
    return spec


def trials_of(hnstune, spec):
    return hnstune.json("tune", "--spec", spec)["results"][0]["trials"]


def scalar(kind, value=3):
    return {"Name": "given", "Type": kind, "MemoryType": "Scalar", "FillValue": value}


@pytest.mark.parametrize(
    "given",
    [
        {"x": scalar("int32")},
        {"x": scalar("double")},
        {"x": vector("given", "float", "ReadOnly")},
        {"y": vector("given", "int32", "ReadOnly")},
        {"z": scalar("double")},  # As wide as the typedef, so that the driver would take it.
    ],
)
def test_argument_of_another_kind_or_type_is_refused_by_name(hnstune, given):
    source = """typedef long index;
        kernel void twice(float x, global const float* y, index z, global float* o) {
          o[get_global_id(0)] = x + *y + z; }"""
    right = {
        "x": {**scalar("float"), "Name": "x"},
        "y": vector("y", "float", "ReadOnly"),
        "z": {**scalar("int64"), "Name": "z"},
    }
    spec = write_kernel(hnstune, source, [*{**right, **given}.values(), vector("o", "float", "WriteOnly")])
    assert "'given'" in hnstune.error("tune", "--spec", spec)
    assert hnstune.trial_count() == 0


def test_required_work_group_must_be_the_specs(hnstune):
    source = (
        "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void twice(global int* o) { o[get_global_id(0)] = 1; }"
    )
    output = [vector("o", "int", "WriteOnly")]
    assert "reqd_work_group_size" in hnstune.error(
        "tune", "--spec", write_kernel(hnstune, source, output, LocalSize=None)
    )
    assert trials_of(hnstune, write_kernel(hnstune, source, output)) == {"ok": 1, "launch_failed": 1}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("out[i << 44] = 0;", "died"),
        ("while (((global volatile const int*)in)[0] == 0) out[i] = 0;", "did not end"),
        ("if (i > 0) out[i] = 2 * in[i];", "out[0] was not written"),
        ("out[i] += 1;", "second run"),
        ("out[i + 1] = 0;", "past the end"),
    ],
)
def test_faulty_reference_is_one_error_and_no_candidates_fault(hnstune, body, cause):
    hnstune.use_runtimes(runtime("pocl"))  # An endless kernel could wedge a GPU that drives a display.
    write_reference(hnstune, body)
    spec = hnstune.write_good_spec(reference=None, ReferenceKernel=PLAIN)
    error = hnstune.error("tune", "--spec", spec, "--timeout", 1.5 if "while" in body else 20, status=4)
    assert ("the reference kernel plain" in error, cause in error, hnstune.trial_count()) == (True, True, 0)


def test_default_that_leaves_bytes_unwritten_is_no_reference(hnstune):
    source = "kernel void twice(global uchar* o) { if (get_global_id(0) != 9) o[get_global_id(0)] = 1; }"
    error = hnstune.error(
        "tune", "--spec", write_kernel(hnstune, source, [vector("o", "uchar", "WriteOnly")]), status=4
    )
    assert "default configuration" in error


@pytest.mark.parametrize(("value", "warning"), [("INFINITY", "infinite in 4096"), ("0", "all zeros")])
def test_expected_output_that_proves_little_earns_a_warning(hnstune, value, warning):
    source = f"kernel void twice(global float* o) {{ o[get_global_id(0)] = {value}; }}"
    spec = write_kernel(hnstune, source, [vector("o", "float", "WriteOnly")])
    assert warning in hnstune.run("bench", "--spec", spec, "--default", "--rounds", 0).stderr


def test_reference_gets_its_parameters_and_the_specs_way_to_count_groups(hnstune):
    write_reference(hnstune, "out[get_group_id(0) * GROUP + get_local_id(0)] = 2 * in[i];")
    sizes = {"GlobalSize": {"X": "n // GROUP"}, "LocalSize": {"X": "GROUP"}}
    spec = hnstune.write_good_spec(reference=None, GlobalSizeType="CUDA", ReferenceKernel={**PLAIN, **sizes}, **sizes)
    assert trials_of(hnstune, spec) == {"ok": 2}


def test_default_that_does_not_build_is_only_a_candidate(hnstune):
    spec = hnstune.write_spec(f"#if MODE == 0\n#error no\n#endif\n{TWICE}", {"MODE": "[0, 1]"}, reference=None)
    (result,) = hnstune.json("tune", "--spec", spec)["results"]
    assert (result["trials"], "MODE=1" in result["checked"]) == ({"ok": 1, "build_failed": 1}, True)


def test_source_that_never_builds_ends_the_search_with_the_compilers_message(hnstune):
    spec = hnstune.write_spec("out[typo] = A;", {"A": "range(50)"})
    assert "typo" in hnstune.error("tune", "--spec", spec, status=4)
    assert hnstune.trial_count() == 10


def test_wrong_candidates_and_idle_parameters_earn_warnings(hnstune):
    body = "#define FIXED 1\nout[i] = 2 * in[i] + WRONG; // TYPO"
    spec = hnstune.write_spec(body, {"WRONG": "[0, 1]", "TYPO": "[0, 1]", "FIXED": "[1, 2]"})
    log = hnstune.run("tune", "--spec", spec, "--strategy", "exhaustive", "--max-trials", 5).stderr
    for warning in ("1 of 5 candidates for twice gave a wrong result", "TYPO is in no source", "FIXED never reaches"):
        assert warning in log


def test_defines_and_implied_macros_reach_the_kernel_as_they_are(hnstune):
    body = """#if kernel_tuner && YES
        out[i] = (TYPE)(in[i] * (1 / HALF + 1 / TWO - 0.5f)) + grid_size_x * block_size_x - get_global_size(0);
        #endif"""
    defines = {"TYPE": "'int'", "HALF": 0.5, "TWO": 2.0, "YES": True}
    spec = hnstune.write_spec(body, {"GROUP": "[8]"}, count=64, Defines=defines, GlobalSize=None, ProblemSize="n")
    assert trials_of(hnstune, spec) == {"ok": 1}


def test_header_that_a_macro_names_is_found_and_watched(hnstune):
    (hnstune.folder / "my headers").mkdir()
    hnstune.write("my headers/factor.h", "#define FACTOR 2\n")
    body = '#define HEADER "factor.h"\n#include HEADER\nout[i] = FACTOR * in[i];'
    spec = hnstune.write_spec(body, {"GROUP": "[8]"}, CompilerOptions=['-I "my headers"'])
    assert trials_of(hnstune, spec) == {"ok": 1}
    hnstune.write("my headers/factor.h", "#define FACTOR 3\n")
    hnstune.error("best", "--spec", spec, status=4)


def test_integer_argument_never_loses_its_fraction(hnstune):
    source = "kernel void twice(int given, global int* o) { o[get_global_id(0)] = given * PARTS; }"
    arguments = [scalar("int", "n / PARTS"), vector("o", "int", "WriteOnly")]
    log = hnstune.run("tune", "--spec", write_kernel(hnstune, source, arguments, {"PARTS": "[3, 2]"}), "--details")
    assert ("PARTS=3 are left out" in log.stderr, "1 ok (the whole space)" in log.stdout) == (True, True)
    assert "'given'" in hnstune.error("tune", "--spec", write_kernel(hnstune, source, arguments, {"PARTS": "[3, 5]"}))


def test_size_named_like_the_index_is_refused_only_where_that_is_ambiguous(hnstune):
    source = "kernel void twice(int given, global int* o) { o[get_global_id(0)] = given; }"
    sized = {"Sizes": {"n": 64, "i": 7}}

    def spec(expected):
        reference = [{"Name": "r", "TargetName": "o", "FillType": "Generator", "DataSource": expected}]
        arguments = [scalar("int", "i"), vector("o", "int", "WriteOnly")]
        return write_kernel(hnstune, source, arguments, ReferenceArguments=reference, **sized)

    assert trials_of(hnstune, spec("7")) == {"ok": 2}
    assert "rename" in hnstune.error("tune", "--spec", spec("i"))


def test_zeros_do_not_tighten_the_tolerance_of_the_rest(hnstune):
    source = """kernel void twice(global float* o) {
        const int i = get_global_id(0);
        o[i] = i == 1 ? 1e-6f + ERROR : i % 512 == 2 ? i : 0; }"""
    spec = write_kernel(hnstune, source, [vector("o", "float", "WriteOnly")], {"ERROR": "[0, 0.001, 1]"})
    assert trials_of(hnstune, spec) == {"ok": 2, "wrong": 1}


def test_few_peaks_do_not_excuse_a_flat_ground(hnstune):
    source = "kernel void twice(global float* o) { const int i = get_global_id(0); o[i] = i < 2 ? 1e6f + i : GROUND; }"
    spec = write_kernel(hnstune, source, [vector("o", "float", "WriteOnly")], {"GROUND": "[1, -7]"})
    assert trials_of(hnstune, spec) == {"ok": 1, "wrong": 1}


def test_compilers_quotation_of_the_source_is_no_full_disk(hnstune):
    body = f"#if GROUP == 8\n#error No space left on device\n#endif\n{TWICE}"
    assert trials_of(hnstune, hnstune.write_spec(body, GROUPS)) == {"ok": 1, "build_failed": 1}


def test_header_that_a_parameter_names_in_a_subfolder_is_built_and_watched(hnstune):
    (hnstune.folder / "impl").mkdir()
    for group in (4, 8):
        hnstune.write(f"impl/{group}.h", TWICE)
    spec = hnstune.write_spec("#define TEXT(x) #x\n#define NAME(x) TEXT(impl/x.h)\n#include NAME(GROUP)", GROUPS)
    assert trials_of(hnstune, spec) == {"ok": 2}
    hnstune.write("impl/8.h", "out[i] = 0;")
    assert hnstune.json("best", "--spec", spec, status=4)["stale"]


def test_variable_named_like_an_implicit_macro_is_left_alone(hnstune):
    body = "const float grid_size_x = 2; struct { ushort block_size_x; } s = {1}; out[i] = grid_size_x * in[i];"
    spec = hnstune.write_spec(body, GROUPS, ProblemSize=["n"], GridDivX=["GROUP"])
    assert trials_of(hnstune, spec) == {"ok": 2}


def test_check_size_binds_only_what_can_be_launched_there(hnstune):
    body = "for (int k = i * W; k < (i + 1) * W; ++k) out[k] = 2 * in[k];"
    spec = hnstune.write_spec(body, {"W": [4]}, GlobalSize={"X": "n / W"}, LocalSize={"X": 1}, CheckSizes=[1001])
    assert trials_of(hnstune, spec) == {"ok": 1}


@pytest.mark.parametrize("clock", ["events", "host"])
def test_every_timed_launch_starts_from_the_specs_data(hnstune, clock):
    """A launch that saw another's data would crash."""
    hnstune.use_fake("intel", fault="zero_times" if clock == "host" else "none")
    source = "kernel void twice(global int* o) { o[get_global_id(0) + ((size_t)o[get_global_id(0)] << 44)] = 1; }"
    (result,) = hnstune.json("tune", "--spec", write_kernel(hnstune, source, [vector("o", "int", "ReadWrite")]))[
        "results"
    ]
    assert (result["trials"], result["clock"]) == ({"ok": 2}, clock)


def test_control_characters_never_reach_the_terminal(hnstune):
    spec = hnstune.write_good_spec(Operations="n", Unit="\x1b[2J", **{"Odd\x07": 1})
    for command in ("tune", "best"):
        log = hnstune.run(command, "--spec", spec)
        assert "\\u001b[2J" in log.stdout
        assert not {"\x1b", "\x07"} & set(log.stdout + log.stderr)
