"""The page, as headless Chromium shows it."""

import base64
import io
import json
import re
import shutil
import subprocess
import time
import tomllib
from pathlib import Path

import numpy as np
import openmm
import pair_files
import pytest
import scipy.signal
from openmm import app
from PIL import Image
from playwright.sync_api import sync_playwright

MARKUP = '<img src=x onerror="alert(1)">,&amp;'
MIXTURE = f"""
    units = "reduced"
    seed = 1
    system = {{ pack = {{ counts = {{ A = 40, '{MARKUP}' = 40 }}, fraction = 0.2 }}, temperature = 1 }}
    type = [{{ name = "A", mass = 1, diameter = 1 }}, {{ name = '{MARKUP}', mass = 2, diameter = 0.6 }}]
    analysis = {{ rdf = {{ every = 10 }}, msd = {{ every = 10 }} }}
    output = {{ thermo_every = 5 }}
    [[stage]]
    steps = 100
    dt = 0.01
    thermostat = {{ kind = "langevin", temperature = 1, friction = 1 }}
    [[stage]]
    steps = 100
    dt = 0.01
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. It may log nothing, and load no other file."""

    def open_page(name="run.out/report.html", width=1280):
        page, events = browser.new_page(viewport={"width": width, "height": 800}), []
        for kind in "console", "pageerror", "dialog", "request":
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto((tmp_path / name).as_uri())
        assert events == [page.url]
        return page

    return open_page


def means(page):
    rows = (row.locator("td").all_inner_texts() for row in page.locator("tr").all()[1:])
    return {
        name: [[float(part.replace(",", "").strip("* ")) for part in cell.split("±")] for cell in cells]
        for name, *cells in rows
    }


def picture(page):
    encoded = page.locator("figure img").get_attribute("src").partition(",")[2]
    return np.array(Image.open(io.BytesIO(base64.b64decode(encoded))), dtype=int)


def replace_thermo(folder, **columns):
    """The first stage gets as many steps as there are rows."""
    count = len(next(iter(columns.values())))
    ones = dict.fromkeys(["temperature", "potential", "total", "pressure", "volume"], np.ones(count))
    columns = {"step": np.arange(count), "time": 0.005 * np.arange(count)} | ones | columns
    rows = np.transpose(list(columns.values()))
    np.savetxt(folder / "thermo.csv", rows, "%.9g", ",", header=",".join(columns), comments="")
    summary = json.loads((folder / "summary.json").read_text())
    summary["settings"]["stages"][0]["steps"] = count - 1
    (folder / "summary.json").write_text(json.dumps(summary))


@pytest.mark.parametrize("width", [1280, 340])
def test_it_has_every_part_fits_the_window_and_keeps_names_as_text(quadrel, tmp_path, show, width):
    (tmp_path / "run.toml").write_text(MIXTURE)
    quadrel("run", "run.toml", "--device", "cpu")
    assert quadrel.json("report", "run.out")["report"] == "run.out/report.html"
    page = show(width=width)
    names = [
        "Potential energy",
        "Total energy",
        "Temperature",
        "Pressure",
        "Mass density",
        "Change of the total energy",
    ]
    titles = [f"{name} by Time" for name in names] + ["g(r) by r", "Mean squared displacement by Elapsed time"]
    assert page.locator("svg title").all_text_contents() == titles
    text = page.locator("body").text_content()
    for words in "Finished after 200 steps", "µs a step", "stage[1].thermostat.friction", "In stage 2", f"msd_{MARKUP}":
        assert words in text
    assert "In stage 1" not in text
    assert MARKUP.replace(" ", "_") in page.locator("figcaption").text_content()
    assert page.locator("img").count() == 1
    assert page.evaluate("document.images[0].naturalWidth") > 500
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [1280, 340])
@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (pair_files.WINDOWS, ["Free energy by r", "Overlap of neighbours by Between replicas"]),
        (pair_files.BINDING, ["Free energy from the first state by Replica", "Free energy by Share of the samples"]),
        (
            pair_files.HILLS,
            ["Free energy by r", "RMS distance from the last profile by Share of the samples", "r by Time"],
        ),
    ],
    ids=["windows", "alchemy", "metadynamics"],
)
def test_a_free_energy_is_shown_and_fits_the_window(quadrel, tmp_path, show, text, titles, width):
    pair_files.write(tmp_path, text, steps=6000)
    quadrel("run", "run.toml", "--device", "cpu")
    quadrel("report", "run.out")
    page = show(width=width)
    assert set(titles) <= set(page.locator("svg title").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_million_correlated_rows_give_their_known_error_and_drift(quadrel, crystal, tmp_path, show):
    quadrel("run", crystal(), "--device", "cpu")
    count, memory = 1_000_000, 0.98
    noise = np.random.default_rng(4).normal(size=count)
    pressure = 5 + scipy.signal.lfilter([1], [1, -memory], noise)
    spike = np.where(np.arange(count) == 123_457, 1000.0, 0)
    replace_thermo(
        tmp_path / "run.out", pressure=pressure, potential=spike, total=0.3 * 0.005 * np.arange(count) + noise
    )
    quadrel("report", "run.out")
    assert (tmp_path / "run.out/report.html").stat().st_size < 1e6

    page = show()
    [(mean, error)] = means(page)["Pressure"]
    assert mean == pytest.approx(pressure[count // 5 :].mean(), abs=1e-3)
    assert error == pytest.approx(1 / (1 - memory) / np.sqrt(0.8 * count), rel=0.15)
    assert means(page)["Mass density"] == [[256]]
    assert f"slope of 0.3 per unit of time: {0.3 / 768:.2g} kT" in page.locator("body").text_content()
    points = page.locator("polyline").first.get_attribute("points").split()
    assert np.ptp([float(point.split(",")[1]) for point in points]) > 150, "the spike is lost"


def test_a_series_that_is_still_changing_is_marked(quadrel, crystal, tmp_path, show):
    quadrel("run", crystal(), "--device", "cpu")
    replace_thermo(
        tmp_path / "run.out", pressure=np.arange(1000), temperature=np.random.default_rng(1).uniform(size=1000)
    )
    quadrel("report", "run.out")
    marked = [row.split("\t")[0] for row in show().locator("tr").all_inner_texts() if "*" in row]
    assert marked == ["Pressure"]


def test_a_running_job_and_the_same_one_stopped(quadrel, crystal, tmp_path, show):
    command = [quadrel.path, "run", crystal(steps=10**9), "--device", "cpu", "--threads", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        try:
            thermo = tmp_path / "run.out/thermo.csv"
            while process.poll() is None and not (thermo.exists() and thermo.stat().st_size > 5000):
                time.sleep(0.05)
            quadrel("report", "run.out", "--out", "running.html")
        finally:
            process.terminate()
    text = show("running.html").locator("body").text_content()
    assert "Not finished" in text and "256 atoms from trajectory.dcd" in text

    with thermo.open("a") as file:
        file.write("12,0.")
    (tmp_path / "run.out/trajectory.dcd").unlink()
    quadrel("report", "run.out")
    assert re.search("Stopped at step .*256 atoms from checkpoint.h5", show().locator("body").text_content(), re.S)


def test_the_picture_is_the_same_from_each_source(quadrel, tmp_path, show):
    (tmp_path / "run.toml").write_text("""
        units = "md"
        seed = 1
        system = { water = { model = "tip3p", molecules = 27 }, temperature = 300 }
        forces.cutoff = 0.4
        stage = [{ steps = 4, dt = 0.001 }]
        output.trajectory_every = 2
    """)
    quadrel("run", "run.toml", "--device", "cpu")
    quadrel("report", "run.out")
    final = picture(show())
    assert 0.1 < np.mean(final[..., 0] > 2 * final[..., 2]) < 0.6, "oxygen is red"

    (tmp_path / "run.out/final.xyz").unlink()
    with (tmp_path / "run.out/trajectory.dcd").open("ab") as file:
        file.write(bytes(100))  # a frame that is being written
    quadrel("report", "run.out")
    assert np.mean(abs(picture(show()) - final)) < 0.1


def test_a_failed_run_shows_its_cause_and_its_warnings(quadrel, crystal, show):
    quadrel("run", crystal(dt=0.5), "--device", "cpu", status=1)
    quadrel("report", "run.out")
    page = show()
    assert "Failed near step" in page.locator("body").text_content()
    warnings = " ".join(page.locator(".warning").all_inner_texts())
    assert "blew up" in warnings and "looks too long" in warnings


def test_an_extended_run_shows_the_drift_and_the_precision_of_its_first_leg(quadrel, crystal, show):
    quadrel("run", crystal(steps=2000, dt=0.024), "--device", "cpu", "--precision", "double")
    quadrel("run", crystal(steps=2010, dt=0.024), "--device", "cpu")
    quadrel("report", "run.out")
    page = show()
    warnings = [text for text in page.locator(".warning").all_inner_texts() if "the energy drifts in stage 1" in text]
    assert warnings[0].startswith("From an earlier leg") and "to step 2010" in warnings[-1]
    assert "double for steps 0 to 2,000; mixed for steps 2,000 to 2,010" in page.locator("body").text_content()


def test_the_page_of_the_probe(quadrel, show):
    quadrel("probe", "rsqrt", "--device", "opencl", "--html", "probe.html")
    page = show("probe.html", width=340)
    assert page.locator("svg").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("summary.json", None, "run.out: this folder holds no run"),
        ("summary.json", '{"name": 1}', "summary.json: this is not what a run writes"),
        ("summary.json", "[" * 10**6, "nested too deep"),
        ("thermo.csv", "step,time\n0,0\n1,soon\n", 'thermo.csv:3: "time" must be a finite number, not "soon"'),
        ("thermo.csv", "step,time\n0,0\n1\n", "thermo.csv:3: this row has 1 cells, and the header 2"),
        ("thermo.csv", "step,time\n1,0\n0,0\n", '"step" falls from 1 to 0'),
        ("thermo.csv", "step,time\n0,0\n", 'there is no column "potential"'),
    ],
    ids=range(7),
)
def test_a_folder_that_is_not_a_runs_is_refused(quadrel, crystal, tmp_path, name, text, message):
    quadrel("run", crystal(), "--device", "reference")
    (tmp_path / "run.out" / name).unlink()
    if text is not None:
        (tmp_path / "run.out" / name).write_text(text)
    assert message in quadrel("report", "run.out", status=2).stderr
    assert not (tmp_path / "run.out/report.html").exists()


def test_a_page_replaces_no_result_and_does_not_outlive_its_run(quadrel, crystal, tmp_path):
    quadrel("run", crystal(), "--device", "reference")
    assert "must end in .html" in quadrel("report", "run.out", "--out", "run.out/thermo.csv", status=2).stderr
    assert "this is a file" in quadrel("report", "run.toml", status=2).stderr
    quadrel("report", "run.out")
    quadrel("run", crystal(steps=10), "--device", "reference", "--overwrite")
    assert not (tmp_path / "run.out/report.html").exists()


def test_each_stage_has_its_means_in_json(quadrel, tmp_path):
    (tmp_path / "run.toml").write_text(MIXTURE)
    quadrel("run", "run.toml", "--device", "cpu", "--seed", "9", "--set", "stage.1.name=warm")
    assert json.loads((tmp_path / "run.out/summary.json").read_text())["seed"] == 9
    first, second = quadrel.json("report", "run.out")["stages"]
    assert (first["name"], second["name"]) == ("warm", "2")
    rows = np.genfromtxt(tmp_path / "run.out/thermo.csv", delimiter=",", names=True)
    assert first["means"]["temperature"]["mean"] == pytest.approx(rows["temperature"][4:21].mean())
    assert second["means"]["pressure"]["mean"] == pytest.approx(rows["pressure"][25:].mean())
    assert second["means"]["pressure"]["error"] > 0


def test_a_membrane_gets_its_protocol_and_its_area_per_lipid(quadrel, tmp_path):
    patch = app.PDBFile(str(Path(app.__file__).with_name("data") / "POPC.pdb"))
    field = app.ForceField("amber14/lipid17.xml", "amber14/tip3p.xml")
    system = field.createSystem(patch.topology, nonbondedMethod=app.PME, constraints=app.HBonds)
    (tmp_path / "popc.xml").write_text(openmm.XmlSerializer.serialize(system))
    quadrel("init", "popc.xml", Path(app.__file__).with_name("data") / "POPC.pdb")
    keys = tomllib.loads((tmp_path / "run.toml").read_text())
    assert (keys["restraint"][0]["axes"], keys["stage"][-1]["barostat"]["kind"]) == ("z", "semi-isotropic")

    short = [f"--set=stage.{name}.steps=2" for name in ("heat", "density", "release", "production")]
    short += ["--set=stage.minimise.minimize.max_iterations=2", "--set=output.thermo_every=1"]
    quadrel("run", "run.toml", "--device", "cpu", *short)
    means = quadrel.json("report", "run.out")["stages"][-1]["means"]
    assert means["area_per_lipid"]["mean"] == pytest.approx(
        means["box_x"]["mean"] * means["box_y"]["mean"] / 64, rel=1e-4
    )
    page = (tmp_path / "run.out/report.html").read_text()
    assert "Area per lipid" in page and "Restraint energy" in page
