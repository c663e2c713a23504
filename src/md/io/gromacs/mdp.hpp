#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "md/io/common/fault_list.hpp"

namespace quadrel::md::gromacs {

/// The settings of an .mdp file. As in GROMACS, letter case, - and _ do not matter, and an empty value is the default.
///
/// Nothing here throws for a faulty value. It goes into the list of faults, and the default stands in for it.
class Mdp {
public:
    /// One that leaves everything at its default.
    Mdp() = default;

    /// Refuses keys that GROMACS does not know, and those that turn on what Quadrel lacks. `faults` must outlive this.
    Mdp(const std::filesystem::path& path, FaultList& faults);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// The value as it stands, or else empty, at the place of the whole file.
    [[nodiscard]] Stated<std::string> stated(std::string_view key) const;

    [[nodiscard]] std::vector<double> reals(std::string_view key) const;
    [[nodiscard]] double real(std::string_view key, double usual) const;
    [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t usual) const;

    /// One of `choices`, as it is spelt there. The first is the default.
    [[nodiscard]] std::string choice(std::string_view key, std::string_view choices,
                                     std::string_view advice = {}) const;

    /// Adds the fault "key = value" and then `complaint`.
    void fail(std::string_view key, std::string_view complaint) const;
    void refuse(std::string_view key, std::string_view advice = {}) const;

private:
    void read_line(std::string_view line, const Place& place);

    std::filesystem::path path_;
    FaultList* faults_ = nullptr;
    std::map<std::string, Stated<std::string>> values_;  ///< by plain name
};

}  // namespace quadrel::md::gromacs
