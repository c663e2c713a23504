"""Which atoms of a LAMMPS input move, how they start, and whether they have cores. Numbers are LAMMPS 22 Jul 2025's."""

import h5py
import lammps_fluid as fluid
import numpy as np
import pytest

BOTTOM = fluid.SITES[:, 2] == 0
WALL = "region low block INF INF INF INF INF 1; group wall region low; group mobile subtract all wall"


@pytest.fixture
def run(quadrel, tmp_path):
    """Takes steps of 0.005 at constant energy. Gives the last row of thermo.csv, the positions and the velocities."""

    def steps(count=40, settings="", file="in.fluid", units="reduced", device="reference"):
        stage = f"stage = [{{ steps = {count}, dt = 0.005 }}]"
        (tmp_path / "run.toml").write_text(
            f'units = "{units}"\nseed = 1\n{stage}\n[system]\nfile = "{file}"\n{settings}'
        )
        quadrel("run", "run.toml", "--device", device, "--precision", "double", "--overwrite")
        last = np.atleast_1d(np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True))[-1]
        atoms = np.loadtxt(tmp_path / "run.out/final.xyz", skiprows=2, usecols=range(1, 7))
        return last, atoms[:, :3], atoms[:, 3:]

    return steps


@pytest.fixture
def refusal(quadrel, tmp_path):
    def message(commands, settings=""):
        fluid.write(tmp_path, commands)
        (tmp_path / "run.toml").write_text(f'units = "reduced"\n[system]\nfile = "in.fluid"\n{settings}')
        return quadrel("energy", "run.toml", "--device", "reference", status=2).stderr

    return message


# The commands, the data file's options, and LAMMPS's potential energy after 40 steps.
TRAJECTORIES = {
    "a wall from a region": (f"{WALL}; fix 1 mobile nve; run 40", {"moving": True}, -197.2039731),
    "two integrators": ("group a id 17:40; group b id 41:64; fix 1 a nve; fix 2 b nve; run 40", {}, -206.6088471),
    "a fix that is replaced": (f"{WALL}; fix 1 all nve; run 0; fix 1 mobile nve; run 40", {}, -206.6088471),
    "a group that grows after its fix": ("group a type 1; fix 1 a nve; group a id 2; run 40", {}, -206.5516147),
    "a group from a variable": (f"{WALL}; variable g index mobile; fix 1 $g nve; run 20; run 20", {}, -206.6088471),
    "a projectile": (
        "group one id 22; velocity one set 3 NULL -2; fix 1 all nve; run 40",
        {"moving": True},
        -191.4472785,
    ),
    "velocities in cells, added": (
        "lattice fcc 0.5; group b type 2; variable u equal 0.25; velocity b set 0.5 NULL v_u sum yes; "
        "fix 1 all nve; run 40",
        {"moving": True},
        -190.4843383,
    ),
    "velocities scaled and stilled": (
        "group b type 2; velocity b zero linear; velocity all zero angular; velocity b scale 0.3; "
        "fix 1 all nve; run 40",
        {"moving": True},
        -200.5542894,
    ),
    "spheres": ("fix 1 all nve/sphere; run 40", {"spheres": True, "moving": True}, -203.541865),
}


@pytest.mark.parametrize("case", TRAJECTORIES)
def test_a_run_ends_where_that_of_lammps_does(run, tmp_path, case):
    commands, data, potential = TRAJECTORIES[case]
    fluid.write(tmp_path, commands, **data)
    assert run()[0]["potential"] == pytest.approx(potential, abs=1e-6)


@pytest.mark.parametrize("end", ["run 10", "", "run 10; unfix 1", "run 10; unfix 1; run 10", "run ${steps}"])
def test_atoms_that_no_fix_integrates_stay(run, tmp_path, end):
    fluid.write(tmp_path, f"{WALL}; fix 1 mobile nvt temp 1 1 0.5; {end}", moving=True)
    _, positions, _ = run(10, "replicate = [2, 1, 1]", device="cpu")
    start = np.vstack([fluid.POSITIONS, fluid.POSITIONS + np.array([5, 0, 0])])
    np.testing.assert_array_equal(np.abs(positions - start).max(axis=1) < 1e-12, np.tile(BOTTOM, 2))


def test_the_run_file_may_freeze_the_same_atoms_and_more(run, tmp_path):
    fluid.write(tmp_path, f"{WALL}; fix 1 mobile nve; run 10")
    for selection, count in [("atom 1:16", 16), ("atom 17:20", 20)]:
        _, positions, _ = run(10, f'frozen = "{selection}"')
        np.testing.assert_array_equal(np.abs(positions - fluid.POSITIONS).max(axis=1) < 1e-12, np.arange(64) < count)


def test_a_checkpoint_in_which_frozen_atoms_move_goes_on_with_them_at_rest(run, quadrel, tmp_path):
    fluid.write(tmp_path, f"{WALL}; fix 1 mobile nve; run 10")
    run(10, device="cpu")
    with h5py.File(tmp_path / "run.out/checkpoint.h5", "r+") as file:
        for name in ["velocities", "exact_restart/velocities"]:
            file[name][:16] = 1
    (tmp_path / "run.toml").write_text((tmp_path / "run.toml").read_text().replace("steps = 10", "steps = 20"))
    assert "16 atoms that the input holds still" in quadrel("run", "run.toml", "--device", "cpu").stderr
    positions = np.loadtxt(tmp_path / "run.out/final.xyz", skiprows=2, usecols=(1, 2, 3))
    np.testing.assert_allclose(positions[BOTTOM], fluid.POSITIONS[BOTTOM], atol=1e-6)


def test_a_checkpoint_with_cores_goes_on_once_the_run_file_asks_for_them(run, quadrel, tmp_path):
    fluid.write(tmp_path, "", spheres=True, moving=True)
    run(10, "[collisions]", device="cpu")
    longer = (tmp_path / "run.toml").read_text().replace("steps = 10", "steps = 20")
    (tmp_path / "run.toml").write_text(longer.replace("[collisions]", ""))
    assert "add an empty [collisions] table" in quadrel("run", "run.toml", "--device", "cpu", status=2).stderr
    (tmp_path / "run.toml").write_text(longer)
    assert "resuming from the checkpoint of step 10" in quadrel("run", "run.toml", "--device", "cpu").stderr


def test_an_input_that_integrates_nothing_leaves_all_atoms_free(run, tmp_path):
    fluid.write(tmp_path, "run 0")
    assert np.abs(run(10)[1] - fluid.POSITIONS).max(axis=1).min() > 0


def test_velocity_create_gives_its_group_the_temperature(run, tmp_path):
    fluid.write(tmp_path, "group b type 2; minimize 0 1 9 9; velocity b create 1.5 ${seed} rot yes dist gaussian")
    _, positions, velocities = run(0)
    assert not velocities[fluid.TYPES == 1].any()
    assert 3 * (velocities**2).sum() == pytest.approx(1.5 * (3 * 32 - 3))
    np.testing.assert_allclose([velocities.sum(axis=0), np.cross(positions, velocities).sum(axis=0)], 0, atol=1e-9)


def test_velocities_in_real_units(run, tmp_path):
    """0.002 Å/fs is 0.2 nm/ps."""
    fluid.write(tmp_path, "velocity all create 300 1", units="real")
    assert run(0, units="md")[0]["temperature"] == pytest.approx(300)
    fluid.write(tmp_path, "velocity all set 0.002 0 0", units="real")
    assert run(0, units="md")[0]["kinetic"] == pytest.approx(fluid.MASSES.sum() * 0.2**2 / 2)


def test_the_run_file_s_velocities_replace_those_of_the_input(run, tmp_path):
    fluid.write(tmp_path, "velocity all create ${T} 1")
    assert run(0, "temperature = 0.7")[0]["temperature"] == pytest.approx(0.7)
    (tmp_path / "run.out/final.xyz").rename(tmp_path / "last.xyz")
    assert run(0, 'state = "last.xyz"')[0]["temperature"] == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("file", "forces", "sections", "settings", "has_cores"),
    [
        ("in.fluid", fluid.FORCES, [], "", False),
        ("fluid.data", "", ["Pair Coeffs # lj/cut", "1 1 1", "2 1 1"], "[forces]\ncutoff = 2.4", False),
        ("in.fluid", fluid.FORCES, [], "replicate = [1, 1, 2]\n[collisions]", True),
        ("in.fluid", fluid.FORCES, [], '[[type]]\nname = "2"\ndiameter = 0.9', True),
        ("in.fluid", "", [], "", True),
        ("fluid.data", "", [], "", True),
    ],
)
def test_spheres_under_a_pair_style_have_cores_only_on_request(
    run, tmp_path, file, forces, sections, settings, has_cores
):
    fluid.write(tmp_path, "", forces=forces, spheres=True, moving=True, sections=sections)
    assert ("collisions" in run(1, settings, file)[0].dtype.names) == has_cores


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        (f"{WALL}; fix 1 mobile nve; run 1; fix 1 all nve; run 1", "in.fluid:12: a change between runs of the atoms"),
        ("group g dynamic all every 1; fix 1 g nve", 'in.fluid:7: the group "g" is not supported'),
        (f"minimize 0 1 9 9; {WALL}; fix 1 mobile nve", 'the group "mobile" is not supported'),
        ("region r sphere 0 0 0 2 move v_x NULL NULL; group g region r; fix 1 g nve", 'the group "g" is not'),
        ("lattice sc $a; region r sphere 0 0 0 2; group g region r; fix 1 g nve", 'the group "g" is not'),
        (f"{WALL}; fix 1 all nve; fix 2 wall momentum 1 linear 1 1 1", 'fix momentum on the group "wall" is not'),
        (f"{WALL}; fix 1 all nve; fix 2 wall recenter INIT INIT INIT", 'fix recenter on the group "wall" is not'),
        (
            f"{WALL}; fix 1 all nve; fix 2 wall langevin 2 2 1 1; fix 3 mobile temp/rescale 1 1 1 0.1 1",
            'fix temp/rescale at another temperature than the fix langevin on the group "wall" is not supported',
        ),
        ("fix 1 all enforce2d", "fix enforce2d needs dimension 2"),
        ("variable s string addforce; fix 1 all $s 0 0 1", 'fix "addforce" is not supported'),
        ("fix 1 all ${style}", 'the variable "style" is not defined'),
        ('run 10 every 5 "print a" "set type 1 x 0"', 'run every with the command "set" is not supported'),
        ("variable x string 'exclude type 1 2'; neigh_modify delay 0 $x", 'neigh_modify "exclude" is not supported'),
        ("variable x string 'compute no'; kspace_modify ${x}", 'kspace_modify "compute" is not supported'),
        ("neigh_modify every 1 ${more}", 'the variable "more" is not defined'),
        ("comm_modify group some", 'comm_modify "group" is not supported'),
        ("variable s string 1 2; mass 1 $s", 'the definition of the variable "s" is not supported'),
        ("run 1; clear", "clear after a run is not supported"),
        ("velocity all ramp vx 0 1 z 5 5", "the two ends of a velocity ramp must differ"),
        ("variable u atom x; velocity all set v_u 0 0", 'velocity with "v_u" is not supported'),
        ("velocity all create ${T} 1", "or with --var for init; or set `temperature` in [system]"),
        ("velocity all scale 1", "these atoms are at rest"),
        ("fix 1 all nve; run 1; velocity all set 1 0 0; run 1", "with velocity after a run is not supported"),
        ("compute t all temp/com; velocity all create 1 1 temp t", 'velocity with the temperature "t" is not'),
        ("group a type 1; velocity a create 1 1 temp thermo_temp", 'with the temperature "thermo_temp" is not'),
        ("velocity all create 1 1; mass 2 20", "in.fluid:7: a change of mass after a velocity command is not"),
        (
            "compute h all temp/region a; compute c all temp/region b; fix 1 all nve; fix 2 all langevin 2 2 1 1; "
            "fix 3 all langevin 1 1 1 1; fix_modify 2 temp h; fix_modify 3 temp c; run 1",
            "fix langevin at another temperature than the fix langevin",
        ),
        (
            f"minimize 0 1 9 9; {WALL}; group wall clear; fix 1 mobile nve; fix 2 wall nve; run 1",
            'the group "mobile" is not supported',
        ),
    ],
)
def test_what_would_change_the_physics_is_refused(refusal, commands, message):
    assert message in refusal(commands)


@pytest.mark.parametrize(
    "commands",
    [
        "neigh_modify every ${n} delay $(step + 1); kspace_modify mesh $x $y $z compute yes; comm_modify cutoff ${c}",
        f"{WALL}; fix 1 mobile nve; fix 2 mobile momentum 1 linear 1 1 1; fix 3 wall recenter 0 0 0 shift all",
        f"{WALL}; fix 1 wall nvt temp $T $T 1; fix 2 mobile nvt temp $T $T $(100 * dt); run 1",
        'fix 1 all nve; run 10 every 5 "print $(temp)"; velocity all scale 2; run 10 every 5 NULL',
        "group g variable v; region r cone z 0 0 1 2 0 5; fix 1 g ave/time 1 1 1 c_x; fix 2 all nve; run 1",
        f"minimize 0 1 9 9; {WALL}; fix 1 mobile nve; fix 2 wall nve; run 1",
        "fix 1 all nve; run 1; velocity all set 1 0 0; write_data out.data",
        "group a type 1; compute t a temp; velocity a create 1 1 temp t; mass 2 3",
    ],
)
def test_what_does_no_harm_is_not_refused(run, tmp_path, commands):
    fluid.write(tmp_path, commands)
    assert run(0)[0]["potential"] == pytest.approx(-204.3017774, abs=1e-6)
