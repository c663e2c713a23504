// How plugin forces become force terms of the device engine.
#pragma once

#include <memory>

#include "md/engine/forces/term/force_term.hpp"
#include "md/plugins/list.hpp"

namespace quadrel::md {

/// `indexed` must outlive the term; `force` and `system` need not.
using MakePluginTerm = std::unique_ptr<ForceTerm>(const PluginForce& force, const System& system,
                                                  const IndexedAtoms& indexed);

/// Calls the `make_term` of the force's folder.
MakePluginTerm make_plugin_term;

// What each folder's term.cpp defines, in a namespace of the folder's name.
#define QUADREL_DECLARE_TERM(name) \
    namespace name {               \
    MakePluginTerm make_term;      \
    }
QUADREL_FOR_EACH_PLUGIN(QUADREL_DECLARE_TERM)

}  // namespace quadrel::md
