#!/usr/bin/env python3
"""Times the case lj64k by `quadrel bench`, and stepped from Python in blocks of 1,000, in turns.

Exits with status 1 if Python is more than 2% slower. It needs the package quadrel, and takes a device's name.
"""

import json
import statistics
import subprocess
import sys
import time

import quadrel

LIMIT = 1.02
TURNS = 3
BLOCK = 1000
WARM_UP = 500
LJ64K = {
    "units": "reduced",
    "seed": 1,
    "system": {"lattice": {"kind": "fcc", "cells": [20, 20, 40], "density": 0.8442}, "temperature": 1.44},
    "forces": {"cutoff": 2.5},
    "type": [{"name": "A", "mass": 1, "sigma": 1, "epsilon": 1}],
    "stage": [{"steps": BLOCK, "dt": 0.005}],
}


def from_the_command_line(device: str) -> float:
    command = [sys.executable, "-m", "quadrel", "bench", "lj64k", "--device", device, "--json"]
    return float(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["us_per_step"])


def from_python(device: str) -> float:
    simulation = quadrel.Simulation(LJ64K, device=device)
    simulation.advance(WARM_UP)
    start = time.perf_counter()
    while time.perf_counter() < start + 3:
        simulation.advance(BLOCK)
    return 1e6 * (time.perf_counter() - start) / (simulation.step - WARM_UP)


def main() -> int:
    device = sys.argv[1] if len(sys.argv) > 1 else "auto"
    turns = [(from_the_command_line(device), from_python(device)) for _ in range(TURNS)]
    for command, python in turns:
        print(f"µs per step: {command:.2f} from the command line, {python:.2f} from Python")
    ratio = statistics.median(python / command for command, python in turns)
    print(f"Python takes {ratio:.3f} times as long")
    return int(ratio > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
