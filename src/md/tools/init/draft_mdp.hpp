#pragma once

#include <optional>
#include <string>
#include <vector>

#include "md/io/gromacs/mdp.hpp"
#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// The stages that do what a series of GROMACS's .mdp files does, one file after another.
class MdpSeries {
public:
    /// `input` must have `settings`, and outlive this.
    explicit MdpSeries(const DraftInput& input);
    MdpSeries(const MdpSeries&) = delete;
    MdpSeries& operator=(const MdpSeries&) = delete;
    ~MdpSeries() = default;

    [[nodiscard]] std::optional<std::int64_t> seed() const;

    /// The key of [system] that draws the velocities, if the first file with dynamics does.
    void write_velocities(DraftText& text) const;

    /// Also writes the restraints and the output. Throws one InputError with all that stages cannot do.
    void write_stages(DraftText& text);

private:
    struct File {
        gromacs::Mdp mdp;
        std::string name;  ///< of its stage
        bool minimizes = false;
        std::string restraints{};  ///< the name of its [[restraint]]; empty if it has none
    };

    [[nodiscard]] const File* first_with_dynamics() const;
    void compare_system(const File& file, const Structure& own, const Structure& last, DraftText& text);
    void write_restraints(DraftText& text);
    void write_dynamics(const File& file, DraftText& text) const;
    [[nodiscard]] std::string output_of(const File& file, DraftText& text) const;

    const DraftInput& input_;
    FaultList faults_;
    std::vector<File> files_;
};

}  // namespace quadrel::md
