"""LAMMPS's molecular files give the energies and forces that LAMMPS does, and what is not supported is refused."""

import json

import numpy as np
import pytest
from lammps_cases import ANSWERS, CASES, DATA, write_input

KILOCALORIE, ELECTRONVOLT = 4.184, 96.48533212331002  # kJ/mol
TERMS = ["bond", "angle", "torsion improper", "lj lj14 dispersion_correction", "coulomb coulomb14"]


@pytest.fixture
def evaluate(quadrel, tmp_path):
    """Gives the energies by term and the forces of a file in the test's folder; or the message, if it is refused."""

    def run(file="in.mixture", settings="", status=0):
        (tmp_path / "run.toml").write_text(f'units = "md"\n[system]\nfile = "{file}"\n{settings}')
        done = quadrel("energy", "run.toml", "--device", "reference", "--forces", "f.npy", "--json", status=status)
        return done.stderr if status else (json.loads(done.stdout)["energy"], np.load(tmp_path / "f.npy"))

    return run


@pytest.mark.parametrize("case", CASES)
def test_energies_and_forces_are_those_of_lammps(evaluate, tmp_path, case):
    write_input(tmp_path, **CASES[case])
    energy, forces = evaluate()
    answer = json.loads(ANSWERS.read_text())[case]
    unit = ELECTRONVOLT if case == "metal units" else KILOCALORIE
    found = [sum(energy.get(term, 0) for term in terms.split()) / unit for terms in TERMS]
    assert found == pytest.approx(answer["energies"], abs=1e-6)
    if "shake" not in case:  # LAMMPS counts the forces of constraints too
        np.testing.assert_allclose(forces / (10 * unit), answer["forces"], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("commands", "constraints"),
    [
        ("fix 1 all shake 1e-4 20 0 b 2 3 a 2 3", 10),  # the angle of the CH2 group too
        ("fix 1 all rattle 1e-4 20 0 t 4", 4),
        ("group ring id 1:11; group rest subtract all ring; fix 1 rest shake 1e-4 20 0 m 1 a 3", 6),
        ("fix 1 all shake 1e-4 20 0 b 3; unfix 1", 0),
        ("minimize 0 1 9 9; fix 1 all shake 1e-4 20 0 b 3; run 10; unfix 1", 4),
    ],
)
def test_fix_shake_takes_away_degrees_of_freedom(quadrel, tmp_path, commands, constraints):
    write_input(tmp_path, last=commands)
    (tmp_path / "run.toml").write_text('units = "md"\nsystem.file = "in.mixture"\nstage = [{ steps = 1, dt = 1e-4 }]')
    assert quadrel.json("run", "run.toml", "--device", "reference")["degrees_of_freedom"] == 3 * 16 - constraints


def test_an_improper_has_the_same_energy_in_the_mirror_image(evaluate, tmp_path):
    """LAMMPS's has no sign, so a centre that inverts after the data file was written is as much at rest as before."""
    write_input(tmp_path, units="units real; atom_style full; boundary f f f")
    rows = [row.split() for row in DATA.read_text().splitlines() if len(row.split()) == 10]
    atoms = [f"X {row[4]} {row[5]} {-float(row[6])}" for row in sorted(rows, key=lambda row: int(row[0]))]
    (tmp_path / "mirror.xyz").write_text("\n".join(["17", "", *atoms]) + "\n")
    assert evaluate(settings='coordinates = "mirror.xyz"')[0]["improper"] == pytest.approx(evaluate()[0]["improper"])


def test_a_pair_in_a_ring_of_five_that_no_angle_has_is_a_1_4_pair(evaluate, tmp_path):
    write_input(tmp_path, special="special_bonds lj/coul 0 0.1 0.5 angle yes", angle="", dihedral="", improper="")
    bonds_only = DATA.read_text().partition("Angles")[0]
    (tmp_path / DATA.name).write_text(bonds_only.replace("15 angles\n13 dihedrals\n3 impropers", ""))
    assert evaluate()[0]["total"] / KILOCALORIE == pytest.approx(98.3115356, abs=1e-6)  # LAMMPS 22 Jul 2025


def test_coefficients_in_a_data_file_count_as_those_in_an_input(evaluate, tmp_path):
    write_input(tmp_path, special="", last="pair_modify mix arithmetic; pair_style lj/cut/coul/cut 8")
    sections = """
        Pair Coeffs # lj/cut/coul/cut; 1 0.07 3.1; 2 0.17 2.9; 3 0.02 1.8; 4 0.15 3.2
        Bond Type Labels; 1 C-C; 2 C-H; 3 O-H
        Bond Coeffs # harmonic; O-H 450 0.96; C-C 300 1.5; 2 340 1.09
        Angle Coeffs # harmonic/omp; 1 60 111; 2 35 109; 3 55 104.5
        Dihedral Coeffs # harmonic; 1 1.4 1 3; 2 0.6 -1 2
        Improper Coeffs # harmonic; 1 20 0; 2 5 35
    """
    (tmp_path / "alone.data").write_text(DATA.read_text() + sections.replace("; ", "\n"))
    assert evaluate("alone.data", '[forces]\ncutoff = 0.8\ncoulomb = "plain"')[0] == pytest.approx(evaluate()[0])
    assert "the bonds have no coefficients" in evaluate("mixture.data", status=2)


def test_copies_of_molecules_that_cross_faces_have_the_same_forces(evaluate, tmp_path):
    write_input(tmp_path)
    energy, forces = evaluate()
    copied_energy, copied_forces = evaluate(settings="replicate = [2, 1, 2]")
    assert copied_energy == pytest.approx({term: 4 * value for term, value in energy.items()})
    np.testing.assert_allclose(copied_forces, np.tile(forces, (4, 1)), atol=1e-7)


class TestColumnsAndCells:
    """Three atoms in a tilted cell. The first two are near each other only through a slanted face."""

    CELL = np.array([[20.0, 0, 0], [6, 20, 0], [-4, 8, 20]])
    POSITIONS = np.array([[3.0, 1, 2], [9.5, 18, 3], [4, 2.5, 5]])
    IMAGES = np.array([[0, 0, 0], [2, -1, 0], [-1, 0, 3]])
    SETTINGS = '[forces]\ncutoff = 0.8\n[[type]]\nname = "1"\nmass = 40\nsigma = 0.3\nepsilon = 1'

    def write(self, folder, heading, columns, images=False, origin=(0, 0, 0)):
        bounds = [f"{low} {low + 20} {axis}lo {axis}hi" for low, axis in zip(origin, "xyz", strict=True)]
        rows = [
            " ".join(map(str, [index + 1, columns, *(position + origin), *(self.IMAGES[index] if images else [])]))
            for index, position in enumerate(self.POSITIONS)
        ]
        lines = ["units = real", "3 atoms", "1 atom types", *bounds, "6 -4 8 xy xz yz", heading, *rows]
        (folder / "three.data").write_text("\n".join(lines) + "\n")

    @pytest.mark.parametrize("origin", [(0, 0, 0), (-7.5, 100, 3)])
    @pytest.mark.parametrize("images", [False, True])
    @pytest.mark.parametrize(
        ("heading", "columns"),
        [("Atoms", "1"), ("Atoms", "7 1"), ("Atoms", "7 1 0.0"), ("Atoms # bond", "1 1"), ("Atoms # full", "1 1 0")],
    )
    def test_all_read_alike(self, evaluate, tmp_path, heading, columns, images, origin):
        self.write(tmp_path, heading, columns, images, origin)
        first, second, third = self.POSITIONS - [[0, 0, 0], self.CELL[1], [0, 0, 0]]
        ratios = (3 / np.linalg.norm([first - second, first - third, second - third], axis=1)) ** 6
        energy, _ = evaluate("three.data", self.SETTINGS)
        assert energy["total"] == pytest.approx(4 * sum(ratios**2 - ratios), rel=1e-9)

    @pytest.mark.parametrize("images", [False, True])
    @pytest.mark.parametrize(("columns", "styles"), [("1 1", "charge and molecular"), ("1 1 1", "full and sphere")])
    def test_an_ambiguous_style_is_refused(self, evaluate, tmp_path, columns, styles, images):
        self.write(tmp_path, "Atoms", columns, images)
        assert f"ambiguous: the rows fit both {styles}" in evaluate("three.data", self.SETTINGS, status=2)

    def test_a_dump_is_not_taken_for_a_data_file(self, evaluate, tmp_path):
        """Its bounds are those of a box around the tilted cell."""
        (tmp_path / "three.data").write_text("ITEM: TIMESTEP\n0\nITEM: BOX BOUNDS xy xz yz pp pp pp\n-4 26 6\n")
        assert "a LAMMPS dump file is not supported" in evaluate("three.data", self.SETTINGS, status=2)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("bond_style quartic", 'the bond style "quartic" is not supported'),
        ("angle_style hybrid harmonic class2", 'the angle style "class2" is not supported'),
        ("dihedral_style charmmfsw", 'the dihedral style "charmmfsw" is not supported'),
        ("improper_style umbrella", 'the improper style "umbrella" is not supported'),
        ("pair_style lj/cut/tip4p/long 4 3 3 3 0.15 8", 'the pair style "lj/cut/tip4p/long" is not supported'),
        ("pair_style hybrid coul/long 8 coul/cut 8", "a hybrid of coul/cut and coul/long is not supported"),
        ("kspace_style msm 1e-4", 'kspace_style "msm" is not supported'),
        ("kspace_modify order 5 slab 3", 'kspace_modify "slab" is not supported'),
        ("special_bonds amber one/five yes", 'special_bonds "one/five" is not supported'),
        ("fix 1 all rigid molecule", 'fix "rigid" is not supported'),
        ("fix 1 all setforce 0 0 1", "a force other than 0 or NULL"),
        ("delete_bonds all bond 1", 'the LAMMPS command "delete_bonds" is not supported'),
        ("set region top charge 1", 'there is no region "top"'),
        ("set type 1 charge 1 spin 2", '"spin" is not supported'),
        ("group top region top; fix 1 top shake 1e-4 20 0 b 3", 'the group "top" is not supported'),
        ("run 1; fix 1 all shake 1e-4 20 0 b 3; run 1", "a change of fix shake between runs is not supported"),
        ("run 1; bond_coeff 1 1 1", "bond_coeff after a run is not supported"),
        ("fix 1 all shake 1e-4 20 0 b 4", 'there is no bond type "4"; the data file has 3'),
        ("pair_style coul/long 8", "coul/long needs a kspace_style"),
        ("pair_style hybrid lj/cut 8; pair_coeff * * 1 1", "lj/cut must follow the types"),
        ("special_bonds lj 0 0 2", "three weights, each from 0 to 1"),
        ("bond_coeff 1 300", "the bond style harmonic takes K and r0, but there are 1 numbers"),
        ("dihedral_coeff 1 1.4 0 3", 'number 2 must be 1 or -1, not "0"'),
        ("angle_style cosine; angle_coeff *2 1", "angle type 3 has no coefficients"),
        ("bond_style fene; bond_coeff * 30 1.2 1 1", "the FENE bond between atom 1"),
        ("dihedral_style charmm; dihedral_coeff * 1 3 0 0.5", "needs the pair style lj/charmm/coul/long"),
    ],
)
def test_a_command_is_refused_with_its_cause(evaluate, tmp_path, commands, message):
    write_input(tmp_path, last=commands)
    assert message in evaluate(status=2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("15 bonds", "16 bonds", "the section Bonds ends after 15 of 16 rows"),
        ("\n1 1 1 2\n", "\n1 1 1 18\n", "row 1 of 15 in the section Bonds is for the id 18, which no atom has"),
        ("\n1 1 1 2\n", "\n1 1 2 2\n", "names an atom twice"),
        ("\n1 1 1 2\n", "\n1 4 1 2\n", 'there is no bond type "4"'),
        ("\n1 1 1 2\n", "\n1 1 2\n", "has 3 columns, but needs 4"),
        ("3 impropers", "3 impropers\n2 crossterms", "a system with crossterms is not supported"),
        ("\nBonds\n", "\nBondBond Coeffs\n", 'the section "BondBond Coeffs" is not supported'),
        ("\nBonds\n", "\nBond Coeffs\n", "the style of these coefficients is not known"),
    ],
)
def test_a_fault_in_a_data_file_is_named(evaluate, tmp_path, old, new, message):
    write_input(tmp_path)
    (tmp_path / DATA.name).write_text(DATA.read_text().replace(old, new))
    assert message in evaluate(status=2)


def test_a_file_that_is_cut_between_sections_names_the_missing_one(evaluate, tmp_path):
    write_input(tmp_path)
    (tmp_path / DATA.name).write_text(DATA.read_text().partition("Impropers")[0])
    assert "the file ends with no section for its 3 impropers" in evaluate(status=2)
