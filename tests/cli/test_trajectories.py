"""Each format of trajectory, and of the last state, as other programs read it."""

import ase.io
import gsd.hoomd
import MDAnalysis
import mdtraj
import numpy as np
import openmm
import pytest
import quadrel as package
from MDAnalysis.analysis import rms
from openmm import app, unit
from quadrel.openmm import run as run_system

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

WATER = {
    "units": "md",
    "seed": 5,
    "system": {"water": {"model": "tip3p", "molecules": 64}, "temperature": 300},
    "forces": {"cutoff": 0.5, "coulomb": "pme"},
}
NPT = {"thermostat": {"kind": "langevin", "temperature": 300, "friction": 20}, "barostat": {"pressure": 1, "every": 2}}
STAGES = [{"minimize": {"max_force": 1000}}, {"steps": 20, "dt": 0.001} | NPT, {"steps": 40, "dt": 0.002} | NPT]
TILTED = np.array([[0, 9.0, 0], [0, 2, 8], [7, 1, -3]])  # a is not along x


def run(folder, settings, atoms=None, **output):
    settings = settings | {"output": {"thermo_every": 2, "trajectory_every": 2} | output}
    return package.run(settings, atoms, out=folder, device="cpu", precision="double").folder


def gas(positions, box=None, steps=0, **arrays):
    settings = {"units": "reduced", "type": [{"name": "A", "mass": 1}], "stage": [{"steps": steps, "dt": 0.5}]}
    return settings, package.Atoms(positions, box=box, **arrays)


def table(file):
    return np.genfromtxt(file, delimiter=",", names=True)


def xtc_positions(file):
    """By two decoders, which must agree."""
    with MDAnalysis.lib.formats.libmdaxdr.XTCFile(str(file)) as frames, mdtraj.open(str(file)) as again:
        positions = np.array([frame.x.copy() for frame in frames])
        np.testing.assert_array_equal(positions, again.read()[0])
    return positions


@pytest.fixture(scope="module")
def waters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    formats = ["dcd", "xtc", "gsd", "xyz"]
    return {name: run(folder / name, WATER | {"stage": STAGES}, trajectory_format=name) for name in formats}


def test_every_format_has_the_same_frames_with_true_times_and_cells(waters):
    rows = table(waters["dcd"] / "thermo.csv")
    edges = np.column_stack([rows["box_x"], rows["box_y"], rows["box_z"]])
    assert np.ptp(edges[:, 0]) > 0
    np.testing.assert_allclose(edges.prod(axis=1), rows["volume"])
    expected = mdtraj.load(waters["dcd"] / "trajectory.dcd", top=waters["dcd"] / "trajectory.pdb").xyz

    xtc = mdtraj.load(waters["xtc"] / "trajectory.xtc", top=waters["xtc"] / "trajectory.pdb")
    np.testing.assert_allclose(xtc_positions(waters["xtc"] / "trajectory.xtc"), expected, atol=5.01e-4)
    np.testing.assert_allclose(xtc.time, rows["time"], rtol=1e-6)
    np.testing.assert_allclose(xtc.unitcell_lengths, edges, rtol=1e-6)
    assert len(MDAnalysis.Universe(waters["xtc"] / "trajectory.psf", waters["xtc"] / "trajectory.xtc").bonds) == 128

    frames = ase.io.read(waters["xyz"] / "trajectory.xyz", ":")
    np.testing.assert_allclose([frame.positions / 10 for frame in frames], expected, atol=1e-6)
    np.testing.assert_allclose([frame.cell.lengths() / 10 for frame in frames], edges)
    assert [frame.info["Time"] for frame in frames] == pytest.approx(rows["time"])

    with gsd.hoomd.open(waters["gsd"] / "trajectory.gsd") as frames:
        assert len(frames) == len(rows) > 25  # so that the index has moved
        for frame, row, edge, positions in zip(frames, rows, edges, expected, strict=True):
            assert (frame.configuration.step, frame.log["time"][0]) == pytest.approx((row["step"], row["time"]))
            np.testing.assert_allclose(frame.configuration.box, [*edge, 0, 0, 0], rtol=1e-6)
            laps = (frame.particles.position - positions) / edge + 0.5
            np.testing.assert_allclose(laps, np.round(laps), atol=1e-5)
        assert frame.particles.types == ["O", "H"]
        assert frame.particles.typeid[:3].tolist() == [0, 1, 1]
        assert frame.particles.charge[:3] == pytest.approx([-0.834, 0.417, 0.417])
        assert frame.bonds.group[:2].tolist() == [[0, 1], [0, 2]]


@pytest.mark.parametrize("seed", range(12))
def test_xtc_keeps_any_cloud_of_atoms_to_its_precision(tmp_path, seed):
    """Walks with steps of very different sizes meet every way in which the format writes an atom."""
    dice = np.random.default_rng(seed)
    count = [1, 9, 10, 11][seed] if seed < 4 else 300
    scales = 10.0 ** dice.uniform(-3, [0, 1, 2, 4][seed % 4], (count, 1))
    positions = np.cumsum(scales * dice.normal(size=(count, 3)), axis=0)
    found = xtc_positions(run(tmp_path, *gas(positions), trajectory_format="xtc") / "trajectory.xtc")[0]
    np.testing.assert_allclose(found, positions, atol=5.01e-4, rtol=3e-7)


def test_an_atom_that_flies_beyond_xtc_stops_the_run_and_leaves_whole_frames(tmp_path):
    with pytest.raises(package.RunError, match=r"step 4 to .*trajectory\.xtc: its atom 2 lies 1\.2e\+06 .* Choose"):
        run(
            tmp_path,
            *gas([[0, 0, 0], [1, 0, 0]], steps=10, velocities=[[0, 0, 0], [6e5, 0, 0]]),
            trajectory_format="xtc",
        )
    assert len(xtc_positions(tmp_path / "trajectory.xtc")) == 2


def test_gsd_images_and_unwrapped_frames_follow_atoms_through_a_tilted_box(tmp_path):
    dice = np.random.default_rng(1)
    start, velocities = dice.random((20, 3)) @ TILTED, 5 * dice.normal(size=(20, 3))
    given = gas(start, TILTED, 8, velocities=velocities)
    end = start + 4 * velocities

    with gsd.hoomd.open(run(tmp_path / "gsd", *given, trajectory_format="gsd") / "trajectory.gsd") as frames:
        lx, ly, lz, xy, xz, yz = frames[-1].configuration.box
        particles = frames[-1].particles
    box = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz]])
    fractions = particles.position @ np.linalg.inv(box)
    assert np.abs(fractions).max() < 0.5
    np.testing.assert_allclose((fractions + particles.image + 0.5) @ TILTED, end, atol=1e-4)

    folder = run(tmp_path / "xyz", *given, trajectory_format="xyz", trajectory_unwrap=True)
    np.testing.assert_allclose(
        np.loadtxt(folder.joinpath("trajectory.xyz").read_text().splitlines()[-20:], usecols=(1, 2, 3)), end, atol=1e-5
    )


def test_gsd_has_the_diameters_and_the_plane_of_discs(tmp_path):
    kinds = [{"name": "small", "mass": 1, "diameter": 1}, {"name": "large", "mass": 2, "diameter": 1.4}]
    system = {"pack": {"counts": {"small": 5, "large": 6}, "fraction": 0.3}, "dimensions": 2}
    discs = {"units": "reduced", "seed": 1, "system": system, "type": kinds, "stage": [{"steps": 2, "dt": 0.1}]}
    with gsd.hoomd.open(run(tmp_path, discs, trajectory_format="gsd") / "trajectory.gsd") as frames:
        frame = frames[-1]
    assert (frame.configuration.dimensions, frame.configuration.box[2]) == (2, 0)
    assert frame.particles.diameter == pytest.approx([1] * 5 + [1.4] * 6)
    assert not frame.particles.position[:, 2].any()


def test_a_stage_has_its_own_frames_of_a_centred_selection(tmp_path):
    own = {"trajectory_every": 10, "trajectory_atoms": "atom 1:6", "trajectory_centre": "atom 1:3"}
    folder = run(tmp_path, WATER | {"stage": [*STAGES[:2], STAGES[2] | {"name": "last", "output": own}]})
    assert len(MDAnalysis.Universe(folder / "trajectory.psf", folder / "trajectory.dcd").trajectory) == 11
    universe = MDAnalysis.Universe(folder / "trajectory-last.psf", folder / "trajectory-last.dcd")
    assert (len(universe.atoms), len(universe.bonds), len(universe.residues)) == (6, 4, 2)
    assert [frame.time for frame in universe.trajectory] == pytest.approx([0.04, 0.06, 0.08, 0.1])
    for frame in universe.trajectory:
        np.testing.assert_allclose(frame.positions[:3].mean(axis=0), frame.dimensions[:3] / 2, atol=1e-4)


@pytest.mark.parametrize("output", [{"trajectory_format": "gsd"}, {"trajectory_unwrap": True}, {}])
def test_a_complex_that_the_input_has_in_two_images_is_centred_in_one_piece(tmp_path, output):
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*5 * np.eye(3))
    bonds = openmm.HarmonicBondForce()
    bonds.setUsesPeriodicBoundaryConditions(True)
    pairs = openmm.NonbondedForce()
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    for atom in range(4):
        system.addParticle(12), pairs.addParticle(0, 0.3, 0.1)
        if atom % 2:
            bonds.addBond(atom - 1, atom, 0.4, 100)
    system.addForce(bonds), system.addForce(pairs)
    positions = np.array([[0.1, 1, 1], [0.1, 1.4, 1], [4.7, 1, 1], [4.7, 1.4, 1]])
    output = {"trajectory_every": 1, "trajectory_centre": "all"} | output
    stages = [{"steps": 0, "dt": 0.001, "output": {}}, {"steps": 1, "dt": 0.001}]
    run_system(system, positions, {"stage": stages, "output": output}, out=tmp_path, device="cpu")
    if "trajectory_format" in output:
        with gsd.hoomd.open(tmp_path / "trajectory.gsd") as frames:
            heights = [frame.particles.position[:, 0] + 2.5 for frame in frames]
    else:
        heights = [
            frame.positions[:, 0] / 10 for frame in MDAnalysis.coordinates.DCD.DCDReader(tmp_path / "trajectory.dcd")
        ]
    np.testing.assert_allclose(heights, [[2.7, 2.7, 2.3, 2.3]] * 2, atol=1e-3)


def test_rmsd_and_gyration_are_those_of_mdanalysis(tmp_path):
    chosen = {"atoms": "atom 1:30", "every": 2}
    settings = WATER | {"stage": STAGES[1:2], "analysis": {"rmsd": chosen, "gyration": chosen}}
    folder = run(tmp_path, settings, trajectory_unwrap=True)
    universe = MDAnalysis.Universe(folder / "trajectory.psf", folder / "trajectory.dcd")
    atoms = universe.atoms[:30]
    first = atoms.positions.copy()
    expected = [
        (rms.rmsd(atoms.positions, first, superposition=True), atoms.radius_of_gyration()) for _ in universe.trajectory
    ]
    found = np.column_stack([table(folder / f"{name}.csv")[name] for name in ("rmsd", "gyration")])
    np.testing.assert_allclose(10 * found, expected, atol=1e-5)
    assert found[-1, 0] > 0.005


@pytest.mark.parametrize("ending", ["gro", "rst7"])
def test_the_last_state_is_read_by_the_engine_that_it_is_for(tmp_path, ending):
    folder = run(tmp_path, WATER | {"stage": STAGES}, final_format=ending)
    last = ase.io.read(folder / "final.xyz")
    if ending == "gro":
        frame = MDAnalysis.Universe(folder / "final.gro").trajectory.ts
        found, limit = (frame.positions, frame.velocities, frame.triclinic_dimensions), 0.00501
    else:
        file = app.AmberInpcrdFile(folder / "final.rst7")
        speed = unit.angstrom / unit.picosecond
        box = [vector.value_in_unit(unit.angstrom) for vector in file.boxVectors]
        found, limit = (file.positions.value_in_unit(unit.angstrom), file.velocities.value_in_unit(speed), box), 2e-6
    for numbers, expected in zip(found, (last.positions, last.arrays["velo"], last.cell), strict=True):
        np.testing.assert_allclose(np.array(numbers), expected, atol=limit)
