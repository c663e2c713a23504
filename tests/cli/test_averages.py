"""S(k), relaxation, profiles and viscosity, against exact results and published ones."""

import re

import launcher
import numpy as np
import pytest

ALL_FOUR = """
    [analysis]
    start = 20
    structure_factor = { every = 10, bins = 12, vectors = 5 }
    relaxation = { every = 3 }
    profile = { every = 7, axis = "y", bins = 6 }
    viscosity = { every = 2 }
"""
FILES = ["structure-factor.csv", "relaxation.csv", "profile.csv", "viscosity.csv"]
MIXTURE = """
    system.lattice = { kind = "fcc", cells = [5, 5, 5], density = 0.8, fractions = { A = 0.7, B = 0.3 } }
    system.temperature = 1.5
    forces = { cutoff = 2.5 }
    type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }, { name = "B", mass = 2, sigma = 0.9, epsilon = 0.5 }]
"""
GAS = """
    type = [{ name = "A", mass = 1 }, { name = "B", mass = 3 }]
    [system]
    lattice = { kind = "sc", cells = [12, 12, 12], density = 1, fractions = { A = 0.75, B = 0.25 } }
    temperature = 2
"""


@pytest.fixture
def run(quadrel, tmp_path):
    def call(text, *options, **checks):
        (tmp_path / "run.toml").write_text(f'units = "reduced"\nseed = 4\n{text}')
        return quadrel("run", "run.toml", "--device", "cpu", *options, **checks)

    return call


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def assert_within_errors(rows, column, wanted):
    """No row is far off, and the stated errors are of the size of the misses."""
    misses = (rows[column] - wanted) / rows[f"{column}_error"]
    assert np.abs(misses).max() < 5.5
    assert 0.3 < np.sqrt(np.mean(misses**2)) < 2


def test_an_ideal_gas_has_no_structure(run, tmp_path):
    run(f"""
        stage = [{{ steps = 420, dt = 1 }}]
        analysis = {{ start = 20, structure_factor = {{ every = 4, bins = 30, vectors = 8 }} }}
        {GAS}
    """)
    rows = table(tmp_path / "run.out/structure-factor.csv")
    for column, wanted in {"s": 1, "s_A_A": 1, "s_B_B": 1, "s_A_B": 0}.items():
        assert_within_errors(rows, column, wanted)


def test_a_crystal_at_rest_has_only_its_bragg_peaks(run, tmp_path):
    run("""
        system.lattice = { kind = "sc", cells = [3, 3, 3], density = 1 }
        type = [{ name = "A", mass = 1 }]
        stage = [{ steps = 1, dt = 1 }]
        analysis.structure_factor = { every = 1, range = 7, bins = 100 }
    """)
    rows = table(tmp_path / "run.out/structure-factor.csv")
    # With k = 2 pi n / 3, these are the numbers of vectors n, up to sign, for n^2 = 1 to 11. Three of the fifteen at
    # n^2 = 9 are the lattice's own, where S = N.
    assert list(rows["vectors"]) == [3, 6, 4, 3, 12, 12, 6, 15, 12, 12]
    assert rows["k"] == pytest.approx(2 * np.pi / 3 * np.sqrt([1, 2, 3, 4, 5, 6, 8, 9, 10, 11]), rel=1e-5)
    assert rows["s"] == pytest.approx([0, 0, 0, 0, 0, 0, 0, 27 * 3 / 15, 0, 0], abs=1e-9)


def test_langevin_atoms_relax_as_ornstein_and_uhlenbeck_say(run, tmp_path):
    run(f"""
        stage = [{{ steps = 4000, dt = 0.02, thermostat = {{ kind = "langevin", temperature = 2, friction = 2 }} }}]
        analysis.relaxation = {{ every = 2, k = 1.5 }}
        {GAS}
    """)
    rows = table(tmp_path / "run.out/relaxation.csv")
    assert list(rows["steps"][:9]) == [2, 4, 6, 8, 12, 16, 24, 32, 48]
    rows = rows[rows["origins"] >= 16]
    for name, mass in {"A": 1, "B": 3}.items():
        msd = 6 / mass * (rows["time"] - (1 - np.exp(-2 * rows["time"])) / 2)
        assert rows[f"msd_{name}"] == pytest.approx(msd, rel=0.03)
        assert rows[f"fs_{name}"] == pytest.approx(np.exp(-(1.5**2) * msd / 6), abs=0.015)


def test_a_gas_under_gravity_has_the_barometric_profile(run, tmp_path):
    run(f"""
        stage = [{{ steps = 8000, dt = 0.02, thermostat = {{ kind = "langevin", temperature = 2, friction = 1 }} }}]
        analysis = {{ start = 3000, profile = {{ every = 10, axis = "z", bins = 8, range = [0, 4] }} }}
        field.gravity = [0, 0, -0.5]
        wall = [{{ kind = "hard", face = "z-" }}]
        {GAS}
        periodic = [true, true, false]
    """)
    rows = table(tmp_path / "run.out/profile.csv")
    assert rows["position"] == pytest.approx(np.arange(8) / 2 + 0.25)
    assert rows["temperature"] == pytest.approx(2, rel=0.03)
    assert_within_errors(rows, "vx", 0)
    for name, mass, atoms in [("A", 1, 1296), ("B", 3, 432)]:
        below = 1 - np.exp(-mass * 0.5 / 2 * np.arange(9) / 2)
        assert rows[f"density_{name}"] == pytest.approx(atoms * np.diff(below) / (144 * 0.5), rel=0.1)


def plateau(path, time):
    rows = table(path)
    return rows[np.argmin(np.abs(rows["time"] - time))]


def test_the_lennard_jones_triple_point_has_its_published_viscosity(run, tmp_path):
    """Meier, Laesecke and Kabelac, J. Chem. Phys. 121, 3671 (2004), give 3.26 at a density of 0.8442 and T = 0.722."""
    run("""
        system = { lattice = { kind = "bcc", cells = [6, 6, 6], density = 0.8442 }, temperature = 3 }
        forces.cutoff = 2.5
        type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1 }]
        analysis = { start = 6000, viscosity.every = 4 }
        [[stage]]
        steps = 2000
        dt = 0.004
        thermostat = { kind = "langevin", temperature = 3, friction = 1 }
        [[stage]]
        steps = 204_000
        dt = 0.005
        thermostat = { kind = "rescale", temperature = 0.722, time = 1 }
    """)
    row = plateau(tmp_path / "run.out/viscosity.csv", 1.3)
    assert row["viscosity_error"] < 0.2
    assert row["viscosity"] == pytest.approx(3.26, abs=3 * row["viscosity_error"])


def test_hard_spheres_have_enskogs_viscosity(run, tmp_path):
    """Simulations agree with Enskog's theory within 3% up to this packing (Alder, Gass and Wainwright, 1970)."""
    run("""
        system = { lattice = { kind = "fcc", cells = [4, 4, 4], packing = 0.25 }, temperature = 1 }
        type = [{ name = "A", mass = 1, diameter = 1 }]
        stage = [{ steps = 20_000, dt = 0.1 }]
        analysis = { start = 100, viscosity.every = 2 }
    """)
    contact = (1 - 0.25 / 2) / (1 - 0.25) ** 3  # Carnahan and Starling's g at contact
    y = 4 * 0.25 * contact
    enskog = 1.016 * 5 / 16 / np.sqrt(np.pi) / contact * (1 + 0.8 * y + 0.7614 * y**2)
    row = plateau(tmp_path / "run.out/viscosity.csv", 1.2)
    assert row["viscosity_error"] < 0.05 * enskog
    assert row["viscosity"] == pytest.approx(enskog, abs=3 * row["viscosity_error"] + 0.03 * enskog)


def mixture(*steps):
    stages = ", ".join(f"{{ steps = {count}, dt = 0.004 }}" for count in steps)
    return f"stage = [{stages}]\n{MIXTURE}{ALL_FOUR}"


@pytest.mark.parametrize("stop", [20, 23, 131])
def test_a_run_that_goes_on_from_a_checkpoint_has_the_same_averages(run, tmp_path, stop):
    run(mixture(stop, 300 - stop), "--out", "whole")
    run(mixture(stop))
    run(mixture(stop, 300 - stop))
    for name in FILES:
        assert (tmp_path / "run.out" / name).read_text() == (tmp_path / "whole" / name).read_text(), name


def test_several_ranks_give_the_averages_of_one(run, quadrel, tmp_path):
    run(mixture(100), "--out", "one", "--precision", "double")
    launcher.launch(quadrel, 2, "run", "run.toml", "--device", "cpu", "--precision", "double")
    for name in FILES:
        one, two = (table(tmp_path / folder / name) for folder in ("one", "run.out"))
        assert np.array(two.tolist()) == pytest.approx(np.array(one.tolist()), rel=1e-5, abs=1e-7, nan_ok=True), name


@pytest.mark.parametrize("steps", [21, 300])
def test_the_report_plots_them(run, quadrel, tmp_path, steps):
    run(mixture(steps))
    quadrel("report", "run.out")
    page = (tmp_path / "run.out/report.html").read_text()
    assert not re.search(r"\b(nan|inf)\b", page)
    assert "S(k)" in page and ("Viscosity" in page) == (steps == 300)


@pytest.mark.parametrize(
    ("analysis", "cause"),
    [
        ("viscosity.every = 1", "Langevin thermostat"),
        ("structure_factor = { every = 1, range = 0.1 }", "the least wave number that fits the box"),
        ("structure_factor = { every = 1, bins = 1000, vectors = 1000 }", "the limit is 100000"),
        ('profile = { every = 1, axis = "x", range = [0, 1] }', "is for an open axis"),
        ("profile = { every = 1 }", "axis"),
    ],
)
def test_what_cannot_be_measured_is_refused(run, analysis, cause):
    stage = 'stage = [{ steps = 5, dt = 1, thermostat = { kind = "langevin", temperature = 2, friction = 2 } }]'
    assert cause in run(f"{stage}\nanalysis.{analysis}\n{GAS}", status=2).stderr


def test_frozen_atoms_do_not_relax_and_take_no_thermostat(run, tmp_path):
    pinned = f'system.frozen = "type B"\n{mixture(60)}'
    run(pinned)
    rows = table(tmp_path / "run.out/relaxation.csv")
    assert (rows["msd_B"] == 0).all() and (rows["msd_A"] > 0).all()
    on_frozen = 'stage.1.thermostat={ kind = "rescale", temperature = 1, time = 1, atoms = "type B" }'
    assert "thermostat are frozen" in run(pinned, "--overwrite", "--set", on_frozen, status=2).stderr


def test_samples_that_are_too_far_apart_get_a_note(run):
    assert "too high" not in run(mixture(30)).stderr
    notes = run(
        mixture(30).replace("every = 2", "every = 100").replace("every = 3", "every = 50"), "--overwrite"
    ).stderr
    assert "the viscosity will be too high" in notes and "relaxation.csv will have no rows" in notes


def test_brownian_atoms_diffuse_at_kt_over_their_drag_and_have_boltzmanns_width_in_a_trap(run, tmp_path):
    bath = 'integrator = "brownian", thermostat = { kind = "langevin", temperature = 2, friction = 4 }'
    colloids = f"""
        system.lattice = {{ kind = "sc", cells = [16, 16, 16], density = 0.01 }}
        type = [{{ name = "A", mass = 3 }}]
        stage = [{{ steps = 1000, dt = 0.05, {bath} }}]
        analysis.msd.every = 20
    """
    run(colloids)
    assert table(tmp_path / "run.out/msd.csv")["msd"][-1] == pytest.approx(6 * 2 / (3 * 4) * 50, rel=0.04)
    run(colloids + 'restraint = [{ atoms = "all", stiffness = 24 }]', "--overwrite")
    assert table(tmp_path / "run.out/msd.csv")["msd"][5:].mean() == pytest.approx(3 * 2 / 24, rel=0.01)
