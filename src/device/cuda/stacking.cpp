#include "device/cuda/stacking.hpp"

#include <algorithm>

#include "base/assertion.hpp"
#include "device/batch/argument_table.hpp"
#include "kernel/cuda_stacking.h"

namespace quadrel::device::cuda {
namespace {

std::vector<std::byte> bytes_of_address(const void* address) {
    const auto bytes = std::as_bytes(std::span(&address, 1));
    return {bytes.begin(), bytes.end()};
}

bool is_shared(const std::vector<std::byte>& argument) {
    return argument.size() > longest_own_argument;
}

}  // namespace

Launch stack_layers(std::span<const Layer> layers, ArgumentTable& table) {
    const Launch& model = *layers.front().launch;
    Launch stacked;
    stacked.function = model.function;
    stacked.name = model.name;
    stacked.shape = model.shape;
    stacked.shape.layers = layers.size();

    std::vector<std::byte> rows;
    const auto append = [&](const std::vector<std::byte>& argument) {
        rows.resize(stacking::aligned_for(rows.size(), argument.size()));
        rows.insert(rows.end(), argument.begin(), argument.end());
    };
    for (const auto& [launch, gate] : layers) {
        append(bytes_of_address(gate));
        for (const std::vector<std::byte>& argument : launch->arguments) {
            if (!is_shared(argument)) append(argument);
        }
        stacked.shape.local_bytes = std::max(stacked.shape.local_bytes, launch->shape.local_bytes);
    }

    QUADREL_ASSERT(std::ranges::count_if(model.arguments, is_shared) <= 1);
    const auto shared = std::ranges::find_if(model.arguments, is_shared);
    stacked.arguments = {bytes_of_address(nullptr), bytes_of_address(table.add(rows)),
                         shared != model.arguments.end() ? *shared : std::vector<std::byte>(sizeof(int))};
    return stacked;
}

}  // namespace quadrel::device::cuda
