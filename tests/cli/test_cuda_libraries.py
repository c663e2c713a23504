"""The choice among the NVRTC and cuFFT of several toolkits, on mocks of them and of the driver."""

import json
import os
import re
from pathlib import Path

import pytest
from mock_libraries import build

BACK_END = Path(__file__).parents[2] / "src/device/cuda"
V100, H100, B200 = 70, 90, 100
WATER = """
units = "md"
system.water = { model = "tip3p", molecules = 512 }
forces = { cutoff = 0.5, coulomb = "pme", tolerance = 1e-6 }
"""


def imported_by(source):
    """With the endings that the CUDA headers give some of them."""
    names = re.findall(r"QUADREL_IMPORT\((\w+)\)", (BACK_END / source).read_text())
    return [name + ending for name in names for ending in ("", "_v2", "_v3")]


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """A toolkit has links without a version, and pip's packages have none."""
    root = tmp_path_factory.mktemp("cuda")
    build("driver.c", root / "driver/libcuda.so.1", imported_by("driver.hpp") + imported_by("graphs.cpp"))
    for major, cards in {12: (V100, H100), 13: (H100, B200)}.items():
        pip, toolkit = root / f"pip{major}", root / f"toolkit{major}"
        known = {"TOOLKIT": major, "CAPABILITIES": ",".join(map(str, cards)), "NEWEST_CAPABILITY": max(cards)}
        nvrtc = build("nvrtc.c", pip / f"libnvrtc.so.{major}", imported_by("compiler.cpp"), **known)
        cufft = build("cufft.c", pip / f"libcufft.so.{major - 1}", imported_by("fourier.cpp"), **known)
        toolkit.mkdir()
        for library in nvrtc, cufft:
            for name in library.name, library.stem:
                (toolkit / name).symlink_to(library)
    return root


@pytest.fixture
def machine(quadrel, libraries, tmp_path):
    """Gives the environment of a machine with such a driver, card and search path."""
    if any("this build has no CUDA" in device["detail"] for device in quadrel.json("devices")["devices"]):
        pytest.skip("this build has no CUDA back end")

    def environment(driver, card, folders):
        return os.environ | {
            "LD_LIBRARY_PATH": ":".join(str(libraries / folder) for folder in ["driver", *folders]),
            "MOCK_DRIVER_VERSION": str(driver),
            "MOCK_CAPABILITY": str(card),
            "QUADREL_CACHE": str(tmp_path / "cache"),
        }

    return environment


@pytest.mark.parametrize(
    ("driver", "card", "folders", "toolkit"),
    [
        (13000, H100, ["toolkit13", "pip12"], 13),
        (12040, H100, ["toolkit13", "pip12"], 12),
        (12040, H100, ["pip12", "toolkit13"], 12),
        (13000, V100, ["toolkit13", "pip12"], 12),
        (13000, B200, ["toolkit12", "pip13"], 13),
    ],
)
def test_the_first_libraries_that_suit_are_used(quadrel, machine, tmp_path, driver, card, folders, toolkit):
    (tmp_path / "run.toml").write_text(WATER)
    command = ["energy", "run.toml", "--device", "cuda", "--precision", "double"]
    messages = quadrel(*command, env=machine(driver, card, folders), status=1).stderr  # the mock runs no kernel
    assert set(re.findall("used .*", messages)) == {f"used NVRTC {toolkit}", f"used the cuFFT of CUDA {toolkit}"}


def test_if_none_suits_the_reason_for_each_is_given(quadrel, machine):
    listing = quadrel("devices", "--json", env=machine(12040, 30, ["toolkit13", "pip12"])).stdout
    card = json.loads(listing)["devices"][0]
    assert not card["usable"]
    assert "NVRTC 13.0 is newer than the driver, which runs CUDA 12" in card["detail"]
    assert "NVRTC 12.0 cannot compile for compute capability 3.0" in card["detail"]
