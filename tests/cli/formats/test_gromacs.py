"""GROMACS's topologies, coordinates and settings, against `gmx_d`."""

import re
import tomllib

import gromacs_files
import numpy as np
import pytest
from gromacs_files import files, gmx, judge, mdp, write

ON_CPU = ["--device", "cpu", "--precision", "double"]
PME = {"coulombtype": "PME", "epsilon-r": 1, "ewald-rtol": 1e-8, "pme-order": 10, "fourierspacing": 0.06}


def assert_agrees(quadrel, folder, device="cpu"):
    energy, forces = judge(folder)
    ours = quadrel.json("energy", "run.toml", "--forces", "f.npy", "--device", device, "--precision", "double")
    assert ours["energy"]["total"] == pytest.approx(energy, rel=1e-6, abs=1e-3)
    assert np.linalg.norm(np.load(folder / "f.npy") - forces) < 1e-5 * np.linalg.norm(forces)


@pytest.mark.parametrize(
    ("rule", "device", "settings"),
    [
        (1, "cpu", {"DispCorr": "EnerPres", "define": "-DPOSRES -DFC=300"}),
        (2, "reference", {"vdw-modifier": "force-switch", "rvdw-switch": 0.6, "DispCorr": "EnerPres"}),
        (3, "cpu", {"vdwtype": "switch", "rvdw_switch": 0.7, "DispCorr": "Ener", "constraints": "all-bonds"}),
        (2, "cpu", {"coulombtype": "cutoff", "vdw-modifier": "None", "DispCorr": "EnerPres", "constraints": "hbonds"}),
        (3, "reference", {"coulombtype": "Cut-off", "coulomb-modifier": "None"}),
        (2, "cpu", PME | {"rvdw": 0.9}),
    ],
)
def test_every_function_type_has_the_energy_and_forces_of_gromacs(quadrel, tmp_path, rule, device, settings):
    write(tmp_path, files(rule, **settings))
    assert_agrees(quadrel, tmp_path, device)


@pytest.mark.parametrize(
    "options",
    [
        "-ff amber99sb-ildn -water tip4p -vsite h",
        "-ff charmm27 -water tip3p -vsite h",
        "-ff oplsaa -water tip5p -vsite h",
        "-ff gromos54a7 -water spc -vsite h",
    ],
)
def test_what_pdb2gmx_writes_is_read_with_the_installed_force_fields(quadrel, tmp_path, options):
    write(tmp_path, {"protein.pdb": gromacs_files.villin(), "run.toml": files()["run.toml"]})
    gmx(tmp_path, f"pdb2gmx -f protein.pdb -o bare.gro -ignh {options}")
    gmx(tmp_path, "editconf -f bare.gro -o conf.gro -d 0.6 -bt dodecahedron")
    for constraints in ("all-bonds", "h-bonds"):
        write(tmp_path, {"grompp.mdp": mdp(gromacs_files.MDP | {"constraints": constraints, "dt": 1e-4})})
        assert_agrees(quadrel, tmp_path)
    names = [line[10:15].strip() for line in (tmp_path / "conf.gro").read_text().splitlines()[2:-1]]
    notes = quadrel("energy", "run.toml", "--device", "cpu", "--set", "output.trajectory_atoms=hydrogen").stderr
    assert f"selects {sum(name.startswith('H') for name in names)} of" in notes


@pytest.mark.parametrize(("device", "settings"), [("reference", {}), ("cpu", {}), ("cpu", PME)])
def test_sites_may_lie_on_beads(quadrel, tmp_path, device, settings):
    """As in Martini's Go model. The last site is charged, and excluded from its bead."""
    topology = """[ defaults ]\n1 2\n[ atomtypes ]\nB 72 0 A 0.47 3\nV 0 0 A 0 0\n[ nonbond_params ]\nV B 1 0 0
    [ moleculetype ]\nM 1\n[ atoms ]\n1 B 1 M B 1 0.5\n2 V 1 M V 2 0\n3 V 1 M V 3 0\n4 V 1 M V 4 -0.5
    [ bonds ]\n[ virtual_sitesn ]\n2 1 1\n3 1 1\n4 1 1\n[ exclusions ]\n1 4\n[ system ]\nx\n[ molecules ]\nM 2\n"""
    rows = [f"{1 + k // 4:5}M    {'BVVV'[k % 4]:>5}{k + 1:5}{1 + k // 4 * 0.5:8.3f}{1:8.3f}{1:8.3f}" for k in range(8)]
    write(tmp_path, files(**settings) | {"topol.top": topology, "conf.gro": "\n".join(["x", "8", *rows, "4 4 4\n"])})
    assert_agrees(quadrel, tmp_path, device)


def total(quadrel):
    return quadrel.json("energy", "run.toml", *ON_CPU)["energy"]["total"]


def test_files_as_users_save_them_give_the_same(quadrel, tmp_path, monkeypatch):
    clean = files()
    write(tmp_path, clean)
    expected = total(quadrel)
    untidy = {name: text.replace(" ", " \t") for name, text in clean.items() if name.endswith(("top", "mdp"))}
    untidy |= {"conf.gro": gromacs_files.gro(decimals=8), "grompp.mdp": untidy["grompp.mdp"].upper()}
    untidy["topol.top"] = untidy["topol.top"].replace('forcefield.itp"', "forcefield.itp")
    write(tmp_path, {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in untidy.items()})
    (tmp_path / "library").mkdir()
    (tmp_path / "field").rename(tmp_path / "library/field")
    monkeypatch.setenv("GMXLIB", f"/nowhere:{tmp_path / 'library'}")
    assert total(quadrel) == pytest.approx(expected, rel=1e-12)


def refusal(quadrel, folder, *edits):
    texts = files()
    for name, old, new in edits:
        assert old in texts[name]
        texts[name] = texts[name].replace(old, new, 1)
    write(folder, texts)
    return quadrel("energy", "run.toml", status=2).stderr


def test_all_faults_are_listed_at_once_with_their_includes(quadrel, tmp_path):
    message = refusal(
        quadrel,
        tmp_path,
        ("field/types.itp", "N CT 2 0.15 5e6", "N CT 2 0.15 five"),
        ("topol.top", "4 6 5", "4 6 3 0.1 1 1"),
        ("topol.top", "2 3 5 1 115 350", "2 3 5 1"),
        ("grompp.mdp", "continuation", "pull = yes\nrcoulumb = 1\nvdwtype = PME\ncontinuation"),
    )
    for expected in [
        r'types\.itp:18: the parameter "five".*\n  included from .*forcefield\.itp:1\n  included from topol\.top:1',
        r"topol\.top:\d+: function type 3 of \[ bonds \] \(Morse\) is not supported",
        r'topol\.top:\d+: the force field has no angles of function type 1 for the types "CT N H"',
        r'grompp\.mdp:6: pull = "yes" is not supported',
        r'grompp\.mdp:7: GROMACS has no key "rcoulumb"; did you mean "rcoulomb"',
        r'grompp\.mdp:8: vdw-type = "PME" is not supported',
    ]:
        assert re.search(expected, message), message


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("field/types.itp", "#define", '#include "forcefield.itp"\n#define'), "includes itself"),
        (("topol.top", "forcefield.itp", "absent.itp"), 'there is no file "field/absent.itp"'),
        (("topol.top", "#else", "#endif\n#else"), "has no #ifdef"),
        (("field/types.itp", "0.15 2.5e5", "STIFF STIFF"), "is defined by itself"),
        (("topol.top", "2 C2 1 AAA", "2 C9 1 AAA"), 'the atom type "C9" is in no'),
        (("topol.top", "Unused 0", "Unused 1"), "(Morse) is not supported"),
        (("topol.top", "SOL 2\nUnused", "WAT 2\nUnused"), 'has the name "WAT"'),
        (("topol.top", "SOL 2\nUnused", "SOL 3\nUnused"), '"conf.gro" has 40 atoms, but the system has 43'),
        (("topol.top", "SOL 2\nUnused", "SOL 999999999999\nUnused"), "the system is too large"),
        (("topol.top", "[ exclusions ]\n1 2 3", "[ polarization ]\n1 2 1"), '"polarization" is not supported'),
        (("topol.top", "7 1 2 1 0.3", ""), "has no mass, and is no virtual site"),
        (("topol.top", "17 1 7 9", "17 1 7 10"), "a virtual site on another"),
        (("conf.gro", "\n40\n", "\n39\n"), "is the number of atoms in line 2 right"),
        (("run.toml", 'file = "topol.top"', 'file = "conf.gro"'), "goes in `coordinates`"),
        (("run.toml", "settings", 'format = "psf"\nsettings'), "this is for a GROMACS topology"),
    ],
)
def test_a_fault_is_named(quadrel, tmp_path, edit, cause):
    assert cause in refusal(quadrel, tmp_path, edit)


def test_an_empty_settings_file_is_refused(quadrel, tmp_path):
    write(tmp_path, files())
    next(tmp_path.glob("*.mdp")).write_text("\n")
    assert "this .mdp is empty" in quadrel("energy", "run.toml", status=2).stderr


def test_index_groups_are_selections(quadrel, tmp_path):
    texts = files() | {"index.ndx": "[ System ]\n1 2 3\n[ Water_and_ions ] ; a comment\n18 19\n\n 20\n"}
    write(tmp_path, texts | {"run.toml": texts["run.toml"] + 'index = "index.ndx"\nfrozen = "group water_and_ions"\n'})
    assert "selects 3 of the 40 atoms" in quadrel("energy", "run.toml", *ON_CPU).stderr


BATH = {
    "tcoupl": "Nose-Hoover",
    "tc-grps": "a b",
    "tau-t": "1 1",
    "ref-t": "310 310",
    "dt": 0.0005,
    "nsteps": 40,
    "nstenergy": 5,
}
ANNEALING = {"annealing": "single single", "annealing-npoints": "2 2", "annealing-time": "0 0.01 0 0.01"}
PISTON = {"pcoupl": "C-rescale", "pcoupltype": "semiisotropic", "ref-p": "2 2", "compressibility": "0 4.5e-5"}
SERIES = {
    "em.mdp": {"integrator": "steep", "emtol": 500, "nsteps": 50, "rvdw": 1},
    "heat.mdp": BATH
    | ANNEALING
    | {"annealing-temp": "10 310 10 310", "define": "-DPOSRES", "gen_vel": "yes", "gen_temp": 10},
    "md.mdp": BATH | PISTON | {"integrator": "sd", "nstxtcout": 10, "xtc-grps": "SOL"},
}


def init(quadrel, folder, status=0, **changes):
    series = {name: gromacs_files.MDP | keys for name, keys in SERIES.items()}
    series["heat.mdp"] |= changes
    write(folder, files() | {name: mdp(keys) for name, keys in series.items()})
    return quadrel("init", "topol.top", "--settings", *SERIES, "--overwrite", status=status).stderr


def test_a_misspelt_define_is_named(quadrel, tmp_path):
    assert re.search(r"heat\.mdp:\d+: -DPOSRE does nothing", init(quadrel, tmp_path, define="-DPOSRE"))


def test_init_makes_stages_of_a_series_of_settings(quadrel, tmp_path):
    notes = init(quadrel, tmp_path)
    assert "v-rescale takes the place of tcoupl = Nose-Hoover" in notes and "its own rvdw" in notes
    draft = tomllib.loads((tmp_path / "run.toml").read_text())
    minimise, heat, held, production = draft["stage"]
    assert (draft["system"]["temperature"], minimise["minimize"]) == (10, {"max_force": 500, "max_iterations": 50})
    assert (heat["steps"], heat["thermostat"]["temperature"]) == (20, {"from": 10, "to": 310})
    assert (held["steps"], held["thermostat"]["temperature"], held["restraints"]) == (20, 310, {"posres": 1})
    assert production["thermostat"] == {"kind": "langevin", "temperature": 310, "friction": 1}
    assert production["barostat"] == {"pressure": 2, "kind": "semi-isotropic", "axes": "z"}

    quadrel("run", "run.toml", *ON_CPU)
    rows = np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)
    assert list(rows["step"][rows["restraint"] > 0]) == list(range(5, 45, 5))
    assert {"final.gro", "trajectory-md.xtc"} <= {file.name for file in (tmp_path / "run.out").iterdir()}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ref-t": "300 310"}, "all groups must have the same"),
        ({"integrator": "bd"}, 'integrator = "bd" is not supported'),
        ({"rcoulomb": 1.2}, "this one differs in rcoulomb"),
        (PISTON | {"compressibility": "1 1", "ref-p": "1 50"}, "all axes must have the same pressure"),
    ],
)
def test_init_refuses_what_stages_cannot_do(quadrel, tmp_path, changes, cause):
    assert re.search(rf"heat\.mdp:\d+: .*{cause}", init(quadrel, tmp_path, status=2, **changes))
