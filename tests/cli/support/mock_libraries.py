"""Builds the stand-ins in mocks/ for libraries that a test machine lacks."""

import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent / "mocks"


def build(source, library, idle_functions=(), **defines):
    """Those of `idle_functions` that the source lacks do nothing, and succeed."""
    library.parent.mkdir(exist_ok=True)
    idle = library.with_name("idle.c")
    idle.write_text("".join(f"__attribute__((weak)) int {name}(void) {{ return 0; }}\n" for name in idle_functions))
    options = [f"-D{name}={value}" for name, value in defines.items()]
    subprocess.run(["cc", "-shared", "-fPIC", *options, SOURCES / source, idle, "-o", library], check=True)
    return library
