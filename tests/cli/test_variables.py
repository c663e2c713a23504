"""The values of collective variables against NumPy's, and pulling."""

import numpy as np
import pair_files
import pytest
import quadrel as package
from scipy.spatial.transform import Rotation

CELL = np.array([[9, 0, 0], [2, 9, 0], [-1.5, 3, 10]])
RANDOM = np.random.default_rng(5)
POSITIONS = RANDOM.uniform(-1.4, 1.4, (16, 3))
REFERENCE = Rotation.random(random_state=1).apply(POSITIONS + RANDOM.normal(0, 0.2, (16, 3)))
MASSES = np.tile([1, 5], 8)
GROUPS = [f"atom {first}:{first + 3}" for first in (1, 5, 9, 13)]
VARIABLES = [
    {"name": "r", "kind": "distance", "groups": GROUPS[:2]},
    {"name": "z", "kind": "distance", "groups": GROUPS[:2], "axes": "z"},
    {"name": "xy", "kind": "distance", "groups": GROUPS[:2], "axes": "xy"},
    {"name": "theta", "kind": "angle", "groups": GROUPS[:3]},
    {"name": "phi", "kind": "dihedral", "groups": GROUPS},
    {"name": "rmsd", "kind": "rmsd", "atoms": "all", "reference": "reference.xyz"},
    {"name": "size", "kind": "gyration", "atoms": "all"},
]


def wrapped(positions):
    return (positions @ np.linalg.inv(CELL)) % 1 @ CELL


def expected_values(positions):
    centres = [np.average(positions[k : k + 4], 0, MASSES[k : k + 4]) for k in range(0, 16, 4)]
    ab, bc, cd = np.diff(centres, axis=0)
    near, far = np.cross(ab, bc), np.cross(bc, cd)
    arms = positions - np.average(positions, 0, MASSES)
    return {
        "r": np.linalg.norm(ab),
        "z": ab[2],
        "xy": np.linalg.norm(ab[:2]),
        "theta": np.degrees(np.arccos(-ab @ bc / np.linalg.norm(ab) / np.linalg.norm(bc))),
        "phi": np.degrees(np.arctan2(np.linalg.norm(bc) * ab @ far, near @ far)),
        "rmsd": Rotation.align_vectors(positions - positions.mean(0), REFERENCE - REFERENCE.mean(0))[1] / 4,
        "size": np.sqrt(np.average((arms**2).sum(1), weights=MASSES)),
    }


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The atoms lie round a corner of the box, and the files have them wrapped."""
    monkeypatch.chdir(tmp_path)
    for name, positions in ("start", POSITIONS), ("reference", REFERENCE):
        lines = ["AB"[k % 2] + " {} {} {}".format(*place) for k, place in enumerate(wrapped(positions))]
        cell = " ".join(map(str, CELL.ravel()))
        (tmp_path / f"{name}.xyz").write_text(f'16\nLattice="{cell}"\n' + "\n".join(lines) + "\n")
    return {
        "units": "reduced",
        "seed": 1,
        "system": {"file": "start.xyz", "temperature": 1},
        "forces": {"cutoff": 1},
        "type": [{"name": name, "mass": mass, "sigma": 1, "epsilon": 0} for name, mass in (("A", 1), ("B", 5))],
        "variable": VARIABLES,
        "stage": [{"steps": 700, "dt": 0.001}],
    }


@pytest.mark.parametrize("device", ["reference", "cpu", "opencl"])
def test_every_kind_is_right_across_the_faces_of_the_box(cluster, device):
    simulation = package.Simulation(cluster, device=device)
    assert simulation.variables() == pytest.approx(expected_values(POSITIONS))
    moved = POSITIONS + RANDOM.normal(0, 0.2, POSITIONS.shape)
    simulation.set_state(positions=wrapped(moved))
    assert simulation.variables() == pytest.approx(expected_values(moved))


def test_the_rows_follow_free_flight_through_more_samples_than_the_device_keeps(cluster, tmp_path):
    cluster["variable"] = [VARIABLES[0] | {"sample_every": 2}, *VARIABLES[1:]]
    velocities = package.Simulation(cluster).velocities()
    package.run(cluster, out="out", device="cpu")
    rows = np.genfromtxt(tmp_path / "out/variables.csv", delimiter=",", names=True)
    assert list(rows["step"]) == list(range(0, 701, 2))
    for row in rows[::25]:
        expected = expected_values(POSITIONS + row["time"] * velocities)
        assert {name: row[name] for name in expected} == pytest.approx(expected)


PULL = """
variable = [{ name = "r", kind = "distance", groups = ["atom 1", "atom 2"], sample_every = 250 }]
bias = [{ variable = "r", kind = "harmonic", stiffness = 50, centre = { from = 1.15, to = 3 } }]
output.thermo_every = 250
"""
PULL_AT_CONSTANT_ENERGY = ["run", "run.toml", "--device", "cpu", "--set", "stage.run.thermostat.friction=0"]


def test_the_work_of_a_moving_centre_is_the_gain_of_energy(quadrel, tmp_path):
    pair_files.write(tmp_path, PULL, 20_000)
    assert "drifts" not in quadrel(*PULL_AT_CONSTANT_ENERGY, "--set", "stage.run.dt=0.002").stderr
    rows, thermo = (
        np.genfromtxt(tmp_path / f"run.out/{name}.csv", delimiter=",", names=True) for name in ("variables", "thermo")
    )
    assert rows["r_centre"] == pytest.approx(np.linspace(1.15, 3, 81))
    assert rows["bias"] == pytest.approx(thermo["bias"])
    assert rows["work"][-1] > 0.5
    assert rows["work"] == pytest.approx(thermo["total"] - thermo["total"][0], abs=0.01)


def test_the_stage_of_a_moving_centre_keeps_its_length(quadrel, tmp_path):
    pair_files.write(tmp_path, PULL, 200)
    quadrel(*PULL_AT_CONSTANT_ENERGY)
    assert "append a stage" in quadrel(*PULL_AT_CONSTANT_ENERGY, "--set", "stage.run.steps=300", status=2).stderr


def test_a_distance_that_nears_half_the_box_stops_the_run_with_the_cause(quadrel, tmp_path):
    along_x = PULL.replace("from = 1.15, to = 3", "from = -1.15, to = -5.95").replace('2"]', '2"], axes = "x"')
    pair_files.write(tmp_path, along_x, 4000)
    assert "nearly half the box apart" in quadrel(*PULL_AT_CONSTANT_ENERGY, status=1).stderr


def test_a_blow_up_names_the_bias_behind_it(quadrel, tmp_path):
    pair_files.write(tmp_path, PULL.replace("stiffness = 50", "stiffness = 1e9"), 400)
    assert "the bias force on atom" in quadrel(*PULL_AT_CONSTANT_ENERGY, status=1).stderr
