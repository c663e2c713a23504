#include "md/plugins/readers.hpp"

#include <array>

namespace quadrel::md {

std::span<const PluginReader> plugin_readers() {
#define QUADREL_READER(name) PluginReader{#name, "[" #name "]", name::keys, name::read},
    static const std::array readers{QUADREL_FOR_EACH_PLUGIN(QUADREL_READER)};
    return readers;
}

}  // namespace quadrel::md
