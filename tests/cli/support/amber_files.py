"""Writes the small mixture as Amber's files, after the description of their formats."""

import numpy as np
import small_mixture as mixture
from scipy.io import netcdf_file

KILOCALORIE = 4.184
AKMA_VELOCITY = 2.0455  # nm/ps


def sections(forces=None, cell=None):
    """The values of a prmtop file by %FLAG. Each term has a kind of its own."""
    forces = forces or mixture.ForceField()
    count, types = len(mixture.NAMES), len(mixture.SIGMAS)
    water = [(7, 8, 4.6e5, mixture.OH), (7, 9, 4.6e5, mixture.OH), (8, 9, 4.6e5, mixture.HH)]
    hydrogen_bonds = mixture.HYDROGEN_BONDS + water
    bonds = [*hydrogen_bonds, *mixture.BONDS, (7, 10, 4.6e5, mixture.OM)]
    bond_rows = rows(bonds, 2)
    torsions = [*mixture.TORSIONS, mixture.PERIODIC_IMPROPER]
    torsion_rows = rows(torsions, 4)
    torsion_rows[1, 2] *= -1  # its 1-4 pair has been counted
    torsion_rows[-1, 2:4] *= -1
    divisors = np.array([forces.divisors_14[0], *forces.divisors_14, (0.0, 0.0)])
    excluded = [[j + 1 for first, j in mixture.EXCLUSIONS if first == i] or [0] for i in range(count)]
    lower = np.tril_indices(types)
    row_of_pair = np.zeros((types, types), int)
    row_of_pair[lower] = row_of_pair.T[lower] = np.arange(len(lower[0])) + 1

    def lennard_jones(prefix, table):
        repulsion, attraction = (table[lower] * [1e12, 1e6] / KILOCALORIE).T
        return {f"{prefix}_ACOEF": repulsion, f"{prefix}_BCOEF": attraction}

    pointers = np.zeros(31, int)
    pointers[:4] = count, types, len(hydrogen_bonds), len(bonds) - len(hydrogen_bonds)
    pointers[[5, 7]] = pointers[[13, 14]] = pointers[[16, 17]] = len(mixture.ANGLES), len(torsions)
    pointers[[10, 11, 12, 15]] = sum(map(len, excluded)), len(mixture.RESIDUES), pointers[3], len(bonds)
    pointers[[27, 30]] = cell is not None, 1
    found = {
        "CTITLE" if forces.is_charmm else "TITLE": ["test"],
        "POINTERS": pointers,
        "ATOM_NAME": mixture.NAMES,
        "CHARGE": (np.sqrt(332.0716) if forces.is_charmm else 18.2223) * mixture.CHARGES,
        "ATOMIC_NUMBER": [6, 7, 6, 6, 7, 1, 1, 8, 1, 1, 0, 17],
        "MASS": mixture.MASSES,
        "ATOM_TYPE_INDEX": np.add(mixture.TYPES, 1),
        "NUMBER_EXCLUDED_ATOMS": [len(partners) for partners in excluded],
        "NONBONDED_PARM_INDEX": row_of_pair,
        "RESIDUE_LABEL": list(mixture.RESIDUES),
        "RESIDUE_POINTER": [atoms.start + 1 for atoms in mixture.RESIDUES.values()],
        **springs("BOND", bonds),
        **springs("ANGLE", mixture.ANGLES, unit=1),
        "DIHEDRAL_FORCE_CONSTANT": [torsion[4] / KILOCALORIE for torsion in torsions],
        "DIHEDRAL_PERIODICITY": [float(torsion[5]) for torsion in torsions],
        "DIHEDRAL_PHASE": [torsion[6] for torsion in torsions],
        "SCEE_SCALE_FACTOR": divisors[:, 0],
        "SCNB_SCALE_FACTOR": divisors[:, 1],
        **lennard_jones("LENNARD_JONES", forces.table),
        "BONDS_INC_HYDROGEN": bond_rows[: len(hydrogen_bonds)],
        "BONDS_WITHOUT_HYDROGEN": bond_rows[len(hydrogen_bonds) :],
        "ANGLES_INC_HYDROGEN": [],
        "ANGLES_WITHOUT_HYDROGEN": rows(mixture.ANGLES, 3),
        "DIHEDRALS_INC_HYDROGEN": [],
        "DIHEDRALS_WITHOUT_HYDROGEN": torsion_rows,
        "EXCLUDED_ATOMS_LIST": np.concatenate(excluded),
        "AMBER_ATOM_TYPE": ["C", "N", "CX", "C", "N", "H", "H1", "OW", "HW", "HW", "EP", "Cl-"],
    }
    if cell is not None:
        found["BOX_DIMENSIONS"] = np.array([cell[4], *cell[:3]], float)
    found["RADII"] = [1.5] * count
    if forces.is_charmm:
        found |= charmm_sections() | lennard_jones("LENNARD_JONES_14", forces.table_14)
    if forces.has_map:
        found |= map_sections("CHARMM_CMAP" if forces.is_charmm else "CMAP")
    return found


def rows(terms, atoms, stride=3, start=0):
    return np.array([[*(stride * i + start for i in term[:atoms]), kind] for kind, term in enumerate(terms, 1)])


def springs(prefix, terms, unit=10, centre="EQUIL_VALUE"):
    stiffness, rest = np.array([term[-2:] for term in terms]).T
    return {f"{prefix}_FORCE_CONSTANT": stiffness / 2 / KILOCALORIE / unit**2, f"{prefix}_{centre}": unit * rest}


def charmm_sections():
    return {
        "CHARMM_UREY_BRADLEY_COUNT": [len(mixture.UREY_BRADLEYS)] * 2,
        "CHARMM_UREY_BRADLEY": rows(mixture.UREY_BRADLEYS, 2, stride=1, start=1),
        **springs("CHARMM_UREY_BRADLEY", mixture.UREY_BRADLEYS),
        "CHARMM_NUM_IMPROPERS": [len(mixture.IMPROPERS)],
        "CHARMM_IMPROPERS": rows(mixture.IMPROPERS, 4, stride=1, start=1),
        "CHARMM_NUM_IMPR_TYPES": [len(mixture.IMPROPERS)],
        **springs("CHARMM_IMPROPER", mixture.IMPROPERS, unit=1, centre="PHASE"),
    }


def map_sections(prefix):
    angles = np.linspace(-np.pi, np.pi, mixture.MAP_SIZE, endpoint=False)
    return {
        f"{prefix}_COUNT": [1, 1],
        f"{prefix}_RESOLUTION": [mixture.MAP_SIZE],
        f"{prefix}_PARAMETER_01": mixture.map_energy(angles[:, None], angles) / KILOCALORIE,
        f"{prefix}_INDEX": rows([mixture.MAP_ATOMS], 5, stride=1, start=1),
    }


def columns(values, spec, per_line):
    fields = [format(value, spec) for value in values]
    return "".join("".join(fields[at : at + per_line]) + "\n" for at in range(0, max(len(fields), 1), per_line))


def prmtop(values_by_flag):
    layouts = {"U": ("20a4", "<4", 20), "i": ("10I8", "8d", 10), "f": ("5E16.8", "16.8E", 5)}
    text = "%VERSION  VERSION_STAMP = V0001.000\n"
    for flag, values in values_by_flag.items():
        values = np.ravel(values)
        name, spec, per_line = layouts[values.dtype.kind]
        text += f"%FLAG {flag}\n%FORMAT({name})\n" + columns(values, spec, per_line)
    return text


def rst7(positions=mixture.POSITIONS, velocities=None, cell=None):
    lists = [10 * positions, None if velocities is None else velocities / AKMA_VELOCITY, cell]
    numbers = "".join(columns(np.ravel(values), "12.7f", 6) for values in lists if values is not None)
    return f"a title\n{len(positions):5}  0.1000000E+02\n{numbers}"


def write_netcdf(path, positions, velocities, cell, version=2, **attributes):
    """`attributes` are those of the coordinates."""
    with netcdf_file(path, "w", version=version) as file:
        file.Conventions = "AMBERRESTART"
        for name, size in {"atom": len(positions), "spatial": 3, "cell_spatial": 3, "cell_angular": 3}.items():
            file.createDimension(name, size)
        file.createVariable("coordinates", "d", ("atom", "spatial"))[:] = 10 * positions
        for name, value in ({"units": "angstrom"} | attributes).items():
            setattr(file.variables["coordinates"], name, value)
        file.createVariable("velocities", "d", ("atom", "spatial"))[:] = velocities / AKMA_VELOCITY
        file.variables["velocities"].scale_factor = np.float64(20.455)
        file.createVariable("cell_lengths", "d", ("cell_spatial",))[:] = cell[:3]
        file.createVariable("cell_angles", "d", ("cell_angular",))[:] = cell[3:]
