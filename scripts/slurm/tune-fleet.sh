#!/usr/bin/env bash
# Tunes on every node of a partition, and merges the results: tune-fleet.sh DATABASE [options of hnstune tune]
#
# DATABASE and HNSTUNE (default: the one on the PATH) must be on a file system that the nodes share. sbatch takes its
# usual variables, such as SBATCH_PARTITION and SBATCH_GRES.
set -euo pipefail
database=$(realpath -m "${1:?give the database to merge into}")
shift
hnstune=$(realpath "$(command -v "${HNSTUNE:-hnstune}")")
parts=$database.nodes
mkdir -p "$parts"

nodes=$(sinfo --noheader --Node --responding --states=idle,mixed,allocated --format=%N \
  ${SBATCH_PARTITION:+--partition="$SBATCH_PARTITION"} | sort -u)
declare -A jobs
# Each node has a file of its own, since locks on shared file systems cannot be trusted. A second run resumes from it.
for node in ${nodes:?no node is up}; do
  jobs[$node]=$(sbatch --parsable --job-name=hnstune-tune --nodelist="$node" --exclusive --output="$parts/$node.log" \
    --wrap "$(printf '%q ' "$hnstune" tune --device all --db "$parts/$node.db" "$@")" | cut -d';' -f1)
done

# One failed node does not hold back the others' results; its log says why.
sbatch --wait --job-name=hnstune-merge --dependency="afterany$(printf ':%s' "${jobs[@]}")" --output="$parts/merge.log" \
  --wrap "$(printf '%q ' "$hnstune" merge --db "$database") $(printf %q "$parts")/*.db" || {
  cat "$parts/merge.log" >&2
  exit 1
}
cat "$parts/merge.log"
if grep -H '^hnstune: ' "$parts"/*.log >&2; then exit 1; fi
