#!/bin/bash
# Two nodes with four GPUs each. Submit it with: sbatch cluster.sbatch protein.toml
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=24:00:00
set -euo pipefail

# A rank takes the GPU that its place on the node gives it. The time limit leaves room to write the checkpoint.
srun --mpi=pmix --kill-on-bad-exit quadrel run "$1" --device cuda --time-limit 23.8h

# A run that has not finished goes on in another job.
test -e "${1%.toml}.out/summary.json" || sbatch "$0" "$1"
