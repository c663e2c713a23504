"""The program under mpirun."""

import os
import subprocess
from pathlib import Path

# Open MPI asks before it runs as root, as in a container, or on more ranks than there are cores.
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
MPIRUN = ["mpirun", "--oversubscribe"]
LAUNCHERS = {"Open MPI": MPIRUN, "MPICH": ["mpirun.mpich"]}


def start(quadrel, ranks, *words, options=(), mpi="Open MPI"):
    command = [*LAUNCHERS[mpi], *options, "-np", str(ranks), quadrel.path, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=quadrel.folder, env=ENVIRONMENT, text=True, **pipes)


def finish(process, status=0):
    """Returns what it wrote to standard output and error."""
    try:
        output, messages = process.communicate(timeout=300)
    finally:
        process.terminate()
    assert process.returncode == status or (status is None and process.returncode != 0), messages
    return output, messages


def launch(quadrel, ranks, *words, status=0, **how):
    return finish(start(quadrel, ranks, *words, **how), status)


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def ranks_of(process):
    """Their process ids, by rank. MPICH starts them from a proxy."""
    children = children_of(process.pid)
    if process.args[0] == LAUNCHERS["MPICH"][0]:
        children = children_of(children[0])
    return sorted(map(int, children))
