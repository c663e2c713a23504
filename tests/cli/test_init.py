import itertools
import tomllib

import amber_files
import lammps_cases
import numpy as np
import openmm_files
import pytest
import small_mixture as mixture

CELL = [30.0, 31.0, 32.0, 90.0, 90.0, 90.0]
BOX = 'Lattice="4 0 0 0 4 0 0 0 4"'


def draft(quadrel, *words, name="run.toml"):
    """Returns its keys and its notes, once some steps of it have run."""
    notes = quadrel("init", *words).stderr
    text = (quadrel.folder / name).read_text()
    (quadrel.folder / name).write_text(text.replace("steps = 10000", "steps = 20"))
    assert quadrel.json("run", name, "--device", "cpu")["steps"] == 20
    return tomllib.loads(text), notes


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("cell", [None, CELL])
def test_amber_files_get_the_usual_settings(quadrel, tmp_path, cell):
    rst7 = amber_files.rst7(cell=cell)
    write(tmp_path, {"a.prmtop": amber_files.prmtop(amber_files.sections(cell=cell)), "a.rst7": rst7, "b.rst7": rst7})
    keys, notes = draft(quadrel, "a.prmtop")
    assert keys["system"] == {"file": "a.prmtop", "coordinates": "a.rst7", "constraints": "h-bonds", "temperature": 300}
    assert keys.get("forces") == (cell and {"cutoff": 0.9, "coulomb": "pme", "tail_correction": True})
    assert keys["stage"][-1]["dt"] == 0.002
    assert "taken from a.rst7" in notes and "CHECK" not in notes


def test_what_a_prmtop_does_not_state_is_marked(quadrel, tmp_path):
    write(
        tmp_path,
        {"a.prmtop": amber_files.prmtop(amber_files.sections(cell=CELL)), "a.rst7": amber_files.rst7(cell=CELL)},
    )
    quadrel("init", "a.prmtop")
    lines = (tmp_path / "run.toml").read_text().splitlines()
    unmarked = [line.split()[0] for line in lines if line[:1].isalpha() and "CHECK" not in line]
    assert unmarked == ["units", "file", "thermo_every", "trajectory_every"]


@pytest.mark.parametrize(("width", "cutoff", "switch"), [(30.0, 1.2, 1.0), (20.0, 0.98, 0.78)])
def test_a_chamber_prmtop_gets_the_cutoffs_of_charmm(quadrel, tmp_path, width, cutoff, switch):
    cell = [width, *CELL[1:]]
    prmtop = amber_files.prmtop(amber_files.sections(mixture.charmm(), cell))
    write(tmp_path, {"a.prmtop": prmtop, "a.rst7": amber_files.rst7(cell=cell)})
    forces = {"cutoff": cutoff, "switch": switch, "switch_function": "force", "coulomb": "pme"}
    assert draft(quadrel, "a.prmtop")[0]["forces"] == forces


def test_a_prmtop_with_no_box_gets_no_pme_from_the_dummy_box_of_a_state(quadrel, tmp_path):
    state = openmm_files.state(mixture.POSITIONS, 0 * mixture.POSITIONS, 2 * np.eye(3))
    write(tmp_path, {"a.prmtop": amber_files.prmtop(amber_files.sections()), "state.xml": state})
    assert "forces" not in draft(quadrel, "a.prmtop", "state.xml")[0]


def box_of_water(density):
    """216 molecules on a grid, as a LAMMPS data file. The density is in g/cm^3."""
    width = (216 * 18.015 / 0.602214 / density) ** (1 / 3)
    lines = ["units = real", "648 atoms", "432 bonds", "216 angles", "2 atom types", "1 bond types", "1 angle types"]
    lines += [f"0 {width} {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["Masses", "1 15.999", "2 1.008", "Pair Coeffs", "1 0.155 3.166", "2 0 0"]
    lines += ["Bond Coeffs # harmonic", "1 530 1", "Angle Coeffs # harmonic", "1 38 109.47"]
    atoms, bonds, angles = ["Atoms # full"], ["Bonds"], ["Angles"]
    for molecule, site in enumerate(itertools.product(range(6), repeat=3), 1):
        x, y, z = np.multiply(site, width / 6)
        oxygen = 3 * molecule - 2
        atoms.append(f"{oxygen} {molecule} 1 -0.82 {x} {y} {z}")
        for k, side in [(1, -0.816), (2, 0.816)]:
            atoms.append(f"{oxygen + k} {molecule} 2 0.41 {x + side} {y + 0.577} {z}")
            bonds.append(f"{len(bonds)} 1 {oxygen} {oxygen + k}")
        angles.append(f"{molecule} 1 {oxygen + 1} {oxygen} {oxygen + 2}")
    return "\n".join(lines + atoms + bonds + angles) + "\n"


@pytest.mark.parametrize(
    ("density", "barostat"), [(0.66, {"pressure": 1, "every": 25}), (1, {"pressure": 1}), (0.1, None)]
)
def test_a_solvent_is_run_at_constant_pressure_and_a_vapour_is_not(quadrel, tmp_path, density, barostat):
    """At 1 g/cm^3 the box is 1.863 nm wide. It must still hold two cutoffs then, with 5% to spare."""
    write(tmp_path, {"water.data": box_of_water(density)})
    quadrel("init", "water.data")
    keys = tomllib.loads((tmp_path / "run.toml").read_text())
    assert keys["stage"][-1].get("barostat") == barostat
    assert 0.85 < keys["forces"]["cutoff"] <= (1.863 / 2.1 if barostat else 0.9)


def test_the_temperature_of_an_openmm_barostat_is_followed(quadrel, tmp_path):
    barostat = openmm_files.force("MonteCarloBarostat", version=1, frequency=25, pressure=1, temperature=277)
    system = openmm_files.system([*openmm_files.charmm_forces(openmm_files.PME), barostat], 3 * np.eye(3))
    write(tmp_path, {"system.xml": system, "one.pdb": mixture.pdb()})
    keys, _ = draft(quadrel, "system.xml")
    assert keys["system"]["temperature"] == keys["stage"][-1]["thermostat"]["temperature"] == 277


def test_an_openmm_system_keeps_its_own_forces(quadrel, tmp_path):
    system = openmm_files.system(openmm_files.charmm_forces(openmm_files.PME), 3 * np.eye(3))
    write(tmp_path, {"system.xml": system, "one.pdb": mixture.pdb(), "two.pdb": mixture.pdb()})
    assert "several files" in quadrel("init", "system.xml", status=2).stderr
    keys, _ = draft(quadrel, "system.xml", "two.pdb")
    assert not {"forces", "type"} & set(keys)


def test_a_lammps_input_gives_its_units(quadrel, tmp_path):
    lammps_cases.write_input(tmp_path)
    keys, _ = draft(quadrel, "in.mixture")
    assert keys["units"] == "md" and not {"forces", "type"} & set(keys)


@pytest.mark.parametrize(
    ("xyz", "units", "types", "forces"),
    [
        ("2\n\nAr 0 0 0\nAr 4 0 0", "md", [{"name": "Ar", "mass": 39.95, "sigma": 0.3, "epsilon": 1}], None),
        (
            f'2\n{BOX}\nA"\\ 0 0 0\nA"\\ 1.2 0 0',
            "reduced",
            [{"name": 'A"\\', "mass": 1, "sigma": 1, "epsilon": 1}],
            {"cutoff": 1.96, "shift": True},
        ),
        (
            f"2\n{BOX} Properties=species:S:1:pos:R:3:diameter:R:1\nA 0 0 0 1\nA 2 0 0 1",
            "reduced",
            [{"name": "A", "mass": 1}],
            None,
        ),
    ],
)
def test_what_an_xyz_file_lacks_is_made_up_and_marked(quadrel, tmp_path, xyz, units, types, forces):
    write(tmp_path, {"a.xyz": xyz})
    keys, notes = draft(quadrel, "a.xyz")
    assert (keys["units"], keys["type"], keys.get("forces")) == (units, types, forces)
    assert "marked CHECK" in notes and "is a guess" in notes


def test_paths_start_from_the_run_file_and_stay_text(quadrel, tmp_path):
    name = 'in/a "b"\n#c.xyz'
    write(tmp_path, {name: "2\n\nAr 0 0 0\nAr 4 0 0", "runs/notes": ""})
    keys, _ = draft(quadrel, name, "--units", "Reduced", "--out", "runs/a.toml", name="runs/a.toml")
    assert (keys["system"]["file"], keys["units"]) == (f"../{name}", "reduced")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.xyz", "--out", "mine.toml"], "mine.toml: exists already"),
        (["a.xyz", "--out", "a.xyz", "--overwrite"], "would overwrite the input a.xyz"),
        (["a.xyz", "--out", "cut.xyz", "--overwrite"], "must end in .toml"),
        (["a.xyz", "--units", "si"], 'not "si"'),
        (["missing.xyz"], "missing.xyz"),
        (["cut.xyz"], "cut.xyz"),
        (["a.prmtop"], "no file that has them"),
    ],
)
def test_a_wrong_request_writes_nothing(quadrel, tmp_path, words, message):
    files = {"a.xyz": "1\n\nA 0 0 0", "cut.xyz": "2\n\nA 0 0 0", "mine.toml": "# mine"}
    files["a.prmtop"] = amber_files.prmtop(amber_files.sections())
    write(tmp_path, files)
    assert message in quadrel("init", *words, status=2).stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files
