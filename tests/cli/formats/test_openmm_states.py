"""What a State and a run file's keys change in an OpenMM System, and what they leave as it is."""

import copy

import numpy as np
import openmm
import pytest
from openmm_judge import energy_of, make_system, pair_force, save, state_of

POSITIONS = [[0.2, 0.3, 0.1], [0.6, 0.5, 0.4], [0.9, 0.2, 0.6], [1.1, 0.7, 0.9]]
STAGE = """[output]
thermo_every = 1
[[stage]]
steps = 60
dt = 0.001
thermostat = { kind = "langevin", temperature = 300, friction = 1 }
"""


def restraint():
    force = openmm.CustomExternalForce("k*periodicdistance(x, y, z, 0, 0, 0)^2")
    force.addParticle(0)
    return force, pair_force([0] * 4)


def custom_bond():
    force = openmm.CustomBondForce("100*(r - k)^2")
    force.addBond(0, 1)
    return (force,)


def custom_pairs():
    force = openmm.CustomNonbondedForce("k*(0.01/r^12 - 1/r^6)")
    for _ in POSITIONS:
        force.addParticle()
    return (force,)


def with_parameter(make):
    forces = make()
    forces[0].addGlobalParameter("k", 2)
    return make_system(4, *forces)


def offsets():
    force = pair_force([0.5, -0.5, 0.2, -0.2])
    force.addGlobalParameter("k", 2)
    force.addException(0, 1, 0, 0.3, 0)
    force.addParticleParameterOffset("k", 2, 0.3, 0, 0)
    force.addExceptionParameterOffset("k", 0, -0.2, 0.01, 1)
    return make_system(4, force)


SYSTEMS = {
    "restraint": lambda: with_parameter(restraint),
    "bond": lambda: with_parameter(custom_bond),
    "pairs": lambda: with_parameter(custom_pairs),
    "offsets": offsets,
}


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("value", [0, 0.7])
def test_a_state_sets_the_global_parameters(quadrel, tmp_path, name, value):
    system = SYSTEMS[name]()
    state = state_of(system, POSITIONS, k=value)
    run_file = save(tmp_path, system, state)
    assert quadrel.json("energy", *run_file)["energy"]["total"] == pytest.approx(energy_of(state), abs=1e-5)
    assert f'"k" is {value} here, in place of 2' in quadrel("energy", *run_file).stderr


def test_the_later_state_wins(quadrel, tmp_path):
    system = SYSTEMS["restraint"]()
    later = state_of(system, POSITIONS, k=5)
    (tmp_path / "later.xml").write_text(openmm.XmlSerializer.serialize(later))
    run_file = save(tmp_path, system, state_of(system, POSITIONS, k=3), 'state = "later.xml"')
    assert quadrel.json("energy", *run_file)["energy"]["total"] == pytest.approx(energy_of(later))


def membrane_barostat(pressure, frequency):
    kind = openmm.MonteCarloMembraneBarostat
    return kind(pressure, 0, 300, kind.XYIsotropic, kind.ZFree, frequency)


@pytest.fixture
def volumes(quadrel, tmp_path):
    """Those of a short run, which follow from the seed and from every setting of the barostat."""

    def run(barostat, key="", **parameters):
        system = make_system(4, pair_force([0] * 4), *([barostat] if barostat else []))
        run_file = save(tmp_path, system, state_of(system, POSITIONS, **parameters), STAGE + key)
        quadrel("run", *run_file, "--device", "reference", "--overwrite")
        found = np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)["volume"]
        assert np.ptp(found) > 0
        return found.tolist(), (tmp_path / "run.out/final.xyz").read_text().splitlines()[1]

    return run


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("", 'pressure = 900, every = 3, kind = "semi-isotropic"'),
        ("barostat = { pressure = 1, every = 2 }", 'pressure = 1, every = 2, kind = "semi-isotropic"'),
        ("barostat = { every = 2 }", 'pressure = 900, every = 2, kind = "semi-isotropic"'),
        ('barostat = { kind = "isotropic" }', "pressure = 900, every = 3"),
    ],
)
def test_keys_that_are_left_out_keep_the_systems_barostat(volumes, key, meant):
    assert volumes(membrane_barostat(900, 3), key) == volumes(None, f"barostat = {{ {meant} }}")


def test_a_barostat_that_is_off_keeps_its_settings(volumes):
    expected = volumes(None, 'barostat = { pressure = 900, every = 2, kind = "semi-isotropic" }')
    assert volumes(membrane_barostat(900, 0), "barostat = { every = 2 }") == expected


def test_a_state_sets_the_pressure(volumes):
    expected = volumes(None, "barostat = { pressure = 900, every = 3 }")
    assert volumes(openmm.MonteCarloBarostat(1, 300, 3), MonteCarloPressure=900) == expected
    assert volumes(openmm.MonteCarloBarostat(1, 300, 3)) != expected


def test_a_state_sets_the_surface_tension(volumes):
    expected = volumes(
        None, 'barostat = { pressure = 900, every = 3, kind = "semi-isotropic", surface_tension = 4000 }'
    )
    assert volumes(membrane_barostat(900, 3), MembraneMonteCarloSurfaceTension=4000) == expected


def test_pme_from_the_run_file_keeps_the_systems_tolerance(quadrel, tmp_path):
    system = make_system(4, pair_force([0.5, -0.5, 0.2, -0.2]))
    state = state_of(system, POSITIONS)
    found = [
        quadrel.json("energy", *save(tmp_path, system, state, f'[forces]\ncoulomb = "pme"\n{key}'))["energy"]
        for key in ("", "tolerance = 1e-6", "tolerance = 5e-4")
    ]
    assert found[0] == found[1] != found[2]


def test_a_reaction_field_from_the_run_file_keeps_the_systems_dielectric(quadrel, tmp_path):
    pairs = pair_force([0.5, -0.5, 0.2, -0.2])
    pairs.setReactionFieldDielectric(4)
    state = state_of(make_system(4, copy.deepcopy(pairs)), POSITIONS)
    pairs.setNonbondedMethod(pairs.PME)
    run_file = save(tmp_path, make_system(4, pairs), state, '[forces]\ncoulomb = "reaction-field"')
    assert quadrel.json("energy", *run_file)["energy"]["total"] == pytest.approx(energy_of(state))


def test_half_an_override_cannot_make_a_repulsive_pair_attract(quadrel, tmp_path):
    force = openmm.CustomNonbondedForce("0.01/r^12")
    for _ in POSITIONS:
        force.addParticle()
    system = make_system(4, force)
    run_file = save(tmp_path, system, state_of(system, POSITIONS), '[[pair]]\ntypes = ["1", "1"]\nepsilon = 2')
    assert "needs both sigma and epsilon" in quadrel("energy", *run_file, status=2).stderr


@pytest.mark.parametrize(
    ("barostat", "meant"),
    [
        (openmm.MonteCarloAnisotropicBarostat((900, 900, 900), 300, True, True, True, 3), 'kind = "anisotropic"'),
        (openmm.MonteCarloAnisotropicBarostat((1, 1, 900), 300, False, False, True, 3), 'axes = "z"'),
        (openmm.MonteCarloMembraneBarostat(900, 4000, 300, 0, 0, 3), 'kind = "semi-isotropic", surface_tension = 4000'),
        (openmm.MonteCarloMembraneBarostat(900, 0, 300, 1, 1, 3), 'kind = "anisotropic", axes = "xy"'),
    ],
)
def test_a_systems_barostat_has_its_axes_and_its_tension(volumes, barostat, meant):
    assert volumes(barostat) == volumes(None, f"barostat = {{ pressure = 900, every = 3, {meant} }}")
