"""Stands in for the Slurm command that is its first argument, on the cluster in slurm.json. A job runs at once."""

import json
import os
import subprocess
import sys
from pathlib import Path

FILE = Path(os.environ["MOCK_SLURM"])
cluster = json.loads(FILE.read_text())
command, *arguments = sys.argv[1:]
options = dict(word[2:].split("=", 1) for word in arguments if word.startswith("--") and "=" in word)


def partitions_of(node):
    return [partition.rstrip("*") for partition, nodes in cluster["partitions"].items() if node in nodes]


def sinfo():
    for partition, nodes in cluster["partitions"].items():
        if "partition" not in options or partition.rstrip("*") in options["partition"].split(","):
            for node in nodes:
                print(node, partition, "down" if partition == "closed" else "up", cluster["states"].get(node, "idle"))


def run_on_node(job, node):
    if options["partition"] not in partitions_of(node) or options["partition"] == "forbidden":
        sys.exit("sbatch: error: Batch job submission failed")
    if node in cluster["drained_later"]:
        cluster["states"][node] = "draining"
    if node in cluster["states"] and cluster["states"][node] not in ("allocated", "idle~"):
        cluster["pending"].append(job)
        return
    with open(options["output"], "w") as log:
        subprocess.run(["bash", "-c", arguments[-1]], stdout=log, stderr=log)


def run_array(tasks):
    if tasks > min(cluster["MaxArraySize"], cluster["MaxJobCount"], cluster["user_limit"]):
        sys.exit("sbatch: error: Batch job submission failed")
    cluster["arrays"].append(tasks)
    script = sys.stdin.read()
    for task in range(tasks):
        subprocess.run(["bash", "-c", script], env={**os.environ, "SLURM_ARRAY_TASK_ID": str(task)})


if command == "sinfo":
    sinfo()
elif command == "scontrol":
    print(*(f"{name:24}= {cluster[name]}" for name in ("MaxArraySize", "MaxJobCount")), sep="\n")
elif command == "squeue":
    print("999999 PENDING PartitionDown", *(f"{job} PENDING Resources" for job in cluster["pending"]), sep="\n")
elif command == "scancel":
    cluster["pending"].remove(int(arguments[0]))
else:
    cluster["jobs"] += 1
    if "array" in options:
        run_array(int(options["array"].removeprefix("0-")) + 1)
    else:
        run_on_node(cluster["jobs"], options["nodelist"])
    print(f"{cluster['jobs']};cluster")
FILE.write_text(json.dumps(cluster))
