#!/usr/bin/env python3
"""Makes the inputs and run files of the benchmarks with biomolecules, from structures that OpenMM publishes.

It needs the Python package `openmm`, for its force fields.

examples:
  bench/protein_inputs.py build/cases                             every case; downloads 13 MB
  bench/protein_inputs.py build/cases --checkout ~/openmm         the same, with no download
  QUADREL_CASES=build/cases build/quadrel bench dhfr
"""

import argparse
import gzip
import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import openmm
import openmm_sources
import protein_cases
from openmm import app
from protein_cases import CASES, Inputs

Read = Callable[[str], bytes]  # a source's contents, by its name
Pair = tuple[bytes, bytes]  # a system, and its coordinates

AMBER99 = ("amber99sb.xml", "tip3p.xml")
AMBER14 = ("amber14/protein.ff14SB.xml", "amber14/lipid17.xml", "amber14/tip3p.xml")
CHARMM36 = ("charmm36.xml", "charmm36/water.xml")
TRIALANINE_BOX = (3.2712, 3.2996, 3.3007)  # nm; that of ala3_solv.parm7, since the PSF has none


def create_system(topology: Any, force_field: tuple[str, ...], **options: Any) -> Any:
    return app.ForceField(*force_field).createSystem(topology, constraints=app.HBonds, **options)


def serialized(system: Any) -> bytes:
    return str(openmm.XmlSerializer.serialize(system)).encode()


def from_pdb(pdb: bytes, force_field: tuple[str, ...], **options: Any) -> Pair:
    topology = app.PDBFile(io.StringIO(pdb.decode())).topology
    return serialized(create_system(topology, force_field, **options)), pdb


def dhfr(read: Read) -> Pair:
    return from_pdb(read("5dfr_solv-cube_equil.pdb"), AMBER99, nonbondedMethod=app.PME, nonbondedCutoff=0.9)


def dhfr_in_a_reaction_field(read: Read) -> Pair:
    return from_pdb(read("5dfr_solv-cube_equil.pdb"), AMBER99, nonbondedMethod=app.CutoffPeriodic, nonbondedCutoff=1.0)


def apoa1(read: Read) -> Pair:
    return from_pdb(read("apoa1.pdb"), AMBER14, nonbondedMethod=app.PME, nonbondedCutoff=0.9, hydrogenMass=1.5)


def trialanine(read: Read) -> Pair:
    """Some atoms of the source overlap, so its run file starts with a minimisation."""
    with tempfile.TemporaryDirectory() as folder:  # OpenMM reads these two formats only from the disk
        psf, crd = Path(folder, "ala3_solv.psf"), Path(folder, "ala3_solv.crd")
        for path in (psf, crd):
            path.write_bytes(read(path.name))
        topology = app.CharmmPsfFile(str(psf)).topology
        positions = app.CharmmCrdFile(str(crd)).positions
    topology.setUnitCellDimensions(TRIALANINE_BOX)
    pdb = io.StringIO()
    app.PDBFile.writeFile(topology, positions, pdb)
    return from_pdb(pdb.getvalue().encode(), CHARMM36, nonbondedMethod=app.PME, nonbondedCutoff=1.2, switchDistance=1.0)


def as_published(inputs: Inputs) -> Callable[[Read], Pair]:
    return lambda read: (read(inputs.file), read(inputs.coordinates))


RECIPES = {
    protein_cases.DHFR: dhfr,
    protein_cases.DHFR_RF: dhfr_in_a_reaction_field,
    protein_cases.APOA1: apoa1,
    protein_cases.TRIALANINE: trialanine,
    protein_cases.DIPEPTIDE: as_published(protein_cases.DIPEPTIDE),
    protein_cases.DNA: as_published(protein_cases.DNA),
}


def write(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(contents, compresslevel=6, mtime=0) if path.suffix == ".gz" else contents)


def make(folder: Path, names: list[str], read: Read) -> None:
    for inputs in dict.fromkeys(CASES[name].inputs for name in names):
        print(f"Making {folder / inputs.folder}", file=sys.stderr)
        system, coordinates = RECIPES[inputs](read)
        write(folder / inputs.folder / inputs.file, system)
        write(folder / inputs.folder / inputs.coordinates, coordinates)
    for name in names:
        write(folder / CASES[name].path, CASES[name].run_file().encode())
        print(folder / CASES[name].path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=Path, help="where the cases go; earlier files of the same names are replaced")
    add("--checkout", type=Path, help="a clone of github.com/openmm/openmm, to read in place of downloading")
    add("--cases", nargs="+", choices=CASES, default=list(CASES), metavar="CASE", help="default: " + " ".join(CASES))
    arguments = parser.parse_args()
    try:
        make(arguments.folder, arguments.cases, lambda name: openmm_sources.read(name, arguments.checkout))
    except (openmm_sources.SourceError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
