#!/bin/sh
#SBATCH --job-name=opcert
#SBATCH --array=1-4
#SBATCH --requeue
#
# Runs one shard of `opcert run` in each task of a Slurm job array, numbered from 1.
#
#   sbatch [--array=1-N] slurm-array.sh DIR [OPTION OF opcert run]...
#
# Task I writes DIR/shard-I, and goes on where it stopped if it is started again.
# OPCERT names the program. OPCERT_SHARDS gives N when only some of the tasks are submitted.
set -eu

if [ $# -lt 1 ] || [ -z "${SLURM_ARRAY_TASK_ID-}" ]; then
    echo "usage: sbatch [--array=1-N] slurm-array.sh DIR [OPTION OF opcert run]..." >&2
    exit 2
fi
dir=$1
shift

exec "${OPCERT:-opcert}" run "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/${OPCERT_SHARDS:-$SLURM_ARRAY_TASK_MAX}" \
    --out "$dir/shard-$SLURM_ARRAY_TASK_ID" --resume
