#!/usr/bin/env bash
# Spreads a weight distribution over job arrays, and prints it: weights-array.sh MATRIX SHARDS FOLDER [options]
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
fail() { echo "$1" >&2; exit 1; }
[[ $shards =~ ^[1-9][0-9]*$ ]] || fail "The number of shards is $shards; give a whole number above zero."
hnstune=$(realpath "$(command -v "${HNSTUNE:-hnstune}")")
# Parts of another matrix, split or set of options are never taken for finished ones.
files=("$matrix")
for option; do [[ ${before-} != --css ]] || files+=("$option"); before=$option; done
folder+=/$(cat "${files[@]}" <(echo "$shards $*") | sha256sum | cut -c1-16)
[ $command = weights ] || folder+=-$command
mkdir -p "$folder"

# The parts are combined in their folder, by short names, and a command line may fill a quarter of the stack.
mapfile -t parts < <(seq -f %.0f.shard 0 $((shards - 1)))
in_folder() (
  [ -z "${HNSTUNE_DB-}" ] || HNSTUNE_DB=$(realpath -m "$HNSTUNE_DB")
  ulimit -S -s 32768 2>/dev/null || true
  cd "$folder" && exec "$@"
)
in_folder true "${parts[@]}" 2>/dev/null || fail "$shards parts do not fit on one command line; take fewer shards."

config=$(scontrol show config) || config=
setting() { sed -nE "s/.*\b$1 *= *([0-9]+).*/\1/p" <<<"$config" | grep . || echo "$2"; }
largest=$(setting MaxArraySize 1001) # The defaults are Slurm's.
((largest > 0)) || fail "This cluster has no job arrays; submit each --shard of 'hnstune $command' yourself."
# Every task counts as a job, and half of those are left to other users.
for limit in "$(setting max_array_tasks "$largest")" $((($(setting MaxJobCount 10000) + 1) / 2)); do
  largest=$((limit < largest ? limit : largest))
done

# Runs a task for each of the shards in `batch`, and waits. Fails only if Slurm refuses the array.
run_array() {
  local job
  job=$(sbatch --parsable --wait --job-name=hnstune-$command --array="0-$((${#batch[@]} - 1))" --requeue \
    --output="$folder/slurm.log" --open-mode=append <<JOB
#!/usr/bin/env bash
batch=(${batch[*]})
shard=\${batch[SLURM_ARRAY_TASK_ID]}
part=$(printf %q "$folder")/\$shard
[ -e "\$part.shard" ] && [ ! -e "\$part.checkpoint" ] || exec $(printf '%q ' "$hnstune" $command "$matrix" "$@") \\
  --shard "\$shard/$shards" --checkpoint "\$part.checkpoint" --out "\$part.shard" >"\$part.log" 2>&1
JOB
  ) || [ -n "$job" ]
}

unfinished=()
for ((shard = 0; shard < shards; ++shard)); do
  [[ -e $folder/$shard.shard && ! -e $folder/$shard.checkpoint ]] || unfinished+=("$shard")
done
size=$largest
for ((at = 0; at < ${#unfinished[@]}; )); do
  batch=("${unfinished[@]:at:size}")
  echo "Submitting ${#batch[@]} of the $((${#unfinished[@]} - at)) shards that are left." >&2
  if run_array "$@"; then
    at=$((at + ${#batch[@]})) size=$largest
  else
    # The configuration shows neither a user's own limit nor how full the queue is.
    size=$((${#batch[@]} / 2))
    ((size > 0)) || fail "Slurm refuses the jobs. Finished shards are kept, and the same command goes on from them."
  fi
done
grep -rH --include='*.log' '^hnstune: ' "$folder" >&2 || true
in_folder "$hnstune" $command --combine "${parts[@]}"
