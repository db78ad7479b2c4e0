#!/usr/bin/env bash
# Starts a private Slurm of five nodes on loopback, runs the job scripts on it, and checks their results. Run it as root.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/install-packages.sh" slurmctld slurmd slurm-client munge
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
export HNSTUNE=${HNSTUNE:-$root/build/hnstune} SLURM_CONF=$work/slurm.conf HNSTUNE_DB=$work/fleet.db
cd "$work"

cat >"$SLURM_CONF" <<CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MaxArraySize=4
MaxJobCount=50
NodeName=node[0-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[16818-16822] CPUs=$(nproc)
PartitionName=main Nodes=node[0-1] Default=YES State=UP
PartitionName=extra Nodes=node[1-2] State=UP
PartitionName=spare Nodes=node[3-4] State=UP
CONF
mungekey --create --keyfile="$work/munge.key"
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --seed-file="$work/munge.seed" 2>munged.log &
daemons+=($!)
sleep 1
# The daemons listen on whatever the host's name resolves to, so in their own namespace the host is localhost.
for daemon in 'slurmctld -D' 'slurmd -D -N node'{0..4}; do
  unshare --uts sh -c "hostname localhost; exec $daemon" >>slurm.log 2>&1 &
  daemons+=($!)
done
all_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null | sort -u)" = idle ]; }
for _ in $(seq 60); do all_idle || sleep 1; done
all_idle || { cat munged.log slurm.log; exit 1; }

tune_fleet() { timeout 300 "$root/scripts/slurm/tune-fleet.sh" "$1" --kernel xor-weights --size n=100,k=20 --max-trials 3; }
tuned_on() { diff <(cd "$1.nodes" && printf '%s\n' *.db) <(printf '%s.db\n' "${@:2}"); }

# node1 is in two partitions and node2 outside the default one. node3 is drained, and node4 once its job waits.
scontrol update NodeName=node3 State=DRAIN Reason=trial
blocker=$(sbatch --parsable --partition=spare --nodelist=node4 --exclusive --wrap 'sleep 600')
until [ "$(squeue --noheader --jobs="$blocker" --format=%T)" = RUNNING ]; do sleep 1; done
tune_fleet fleet.db &
fleet=$!
until squeue --noheader --name=hnstune-tune --format=%n | grep -x node4 >/dev/null; do kill -0 $fleet && sleep 1 || exit 1; done
scontrol update NodeName=node4 State=DRAIN Reason=trial
wait $fleet
scancel "$blocker"
tuned_on fleet.db node0 node1 node2

scontrol update NodeName=node3 State=DOWN Reason=trial
SBATCH_PARTITION=spare,extra tune_fleet listed.db
tuned_on listed.db node1 node2

"$HNSTUNE" best --device all --kernel xor-weights
python3 -c 'import random; random.seed(1); [print(f"{random.getrandbits(100):0100b}") for _ in range(26)]' >code.txt
# There are more shards than fit in one array.
"$root/scripts/slurm/weights-array.sh" code.txt 9 parts --engine device >sharded.txt
"$HNSTUNE" weights code.txt --engine host | cmp - sharded.txt
name=$("$HNSTUNE" weights code.txt 2>&1 | grep '^\[')
"$root/scripts/slurm/distance-array.sh" code.txt 6 parts | grep -F "$name"
echo "The job scripts gave the right results."
