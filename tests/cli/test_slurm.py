"""The job scripts on a mock cluster. scripts/try-slurm.sh runs them on a real one."""

import json
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT

DATABASE = ROOT / "tests/fixtures/v1/winners/hnstune.db"
HAMMING_CODE = "1000011\n0100101\n0010110\n0001111\n"
CLUSTER = {
    "partitions": {"forbidden": ["c", "d"], "main*": ["a", "b"], "extra": ["b", "c"], "closed": ["e"]},
    "states": {},
    "drained_later": [],
    "MaxArraySize": 1001,
    "MaxJobCount": 10000,
    "user_limit": 10000,
    "jobs": 0,
    "pending": [],
    "arrays": [],
}
# Tuning is tested elsewhere. Here it leaves a database, or fails or dies on the nodes that FAILING and DYING name.
PROGRAM = f"""#!/bin/sh
[ "$1" = tune ] || exec '{BUILD}/hnstune' "$@"
case $5 in */"$FAILING".db) echo 'hnstune: There is no device.'; exit 3;; */"$DYING".db) kill -9 $$; esac
cp '{DATABASE}' "$5"
"""


def run_script(hnstune, name, *arguments, status=0, **changes):
    """Returns the finished script, and the cluster after it."""
    for command in ("sinfo", "sbatch", "squeue", "scancel", "scontrol"):
        mock = f"#!/bin/sh\nexec '{sys.executable}' -S '{ROOT}/tests/cli/mock_slurm.py' {command} \"$@\"\n"
        hnstune.write(command, mock).chmod(0o755)
    hnstune.write("program", PROGRAM).chmod(0o755)
    cluster = hnstune.write("slurm.json", json.dumps({**CLUSTER, **changes}))
    own = {"PATH": f"{hnstune.folder}:{hnstune.env['PATH']}", "HNSTUNE": "program", "MOCK_SLURM": str(cluster)}
    result = subprocess.run(
        [ROOT / "scripts/slurm" / name, *map(str, arguments)],
        env={**hnstune.env, **own},
        cwd=hnstune.folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == status, result.stderr
    return result, json.loads(cluster.read_text())


@pytest.mark.parametrize(
    ("partition", "changes", "tuned", "left_out"),
    [
        ("", {}, "abc", "de"),
        ("extra,closed", {"states": {"b": "allocated", "c": "idle~"}}, "bc", "e"),
        ("main,extra", {"states": {"a": "drained", "b": "idle*"}}, "c", "ab"),
        ("main,extra", {"states": {"a": "down"}, "drained_later": ["b"]}, "c", "ab"),
    ],
    ids=["several partitions", "a list of them", "drained or silent", "drained later"],
)
def test_fleet_is_tuned_once_on_each_node_that_takes_jobs(hnstune, partition, changes, tuned, left_out):
    hnstune.env["SBATCH_PARTITION"] = partition
    result, cluster = run_script(hnstune, "tune-fleet.sh", hnstune.db, **changes)
    assert sorted(file.stem for file in hnstune.folder.glob("test.db.nodes/*.db")) == list(tuned)
    assert sorted(line[0] for line in result.stderr.splitlines() if "is left out" in line) == list(left_out)
    assert (cluster["jobs"], cluster["pending"]) == (len(tuned) + len(cluster["drained_later"]), [])
    assert hnstune.trial_count() > 0


@pytest.mark.parametrize(("fate", "said"), [("FAILING", "a.log:hnstune: There is no"), ("DYING", "The job on a died")])
def test_failed_node_fails_the_run_but_the_others_are_merged(hnstune, fate, said):
    hnstune.env.update({"SBATCH_PARTITION": "main", fate: "a"})
    assert said in run_script(hnstune, "tune-fleet.sh", hnstune.db, status=1)[0].stderr
    assert hnstune.trial_count() > 0


def test_fleet_without_a_usable_node_says_so(hnstune):
    hnstune.env["SBATCH_PARTITION"] = "closed"
    assert "No node" in run_script(hnstune, "tune-fleet.sh", hnstune.db, status=1)[0].stderr


@pytest.mark.parametrize(
    ("limit", "arrays"),
    [({"MaxArraySize": 3}, [3, 3, 1]), ({"MaxJobCount": 8}, [4, 3]), ({"user_limit": 2}, [1, 1, 2, 1, 2])],
    ids=["MaxArraySize", "MaxJobCount", "user's limit"],
)
def test_shards_beyond_a_limit_run_in_several_arrays_and_resume(hnstune, limit, arrays):
    arguments = (hnstune.write("code.txt", HAMMING_CODE), 7, "my parts", "--engine", "host")
    whole = hnstune.run("weights", "code.txt", "--engine", "host").stdout
    result, cluster = run_script(hnstune, "weights-array.sh", *arguments, **limit)
    assert (result.stdout, cluster["arrays"]) == (whole, arrays)
    next(hnstune.folder.glob("my parts/*/5.shard")).unlink()
    result, cluster = run_script(hnstune, "weights-array.sh", *arguments, **limit)
    assert (result.stdout, cluster["arrays"]) == (whole, [1])


def test_distance_is_spread_the_same_way(hnstune):
    code = hnstune.write("code.txt", HAMMING_CODE)
    result, cluster = run_script(hnstune, "distance-array.sh", code, 3, "parts", "--engine", "host", MaxArraySize=2)
    assert ("[7, 4, 3]" in result.stdout, cluster["arrays"]) == (True, [2, 1])


@pytest.mark.parametrize(
    ("shards", "changes", "cause"),
    [("x", {}, "whole number"), (2, {"user_limit": 0}, "refuses"), (400_000, {}, "command line")],
)
def test_shards_that_cannot_run_are_refused_before_any_does(hnstune, shards, changes, cause):
    code = hnstune.write("code.txt", HAMMING_CODE)
    result, cluster = run_script(hnstune, "weights-array.sh", code, shards, "parts", status=1, **changes)
    assert (cause in result.stderr, cluster["arrays"]) == (True, [])
