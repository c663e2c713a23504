#pragma once

#include <string>
#include <vector>

#include "md/io/gromacs/mdp.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// The thermostat, the annealing and the barostat of an .mdp, as a stage has them. What it cannot have goes into the
/// .mdp's list of faults.
class MdpCoupling {
public:
    /// Some steps through which the temperature goes in a straight line. Each becomes a stage.
    struct Leg {
        std::int64_t steps = 0;
        double from = 0;
        double to = 0;
    };

    /// `is_langevin` is for the integrator sd. `mdp` must outlive this.
    MdpCoupling(const gromacs::Mdp& mdp, bool is_langevin);

    [[nodiscard]] std::vector<Leg> legs(std::int64_t steps, double dt) const;

    void write(const Leg& leg, DraftText& text) const;

private:
    /// The values that all temperature groups have for a key, which gives so many for each.
    [[nodiscard]] std::vector<double> shared_by_groups(std::string_view key, std::size_t each) const;
    void read_barostat();

    const gromacs::Mdp& mdp_;
    std::string thermostat_;  ///< GROMACS's name for it, or "no"
    double time_ = 0;
    double temperature_ = 0;
    std::string barostat_;
    std::string barostat_keys_;
};

}  // namespace quadrel::md
