"""A fuzzing target for each parser. `python fuzzing.py [TARGET ...]` runs them, once the preset `fuzz` is built."""

import argparse
import io
import json
import os
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import amber_files
import charmm_files
import gromacs_files
import lammps_cases
import numpy as np
import openmm_files
import scan_files
import small_mixture as mixture
from scipy.io import savemat

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build-fuzz"


def write(path, contents):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def mat(variables, **options):
    file = io.BytesIO()
    savemat(file, variables, **options)
    return file.getvalue()


@dataclass
class Target:
    """`seeds` are good contents of the file `name`, which is read together with the `others`."""

    name: str
    seeds: list
    others: dict = field(default_factory=dict)

    def write_others(self, folder):
        for name, text in self.others.items():
            write(folder / name, text)


CELL = [30.0, 31.0, 32.0, 90.0, 90.0, 90.0]
PRMTOP = amber_files.prmtop(amber_files.sections(cell=CELL))
AMBER_RUN = """units = "md"
system = { file = "a.prmtop", coordinates = "a.rst7", constraints = "h-bonds" }
forces = { cutoff = 0.9, coulomb = "pme" }
"""
OPENMM_RUN = 'units = "md"\nsystem = { file = "system.xml", coordinates = "state.xml" }\n'
STATE = openmm_files.state(mixture.POSITIONS, 0 * mixture.POSITIONS, 3 * np.eye(3))
ARGON = 'forces.cutoff = 0.4\ntype = [{ name = "Ar", mass = 40, sigma = 0.3, epsilon = 1 }]\n'
LAMMPS_RUN = 'units = "md"\nsystem.file = "in.mixture"\n'
LAMMPS_DATA = lammps_cases.DATA.read_text()
SMALL_CRYSTAL = """units = "reduced"
system = { lattice = { kind = "fcc", cells = [3, 3, 3], density = 0.5 }, temperature = 1 }
forces.cutoff = 2.5
type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }]
"""

XYZ_FILES = [
    "2\na title\nAr 0 0 0\nAr 1.5D+00 0 4 # a comment\n",
    '2\nLattice="20 0 0 1 20 0 2 3 20" pbc="T T F" Properties=species:S:1:pos:R:3:velo:R:3:mass:R:1:charge:R:1\n'
    "Ar 0 0 0 1 2 3 40 0\nAr 4 0 0 0 0 0 36 0\n",
    2
    * "2\nProperties=element:S:1:pos:R:3:momenta:R:3:radius:R:1:fixed:L:1\nAr 0 0 0 1 2 3 1 F\nAr 4 0 0 0 0 0 1.5 F\n",
]
PDB_FILE = """REMARK   1 two atoms
CRYST1   20.000   21.000   22.000  90.00 100.00  90.00 P 1           1
MODEL        1
ATOM      1 AR  AAR  A   1       1.000   2.000   3.000  1.00  0.00      SEG1AR
TER
HETATMA0000 AR   AR  BA000       5.000  -2.000   3.000  1.00  0.00          AR
ENDMDL
CONECT    1    2
END
"""
VARIABLES = """variable a equal 2*(1+sqrt(4))^2/PI; variable b index 7 8; variable c string mixture.data; \
units real; atom_style &; full; boundary p p p"""
SECTOR = 'weights = "tukey"\ngrid = { angle = [-0.1, 0.1, 3], range = [4e-3, 6e-3, 4], apex = [0, 0, 0] }'


def lammps_input(**parts):
    return "\n".join((lammps_cases.PARTS | parts).values()).replace("; ", "\n") + "\n"


def pair_table(row):
    return "".join(row.format(n=n + 1, r=r, u=(3 - r) ** 2, f=2 * (3 - r)) for n, r in enumerate(np.arange(2, 13) / 4))


def dcd(frames):
    header = [b"CORD" + struct.pack("20i", *[0] * 10, 1, *[0] * 9), bytes(84), struct.pack("i", 2)]
    frame = [struct.pack("6d", 9, 0, 9, 0, 0.1, 9)] + 3 * [struct.pack("2f", 1, 2)]
    return b"".join(struct.pack(f"i{len(part)}si", len(part), part, len(part)) for part in header + frames * frame)


STAGES = [{"minimize": {}}, {"steps": 4, "dt": 0.1, "thermostat": {}}, {"steps": 40, "dt": 0.1}]
SUMMARY = json.dumps(
    {"version": "0.1.0", "atoms": 2, "steps": 9, "time": 0.9, "finished": False, "state": "running", "last_step": 44}
    | {"seed": 1, "device": "cpu", "device_description": "", "precision": "mixed", "degrees_of_freedom": 3}
    | {"speed": {"steps": 9, "seconds": 1, "us_per_step": 2, "ns_per_day": 3}, "warnings": ["a"]}
    | {"barostat": {"trials": 2, "accepted": 1}}
    | {
        "settings": {"files": ["run.toml"], "units": "md", "dimensions": 3, "types": ["A"], "sizes": [1], "mass": 2}
        | {"forces": {"cutoff": 1, "shift": False, "switch": None}}
        | {"collisions": None, "walls": [{"restitution": 1}], "stages": STAGES}
    }
)
THERMO = 'step,time,temperature,potential,total,pressure,volume,"a,""b"""\n' + "".join(
    f"{n},{n / 10},{n % 3},-{n % 5},{n % 2},1e-{n},8,0\n" for n in range(20)
)
PSF = "PSF\n\n 2 !NATOM\n1 S1 1 HOH O OW -0.8 16 0\n2 S1 1 HOH H1 HW 0.4 1 0\n"

GROMACS = gromacs_files.files(define="-DPOSRES") | {"a.ndx": "[ A ]\n1 2\n3\n[ B ]\n"}
GROMACS["run.toml"] += 'index = "a.ndx"\n'


def one_of(files, name, *more_seeds):
    return Target(name, [files[name], *more_seeds], {other: text for other, text in files.items() if other != name})


TARGETS = {
    "gromacs_topology": one_of(GROMACS, "topol.top"),
    "gromacs_force_field": one_of(GROMACS, "field/types.itp"),
    "gro": one_of(GROMACS, "conf.gro", gromacs_files.gro(decimals=3)),
    "mdp": one_of(GROMACS, "grompp.mdp", "coulombtype = PME\nvdw-modifier = Force-switch\nconstraints = all-bonds\n"),
    "ndx": one_of(GROMACS, "a.ndx"),
    "charmm_psf": one_of(charmm_files.files(), "a.psf", charmm_files.psf("")),
    "charmm_parameters": one_of(charmm_files.files(), "a.prm", charmm_files.PARAMETERS + charmm_files.STREAM),
    "crd": one_of(charmm_files.files(), "a.crd", charmm_files.crd(extended=True)),
    "run_file": Target(
        "run.toml",
        [
            SMALL_CRYSTAL + "[[stage]]\nsteps = 10\ndt = 0.005\n[analysis]\nrdf = { every = 5, range = 2, bins = 9 }\n",
            SMALL_CRYSTAL + 'pair = [{ types = ["A", "A"], formula = "r < 3 ? k*(3-r)^2 : 0", parameters.k = 2 }]\n',
            """units = "reduced"
system = { pack = { counts = { A = 9, B = 3 }, fraction = 0.1 }, dimensions = 2, periodic = [true, false] }
type = [{ name = "A", mass = 1, diameter = 1 }, { name = "B", mass = 2, diameter = 1.4 }]
wall = [{ kind = "hard", face = "y-" }]
field.gravity = [0, -1]
collisions.restitution = 0.9
""",
            """units = "md"
forces = { cutoff = 0.3, switch = 0.2, coulomb = "pme", tolerance = 1e-3, tail_correction = true }
restraint = [{ atoms = "(name O* or resid 2:3) and not hydrogen", stiffness = 100 }]
output = { thermo_every = 1, checkpoint_every = 5 }
[system]
water = { model = "tip4p-ew", molecules = 8 }
replicate = [1, 2, 1]
frozen = "atom 1-4 and water"
[[stage]]
minimize.max_force = 10
[[stage]]
steps = 1
dt = 0.001
thermostat = { kind = "rescale", temperature = 300, time = 1 }
""",
        ],
    ),
    "xyz": Target("a.xyz", XYZ_FILES, {"run.toml": 'units = "md"\nsystem.file = "a.xyz"\n' + ARGON}),
    "pdb": Target("a.pdb", [PDB_FILE], {"run.toml": 'units = "md"\nsystem.file = "a.pdb"\n' + ARGON}),
    "amber_prmtop": Target(
        "a.prmtop",
        [PRMTOP, amber_files.prmtop(amber_files.sections(mixture.charmm(), CELL))],
        {"run.toml": AMBER_RUN, "a.rst7": amber_files.rst7(cell=CELL)},
    ),
    "amber_restart": Target(
        "a.rst7",
        [amber_files.rst7(), amber_files.rst7(velocities=mixture.POSITIONS, cell=CELL)],
        {"run.toml": AMBER_RUN, "a.prmtop": PRMTOP},
    ),
    "openmm_system": Target(
        "system.xml",
        [openmm_files.system(), openmm_files.system(openmm_files.charmm_forces(openmm_files.PME), 3 * np.eye(3))],
        {"run.toml": OPENMM_RUN, "state.xml": STATE},
    ),
    "lammps_data": Target("mixture.data", [LAMMPS_DATA], {"run.toml": LAMMPS_RUN, "in.mixture": lammps_input()}),
    "lammps_input": Target(
        "in.mixture",
        [lammps_input(**parts) for parts in lammps_cases.CASES.values()]
        + [lammps_input(units=VARIABLES, data="read_data ${c}", last='mass 1 $(v_a + 1); print "$b"')],
        {"run.toml": LAMMPS_RUN, "mixture.data": LAMMPS_DATA},
    ),
    "pair_table": Target(
        "pair.txt",
        [pair_table("{r}, {u}\n"), "# a table\nSPRING\nN 11 R 0.5 3\n\n" + pair_table("{n} {r} {u} {f}\n")],
        {"run.toml": SMALL_CRYSTAL + 'pair = [{ types = ["A", "A"], table = "pair.txt" }]\n'},
    ),
    "scan_file": Target(
        "scan.toml",
        [
            scan_files.SCAN + 'demodulate = true\nbandwidth = 0.5\naxes = ["transmit", "element", "sample"]\n',
            scan_files.SCAN.replace('"linear"', '"convex", radius = 0.1').replace(scan_files.GRID, SECTOR),
        ],
        {"data.npy": npy(np.int16(scan_files.noise().real))},
    ),
    "npy": Target(
        "data.npy",
        [npy(np.ones((3, 1, 80), kind, order)) for kind, order in [("i1", "F"), (">i2", "C"), ("<c8", "F")]],
        {"scan.toml": scan_files.SCAN.replace("count = 12", "count = 1")},
    ),
    "mat": Target(
        "data.mat",
        [
            mat({"RF": np.ones((80, 1, 3), "i2"), "param": {"fs": 9e6, "name": "probe"}}),
            mat({"RF": np.ones((80, 1, 3), "c8"), "cells": np.array([[1.0], "a"], object)}, do_compression=True),
        ],
        {"scan.toml": scan_files.SCAN.replace("count = 12", "count = 1").replace('.npy"', '.mat"\nvariable = "RF"')},
    ),
    "thermo": Target("thermo.csv", [THERMO], {"summary.json": SUMMARY}),
    "summary": Target("summary.json", [SUMMARY], {"thermo.csv": THERMO}),
    "dcd": Target("trajectory.dcd", [dcd(0), dcd(2)], {"summary.json": SUMMARY, "trajectory.psf": PSF}),
    "psf": Target("trajectory.psf", [PSF], {"summary.json": SUMMARY, "trajectory.dcd": dcd(1)}),
    "probe_index": Target(
        "index",
        [
            "tid*32",
            "(threadIdx.x % 8 << 4 | tid / 8) ^ (~tid & 0x3) + -(-9 >> 1)",
            "a[blockIdx.x * blockDim.x + 2u * tid /* even */];",
        ],
    ),
    "probe_declarations": Target(
        "declarations",
        [
            "const int N = 8; __shared__ float4 t[N][N + 1]; // padded",
            "typedef struct __align__(8) { unsigned char c[3]; struct Q { double* p; } q; half2 x; } P; P t[][8]",
        ],
    ),
}


def fuzz(name, seconds):
    """Goes on from the corpus of earlier runs. A finding stays in the target's folder, with the log."""
    target, folder = TARGETS[name], BUILD / "targets" / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    target.write_others(folder)
    for number, seed in enumerate(target.seeds):
        write(folder / "corpus" / f"seed-{number}", seed)
    limits = [f"-max_total_time={seconds}", "-max_len=32768", "-timeout=25", "-malloc_limit_mb=256"]
    with (folder / "log").open("w") as log:
        done = subprocess.run(
            [BUILD / "tests/fuzz/quadrel_fuzz", *limits, "corpus"],
            cwd=folder,
            env=os.environ | {"QUADREL_FUZZED_FILE": target.name, "OMP_NUM_THREADS": "1"},
            stderr=log,
        )
    print(f"{name}: {'nothing found' if done.returncode == 0 else f'see {folder}/log'}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda name: fuzz(name, arguments.seconds), arguments.targets))
    sys.exit(0 if all(results) else 1)
