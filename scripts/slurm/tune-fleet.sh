#!/usr/bin/env bash
# Tunes on every node that is up, and merges the results: tune-fleet.sh DATABASE [options of hnstune tune]
#
# DATABASE and HNSTUNE (default: the one on the PATH) must be on a file system that the nodes share. sbatch takes its
# usual variables, such as SBATCH_GRES. SBATCH_PARTITION, which may be a list, limits the nodes to those partitions'.
set -euo pipefail
database=$(realpath -m "${1:?give the database to merge into}")
shift
hnstune=$(realpath "$(command -v "${HNSTUNE:-hnstune}")")
parts=$database.nodes
mkdir -p "$parts"

# The signs that may follow are those of power saving and planning. A * is a node that does not respond.
takes_jobs="^(idle|mixed|allocated|completing|planned${SBATCH_RESERVATION:+|reserved|maint})[~#%!+-]?$"
# Reasons for waiting that only an administrator can end.
hopeless='^(Partition(Down|Inactive|Config|NodeLimit|TimeLimit)|BadConstraints|JobHeldAdmin|.*NotAllowed|launch failed.*)$'
longest_pause=30 # seconds between looks at the queue, to spare the controller
finished=Finished. # the last line in the log of a job that succeeds

declare -A states partitions jobs
# Sets each node's state, and the partitions through which it takes jobs now, with the default one first.
survey() {
  local listed node partition available state
  listed=$(sinfo --noheader --Node --format='%N %P %a %T' ${SBATCH_PARTITION:+--partition="$SBATCH_PARTITION"}) || return
  partitions=()
  while read -r node partition available state; do
    [ -n "$node" ] || continue
    [ "$available" = up ] || state="in a partition that is $available"
    states[$node]=$state
    [[ $state =~ $takes_jobs ]] || continue
    case $partition in
      *\*) partitions[$node]="${partition%\*} ${partitions[$node]-}" ;;
      *) partitions[$node]+=" $partition" ;;
    esac
  done <<<"$listed"
}

leave_out() { echo "$1 is left out: $2." >&2; }

# Each node has a file of its own, since locks on shared file systems cannot be trusted. A second run resumes from it.
submit() {
  local node=$1 partition job
  shift
  rm -f "$parts/$node.log"
  for partition in ${partitions[$node]}; do
    job=$(sbatch --parsable --job-name=hnstune-tune --partition="$partition" --nodelist="$node" --exclusive \
      --output="$parts/$node.log" --wrap "$(printf '%q ' "$hnstune" tune --device all --db "$parts/$node.db" "$@") && echo $finished") ||
      continue
    jobs[${job%;*}]=$node
    return
  done
  leave_out "$node" "Slurm refused its job"
}

# Cancels the jobs that would wait for ever, and succeeds once none is left in the queue.
tend_jobs() {
  local queue job state reason node left=0
  queue=$(squeue --noheader --all --name=hnstune-tune --format='%i %T %r') && survey || return
  while read -r job state reason; do
    node=${jobs[${job:-none}]-}
    [ -n "$node" ] || continue
    if [[ $state == PENDING && (-z ${partitions[$node]-} || $reason =~ $hopeless) ]] && scancel "$job"; then
      leave_out "$node" "it is ${states[$node]}, and its job could not start ($reason)"
      unset "jobs[$job]"
    else
      left=1
    fi
  done <<<"$queue"
  return $left
}

survey
for node in $(printf '%s\n' "${!states[@]}" | sort); do
  if [ -n "${partitions[$node]-}" ]; then submit "$node" "$@"; else leave_out "$node" "it is ${states[$node]}"; fi
done
pause=0
until tend_jobs; do
  pause=$((pause < longest_pause ? pause + 1 : pause))
  sleep $pause
done
if [ -z "${jobs[*]}" ]; then
  echo "No node could take a job; see sinfo, and check SBATCH_PARTITION." >&2
  exit 1
fi

# One failed node does not hold back the others' results; its log says why.
status=0
for node in "${jobs[@]}"; do
  grep -qsx $finished "$parts/$node.log" && continue
  grep -sH '^hnstune: ' "$parts/$node.log" >&2 || echo "The job on $node died; see $parts/$node.log and sacct." >&2
  status=1
done
"$hnstune" merge --db "$database" "$parts"/*.db
exit $status
