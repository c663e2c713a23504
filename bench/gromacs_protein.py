"""Writes a protein in rigid three-site water for GROMACS, from OpenMM's XML and a PDB file."""

import gzip
import math
from xml.etree import ElementTree

import dhfr

COULOMB_14_SCALE = 1 / 1.2  # Amber's
WATER_RESIDUE = "HOH"

Sections = list[tuple[str, list[str]]]


class Protein:
    """The protein's atoms come first, and then the waters, which are all alike."""

    def __init__(self, inputs: dhfr.Inputs) -> None:
        self._system = ElementTree.fromstring(gzip.decompress(inputs.system.read_bytes()))
        pdb = gzip.decompress(inputs.coordinates.read_bytes()).decode().splitlines()
        self._records = [line for line in pdb if line.startswith(("ATOM", "HETATM"))]
        self._size = sum(record[17:20] != WATER_RESIDUE for record in self._records)
        self._masses = [atom.attrib["mass"] for atom in self._system.iterfind("Particles/Particle")]
        self._atoms = [atom.attrib for atom in self._system.iterfind("Forces/Force/Particles/Particle")]
        pairs = dict.fromkeys((atom["sig"], atom["eps"]) for atom in self._atoms)
        self._types = {pair: f"T{index}" for index, pair in enumerate(pairs)}

    def pair_settings(self) -> dict[str, object]:
        """PME has GROMACS's default mesh, order and tolerance."""
        (force,) = (force.attrib for force in self._system.iterfind("Forces/Force[@type='NonbondedForce']"))
        has_pme = force["method"] == "4"
        coulomb = {"coulombtype": "PME" if has_pme else "reaction-field", "epsilon-rf": force["rfDielectric"]}
        return {"rvdw": force["cutoff"], "rcoulomb": force["cutoff"], **coulomb}

    def sections(self) -> Sections:
        waters = (len(self._atoms) - self._size) // 3
        return [
            ("defaults", [f"1 2 no 1 {COULOMB_14_SCALE}"]),
            ("atomtypes", [f"{name} 0 0 A {sigma} {epsilon}" for (sigma, epsilon), name in self._types.items()]),
            *self._protein_sections(),
            *self._water_sections(),
            ("system", ["protein"]),
            ("molecules", ["Protein 1", f"Water {waters}"]),
        ]

    def positions(self) -> list[list[float]]:
        return [[float(record[start : start + 8]) / 10 for start in (30, 38, 46)] for record in self._records]

    def box(self) -> list[float]:
        vectors = self._system.iterfind("PeriodicBoxVectors/*")
        return [float(vector.attrib[axis]) for vector, axis in zip(vectors, "xyz", strict=True)]

    def _atom_lines(self, first: int, end: int) -> list[str]:
        return [
            f"{number} {self._types[atom['sig'], atom['eps']]} 1 X X {number} {atom['q']} {mass}"
            for number, (atom, mass) in enumerate(zip(self._atoms[first:end], self._masses[first:end], strict=True), 1)
        ]

    def _terms(self, tag: str) -> list[tuple[str, dict[str, str]]]:
        """The protein's, each with the numbers of its atoms."""
        terms = (term.attrib for term in self._system.iter(tag) if int(term.attrib["p1"]) < self._size)
        return [(" ".join(str(int(t[key]) + 1) for key in ("p1", "p2", "p3", "p4") if key in t), t) for t in terms]

    def _protein_sections(self) -> Sections:
        def degrees(radians: str) -> float:
            return math.degrees(float(radians))

        exceptions = self._terms("Exception")
        torsions = self._terms("Torsion")
        return [
            ("moleculetype", ["Protein 0"]),
            ("atoms", self._atom_lines(0, self._size)),
            ("bonds", [f"{atoms} 1 {t['d']} {t['k']}" for atoms, t in self._terms("Bond")]),
            ("constraints", [f"{atoms} 1 {t['d']}" for atoms, t in self._terms("Constraint")]),
            ("angles", [f"{atoms} 1 {degrees(t['a'])} {t['k']}" for atoms, t in self._terms("Angle")]),
            ("dihedrals", [f"{atoms} 9 {degrees(t['phase'])} {t['k']} {t['periodicity']}" for atoms, t in torsions]),
            (
                "pairs",
                [f"{atoms} 1 {t['sig']} {t['eps']}" for atoms, t in exceptions if float(t["q"]) or float(t["eps"])],
            ),
            ("exclusions", [atoms for atoms, _ in exceptions]),
        ]

    def _water_sections(self) -> Sections:
        sides = [
            float(side.attrib["d"]) for side in self._system.iter("Constraint") if int(side.attrib["p1"]) >= self._size
        ]
        return [
            ("moleculetype", ["Water 0"]),
            ("atoms", self._atom_lines(self._size, self._size + 3)),
            ("settles", [f"1 1 {min(sides)} {max(sides)}"]),
            ("exclusions", ["1 2 3", "2 3"]),
        ]
