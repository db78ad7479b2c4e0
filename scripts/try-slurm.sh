#!/usr/bin/env bash
# Starts a private one-node Slurm on loopback, runs the job scripts on it, and checks their results. Run it as root.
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
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node0 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=node0 Default=YES State=UP
CONF
mungekey --create --keyfile="$work/munge.key"
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --seed-file="$work/munge.seed" 2>munged.log &
daemons+=($!)
sleep 1
# The daemons listen on whatever the host's name resolves to, so in their own namespace the host is localhost.
for daemon in 'slurmctld -D' 'slurmd -D -N node0'; do
  unshare --uts sh -c "hostname localhost; exec $daemon" >>slurm.log 2>&1 &
  daemons+=($!)
done
for _ in $(seq 60); do [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ] || sleep 1; done
[ "$(sinfo --noheader --format=%T)" = idle ] || { cat munged.log slurm.log; exit 1; }

"$root/scripts/slurm/tune-fleet.sh" fleet.db --kernel xor-weights --size n=100,k=20 --max-trials 3
"$HNSTUNE" best --device all --kernel xor-weights
python3 -c 'import random; random.seed(1); [print(f"{random.getrandbits(100):0100b}") for _ in range(26)]' >code.txt
"$root/scripts/slurm/weights-array.sh" code.txt 3 parts --engine device >sharded.txt
"$HNSTUNE" weights code.txt --engine host | cmp - sharded.txt
name=$("$HNSTUNE" weights code.txt 2>&1 | grep '^\[')
"$root/scripts/slurm/distance-array.sh" code.txt 3 parts | grep -F "$name"
echo "The job scripts gave the right results."
