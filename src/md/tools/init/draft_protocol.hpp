#pragma once

#include <functional>
#include <optional>
#include <string>

#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// The usual protocol for a protein, a nucleic acid or a membrane in a solvent: minimise, heat under restraints, settle
/// the density, release the restraints, and run production, saving the solute.
class BiomoleculeProtocol {
public:
    /// In kelvin. The first velocities are drawn at this temperature, and heating starts from it.
    static constexpr double cold = 50;

    /// None if the input is no such system, or says itself how it is to be run.
    static std::optional<BiomoleculeProtocol> for_input(const DraftInput& input);

    [[nodiscard]] bool has_membrane() const { return has_membrane_; }

    /// `add_barostat` adds that key to the stage that is being written.
    void write_stages(double dt, const std::function<void()>& add_barostat, DraftText& text) const;

    /// The tables [output] and [analysis].
    void write_output(DraftText& text) const;

private:
    explicit BiomoleculeProtocol(const DraftInput& input) : input_(&input) {}

    /// The key `restraints`, with every restraint at this stiffness.
    void add_stiffnesses(std::string_view stiffness, std::string_view comment, DraftText& text) const;

    const DraftInput* input_;
    std::string polymers_;  ///< a selection of the proteins and nucleic acids; empty if there are none
    bool has_backbone_ = false;
    bool has_membrane_ = false;
    bool has_phosphates_ = false;  ///< of lipids
};

}  // namespace quadrel::md
