#include "md/plugins/terms.hpp"

#include <map>
#include <string_view>

namespace quadrel::md {

std::unique_ptr<ForceTerm> make_plugin_term(const PluginForce& force, const System& system,
                                            const IndexedAtoms& indexed) {
#define QUADREL_MAKER(name) {#name, name::make_term},
    const std::map<std::string_view, MakePluginTerm*> makers{QUADREL_FOR_EACH_PLUGIN(QUADREL_MAKER)};
    std::unique_ptr<ForceTerm> term = makers.at(force.name())(force, system, indexed);
    QUADREL_ASSERT(term->walks_pairs() == (force.pair_range() > 0));
    return term;
}

}  // namespace quadrel::md
