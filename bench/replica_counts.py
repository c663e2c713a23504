#!/usr/bin/env python3
"""Times sets of ever more replicas of each run file, and plots how many steps of one replica a second buys."""

import argparse
import json
import subprocess
from pathlib import Path

import long_run
from matplotlib.figure import Figure

# By the name of a run file, and then by the number of replicas: the microseconds for a step of the whole set.
Times = dict[str, dict[int, float]]


def us_per_step(arguments: argparse.Namespace, run_file: Path, count: int) -> float:
    options = ["--device", arguments.device, "--set", f"replicas.count={count}", "--json"]
    answer = subprocess.check_output([arguments.program, "bench", run_file, *options], stderr=subprocess.DEVNULL)
    microseconds = float(json.loads(answer)["us_per_step"])
    print(f"{run_file.stem}, {count} replicas: {microseconds:,.1f} us per step", flush=True)
    return microseconds


def plot(times: Times, path: Path) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="replicas", ylabel="steps per second, of all replicas together")
    for name, by_count in times.items():
        axes.loglog(list(by_count), [1e6 * count / time for count, time in by_count.items()], marker="o", label=name)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_files", nargs="+", type=Path)
    parser.add_argument("--counts", nargs="+", type=int, default=[1, 4, 16, 64, 256])
    parser.add_argument("--device", default="cuda", help="default: cuda")
    parser.add_argument("--out", type=Path, default=long_run.BUILD / "replicas.png", help="default: build/replicas.png")
    parser.add_argument("--program", type=Path, default=long_run.BUILD / "quadrel", help="default: build/quadrel")
    arguments = parser.parse_args()
    times = {
        file.stem: {count: us_per_step(arguments, file, count) for count in arguments.counts}
        for file in arguments.run_files
    }
    plot(times, arguments.out)


if __name__ == "__main__":
    main()
