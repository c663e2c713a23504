#!/usr/bin/env python3
"""Runs GROMACS's own files in Quadrel and in `gmx`, and compares the two.

means    The density and the potential energy in the last of a series of .mdp files, less its first quarter. It fails
         if either is over three standard errors off.
drift    The drift of the total energy in 100 ps at constant energy, from the state that the series ends in. It fails if
         Quadrel's is the larger by over three standard errors.
speed    The time of a step in the last .mdp.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import long_run
import numpy as np

DRIFT_PICOSECONDS = 100
TERMS = {"Potential": "potential", "Total-Energy": "total", "Density": "density"}


def call(arguments: argparse.Namespace, *words: object, answers: str = "") -> str:
    done = subprocess.run(list(map(str, words)), cwd=arguments.out, input=answers, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stderr


def run_gromacs(arguments: argparse.Namespace, series: list[Path]) -> float:
    """Returns the µs that a step of the last file took."""
    start: list[object] = ["-c", arguments.coordinates]
    for index, settings in enumerate(series):
        inputs = ["-f", settings, "-p", arguments.topology, "-r", arguments.coordinates, *start]
        call(arguments, arguments.gmx, "grompp", *inputs, "-o", f"{index}.tpr", "-maxwarn", 9)
        threads = ["-ntmpi", 1, "-ntomp", arguments.threads]
        log = call(arguments, arguments.gmx, "mdrun", "-deffnm", index, "-e", "last.edr", *threads)
        start = ["-c", f"{index}.gro", *(["-t", f"{index}.cpt"] if (arguments.out / f"{index}.cpt").exists() else [])]
    steps = value_in(series[-1], "nsteps")
    return 1e6 * float(re.findall(r"Time:\s+\S+\s+(\S+)", log)[0]) / steps


def gromacs_series(arguments: argparse.Namespace, term: str) -> list[float]:
    call(arguments, arguments.gmx, "energy", "-f", "last.edr", "-dp", "-xvg", "none", answers=term)
    return [float(value) for value in np.loadtxt(arguments.out / "energy.xvg")[:, 1]]


def run_quadrel(arguments: argparse.Namespace, series: list[Path]) -> tuple[long_run.Columns, dict[str, float]]:
    """Returns the rows of the last file, and the µs of a step and the degrees of freedom."""
    call(
        arguments,
        arguments.program,
        "init",
        arguments.topology,
        arguments.coordinates,
        "--overwrite",
        "--settings",
        *series,
    )
    options = ["--device", arguments.device, "--precision", arguments.precision, "--seed", arguments.seed]
    call(arguments, arguments.program, "run", "run.toml", "--overwrite", *options)
    summary = json.loads((arguments.out / "run.out/summary.json").read_text())
    rows = long_run.read_columns(
        arguments.out / "run.out/thermo.csv", summary["steps"] - int(value_in(series[-1], "nsteps")) + 1
    )
    return rows, {"pace": summary["speed"]["us_per_step"], "freedoms": summary["degrees_of_freedom"]}


def value_in(settings: Path, key: str) -> float:
    return float(re.findall(rf"^\s*{key}\s*=\s*([^\s;]+)", settings.read_text(), re.M)[0])


def at_constant_energy(settings: Path, folder: Path) -> Path:
    dropped = r"^\s*(nsteps|nstenergy|nstxout.*|[tp]coupl|gen.vel|comm.mode)\s*=.*"
    steps = round(DRIFT_PICOSECONDS / value_in(settings, "dt"))
    text = re.sub(dropped, "", settings.read_text(), flags=re.M | re.I)
    (folder / "nve.mdp").write_text(f"{text}\nnsteps = {steps}\nnstenergy = 100\n")
    return folder / "nve.mdp"


def slope_of(energies: list[float]) -> tuple[float, float]:
    """The change over the whole series, and its standard error from the changes of eight blocks."""
    means = [part.mean() for part in np.array_split(np.array(energies), long_run.BLOCKS + 1)]
    changes = np.diff(means) * (long_run.BLOCKS + 1)
    return float(changes.mean()), float(changes.std(ddof=1) / math.sqrt(len(changes)))


def main() -> int:
    parser = long_run.common_options(__doc__, "gromacs-runs")
    parser.add_argument("check", choices=["means", "drift", "speed"])
    parser.add_argument("topology", type=lambda name: Path(name).resolve())
    parser.add_argument("coordinates", type=lambda name: Path(name).resolve())
    parser.add_argument("series", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--gmx", default="gmx")
    parser.add_argument("--threads", type=int, default=2, help="of GROMACS")
    arguments = parser.parse_args()
    arguments.program, arguments.out = arguments.program.resolve(), arguments.out.resolve()
    arguments.out.mkdir(parents=True, exist_ok=True)
    series = arguments.series
    if arguments.check == "drift":
        series = [*series, at_constant_energy(series[-1], arguments.out)]
    rows, facts = run_quadrel(arguments, series)
    their_pace = run_gromacs(arguments, series)

    if arguments.check == "speed":
        print(f"µs per step: {facts['pace']:.1f}, GROMACS {their_pace:.1f}")
        return 0
    passed = True
    for term in ["Total-Energy"] if arguments.check == "drift" else ["Density", "Potential"]:
        both = rows[TERMS[term]], gromacs_series(arguments, term)
        if arguments.check == "drift":
            unit = "kT/ns per degree of freedom"
            scales = 2 * [
                1000 / DRIFT_PICOSECONDS / (facts["freedoms"] * long_run.BOLTZMANN * fmean(rows["temperature"]))
            ]
            figures = [slope_of(each) for each in both]
        else:
            unit, scales = ("kg/m^3", [1000, 1]) if term == "Density" else ("kJ/mol", [1, 1])
            figures = [long_run.with_error(fmean, each[len(each) // 4 :]) for each in both]
        (ours, our_error), (theirs, their_error) = (
            (scale * a, scale * b) for scale, (a, b) in zip(scales, figures, strict=True)
        )
        excess = abs(ours) - abs(theirs) if arguments.check == "drift" else abs(ours - theirs)
        passed &= excess <= 3 * math.hypot(our_error, their_error)
        print(f"{term}, {unit}: {ours:.6g} +- {our_error:.2g}, GROMACS {theirs:.6g} +- {their_error:.2g}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
