#pragma once

#include "md/tools/init/draft_input.hpp"
#include "md/tools/init/draft_text.hpp"

namespace quadrel::md {

/// Writes [forces] for an input that states no cutoff of its own, and a [[type]] for each species that lacks a mass or
/// a Lennard-Jones force.
void draft_forces(DraftInput& input, DraftText& text);

}  // namespace quadrel::md
