"""MDAnalysis and ASE read a run's files as they are meant."""

import ase.io
import MDAnalysis
import numpy as np
import pytest
from ase.io.extxyz import key_val_str_to_dict
from MDAnalysis.lib.distances import self_distance_array

pytestmark = pytest.mark.filterwarnings("ignore:DCDReader")

TILTED = np.array([[30.0, 0, 0], [5, 28, 0], [-4, 6, 26]])
TURN = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
CELLS = {
    "cube": 30 * np.eye(3),
    "tilted": TILTED,
    "turned": TILTED @ TURN,
    "left-handed": TILTED[[1, 0, 2]] @ TURN,
}


def open_trajectory(folder):
    return MDAnalysis.Universe(folder / "trajectory.psf", folder / "trajectory.dcd")


def handedness(positions):
    return np.linalg.det(positions[1:4] - positions[0])


@pytest.fixture
def coast(quadrel, tmp_path):
    """Lets atoms that feel no force coast for 2 ps. Gives their positions at the end, and velocities, in Å and Å/ps."""

    def run(cell):
        random = np.random.default_rng(1)
        centre = np.zeros(3) if cell is None else cell.mean(axis=0) * 1.5
        start = np.vstack([centre + random.uniform(-3, 3, (4, 3)), random.uniform(-60, 60, (8, 3))])
        atoms = ase.Atoms("ArKr" * 6, start, cell=cell, pbc=cell is not None, charges=[0.25, -0.25] * 6)
        atoms.new_array("velo", random.normal(size=(12, 3)).round(4))
        ase.io.write(tmp_path / "start.xyz", atoms)
        (tmp_path / "run.toml").write_text("""
            units = "md"
            system.file = "start.xyz"
            forces = { cutoff = 1.0, coulomb = "none" }
            type = [{ name = "Ar", mass = 39.948 }, { name = "Kr", mass = 83.798 }]
            stage = [{ steps = 500, dt = 0.004 }]
            output.trajectory_every = 125
        """)
        quadrel("run", "run.toml", "--device", "reference")
        return start + 2 * atoms.arrays["velo"], atoms.arrays["velo"]

    return run


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_ase_reads_the_final_state_in_the_frame_of_the_input(coast, tmp_path, cell):
    end, velocities = coast(cell)
    final = ase.io.read(tmp_path / "run.out/final.xyz")
    assert final.get_chemical_symbols() == ["Ar", "Kr"] * 6
    assert final.pbc.all()
    np.testing.assert_allclose(final.cell[:], cell, atol=1e-7)
    np.testing.assert_allclose(final.get_scaled_positions(wrap=False), end @ np.linalg.inv(cell) % 1, atol=1e-7)
    np.testing.assert_allclose(final.arrays["velo"], velocities, atol=1e-12)


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_mdanalysis_finds_the_same_distances_and_no_mirror_image(coast, tmp_path, cell):
    end, _ = coast(cell)
    frame = open_trajectory(tmp_path / "run.out").trajectory[-1]
    expected = ase.Atoms("Ar12", end, cell=cell, pbc=True).get_all_distances(mic=True)[np.triu_indices(12, 1)]
    np.testing.assert_allclose(self_distance_array(frame.positions, frame.dimensions), expected, atol=1e-4)
    assert handedness(frame.positions) == pytest.approx(handedness(end), rel=1e-3)
    fractions = frame.positions @ np.linalg.inv(frame.triclinic_dimensions)
    assert fractions.min() > -1e-6 and fractions.max() < 1 + 1e-6


def test_mdanalysis_reads_names_masses_charges_and_times(coast, tmp_path):
    coast(CELLS["cube"])
    universe = open_trajectory(tmp_path / "run.out")
    assert list(universe.atoms.names) == ["Ar", "Kr"] * 6
    assert list(universe.atoms.masses) == [39.948, 83.798] * 6
    assert list(universe.atoms.charges) == [0.25, -0.25] * 6
    assert [frame.time for frame in universe.trajectory] == pytest.approx([0, 0.5, 1, 1.5, 2], rel=1e-6)


def test_a_system_with_no_box_has_no_cell_and_is_not_wrapped(coast, tmp_path):
    end, _ = coast(None)
    frame = open_trajectory(tmp_path / "run.out").trajectory[-1]
    assert frame.dimensions is None
    np.testing.assert_allclose(frame.positions, end, atol=1e-4)
    final = ase.io.read(tmp_path / "run.out/final.xyz")
    assert not final.pbc.any()
    np.testing.assert_allclose(final.positions, end, atol=1e-7)


def test_reduced_units_are_written_as_they_are(quadrel, crystal, tmp_path):
    def species_as_labels(line):  # as in docs/output.md: ASE takes only chemical symbols for species
        return key_val_str_to_dict(line.replace("species:", "label:"))

    quadrel("run", crystal(), "--device", "reference")
    final = ase.io.read(tmp_path / "run.out/final.xyz", properties_parser=species_as_labels)
    frame = open_trajectory(tmp_path / "run.out").trajectory[-1]
    assert set(final.arrays["label"]) == {"A"}
    assert frame.time == pytest.approx(0.1, rel=1e-6)
    assert 256 / frame.volume == pytest.approx(0.8442)
    np.testing.assert_allclose(frame.positions, final.positions, atol=1e-6)
