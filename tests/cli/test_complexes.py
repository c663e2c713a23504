"""Solute molecules in contact stay together in all that a run writes, and other programs see them as two chains."""

import ase.io
import MDAnalysis
import numpy as np
import openmm
import pytest
from openmm import app, unit

RUN = """
    units = "md"
    seed = 1
    system = {{ file = "system.xml", coordinates = "start.pdb", state = "start.xyz" }}
    stage = [{{ steps = {steps}, dt = 0.01 }}]
    output.trajectory_every = 10
"""
WIDTH = 30  # of the box, in Å


@pytest.fixture
def flying_dimer(tmp_path):
    """Two chains of four glycines, with only their backbones, that fly 5 Å apart through the faces of the box."""
    system, pairs, bonds = openmm.System(), openmm.NonbondedForce(), openmm.HarmonicBondForce()
    system.setDefaultPeriodicBoxVectors(*(np.eye(3) * WIDTH / 10))
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    topology, positions = app.Topology(), []
    topology.setPeriodicBoxVectors(np.eye(3) * WIDTH / 10)
    chain = topology.addChain()
    for x in (-2.5, 2.5):
        for index in range(12):
            if index % 3 == 0:
                residue = topology.addResidue("GLY", chain)
            name = ("N", "CA", "C")[index % 3]
            topology.addAtom(name, app.Element.getBySymbol(name[0]), residue)
            atom = system.addParticle(12)
            pairs.addParticle(0, 0.3, 1e-9)
            positions.append([x, 5, 5 + 1.5 * index])
            if index > 0:
                bonds.addBond(atom - 1, atom, 0.15, 100)
    system.addForce(pairs)
    system.addForce(bonds)
    (tmp_path / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    with (tmp_path / "start.pdb").open("w") as file:
        app.PDBFile.writeFile(topology, np.array(positions) * unit.angstrom, file)
    lines = (tmp_path / "start.pdb").read_text().splitlines(keepends=True)
    (tmp_path / "start.pdb").write_text("".join(x[:21] + " " + x[22:] if x.startswith("ATOM") else x for x in lines))
    rows = "".join(f"C {x} {y} {z} 20 0 0\n" for x, y, z in positions)
    (tmp_path / "start.xyz").write_text(f"24\nProperties=species:S:1:pos:R:3:velo:R:3\n{rows}")

    def write(steps):
        (tmp_path / "run.toml").write_text(RUN.format(steps=steps))

    return write


def test_a_dimer_crosses_the_faces_as_one(quadrel, flying_dimer, tmp_path):
    flying_dimer(300)
    quadrel("run", "run.toml", "--device", "cpu", "--threads", "1")
    out = tmp_path / "run.out"
    universe = MDAnalysis.Universe(out / "trajectory.psf", out / "trajectory.dcd")
    frames = [frame.positions.copy() for frame in universe.trajectory]
    frames += [ase.io.read(out / name).positions for name in ("trajectory.pdb", "final.pdb", "final.xyz")]
    for positions in frames:
        np.testing.assert_allclose(positions[12:] - positions[:12], [[5, 0, 0]] * 12, atol=0.01)
        assert -0.01 < positions[:, 0].mean() < WIDTH + 0.01
    assert np.ptp([positions[:, 0].mean() for positions in frames]) > 25

    assert list(universe.segments.segids) == ["A", "B"]
    for name in ("trajectory.pdb", "final.pdb"):
        topology = app.PDBFile(str(out / name)).topology
        assert [chain.id for chain in topology.chains()] == ["A", "B"]
        assert sorted(abs(a.index - b.index) for a, b in topology.bonds()) == [1] * 22


def test_a_resumed_run_writes_the_same_bytes(quadrel, flying_dimer, tmp_path):
    for steps, folder in ((300, "whole"), (145, "parts"), (300, "parts")):
        flying_dimer(steps)
        quadrel("run", "run.toml", "--device", "cpu", "--threads", "1", "--out", folder)
    for name in ("trajectory.dcd", "trajectory.pdb", "final.pdb", "final.xyz"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "parts" / name).read_bytes()
