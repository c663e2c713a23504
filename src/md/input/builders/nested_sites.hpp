#pragma once

#include "md/io/common/structure.hpp"

namespace quadrel::md {

/// A file may build a virtual site on other sites. If those are weighted means of their own parents, this puts their
/// parents in their place. Throws InputError for any other such site, or for sites that are built on each other.
void build_sites_on_atoms(Structure& structure, const Place& file);

}  // namespace quadrel::md
