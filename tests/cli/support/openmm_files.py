"""Writes the small mixture as OpenMM's XmlSerializer would."""

from xml.etree import ElementTree

import numpy as np
import small_mixture as mixture

NO_CUTOFF, CUTOFF_NON_PERIODIC, CUTOFF_PERIODIC, EWALD, PME, LJPME = range(6)


def element(tag, /, *children, **attributes):
    made = ElementTree.Element(tag, {key: str(value) for key, value in attributes.items()})
    made.extend(children)
    return made


def listing(tag, item, keys, rows):
    return element(tag, *(element(item, **dict(zip(keys.split(), row, strict=True))) for row in rows))


def force(kind, /, *children, version=2, **attributes):
    return element("Force", *children, forceGroup=0, name=kind, type=kind, version=version, **attributes)


def text(root):
    ElementTree.indent(root, "\t")
    return '<?xml version="1.0" ?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def box_vectors(box):
    return element(
        "PeriodicBoxVectors", *(element(tag, x=x, y=y, z=z) for tag, (x, y, z) in zip("ABC", box, strict=True))
    )


def harmonic_bonds(bonds):
    return force("HarmonicBondForce", listing("Bonds", "Bond", "p1 p2 k d", bonds), usesPeriodic=0)


def standard_bonded():
    torsions = [*mixture.TORSIONS, mixture.PERIODIC_IMPROPER]
    return [
        harmonic_bonds(mixture.BONDS),
        force("HarmonicAngleForce", listing("Angles", "Angle", "p1 p2 p3 k a", mixture.ANGLES)),
        force("PeriodicTorsionForce", listing("Torsions", "Torsion", "p1 p2 p3 p4 k periodicity phase", torsions)),
    ]


def custom(kind, energy, parameters, rows, **global_parameters):
    """`kind` is Bond, Angle, Torsion or External. A row has the atoms, and then the parameters."""
    item, atoms = {
        "Bond": ("Bond", "p1 p2"),
        "Angle": ("Angle", "p1 p2 p3"),
        "Torsion": ("Torsion", "p1 p2 p3 p4"),
        "External": ("Particle", "index"),
    }[kind]
    names = parameters.split()
    return force(
        f"Custom{kind}Force",
        listing(f"Per{item}Parameters", "Parameter", "name", [[name] for name in names]),
        listing("GlobalParameters", "Parameter", "name default", global_parameters.items()),
        element("EnergyParameterDerivatives"),
        listing(f"{item}s", item, atoms + "".join(f" param{n + 1}" for n in range(len(names))), rows),
        energy=energy,
        version=1 if kind == "External" else 3,
    )


def sigma_and_epsilon(table, i, j):
    repulsion, attraction = table[mixture.TYPES[i], mixture.TYPES[j]]
    return (repulsion / attraction) ** (1 / 6), attraction**2 / (4 * repulsion)


def nonbonded(forces=None, method=NO_CUTOFF, **settings):
    """For CHARMM it has only the charges."""
    forces = forces or mixture.ForceField()
    share = 0 if forces.is_charmm else 1
    exceptions = dict.fromkeys(mixture.EXCLUSIONS, (0, 1, 0))
    for (i, j), (of_coulomb, of_lj) in zip(mixture.PAIRS_14, forces.divisors_14, strict=True):
        sigma, epsilon = sigma_and_epsilon(forces.table_14, i, j)
        charges = mixture.CHARGES[i] * mixture.CHARGES[j]
        exceptions[min(i, j), max(i, j)] = charges / of_coulomb, sigma, share * epsilon / of_lj
    particles = zip(
        mixture.CHARGES, mixture.SIGMAS[mixture.TYPES], share * mixture.EPSILONS[mixture.TYPES], strict=True
    )
    defaults = {
        "cutoff": mixture.CUTOFF,
        "dispersionCorrection": 0,
        "ewaldTolerance": 5e-4,
        "rfDielectric": mixture.DIELECTRIC,
        "switchingDistance": -1,
        "useSwitchingFunction": 0,
    }
    return force(
        "NonbondedForce",
        *map(element, ["GlobalParameters", "ParticleOffsets", "ExceptionOffsets"]),
        listing("Particles", "Particle", "q sig eps", particles),
        listing("Exceptions", "Exception", "p1 p2 q sig eps", [pair + rest for pair, rest in exceptions.items()]),
        method=method,
        version=4,
        **(defaults | settings),
    )


def type_table(table, method=NO_CUTOFF, energy="acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;"):
    functions = [
        element(
            "Function",
            listing("Values", "Value", "v", values.reshape(-1, 1)),
            name=name,
            type="Discrete2DFunction",
            version=1,
            xsize=len(table),
            ysize=len(table),
        )
        for name, values in (("acoef", table[..., 0]), ("bcoef", table[..., 1]))
    ]
    return force(
        "CustomNonbondedForce",
        listing("PerParticleParameters", "Parameter", "name", [["type"]]),
        *map(element, ["GlobalParameters", "ComputedValues", "EnergyParameterDerivatives", "InteractionGroups"]),
        listing("Particles", "Particle", "param1", [[kind] for kind in mixture.TYPES]),
        listing("Exclusions", "Exclusion", "p1 p2", mixture.EXCLUSIONS),
        element("Functions", *functions),
        cutoff=mixture.CUTOFF,
        energy=energy,
        method=min(method, CUTOFF_PERIODIC),
        version=3,
    )


def correction_map():
    angles = np.linspace(0, 2 * np.pi, mixture.MAP_SIZE, endpoint=False)
    grid = listing("Map", "Energy", "e", mixture.map_energy(angles, angles[:, None]).reshape(-1, 1))
    grid.set("size", str(mixture.MAP_SIZE))
    row = (*mixture.MAP_ATOMS[:4], *mixture.MAP_ATOMS[1:], 0)
    torsions = listing("Torsions", "Torsion", "a1 a2 a3 a4 b1 b2 b3 b4 map", [row])
    return force("CMAPTorsionForce", element("Maps", grid), torsions)


def charmm_forces(method=NO_CUTOFF, improper="k*min(dtheta, 2*pi-dtheta)^2; dtheta = abs(theta-theta0); pi = 3.141593"):
    forces = mixture.charmm()
    pairs = [(i, j, *sigma_and_epsilon(forces.table_14, i, j)) for i, j in mixture.PAIRS_14]
    return [
        *standard_bonded(),
        harmonic_bonds(mixture.UREY_BRADLEYS),
        custom("Torsion", improper, "k theta0", [(*atoms, k / 2, centre) for *atoms, k, centre in mixture.IMPROPERS]),
        correction_map(),
        nonbonded(forces, method),
        type_table(forces.table, method),
        custom("Bond", "4*epsilon*((sigma/r)^12-(sigma/r)^6)", "sigma epsilon", pairs),
    ]


def site(kind, **attributes):
    return element(kind, **({"p1": 7, "p2": 8, "p3": 9} | attributes))


def system(forces=None, box=None, virtual_site=None, masses=mixture.MASSES):
    weight = mixture.SITE_WEIGHT
    if virtual_site is None:
        virtual_site = site("ThreeParticleAverageSite", w1=1 - 2 * weight, w2=weight, w3=weight)
    particles = listing("Particles", "Particle", "mass", [[mass] for mass in masses])
    particles[mixture.SITE].append(virtual_site)
    constraints = [(i, j, length) for i, j, _, length in mixture.HYDROGEN_BONDS]
    constraints += [(7, 8, mixture.OH), (7, 9, mixture.OH), (8, 9, mixture.HH)]
    parts = [
        box_vectors(2 * np.eye(3) if box is None else box),
        particles,
        listing("Constraints", "Constraint", "p1 p2 d", constraints),
        element("Forces", *(forces or [*standard_bonded(), nonbonded()])),
    ]
    return text(element("System", *parts, openmmVersion="8.1", type="System", version=1))


def state(positions, velocities, box):
    lists = listing("Positions", "Position", "x y z", positions), listing("Velocities", "Velocity", "x y z", velocities)
    return text(element("State", box_vectors(box), *lists, time=0, type="State", version=1))
