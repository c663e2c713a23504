"""Generalised Born solvation from a prmtop or a System, against OpenMM."""

import amber_files
import numpy as np
import openmm
import pytest
from openmm import app, unit
from openmm_judge import energy_of, forces_of, make_system, pair_force, save, state_of

MASSES = {1: 1.008, 6: 12.01, 7: 14.01, 8: 16.0, 9: 19.0, 15: 30.97, 16: 32.06}
ELEMENTS = [6, 1, 7, 1, 8, 16, 6, 1, 9, 6, 1, 7, 8, 15, 16, 1]
RADII = [1.7, 1.2, 1.55, 1.17, 1.4, 1.8, 1.7, 1.3, 1.5, 1.7, 1.2, 1.55, 1.5, 1.85, 1.8, 1.2]
COUNT = len(ELEMENTS)
RANDOM = np.random.default_rng(3)
POSITIONS = np.round(0.22 * np.array(list(np.ndindex(2, 2, 4))) + RANDOM.uniform(-0.04, 0.04, (COUNT, 3)), 5)
CHARGES = RANDOM.uniform(-0.8, 0.8, COUNT)


def write_prmtop(folder, **changes):
    """An amino acid and a nucleotide in name only. Hydrogens are bonded to the atom before them, as OpenMM needs."""
    pointers = np.zeros(31, int)
    bonds = [[3 * k - 3, 3 * k, 1] for k, number in enumerate(ELEMENTS) if number == 1]
    pointers[[0, 1, 2, 10, 11, 15]] = COUNT, 1, len(bonds), COUNT, 2, 1
    empty = "ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE DIHEDRAL_FORCE_CONSTANT"
    empty += " DIHEDRAL_PERIODICITY DIHEDRAL_PHASE BONDS_WITHOUT_HYDROGEN ANGLES_INC_HYDROGEN"
    empty += " ANGLES_WITHOUT_HYDROGEN DIHEDRALS_INC_HYDROGEN DIHEDRALS_WITHOUT_HYDROGEN HBOND_ACOEF HBOND_BCOEF"
    names = [app.Element.getByAtomicNumber(number).symbol + str(k) for k, number in enumerate(ELEMENTS)]
    sections = {
        "TITLE": ["test"],
        "POINTERS": pointers,
        "ATOM_NAME": names,
        "CHARGE": 18.2223 * CHARGES,
        "ATOMIC_NUMBER": ELEMENTS,
        "MASS": [MASSES[number] for number in ELEMENTS],
        "ATOM_TYPE_INDEX": [1] * COUNT,
        "NUMBER_EXCLUDED_ATOMS": [1] * COUNT,
        "NONBONDED_PARM_INDEX": [1],
        "RESIDUE_LABEL": ["ALA", "DA"],
        "RESIDUE_POINTER": [1, 10],
        **{flag: [] for flag in empty.split()},
        "BOND_FORCE_CONSTANT": [1.0],
        "BOND_EQUIL_VALUE": [2.0],
        "BONDS_INC_HYDROGEN": bonds,
        "LENNARD_JONES_ACOEF": [100.0],
        "LENNARD_JONES_BCOEF": [5.0],
        "EXCLUDED_ATOMS_LIST": [k + 2 if ELEMENTS[k + 1 : k + 2] == [1] else 0 for k in range(COUNT)],
        "AMBER_ATOM_TYPE": ["X"] * COUNT,
        "RADII": RADII,
        "SCREEN": np.linspace(0.72, 0.96, COUNT),
    } | changes
    (folder / "a.prmtop").write_text(amber_files.prmtop({k: v for k, v in sections.items() if v is not None}))
    (folder / "a.inpcrd").write_text(f"test\n{COUNT:5}\n" + amber_files.columns(10 * POSITIONS.ravel(), "12.7f", 6))
    return folder / "a.prmtop"


def write_run_file(folder, forces):
    system = 'system = { file = "a.prmtop", coordinates = "a.inpcrd" }'
    (folder / "run.toml").write_text(f'units = "md"\n{system}\nforces = {{ {forces} }}\n')


def in_openmm(prmtop, model, salt=0, **options):
    system = app.AmberPrmtopFile(str(prmtop)).createSystem(
        implicitSolvent=model, implicitSolventSaltConc=salt * unit.molar, **options
    )
    return system, state_of(system, POSITIONS)


def assert_agrees(quadrel, folder, state, device="cpu"):
    ours = quadrel.json("energy", "run.toml", "--forces", "f.npy", "--device", device, "--precision", "double")
    assert ours["energy"]["total"] == pytest.approx(energy_of(state), rel=2e-6)
    assert np.linalg.norm(np.load(folder / "f.npy") - forces_of(state)) < 2e-6 * np.linalg.norm(forces_of(state))
    return ours["energy"]


@pytest.mark.parametrize("device", ["cpu", "reference"])
@pytest.mark.parametrize(("model", "salt"), [("OBC2", 0), ("OBC2", 0.15), ("GBn2", 0), ("GBn2", 0.15)])
def test_a_prmtop_has_the_energy_and_forces_of_openmm(quadrel, tmp_path, model, salt, device):
    _, state = in_openmm(write_prmtop(tmp_path), getattr(app, model), salt)
    write_run_file(tmp_path, f'implicit = {{ model = "{model}", salt = {salt} }}')
    energies = assert_agrees(quadrel, tmp_path, state, device)
    assert energies["solvation"] < 0 < energies["surface"]


@pytest.mark.parametrize("model", ["OBC1", "OBC2", "GBn", "GBn2"])
@pytest.mark.parametrize(
    "options", [{}, {"salt": 0.2, "soluteDielectric": 2, "solventDielectric": 40, "sasaMethod": None}]
)
def test_a_system_brings_its_solvent(quadrel, tmp_path, model, options):
    system, state = in_openmm(write_prmtop(tmp_path), getattr(app, model), **options)
    save(tmp_path, system, state)
    assert (assert_agrees(quadrel, tmp_path, state)["surface"] == 0) == bool(options)


def test_the_run_file_changes_the_salt_of_a_system_or_takes_its_solvent_away(quadrel, tmp_path):
    prmtop = write_prmtop(tmp_path)
    save(tmp_path, *in_openmm(prmtop, app.OBC2), "[forces]\nimplicit = { salt = 0.5 }")
    assert_agrees(quadrel, tmp_path, in_openmm(prmtop, app.OBC2, 0.5)[1])
    save(tmp_path, *in_openmm(prmtop, app.OBC2), "[forces]\nimplicit = false")
    assert_agrees(quadrel, tmp_path, in_openmm(prmtop, None)[1])


def test_an_atom_inside_another_has_a_force_that_is_the_slope_of_the_energy(quadrel, tmp_path):
    solvent = openmm.GBSAOBCForce()
    for charge, radius in [(1, 0.1), (-0.5, 0.4)]:
        solvent.addParticle(charge, radius, 0.9)
    system = make_system(2, solvent, pair_force([0, 0], openmm.NonbondedForce.NoCutoff))

    def energy_at(x):
        save(tmp_path, system, state_of(system, [[0, 0, 0], [x, 0, 0]]))
        return quadrel.json("energy", "run.toml", "--forces", "f.npy", "--device", "cpu")["energy"]["total"]

    slope = (energy_at(0.2 + 1e-5) - energy_at(0.2 - 1e-5)) / 2e-5
    assert energy_at(0.2) == pytest.approx(energy_of(state_of(system, [[0, 0, 0], [0.2, 0, 0]])), rel=1e-6)
    assert np.load(tmp_path / "f.npy")[0, 0] == pytest.approx(slope, rel=1e-6)


@pytest.mark.parametrize(
    ("changes", "forces", "cause"),
    [
        ({"RADII": None, "SCREEN": None}, "implicit = {}", "needs the atoms' radii"),
        ({"RADII": [2.2] * COUNT}, 'implicit = { model = "gbn2" }', "GBn2 takes those from 0.1 to 0.2"),
        ({"RADII": [0.0] * COUNT}, "implicit = {}", "has a radius of 0 nm"),
        ({}, 'implicit = {}, cutoff = 1.2, coulomb = "plain"', "implicit solvent with a cutoff is not supported"),
        ({}, 'implicit = { model = "hct" }', '"obc2" or "gbn2"'),
        ({}, "implicit = { salt = -1 }", "salt"),
        ({}, "implicit = { salt = 150 }", "is in mol/L"),
        ({}, "implicit = true", '{ model = "obc2" }'),
        ({}, "implicit = {}, cutoff = 2", "implicit solvent with a cutoff"),
        ({}, 'implicit = {}, coulomb = "none"', "implicit solvent"),
    ],
)
def test_what_a_prmtop_cannot_have_is_refused(quadrel, tmp_path, changes, forces, cause):
    write_prmtop(tmp_path, **changes)
    write_run_file(tmp_path, forces)
    assert cause in quadrel("energy", "run.toml", status=2).stderr


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (app.HCT, {}, "this CustomGBForce is not supported"),
        (app.GBn2, {"nonbondedMethod": app.CutoffNonPeriodic}, "with NoCutoff"),
        (app.OBC2, {"nonbondedMethod": app.CutoffNonPeriodic}, "with NoCutoff"),
    ],
)
def test_other_solvents_of_a_system_are_refused(quadrel, tmp_path, model, options, cause):
    save(tmp_path, *in_openmm(write_prmtop(tmp_path), model, **options))
    assert cause in quadrel("energy", "run.toml", status=2).stderr
