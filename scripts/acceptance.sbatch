#!/usr/bin/env bash
# Accepts a machine under Slurm, one rank to a device. Give the shape of the job to sbatch. Each die of an
# MI250X counts as a GPU, so for nodes with four of them:
#   sbatch --nodes=1000 --gpus-per-node=8 acceptance.sbatch DECK RESULT.json [FLAGS...]
# Unless --ntasks-per-node and --cpus-per-task say otherwise, each GPU gets a rank, and the ranks share the
# node's CPUs evenly. Every rank sees all the node's GPUs, and takes the one nearest to its cores.
# MINIMOVE names the program if it is not on the PATH. MINIMOVE_LAUNCHER replaces srun, as in 'srun --mpi=pmix'.
# A job that runs out of time keeps its finished cases; submit it again on the same nodes to go on.
#SBATCH --job-name=minimove
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -euo pipefail
deck=${1:?usage: sbatch [OPTIONS] acceptance.sbatch DECK RESULT.json [FLAGS...]}
result=${2:?the path of the result file is needed}
shift 2

# srun takes these variables as flags.
if [ -z "${SLURM_NTASKS:-}" ]; then
  export SLURM_NTASKS_PER_NODE=${SLURM_NTASKS_PER_NODE:-${SLURM_GPUS_ON_NODE:-1}}
  export SLURM_NTASKS=$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))
fi
ranks_a_node=${SLURM_NTASKS_PER_NODE:-$(((SLURM_NTASKS + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))}
# Left alone, Slurm gives a task one core, and goes on when a task has died.
even_share=$((SLURM_CPUS_ON_NODE > ranks_a_node ? SLURM_CPUS_ON_NODE / ranks_a_node : 1))
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-$even_share}
export SLURM_CPU_BIND=${SLURM_CPU_BIND:-cores} SLURM_KILL_BAD_EXIT=1
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$SRUN_CPUS_PER_TASK} OMP_PROC_BIND=spread OMP_PLACES=threads

read -ra launcher <<<"${MINIMOVE_LAUNCHER:-srun}"
[[ " $* " == *" --duration"* ]] || set -- --resume "$@"
exec "${launcher[@]}" "${MINIMOVE:-minimove}" run "$deck" --json "$result" "$@"
