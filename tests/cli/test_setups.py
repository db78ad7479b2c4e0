"""Specs with KeepOtherSizes: other setups answer by name, but never for a spec that is read."""

import pytest
from conftest import array


def write(hnstune, group, count=64, **more):
    return hnstune.write_spec("out[i] = 2 * in[i];", {"GROUP": [group]}, count=count, KeepOtherSizes=True, **more)


def winners(hnstune, *selection, status=0):
    found = hnstune.json("best", *selection, status=status)["results"]
    return [(r["size"]["n"], r["scenario"], r["config"]["GROUP"]) for r in found if r["match"] == "exact"]


def test_spec_that_is_read_gets_only_its_own_winners(hnstune):
    hnstune.run("tune", write(hnstune, 4))
    spec = write(hnstune, 8)
    assert winners(hnstune, "--spec", spec, status=4) == []
    assert "No winner is stored" in hnstune.error("bench", "--spec", spec, status=4)
    assert [trial["stale"] for trial in hnstune.json("trials")["trials"]] == [True]
    hnstune.run("tune", write(hnstune, 8, count=128))
    verdicts = hnstune.json("verify", "--tolerance", 1000, status=1)["results"]
    assert sorted((found["size"]["n"], found["status"]) for found in verdicts) == [(64, "stale"), (128, "ok")]
    (hnstune.folder / spec).unlink()
    assert winners(hnstune) == [(64, "resident", 4), (128, "resident", 8)]


@pytest.mark.parametrize("sizes", [["n=64"], ["n=64", "n=32"]])
def test_later_setup_replaces_both_scenarios_until_the_earlier_is_tuned_again(hnstune, sizes):
    def tune(group, *flags, **more):
        spec = write(hnstune, group, **more)
        hnstune.run("tune", spec, *flags)
        (hnstune.folder / spec).unlink()
        return [found[1:] for found in winners(hnstune, "--size", "n=64")]

    both = [("resident", 4), ("roundtrip", 4)]
    assert tune(4, BufferFlags=["plain"]) == both
    assert tune(8) == [("resident", 8)]
    assert tune(4, *(f"--size={size}" for size in sizes), BufferFlags=["plain"]) == both


@pytest.mark.parametrize("key", ["KernelName", "kernelName"])
def test_pipeline_of_other_kernels_supersedes_every_size(hnstune, key):
    source = "kernel void one(global int* out) { out[get_global_id(0)] = 1; }"
    source += source.replace("one", "uno")
    for entry, count in (("one", 64), ("uno", 32)):
        steps = [{key: entry, "Arguments": ["out"]}]
        spec = hnstune.write_own_spec(
            source, Arguments=[array("out")], Launches=steps, Sizes={"n": count}, KeepOtherSizes=True
        )
        hnstune.run("tune", spec)
        (hnstune.folder / spec).unlink()
    assert winners(hnstune) == [(32, "resident", 8)]


def test_winner_that_another_setup_proves_wrong_keeps_to_its_checked_sizes(hnstune):
    def tune(count, values):
        body = "out[i] = FLAWED && get_global_size(0) == 5120 ? 0 : 2 * in[i];"
        spec = hnstune.write_spec(body, {"FLAWED": values}, count=count, KeepOtherSizes=True)
        hnstune.run("tune", spec)
        (hnstune.folder / spec).unlink()

    def flawed_at(count):
        return hnstune.json("best", "--size", f"n={count}")["results"][0]["config"]["FLAWED"]

    tune(64, [1])
    assert flawed_at(320) == 1
    tune(5120, [0, 1])
    assert [flawed_at(count) for count in (64, 320, 5120)] == [1, 0, 0]
    tune(64, [0])
    tune(5120, [1, 0])
    tune(64, [1])
    assert [flawed_at(count) for count in (64, 320)] == [1, 0]


def test_withdrawn_winner_is_offered_neither_as_the_default_nor_for_a_round_trip(hnstune):
    spec = write(hnstune, 4, BufferFlags=["plain"])
    hnstune.run("tune", spec)
    hnstune.run("tune", write(hnstune, 4, reference="3 * i"), status=4)
    (hnstune.folder / spec).unlink()
    for scenario in ("resident", "roundtrip"):
        assert hnstune.json("best", "--size", "n=64", "--scenario", scenario, status=4)["results"] == []


def test_withdrawal_outlasts_a_merge_with_a_winner_from_before_it(hnstune):
    for database in (hnstune.db, "other.db"):
        hnstune.run("tune", write(hnstune, 4), "--db", database)
    hnstune.run("tune", write(hnstune, 4, reference="3 * i"), status=4)
    spec = write(hnstune, 4)
    hnstune.run("merge", "other.db")
    assert winners(hnstune, "--spec", spec, status=4) == []
    hnstune.run("tune", spec, "--db", "other.db", "--force")
    hnstune.run("merge", "other.db")
    assert winners(hnstune, "--spec", spec) == [(64, "resident", 4)]


def test_fault_of_a_setup_without_a_macro_says_nothing_of_one_with_it(hnstune):
    body = "#ifdef MENDED\nout[i] = 2 * in[i];\n#endif"
    for parameters, status in (({"GROUP": [4], "MENDED": [1]}, 0), ({"GROUP": [4]}, 4)):
        spec = hnstune.write_spec(body, parameters, count=64, KeepOtherSizes=True)
        hnstune.run("tune", spec, status=status)
    (hnstune.folder / spec).unlink()
    assert winners(hnstune) == [(64, "resident", 4)]
