#!/usr/bin/env bash
# Spreads a weight distribution over a job array, and prints it: weights-array.sh MATRIX SHARDS FOLDER [options]
# Under the name distance-array.sh it does so for a minimum distance. For a CSS code: HX SHARDS FOLDER --css HZ
#
# MATRIX, FOLDER and HNSTUNE (default: the one on the PATH) must be on a file system that the nodes share. Running it
# again skips the finished shards and resumes the others. Options go to the shards.
set -euo pipefail
command=weights
[[ ${0##*/} != distance* ]] || command=distance
matrix=$(realpath "${1:?give the matrix}")
shards=${2:?give the number of shards}
folder=$(realpath -m "${3:?give a folder for the parts}")
shift 3
hnstune=$(realpath "$(command -v "${HNSTUNE:-hnstune}")")
# Parts of another matrix, split or set of options are never taken for finished ones.
files=("$matrix")
for option; do [[ ${before-} != --css ]] || files+=("$option"); before=$option; done
folder+=/$(cat "${files[@]}" <(echo "$shards $*") | sha256sum | cut -c1-16)
[ $command = weights ] || folder+=-$command
mkdir -p "$folder"

sbatch --wait --job-name=hnstune-$command --array="0-$((shards - 1))" --requeue --output="$folder/%a.log" >&2 <<JOB || true
#!/usr/bin/env bash
part=$(printf %q "$folder")/\$SLURM_ARRAY_TASK_ID
[ -e "\$part.shard" ] && [ ! -e "\$part.checkpoint" ] || exec $(printf '%q ' "$hnstune" $command "$matrix" "$@") \\
  --shard "\$SLURM_ARRAY_TASK_ID/$shards" --checkpoint "\$part.checkpoint" --out "\$part.shard"
JOB
grep -H '^hnstune: ' "$folder"/*.log >&2 || true
"$hnstune" $command --combine "$folder"/*.shard
