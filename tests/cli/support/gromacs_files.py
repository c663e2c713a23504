"""A small GROMACS system with every function type that Quadrel reads, and the answers of `gmx_d` for it."""

import os
import subprocess
from pathlib import Path

import numpy as np
from openmm import app

FORCE_FIELD = """A banner before the first section, as CHARMM27 has.
#define STIFF 0.15 2.5e5 ; a macro with a comment
[ defaults ]
1 {rule} yes 0.5 0.8333
[ atomtypes ]
C1 CT 6 12.011 0.1 A {C1}
C2 CT 12.011 -0.1 A {C2}
N 7 14.007 0 A {N}
H 1.008 0 A {H}
V 0 0 V 0 0
[ nonbond_params ]
C1 N 1 {C2}
[ pairtypes ]
C2 H 1 {H}
[ bondtypes ]
CT CT 1 0.9 1
CT CT 1 STIFF
N CT 2 0.15 5e6
[ constrainttypes ]
H N 1 0.15
[ angletypes ]
CT CT N 5 110 400 0.25 9000
[ dihedraltypes ]
X CT CT X 9 0 1 3
CT CT N X 9 180 2 2
CT CT N X 9 30 3 1
X CT N CT 9 0 50 1
CT N 3 1 2 3 4 5 6
CT H 2 10 40
"""

TOPOLOGY = """#include "field/forcefield.itp"
[ moleculetype ]
Unused 1
[ atoms ]
1 H 1 UNK X 1
2 H 1 UNK Y 1
[ bonds ]
1 2 3 0.1 1 1
[ MoleculeType ]
Chain 2
[atoms]
1 C1 1 AAA C1 1 0.3
2 C2 1 AAA C2 1
3 N 1 AAA N 1 -0.4 15
4 C1 2 BBB C3 2 0.2 12 C2 0 12
5 H 2 BBB H 2 0.1
6 C2 2 BBB C4 2 -0.1
7 V 2 BBB V1 2 0.1
8 V 2 BBB V2 2 -0.1
9 V 2 BBB V3 2 0.1
10 V 2 BBB V4 2 -0.1
11 V 2 BBB V5 2 0.1
12 V 2 BBB V6 2 -0.1
13 V 2 BBB V7 2 0.1
14 V 2 BBB V8 2 -0.1
15 V 2 BBB V9 2 0.1
16 V 2 BBB VA 2 -0.1
17 V 2 BBB VB 2 0.1
[ bonds ]
1 2
2 3 2
3 4 1 0.14 \\
   2e5
4 6 5
1 6 6 0.5 500
[ constraints ]
3 5 1
[ pairs ]
1 4 1
2 5 1
1 5 1 {N}
2 6 2 0.5 0.3 -0.2 {C1}
[ angles ]
1 2 3 5
2 3 4 2 120 300
3 4 6 10 130 25
2 3 5 1 115 350
[ dihedrals ]
1 2 3 4 9
4 3 2 1 1
1 2 3 5 3
2 3 4 6 5 1 2 3 4
2 4 3 5 2
1 3 2 4 4 180 4 2
1 2 4 6 1 60 2 -3
[ virtual_sites2 ]
7 1 2 1 0.3
8 2 3 2 -0.05
[ virtual_sites3 ]
9 1 2 3 1 0.2 0.4
10 2 1 3 2 0.4 -0.1
11 4 3 2 3 120 0.1
12 3 2 4 4 -0.3 -0.3 4
[ virtual_sites4 ]
13 3 2 4 5 2 0.9 1.1 0.08
[ virtual_sitesn ]
14 1 1 2 3 4 6
15 2 1 3 5
16 3 2 1.5 6 0.5
17 1 7 9
[ exclusions ]
"""
TOPOLOGY += "".join(f"{site} {' '.join(map(str, range(1, site)))}\n" for site in range(7, 18))
TOPOLOGY += """#ifdef POSRES
#ifndef FC
#define FC 1000
#endif
[ position_restraints ]
1 1 0 0 FC
3 1 FC FC FC
6 2 1 0.01 FC
[ dihedral_restraints ]
1 2 3 4 1 60 10 FC
#else
#undef STIFF
#endif
[ moleculetype ]
SOL 2
[ atoms ]
1 N 1 SOL OW 1 -0.8 16
2 H 1 SOL HW1 1 0.4
3 H 1 SOL HW2 1 0.4
[ settles ]
1 1 0.1 0.1633
[ exclusions ]
1 2 3
2 3
[ system ]
Two chains
[ molecules ]
chain 1
SOL 2
Unused 0
Chain 1
[ intermolecular_interactions ]
[ bonds ]
1 18 6 0.6 100
"""

NAMES = ["C1", "C2", "N", "C3", "H", "C4", *(f"V{k}" for k in "123456789AB")]
CHAIN = [[0, 0, 0], [0.15, 0, 0], [0.2, 0.14, 0], [0.33, 0.16, 0.05], [0.1, 0.24, -0.05], [0.42, 0.27, 0.02]]
WATER = [[0, 0, 0], [0.1, 0, 0], [-0.0333, 0.0943, 0]]
MDP = {
    "coulombtype": "Reaction-Field",
    "epsilon_rf": 60,
    "epsilon-r": 2,
    "rvdw": 1.1,
    "rcoulomb": 1.1,
    "continuation": "yes",
}


def gro(decimals=5):
    """The second chain is split by a face of the box."""
    chain = np.vstack([CHAIN, np.full((11, 3), 0.2)])
    blocks = [
        chain + 0.5,
        np.add(WATER, [0.6, 1.1, 0.6]),
        np.add(WATER, [1.2, 0.4, 0.9]),
        chain[:, ::-1] + [1, 1.2, -0.2],
    ]
    names = [*NAMES, *2 * ["OW", "HW1", "HW2"], *NAMES]
    positions = np.vstack(blocks)
    positions[positions[:, 2] < 0] += [0.3, -0.4, 2.7]
    rows = [
        f"{1:5}{'RES':5}{name:>5}{number:5}" + "".join(f"{x:{decimals + 5}.{decimals}f}" for x in position)
        for number, (name, position) in enumerate(zip(names, positions, strict=True), 1)
    ]
    return "\n".join(["a title", str(len(rows)), *rows, "3.0 2.9 2.7 0 0 0.5 0 0.3 -0.4", ""])


def mdp(settings):
    return "".join(f"{key} = {value}\n" for key, value in settings.items())


def files(rule=2, **settings):
    sizes = {"C1": (0.33, 0.4), "C2": (0.3, 0.3), "N": (0.31, 0.7), "H": (0.1, 0.06)}
    wells = {name: f"{4 * e * s**6} {4 * e * s**12}" if rule == 1 else f"{s} {e}" for name, (s, e) in sizes.items()}
    return {
        "field/forcefield.itp": '#include "types.itp"\n',
        "field/types.itp": FORCE_FIELD.format(rule=rule, **wells),
        "topol.top": TOPOLOGY.format(**wells),
        "conf.gro": gro(),
        "grompp.mdp": mdp(MDP | settings),
        "run.toml": 'units = "md"\n[system]\nfile = "topol.top"\ncoordinates = "conf.gro"\nsettings = "grompp.mdp"\n',
    }


def write(folder, named_texts):
    for name, text in named_texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def villin():
    """A PDB file of the protein alone, from OpenMM's data."""
    lines = (Path(app.__file__).with_name("data") / "test.pdb").read_text().replace("HIE", "HIS").splitlines(True)
    return "".join(line for line in lines if line.startswith("ATOM") and line[17:20] not in ("HOH", " Cl", " CL"))


def gmx(folder, command, answers=""):
    words = ["gmx_d", "-quiet", *command.split()]
    variables = os.environ | {"GMX_DD_SINGLE_RANK": "0"}  # domains would keep a rerun from placing virtual sites
    done = subprocess.run(words, cwd=folder, env=variables, input=answers, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1200:]


def judge(folder):
    """The potential energy and the forces for the files in `folder`."""
    with (folder / "grompp.mdp").open("a") as file:
        file.write("nstfout = 1\nverlet-buffer-tolerance = -1\nrlist = 1.2\n")
    gmx(folder, "grompp -r conf.gro -maxwarn 9")
    (folder / "grompp.mdp").write_text((folder / "mdout.mdp").read_text())  # which has every key that GROMACS knows
    gmx(folder, "mdrun -rerun conf.gro -rerunvsite -nt 1")
    gmx(folder, "energy -dp -xvg none", "Potential")
    gmx(folder, "traj -f traj.trr -of -fp -xvg none", "System")
    return np.loadtxt(folder / "energy.xvg")[1], np.loadtxt(folder / "force.xvg")[1:].reshape(-1, 3)
