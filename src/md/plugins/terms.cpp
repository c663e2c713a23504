#include "md/plugins/terms.hpp"

#include <map>
#include <string_view>

namespace quadrel::md {

std::unique_ptr<ForceTerm> make_plugin_term(const PluginForce& force, const System& system,
                                            const IndexedAtoms& indexed) {
#define QUADREL_MAKER(name) {#name, name::make_term},
    const std::map<std::string_view, MakePluginTerm*> makers{QUADREL_FOR_EACH_PLUGIN(QUADREL_MAKER)};
    return makers.at(force.name())(force, system, indexed);
}

}  // namespace quadrel::md
