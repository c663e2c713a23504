"""`quadrel init` follows what a LAMMPS file states, and marks what it does not."""

import tomllib

import lammps_cases
import lammps_fluid as fluid
import pytest

PAIR_COEFFICIENTS = ["Pair Coeffs # lj/cut", "1 1 1", "2 0.5 0.9"]


@pytest.fixture
def draft(quadrel, tmp_path):
    """Gives the run file's keys; and for each line that is marked CHECK its key, or else its comment."""

    def write(file="in.fluid"):
        quadrel("init", file)
        text = (tmp_path / "run.toml").read_text()
        marked = [line.partition("# CHECK: ") for line in text.splitlines() if "CHECK" in line]
        return tomllib.loads(text), [key.split()[0] if key else comment for key, _, comment in marked]

    return write


def rescale(temperature, time):
    return {"kind": "rescale", "temperature": temperature, "time": time}


@pytest.mark.parametrize(
    ("units", "commands", "stages"),
    [
        (
            "lj",
            "timestep 0.002; fix 1 all npt temp 0.45 0.45 $(100*dt) iso 2 2 5; run 50000",
            [{"steps": 50000, "dt": 0.002, "thermostat": rescale(0.45, 0.2), "barostat": {"pressure": 2}}],
        ),
        (
            "real",
            "timestep 0.5; variable T equal 250 + 60; fix 1 all npt temp $T $T 100 aniso 2 2 1000 couple xy; run 9",
            [
                {
                    "steps": 9,
                    "dt": 0.0005,
                    "thermostat": rescale(310, 0.1),
                    "barostat": {"pressure": 2.0265, "kind": "semi-isotropic", "every": 10},
                }
            ],
        ),
        (
            "metal",
            "fix 1 all nph iso 5 5 1; fix 2 all langevin 80 80 0.25 1; fix 3 all momentum 50 linear 1 1 1; run 9",
            [
                {
                    "steps": 9,
                    "dt": 0.001,
                    "thermostat": {"kind": "langevin", "temperature": 80, "friction": 4},
                    "barostat": {"pressure": 5, "every": 10},
                    "remove_drift_every": 50,
                }
            ],
        ),
        (
            "lj",
            "fix 1 all npt temp 3 1 0.5 iso 1 5 5; run 10000 start 0 stop 20000",
            [
                {
                    "steps": 10000,
                    "dt": 0.005,
                    "thermostat": rescale({"from": 3, "to": 2}, 0.5),
                    "barostat": {"pressure": {"from": 1, "to": 3}, "every": 20},
                }
            ],
        ),
        (
            "lj",
            "fix 1 all nve; fix 2 all temp/rescale 10 2 2 0.1 0.5; run 100; unfix 2; timestep 0.001; run 250 upto",
            [{"steps": 100, "dt": 0.005, "thermostat": rescale(2, 0.1)}, {"steps": 150, "dt": 0.001}],
        ),
        (
            "lj",
            "variable T equal 3; fix 1 all nve; fix 2 all temp/csvr v_T 1 0.5 7; run 5; variable T equal 2; run 5",
            [{"steps": 5, "dt": 0.005, "thermostat": rescale(temperature, 0.5)} for temperature in (3, 2)],
        ),
    ],
)
def test_the_runs_of_an_input_are_followed_with_no_guess(draft, tmp_path, units, commands, stages):
    fluid.write(tmp_path, commands, units)
    keys, marked = draft()
    assert (keys["stage"], keys["system"], marked) == (stages, {"file": "in.fluid"}, [])


def test_velocities_and_output_are_followed(draft, tmp_path):
    fluid.write(tmp_path, "velocity all create 1.44 1; thermo 7; dump 1 all atom 30 a; fix 1 all nve; run 60")
    keys, marked = draft()
    assert (keys["system"]["temperature"], marked) == (1.44, [])
    assert keys["output"] == {"thermo_every": 7, "trajectory_every": 30}


@pytest.mark.parametrize(
    ("commands", "marks"),
    [
        ("", ["temperature", "minimize", "steps", "dt", "thermostat"]),
        ("timestep 0.001; velocity all create 2 1", ["minimize", "steps", "thermostat"]),
        ("minimize 0 1e-3 50 500; fix 1 all nve", ["minimize", "steps"]),
        ("fix 1 all npt temp 1 1 0.5 tri 1 1 5; run 9", ["barostat"]),
        ("fix 1 all npt temp 1 1 0.5 z 0 0 5 x 1 1 5; run 9", ["barostat"]),
        ("fix 1 all nph iso 1 1 5; run 9", ["the barostat of fix nph is left out"]),
        (
            "group a type 1; fix 1 a npt temp 1 1 0.5 iso 1 1 5; run 9",
            ["thermostat", "the barostat of fix npt is left out"],
        ),
        ("group a type 1; fix 1 all nve; fix 2 a langevin 1 1 1 1; run 9", []),
        ("compute t all temp/partial 0 1 1; fix 1 all nvt temp 1 1 1; fix_modify 1 temp t; run 9", []),
        ("compute t all temp; fix 1 all nvt temp 1 1 1; fix_modify 1 temp t; run 9", []),
        ("group a type 1; fix 1 a nve; fix 2 all temp/berendsen 1 1 1; run 9", ["thermostat"]),
        ("fix 1 all nve; fix 2 all halt 5 v_n > 1; run 9", ["fix halt may end"]),
        ("fix 1 all nve/limit 0.1; run 9", ["fix nve/limit caps each move"]),
        ("run_style respa 3 2 2; fix 1 all nve; run 9", ["dt"]),
        (
            "velocity all create $T 1; timestep $h; fix 1 all npt temp $T $T 1 iso $P $P 5; run $n",
            ["temperature", "steps", "dt", "thermostat", "barostat"],
        ),
    ],
)
def test_what_is_guessed_or_differs_is_marked(draft, tmp_path, commands, marks):
    fluid.write(tmp_path, commands)
    _, marked = draft()
    assert len(marked) == len(marks) and all(map(str.startswith, marked, marks)), marked


@pytest.mark.parametrize(
    ("title", "units"),
    [
        ("LAMMPS data file via write_data, version 22 Jul 2025, timestep = 0, units = real", "md"),
        ("Made by hand (UNITS=metal)", "md"),
        ("units = lj", "reduced"),
    ],
)
def test_a_data_file_s_title_gives_the_units(draft, tmp_path, title, units):
    (tmp_path / "a.data").write_text(fluid.data_file(title, sections=PAIR_COEFFICIENTS))
    keys, marked = draft("a.data")
    assert keys["units"] == units and "units" not in marked


def test_all_that_a_data_file_lacks_is_marked(draft, tmp_path):
    (tmp_path / "a.data").write_text(fluid.data_file(sections=PAIR_COEFFICIENTS))
    _, marked = draft("a.data")
    assert {"units", "temperature", "cutoff", "shift", "minimize", "steps", "dt", "thermostat"} < set(marked)
    assert any("Lorentz-Berthelot" in mark for mark in marked)


def test_the_cutoffs_of_a_data_file_s_pairs_stand(draft, tmp_path):
    sections = ["PairIJ Coeffs # lj/cut", "1 1 1 1 2.4", "1 2 1 1 1.1225", "2 2 1 1 2"]
    (tmp_path / "a.data").write_text(fluid.data_file("units = lj", sections=sections))
    assert "cutoff" not in draft("a.data")[0]["forces"]


@pytest.mark.parametrize(
    ("style", "forces"),
    [
        ("lj/cut/coul/cut", {"cutoff": 0.864, "shift": True, "coulomb": "plain"}),
        ("lj/charmm/coul/long", {"cutoff": 0.864, "switch": 0.664, "switch_function": "charmm", "coulomb": "pme"}),
    ],
)
def test_a_data_file_s_pair_style_is_followed(draft, tmp_path, style, forces):
    sections = f"Pair Coeffs # {style}; 1 0.07 3.1; 2 0.17 2.9; 3 0.02 1.8; 4 0.15 3.2"
    for kind, count in [("Bond", 3), ("Angle", 3), ("Dihedral", 2), ("Improper", 2)]:
        sections += f"; {kind} Coeffs # zero" + "".join(f"; {number + 1}" for number in range(count))
    (tmp_path / "a.data").write_text(lammps_cases.DATA.read_text() + sections.replace("; ", "\n"))
    keys, marked = draft("a.data")
    assert keys["forces"] == forces and "coulomb" not in marked


@pytest.mark.parametrize(("bounds", "is_guessed"), [("", False), ("-0.5 0.5 zlo zhi", True)])
def test_a_flat_data_file_runs_in_two_dimensions(draft, quadrel, tmp_path, bounds, is_guessed):
    """One pair is within the cutoff, at 1.1 sigma; LAMMPS gives -0.983372."""
    header = f"units = lj\n4 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n{bounds}\nMasses\n1 1\nPair Coeffs\n1 1 1"
    (tmp_path / "a.data").write_text(f"{header}\nAtoms\n1 1 1 1 0\n2 1 2.1 1 0\n3 1 5 5 0\n4 1 1 5 0\n")
    keys, marked = draft("a.data")
    assert (keys["forces"]["cutoff"], "dimensions" in marked) == (2.5, is_guessed)
    shift = 4 * (2.5**-12 - 2.5**-6)
    total = quadrel.json("energy", "run.toml", "--device", "reference")["energy"]["total"]
    assert total == pytest.approx(-0.983372 - shift, abs=1e-6)


@pytest.mark.parametrize(
    ("words", "keys"),
    [("aniso 1 1 5", {"kind": "anisotropic"}), ("z 1 1 5", {"kind": "anisotropic", "axes": "z"})],
)
def test_a_barostat_keeps_its_axes(draft, tmp_path, words, keys):
    fluid.write(tmp_path, f"fix 1 all npt temp 1 1 0.5 {words}; run 9")
    written, marked = draft()
    assert (written["stage"][0]["barostat"], marked) == ({"pressure": 1, "every": 10} | keys, [])
