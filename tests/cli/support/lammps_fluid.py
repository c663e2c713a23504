"""64 Lennard-Jones atoms of two types, in four layers, as a LAMMPS data file and an input for it."""

import itertools

import numpy as np

SITES = np.array(list(itertools.product(range(4), repeat=3)))[:, ::-1]
POSITIONS = 1.25 * SITES + 0.5 + np.round(0.1 * np.sin(np.arange(192.0) ** 2), 3).reshape(64, 3)
VELOCITIES = np.round(np.cos(np.arange(192.0) ** 2), 3).reshape(64, 3)
TYPES = 1 + np.arange(64) % 2
MASSES = np.array([1.0, 3.0])[TYPES - 1]
BOX = ["0 5 xlo xhi", "0 5 ylo yhi", "0 5 zlo zhi"]
FORCES = "pair_style lj/cut 2.4; pair_coeff * * 1 1"


def table(heading, *columns):
    rows = np.column_stack([np.arange(1, len(columns[0]) + 1), *columns])
    return ["", heading, "", *(" ".join(f"{value:.12g}" for value in row) for row in rows)]


def data_file(title="a fluid", moving=False, spheres=False, sections=()):
    """Spheres have the diameters 0.8 and 1, and a density of 2."""
    lines = [title, "", "64 atoms", "2 atom types", *BOX, *sections]
    if spheres:
        lines += table("Atoms # sphere", TYPES, 0.6 + 0.2 * TYPES, np.full(64, 2), POSITIONS)
    else:
        lines += table("Masses", [1, 3]) + table("Atoms # atomic", TYPES, POSITIONS)
    if moving:
        lines += table("Velocities", VELOCITIES, np.zeros((64, 3 if spheres else 0)))
    return "\n".join(lines) + "\n"


def write(folder, commands, units="lj", forces=FORCES, **data):
    """Writes in.fluid, whose commands are given with "; " between them."""
    (folder / "fluid.data").write_text(data_file(**data))
    style = "sphere" if data.get("spheres") else "atomic"
    script = f"units {units}; atom_style {style}; read_data fluid.data; {forces}; {commands}"
    (folder / "in.fluid").write_text(script.replace("; ", "\n") + "\n")
