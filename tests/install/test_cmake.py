"""The installed library, as another project finds it."""

import re
import shutil
import subprocess


def call(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_another_project_links_it(quadrel, examples, tmp_path):
    call("cmake", "--install", quadrel.path.parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    assert call(prefix / "bin/quadrel", "--version").startswith("quadrel ")

    project = re.search(r"```cmake\n(.*?)```", (examples.parent / "docs/api.md").read_text(), re.S)[1]
    (tmp_path / "CMakeLists.txt").write_text(project)
    shutil.copy(examples / "watch_energy.cpp", tmp_path)
    call("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    call("cmake", "--build", "build", cwd=tmp_path)
    assert re.search(r"step 500: temperature 0\.[67]", call(tmp_path / "build/watch_energy", examples / "liquid.toml"))


def test_missing_packages_are_named_together(examples, tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["fmt", "pugixml"]]
    message = call("cmake", "-S", examples.parent, "-B", tmp_path, "-G", "Ninja", *hidden, status=1)
    assert "sudo apt-get install libfmt-dev libpugixml-dev\n" in message
