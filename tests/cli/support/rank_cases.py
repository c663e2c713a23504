"""Systems that test what crosses the faces of domains. Each writes its files, and returns the text of its run file."""

import itertools

import lammps_scripts
import numpy as np
import openmm_files
import small_mixture

ARGON = """
units = "reduced"
seed = 2
forces = { cutoff = 2.5, shift = true }
type = [{ name = "A", mass = 1, sigma = 1, epsilon = 1, diameter = %s }]
"""
TILTED = np.array([[12.0, 0, 0], [3.0, 11.0, 0], [-2.0, 4.0, 12.5]])


def write_xyz(path, box, positions, velocities):
    cell = " ".join(map(str, box.ravel()))
    rows = (f"A {' '.join(map(str, row))}" for row in np.hstack([positions, velocities]))
    header = f'Lattice="{cell}" Properties=species:S:1:pos:R:3:velo:R:3 pbc="T T T"'
    path.write_text("\n".join([str(len(positions)), header, *rows]))


def tilted_liquid(folder):
    dice = np.random.default_rng(1)
    fractions = np.indices((11, 10, 11)).reshape(3, -1).T / (11, 10, 11)
    positions = fractions @ TILTED + dice.uniform(-0.05, 0.05, fractions.shape)
    write_xyz(folder / "start.xyz", TILTED, positions, dice.normal(0, 1.5, positions.shape))
    bath = 'thermostat = { kind = "langevin", temperature = 2, friction = 1 }'
    stage = f"steps = 100, dt = 0.004, remove_drift_every = 30, {bath}"
    return ARGON % 0 + f'system.file = "start.xyz"\nstage = [{{ {stage} }}]'


def kicked_liquid(folder):
    """The bath renews the velocities at each step, so no rank can foresee when its lists go stale."""
    return tilted_liquid(folder).replace("temperature = 2, friction = 1", "temperature = 6, friction = 400")


def dense_beside_thin(folder):
    """Two lattices with as many atoms each, which fill a quarter and three quarters of a long box, and drift."""
    box = np.diag([400.0, 12, 12])
    dense = np.indices((100, 12, 12)).reshape(3, -1).T
    thin = np.indices((100, 12, 12)).reshape(3, -1).T * (3, 1, 1) + (101, 0, 0)
    positions = np.vstack([dense, thin]) + 0.5
    write_xyz(folder / "start.xyz", box, positions, np.tile([0, 20, 0], (len(positions), 1)))
    return ARGON % 0 + 'system.file = "start.xyz"\nstage = [{ steps = 20, dt = 0.002, remove_drift_every = 0 }]'


def salt_needle(folder):
    dice = np.random.default_rng(1)
    positions = 1.1 * np.indices((5, 5, 40)).reshape(3, -1).T + dice.uniform(0, 0.2, (1000, 3))
    rows = (f"{'AB'[k % 2]} {x} {y} {z}" for k, (x, y, z) in enumerate(positions))
    (folder / "start.xyz").write_text("\n".join(["1000", 'Lattice="5.5 0 0 0 5.5 0 0 0 44"', *rows]))
    return """
        units = "reduced"
        system.file = "start.xyz"
        forces = { cutoff = 2.5, coulomb = "pme", tolerance = 1e-3 }
        type = [
            { name = "A", mass = 1, sigma = 1, epsilon = 1, charge = 1 },
            { name = "B", mass = 1, sigma = 1, epsilon = 1, charge = -1 },
        ]
    """


def dense_water(_folder):
    return """
        units = "md"
        seed = 1
        system = { water = { model = "tip4p-ew", molecules = 1000 }, temperature = 300 }
        forces = { cutoff = 0.9, coulomb = "pme" }
        stage = [{ steps = 30, dt = 0.001 }]
    """


def crowded_liquid(folder):
    """A force in two passes, between which the ghosts need their densities."""
    return tilted_liquid(folder) + "\nlocal_density = { cutoff = 2, strength = 5 }"


def hot_alloy(folder):
    """EAM, whose ghosts need their elements and the slopes of their embedding energies."""
    potential = "pair_style eam/fs; pair_coeff * * ab.eam.fs Aa Bb"
    lammps_scripts.write_script(folder, f"{lammps_scripts.METAL}; replicate 3 3 3; {potential}")
    system = 'system = { file = "in.case", temperature = 9000 }'
    return f'units = "md"\nseed = 1\n{system}\nstage = [{{ steps = 100, dt = 0.002 }}]'


def poured_grains(_folder):
    """They slide down a slope, so that spins and the histories of contacts migrate."""
    return """
        units = "reduced"
        seed = 1
        system.pack = { counts = { A = 500, B = 300 }, fraction = 0.55 }
        system.periodic = [true, true, false]
        system.temperature = 1
        type = [{ name = "A", mass = 1, diameter = 1 }, { name = "B", mass = 2, diameter = 1.3 }]
        grains = { stiffness = 5e3, damping = 20, friction = 0.5 }
        wall = [{ kind = "granular", face = "z-", velocity = [0, 3, 0] }]
        field.gravity = [20, 0, -10]
        stage = [{ steps = 200, dt = 0.002 }]
    """


def colliding_crystal(_folder):
    """A lattice, which the ranks make between them."""
    lattice = '{ kind = "fcc", cells = [6, 6, 7], density = 0.8442 }'
    return ARGON % 1 + f"system = {{ lattice = {lattice}, temperature = 3 }}\nstage = [{{ steps = 40, dt = 0.004 }}]"


def colliding_chains(folder):
    """Cores under bonded forces, with a bath and then without."""
    stages = """
        type = [{ name = "1", diameter = 1.45 }]
        stage = [
            { steps = 20, dt = 0.005, thermostat = { kind = "langevin", temperature = 2, friction = 1 } },
            { steps = 20, dt = 0.005 },
            { steps = 20, dt = 0.005, thermostat = { kind = "rescale", temperature = 2, time = 0.1 } },
        ]
    """
    return long_chains(folder).replace("stage = [{ steps = 100, dt = 0.005 }]", stages)


def falling_disks(_folder):
    """Inelastic, in two dimensions, with a wall, and with no pair force."""
    return """
        units = "reduced"
        seed = 2
        type = [{ name = "A", mass = 1, diameter = 1 }]
        collisions.restitution = 0.8
        field.gravity = [0, -2]
        wall = [{ kind = "hard", face = "y-" }]
        stage = [{ steps = 40, dt = 0.01 }]
        [system]
        dimensions = 2
        periodic = [true, false]
        temperature = 2
        lattice = { kind = "hexagonal", cells = [20, 10], packing = 0.6 }
    """


def flying_droplet(folder):
    """It crosses its box twice, and is too small to have atoms for every rank."""
    positions = np.array(list(itertools.product(range(3), repeat=3))) * 1.1
    velocities = np.random.default_rng(2).normal([70, 50, -60], 0.2, positions.shape)
    write_xyz(folder / "start.xyz", 12 * np.eye(3), positions, velocities)
    return ARGON % 0 + 'system.file = "start.xyz"\nstage = [{ steps = 100, dt = 0.004 }]'


def imploding_cloud(folder):
    """Its cores crowd towards the middle, where they meet across the borders between the ranks."""
    dice = np.random.default_rng(3)
    positions = 3.0 * np.indices((12, 12, 12)).reshape(3, -1).T + dice.uniform(-0.1, 0.1, (12**3, 3))
    write_xyz(
        folder / "start.xyz", 36 * np.eye(3), positions, 1.5 * (16.5 - positions) + dice.normal(0, 0.3, (12**3, 3))
    )
    return ARGON % 1 + 'system.file = "start.xyz"\nstage = [{ steps = 100, dt = 0.004 }]'


def ions_in_vacuum(folder):
    """With no cutoff, every rank sees all atoms."""
    grid = np.indices((4, 4, 4)).reshape(3, -1).T
    rows = (f"{'AB'[sum(place) % 2]} {' '.join(map(str, 1.1 * place))}" for place in grid)
    (folder / "start.xyz").write_text("\n".join(["64", "", *rows]))
    return """
        units = "reduced"
        seed = 2
        system = { file = "start.xyz", temperature = 0.1 }
        forces.coulomb = "plain"
        type = [
            { name = "A", mass = 1, sigma = 1, epsilon = 1, charge = 1 },
            { name = "B", mass = 1, sigma = 1, epsilon = 1, charge = -1 },
        ]
        stage = [{ steps = 100, dt = 0.002 }]
    """


def long_chains(folder):
    """Rings round the box, whose angles reach far beyond the cutoff."""
    side, spacing = 10, 1.6
    sites = list(itertools.product(range(side), repeat=3))

    def along(index, steps):
        return index - index % side + (index + steps) % side + 1

    atoms = [
        f"{k + 1} {k // side + 1} 1 {x * spacing} {y * spacing} {z * spacing}" for k, (x, y, z) in enumerate(sites)
    ]
    bonds = [f"{k + 1} 1 {k + 1} {along(k, 1)}" for k in range(len(sites))]
    angles = [f"{k + 1} 1 {k + 1} {along(k, 1)} {along(k, 2)}" for k in range(len(sites))]
    counts = [f"{len(sites)} {name}s\n1 {name} types" for name in ("atom", "bond", "angle")]
    box = [f"0 {side * spacing} {axis}lo {axis}hi" for axis in "xyz"]
    sections = ["\nMasses\n\n1 1", "\nAtoms # molecular\n", *atoms, "\nBonds\n", *bonds, "\nAngles\n", *angles]
    (folder / "chains.data").write_text("\n".join(["chains\n", *counts, *box, *sections]) + "\n")
    (folder / "in.chains").write_text("""
        units lj
        atom_style molecular
        read_data chains.data
        pair_style lj/cut 1.12
        pair_coeff 1 1 1 1
        bond_style harmonic
        bond_coeff 1 50 1.6
        angle_style cosine
        angle_coeff 1 2
    """)
    return """
        units = "reduced"
        seed = 2
        system = { file = "in.chains", temperature = 2 }
        stage = [{ steps = 100, dt = 0.005 }]
    """


def solvated_peptide(folder):
    """Bonded terms, PME, constraints and virtual sites, under a thermostat and a barostat."""
    forces = openmm_files.charmm_forces(openmm_files.PME)
    (folder / "system.xml").write_text(openmm_files.system(forces, box=0.85 * np.eye(3)))
    (folder / "start.pdb").write_text(small_mixture.pdb())
    return """
        units = "md"
        seed = 2
        system = { file = "system.xml", coordinates = "start.pdb", replicate = [3, 3, 4], temperature = 300 }
        [[stage]]
        steps = 100
        dt = 0.001
        thermostat = { kind = "rescale", temperature = 300, time = 0.1 }
        barostat = { pressure = 1, every = 20 }
    """


def falling_peptide(folder):
    """The same in a long box. Its atoms cross whole ghost layers, so the ranks must fetch their topology on the way."""
    system = solvated_peptide(folder).split("[[stage]]")[0].replace("[3, 3, 4]", "[3, 3, 10]")
    return system + "field.gravity = [0, 0, 1000]\nstage = [{ steps = 70, dt = 0.001, remove_drift_every = 0 }]"


def minimised_water(_folder):
    return """
        units = "md"
        seed = 2
        system = { water = { model = "tip3p", molecules = 125 }, temperature = 300 }
        forces = { cutoff = 0.6, coulomb = "pme" }
        analysis = { rdf = { every = 10, range = 0.5 }, msd = { every = 10 }, pressure_tensor = true }
        stage = [{ minimize = { max_force = 10, max_iterations = 10 } }, { steps = 50, dt = 0.001 }]
    """
