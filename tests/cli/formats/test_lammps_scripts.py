"""A LAMMPS input that builds its own system runs from `quadrel init` as it does in LAMMPS."""

import json
import tomllib

import numpy as np
import pytest
from lammps_scripts import ANSWERS, BOX, CUBES, GO, IMPACT, METAL, ROLL, SCRIPTS, SOFTLY, write_script

ELECTRONVOLT = 96.48533212331002  # kJ/mol
BATH = "fix b all langevin 1 1 1 1"


@pytest.fixture
def draft(quadrel, tmp_path):
    """Gives the run file's keys; or the message, if the input is refused."""

    def write(script, *options, status=0):
        write_script(tmp_path, script)
        done = quadrel("init", "in.case", "--overwrite", *options, status=status)
        return done.stderr if status else tomllib.loads((tmp_path / "run.toml").read_text())

    return write


@pytest.mark.parametrize("case", SCRIPTS)
def test_the_first_energy_and_the_last_state_are_those_of_lammps(quadrel, draft, tmp_path, case):
    unit = ELECTRONVOLT if draft(SCRIPTS[case])["units"] == "md" else 1
    answer = json.loads(ANSWERS.read_text())[case]
    on_cpu = ["--device", "cpu", "--precision", "double"]
    if "gravity" not in SCRIPTS[case]:  # whose energy LAMMPS leaves out
        energy = quadrel.json("energy", "run.toml", *on_cpu)["energy"]["total"]
        assert energy / unit == pytest.approx(answer["energy"], rel=1e-6, abs=1e-9)

    quadrel("run", "run.toml", *on_cpu)
    _, heading, *rows = (tmp_path / "run.out/final.xyz").read_text().splitlines()
    found, wanted = np.array([row.split() for row in rows], float), np.array(answer["state"])
    cell = np.array(heading.split('Lattice="')[1].split('"')[0].split(), float).reshape(3, 3)
    found[:, 1:4] -= np.round((found[:, 1:4] - wanted[:, 1:4]) @ np.linalg.inv(cell)) @ cell
    found = np.hstack([found[:, :7], found[:, -3:]])  # masses and diameters lie between
    np.testing.assert_allclose(found[:, : wanted.shape[1]], wanted, rtol=0, atol=1e-6)


def test_verify_passes_a_perfect_metal_whose_forces_cancel(quadrel, draft):
    draft(f"units metal; lattice bcc 3.1; {BOX}; create_atoms 1 box; pair_style eam; pair_coeff * * a.eam; {GO}")
    assert b"FAILED" not in quadrel("verify", "run.toml", "--device", "cpu").stdout


def test_a_variable_from_the_command_line_stays_with_the_run_file(quadrel, draft):
    script = f"variable n index 1; {CUBES}; replicate $n 1 1; {SOFTLY}"
    assert draft(script, "--var", "n=3")["system"]["variables"] == {"n": "3"}
    assert quadrel.json("energy", "run.toml", "--device", "reference")["atoms"] == 81


def test_a_loop_of_runs_gives_a_stage_for_each(draft):
    loop = "variable T index 3 2; label top; fix bath all langevin $T 1 0.5 7; run 10; next T; jump SELF top"
    stages = draft(f"{CUBES}; {SOFTLY}; {loop}")["stage"]
    assert [stage["thermostat"]["temperature"] for stage in stages[1:]] == [{"from": T, "to": 1} for T in (3, 2)]


@pytest.mark.parametrize(
    ("bath", "axes"),
    [
        ("langevin 2 2 0.01 1", "xyz"),
        ("temp/csvr 2 2 0.01 1; compute t hot temp/partial 1 0 1; fix_modify b temp t", "xz"),
    ],
)
def test_a_thermostat_keeps_to_its_group_and_its_axes(quadrel, draft, tmp_path, bath, axes):
    """The atoms do not interact, so the others keep their speed of 1 along each axis."""
    gas = f"{CUBES}; replicate 4 4 4; mass * 1; velocity all set 1 1 1 units box"
    keys = draft(f"{gas}; group hot id 1:9999:2; fix b hot {bath}; {GO}")
    assert keys["stage"][0]["thermostat"]["atoms"] == "group hot"
    quadrel("run", "run.toml", "--device", "cpu", "--seed", "1")
    velocities = np.loadtxt(tmp_path / "run.out/final.xyz", skiprows=2, usecols=(4, 5, 6))
    is_heated = np.outer(np.arange(len(velocities)) % 2 == 0, [axis in axes for axis in "xyz"])
    assert np.all(velocities[~is_heated] == 1)
    assert np.mean(velocities[is_heated] ** 2) == pytest.approx(2, rel=0.15)


def test_brownian_atoms_diffuse_as_einstein_says(quadrel, draft, tmp_path):
    """D = kT / gamma, whatever the mass and the velocities."""
    draft(
        f"{CUBES}; replicate 6 6 6; mass * 7; velocity all set 9 0 0; "
        "fix go all brownian 2 1 gamma_t 4; timestep 0.01; run 50"
    )
    quadrel("run", "run.toml", "--device", "cpu", "--seed", "1", "--set", "analysis.msd={ every = 50 }")
    assert np.genfromtxt(tmp_path / "run.out/msd.csv", delimiter=",", names=True)["msd"][-1] == pytest.approx(1.5, 0.05)


def test_all_that_is_unsupported_is_listed_at_once_and_nothing_is_run(draft, tmp_path):
    message = draft(
        f"{CUBES}; shell touch ran; pair_style tersoff; pair_coeff * * a b; fix 1 all indent; {GO}", status=2
    )
    assert all(words in message for words in ['"shell"', '"tersoff"', '"indent"']) and "pair_coeff" not in message
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("label top; jump SELF top", "1000000"),
        (f"{BOX}; lattice fcc 1e12; create_atoms 1 box", "lattice sites, and the limit is"),
        (f"{CUBES}; replicate 9999 9999 9999", "134217728"),
        (f"{BOX}; create_atoms 1 box", "needs a lattice"),
        (f"{CUBES}; {SOFTLY}; create_atoms 1 single 1 1 1", "create_atoms after a run is not supported"),
        (f"{CUBES}; fix 1 all setforce 0 NULL 2; {SOFTLY}", "a force other than 0 or NULL"),
        (f"{CUBES}; mass * 1; velocity all create 1 1; fix 1 all setforce 0 NULL 0; {GO}", "a random velocity"),
        (
            f"{CUBES}; fix 1 all setforce NULL NULL 0; {BATH}; {SOFTLY}",
            "fix langevin on atoms that coast under fix setforce",
        ),
        (
            f"{CUBES}; fix 1 all setforce NULL NULL 0; fix 2 all momentum 9 linear 1 1 1; {SOFTLY}",
            "fix momentum beside",
        ),
        (f"{CUBES}; fix b flwo langevin 1 1 1 1; {SOFTLY}", 'there is no group "flwo"'),
        (f"{CUBES}; {BATH}; fix_modify b temp t; {SOFTLY}", 'there is no compute "t"'),
        (
            f"{CUBES}; compute t all temp/profile 1 1 1 z 3; {BATH}; fix_modify b temp t; {SOFTLY}",
            "that fix_modify gives",
        ),
        (f"{CUBES}; group g id 1:9; fix b g langevin 1 1 1 1; {SOFTLY}; group g id 10", "a group that changes later"),
        (f"{CUBES}; group g id 1; fix 1 g gravity 1 vector 0 0 1; {SOFTLY}", "on only some of the atoms that move"),
        (f"{CUBES}; group g id 1; fix 1 g setforce 0 0 0; fix 2 all gravity 1 chute 0; {SOFTLY}", "put that fix last"),
        (f"{IMPACT}; group g id 2; fix 1 g freeze; pair_style gran/hooke 9 9 9 9 1 1; {ROLL}", "that have a spin"),
        (f"{CUBES}; fix 1 mobile nve; {SOFTLY}", 'there is no group "mobile"'),
        (f"{CUBES}; pair_coef * * 1", 'did you mean "pair_coeff"?'),
        (f"{CUBES}; fix 1 all wall/lj93 zlo -1 1 1 2; {SOFTLY}", "a wall across a periodic axis"),
        (f"{METAL}; pair_style eam/fs; pair_coeff * * ab.eam.fs Aa Cc", 'has no element "Cc", only "Aa" and "Bb"'),
        (f"{METAL}; pair_style eam/fs; pair_coeff * * ab.eam.alloy Aa Bb", "ab.eam.alloy:"),
        (f"{METAL}; pair_style eam/alloy; pair_coeff * * ab.eam.fs Aa Bb", "ab.eam.fs:"),
    ],
)
def test_a_fault_is_named(draft, script, message):
    assert message in draft(script, status=2)


@pytest.mark.parametrize(
    ("commands", "doubt"),
    [
        ("fix 1 all setforce NULL NULL 0", "fix setforce holds its atoms"),
        ("compute_modify b_temp extra/dof 20", "compute_modify changes"),
    ],
)
def test_a_thermostat_that_lammps_counts_otherwise_is_marked(draft, tmp_path, commands, doubt):
    draft(f"{CUBES}; fix b all temp/berendsen 1 1 1; {commands}; {SOFTLY}")
    assert any("CHECK" in line and doubt in line for line in (tmp_path / "run.toml").read_text().splitlines())
