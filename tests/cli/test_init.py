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
        (["a.xyz", "--out", "a.xyz", "--overwrite"], "must end in .toml"),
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
