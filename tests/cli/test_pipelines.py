"""Specs with Launches: their steps, their scratch memory and their limits."""

import pytest
from applications import Client, ints
from conftest import array, expected, given

SOURCE = """
#define I get_global_id(0)
kernel void add(global const int* from, short amount, global int* to) { to[I] = from[I] + amount; }
kernel void times(global const int* from, float factor, global int* to) { to[I] = from[I] * factor; }
kernel void least(global const int* from, global int* to) { atomic_min(to, from[I]); }
#ifdef SEVEN
kernel void seven(global const int* from, ulong unused, global int* to) { to[I] = from[I] + 7; }
#endif
"""
ARGUMENTS = [given("a", "i"), array("b", Output=0), array("out", AccessType="WriteOnly")]


def launch(name, *arguments, **more):
    return {"KernelName": name, "Arguments": list(arguments), **more}


def pipeline(hnstune, steps, answer="i", parameters=None, **kernel):
    kernel = {"Arguments": ARGUMENTS, "ReferenceArguments": [expected("out", answer)], **kernel}
    return hnstune.write_own_spec(SOURCE, parameters, Launches=steps, **kernel)


def steps_of(result):
    return [step.get("entry", step["do"]) for step in result["launch"]["steps"]]


def test_loop_swaps_buffers_and_a_condition_copies_the_odd_turn_back(hnstune):
    turn = launch("add", "b if turn % 2 else out", "turn + 1", "out if turn % 2 else b", For="turn", In="range(TURNS)")
    steps = [{"Copy": "a", "To": "out"}, turn, {"When": "TURNS % 2", "Copy": "b", "To": "out"}]
    spec = pipeline(hnstune, steps, "i + 6", {"TURNS": [3, 2]})
    assert steps_of(hnstune.check(spec)) == ["copy", "add", "add", "add", "copy"]
    assert "out[0] is 3, not 6" in hnstune.check(spec, status=4, TURNS=2)


def test_while_runs_until_a_set_ends_it_and_numbers_take_the_kernels_types(hnstune):
    halve = [launch("times", "out", 2, "out"), {"Set": "left", "To": "left // 2"}]
    steps = [launch("add", "a", -1, "out"), {"Set": "left", "To": "n"}, {"While": "left > 8", "Launches": halve}]
    result = hnstune.check(pipeline(hnstune, steps, "(i - 1) * 8"))
    assert steps_of(result) == ["add", "times", "times", "times"]


def test_fill_and_copy_take_a_count(hnstune):
    steps = [
        launch("add", "a", 100, "out"),
        {"Fill": "out", "FillValue": "-n", "Count": 10},
        {"Copy": "a", "To": "out", "Count": 3},
    ]
    assert steps_of(hnstune.check(pipeline(hnstune, steps, "i if i < 3 else -n if i < 10 else i + 100"))) == [
        "add",
        "fill",
        "copy",
    ]


def test_offsets_place_a_fill_and_each_end_of_a_copy(hnstune):
    steps = [
        launch("add", "a", 100, "out"),
        {"Fill": "out", "FillValue": -1, "Offset": "n - 8", "Count": 8},
        {"For": "r", "In": [0, 1], "Copy": "a", "FromOffset": "AT + r", "To": "out", "ToOffset": "8 * r", "Count": 8},
        {"Copy": "out", "FromOffset": 1, "To": "out", "ToOffset": 16, "Count": 2},
        {"Fill": "out", "Offset": "n", "Count": "n % 8", "When": "n > 1"},
    ]
    answer = "20 + i // 8 + i % 8 if i < 16 else i + 5 if i < 18 else -1 if i >= n - 8 else i + 100"
    spec = pipeline(hnstune, steps, answer, {"AT": [20, 21]})
    placed = [step.get("offsets") for step in hnstune.check(spec)["launch"]["steps"]]
    assert placed == [None, [224, 0], [80, 0], [84, 32], [4, 64]]
    assert "out[0] is 21, not 20" in hnstune.check(spec, status=4, AT=21)
    assert "parameter AT" not in hnstune.run("bench", "--spec", spec, "--default", "--rounds", 0).stderr


def test_unwritten_scratch_in_a_result_is_not_blamed_on_its_access(hnstune):
    spec = pipeline(hnstune, [launch("add", "b", 0, "out")], Arguments=[*ARGUMENTS[:2], array("out")])
    assert "out[0] came from scratch" in hnstune.check(spec, status=4)


def test_scratch_is_sized_by_the_configuration_and_the_device_and_is_guarded(hnstune):
    scratch = array("b", Output=0, Size="n + SPARE * CL_DEVICE_MAX_COMPUTE_UNITS")
    steps = [launch("add", "a", 1, "b"), launch("add", "b", 1, "out")]
    spec = pipeline(
        hnstune,
        steps,
        "i + 2",
        {"SPARE": [3, -1]},
        Arguments=[ARGUMENTS[0], scratch, ARGUMENTS[2]],
        Sizes={"n": 1024},
    )
    units = hnstune.json("probe")["devices"][0]["properties"]["CL_DEVICE_MAX_COMPUTE_UNITS"]
    (made,) = [memory for memory in hnstune.check(spec)["launch"]["memory"] if memory["name"] == "b"]
    assert (made["access"], made["bytes"]) == ("scratch", 4 * (1024 + 3 * units))
    assert "is wrong" in hnstune.check(spec, status=4, SPARE=-1)


def test_run_that_counts_on_what_its_scratch_holds_is_wrong_unless_that_is_filled(hnstune):
    steps = [launch("add", "b", 5, "out")]
    assert "is wrong" in hnstune.check(pipeline(hnstune, steps, "5"), status=4)
    filled = [array("b", Output=0, FillValue=0), ARGUMENTS[2]]
    assert steps_of(hnstune.check(pipeline(hnstune, steps, "5", Arguments=filled))) == ["fill", "add"]


def test_minimum_that_starts_from_what_scratch_holds_is_wrong(hnstune):
    steps = [launch("add", "a", 5, "out"), launch("least", "out", "b"), {"Copy": "b", "To": "out", "Count": 1}]
    assert "out[0] is 0, not 5" in hnstune.check(pipeline(hnstune, steps, "i + 5"), status=4)
    assert hnstune.check(pipeline(hnstune, [{"Fill": "b", "FillValue": 999}, *steps], "i + 5"))


def test_scratch_of_a_single_launch_starts_as_zeros_that_no_application_supplies(hnstune):
    arguments = [ARGUMENTS[1], {"Name": "amount", "Type": "short", "FillValue": 5}, ARGUMENTS[2]]
    spec = pipeline(hnstune, None, "5", KernelName="add", Arguments=arguments)
    assert [memory.get("initial") for memory in hnstune.check(spec)["launch"]["memory"]] == [0, None]


def test_step_that_no_check_took_keeps_the_winner_from_its_sizes(tuned):
    steps = [
        {"Set": "never", "To": "GROUP > 8"},
        {"When": "never", "Fill": "out"},
        {"For": "turn", "In": "range(100)", "Copy": "a", "To": "out"},
        {"When": "GROUP > 8", "Launches": [{"When": "n > 5", "Fill": "out"}]},
        {"When": "n > 100000", "Fill": "out"},
    ]
    spec = pipeline(tuned, [launch("add", "a", 0, "out", LocalSize=1), *steps])
    assert "Launches[5]: no check took this step" in tuned.run("tune", spec).stderr
    assert tuned.json("best", "--spec", spec, "--size", 100000)["results"][0]["match"] == "nearest_size"
    assert tuned.run("best", "--spec", spec, "--size", 100001, status=4)
    assert Client.standalone(tuned).look_up("own", [100001]) == Client(tuned).look_up("own", [100001])


def test_scalar_is_set_everywhere_or_not_at_all(tuned):
    scalars = [{"Name": name, "Type": "short", "FillValue": 2} for name in ("value", "gain")]
    steps = [{"Fill": "out", "FillValue": 7}] + [launch("add", "out", x, "out") for x in ("value", "gain", "gain + 1")]
    tuned.run("tune", pipeline(tuned, steps, "14", Arguments=[*scalars, ARGUMENTS[2]], LocalSize=1))
    client = Client(tuned)
    assert client.run("own", 2, ["own.cl"], {"value": b"\5\0"}) == {"out": ints(17, 17)}
    assert "gain (fixed by the spec)" in client.error("own", 2, ["own.cl"], {"gain": b"\5\0"})


def test_changed_property_of_the_device_brings_a_new_search(tuned):
    spec = pipeline(tuned, [GOOD], parameters={"UNITS": "[CL_DEVICE_MAX_COMPUTE_UNITS]"}, LocalSize=1)
    for units, reused in ((2, False), (2, True), (1, False)):
        tuned.env.update(POCL_MAX_PTHREAD_COUNT=str(units), POCL_CPU_MAX_CU_COUNT=str(units))
        (result,) = tuned.json("tune", spec)["results"]
        assert (result["config"], result["reused"]) == ({"UNITS": units}, reused)


def test_parameters_choose_the_kernel_and_a_compiler_option(hnstune):
    spec = pipeline(
        hnstune,
        [launch("{WAY}", "a", 7, "out")],
        "i + 7",
        {"WAY": ["add", "seven", "times"], "OPTION": ["", "-DSEVEN"]},
        CompilerOptions=["{OPTION}"],
    )
    hnstune.run("tune", spec)
    trials = {tuple(t["config"][k] for k in ("WAY", "OPTION")): t["outcome"] for t in hnstune.json("trials")["trials"]}
    assert [trials["seven", "-DSEVEN"], trials["seven", ""], trials["times", ""]] == ["ok", "build_failed", "wrong"]


def test_reference_has_its_own_file_launches_and_data(hnstune):
    hnstune.write("other.cl", "kernel void gain(global const int* by, global int* to) { to[get_global_id(0)] += *by; }")
    reference = {
        "KernelFile": "other.cl",
        "GlobalSize": "n",
        "Arguments": [{"Name": "by", "Type": "int", "Size": 1, "FillValue": 2, "AccessType": "ReadOnly"}],
        "Launches": [{"Copy": "a", "To": "out"}, launch("gain", "by", "out", For="turn", In=[0, 1, 2])],
    }
    steps = [launch("add", "a", "AMOUNT", "out")]
    spec = pipeline(hnstune, steps, parameters={"AMOUNT": [6, 2]}, ReferenceKernel=reference, ReferenceArguments=[])
    assert "gain" in hnstune.check(spec)["checked"]
    assert "out[0] is 2, not 6" in hnstune.check(spec, status=4, AMOUNT=2)


def nested(depth):
    return [{"Launches": nested(depth - 1)}] if depth else [launch("add", "a", 0, "out")]


GOOD = launch("add", "a", 0, "out")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([launch("tims", "a", 0, "out")], "Launches[0].KernelName: the source has no kernel tims, but only add, times"),
        ([launch("add", "a", 0, "uot")], "did you mean 'out'?"),
        ([launch("add", "a", "a[0]", "out")], "Launches[0].Arguments[1]: the steps are laid out before any data"),
        ([launch("add", "a", "out")], "Launches[0]: add takes 3 arguments, but the spec gives 2"),
        ([launch("add", "a", "b", "out")], "[0].Arguments[1]: 'b' is a vector of int, but add takes a scalar short"),
        ([launch("add", 1, 0, "out")], "Arguments[0]: '1' is a number, but add takes a vector of int there"),
        ([launch("add", "a", 40000, "out")], "40000, which no short holds"),
        ([GOOD, {"Fill": "a"}], "Launches[1].Fill: expected a vector that is not ReadOnly"),
        ([GOOD, {"Copy": "a", "To": "out", "Count": "n + 1"}], "the elements 0 to 64 are taken of 'a', which has 64"),
        ([GOOD, {"Copy": "a", "To": "out", "ToOffset": 1, "Count": "n"}], "the elements 1 to 64 are taken of 'out'"),
        ([GOOD, {"Fill": "out", "Offset": -1, "Count": 1}], "the offset '-1' comes to -1"),
        ([GOOD, {"Fill": "out", "Offset": "n / 256", "Count": 1}], "the offset 'n / 256' comes to 0.25"),
        ([GOOD, {"Fill": "out", "Count": 1.5}], "the Count '1.5' comes to 1.5"),
        ([GOOD, {"Copy": "out", "To": "out"}], "the copy within 'out' overlap"),
        ([GOOD, {"Copy": "out", "To": "out", "ToOffset": 1, "Count": 2}], "the copy within 'out' overlap"),
        ([GOOD, {"Copy": "a", "To": "out", "Offset": 1}], "which takes To, Count, FromOffset and ToOffset"),
        ([GOOD, {"Fill": "out", "Offset": 1}], "Launches[1].Count is missing"),
        ([GOOD, {"Fill": "out", "ToOffset": 1, "Count": 1}], "ToOffset has no meaning in a step with Fill"),
        ([{**GOOD, "Offset": 1}], "Offset has no meaning in a launch"),
        ([{**GOOD, "Fill": "b"}], "KernelName has no meaning in a step with Fill"),
        ([{**GOOD, "For": "n", "In": [1]}], "Launches[0].For: expected a C name that no parameter, size"),
        ([{**GOOD, "Wehn": "False"}], "did you mean 'When'?"),
        ([GOOD, {"While": "True", "Launches": [GOOD]}], "Launches[1], the run goes beyond 65536 steps"),
        ([{**GOOD, "For": "turn", "In": "range(10**5)"}], "the loop has 100000 turns"),
        ([GOOD] * 1025, "1024 steps at most"),
        (nested(8), "nest 8 deep at most"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_steps_are_refused_with_their_path_and_nothing_is_stored(hnstune, steps, message):
    assert message in hnstune.error("tune", pipeline(hnstune, steps))
    assert hnstune.trial_count() == 0


def test_memory_beyond_the_device_is_refused_before_it_is_made(hnstune):
    message = hnstune.error("tune", pipeline(hnstune, [GOOD]), "--size", 32, "--size", 64, "--size", 2**40)
    assert "Arguments[0].Size: expected from 1 element to the device's" in message
    assert hnstune.trial_count() == 0


def test_mistyped_key_is_met_with_the_right_one(hnstune):
    spec = pipeline(hnstune, [GOOD], Arguments=[ARGUMENTS[0], array("out", AcessType="WriteOnly")])
    assert "did you mean 'AccessType'?" in hnstune.run("tune", spec, "--dry-run").stderr


def test_empty_space_names_the_condition_that_emptied_it(hnstune):
    spec = pipeline(hnstune, [GOOD], parameters={"A": [1, 2], "B": [1, 2]})
    spec.write_text(spec.read_text().replace('"Tuning', '"Conditions": ["A < 2", "A > B", "B < 9"], "Tuning'))
    message = hnstune.error("tune", spec, status=4)
    assert ("Conditions[1]" in message, "A > B" in message) == (True, True)


def test_default_or_setting_outside_the_space_names_its_condition(hnstune):
    spec = pipeline(hnstune, [GOOD], parameters={"A": [1, 2]})
    text = spec.read_text().replace('"Tuning', '"Conditions": ["A < 9", "A < 2"], "Tuning')
    spec.write_text(text.replace('"Values"', '"Default": 2, "Values"'))
    warning = hnstune.run("bench", "--spec", spec, "--default", "--rounds", 0).stderr
    assert "A=1 stands in for the Default at n=64, because the condition 'A < 2' does not hold" in warning
    assert "the condition 'A < 2' does not hold" in hnstune.check(spec, status=2, A=2)


@pytest.mark.parametrize(
    ("entries", "status", "message"),
    [
        (["out[0:n + 1]", 1], 4, "a slice ends at byte 260 of 'out', which has 256"),
        (["out[n:]", 1], 2, "the slice of 'out' comes to 0 bytes"),
        (["out[:m]", 1], 2, "Arguments[0]"),
        (["out", None], 2, "is null, but put takes a scalar"),
    ],
)
def test_a_slice_or_a_null_that_does_not_fit_is_named(hnstune, entries, status, message):
    source = "kernel void put(global int* out, long value) { out[get_global_id(0)] = value; }"
    launches = [{"KernelName": "put", "Arguments": entries}]
    spec = hnstune.write_own_spec(source, Arguments=[array("out")], Launches=launches)
    assert message in hnstune.check(spec, status=status)
