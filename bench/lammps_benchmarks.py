#!/usr/bin/env python3
"""Runs LAMMPS's five standard benchmarks in LAMMPS, and in Quadrel from `quadrel init`.

forces   The first energy and forces. Constraints and Langevin's noise are taken out of the input for this, since
         LAMMPS counts them among the forces.
means    The temperature, pressure and kinetic energy over the second half of a run of --steps.
speed    The µs of a step, at the best of three such runs, on --threads threads or ranks.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from lammps_examples import ENERGY_UNITS, NOT_IN_LAMMPS
from lammps_peer import ENVIRONMENT

BAR = {"real": 1.01325}  # per unit of LAMMPS's pressure, where that is not 1
BLOCKS = 5


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, folder: Path, name: str) -> None:
        self.arguments, self.folder = arguments, folder
        text = (folder / f"in.{name}").read_text()
        self.set_up = re.sub(r"^run\s.*$", "", text, flags=re.M)
        self.units = re.findall(r"^units\s+(\w+)", text, re.M)[0]

    def call(self, *words: object) -> str:
        done = subprocess.run(
            list(map(str, words)), cwd=self.folder, env=os.environ | ENVIRONMENT, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SystemExit(done.stdout + done.stderr)
        return done.stdout

    def lammps(self, script: str) -> str:
        """Also has Quadrel draft its run file from the same input."""
        (self.folder / "in.both").write_text(script)
        self.call(self.arguments.program, "init", "in.both", "--overwrite")
        return self.call("mpirun", "-np", self.arguments.threads, self.arguments.lammps, "-sf", "opt", "-in", "in.both")

    def quadrel(self, command: str, *options: object) -> str:
        device = ["--device", self.arguments.device, "--threads", self.arguments.threads]
        return self.call(self.arguments.program, command, "run.toml", "--json", *device, *options)

    def forces(self) -> str:
        plain = re.sub(r"^fix\s.*\s(shake|langevin)\s.*$", "", self.set_up, flags=re.M)
        dump = "write_dump all custom forces fx fy fz modify sort id format float %.12g"
        log = self.lammps(f'{plain}\nthermo_style custom pe\nthermo_modify norm no\nrun 0\nprint "PE $(pe)"\n{dump}\n')
        terms = json.loads(self.quadrel("energy", "--precision", "double", "--forces", "forces.npy"))["energy"]
        unit = ENERGY_UNITS.get(self.units, 1)
        energy = (terms["total"] - sum(terms.get(term, 0) for term in NOT_IN_LAMMPS)) / unit
        wanted = np.loadtxt(self.folder / "forces", skiprows=9)
        found = np.load(self.folder / "forces.npy") / (1 if self.units == "lj" else 10 * unit)
        return (
            f"energy {energy:.9g}, LAMMPS {float(re.findall(r'^PE (.*)', log, re.M)[0]):.9g}; "
            f"RMS force {np.sqrt(np.mean(wanted**2)):.2g}, RMS difference {np.sqrt(np.mean((found - wanted) ** 2)):.2g}"
        )

    def means(self) -> str:
        output = "thermo_style custom step temp press ke\nthermo_modify norm no\nthermo 10"
        log = self.lammps(f"{self.set_up}\n{output}\nrun {self.arguments.steps}\n")
        theirs = np.loadtxt(re.findall(r"KinEng\s*\n(.*?)^Loop", log, re.M | re.S)[0].splitlines())[:, 1:]
        self.quadrel("run", "--overwrite")
        rows = np.genfromtxt(self.folder / "run.out/thermo.csv", delimiter=",", names=True)
        scales = {"temperature": 1, "pressure": BAR.get(self.units, 1), "kinetic": ENERGY_UNITS.get(self.units, 1)}
        return "; ".join(
            f"{name} {late_mean(rows[name] / scale)}, LAMMPS {late_mean(theirs[:, column])}"
            for column, (name, scale) in enumerate(scales.items())
        )

    def speed(self) -> str:
        steps = self.arguments.steps
        ours, theirs = [], []
        for _ in range(3):
            log = self.lammps(f"{self.set_up}\nthermo {steps}\nrun {steps}\n")
            theirs.append(1e6 * float(re.findall(r"^Loop time of (\S+)", log, re.M)[0]) / steps)
            summary = json.loads(self.quadrel("run", "--overwrite", "--precision", self.arguments.precision))
            ours.append(summary["speed"]["us_per_step"])
        return f"{min(ours):.0f} µs, LAMMPS {min(theirs):.0f}: {min(theirs) / min(ours):.2f} times as fast"


def late_mean(series: np.ndarray) -> str:
    """With the standard error of the means of blocks."""
    means = [block.mean() for block in np.array_split(series[len(series) // 2 :], BLOCKS)]
    return f"{np.mean(means):.7g} ± {np.std(means, ddof=1) / np.sqrt(BLOCKS):.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["forces", "means", "speed"])
    parser.add_argument("inputs", type=Path, help="the folder `bench` of LAMMPS's source")
    parser.add_argument("--cases", nargs="+", default=["lj", "chain", "eam", "chute", "rhodo"])
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/quadrel")
    parser.add_argument("--lammps", default="lmp")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="mixed")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(arguments.inputs, Path(scratch) / "bench", ignore_dangling_symlinks=True))
        for name in arguments.cases:
            print(f"{name}: {getattr(Benchmark(arguments, folder, name), arguments.check)()}", flush=True)


if __name__ == "__main__":
    main()
