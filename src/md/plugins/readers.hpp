// How a run file's tables become plugin forces.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/setting.hpp"
#include "md/model/system.hpp"
#include "md/plugins/list.hpp"

namespace quadrel::md {

/// Makes the force of its table in a run file. `system` has its atoms, box and force field, and `positions`
/// are those at the start. Throws InputError, through
/// the table, for values or a system that the force does not take.
using ReadPlugin = std::shared_ptr<const PluginForce>(const Setting& table, const System& system,
                                                      std::span<const Vec3> positions);

struct PluginReader {
    std::string_view name;
    std::string_view title;  ///< the table as a user writes it
    std::string_view keys;   ///< of the table, with spaces between
    ReadPlugin* read;
};

std::span<const PluginReader> plugin_readers();

/// The names of all plugins as one string literal, with a space before each.
#define QUADREL_PLUGIN_NAME(name) " " #name
#define QUADREL_PLUGIN_NAMES QUADREL_FOR_EACH_PLUGIN(QUADREL_PLUGIN_NAME)

// What each folder's force.cpp defines, in a namespace of the folder's name.
#define QUADREL_DECLARE_READER(name)    \
    namespace name {                    \
    extern const std::string_view keys; \
    ReadPlugin read;                    \
    }
QUADREL_FOR_EACH_PLUGIN(QUADREL_DECLARE_READER)

}  // namespace quadrel::md
