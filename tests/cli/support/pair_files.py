"""Two Lennard-Jones atoms in a box, whose free energies are integrals over one distance. kT is 1."""

import numpy as np

BOX = 12
CUTOFF = 4

WINDOWS = """
variable = [{ name = "r", kind = "distance", groups = ["atom 1", "atom 2"], sample_every = 20 }]
bias = [{ variable = "r", kind = "harmonic", stiffness = 40, centres = { from = 1, to = 3, count = 9 } }]
"""
HILLS = """
variable = [{ name = "r", kind = "distance", groups = ["atom 1", "atom 2"], range = [0.6, 4], sample_every = 10 }]
bias = [
    { variable = "r", kind = "metadynamics", width = 0.2, bias_factor = 5, hill_every = 50 },
    { variable = "r", kind = "flat-bottom", stiffness = 100, centre = 0, flat_bottom = 3 },
]
"""
BINDING = """
alchemy.atoms = "atom 2"
alchemy.sample_every = 20
alchemy.restraint = { receptor = ["atom 1"], ligand = ["atom 2"], stiffness = 100 }
"""


def write(folder, tables, steps, epsilon=None):
    """The well is so deep under BINDING that the pair stays bound. The atoms start across a face of the box."""
    epsilon = epsilon or (16 if tables.startswith(BINDING) else 2)
    (folder / "pair.xyz").write_text(f'2\nLattice="{BOX} 0 0 0 {BOX} 0 0 0 {BOX}"\nA 0.5 1 1\nA {BOX - 0.65} 1 1\n')
    (folder / "run.toml").write_text(f"""units = "reduced"
seed = 1
system = {{ file = "pair.xyz", temperature = 1 }}
forces = {{ cutoff = {CUTOFF} }}
type = [{{ name = "A", mass = 1, sigma = 1, epsilon = {epsilon} }}]
{tables}
[[stage]]
name = "run"
steps = {steps}
dt = {0.02 / np.sqrt(epsilon):.3g}
thermostat = {{ kind = "langevin", temperature = 1, friction = 3 }}
""")


def room(start, end, energy):
    """The integral of exp(-U) over a spherical shell."""
    r = np.linspace(start, end, 4001)
    return np.trapezoid(4 * np.pi * r**2 * np.exp(-energy(r)), r)


def lennard_jones(epsilon):
    return lambda r: 4 * epsilon * (r**-12 - r**-6)
