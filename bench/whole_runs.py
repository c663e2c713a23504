#!/usr/bin/env python3
"""Times whole runs from outside, with their thermostat, barostat and output, and prints a Markdown table.

A step's time is that of a long `quadrel run` less that of a short one, over the steps between them. The two differ
only in the length of the last stage, so starting, minimising and the first steps cancel.

examples:
  bench/whole_runs.py build/cases/bench/*.toml --device cuda --openmm       the cases of protein_inputs.py
  bench/whole_runs.py build/cases/bench/ala2-npt.toml --settle 50000        for a density that is slow to settle
"""

import argparse
import functools
import importlib.util
import json
import math
import os
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from long_run import BUILD
from trial import TrialError, output_of

ROUND_STEPS = 100  # a barostat's period
MARGIN = 1.25  # by which a run is made longer than it seems to need


@dataclass(frozen=True)
class Run:
    steps: int  # of the last stage
    seconds: float  # from start to exit
    own_us_per_step: float  # by the run's own clock, which serves only to choose the lengths
    atoms: int
    device: str
    description: str


@dataclass(frozen=True)
class Difference:
    short: Run
    long: Run

    @property
    def seconds(self) -> float:
        return self.long.seconds - self.short.seconds

    @property
    def us_per_step(self) -> float:
        return 1e6 * self.seconds / (self.long.steps - self.short.steps)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("run_files", nargs="+", type=Path, metavar="RUN.toml")
    add("--program", type=Path, default=BUILD / "quadrel", help="default: build/quadrel")
    add("--device", default="auto")
    add("--precision", choices=["double", "mixed"], default="mixed")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: all")
    add("--seconds", type=float, default=2, help="by which the two runs must differ at least; default: 2")
    add("--settle", type=int, default=0, metavar="STEPS", help="the least length of the short run")
    add("--openmm", action="store_true", help="also time OpenMM, with the same settings and no output")
    arguments = parser.parse_args()
    if not arguments.seconds > 0:
        parser.error("--seconds must be positive")
    if arguments.openmm and not importlib.util.find_spec("openmm"):
        parser.error(f"--openmm needs the package openmm in {sys.executable}")
    return arguments


def run_quadrel(arguments: argparse.Namespace, run_file: Path, steps: int) -> Run:
    settings = tomllib.loads(run_file.read_text())
    last_stage = len(settings.get("stage", []))
    options = ["--device", arguments.device, "--precision", arguments.precision, "--threads", arguments.threads]
    options += ["--seed", settings.get("seed", 1), "--set", f"stage.{last_stage}.steps={steps}", "--json"]
    with tempfile.TemporaryDirectory() as results:
        before = time.perf_counter()
        printed = output_of(arguments.program, "run", run_file, "--out", results, *options)
        seconds = time.perf_counter() - before
    summary = json.loads(printed)
    if summary["steps"] < steps:
        raise TrialError("the last stage ends before its steps are taken")
    description = f"{summary['device_description']}, {summary['precision']} precision"
    return Run(steps, seconds, summary["speed"]["us_per_step"], summary["atoms"], summary["device"], description)


def rounded_up(steps: float) -> int:
    return ROUND_STEPS * math.ceil(steps / ROUND_STEPS)


def measure(run: Callable[[int], Run], least_seconds: float, settling_steps: int) -> Difference:
    """Lengthens the two runs until they differ by enough."""
    guess = run(2 * ROUND_STEPS).own_us_per_step
    between = 0
    while True:
        between = rounded_up(MARGIN * max(between, 1e6 * least_seconds / guess))
        short = rounded_up(max(settling_steps, between / 2))
        # A barostat can call for new kernels at any step. This rehearsal leaves them in the cache.
        guess = run(short + between).own_us_per_step
        if between * guess >= 1e6 * least_seconds:
            difference = Difference(run(short), run(short + between))
            if difference.seconds >= least_seconds:
                return difference
            guess = difference.long.own_us_per_step


def time_openmm(arguments: argparse.Namespace, run_file: Path, short: Run) -> float:
    import openmm_runs  # only now is OpenMM needed

    return openmm_runs.us_per_step(run_file, short.device, arguments.precision, arguments.threads, short.steps)


def heading(with_openmm: bool) -> str:
    names = ["Atoms", "Steps, short", "Steps, long", "Seconds between", "Quadrel, µs per step"]
    if with_openmm:
        names += ["OpenMM, µs per step", "Quadrel's speed-up"]
    return f"| Case | {' | '.join(names)} |\n|---|{'---:|' * len(names)}"


def main() -> int:
    arguments = parse_arguments()
    print(heading(arguments.openmm), flush=True)
    devices, failures, refusals = set(), [], []
    for run_file in arguments.run_files:
        try:
            ours = measure(functools.partial(run_quadrel, arguments, run_file), arguments.seconds, arguments.settle)
        except (TrialError, OSError, tomllib.TOMLDecodeError) as error:
            failures.append(f"Quadrel, {run_file.stem}: {error}")
            continue
        devices.add(f"{ours.long.device} ({ours.long.description})")
        cells = [f"{count:,}" for count in (ours.long.atoms, ours.short.steps, ours.long.steps)]
        cells += [f"{ours.seconds:.1f}", f"{ours.us_per_step:,.1f}"]
        if arguments.openmm:
            try:
                theirs = time_openmm(arguments, run_file, ours.short)
                cells += [f"{theirs:,.1f}", f"{theirs / ours.us_per_step:.2f}x"]
            except TrialError as error:
                cells += ["", ""]
                refusals.append(f"OpenMM, {run_file.stem}: {error}")
        print(f"| {run_file.stem} | {' | '.join(cells)} |", flush=True)

    if devices:
        print(f"\nOn {' and '.join(sorted(devices))}.")
    if failures or refusals:
        print("\nNot measured:", *(f"- {reason}" for reason in failures + refusals), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
