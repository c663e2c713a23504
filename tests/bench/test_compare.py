"""The benchmark script's own logic. The peers are not needed."""

import gzip
from argparse import Namespace
from statistics import fmean, stdev

import compare
import dhfr
import long_run
import melt
import pytest
from gromacs_protein import Protein
from table import Row, markdown
from trial import Timing, TrialError, output_of


def test_blocks_grow_until_they_count_and_the_median_is_taken():
    speeds = iter([1e-4, 3e-4, 9e-4, 2e-4])
    assert melt.median_us_per_step(lambda steps: steps * next(speeds)) == pytest.approx(300)


def test_the_crystal_has_the_density_of_the_melt():
    crystal = melt.ArgonCrystal((2, 3, 4))
    a, b, c = crystal.box()
    assert len(list(crystal.positions())) == len(crystal) == 96
    assert 96 * melt.SIGMA**3 / (a * b * c) == pytest.approx(melt.DENSITY)


def test_speed_ups_stay_within_a_case_and_its_hardware():
    rows = [
        Row("lj64k", "CPU", Timing("Quadrel", "mixed", "cpu", 4000), None),
        Row("lj64k", "GPU", Timing("Quadrel", "double", "cuda:0", 50), 600),
        Row("lj64k", "GPU", Timing("Quadrel", "mixed", "cuda:0", 40), 500),
        Row("lj64k", "GPU", Timing("Peer", "double", "tuned", 200), 1200),
    ]
    lines = markdown(rows).splitlines()
    assert lines[2].endswith("| 4,000.0 |  |  |")
    assert lines[-1].endswith("| 200.0 | 1,200 | 4.00x (double), 5.00x (mixed) |")


def test_a_case_asks_only_the_peers_that_can_run_it():
    arguments = Namespace(program="quadrel", precisions=["double"], peers=compare.PEERS)
    assert list(compare.drivers_for(arguments, "hs1m", False, ["cpu"])) == ["Quadrel (cpu, double)"]
    assert "LAMMPS" in compare.drivers_for(arguments, "lj64k", False, ["cpu"])
    assert list(compare.drivers_for(arguments, "dhfr", False, ["cpu"]))[1:] == ["OpenMM (mixed)", "GROMACS"]


def test_the_error_of_a_mean_comes_from_blocks():
    values = [float(block) for block in range(8) for _ in range(50)]
    assert long_run.with_error(fmean, values) == pytest.approx((3.5, stdev(range(8)) / 8**0.5))


def test_a_program_that_fails_is_quoted():
    with pytest.raises(TrialError, match="status 3: no licence"):
        output_of("sh", "-c", "echo no licence >&2; exit 3")


def test_a_protein_in_water_is_written_for_gromacs(tmp_path):
    atoms = [(12, 0.3), (12, 0.3), *[(16, 0.31), (1, 1), (1, 1)] * 2]
    masses = "".join(f'<Particle mass="{mass}"/>' for mass, _ in atoms)
    kinds = "".join(f'<Particle q="0" sig="{sigma}" eps="0.5"/>' for _, sigma in atoms)
    system = f"""<System><Particles>{masses}</Particles>
        <Constraints><Constraint p1="2" p2="3" d="0.1"/><Constraint p1="3" p2="4" d="0.16"/></Constraints>
        <Forces><Force><Bonds><Bond p1="0" p2="1" d="0.15" k="900"/></Bonds></Force>
        <Force type="NonbondedForce" method="4" cutoff="0.9" rfDielectric="78"><Particles>{kinds}</Particles>
        <Exceptions><Exception p1="0" p2="1" q="0" sig="1" eps="0"/></Exceptions></Force></Forces></System>"""
    pdb = "".join(f"{'ATOM':17}{residue:13}{1:8.3f}{2:8.3f}{3:8.3f}\n" for residue in ["ALA"] * 2 + ["HOH"] * 6)
    for name, text in ("system.gz", system), ("pdb.gz", pdb):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))

    protein = Protein(dhfr.Inputs(tmp_path / "system.gz", tmp_path / "pdb.gz", 300, 0.002))

    for section in (
        ("bonds", ["1 2 1 0.15 900"]),
        ("pairs", []),
        ("exclusions", ["1 2"]),
        ("settles", ["1 1 0.1 0.16"]),
        ("molecules", ["Protein 1", "Water 2"]),
    ):
        assert section in protein.sections()
    assert protein.pair_settings()["coulombtype"] == "PME"
    assert protein.positions() == [[0.1, 0.2, 0.3]] * 8
