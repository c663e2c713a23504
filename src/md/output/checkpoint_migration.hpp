// All that the program knows of the checkpoint formats before the present one.
#pragma once

#include <cstdint>
#include <string>

#include "base/output_file.hpp"
#include "formats/hdf5.hpp"
#include "md/model/held_snapshot.hpp"

namespace quadrel::md {

/// The fields of one file's mark, for a writer or a reader.
void mark_fields(auto& file, const std::string& group, auto& mark) {
    file.field(group + "/bytes", mark.bytes);
    file.field(group + "/last_bytes", mark.last_bytes);
}

/// Reads a checkpoint of any format as if it had the present one: it takes the present names, and finds the fields
/// under the names that the file's own format gave them.
class MigratingReader {
public:
    /// `file` must outlive this.
    MigratingReader(const hdf5::Reader& file, std::int64_t format_version) : file_(file), version_(format_version) {}

    template <class T>
    void field(const std::string& name, T& value) const {
        file_.field(stored_name(name), value);
    }

    [[nodiscard]] bool has_member(const std::string& name) const { return file_.has_member(stored_name(name)); }

    /// All datasets of the group `modules`.
    [[nodiscard]] ModuleStates module_states() const;

    /// The marks in the group `files`, by the names of their files.
    [[nodiscard]] std::map<std::string, FileMark> file_marks() const;

    [[nodiscard]] hdf5::Dataset dataset(const std::string& name, const hdf5::Layout& row) const {
        return file_.dataset(stored_name(name), row);
    }

    /// The names and widths of the datasets in a group of per-atom fields, without their numbers.
    [[nodiscard]] AtomArrays outlines(const std::string& group) const;

    /// The same with their numbers.
    [[nodiscard]] AtomArrays atom_arrays(const std::string& group) const;

private:
    [[nodiscard]] std::string stored_name(const std::string& name) const;

    const hdf5::Reader& file_;
    std::int64_t version_;
};

}  // namespace quadrel::md
