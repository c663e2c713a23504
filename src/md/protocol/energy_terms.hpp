#pragma once

#include <string>
#include <vector>

#include "md/model/engine.hpp"
#include "md/physics/integrate/thermodynamics.hpp"

namespace quadrel::md {

struct Term {
    std::string name;
    double energy = 0;
};

// Whether these terms of the potential energy apply.
bool has_wall_energy(const System& system);
bool has_field_energy(const System& system);

/// The terms that the system's topology has, by the names that users see.
std::vector<Term> bonded_terms(const Topology& topology, const BondedEnergies& energies);

/// Adds to an engine's sums what the engine leaves out: the tail correction, for the volume that the box has then.
class EnergyTerms {
public:
    /// `system` must outlive this.
    explicit EnergyTerms(const System& system) : system_(system), tail_at_start_(tail_correction(system)) {}

    /// The terms that apply to the system. Their names and order do not depend on the sums.
    [[nodiscard]] std::vector<Term> list(const Measurement& sums, const Box& box) const;

    [[nodiscard]] double total(const Measurement& sums, const Box& box) const;

    /// The virial of the forces and the tail, with each cluster of constraints as one particle. An element of its
    /// diagonal is -dU / d ln s, where `Engine::box_scale` scales that axis by s.
    [[nodiscard]] Mat3 virial_of_centres(const Measurement& sums, const Box& box) const;

private:
    [[nodiscard]] TailCorrection tail_in(const Box& box) const;

    const System& system_;
    TailCorrection tail_at_start_;
};

}  // namespace quadrel::md
