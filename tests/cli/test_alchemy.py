"""The energies of alchemical states against OpenMM's, and what [alchemy] refuses."""

import json

import numpy as np
import openmm
import pytest
from openmm import unit

EDGE = 2.0
CUTOFF = 0.9
COULOMB_CONSTANT = 138.93545764438198
SOLUTE = 6
STATES = [(1, 1), (0.5, 1), (0, 1), (0, 0.7), (0, 0.2), (0, 0)]
RANDOM = np.random.default_rng(2)

# The solute is a bent chain with a net charge, among ions on a loose lattice.
CHAIN = np.array([[0.15 * k, 0.1 * (k % 2), 0.02 * k * k] for k in range(SOLUTE)]) + np.array([1.7, 0.25, 0.05])
IONS = 0.5 * np.array(list(np.ndindex(4, 4, 4))) + RANDOM.uniform(-0.03, 0.03, (64, 3)) + np.array([0, 0.05, 0.3])
CHARGES = np.concatenate([RANDOM.uniform(-0.3, 0.6, SOLUTE), 0.4 * (-1.0) ** np.arange(64)])
SIGMAS = RANDOM.uniform(0.2, 0.3, len(CHARGES))
EPSILONS = RANDOM.uniform(0.2, 0.8, len(CHARGES))


def make_system(charges, epsilons):
    system, pairs, bonds = openmm.System(), openmm.NonbondedForce(), openmm.HarmonicBondForce()
    system.setDefaultPeriodicBoxVectors(*EDGE * np.eye(3))
    for each in zip(charges, SIGMAS, epsilons, strict=True):
        system.addParticle(12)
        pairs.addParticle(*each)
    for k in range(SOLUTE - 1):
        bonds.addBond(k, k + 1, 0.2, 1000)
    bonds.setUsesPeriodicBoundaryConditions(True)
    pairs.createExceptionsFromBonds([(k, k + 1) for k in range(SOLUTE - 1)], 0.8, 0.5)
    pairs.setNonbondedMethod(pairs.PME)
    pairs.setExceptionsUsePeriodicBoundaryConditions(True)
    pairs.setCutoffDistance(CUTOFF)
    pairs.setEwaldErrorTolerance(1e-6)
    pairs.setUseDispersionCorrection(False)
    system.addForce(pairs)
    system.addForce(bonds)
    return system


def energy_in_openmm(positions, coulomb, vdw):
    """Less what does not depend on the couplings. OpenMM has the ions with the scaled charges, and the solute's 1-4
    pairs scaled with them, so the rest of the solute's energy in a vacuum is added, and so is the soft core."""
    is_solute = np.arange(len(CHARGES)) < SOLUTE
    system = make_system(np.where(is_solute, coulomb, 1) * CHARGES, 0 * EPSILONS)
    vacuum = openmm.CustomBondForce(f"{(1 - coulomb**2) * COULOMB_CONSTANT} * charges / r")
    vacuum.addPerBondParameter("charges")
    for a, b in zip(*np.triu_indices(SOLUTE, 3), strict=True):
        vacuum.addBond(a, b, [CHARGES[a] * CHARGES[b] * (0.8 if b - a == 3 else 1)])
    core = openmm.CustomBondForce(
        f"{vdw} * 4 * e * (y^2 - y) * step({CUTOFF} - s / y^(1/6)); y = 1 / ({(1 - vdw) / 2} + (r / s)^6)"
    )
    core.addPerBondParameter("s")
    core.addPerBondParameter("e")
    core.setUsesPeriodicBoundaryConditions(True)
    for a in range(SOLUTE):
        for b in range(SOLUTE, len(CHARGES)):
            core.addBond(a, b, [(SIGMAS[a] + SIGMAS[b]) / 2, np.sqrt(EPSILONS[a] * EPSILONS[b])])
    system.addForce(vacuum)
    system.addForce(core)
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    return context.getState(energy=True).getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole)


def write(folder, alchemy, positions=None, forces=""):
    """The file has the solute cut by a face of the box."""
    positions = np.vstack([CHAIN, IONS]) if positions is None else positions
    (folder / "system.xml").write_text(openmm.XmlSerializer.serialize(make_system(CHARGES, EPSILONS)))
    lines = "".join("C {} {} {}\n".format(*10 * (place % EDGE)) for place in positions)
    (folder / "start.xyz").write_text(f"{len(positions)}\n\n{lines}")
    (folder / "run.toml").write_text(
        f'units = "md"\nsystem = {{ file = "system.xml", coordinates = "start.xyz" }}\nforces = {{ {forces} }}\n'
        f'[alchemy]\natoms = "atom 1:{SOLUTE}"\n{alchemy}\n'
    )


def lists(states):
    return f"coulomb = {[state[0] for state in states]}\nvdw = {[state[1] for state in states]}"


@pytest.mark.parametrize("device", ["reference", "cpu"])
@pytest.mark.parametrize("overlaps", [False, True])
def test_every_state_has_the_energy_and_the_derivatives_of_openmm(quadrel, tmp_path, device, overlaps):
    """With an ion 0.02 nm from one of the solute's atoms, the first state is the decoupled one, as in a run."""
    positions = np.vstack([CHAIN, IONS])
    if overlaps:
        positions[-1] = CHAIN[2] + [0.02, 0, 0]
    states = STATES[::-1] if overlaps else STATES
    write(tmp_path, lists(states), positions)
    found = quadrel.json("energy", "run.toml", "--device", device, "--precision", "double")["alchemy"]
    first = energy_in_openmm(positions, *states[0])
    for ours, (coulomb, vdw) in zip(found, states, strict=True):
        assert ours["delta_u"] == pytest.approx(energy_in_openmm(positions, coulomb, vdw) - first, rel=1e-6, abs=2e-3)
        if overlaps and vdw == 1:
            continue
        by_coulomb = [energy_in_openmm(positions, coulomb + way, vdw) for way in (-0.1, 0.1)]
        assert ours["du_dcoulomb"] == pytest.approx(np.diff(by_coulomb)[0] / 0.2, rel=1e-5, abs=3e-3)
        by_vdw = [energy_in_openmm(positions, coulomb, vdw + way) for way in (-1e-6, 1e-6)]
        assert ours["du_dvdw"] == pytest.approx(np.diff(by_vdw)[0] / 2e-6, rel=1e-4, abs=1e-3)


def test_the_tail_follows_the_coupling_and_a_state_has_the_energy_that_another_gives_it(quadrel, tmp_path):
    def energy(states, forces="tail_correction = true"):
        write(tmp_path, lists(states), forces=forces)
        return quadrel.json("energy", "run.toml", "--device", "cpu", "--precision", "double")

    coupled = energy(STATES)
    for state, seen in zip(STATES, coupled["alchemy"], strict=True):
        assert energy([state])["energy"]["total"] - coupled["energy"]["total"] == pytest.approx(
            seen["delta_u"], abs=1e-6
        )

    sigma = (SIGMAS[:SOLUTE, None] + SIGMAS[SOLUTE:]) / 2
    epsilon = np.sqrt(EPSILONS[:SOLUTE, None] * EPSILONS[SOLUTE:])
    tail = 16 * np.pi / EDGE**3 * (epsilon * (sigma**12 / (9 * CUTOFF**9) - sigma**6 / (3 * CUTOFF**3))).sum()
    assert coupled["alchemy"][3]["du_dvdw"] - energy(STATES, "")["alchemy"][3]["du_dvdw"] == pytest.approx(tail)


BORESCH = 'restraint = { receptor = ["atom 7", "atom 8", "atom 12"], ligand = ["atom 3", "atom 2", "atom 1"] }'


def test_the_usual_schedule_restrains_then_discharges_and_then_opens_the_core(quadrel, tmp_path):
    write(tmp_path, BORESCH)
    done = quadrel("energy", "run.toml", "--device", "cpu", "--json")
    assert "warning: " in done.stderr and "net charge" in done.stderr
    path = [(state["restraint"], state["coulomb"], state["vdw"]) for state in json.loads(done.stdout)["alchemy"]]
    assert path[0] == (0, 1, 1) and (1, 1, 1) in path and (1, 0, 1) in path and path[-1] == (1, 0, 0)


def test_the_standard_state_of_a_stiff_restraint_is_that_of_boresch(quadrel, tmp_path):
    stiff = BORESCH.replace(" }", ", stiffness = 40000, angle_stiffness = 2000 }")
    stage = '[[stage]]\nsteps = 20\ndt = 0.0005\nthermostat = { kind = "langevin", temperature = 300, friction = 1 }'
    write(tmp_path, f"{stiff}\n{lists([(0, 0.1), (0, 0)])}\nsample_every = 1\n{stage}")
    at = quadrel.json("energy", "run.toml", "--device", "cpu")["variables"]
    found = quadrel.json("run", "run.toml", "--device", "cpu")["free_energy"]
    kt = 0.00831446261815324 * 300
    sines = np.sin(np.radians([at["restraint_theta_a"], at["restraint_theta_b"]])).prod()
    ratio = (
        8 * np.pi**2 * 1.6605 * np.sqrt(40000 * 2000.0**5) / (at["restraint_r"] ** 2 * sines * (2 * np.pi * kt) ** 3)
    )
    assert found["standard_state"]["correction"] == pytest.approx(kt * np.log(ratio), abs=0.01)


@pytest.mark.parametrize(
    ("alchemy", "change", "cause"),
    [
        (lists([(1, 1), (0.5, 0.5)]), "", "makes the core soft while coulomb is 0.5"),
        ("vdw = [1, 0.5]", "", "makes the core soft while coulomb is 1"),
        ("coulomb = [1, 0]\nvdw = [1]", "", "an earlier list of couplings has 2"),
        ("coulomb = [1, 1.5]", "", "must be from 0 to 1"),
        ("", "alchemy.atoms=atom 1:4", "cuts a molecule"),
        ("", "alchemy.atoms=all", "nothing to decouple them from"),
        ("", "field.electric=[0, 0, 1]", "alchemy in an electric field"),
        (BORESCH.replace("atom 12", "atom 9"), "", "nearly in a line"),
        (BORESCH.replace("atom 12", "atom 6"), "", "must have no atom that is decoupled"),
    ],
)
def test_a_fault_is_named(quadrel, tmp_path, alchemy, change, cause):
    write(tmp_path, alchemy)
    assert cause in quadrel("energy", "run.toml", *(["--set", change] if change else []), status=2).stderr
