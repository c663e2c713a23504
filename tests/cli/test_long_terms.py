"""Each force of an OpenMM System is periodic or not as it says, however long its terms are."""

import numpy as np
import openmm
import pytest
from launcher import launch
from openmm import NonbondedForce
from openmm_judge import bond_force, energy_of, forces_of, make_system, pair_force, save, state_of

# Each is over half the box from the one before it.
FAR_APART = np.array([[0.2, 0.3, 0.1], [2.2, 0.5, 0.4], [2.5, 2.4, 0.2], [0.7, 2.6, 1.1], [0.9, 2.2, 2.9]])
TILTED = np.array([[3, 0, 0], [0.4, 3, 0], [-0.3, 0.5, 3]])
STAGE = "[output]\nthermo_every = 10\n[[stage]]\nsteps = {}\ndt = 0.001\n"


def with_term(force, *term):
    add = next(getattr(force, name) for name in ("addBond", "addAngle", "addTorsion") if hasattr(force, name))
    add(*term)
    return force


def correction_map():
    force = openmm.CMAPTorsionForce()
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    force.addMap(24, (5 * np.cos(angles) + 3 * np.sin(angles[:, None] - angles)).ravel())
    return with_term(force, 0, 0, 1, 2, 3, 1, 2, 3, 4)


FORCES = {
    "bond": lambda: bond_force((0, 1, 1.9, 1000)),
    "stretched bond": lambda: bond_force((0, 1, 0.15, 2e5)),
    "angle": lambda: with_term(openmm.HarmonicAngleForce(), 0, 1, 2, 1.2, 100),
    "torsion": lambda: with_term(openmm.PeriodicTorsionForce(), 0, 1, 2, 3, 1, 0.4, 10),
    "RB torsion": lambda: with_term(openmm.RBTorsionForce(), 0, 1, 2, 3, 1, 2, 3, 4, 5, 6),
    "CMAP": correction_map,
    "custom bond": lambda: with_term(openmm.CustomBondForce("50*(r-1.7)^2"), 0, 1),
    "custom angle": lambda: with_term(openmm.CustomAngleForce("50*(theta-1)^2"), 0, 1, 2),
    "custom torsion": lambda: with_term(openmm.CustomTorsionForce("50*theta^2"), 0, 1, 2, 3),
}


@pytest.fixture
def agrees(quadrel, tmp_path):
    """Checks the energy and forces at `positions` against OpenMM's at `meant`, and returns the messages."""

    def check(system, positions, meant=None, box=None):
        expected = state_of(system, positions if meant is None else meant, box=box)
        run_file = save(tmp_path, system, state_of(system, positions, box=box))
        for device in ("reference", "cpu"):
            found = quadrel.json("energy", *run_file, "--device", device, "--forces", f"{device}.npy")
            assert found["energy"]["total"] == pytest.approx(energy_of(expected), rel=1e-7, abs=2e-3)
            np.testing.assert_allclose(np.load(tmp_path / f"{device}.npy"), forces_of(expected), rtol=1e-7, atol=5e-3)
        return quadrel("energy", *run_file, "--device", "reference").stderr

    return check


@pytest.mark.parametrize("name", FORCES)
@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", [NonbondedForce.CutoffPeriodic, NonbondedForce.NoCutoff])
def test_a_force_is_periodic_if_it_says_so(agrees, name, periodic, method):
    force = FORCES[name]()
    force.setUsesPeriodicBoundaryConditions(periodic)
    agrees(make_system(5, force, pair_force([0.5, -0.5, 0, 0.2, -0.2], method)), FAR_APART, box=TILTED)


def test_forces_of_one_system_may_differ(agrees):
    agrees(make_system(5, bond_force((0, 1, 1.2, 100)), bond_force((0, 1, 1.2, 70), periodic=True)), FAR_APART)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("method", [NonbondedForce.PME, NonbondedForce.CutoffPeriodic, NonbondedForce.NoCutoff])
def test_exceptions_and_their_pme_correction_are_periodic_if_they_say_so(agrees, periodic, method):
    pairs = pair_force([0.5, -0.5, 0.3, -0.3, 0], method)
    pairs.addException(0, 1, 1, 0.9, 2)
    pairs.addException(2, 3, 0, 1, 0)
    pairs.setExceptionsUsePeriodicBoundaryConditions(periodic)
    lennard_jones = with_term(openmm.CustomBondForce("30/r^12-20/r^6"), 0, 1)
    lennard_jones.setUsesPeriodicBoundaryConditions(not periodic)
    agrees(make_system(5, pairs, lennard_jones), FAR_APART)


@pytest.mark.parametrize("energy", ["100*periodicdistance(x,y,z,0.1,0.4,0.3)^2", "100*((x-0.1)^2+(y-0.4)^2+(z-0.3)^2)"])
@pytest.mark.parametrize("method", [NonbondedForce.CutoffPeriodic, NonbondedForce.NoCutoff])
def test_a_restraint_is_periodic_if_it_uses_periodicdistance(agrees, energy, method):
    force = openmm.CustomExternalForce(energy)
    force.addParticle(1)
    agrees(make_system(5, force, pair_force([0] * 5, method)), FAR_APART)


def test_a_restrained_atom_that_was_wrapped_is_not_pulled_across_the_box(agrees):
    force = openmm.CustomExternalForce("500*((x+0.1)^2+y^2+z^2)")
    force.addParticle(0)
    system = make_system(1, force, pair_force([0]))
    assert "have been wrapped" in agrees(system, [[2.88, 0.01, 0]], meant=[[-0.12, 0.01, 0]])


def chain(stiffness, spacing=0.15):
    """A zigzag that runs out of the box, with a soft bond of 2 nm from end to end. Returns it with its positions."""
    count = round(2.4 / spacing)
    steps = np.arange(count)
    positions = np.stack([1.9 + 0.9 * spacing * steps, 0.5 * spacing * (steps % 2) - 0.02, 0.01 * steps**0.5], axis=1)
    bonds = [(i, i + 1, spacing, stiffness) for i in range(count - 1)]
    angles = openmm.HarmonicAngleForce()
    for i in range(count - 2):
        angles.addAngle(i, i + 1, i + 2, 2.1, 50)
    pairs = pair_force(0.2 * (-1.0) ** steps, NonbondedForce.PME)
    pairs.createExceptionsFromBonds([bond[:2] for bond in bonds], 0.8, 0.5)
    return make_system(count, bond_force(*bonds, (0, count - 1, 2, 100)), angles, pairs), positions


@pytest.mark.parametrize(("stiffness", "spacing"), [(2e5, 0.15), (1250, 0.4)], ids=["atoms", "beads"])
def test_a_split_molecule_counts_as_whole(agrees, stiffness, spacing):
    system, positions = chain(stiffness, spacing)
    assert "split" not in agrees(system, positions)
    assert "molecules are split across the faces" in agrees(system, positions % 3, meant=positions)


@pytest.mark.parametrize("stiffness", [2e5, 1250])
def test_a_chain_that_is_bonded_to_its_own_image_takes_nearest_images(quadrel, tmp_path, stiffness):
    positions = [[0.3 * i, 0, 0] for i in range(10)]
    system = make_system(10, bond_force(*((i, (i + 1) % 10, 0.29, stiffness) for i in range(10))), pair_force([0] * 10))
    run_file = save(tmp_path, system, state_of(system, positions), "replicate = [2, 1, 1]")
    assert quadrel.json("energy", *run_file)["energy"]["bond"] == pytest.approx(20 * stiffness / 2 * 0.01**2)


def test_copies_keep_their_long_terms(quadrel, tmp_path):
    system, positions = chain(2e5)
    system.getForce(2).addException(0, 15, 0.1, 0.3, 0)
    run_file = save(tmp_path, system, state_of(system, positions % 3), "replicate = [2, 1, 2]")
    found = quadrel.json("energy", *run_file)["energy"]["total"]
    assert found == pytest.approx(4 * energy_of(state_of(system, positions)), abs=0.01)


def test_a_long_bond_survives_the_opening_of_an_axis(quadrel, tmp_path):
    system = make_system(5, bond_force((0, 1, 1.9, 1000)), pair_force([0] * 5))
    state = state_of(system, FAR_APART)
    for flags in ("[false, true, true]", "[true, true, false]", "[false, false, false]"):
        run_file = save(tmp_path, system, state, f"periodic = {flags}")
        assert quadrel.json("energy", *run_file)["energy"]["bond"] == pytest.approx(energy_of(state))


def thermo(folder):
    return np.genfromtxt(folder / "thermo.csv", delimiter=",", names=True)


@pytest.mark.parametrize("device", ["reference", "cpu"])
def test_a_bond_may_grow_past_half_the_box(quadrel, tmp_path, device):
    """It is a harmonic oscillator, with a reduced mass of 20 and an amplitude of 1 nm about 1.2 nm."""
    system = make_system(2, bond_force((0, 1, 1.2, 2000)), pair_force([0, 0]))
    state = state_of(system, [[2, 1, 1], [3.2, 1, 1]], [[-5, 0, 0], [5, 0, 0]])
    quadrel("run", *save(tmp_path, system, state, STAGE.format(300)), "--device", device)
    rows = thermo(tmp_path / "run.out")
    np.testing.assert_allclose(rows["potential"], 1000 * np.sin(10 * rows["time"]) ** 2, atol=0.1)


def test_a_checkpoint_and_several_ranks_keep_long_terms(quadrel, tmp_path):
    system, positions = chain(1250, 0.4)
    state = state_of(system, positions % 3, np.full_like(positions, 8))
    bath = (
        'thermostat = { kind = "langevin", temperature = 300, friction = 0.1 }\nbarostat = { pressure = 1, every = 10 }'
    )
    for steps, folder in ((200, "whole"), (100, "resumed"), (200, "resumed")):
        quadrel("run", *save(tmp_path, system, state, STAGE.format(steps) + bath), "--device", "cpu", "--out", folder)
    launch(quadrel, 3, "run", "run.toml", "--device", "cpu", "--out", "ranks")
    expected = thermo(tmp_path / "whole")["potential"]
    assert np.ptp(expected) < 50
    for folder in ("resumed", "ranks"):
        np.testing.assert_allclose(thermo(tmp_path / folder)["potential"], expected, rtol=1e-7, atol=1e-6)


def test_a_run_goes_on_from_its_final_state_with_long_terms(quadrel, tmp_path):
    """The chain drifts out of the box. An ion has a long exception with it, and another is on a soft restraint."""
    system, positions = chain(1250, 0.4)
    pairs = system.getForce(2)
    for charge in (0.1, -0.1):
        system.addParticle(40)
        pairs.addParticle(charge, 0.3, 0)
    pairs.addException(0, 6, 0.5, 0.3, 0)
    restraint = openmm.CustomExternalForce("10*((x-3.5)^2+y^2+z^2)")
    restraint.addParticle(7)
    system.addForce(restraint)
    positions = np.vstack([positions % 3, [1.9, 1.9, 1], [5.2, 0, 1.4]])
    state = state_of(system, positions, np.full_like(positions, 8))
    quadrel("run", *save(tmp_path, system, state, STAGE.format(200)), "--device", "cpu")
    again = quadrel.json("energy", *save(tmp_path, system, state, 'state = "run.out/final.xyz"'), "--device", "cpu")
    assert again["energy"]["total"] == pytest.approx(thermo(tmp_path / "run.out")["potential"][-1], abs=1e-5)


def test_a_site_between_distant_parents_is_refused(quadrel, tmp_path):
    system = make_system(2, pair_force([0] * 3))
    system.setVirtualSite(system.addParticle(0), openmm.TwoParticleAverageSite(0, 1, 0.5, 0.5))
    run_file = save(tmp_path, system, state_of(system, FAR_APART[:3]))
    assert "parents are over half the box apart" in quadrel("energy", *run_file, status=2).stderr
