"""Timing whole runs from outside."""

import sys

import pytest
import whole_runs


class Machine:
    """Starts in 0.7 s and steps in 50 µs. It compiles for 3 s on first reaching each of some steps."""

    def __init__(self, compiles_at=()):
        self.compiles_at = set(compiles_at)
        self.seconds = 0

    def run(self, steps):
        reached = {step for step in self.compiles_at if step < steps}
        self.compiles_at -= reached
        stepping = 50e-6 * steps + 3 * len(reached)
        self.seconds += 0.7 + stepping
        return whole_runs.Run(steps, 0.7 + stepping, 1e6 * stepping / steps, 1000, "cuda:0", "")


@pytest.mark.parametrize("compiles_at", [[], [0], [60_000], [0, 250, 60_000]])
def test_starting_and_compiling_do_not_count(compiles_at):
    difference = whole_runs.measure(Machine(compiles_at).run, least_seconds=2, settling_steps=0)
    assert difference.us_per_step == pytest.approx(50)
    assert difference.seconds >= 2


def test_a_good_guess_keeps_a_case_short():
    machine = Machine()
    whole_runs.measure(machine.run, least_seconds=2, settling_steps=0)
    assert machine.seconds < 12


def test_the_short_run_covers_the_settling():
    assert whole_runs.measure(Machine().run, least_seconds=2, settling_steps=90_000).short.steps == 90_000


def test_the_table_has_what_ran_and_the_reasons_for_the_rest(quadrel, crystal, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = ["--program", str(quadrel.path), "--device", "cpu", "--threads", "1", "--seconds", "0.05", "--openmm"]
    monkeypatch.setattr(sys, "argv", ["whole_runs.py", crystal(), "absent.toml", *options])
    assert whole_runs.main() == 1
    printed = capsys.readouterr().out
    case, atoms, _, _, _, us_per_step, openmm, _ = (cell.strip() for cell in printed.splitlines()[2].split("|")[1:-1])
    assert (case, atoms, openmm) == ("run", "256", "")
    assert float(us_per_step.replace(",", "")) > 0
    assert "- Quadrel, absent: " in printed
    assert "- OpenMM, run: " in printed
    assert [path.name for path in tmp_path.iterdir()] == ["run.toml"]
