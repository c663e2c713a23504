"""The structures that OpenMM's authors publish with their benchmarks and tests, under the MIT licence."""

import hashlib
import urllib.request
from pathlib import Path

COMMIT = "1a47c2f68439c579e27666e5f985ea1a46dd105a"
URL = f"https://raw.githubusercontent.com/openmm/openmm/{COMMIT}"
BENCHMARKS = "examples/benchmarks"
TESTS = "wrappers/python/tests/systems"

# Each file's folder in the repository, and its SHA-256 at that commit.
FILES = {
    "5dfr_solv-cube_equil.pdb": (BENCHMARKS, "fc9759761d9b33c58b09a3d0bf1dbdb76f23dbe0e89a8bd92f43ebcf0f2f2fdf"),
    "apoa1.pdb": (BENCHMARKS, "900cdb7a2d9a90f4cbd1de43e9562566cb281a92e8696ce5a87f95a4bb2cb88e"),
    "ala3_solv.psf": (TESTS, "af6b5d61666798bc1969dd452b95882227cab638500676dbf859df26d9fa841c"),
    "ala3_solv.crd": (TESTS, "49711981e624e3f556fb60a8d0814b3fc3fe5a1e6dfe61e7e1cbdc6e6f46f63f"),
    "alanine-dipeptide-explicit.prmtop": (TESTS, "c45ad8bdcdfc62584add4093edde188f4ab986f831da6c11a83e017873592106"),
    "alanine-dipeptide-explicit.inpcrd": (TESTS, "b2c167dc2be9aaba742ce85b44570a885c1ba1cb1d8ecddd29dab8878bb9b5e6"),
    "DNA_mbondi3.prmtop": (TESTS, "0d05b18cb559862b8b36f556f1347eb1f4e01309bc507e3f8b06193734ffb1be"),
    "DNA_mbondi3.inpcrd": (TESTS, "4f0c600d9d4b0ecfad5e96297073019459ef2d549da6829592eeb729f2e58aef"),
}


class SourceError(Exception):
    """A file cannot be had, or is not the one that the figures were made with."""


def read(name: str, checkout: Path | None) -> bytes:
    """A file's checked contents, from a checkout of OpenMM or, with none, from GitHub."""
    folder, checksum = FILES[name]
    url = f"{checkout.resolve().as_uri() if checkout else URL}/{folder}/{name}"
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            contents: bytes = response.read()
    except OSError as error:
        raise SourceError(f"cannot read {url}: {error}") from error
    if hashlib.sha256(contents).hexdigest() != checksum:
        raise SourceError(f"{url} has another checksum than the file of OpenMM's commit {COMMIT}")
    return contents
