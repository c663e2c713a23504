#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text_file.hpp"
#include "md/io/lammps/variables.hpp"

namespace quadrel::md {

/// The commands of a LAMMPS input, one by one. Deals with comments, continued lines and quotes. It carries out
/// `variable` and `suffix` itself, which are what outlasts a `clear`, and those that choose the next command:
/// `include`, `if`, `label`, `jump` and `next`.
class LammpsScript {
public:
    LammpsScript(const std::filesystem::path& path, std::span<const Stated<GivenVariable>> given);

    /// False after the last command.
    bool next();

    /// In lower case.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Place& place() const { return place_; }

    /// The words after the name, with variables replaced. They last until the next call.
    std::span<const std::string_view> arguments();

    /// The same, for a command of which only some words matter. A variable that Quadrel cannot evaluate, such as a
    /// measured temperature or one from LAMMPS's command line, stays in its word.
    std::span<const std::string_view> lenient_arguments();

    /// For one of the `lenient_arguments` that matters. Throws InputError, with the cause, if a variable has stayed.
    void require_known(std::string_view word) const;

    /// One of the `lenient_arguments` as a number, which may be v_name. None unless it is a known constant.
    [[nodiscard]] std::optional<double> number(std::string_view word) const;

    /// The same for a count of steps: a whole number, zero or positive.
    [[nodiscard]] std::optional<std::int64_t> count(std::string_view word) const;

    LammpsVariables& variables() { return variables_; }

    /// What the command `suffix` adds to the names of styles, such as "/omp"; or nothing.
    [[nodiscard]] std::string suffix() const { return uses_suffix_ ? suffix_ : ""; }

    /// A file that the command names. LAMMPS looks from the folder it runs in, which is taken to be the input's.
    [[nodiscard]] std::filesystem::path find_file(std::string_view name) const;

    /// The same for the file of a potential, which may also be in the folder that LAMMPS_POTENTIALS names. It is added
    /// to `files`.
    std::filesystem::path take_potential(std::string_view name);

    /// The input, all that it has included, and its potentials.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

private:
    bool read_command();
    std::span<const std::string_view> split(std::string text);
    void define_variable();
    void include();
    void branch();
    void jump();
    void advance_variables();
    const std::filesystem::path& note_file(std::filesystem::path path);
    void set_suffix();

    std::vector<std::filesystem::path> files_;
    std::vector<std::unique_ptr<TextFile>> open_files_;  ///< the innermost last
    LammpsVariables variables_;
    std::int64_t commands_ = 0;        ///< so far, blank lines included
    std::deque<std::string> pending_;  ///< the commands that an `if` has chosen, which come before the next line
    std::optional<Stated<std::string>> sought_label_;  ///< of a `jump`; the commands up to it are passed over
    bool skips_jump_ = false;                          ///< since a `next` has used up its variable
    std::string suffix_;
    bool uses_suffix_ = false;

    std::string command_;
    std::string name_;
    Place place_;
    std::string split_text_;
    Words words_;
};

}  // namespace quadrel::md
