"""A scrap of peptide, a four-site water and an ion, with their energies in closed form. Units are Quadrel's "md"."""

from dataclasses import dataclass, field
from itertools import combinations, product

import ase.io
import numpy as np
from ase.io.extxyz import key_val_str_to_dict

COULOMB = 138.93545764438198
CUTOFF, DIELECTRIC = 0.9, 78.3
REACTION_FIELD = f'[forces]\ncutoff = {CUTOFF}\ncoulomb = "reaction-field"'

NAMES = ["C", "N", "CA", "C2", "N2", "H", "HA", "OW", "HW1", "HW2", "MW", "CL"]
ELEMENTS = ["C", "N", "C", "C", "N", "H", "H", "O", "H", "H", "", "Cl"]
RESIDUES = {"GLY": range(7), "T4X": range(7, 11), "CL": range(11, 12)}
OXYGEN, SITE = 7, 10
MASSES = [12.01, 14.01, 12.01, 12.01, 14.01, 1.008, 1.008, 16.0, 1.008, 1.008, 0.0, 35.45]
REPARTITIONED_MASSES = MASSES + 2.016 * np.array([0, -1, -1, 0, 0, 1, 1, -2, 1, 1, 0, 0])
CHARGES = np.array([0.5, -0.4, 0.1, 0.6, -0.5, 0.3, 0.4, 0, 0.52, 0.52, -1.04, -1])
TYPES = [0, 1, 0, 0, 1, 2, 2, 3, 4, 4, 4, 5]
SIGMAS = np.array([0.34, 0.325, 0.2, 0.316, 0.1, 0.44])
EPSILONS = np.array([0.36, 0.71, 0.07, 0.68, 0, 0.42])

POSITIONS = 0.1 * np.array(
    [
        *([1.0, 2.0, 3.0], [2.21, 2.553, 3.12], [3.42, 1.79, 3.391], [4.21, 2.402, 4.55], [5.48, 2.05, 4.702]),
        *([2.3, 3.561, 2.98], [4.05, 1.77, 2.493]),
        *([3.0, 6.1, 4.0], [3.757, 6.686, 4.0], [2.243, 6.686, 4.1], [3.5, 5.0, 3.3]),  # the site is out of place
        [6.5, 5.2, 1.4],
    ]
)

# The atoms, and then the parameters of U = k / 2 (x - x0)^2 as k and x0.
BONDS = [(0, 1, 4e5, 0.1335), (1, 2, 2.8e5, 0.1449), (2, 3, 2.6e5, 0.1522), (3, 4, 4e5, 0.1335)]
HYDROGEN_BONDS = [(1, 5, 3.6e5, 0.101), (2, 6, 2.8e5, 0.109)]
ANGLES = [(0, 1, 2, 420, 2.13), (1, 2, 3, 530, 1.92), (2, 3, 4, 590, 2.04), (0, 1, 5, 410, 2.09), (1, 2, 6, 400, 1.91)]
UREY_BRADLEYS = [(0, 5, 3e4, 0.21), (1, 3, 2e4, 0.25)]
IMPROPERS = [(1, 0, 2, 5, 170, 0.0), (0, 2, 1, 5, 90, 3.0), (0, 2, 1, 5, 60, -3.0)]  # one is over 180 degrees away
OH, HH, OM = 0.09572, 0.15136, 0.0125
SITE_WEIGHT = OM / np.sqrt(4 * OH**2 - HH**2)

# The atoms, then k, n and the phase of U = k (1 + cos(n phi - phase)). The first two are one torsion.
TORSIONS = [
    *((0, 1, 2, 3, 1.1, 2, 0.4), (0, 1, 2, 3, 1.8, 3, 0.0), (1, 2, 3, 4, 2.3, 1, np.pi), (0, 1, 2, 6, 0.6, 3, 0.0)),
    *((5, 1, 2, 3, 0.9, 2, 1.0), (5, 1, 2, 6, 0.2, 3, 0.0), (6, 2, 3, 4, 0.7, 1, 0.0)),
]
PERIODIC_IMPROPER = (0, 2, 1, 5, 4.6, 2, np.pi)
PAIRS_14 = list(dict.fromkeys((torsion[0], torsion[3]) for torsion in TORSIONS))
FAR_IN_PEPTIDE = [(0, 4), (4, 5)]
EXCLUSIONS = [pair for atoms in RESIDUES.values() for pair in combinations(atoms, 2) if pair not in FAR_IN_PEPTIDE]

MAP_ATOMS, MAP_SIZE = (0, 1, 2, 3, 4), 24


def map_energy(phi, psi):
    """It has no symmetry, and is so smooth that a spline through its grid is good to 0.001."""
    return 3 * np.cos(phi - 0.3) + np.sin(psi) + 0.5 * np.sin(phi - psi)


def mixed_table(sigmas=SIGMAS, epsilons=EPSILONS):
    """A and B of U = A / r^12 - B / r^6 by two types, after Lorentz and Berthelot."""
    sigma, epsilon = np.add.outer(sigmas, sigmas) / 2, np.sqrt(np.outer(epsilons, epsilons))
    return np.stack([4 * epsilon * sigma**12, 4 * epsilon * sigma**6], axis=-1)


def unmixable_table():
    table = mixed_table()
    table[3, 5] = table[5, 3] = table[3, 5] * [0.4, 1.7]
    table[1, 3] = table[3, 1] = table[1, 3] * [1.2, 0]
    return table


@dataclass
class ForceField:
    """What the formats differ in."""

    table: np.ndarray = field(default_factory=mixed_table)
    table_14: np.ndarray = field(default_factory=mixed_table)
    divisors_14: list = field(default_factory=lambda: [(1.2, 2.0)] * len(PAIRS_14))  # of Coulomb, of Lennard-Jones
    has_map: bool = False
    is_charmm: bool = False


def charmm():
    table_14 = mixed_table(0.9 * SIGMAS, 0.3 * EPSILONS)
    return ForceField(unmixable_table(), table_14, [(1.0, 1.0)] * len(PAIRS_14), has_map=True, is_charmm=True)


def angle(a, b, c):
    return np.arctan2(np.linalg.norm(np.cross(a - b, c - b)), np.dot(a - b, c - b))


def dihedral(a, b, c, d):
    first, second = np.cross(b - a, c - b), np.cross(c - b, d - c)
    return np.arctan2(np.linalg.norm(c - b) * np.dot(b - a, second), np.dot(first, second))


def distance(a, b):
    return np.linalg.norm(a - b)


def harmonic(terms, measure, positions=POSITIONS):
    gaps = [(k, measure(*positions[atoms]) - x0) for *atoms, k, x0 in terms]
    return sum(k / 2 * ((gap + np.pi) % (2 * np.pi) - np.pi) ** 2 for k, gap in gaps)


def lennard_jones(table, i, j, r):
    return table[TYPES[i], TYPES[j]] @ [r**-12, -(r**-6)]


def bonded_energies(forces, x):
    energy = {
        "bond": harmonic(BONDS, distance, x),
        "angle": harmonic(ANGLES, angle, x),
        "torsion": sum(
            k * (1 + np.cos(n * dihedral(*x[atoms]) - phase)) for *atoms, k, n, phase in [*TORSIONS, PERIODIC_IMPROPER]
        ),
        "lj14": 0,
        "coulomb14": 0,
    }
    for (i, j), (of_coulomb, of_lj) in zip(PAIRS_14, forces.divisors_14, strict=True):
        energy["lj14"] += lennard_jones(forces.table_14, i, j, distance(x[i], x[j])) / of_lj
        energy["coulomb14"] += COULOMB * CHARGES[i] * CHARGES[j] / distance(x[i], x[j]) / of_coulomb
    if forces.has_map:
        energy["cmap"] = map_energy(dihedral(*x[list(MAP_ATOMS[:4])]), dihedral(*x[list(MAP_ATOMS[1:])]))
    if forces.is_charmm:
        energy["improper"] = harmonic(IMPROPERS, dihedral, x)
        energy["bond"] += harmonic(UREY_BRADLEYS, distance, x)
    return energy


def energies(forces=None, positions=POSITIONS, box=None, site=None):
    """Of whole molecules, with the bonds to hydrogen constrained. With a box, under a reaction field."""
    forces = forces or ForceField()
    x = positions.copy()
    oxygen, first, second = x[OXYGEN:SITE]
    x[SITE] = oxygen + SITE_WEIGHT * (first + second - 2 * oxygen) if site is None else site
    energy = bonded_energies(forces, x) | {"lj": 0, "coulomb": 0}

    shifts = np.zeros((1, 3)) if box is None else np.array(list(product(range(-2, 3), repeat=3))) @ box
    k = (DIELECTRIC - 1) / (2 * DIELECTRIC + 1) / CUTOFF**3
    for i, j in set(combinations(range(len(x)), 2)) - set(EXCLUSIONS):
        r = np.linalg.norm(x[i] - x[j] + shifts, axis=1).min()
        if box is None or r < CUTOFF:
            field_term = 0 if box is None else k * (r**2 - CUTOFF**2) - 1 / CUTOFF
            energy["lj"] += lennard_jones(forces.table, i, j, r)
            energy["coulomb"] += COULOMB * CHARGES[i] * CHARGES[j] * (1 / r + field_term)
    return energy


def assert_same_terms(found, expected):
    """A restart rounds positions to 1e-8 nm, and forces are of the order of 1000 kJ/(mol nm)."""
    for term in (found.keys() | expected.keys()) - {"total"}:
        slack = 1e-3 if term == "cmap" else 1e-5
        np.testing.assert_allclose(found.get(term, 0), expected.get(term, 0), rtol=1e-6, atol=slack, err_msg=term)


def final_state(folder):
    """Its species are the force field's types, which ASE can only take as labels."""
    return ase.io.read(
        folder / "run.out/final.xyz",
        properties_parser=lambda line: key_val_str_to_dict(line.replace("species:", "label:")),
    )


def cell_record(cell):
    return "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n".format(*cell)


def atom_record(serial, name, residue, number, position, element=""):
    """`position` is in Å."""
    x, y, z = position
    names = f"{serial:>5}  {name:<3} {residue:>3} A{number:>4}"
    return f"ATOM  {names}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00{element:>12}\n"


def pdb(positions=POSITIONS, cell=None):
    """With no elements, as many programs write it."""
    records = [cell_record(cell)] if cell else []
    for number, (residue, atoms) in enumerate(RESIDUES.items(), 1):
        records += [atom_record(i + 1, NAMES[i], residue, number, 10 * positions[i]) for i in atoms]
    return "".join(records) + "END\n"
