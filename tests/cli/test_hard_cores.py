"""Wells, rough spheres, compression, constant pressure and driven walls, against exact results and kinetic theory."""

import json
import re

import launcher
import numpy as np
import pytest
from scipy.spatial import cKDTree

SPHERES = 'type = [{ name = "A", mass = 1, diameter = 1 }]'
WELL = 'pair = [{ types = ["A", "A"], wells = [[1.5, -1.0]] }]'
PERFECTLY_ROUGH = "collisions = { friction = inf, tangential_restitution = 1 }"
RESCALE = 'thermostat = { kind = "rescale", temperature = 1, time = 0.5 }'


def lattice(cells, packing, temperature=1, more=""):
    crystal = f'{{ kind = "fcc", cells = [{cells}, {cells}, {cells}], packing = {packing} }}'
    return f"system = {{ lattice = {crystal}, temperature = {temperature}{more} }}\n{SPHERES}\n"


def slit(floor, lid=""):
    walls = f'wall = [{{ kind = "hard", face = "z-"{floor} }}, {{ kind = "hard", face = "z+"{lid} }}]\n'
    return lattice(4, 0.15, more=", periodic = [true, true, false]") + walls


def stage(steps, dt, more="", rows=10):
    return f"\nstage = [{{ steps = {steps}, dt = {dt}{more and ', '}{more} }}]\noutput.thermo_every = {rows}\n"


@pytest.fixture
def run(quadrel, tmp_path):
    """Gives the rows of thermo.csv; or the message, if the run file is refused."""

    def call(text, *options, status=0, warns=False):
        (tmp_path / "run.toml").write_text(f'units = "reduced"\nseed = 4\n{text}')
        done = quadrel("run", "run.toml", "--device", "cpu", *options, status=status)
        assert ("warning" in done.stderr) == warns
        return done.stderr if status else np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)

    return call


def last_positions(tmp_path):
    return np.loadtxt(tmp_path / "run.out/final.xyz", skiprows=2, usecols=(1, 2, 3))


def test_a_square_well_fluid_holds_its_energy_which_is_that_of_its_pairs(run, tmp_path):
    rows = run(lattice(5, 0.3, 1.5) + WELL + stage(400, 0.05))
    assert np.ptp(rows["total"]) < 1e-10
    side = rows["volume"][-1] ** (1 / 3)
    pairs = cKDTree(last_positions(tmp_path) % side, boxsize=side).query_pairs(1.5)
    assert rows["potential"][-1] == -len(pairs) != rows["potential"][0]


def test_a_thin_square_well_gas_has_its_second_virial_coefficient(run):
    bath = 'thermostat = { kind = "langevin", temperature = 1.5, friction = 0.1 }'
    rows = run(lattice(8, 0.002, 1.5) + WELL + stage(12000, 0.5, bath, rows=2))[200:]
    density = 2048 / rows["volume"][0]
    exact = 2 * np.pi / 3 * (1 - (1.5**3 - 1) * np.expm1(1 / 1.5))
    excess = rows["pressure"] - 2 * rows["kinetic"] / (3 * rows["volume"])
    assert excess.mean() / (1.5 * density**2) == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize(("dimensions", "share"), [(3, 1), (2, 0.5)])
def test_perfectly_rough_spheres_and_discs_share_their_energy_equally(run, dimensions, share):
    pack = f"system = {{ dimensions = {dimensions}, pack = {{ counts.A = 500, fraction = 0.3 }}, temperature = 1 }}"
    rows = run(f"{pack}\n{SPHERES}\n{PERFECTLY_ROUGH}" + stage(2000, 0.1))
    assert np.ptp(rows["total"]) < 1e-10
    assert rows["rotational"][20:].mean() / rows["kinetic"][20:].mean() == pytest.approx(share, rel=0.02)


def test_inelastic_rough_spheres_cool_with_the_ratio_of_temperatures_of_kinetic_theory(run):
    """Luding, Huthmann, McNamara and Zippelius, Phys. Rev. E 58, 3416 (1998)."""
    normal, tangential, inertia = 0.9, 0.7, 0.4
    eta = inertia * (1 + tangential) / (2 * inertia + 2)
    a, b, c = (1 - normal**2) / 4 + eta * (1 - eta), eta**2 / inertia, eta / inertia * (1 - eta / inertia)
    rough = f"collisions = {{ restitution = {normal}, friction = inf, tangential_restitution = {tangential} }}"
    rows = run(lattice(12, 0.03) + rough + stage(1500, 0.5))
    settled = rows[(rows["collisions"] > 4 * 6912) & (rows["collisions"] < 15 * 6912)]
    ratio = (settled["rotational"] / settled["kinetic"]).mean()
    assert ratio == pytest.approx(np.roots([b, c - a, -b]).max(), rel=0.03)


def test_equal_spheres_jam_with_about_six_contacts_each(run, tmp_path):
    pack = f"system = {{ pack = {{ counts.A = 300, fraction = 0.4 }}, temperature = 1 }}\n{SPHERES}"
    rows = run(pack + stage(100000, 0.01, "compress = { rate = 0.01, packing = 0.7 }"))
    assert 0.635 < rows["packing"][-1] < 0.65 and rows["step"][-1] < 2000
    side = rows["box_x"][-1]
    spheres = cKDTree(last_positions(tmp_path) % side, boxsize=side)
    assert not spheres.query_pairs(1 - 1e-12)
    assert 2 * len(spheres.query_pairs(1.001)) / 300 == pytest.approx(6, abs=0.3)


DISCS = """
    system = { dimensions = 2, pack = { counts = { A = 50, B = 50 }, fraction = 0.3 }, temperature = 2 }
    type = [{ name = "A", mass = 1, diameter = 1 }, { name = "B", mass = 2, diameter = 1.4 }]
    output = { thermo_every = 10, checkpoint_every = 40 }
"""
SQUEEZE = "[[stage]]\nsteps = 1000\ndt = 0.02\ncompress = { rate = 0.1, packing = 0.6 }\n"
THEN = """[[stage]]
    steps = 126
    dt = 0.01
    output = { thermo_every = 25, trajectory_every = 50, trajectory_format = "xyz" }
"""


def test_a_compression_keeps_its_rate_and_its_temperature_and_the_next_stage_follows_its_end(run, quadrel, tmp_path):
    rows = run(DISCS + SQUEEZE + THEN)
    assert list(rows["step"]) == [*range(0, 171, 10), *range(175, 301, 25)]  # ln(2) / (2 rate dt) is 173.3
    assert rows["packing"] == pytest.approx(np.minimum(0.6, 0.3 * np.exp(0.2 * rows["time"])), rel=1e-12)
    assert rows["temperature"] == pytest.approx(2, rel=1e-12)
    assert rows["time"][-1] == pytest.approx(174 * 0.02 + 1.26)
    assert (tmp_path / "run.out/trajectory-2.xyz").read_text().count("Lattice") == 3
    assert [each["steps"] for each in quadrel.json("run", "run.toml")["settings"]["stages"]] == [174, 126]
    quadrel("report", "run.out")
    assert "Packing fraction" in (tmp_path / "run.out/report.html").read_text()


def test_cores_that_swell_faster_than_they_move_are_not_taken_for_a_jam(run):
    cold = DISCS.replace("temperature = 2", "temperature = 0.001")
    rows = run(cold + SQUEEZE.replace("1000", "5000").replace("0.6 }", "0.6, jammed = 500 }"))
    assert rows["packing"][-1] == pytest.approx(0.6, rel=1e-12)


def test_a_compression_goes_on_from_a_checkpoint_before_or_after_its_end(run, tmp_path):
    def results():
        return [(tmp_path / "run.out" / name).read_text() for name in ["thermo.csv", "final.xyz", "trajectory-2.xyz"]]

    run(DISCS + SQUEEZE + THEN)
    whole = results()
    run(DISCS + SQUEEZE.replace("1000", "50"), "--overwrite", warns=True)
    for stages in [SQUEEZE, SQUEEZE + THEN.replace("126", "30"), SQUEEZE + THEN]:
        run(DISCS + stages)
    assert results() == whole
    assert "stage[2].dt" in run(DISCS + SQUEEZE + THEN.replace("0.01", "0.02"), status=2)


def test_the_start_of_the_analysis_moves_forward_with_its_stage(run, tmp_path):
    text = DISCS + "analysis = { start = 1006, msd.every = 20 }\n" + SQUEEZE
    run(text + THEN.replace("126", "30"))
    run(text + THEN)
    rows = np.genfromtxt(tmp_path / "run.out/msd.csv", delimiter=",", names=True)
    assert list(rows["step"]) == list(range(180, 301, 20)) and rows["msd"][0] == 0


def test_verify_looks_for_overlaps_in_the_box_that_a_compression_has_left(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text(f'units = "reduced"\nseed = 1\n{DISCS}{SQUEEZE}')
    assert quadrel.json("verify", "run.toml", "--device", "cpu")["passed"]


def test_bench_does_not_time_a_compression(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text(f'units = "reduced"\nseed = 1\n{DISCS}{SQUEEZE}')
    assert "is a compression" in quadrel("bench", "run.toml", "--device", "cpu", status=2).stderr


@pytest.mark.parametrize("pressure", [0.01, 100])
def test_the_barostat_of_hard_cores_comes_from_far_away(run, pressure):
    rows = run(lattice(4, 0.3) + stage(8000, 0.01, f"{RESCALE}, barostat.pressure = {pressure}", rows=100))
    assert rows["pressure"][-20:].mean() == pytest.approx(pressure, rel=0.3)


def test_a_compression_that_is_appended_adds_its_columns(run):
    first = "[[stage]]\nsteps = 20\ndt = 0.02\n"
    run(DISCS + first)
    assert run(DISCS + first + SQUEEZE)["packing"][[0, -1]] == pytest.approx([0.3, 0.6])


def test_hard_spheres_at_constant_pressure_have_the_density_and_compressibility_of_carnahan_and_starling(run):
    def pressure_at(packing):
        return 6 / np.pi * packing * (1 + packing + packing**2 - packing**3) / (1 - packing) ** 3

    barostat = f"{RESCALE}, barostat = {{ pressure = {pressure_at(0.3)}, every = 2 }}"
    rows = run(lattice(3, 0.2) + stage(60000, 0.05, barostat, rows=20))[100:]
    assert rows["packing"].mean() == pytest.approx(0.3, rel=0.006)
    modulus = (pressure_at(0.3003) - pressure_at(0.2997)) / 0.002
    assert rows["volume"].var() == pytest.approx(rows["volume"].mean() / modulus, rel=0.2)


def test_thermal_walls_bring_spheres_and_their_spins_to_their_temperature_under_gravity(run):
    text = (
        slit(", temperature = 3", ", temperature = 3") + "collisions = { friction = inf, tangential_restitution = 1 }"
    )
    rows = run(text + "\nfield.gravity = [0, 0, -0.5]" + stage(30000, 0.02, rows=50))[100:]
    assert rows["temperature"].mean() == pytest.approx(3, rel=0.02)
    assert rows["rotational"].mean() / (1.5 * 256) == pytest.approx(3, rel=0.02)


def test_a_sticky_ball_leaves_a_shaking_floor_when_that_falls_faster_than_gravity(run, tmp_path):
    (tmp_path / "ball.xyz").write_text("1\n\nA 0 0 0.5\n")
    floor = "kind = 'hard', normal = [0, 0, 1], point = [0, 0, 0], restitution = 0"
    shake = f"shake = {{ amplitude = 2, frequency = {1 / (2 * np.pi)} }}"
    ball = f'system.file = "ball.xyz"\n{SPHERES}\nwall = [{{ {floor}, {shake} }}]\nfield.gravity = [0, 0, -4]'
    run(ball + stage(10000, 1e-4))
    assert last_positions(tmp_path)[2] == pytest.approx(0.5 + 2 * np.sin(1), abs=1e-3)
    run(ball.replace("-4", "-1") + stage(20000, 1e-4), "--overwrite")
    flight = 2 - np.pi / 6  # the floor's acceleration, -2 sin t, is -1 at pi / 6
    assert last_positions(tmp_path)[2] == pytest.approx(1.5 + np.sqrt(3) * flight - flight**2 / 2, abs=5e-3)


EVERYTHING = (
    slit(", shake = { amplitude = 0.3, frequency = 1 }", ", temperature = 2")
    + f"{WELL}\ncollisions = {{ friction = 0.3, restitution = 0.9 }}\nfield.gravity = [0, 0, -1]"
)
KINDS = [
    EVERYTHING + stage("STEPS", 0.01),
    lattice(4, 0.3) + stage("STEPS", 0.01, "compress.rate = 0.3"),
    lattice(4, 0.3) + stage("STEPS", 0.01, f"{RESCALE}, barostat = {{ pressure = 5, every = 4 }}"),
]


@pytest.mark.parametrize("kind", KINDS, ids=["walls", "compression", "barostat"])
def test_a_restart_has_the_same_bits_and_ranks_and_the_reference_agree(run, quadrel, tmp_path, kind):
    whole = run(kind.replace("STEPS", "30"))
    positions, state = last_positions(tmp_path), (tmp_path / "run.out/final.xyz").read_text()
    run(kind.replace("STEPS", "13"), "--overwrite")
    assert (run(kind.replace("STEPS", "30")) == whole).all()
    assert (tmp_path / "run.out/final.xyz").read_text() == state

    launcher.launch(quadrel, 3, "run", "run.toml", "--device", "cpu", "--overwrite")
    assert last_positions(tmp_path) == pytest.approx(positions, abs=1e-9)
    assert quadrel.json("verify", "run.toml", "--device", "cpu")["passed"]


def test_spins_go_on_from_the_last_state(run, tmp_path):
    rough = run(lattice(3, 0.3) + PERFECTLY_ROUGH + stage(20, 0.05))
    (tmp_path / "run.out/final.xyz").rename(tmp_path / "spun.xyz")
    again = run(f'system.file = "spun.xyz"\n{SPHERES}\n{PERFECTLY_ROUGH}' + stage(1, 0.05), "--overwrite")
    assert again["rotational"][0] == pytest.approx(rough["rotational"][-1], rel=1e-12)
    assert json.loads((tmp_path / "run.out/summary.json").read_text())["settings"]["collisions"]["friction"] == "inf"


FLUID = lattice(3, 0.3)
COMPRESS = "compress = { rate = 0.01, packing = 0.6 }"
SHORT = stage(1, 0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FLUID + WELL.replace("1.5", "0.9") + SHORT, "lies inside the cores"),
        (FLUID + WELL.replace("1.5", "3") + SHORT, "within half of the box"),
        (FLUID + WELL.replace("]]", "], [1.2, 1]]") + SHORT, "beyond the step before"),
        (FLUID + WELL.replace("[[1.5, -1.0]]", "[1.5, -1.0]") + SHORT, "a list of [distance, energy]"),
        (FLUID.replace(", diameter = 1", "").replace("packing", "density") + WELL + SHORT, "has no `diameter`"),
        (FLUID.replace("packing = 0.3", f"density = {4 / 1.5**3}") + WELL + SHORT, "exactly on the edge"),
        (FLUID + "collisions.tangential_restitution = 1" + SHORT, "without a `friction`"),
        (FLUID + "collisions = { friction = 1, tangential_restitution = 2 }" + SHORT, "from -1 to 1"),
        (slit(", shake = { amplitude = 9.5, frequency = 1 }") + SHORT, "would sweep through the box"),
        (slit(", shake = { amplitude = 8, frequency = 1 }") + SHORT, "crushes the cores"),
        (slit(", temperature = 1, restitution = 0.5") + SHORT, "does not go with `temperature`"),
        (slit("") + stage(1, 0.01, COMPRESS), "not periodic"),
        (FLUID + WELL + stage(1, 0.01, COMPRESS), "a compression with wells"),
        (FLUID + stage(1, 1, COMPRESS), "shorten dt"),
        (FLUID + stage(1, 0.01, COMPRESS.replace("0.6", "0.2")), "of the box already"),
        (
            FLUID.replace("mass", "sigma = 1, epsilon = 1, mass") + "forces.cutoff = 2.5" + stage(1, 0.01, COMPRESS),
            "not over twice the cutoff",
        ),
        (FLUID + stage(1, 0.01, f"{RESCALE}, barostat.pressure = 0"), "a pressure above 0"),
    ],
)
def test_what_cannot_be_is_refused(run, text, cause):
    message = run(text, status=2)
    assert cause in message and re.search(r"run\.toml:\d+", message)


@pytest.mark.parametrize("name", ["square-well", "rough", "jam", "shaken", "colloids"])
def test_the_example_starts_with_no_note(quadrel, examples, name):
    short = ["--set", "stage.1.steps=20", "--set", "analysis={}"]
    done = quadrel("run", examples / f"{name}.toml", "--device", "cpu", "--out", "results", *short)
    assert "warning" not in done.stderr and "note" not in done.stderr
