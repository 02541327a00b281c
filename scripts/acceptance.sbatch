#!/usr/bin/env bash
# Accepts a machine under Slurm, one rank to a device. Give the shape of the job to sbatch. Each die of an
# MI250X counts as a GPU, so for nodes with four of them:
#   sbatch --nodes=1000 --gpus-per-node=8 acceptance.sbatch DECK RESULT.json [FLAGS...]
# Unless --ntasks-per-node and --cpus-per-task say otherwise, each GPU gets a rank, and the ranks share the
# node's CPUs evenly. Every rank sees all the node's GPUs, and takes the one nearest to its cores.
# MINIMOVE names the program if it is not on the PATH. MINIMOVE_LAUNCHER replaces srun, as in 'srun --mpi=pmix'.
# The job asks for all of a node's memory, which --exclusive alone does not give.
# Another launcher, such as mpirun, places the ranks itself, and each has the threads of --cpus-per-task.
# A job that runs out of time keeps its finished cases; submit it again on the same nodes to go on.
#
# In a job array each task tests the nodes that it gets, and task 7 of part.json writes part-7.json:
#   job=$(sbatch --parsable --array=0-9 --nodes=100 --gpus-per-node=8 acceptance.sbatch DECK part.json)
#   sbatch --dependency="afterany:${job%%;*}" --wrap 'minimove merge part-*.json --json machine.json'
# afterany waits for every task, and also for one that has failed. Slurm may give a later task the nodes of an
# earlier one, so audit machine.json against a contract with `hosts`, and retest the nodes of --bad-hosts.
#SBATCH --job-name=minimove
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -euo pipefail
deck=${1:?usage: sbatch [OPTIONS] acceptance.sbatch DECK RESULT.json [FLAGS...]}
result=${2:?the path of the result file is needed}
shift 2
[ -z "${SLURM_ARRAY_TASK_ID:-}" ] || result=${result%.json}-$SLURM_ARRAY_TASK_ID.json

[[ " $* " == *" --duration"* ]] || set -- --resume "$@"

# Only an unfinished file is resumed. Any other goes now, so that it cannot pass for the result of a job that fails to start.
if [ -s "$result" ] && ! { [ "$1" = --resume ] && grep -q '"complete": *false' "$result"; }; then
  if grep -q '"status": *"failed"' "$result"; then
    echo "minimove: $result holds a wrong result, which a merge must see; give this job another result name" >&2
    exit 2
  fi
  number=1
  while [ -e "$result.$number" ]; do number=$((number + 1)); done
  mv -- "$result" "$result.$number"
  echo "minimove: the earlier $result is kept as $result.$number" >&2
fi

# The CPUs of this node that ranks may use. With a limit on the threads of a core, some Slurms still count them all.
usable_cpus() {
  local cpus=${SLURM_CPUS_ON_NODE:-${SLURM_JOB_CPUS_PER_NODE:-1}} all threads
  cpus=${cpus%%[!0-9]*}
  if [ -n "${SLURM_THREADS_PER_CORE:-}" ] && read -r all threads < <(sinfo -hN -n "${SLURMD_NODENAME:-}" -o '%c %Z') &&
    ((cpus * threads > all * SLURM_THREADS_PER_CORE)); then
    cpus=$((cpus * SLURM_THREADS_PER_CORE / threads))
  fi
  echo "$cpus"
}

# srun takes these variables as flags. Left alone, it gives a task one core, and goes on when a task has died.
shape_the_step() {
  local nodes=${SLURM_JOB_NUM_NODES:-1} gpus=${SLURM_GPUS_PER_NODE:-${SLURM_GPUS_ON_NODE:-1}} ranks cpus
  # With a limit on the threads of a core, sbatch itself fills in a task for each node.
  if [ -z "${SLURM_NTASKS:-}" ] || { [ -n "${SLURM_THREADS_PER_CORE:-}" ] && ((SLURM_NTASKS == nodes)); }; then
    export SLURM_NTASKS_PER_NODE=${SLURM_NTASKS_PER_NODE:-${gpus##*:}}
    export SLURM_NTASKS=$((nodes * SLURM_NTASKS_PER_NODE))
  fi
  ranks=${SLURM_NTASKS_PER_NODE:-$(((SLURM_NTASKS + nodes - 1) / nodes))}
  cpus=$(usable_cpus)
  export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-$((cpus > ranks ? cpus / ranks : 1))} SLURM_KILL_BAD_EXIT=1
  # srun drops a hint if it is also told how to bind.
  [ -n "${SLURM_HINT:-}" ] || export SLURM_CPU_BIND=${SLURM_CPU_BIND:-cores}
}

read -ra launcher <<<"${MINIMOVE_LAUNCHER:-srun}"
threads=${SLURM_CPUS_PER_TASK:-1}
if [ "${launcher[0]##*/}" = srun ]; then
  shape_the_step
  threads=$SRUN_CPUS_PER_TASK
fi
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$threads} OMP_PROC_BIND=spread OMP_PLACES=threads
exec "${launcher[@]}" "${MINIMOVE:-minimove}" run "$deck" --json "$result" "$@"
