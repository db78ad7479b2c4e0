"""How outputs are compared. One program serves all, since its fault is an argument."""

import re

import pytest
from conftest import array, expected

SOURCE = """
#define I get_global_id(0)
kernel void partial(int fault, global int* out) {
  out[I] = 0;
  for (int k = I; k < 64 - fault; k += get_global_size(0)) out[I] += k;
}
kernel void evens(int fault, global int* found, global int* out) {
  if (I % 2 == 0 && I != 2 * fault - 2) out[atomic_inc(found)] = fault < 0 && I == 4 ? 6 : I;
}
kernel void roots(int fault, global float* out) {
  out[I] = fault == 2 && I == 9 ? NAN : fault == 3 && I == 0 ? 0 : sqrt(I - 2.0f) * (fault == 1 ? 1.01f : 1);
}
"""
FAULT = {"Name": "fault", "Type": "int", "FillValue": "FAULT"}


def spec_for(hnstune, name, *arguments, parameters=None, **kernel):
    parameters = {"FAULT": [0, 1, 2, 3, -1], **(parameters or {})}
    return hnstune.write_own_spec(SOURCE, parameters, KernelName=name, Arguments=[FAULT, *arguments], **kernel)


@pytest.mark.parametrize(("size", "check"), [("PARTS", {}), ("n", {"Count": "PARTS"})])
def test_sum_compares_partial_results_of_any_number(hnstune, size, check):
    out = array("out", Size=size, AccessType="WriteOnly", Check={"Compare": "sum", **check})
    reference = [expected("out", "i", Size="n")]
    spec = spec_for(
        hnstune, "partial", out, parameters={"PARTS": [1, 8]}, GlobalSize="PARTS", ReferenceArguments=reference
    )
    assert "by its sum" in hnstune.check(spec, PARTS=8)["checked"]
    assert "the sum of out is 1953, not 2016" in hnstune.check(spec, status=4, PARTS=8, FAULT=1)


@pytest.mark.parametrize("references", [[], [expected("found", "n // 2"), expected("out", "n - 2 - 2 * i")]])
def test_appended_output_is_compared_in_any_order_up_to_its_count(hnstune, references):
    out = array("out", AccessType="WriteOnly", Check={"Compare": "unordered", "Count": "found[0]"})
    spec = spec_for(hnstune, "evens", array("found", Size=1), out, ReferenceArguments=references)
    assert hnstune.check(spec)["weak_check"] == (not references)
    assert "found[0] is 31, not 32" in hnstune.check(spec, status=4, FAULT=1)
    assert "sorted(out)[2] is 6, not 4" in hnstune.check(spec, status=4, FAULT=-1)


def roots(hnstune, **check):
    return spec_for(hnstune, "roots", array("out", "float", AccessType="WriteOnly", Check=check))


def test_nan_passes_only_where_it_is_expected_and_allowed(hnstune):
    assert '"EqualNaN": true' in hnstune.check(roots(hnstune), status=4)
    spec = roots(hnstune, EqualNaN=True)
    assert hnstune.check(spec)["weak_check"]
    assert "out[9] is nan" in hnstune.check(spec, status=4, FAULT=2)
    assert "out[0] is 0, not" in hnstune.check(spec, status=4, FAULT=3)


def test_check_that_a_wrong_kernel_would_pass_earns_a_warning(hnstune):
    def warning(spec):
        return hnstune.run("bench", "--spec", spec, "--default", "--rounds", 0).stderr

    assert "sums to NaN" in warning(roots(hnstune, EqualNaN=True, Compare="sum"))
    out = array("out", FillType="Generator", DataSource="n - 1 - i", Check={"Compare": "unordered"})
    assert "a kernel that does nothing passes" in warning(spec_for(hnstune, "partial", out))


def test_tolerance_follows_the_size(hnstune):
    spec = roots(hnstune, EqualNaN=True, Relative="n / 3000")
    assert hnstune.check(spec, FAULT=1)["checked"].endswith("within a relative 0.0213333")
    assert "out[3] is 1.01, not 1" in hnstune.check(spec, "--size", 16, status=4, FAULT=1)


def test_mismatch_tells_of_every_output(hnstune):
    source = """kernel void three(global float* near, global float* right, global float* far) {
      near[get_global_id(0)] = 1.001f, right[get_global_id(0)] = 1, far[get_global_id(0)] = 2;
    }"""
    arguments = [array(name, "float", AccessType="WriteOnly") for name in ("near", "right", "far")]
    references = [expected(each["Name"], "1") for each in arguments]
    spec = hnstune.write_own_spec(source, KernelName="three", Arguments=arguments, ReferenceArguments=references)
    assert re.findall(r"(\w+)\[0\] is", hnstune.check(spec, status=4)) == ["near", "far"]


def test_mismatch_names_the_tolerance_that_would_have_passed(hnstune):
    message = hnstune.check(roots(hnstune, EqualNaN=True), status=4, FAULT=1)
    assert "out[3] is 1.01, not 1 (61 of 64 differ" in message
    for kind, amount in re.search(r"(Absolute) (\S+) or (Relative) (\S+)", message).group(1, 2), ("Relative", 0.011):
        assert f"{kind} {amount}" in message
        assert hnstune.check(roots(hnstune, EqualNaN=True, **{kind: float(amount)}), FAULT=1)
        assert hnstune.check(roots(hnstune, EqualNaN=True, **{kind: 0.9 * float(amount)}), status=4, FAULT=1)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"Compare": "none"}, "a kernel without output cannot be checked"),
        ({"Compare": "summ"}, "Check.Compare: expected"),
        ({"Absolut": 1}, "did you mean 'Absolute'?"),
        ({"Absolute": -1}, "Check.Absolute: expected"),
        ({"Relative": "1 - n"}, "Check.Relative: expected a finite number from 0, not -63"),
        ({"Absolute": "FAULT"}, "Check.Absolute: expected a tolerance that depends on the sizes alone"),
        ({"Absolute": "out[0]"}, "Check.Absolute: expected a tolerance that depends on the sizes alone"),
    ],
)
def test_bad_check_is_refused(hnstune, check, message):
    assert message in hnstune.check(roots(hnstune, **check), status=2)


@pytest.mark.parametrize(("access", "beyond"), [("ReadOnly", 1), ("ReadWrite", 3)])
def test_tolerance_hides_no_read_past_the_end(hnstune, access, beyond):
    source = """kernel void total(int count, global float* in, global float* out) {
      float sum = 0;
      for (int i = 0; i < count; ++i) sum += in[i];
      out[get_global_id(0)] = sum;
    }"""
    arguments = [
        {"Name": "count", "Type": "int", "FillValue": "n + BEYOND"},
        array("in", "float", AccessType=access, FillValue=1000),
        array("out", "float", AccessType="WriteOnly"),
    ]
    kernel = {"KernelName": "total", "Arguments": arguments, "ReferenceArguments": [expected("out", "1000 * n")]}
    spec = hnstune.write_own_spec(source, {"BEYOND": [0, beyond]}, **kernel)
    assert "not 64000" in hnstune.check(spec, BEYOND=beyond, status=4)
    hnstune.check(spec)
