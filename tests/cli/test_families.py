"""Several sizes or specs in one tuning. What depends on timings is in the unit tests."""

from conftest import array, expected

SOURCE = "kernel void count(int error, global int* out) { out[get_global_id(0)] = get_global_id(0) + error; }"


def write_family(hnstune, *sizes, **kernel):
    """The way `small` is right below 20, and `large` above."""
    error = {"Name": "error", "Type": "int", "FillValue": "int((WAY == 'small') != (n < 20))"}
    return hnstune.write_own_spec(
        SOURCE,
        {"WAY": ["small", "large"]},
        KernelName="count",
        LocalSize=1,
        Sizes=[{"n": n} for n in sizes],
        Arguments=[error, array("out", AccessType="WriteOnly")],
        ReferenceArguments=[expected("out", "i")],
        **kernel,
    )


def test_winners_are_checked_at_each_others_sizes_and_the_fewest_are_named(hnstune):
    (family,) = hnstune.json("tune", write_family(hnstune, 8, 32, 16))["families"]
    assert {pick["config"]["WAY"]: pick["sizes"] for pick in family["fewest"]} == {
        "small": [{"n": 8}, {"n": 16}],
        "large": [{"n": 32}],
    }
    for size in family["sizes"]:
        (other,) = [rival for rival in size["rivals"] if rival["config"] != size["config"]]
        assert other["outcome"] == "wrong"

    grown = hnstune.json("tune", write_family(hnstune, 8, 32, 16, 64))["results"]
    assert [result["reused"] for result in grown] == [True, True, True, False]
    trials = hnstune.trial_count()
    assert "2 configurations keep every size within 5%" in hnstune.run("tune", "own.json").stdout
    assert hnstune.trial_count() == trials


def test_several_specs_and_repeated_sizes(hnstune):
    first = write_family(hnstune, 8, Name="first").rename(hnstune.folder / "first.json")
    tuned = hnstune.json("tune", "--size", 4, first, "--size", 6, write_family(hnstune, 8))
    assert [(result["kernel"], result["size"]["n"]) for result in tuned["results"]] == [
        ("first", 4),
        ("first", 6),
        ("own", 4),
        ("own", 6),
    ]
    assert [len(family["fewest"]) for family in tuned["families"]] == [1, 1]


def test_family_past_the_limit_is_refused_at_once(hnstune):
    assert "64" in hnstune.error("tune", write_family(hnstune, *range(1, 66)))
    assert hnstune.trial_count() == 0
