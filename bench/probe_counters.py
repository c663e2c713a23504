#!/usr/bin/env python3
"""Compares the predictions of `quadrel probe access` with Nsight Compute's counters. Needs an NVIDIA GPU and `ncu`.

Exits with status 1 if any differs.
"""

import argparse
import csv
import json
import random
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

LANES = 32
READS = {
    1: ["tid", "tid*4", "tid*8", "tid*128"],
    2: ["tid", "tid*3", "tid*32"],
    4: ["0", "tid", "tid+1", "tid*2", "tid*9", "tid*32", "tid*33", "tid/2*32", "tid%8*32+tid/8", "tid*tid"],
    8: ["0", "tid", "tid*2", "tid*3", "tid*16", "tid/2", "tid%16", "tid/4*2+tid%2"],
    16: ["0", "tid", "tid*2", "tid*8", "tid*9", "tid/2", "tid%8"],
}
WRITES = {
    1: ["tid", "tid*8"],
    2: ["tid*3"],
    4: ["0", "tid", "tid+1", "tid*32", "tid*33"],
    8: ["0", "tid", "tid*2", "tid/2"],
    12: ["tid"],
    16: ["0", "tid", "tid*8", "tid/2"],
}
NINE = "'struct P { float3 r, v, f; }; P p[256]'"
MIXED = "'struct M { char tag; double mass; float4 q; short n[3]; }; M m[64]'"
KERNELS = [
    "'blockIdx.x*blockDim.x+threadIdx.x' --block 100 --block-index 3",
    "'threadIdx.z*N*N+threadIdx.y*N+threadIdx.x' --block 4,4,4 --define N=16",
    "t[threadIdx.x][threadIdx.y] --block 32,32 --declare 'float t[32][32]'",
    "t[threadIdx.x][threadIdx.y] --block 32,32 --declare 'float t[32][33]' --write",
    "t[threadIdx.x][threadIdx.y^threadIdx.x] --block 32,32 --declare 'float t[32][32]'",
    "t[threadIdx.x][threadIdx.y] --block 16,16 --declare 'double t[16][16]' --write",
    "t[threadIdx.x][threadIdx.y] --block 8,8 --declare 'float4 t[8][9]'",
    f"p[tid].v.y --block 256 --declare {NINE}",
    f"p[tid] --declare {NINE}",
    f"p[tid].f --declare {NINE} --write",
    f"m[tid].mass --declare {MIXED}",
    f"m[tid].q --declare {MIXED} --write",
    f"m[tid/3].n[tid%3] --declare {MIXED}",
    "tid --bytes 32 --member 4,4",
    "tid --bytes 64 --member 16,16",
    "tid --bytes 40 --member 8,24 --write",
    "tid --bytes 8 --block 12",
    "tid*2 --bytes 16 --block 20",
    "tid --bytes 16 --block 5 --write",
    "data[order[tid]] --block 256 --index-array order=order.txt",
    "data[order[tid]] --bytes 8 --index-array order=order.txt --write",
]


def patterns() -> list[str]:
    """Each is what follows --index on a command line."""
    plain = [
        f"{index} --bytes {size}{flag}"
        for table, flag in ((READS, ""), (WRITES, " --write"))
        for size, indices in table.items()
        for index in indices
    ]
    return plain + KERNELS


def count(command: list[str], folder: str, is_write: bool) -> tuple[float, float]:
    """The passes and the sectors of an average instruction."""
    op = "st" if is_write else "ld"
    shared = [f"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{op}.sum", f"smsp__inst_executed_op_shared_{op}.sum"]
    in_global = [f"l1tex__t_{thing}_pipe_lsu_mem_global_op_{op}.sum" for thing in ("sectors", "requests")]
    in_global.append("launch__thread_count")

    # The first launch of each of the two kernels makes the access that was asked for.
    options = ["--kernel-id", "::regex:.*_by_warps:1", "--launch-count", "2", "--kill", "yes"]
    options += ["--csv", "--print-units", "base", "--clock-control", "none", "--metrics", ",".join(shared + in_global)]
    output = subprocess.run(["ncu", *options, *command], capture_output=True, text=True, cwd=folder)
    rows = csv.DictReader(line for line in output.stdout.splitlines() if line.startswith('"'))
    values = {
        (row["Kernel Name"].split("_")[1], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
        for row in rows
    }
    if {memory for memory, _ in values} != {"shared", "global"}:
        sys.exit(f"ncu did not count both kernels:\n{output.stdout}{output.stderr}")

    passes, instructions = (values["shared", metric] for metric in shared)
    sectors, requests, threads = (values["global", metric] for metric in in_global)
    other_reads = 0 if is_write else threads / LANES  # each warp first reads its lanes' offsets, in four sectors
    return passes / instructions, (sectors - 4 * other_reads) / (requests - other_reads)


def compare(program: str, folder: str, pattern: str) -> tuple[bool, str]:
    """Whether the counters agree, and a line of the table."""
    command = [program, "probe", "access", "--index", *shlex.split(pattern), "--json", "--device"]
    prediction = json.loads(subprocess.check_output([*command, "cpu"], cwd=folder))
    passes, sectors = prediction["shared"]["passes"], prediction["global"]["requested_sectors"]
    counted = [each * prediction["instructions"] for each in count([*command, "cuda"], folder, prediction["write"])]
    agrees = (round(counted[0]), round(counted[1])) == (passes, sectors)
    return agrees, f"{passes:6}{counted[0]:9.2f}{sectors:9}{counted[1]:9.2f}  {'' if agrees else 'DIFFERS: '}{pattern}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quadrel", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "quadrel")
    parser.add_argument("--jobs", type=int, default=1, help="ncu profiles one at a time, but the others can start")
    arguments = parser.parse_args()
    print(f"{'passes':>6}{'counted':>9}{'sectors':>9}{'counted':>9}  index")
    agreeing = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        Path(folder, "order.txt").write_text(" ".join(map(str, random.Random(1).sample(range(1024), 1024))))
        for agrees, line in pool.map(partial(compare, str(arguments.quadrel.resolve()), folder), patterns()):
            print(line, flush=True)
            agreeing += agrees
    print(f"{agreeing} of {len(patterns())} agree")
    return 0 if agreeing == len(patterns()) else 1


if __name__ == "__main__":
    sys.exit(main())
