"""A cube of TIP3P water of any size, in each format that Quadrel reads, with the run file that names it."""

import itertools
from collections.abc import Callable, Iterable

Files = dict[str, str | bytes]

SPACING = 3.1  # in angstroms, as are all lengths here
SITES = [("O", 16.0, -0.834, (0, 0, 0)), ("H", 1.008, 0.417, (0.9572, 0, 0)), ("H", 1.008, 0.417, (-0.24, 0.9266, 0))]
RUN = 'units = "md"\nforces.cutoff = 0.9\n'
TYPES = 'type = [{ name = "O", mass = 16, sigma = 0.315, epsilon = 0.636 }, { name = "H", mass = 1 }]\n'
EMPTY_SECTIONS = """BONDS_WITHOUT_HYDROGEN ANGLES_INC_HYDROGEN ANGLES_WITHOUT_HYDROGEN DIHEDRALS_INC_HYDROGEN
    DIHEDRALS_WITHOUT_HYDROGEN ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY
    DIHEDRAL_PHASE"""


class Water:
    def __init__(self, cells: int) -> None:
        self.edge = cells * SPACING
        self.atoms = [
            (name, mass, charge, [SPACING * whole + part for whole, part in zip(cell, offset, strict=True)])
            for cell in itertools.product(range(cells), repeat=3)
            for name, mass, charge, offset in SITES
        ]
        self.oxygens = range(0, len(self.atoms), 3)
        self.bonds = [(oxygen, oxygen + k) for oxygen in self.oxygens for k in (1, 2)]


def xyz_text(water: Water) -> str:
    head = f'{len(water.atoms)}\nLattice="{water.edge} 0 0 0 {water.edge} 0 0 0 {water.edge}"\n'
    return head + "".join(f"{name} {x:.4f} {y:.4f} {z:.4f}\n" for name, _, _, (x, y, z) in water.atoms)


def xyz(water: Water) -> Files:
    return {"run.toml": RUN + TYPES + 'system.file = "w.xyz"', "w.xyz": xyz_text(water)}


def pdb(water: Water) -> Files:
    text = f"CRYST1{3 * f'{water.edge:9.3f}'}{3 * '  90.00'}\n" + "".join(
        f"ATOM  {i % 100000:5}  {name:3} HOH A{i // 3 % 10000:4}    {x:8.3f}{y:8.3f}{z:8.3f}{name:>24}\n"
        for i, (name, _, _, (x, y, z)) in enumerate(water.atoms)
    )
    return {"run.toml": RUN + TYPES + 'system.file = "w.pdb"', "w.pdb": text}


def lammps(water: Water) -> Files:
    data = f"\n{len(water.atoms)} atoms\n{len(water.bonds)} bonds\n2 atom types\n1 bond types\n"
    data += "".join(f"0 {water.edge} {axis}lo {axis}hi\n" for axis in "xyz") + "\nAtoms\n\n"
    data += "".join(
        f"{i + 1} {i // 3 + 1} {min(i % 3, 1) + 1} {charge} {x:.4f} {y:.4f} {z:.4f}\n"
        for i, (_, _, charge, (x, y, z)) in enumerate(water.atoms)
    )
    data += "\nBonds\n\n" + "".join(f"{n + 1} 1 {i + 1} {j + 1}\n" for n, (i, j) in enumerate(water.bonds))
    commands = """units real; atom_style full; read_data w.data; mass 1 16; mass 2 1; pair_style lj/cut/coul/cut 9
        pair_coeff * * 0 1; bond_style harmonic; bond_coeff 1 450 0.9572; fix 1 all shake 1e-6 20 0 b 1"""
    return {"run.toml": RUN + 'system.file = "in.w"', "in.w": commands.replace(";", "\n"), "w.data": data}


def openmm(water: Water) -> Files:
    def listing(tag: str, items: Iterable[str]) -> str:
        return f"<{tag}s>\n" + "".join(f"<{tag} {item}/>\n" for item in items) + f"</{tag}s>"

    edge = water.edge / 10
    text = f"""<System type="System" version="1"><PeriodicBoxVectors>
        <A x="{edge}" y="0" z="0"/><B x="0" y="{edge}" z="0"/><C x="0" y="0" z="{edge}"/></PeriodicBoxVectors>
        {listing("Particle", (f'mass="{atom[1]}"' for atom in water.atoms))}
        {listing("Constraint", (f'd="0.09572" p1="{i}" p2="{j}"' for i, j in water.bonds))}
        <Forces><Force type="NonbondedForce" version="4" method="4" cutoff="0.9" ewaldTolerance="5e-4"
            dispersionCorrection="0" rfDielectric="78" useSwitchingFunction="0" switchingDistance="-1">
        {listing("Particle", (f'q="{atom[2]}" sig="0.3" eps="0"' for atom in water.atoms))}
        {listing("Exception", (f'p1="{i}" p2="{j}" q="0" sig="1" eps="0"' for i, j in water.bonds))}
        </Force></Forces></System>"""
    run_file = RUN + 'system = { file = "w.xml", coordinates = "w.xyz" }'
    return {"run.toml": run_file, "w.xml": text, "w.xyz": xyz_text(water)}


def amber(water: Water) -> Files:
    def columns(values: Iterable[object], spec: str, per_line: int) -> str:
        fields = [format(value, spec) for value in values]
        return "".join("".join(fields[at : at + per_line]) + "\n" for at in range(0, len(fields), per_line))

    atoms, molecules = len(water.atoms), len(water.oxygens)
    pointers = dict.fromkeys(range(31), 0) | {0: atoms, 1: 1, 2: 2 * molecules, 10: 4 * molecules, 11: molecules}
    names = [atom[0] for atom in water.atoms]
    words = {"ATOM_NAME": names, "AMBER_ATOM_TYPE": names, "RESIDUE_LABEL": molecules * ["WAT"]}
    integers = {
        "POINTERS": list((pointers | {15: 1, 27: 1}).values()),
        "ATOM_TYPE_INDEX": atoms * [1],
        "NONBONDED_PARM_INDEX": [1],
        "RESIDUE_POINTER": [oxygen + 1 for oxygen in water.oxygens],
        "BONDS_INC_HYDROGEN": [value for i, j in water.bonds for value in (3 * i, 3 * j, 1)],
        "NUMBER_EXCLUDED_ATOMS": molecules * [2, 1, 1],
        "EXCLUDED_ATOMS_LIST": [value for at in water.oxygens for value in (at + 2, at + 3, at + 3, 0)],
    }
    reals = {
        "CHARGE": [18.2223 * atom[2] for atom in water.atoms],
        "MASS": [atom[1] for atom in water.atoms],
        "BOND_FORCE_CONSTANT": [450.0],
        "BOND_EQUIL_VALUE": [0.9572],
        "LENNARD_JONES_ACOEF": [0.0],
        "LENNARD_JONES_BCOEF": [0.0],
        "BOX_DIMENSIONS": [90.0, *3 * [water.edge]],
    }
    text = "".join(f"%FLAG {flag}\n%FORMAT(20a4)\n{columns(values, '4', 20)}" for flag, values in words.items())
    text += "".join(f"%FLAG {flag}\n%FORMAT(10I8)\n{columns(values, '8', 10)}" for flag, values in integers.items())
    text += "".join(f"%FLAG {flag}\n%FORMAT(5E16.8)\n{columns(values, '16.8E', 5)}" for flag, values in reals.items())
    text += "".join(f"%FLAG {flag}\n%FORMAT(10I8)\n" for flag in EMPTY_SECTIONS.split())
    restart = f"\n{atoms}\n" + columns((part for atom in water.atoms for part in atom[3]), "12.7f", 6)
    run_file = RUN + 'forces.coulomb = "pme"\nsystem = { file = "w.prmtop", coordinates = "w.rst7" }'
    return {"run.toml": run_file, "w.prmtop": text, "w.rst7": restart}


def gromacs(water: Water) -> Files:
    topology = f"""[ defaults ]; 1 2 yes 0.5 0.8333; [ atomtypes ]; O 8 16.0 0 A 0.315 0.636; H 1 1.008 0 A 0 0
        [ moleculetype ]; SOL 2; [ atoms ]; 1 O 1 SOL OW 1 -0.834; 2 H 1 SOL HW1 1 0.417; 3 H 1 SOL HW2 1 0.417
        [ settles ]; 1 1 0.09572 0.15139; [ exclusions ]; 1 2 3; 2 1 3; 3 1 2
        [ system ]; Water; [ molecules ]; SOL {len(water.oxygens)}"""
    coordinates = f"Water\n{len(water.atoms)}\n" + "".join(
        f"{(i // 3 + 1) % 100000:5}SOL  {('OW', 'HW1', 'HW2')[i % 3]:>5}{(i + 1) % 100000:5}"
        f"{x / 10:8.3f}{y / 10:8.3f}{z / 10:8.3f}\n"
        for i, (_, _, _, (x, y, z)) in enumerate(water.atoms)
    )
    coordinates += 3 * f"{water.edge / 10:10.5f}" + "\n"
    run_file = RUN + 'forces.coulomb = "pme"\nsystem = { file = "w.top", coordinates = "w.gro" }'
    return {"run.toml": run_file, "w.top": topology.replace(";", "\n"), "w.gro": coordinates}


def charmm(water: Water) -> Files:
    psf = f"PSF EXT XPLOR\n\n1 !NTITLE\n* Water\n\n{len(water.atoms)} !NATOM\n" + "".join(
        f"{i + 1} W {i // 3 + 1} TIP3 {('OH2', 'H1', 'H2')[i % 3]} {name}T {charge} {mass} 0\n"
        for i, (name, mass, charge, _) in enumerate(water.atoms)
    )
    psf += f"\n{len(water.bonds)} !NBOND\n" + "".join(f"{i + 1} {j + 1}\n" for i, j in water.bonds)
    psf += f"\n{len(water.oxygens)} !NTHETA\n" + "".join(f"{i + 2} {i + 1} {i + 3}\n" for i in water.oxygens)
    psf += "\n0 !NPHI\n\n0 !NIMPHI\n"
    parameters = """ATOMS; MASS -1 OT 16.0; MASS -1 HT 1.008; BONDS; OT HT 450 0.9572; ANGLES; HT OT HT 55 104.52
        NONBONDED; OT 0 -0.1521 1.7682; HT 0 -0.046 0.2245; END"""
    run_file = (
        RUN + 'forces.coulomb = "pme"\nsystem = { file = "w.psf", coordinates = "w.xyz", parameters = ["w.prm"] }'
    )
    return {"run.toml": run_file, "w.psf": psf, "w.prm": parameters.replace(";", "\n"), "w.xyz": xyz_text(water)}


FORMATS: dict[str, Callable[[Water], Files]] = {
    "XYZ": xyz,
    "PDB": pdb,
    "LAMMPS": lammps,
    "OpenMM": openmm,
    "Amber": amber,
    "GROMACS": gromacs,
    "CHARMM": charmm,
}
