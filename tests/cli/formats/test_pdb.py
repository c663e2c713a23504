"""PDB files are read in their own order, however their numbers outgrow their columns."""

import ase.io
import numpy as np
import pytest
from small_mixture import atom_record, cell_record

IDEAL_GAS = """
    units = "md"
    system.file = "start.pdb"
    type = [{ name = "O", mass = 16 }, { name = "H", mass = 1 }, { name = "C", mass = 12 }, { name = "Ca", mass = 40 }]
    stage = [{ steps = 1, dt = 0.001 }]
    output.trajectory_every = 1
"""


@pytest.fixture
def run(quadrel, tmp_path):
    def run_on(text, status=0):
        (tmp_path / "start.pdb").write_text(text, newline="")
        (tmp_path / "run.toml").write_text(IDEAL_GAS)
        return quadrel("run", "run.toml", "--device", "cpu", "--threads", "1", status=status).stderr

    return run_on


def hybrid_36(number, width):
    return np.base_repr(number - 10**width + 10 * 36 ** (width - 1), 36)


# What each kind of program writes for a number that is too wide.
OVERFLOWS = {
    "hexadecimal": lambda number, width: f"{number:x}",
    "hybrid-36": hybrid_36,
    "stars": lambda number, width: "*" * width,
    "wrapped": lambda number, width: number % 10**width,
    "pushed along": lambda number, width: number,
}


@pytest.mark.parametrize("overflow", OVERFLOWS.values(), ids=OVERFLOWS)
def test_100100_atoms_are_read_in_order_and_written_in_columns(run, tmp_path, overflow):
    def spell(number, width):
        return number if number < 10**width else overflow(number, width)

    count, names = 100_100, ["O", "H1", "H2", "H3"]
    positions = np.random.default_rng(1).uniform(1, 199, (count, 3)).round(3).tolist()
    records = [
        atom_record(spell(i + 1, 5), names[i % 4], "H3O", spell(i // 4 + 1, 4), positions[i]) for i in range(count)
    ]
    run(cell_record([200, 200, 200, 90, 90, 90]) + "".join(records))

    lines = [line for line in (tmp_path / "run.out/trajectory.pdb").read_text().splitlines() if line.startswith("ATOM")]
    assert {len(line) for line in lines} == {78}
    assert [line[30:54] for line in lines] == ["{:8.3f}{:8.3f}{:8.3f}".format(*position) for position in positions]
    assert [line[12:20].split() for line in lines] == [[name, "H3O"] for name in names] * (count // 4)
    assert [line[76:] for line in lines] == [" O", " H", " H", " H"] * (count // 4)
    residues = np.array([int(line[22:26]) for line in lines])
    np.testing.assert_array_equal(np.flatnonzero(np.diff(residues)) + 1, np.arange(4, count, 4))


def test_only_the_first_model_and_the_first_location_are_used(run, tmp_path):
    def located(letter, x):
        record = atom_record(2, "CA", "GLY", 1, [x, 0, 0])
        return record[:16] + letter + record[17:]

    model = atom_record(1, "O", "GLY", 1, [-100, -200, -300]) + located("A", 1) + located("B", 2) + "TER\n"
    model += atom_record(4, "CA", "CA", 2, [3, 0, 0]).replace("ATOM  ", "HETATM")
    header = "HEADER    A TITLE\n" + cell_record([1, 1, 1, 90, 90, 90])
    notes = run((header + f"MODEL        1\n{model}ENDMDL\n" * 2).replace("\n", "\r\n"))
    assert "only the first model" in notes and "1 others are not used" in notes

    final = ase.io.read(tmp_path / "run.out/final.xyz")
    assert final.get_chemical_symbols() == ["O", "C", "Ca"]
    np.testing.assert_allclose(final.positions, [[-100, -200, -300], [1, 0, 0], [3, 0, 0]])
    assert not final.pbc.any()


RECORD = atom_record(1, "O", "HOH", 1, [1, 2, 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RECORD + RECORD[:50], "start.pdb:2: the record of atom 2 ends before column 54; it is cut short"),
        (RECORD.replace("2.000", "2,000"), 'start.pdb:1: columns 39 to 46 must hold a coordinate, not "2,000"'),
        (atom_record(1, "O", "HOH", 1, [-1000, 2, 3]), "start.pdb:1: the x coordinate is too wide"),
        (" ".join(RECORD.split()), "has lost its columns"),
        ("REMARK nothing\nEND\n", "there is no ATOM or HETATM record"),
    ],
    ids=["cut", "comma", "wide", "no columns", "empty"],
)
def test_a_faulty_file_names_its_fault(run, text, message):
    assert message in run(text, status=2)
