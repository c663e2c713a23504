#pragma once

#include <string>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {

/// One term of the potential energy, under the name that users see.
struct Term {
    std::string name;
    double energy = 0;
};

// Whether the potential energy has a term for Lennard-Jones walls, and one for gravity or an electric field.
bool has_wall_energy(const System& system);
bool has_field_energy(const System& system);

/// The bonded energy terms for which the topology has any interaction.
std::vector<Term> bonded_terms(const Topology& topology, const BondedEnergies& energies);

/// Turns an engine's `Measurement` into the potential energy and the virial that are reported. It adds what the engine
/// leaves out: the tail (dispersion) correction, scaled to the box's present volume, and a reaction field's self
/// energy.
class EnergyTerms {
public:
    /// `system` must outlive this.
    explicit EnergyTerms(const System& system)
        : system_(system),
          bonded_(bonded_terms(system.topology, {})),
          tail_at_start_(tail_correction(system)),
          self_energy_(reaction_self_energy(system)) {}

    /// The terms that apply to the system. Their names and order do not depend on the sums.
    [[nodiscard]] std::vector<Term> list(const Measurement& sums, const Box& box) const;

    [[nodiscard]] double total(const Measurement& sums, const Box& box) const;

    /// The virial of the forces and the tail correction, with each constraint group as one particle at its centre of
    /// mass. An element of its diagonal is -dU / d ln s, where `Engine::scale_box` scales that axis by s.
    [[nodiscard]] Mat3 virial_of_centres(const Measurement& sums, const Box& box) const;

private:
    [[nodiscard]] TailCorrection tail_in(const Box& box) const;

    const System& system_;
    std::vector<Term> bonded_;  ///< those that the system has, with no energies
    TailCorrection tail_at_start_;
    double self_energy_;
};

}  // namespace quadrel::md
