"""Extended XYZ as other programs write it gives their physics."""

import csv

import numpy as np
import pytest


def test_walls_stand_at_the_faces_of_a_box_with_an_origin(quadrel, tmp_path):
    (tmp_path / "a.xyz").write_text('1\nLattice="10 10 10" Origin="0 0 -5" pbc="T T F"\nA 1 1 4\n')
    (tmp_path / "run.toml").write_text("""
        units = "reduced"
        system.file = "a.xyz"
        type = [{ name = "A", mass = 1 }]
        wall = [{ kind = "lennard-jones", face = "z+", epsilon = 1, sigma = 1 }]
    """)

    def wall(height):
        return 2 / 15 / height**9 - 1 / height**3

    assert quadrel.json("energy", "run.toml", "--device", "reference")["energy"]["total"] == pytest.approx(
        wall(1) - wall(2.5)
    )


@pytest.mark.parametrize("unit", [1, 1000], ids=["metal", "real"])
def test_a_lammps_dump_starts_at_its_own_temperature(quadrel, tmp_path, unit):
    velocities = np.random.default_rng(1).normal(size=(20, 3))
    velocities *= np.sqrt(57 * 0.831446262 * 300 / 39.9 / (velocities**2).sum())  # in Å/ps, with 3 N - 3 degrees
    rows = [f"Ar {4 * atom} 0 0 {x} {y} {z}\n" for atom, (x, y, z) in enumerate(velocities / unit)]
    header = 'Timestep=0 pbc="T T T" Lattice="80 0 0 0 80 0 0 0 80" Temperature=300'
    (tmp_path / "a.xyz").write_text(f"20\n{header} Properties=species:S:1:pos:R:3:vel:R:3\n" + "".join(rows))
    (tmp_path / "run.toml").write_text("""
        units = "md"
        system.file = "a.xyz"
        type = [{ name = "Ar", mass = 39.9 }]
        stage = [{ steps = 1, dt = 0.002 }]
    """)
    quadrel("run", "run.toml", "--device", "reference")
    with (tmp_path / "run.out/thermo.csv").open() as file:
        assert float(next(csv.DictReader(file))["temperature"]) == pytest.approx(300)
