#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/catalogue.hpp"

namespace quadrel::device::testing {

/// Tests run on every device that is present.
inline std::vector<std::string> usable_devices() {
    std::vector<std::string> names;
    for (const Listing& listing : list_devices()) {
        if (listing.usable) names.push_back(listing.name);
    }
    return names;
}

/// Opened once for a test program, since a GPU takes longer to open than most tests to run. It is never closed, as its
/// driver may be gone by then.
inline std::shared_ptr<Device> shared_device(const std::string& name) {
    static auto& opened = *new std::map<std::string, std::shared_ptr<Device>>;
    std::shared_ptr<Device>& device = opened[name];
    if (!device) device = open(name).device;
    return device;
}

/// A device's name as part of a test's.
inline std::string label(std::string name) {
    std::erase(name, ':');
    return name;
}

}  // namespace quadrel::device::testing
