#!/usr/bin/env python3
"""Compares the barostat's kinds with other engines, and fails if a mean is over three standard errors off.

crystal    The cell of a tetragonal alloy under the anisotropic barostat, beside LAMMPS's `fix npt aniso`.
           It needs `lmp`.
bilayer    The area of a coarse-grained lipid bilayer, at a surface tension, beside OpenMM's
           MonteCarloMembraneBarostat. It needs the Python package `openmm`.
"""

import argparse
import itertools
import math
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import coarse_bilayer
import long_run

CRYSTAL_RUN_FILE = """units = "reduced"
system = {{ file = "in.alloy", temperature = 0.6 }}
output = {{ thermo_every = 10 }}
[[stage]]
steps = {steps}
dt = 0.005
thermostat = {{ kind = "langevin", temperature = 0.3, friction = 1 }}
barostat = {{ pressure = 1, kind = "anisotropic", every = 2 }}
"""

CRYSTAL_IN_LAMMPS = """include in.alloy
velocity all create 0.6 1
neigh_modify delay 0 every 1 check yes
timestep 0.005
fix motion all npt temp 0.3 0.3 0.5 aniso 1 1 2
variable x equal lx
variable y equal ly
variable z equal lz
variable step equal step
fix cell all print 10 "${{step}},${{x}},${{y}},${{z}}" file lammps.csv screen no title step,box_x,box_y,box_z
run {steps}
"""

BILAYER_RUN_FILE = """units = "md"
system = {{ file = "system.xml", coordinates = "state.xml", temperature = {temperature} }}
output = {{ thermo_every = 100 }}
[[stage]]
steps = {steps}
dt = {dt}
thermostat = {{ kind = "langevin", temperature = {temperature}, friction = 1 }}
"""

Comparison = tuple[str, list[float], list[float]]  # a name, Quadrel's series and the peer's


def write_alloy(folder: Path) -> None:
    """Writes in.alloy: 500 atoms of two sizes in alternate planes along z (L1_0), which start in a cube."""
    cells, edge = 5, 1.5
    basis = [(1, 0, 0, 0), (1, 0.5, 0.5, 0), (2, 0.5, 0, 0.5), (2, 0, 0.5, 0.5)]
    atoms = [
        f"{kind} {(i + x) * edge} {(j + y) * edge} {(k + z) * edge}"
        for i, j, k in itertools.product(range(cells), repeat=3)
        for kind, x, y, z in basis
    ]
    lines = ["alloy\n", f"{len(atoms)} atoms", "2 atom types", *(f"0 {cells * edge} {a}lo {a}hi" for a in "xyz")]
    lines += ["\nMasses\n\n1 1\n2 1\n\nAtoms # atomic\n", *(f"{n} {atom}" for n, atom in enumerate(atoms, 1))]
    (folder / "alloy.data").write_text("\n".join(lines) + "\n")
    pairs = "pair_coeff 1 1 1 1\npair_coeff 2 2 1 0.97\npair_coeff 1 2 1.2 0.94\n"
    (folder / "in.alloy").write_text(f"units lj\nread_data alloy.data\npair_style lj/cut 2.5\n{pairs}")


def compare_crystal(arguments: argparse.Namespace) -> list[Comparison]:
    steps, settling = 100_000, 5000
    write_alloy(arguments.out)
    ours = long_run.run(arguments, CRYSTAL_RUN_FILE.format(steps=steps), settling)
    (arguments.out / "in.npt").write_text(CRYSTAL_IN_LAMMPS.format(steps=steps))
    subprocess.run(["lmp", "-in", "in.npt", "-screen", "none"], cwd=arguments.out, check=True)
    theirs = long_run.read_columns(arguments.out / "lammps.csv", settling)
    return [(name, ours[name], theirs[name]) for name in ("box_x", "box_y", "box_z")]


def compare_bilayer(arguments: argparse.Namespace) -> list[Comparison]:
    """Under a tension the area takes long to settle. So OpenMM goes on from where Quadrel ends, for as long as Quadrel
    has sampled. If the two differed, it would leave that state."""
    settling, sampling = 400_000, 300_000
    coarse_bilayer.write_start(arguments.out, arguments.tension)
    run_file = BILAYER_RUN_FILE.format(
        steps=settling + sampling, dt=coarse_bilayer.DT, temperature=coarse_bilayer.TEMPERATURE
    )
    rows = long_run.run(arguments, run_file, settling)
    ours = [x * y / coarse_bilayer.LIPIDS_IN_LEAFLET for x, y in zip(rows["box_x"], rows["box_y"], strict=True)]
    theirs = coarse_bilayer.areas_in_openmm(arguments.out, sampling, every=100)
    return [(f"nm^2 per lipid at {arguments.tension:g} bar nm", ours, theirs)]


def main() -> int:
    parser = long_run.common_options(__doc__, "barostat-peers")
    parser.add_argument("system", choices=["crystal", "bilayer"])
    parser.add_argument("--tension", type=float, default=0, help="of the bilayer, in bar nm")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    passed = True
    for name, *series in (compare_crystal if arguments.system == "crystal" else compare_bilayer)(arguments):
        (ours, our_error), (theirs, their_error) = (long_run.with_error(fmean, each) for each in series)
        is_close = abs(ours - theirs) <= 3 * math.hypot(our_error, their_error)
        verdict = "ok" if is_close else "FAILED"
        print(f"{name:32}{ours:9.4f} +- {our_error:.4f}   peer {theirs:.4f} +- {their_error:.4f}   {verdict}")
        passed &= is_close
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
