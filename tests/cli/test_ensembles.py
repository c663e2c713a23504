"""Means and fluctuations of whole runs. Limits are about four standard errors."""

import shutil

import barostat_peers
import ensemble_checks
import numpy as np
import pytest

BOLTZMANN = 0.008314462618


@pytest.fixture
def thermo(quadrel, tmp_path):
    """Runs the text of a run file, and gives its rows."""

    def run(text):
        (tmp_path / "run.toml").write_text(text)
        quadrel("run", "run.toml", "--device", "cpu", "--threads", "1")
        return np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)

    return run


def test_rigid_water_has_the_canonical_kinetic_energy(thermo):
    rows = thermo("""
        units = "md"
        seed = 1
        system = { water = { model = "tip4p-ew", molecules = 27 }, temperature = 300 }
        forces = { cutoff = 0.45, switch = 0.4, coulomb = "reaction-field", dielectric = inf }
        output.thermo_every = 4

        [[stage]]
        minimize.max_force = 500

        [[stage]]
        steps = 8000
        dt = 0.002
        thermostat = { kind = "langevin", temperature = 300, friction = 100 }
    """)[100:]
    freedoms = 27 * 6
    kinetic = rows["kinetic"] / (BOLTZMANN * 300)
    np.testing.assert_allclose(rows["temperature"], 300 * 2 * kinetic / freedoms)
    assert rows["temperature"].mean() == pytest.approx(300, abs=4)
    assert kinetic.var() == pytest.approx(freedoms / 2, rel=0.15)


@pytest.mark.parametrize("kind", ["isotropic", "semi-isotropic"])
def test_the_volume_of_a_crystal_fluctuates_as_its_compressibility_says(thermo, kind):
    """And each stage has its own pressure and temperature: the first has no barostat, and is colder."""
    stages = "".join(
        f"""
        [[stage]]
        steps = 12_000
        dt = 0.005
        thermostat = {{ kind = "langevin", temperature = 0.5, friction = 5 }}
        barostat = {{ kind = "{kind}", pressure = {pressure}, every = 2 }}
        """
        for pressure in (2, 3)
    )
    rows = thermo(f"""
        units = "reduced"
        seed = 1
        system = {{ lattice = {{ kind = "fcc", cells = [3, 3, 3], density = 1.0 }}, temperature = 0.2 }}
        forces.cutoff = 1.4
        type = [{{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }}]
        output.thermo_every = 4

        [[stage]]
        steps = 1000
        dt = 0.005
        thermostat = {{ kind = "rescale", temperature = 0.2, time = 0.05 }}
        {stages}
    """)
    cold, low, high = (rows[first // 4 : last // 4] for first, last in [(200, 1000), (1600, 13_000), (13_600, 25_000)])
    assert cold["temperature"].mean() == pytest.approx(0.2, rel=0.05)
    np.testing.assert_allclose(cold["volume"], 108)
    for stage, pressure in (low, 2), (high, 3):
        assert stage["temperature"].mean() == pytest.approx(0.5, rel=0.025)
        assert stage["pressure"].mean() == pytest.approx(pressure, abs=0.1)

    # The variance of V is -kT dV/dP.
    variance = (low["volume"].var() + high["volume"].var()) / 2
    assert variance == pytest.approx(0.5 * (low["volume"].mean() - high["volume"].mean()), rel=0.2)


def test_a_liquid_at_constant_pressure_passes_physical_validation(thermo, tmp_path):
    def run(seed, pressure, claimed_pressures):
        shutil.rmtree(tmp_path / "run.out", ignore_errors=True)
        rows = thermo(f"""
            units = "reduced"
            seed = {seed}
            system = {{ lattice = {{ kind = "fcc", cells = [4, 4, 4], density = 0.75 }}, temperature = 2 }}
            forces = {{ cutoff = 2.5, switch = 2.0 }}
            type = [{{ name = "A", mass = 1.0, sigma = 1.0, epsilon = 1.0 }}]
            output.thermo_every = 20

            [[stage]]
            steps = 80_000
            dt = 0.004
            thermostat = {{ kind = "rescale", temperature = 1.2, time = 0.1 }}
            barostat = {{ pressure = {pressure}, every = 5 }}
        """)[200:]
        conditions = (ensemble_checks.Conditions(256, 0, 1.2, each, is_reduced=True) for each in claimed_pressures)
        return [ensemble_checks.as_simulation(rows, each) for each in conditions]

    (low,) = run(1, 2.0, [2.0])
    high, mislabelled = run(2, 2.3, [2.3, 2.45])
    for simulation in low, high:
        assert max(ensemble_checks.kinetic_deviations(simulation)) < 3
    assert ensemble_checks.volume_deviation(low, high) < 3
    assert ensemble_checks.volume_deviation(low, mislabelled) > 4  # so the check has the power to fail


@pytest.mark.parametrize("speed", [0, 2])
def test_a_flow_under_rescaling_draws_a_warning(quadrel, tmp_path, speed):
    atoms = [f"A {i} 0 0 {speed + (-1) ** i} 0 0" for i in range(8)]
    header = 'Lattice="8 0 0 0 8 0 0 0 8" Properties=species:S:1:pos:R:3:velo:R:3'
    (tmp_path / "gas.xyz").write_text("\n".join(["8", header, *atoms]))
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "gas.xyz"
        type = [{ name = "A", mass = 1 }]
        stage = [{ steps = 50, dt = 0.01, thermostat = { kind = "rescale", temperature = 1, time = 0.1 } }]
    """)
    log = quadrel("run", "run.toml", "--device", "cpu").stderr
    assert log.count("a flow of the whole system has 80% of the kinetic energy") == (speed > 0)


def test_an_alloy_under_the_anisotropic_barostat_has_the_cell_that_lammps_gives_it(quadrel, tmp_path):
    barostat_peers.write_alloy(tmp_path)
    (tmp_path / "run.toml").write_text(barostat_peers.CRYSTAL_RUN_FILE.format(steps=15_000))
    quadrel("run", "run.toml", "--device", "cpu", "--seed", "1", "--threads", "1")
    means = quadrel.json("report", "run.out")["stages"][0]["means"]
    # From `bench/barostat_peers.py crystal`, with errors of 0.002 to 0.003. This run's are 0.005 to 0.008.
    assert [means[f"box_{axis}"]["mean"] for axis in "xyz"] == pytest.approx([8.3733, 8.3732, 5.8951], abs=0.03)


def test_a_surface_tension_stretches_an_ideal_gas_as_it_should(quadrel, tmp_path):
    """At a fixed height h, here 4 nm, N atoms have the mean volume (N + 1) kT / (P - tension / h)."""
    (tmp_path / "gas.toml").write_text("""units = "md"
seed = 1
system = { lattice = { kind = "fcc", cells = [2, 2, 2], density = 0.5 }, temperature = 300 }
forces.cutoff = 0.1
type = [{ name = "A", mass = 40, sigma = 0.3, epsilon = 0 }]
output = { thermo_every = 10, checkpoint_every = 0 }
[[stage]]
steps = 100000
dt = 0.01
thermostat = { kind = "langevin", temperature = 300, friction = 1 }
barostat = { kind = "semi-isotropic", axes = "xy", pressure = 40, surface_tension = 80, every = 1 }
""")
    quadrel("run", "gas.toml", "--device", "cpu", "--threads", "1")
    volume = quadrel.json("report", "gas.out")["stages"][0]["means"]["volume"]["mean"]
    boltzmann = 0.1380649  # bar nm^3 / K
    assert volume == pytest.approx(33 * boltzmann * 300 / (40 - 80 / 4), rel=0.04)
