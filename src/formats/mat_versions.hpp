// The readers behind MatFile, and what they share.
#pragma once

#include "base/place.hpp"
#include "formats/mat.hpp"

namespace quadrel {

std::vector<MatFile::Entry> list_version_5(const std::filesystem::path& path);
std::vector<MatFile::Entry> list_version_73(const std::filesystem::path& path);

/// A numeric entry, with MATLAB's axes the other way round.
Array read_version_5(const std::filesystem::path& path, const std::string& wanted);

/// Throws InputError if a file of version 5 has a length or a size that does not fit, too deep a nesting, or a wrong
/// checksum. matio checks none of these.
void check_version_5(const std::filesystem::path& path);

/// The name of item `item`, counted from 0, of a cell array; or with a `field`, of that field in a struct of so many
/// `items`.
std::string name_inside(const std::string& name, std::size_t item, double items, const char* field);

/// Throws InputError past the limits on the depth of nesting, and on the number of items or entries.
void check_mat_nesting(const Place& file, const std::string& name, int depth, double items);

}  // namespace quadrel
