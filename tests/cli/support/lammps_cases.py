"""One small system under each LAMMPS style. `python lammps_cases.py LMP` has that LAMMPS program write the answers."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

DATA = Path(__file__).parent / "lammps/mixture.data"
ANSWERS = DATA.with_name("answers.json")

COEFFICIENTS = "pair_coeff 1 1 0.07 3.1; pair_coeff 2 2 0.17 2.9; pair_coeff 3 3 0.02 1.8; pair_coeff 4 4 0.15 3.2"
SHIFTED = "pair_style lj/cut 3; pair_modify shift yes mix arithmetic"
EWALD = "pair_modify table 22 tabinner 0.5; kspace_style ewald 1e-11"  # without the table, erfc has only 7 digits
CHARMM = f"""pair_style lj/charmm/coul/long 4 7; {COEFFICIENTS}; pair_coeff 1 1 0.07 3.1 0.01 2.7; {EWALD}"""

# The energy then tells which atoms the group g has.
MARK = "set group g charge 0.7"

# A case replaces some of these parts of the input.
PARTS = {
    "units": "units real; atom_style full",
    "special": "special_bonds lj 0 0 0.5 coul 0 0 0.8",
    "data": "read_data mixture.data",
    "pair": f"pair_style lj/cut/coul/cut 6 8; {COEFFICIENTS}",
    "bond": "bond_style harmonic; bond_coeff 1 300 1.5; bond_coeff 2 340 1.09; bond_coeff 3 450 0.96",
    "angle": "angle_style harmonic; angle_coeff 1 60 111; angle_coeff 2 35 109; angle_coeff 3 55 104.5",
    "dihedral": "dihedral_style harmonic; dihedral_coeff 1 1.4 1 3; dihedral_coeff 2 0.6 -1 2",
    "improper": "improper_style harmonic; improper_coeff 1 20 0; improper_coeff 2 5 35",
    "last": "",
}

CASES = {
    "harmonic": {},
    "metal units": {"units": "units metal; atom_style full"},
    "bond fene": {"bond": "bond_style fene; bond_coeff 1 30 2.2 1 1.4; bond_coeff 2*3 25 1.6 0.5 0.8"},
    "bond morse": {"bond": "bond_style morse; bond_coeff 1 80 2 1.4; bond_coeff 2*3 110 1.7 1"},
    "overlay with charges": {
        "pair": "pair_style hybrid/overlay lj/cut 6 coul/cut 8; pair_coeff * * lj/cut 0.1 2.5; pair_coeff * * coul/cut"
    },
    "bond hybrid": {
        "bond": "bond_style hybrid harmonic fene; bond_coeff *2 harmonic 300 1.4; bond_coeff 3 fene 30 1.5 1 1"
    },
    "angle charmm": {"angle": "angle_style charmm; angle_coeff * 50 110 0 0; angle_coeff 1 58 113 11 2.56"},
    "angle cosine": {"angle": "angle_style cosine; angle_coeff * 7"},
    "angle cosine/squared": {"angle": "angle_style cosine/squared; angle_coeff * 45 120"},
    "dihedral opls": {"dihedral": "dihedral_style opls; dihedral_coeff * 1.3 -0.05 0.2 0.7"},
    "dihedral multi/harmonic": {"dihedral": "dihedral_style multi/harmonic; dihedral_coeff * 2.2 -2.9 -3.1 0.7 6.3"},
    "dihedral fourier": {"dihedral": "dihedral_style fourier; dihedral_coeff * 3 0.8 1 35 -0.3 2 180 0.2 5 -70.5"},
    "dihedral charmm": {"dihedral": "dihedral_style charmm; dihedral_coeff 1 0.9 3 40 0; dihedral_coeff 2 2 0 0 0"},
    "dihedral charmm with weights": {
        "special": "special_bonds charmm",
        "pair": CHARMM,
        "dihedral": "dihedral_style charmm; dihedral_coeff 1 0.9 3 0 1; dihedral_coeff 2 2 2 180 0.5",
    },
    "improper harmonic at 180": {"improper": "improper_style harmonic; improper_coeff * 4 180"},
    "improper harmonic below 0": {
        "improper": "improper_style harmonic; improper_coeff 1 2 -35; improper_coeff 2 3 -170"
    },
    "improper harmonic over 180": {"improper": "improper_style harmonic; improper_coeff * 2 250"},
    "improper cvff": {"improper": "improper_style cvff; improper_coeff 1 10.5 -1 2; improper_coeff 2 1.1 1 3"},
    "zero and none": {
        "bond": "bond_style zero; bond_coeff *",
        "angle": "angle_style none",
        "dihedral": "dihedral_style zero nocoeff; dihedral_coeff * 1 2 3",
        "improper": "",
    },
    "special default": {"special": ""},
    "special amber": {"special": "special_bonds amber"},
    "special dreiding": {"special": "special_bonds dreiding"},
    "special fene": {"special": "special_bonds fene"},
    "special weights": {"special": "special_bonds lj 0.001 0.1 0.3 coul 0.2 0.4 1"},
    "special angle": {"special": "special_bonds lj/coul 0 0.1 0.5 angle yes"},
    "special dihedral": {"special": "special_bonds lj/coul 0 0.1 0.5 dihedral yes"},
    "special twice": {"special": "special_bonds lj 0 0 1; special_bonds coul 0 0 1"},
    "lj/cut shifted": {"pair": f"pair_style lj/cut 3.5; {COEFFICIENTS}; pair_modify shift yes mix arithmetic"},
    "lj/cut/coul/long": {
        "pair": f"pair_style lj/cut/coul/long 6 8; {COEFFICIENTS}; pair_modify tail yes mix sixthpower; {EWALD}"
    },
    "lj/charmm/coul/long": {"pair": CHARMM + "; pair_modify tail yes"},
    "coul/long in a dielectric": {"pair": f"pair_style coul/long 8; pair_coeff * *; dielectric 2.5; {EWALD}"},
    "pair hybrid of one style": {
        "pair": "pair_style hybrid lj/cut/coul/cut 6 8; pair_coeff * * lj/cut/coul/cut 0.1 2.5"
    },
    "set charge": {
        "last": "group tail id 6:8; set type 3* charge 0.3; set mol 2 charge -0.1; set group tail charge 0.05; "
        "set atom *2 charge 0.5"
    },
    "formulas with spaces": {
        "last": "variable a equal 0.5 * 4; variable b equal v_a ^ 2 / 40 + ln(1); variable t equal 0.1 * 30; "
        "variable s string '${b} 2.5'; pair_coeff 1 ${t} ${s}; pair_coeff 1 2 $(exp(-v_a) + floor(dt / 3)) $a"
    },
    "clear": {
        "units": "variable e index 0.4; units lj; boundary f f f; dielectric 3; dimension 2; clear; "
        "units real; atom_style full",
        "last": "pair_coeff 1 1 $e 3",
    },
    "clear after read_data": {
        "units": "units metal; atom_style full; read_data mixture.data; pair_style lj/cut 3; clear; "
        "units real; atom_style full"
    },
    "pair style with another suffix": {"pair": f"{SHIFTED}; pair_style lj/cut/opt 4; {COEFFICIENTS}"},
    "pair style with the same suffix": {"pair": f"suffix opt; {SHIFTED}; pair_style lj/cut/opt 4; {COEFFICIENTS}"},
    "harmless keywords": {
        "last": "pair_modify nofdotr compute yes; variable n string 'delay 0'; neigh_modify ${n} exclude none"
    },
    "group with strides and variables": {"last": f"variable n equal 3; group g id 2:16:$n 1; {MARK}"},
    "group that subtracts from itself": {"last": f"group g molecule 1 2; group h type 3; group g subtract g h; {MARK}"},
    "group that is cleared": {
        "last": f"group h type 3; group h clear; group e empty; group h id 4; group g union h e; {MARK}"
    },
    "group of whole molecules": {"last": f"group g id 13; group g include molecule; {MARK}"},
    "group in a block": {"last": f"region r block 0.267 EDGE INF 19 INF INF; group g region r; {MARK}"},
    "group in joined regions": {
        "last": "lattice hcp 2; region s sphere 0.4 4 -1.8 0.52; region c cylinder x 6 3.8 0.5 -9 0.5; "
        "region p plane 6 0 0 -1 0.1 0 side out; region r union 3 s c p; "
        f"region b block INF 16 INF INF INF INF units box; region i intersect 2 r b; group g region i; {MARK}"
    },
    "shake by type": {"last": "fix 1 all shake 1e-8 100 0 b 2 3 a 2 3"},
    "shake by mass in a group": {"last": "group water molecule > 1; fix 1 water shake 1e-8 100 0 m 1.0"},
}


def write_input(folder, **parts):
    shutil.copy(DATA, folder)
    commands = "; ".join((PARTS | parts).values())
    (folder / "in.mixture").write_text(commands.replace("; ", "\n") + "\n")


def ask_lammps(program, parts):
    """In LAMMPS's units."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_input(folder, **parts)
        with (folder / "in.mixture").open("a") as script:
            script.write("""
                thermo_style custom ebond eangle edihed eimp evdwl ecoul elong
                run 0
                print "$(ebond) $(eangle) $(edihed+eimp) $(evdwl) $(ecoul+elong)" file energies
                write_dump all custom forces fx fy fz modify sort id format float %.9g
            """)
        subprocess.run([program, "-in", "in.mixture", "-screen", "none"], cwd=folder, check=True)
        energies = [float(f"{energy:.10g}") for energy in np.loadtxt(folder / "energies")]
        return {"energies": energies, "forces": np.loadtxt(folder / "forces", skiprows=9).tolist()}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(ask_lammps(sys.argv[1], parts))}" for name, parts in CASES.items()]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
