#!/usr/bin/env python3
"""Checks the sizes at which 32 bits run out: over 2^31 entries in the lists, and a trajectory of over 4 GiB.

Needs about 20 GiB of device memory and 5 GiB of disk. Exits with status 1 if either is wrong.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import long_run
import melt
import numpy as np

RUN_FILE = f"""units = "reduced"
seed = 1
system.lattice = {{{{ kind = "fcc", cells = {{cells}}, density = {melt.DENSITY} }}}}
forces.cutoff = {melt.CUTOFF}
type = [{{{{ name = "A", mass = 1, sigma = 1, epsilon = 1 }}}}]
"""
FRAMES = 350  # of 12 MiB


def call(arguments: argparse.Namespace, folder: Path, text: str, *words: str) -> dict[str, dict[str, float]]:
    (folder / "run.toml").write_text(text)
    command = [arguments.program, *words, "run.toml", "--device", arguments.device, "--precision", "double", "--json"]
    answer: dict[str, dict[str, float]] = json.loads(subprocess.check_output(command, cwd=folder))
    return answer


def check_lists(arguments: argparse.Namespace, folder: Path) -> bool:
    """In a perfect crystal each atom has the same energy, whatever the size, and feels no force."""
    energies = []
    for cells in (5, 200):
        answer = call(arguments, folder, RUN_FILE.format(cells=[cells] * 3), "energy", "--forces", "forces.npy")
        energies.append(answer["energy"]["total"] / (4 * cells**3))
    error = abs(energies[1] / energies[0] - 1)
    force = float(np.abs(np.load(folder / "forces.npy")).max())
    print(f"32,000,000 atoms: the energy of each is off by {error:.1e}, and the largest force is {force:.1e}")
    return error < 1e-10 and force < 1e-9


def check_trajectory(arguments: argparse.Namespace, folder: Path) -> bool:
    """The header counts the frames, and the last one ends the file and has the final positions."""
    run = f"system.temperature = 1\nstage = [{{ steps = {FRAMES - 1}, dt = 0.005 }}]\noutput.trajectory_every = 1\n"
    call(arguments, folder, RUN_FILE.format(cells=[64] * 3) + run, "run")
    final_z = np.loadtxt(folder / "run.out/final.xyz", skiprows=2, usecols=3)
    trajectory = folder / "run.out/trajectory.dcd"
    size = trajectory.stat().st_size
    with trajectory.open("rb") as file:
        (frames,) = struct.unpack("<8xi", file.read(12))
    last_z = np.fromfile(trajectory, "<f4", len(final_z), offset=size - 4 * len(final_z) - 4)
    error = float(np.abs(last_z - final_z).max())
    print(f"a trajectory of {size / 2**30:.2f} GiB: {frames} frames, and the last is off by {error:.1e}")
    return size > 2**32 and frames == FRAMES and error < 1e-4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=long_run.BUILD / "quadrel", help="default: build/quadrel")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    arguments.program = arguments.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [check(arguments, Path(folder)) for check in (check_lists, check_trajectory)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
