"""OpenMM's usual ways to write a restraint give OpenMM's energies and forces."""

import numpy as np
import openmm
import pytest
from openmm_judge import energy_of, forces_of, make_system, pair_force, save, state_of

ATOMS = 24
POSITIONS = 1 + np.random.default_rng(1).random((ATOMS, 3))
ROUND_THE_CIRCLE = "wrap = 2*pi*(step(-diff-pi)-step(diff-pi)); diff = theta-(6*u-3); pi = 3.141592653589793"

# `u` and `v` differ from term to term, between 0 and 1.
SUPPORTED = [
    ("External", "k*periodicdistance(0, 0, z, 0, 0, u)^2"),
    ("External", "k*periodicdistance(x, y, 0, u, v, 0)^2"),
    ("External", "k*((x-u)^2 + 2*(y-v)^2 + 3*(z-1)^2)"),
    ("External", "k*max(0, r-0.7*v)^2; r = sqrt((x-1-u)^2 + (y-1.5)^2 + (z-1.5)^2)"),
    ("External", "step(r-0.5*v)*k/2*(r-0.5*v)^2; r = periodicdistance(x, y, 0, 1+u, 1.5, 0)"),
    ("External", "k*max(0, abs(z-1-u)-0.3*v)^2"),
    ("Bond", "step(r-u)*k/2*(r-u)^2"),
    ("Bond", "k*min(0, r-u)^2"),
    ("Bond", "k*max(0, abs(r-u)-0.3*v)^2"),
    ("Bond", "k*step(u-r)*(r-u)^2 + 3*k*step(r-u-0.2)*(r-u-0.2)^2"),
    ("Angle", "k*max(0, abs(theta-2*u)-0.5*v)^2"),
    ("Torsion", f"k*max(0, abs(diff+wrap)-v)^2; {ROUND_THE_CIRCLE}"),
]
REFUSED = [
    ("External", "k*max(0, z-u)^2"),
    ("External", "k*(sqrt(x^2+y^2+z^2)-u)^2"),
    ("External", "k*(max(0, abs(x-u)-v)^2 + min(1, y^2))"),
    ("Bond", "k*min(1, max(0, r-u)^2)"),
    ("Bond", "k*max(0, r-u)"),
    ("Angle", "k*(cos(theta)-u)^2"),
    ("Torsion", "k*max(0, abs(theta-2)-v)^2"),
]


def system_with(kind, energy):
    force = getattr(openmm, f"Custom{kind}Force")(energy)
    force.addGlobalParameter("k", 70)
    item = "Particle" if kind == "External" else kind
    for name in "uv":
        getattr(force, f"addPer{item}Parameter")(name)
    count = ["External", "Bond", "Angle", "Torsion"].index(kind) + 1
    for first, parameters in enumerate(np.random.default_rng(2).random((ATOMS - 3, 2))):
        getattr(force, f"add{item}")(*range(first, first + count), parameters.tolist())
    return make_system(ATOMS, pair_force([0] * ATOMS), force)


@pytest.mark.parametrize(("kind", "energy"), SUPPORTED)
def test_a_restraint_has_openmms_energy_and_forces(quadrel, tmp_path, kind, energy):
    system = system_with(kind, energy)
    state = state_of(system, POSITIONS)
    found = quadrel.json("energy", *save(tmp_path, system, state), "--device", "cpu", "--forces", "forces.npy")
    assert found["energy"]["restraint"] == pytest.approx(energy_of(state), rel=1e-8)
    np.testing.assert_allclose(np.load(tmp_path / "forces.npy"), forces_of(state), rtol=1e-7, atol=1e-6)


@pytest.mark.parametrize(("kind", "energy"), REFUSED)
def test_another_form_is_refused_by_name(quadrel, tmp_path, kind, energy):
    system = system_with(kind, energy)
    message = quadrel("energy", *save(tmp_path, system, state_of(system, POSITIONS)), status=2).stderr
    assert f"Custom{kind}Force with the energy" in message


def test_the_run_files_restraints_are_those_forms(quadrel, tmp_path):
    bond, angle = (
        openmm.CustomBondForce("25*max(0, abs(r-0.2)-0.1)^2"),
        openmm.CustomAngleForce("4*(theta-acos(-0.5))^2"),
    )
    torsion = openmm.CustomTorsionForce("3*max(0, acos(cos(theta-acos(-1)))-acos(0.5)/6)^2")
    bond.addBond(0, 5), angle.addAngle(1, 2, 3), torsion.addTorsion(4, 6, 7, 9)
    state = state_of(make_system(ATOMS, pair_force([0] * ATOMS), bond, angle, torsion), POSITIONS)
    tables = [
        ("distance", (1, 6), 0.2, 0.1, 50),
        ("angle", (2, 3, 4), 120, 0, 8),
        ("dihedral", (5, 7, 8, 10), -180, 10, 6),
    ]
    keys = "".join(
        f'[[restraint]]\nkind = "{kind}"\natoms = {[f"atom {atom}" for atom in atoms]}\n'
        f"centre = {centre}\nflat_bottom = {width}\nstiffness = {stiffness}\n"
        for kind, atoms, centre, width, stiffness in tables
    )
    run_file = save(tmp_path, make_system(ATOMS, pair_force([0] * ATOMS)), state, keys)
    assert quadrel.json("energy", *run_file, "--forces", "f.npy")["energy"]["total"] == pytest.approx(energy_of(state))
    np.testing.assert_allclose(np.load(tmp_path / "f.npy"), forces_of(state), atol=1e-8)
