"""The examples in the README and the manual."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import gromacs_files
import pytest
import quadrel as package

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.S | re.M)
RUN_FILES = {
    f"{page.stem}-{number}": text
    for page in PAGES
    for number, (_, language, text) in enumerate(BLOCK.findall(page.read_text()))
    if language == "toml" and page.name != "beamformer.md"
}


@pytest.mark.parametrize(
    "page",
    ["README.md"]
    + [
        f"docs/{name}.md"
        for name in ["first-runs", "python", "protein", "glass", "jamming", "lysozyme", "ion-pair", "hydration"]
    ],
)
def test_a_reader_can_follow_the_page(quadrel, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{quadrel.path.parent}:{os.environ['PATH']}")
    (tmp_path / "build").symlink_to(quadrel.path.parent)
    # The page on lysozyme has its reader download the protein. A smaller one that is at hand stands in for it.
    Path("1aki.pdb").write_text(gromacs_files.villin())
    names = {}
    for name, language, text in BLOCK.findall((ROOT / page).read_text()):
        if name:
            Path(name).write_text(text)
        elif language == "python":
            exec(text, names)
        elif language != "toml" and not text.startswith("make "):
            subprocess.run(["bash", "-ec", text], check=True)
    assert list(tmp_path.glob("*.out/report.html"))


@pytest.mark.parametrize("text", RUN_FILES.values(), ids=RUN_FILES)
def test_every_run_file_has_known_keys(text):
    """Keys are checked before the system is read, so its fault is the first if they are sound."""
    given = tomllib.loads(text)
    if set(given) <= {"lattice", "pack", "water"}:
        given = {"system": given}
    with pytest.raises(package.InputError, match=r"absent\.xyz|exactly one of"):
        package.Simulation({"units": "md"} | given | {"system": given.get("system", {}) | {"file": "absent.xyz"}})


def test_the_worked_example_of_a_force_is_the_code_that_is_compiled():
    plugins = ROOT / "src/md/plugins"
    sources = "".join(file.read_text() for file in [plugins / "list.hpp", *plugins.glob("*/*")])
    blocks = BLOCK.findall((ROOT / "docs/adding-a-force.md").read_text())
    assert blocks
    for _, _, text in blocks:
        assert text in sources


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
