#!/usr/bin/env bash
# Accepts a machine under Slurm, one rank to a device. Give the shape of the job to sbatch:
#   sbatch --nodes=1000 --ntasks-per-node=4 --gpus-per-node=4 acceptance.sbatch DECK RESULT.json [FLAGS...]
# MINIMOVE names the program if it is not on the PATH. MINIMOVE_LAUNCHER replaces srun, as in 'srun --mpi=pmix'.
# A job that runs out of time keeps its finished cases; submit it again on the same nodes to go on.
#SBATCH --job-name=minimove
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -euo pipefail
deck=${1:?usage: sbatch [OPTIONS] acceptance.sbatch DECK RESULT.json [FLAGS...]}
result=${2:?the path of the result file is needed}
shift 2

export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-1}} OMP_PROC_BIND=spread OMP_PLACES=threads
export SRUN_CPUS_PER_TASK=$OMP_NUM_THREADS
read -ra launcher <<<"${MINIMOVE_LAUNCHER:-srun}"
[[ " $* " == *" --duration"* ]] || set -- --resume "$@"
exec "${launcher[@]}" "${MINIMOVE:-minimove}" run "$deck" --json "$result" "$@"
