#include "device/catalogue.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "device/back_ends.hpp"
#include "quadrel/error.hpp"

namespace quadrel::device {
namespace {

struct BackEnd {
    std::string name;
    std::vector<Listing> (*list)();
    std::shared_ptr<Device> (*open)(std::size_t index, int threads);
};

/// In the order that "auto" prefers them.
std::array<BackEnd, 2> gpu_back_ends() {
    const auto open_opencl = [](std::size_t index, int /*threads*/) { return opencl::open(index); };
    return {BackEnd{"cuda", cuda::list, cuda::open}, BackEnd{"opencl", opencl::list, open_opencl}};
}

std::vector<Listing> listings_of(const BackEnd& back_end) {
    try {
        return back_end.list();
    } catch (const Error& error) {
        return {{back_end.name, false, false, error.what()}};
    }
}

/// A usable GPU, or else a usable device, or else any. The ranks of a machine take those of equal merit in turn.
std::size_t preferred(const std::vector<Listing>& listings, int local_rank) {
    const auto merit = [](const Listing& listing) { return std::tuple(listing.usable, listing.is_gpu); };
    std::vector<std::size_t> best;
    for (std::size_t index = 0; index < listings.size(); ++index) {
        if (merit(listings[index]) == merit(std::ranges::max(listings, {}, merit))) best.push_back(index);
    }
    return best[local_rank % best.size()];
}

Opened open_automatically(int threads, int local_rank) {
    std::vector<std::string> obstacles;
    for (const BackEnd& back_end : gpu_back_ends()) {
        const std::vector<Listing> listings = listings_of(back_end);
        const std::size_t index = preferred(listings, local_rank);
        const Listing& best = listings[index];
        try {
            if (!best.usable) throw InputError(best.detail);
            if (!best.is_gpu) throw InputError("only a CPU driver");
            return {back_end.open(index, threads), "the first usable GPU"};
        } catch (const Error& error) {
            obstacles.push_back(fmt::format("{}: {}", back_end.name, error.what()));
        }
    }
    return {cpu::open(threads), fmt::format("no usable GPU ({})", fmt::join(obstacles, "; "))};
}

std::shared_ptr<Device> open_named(const BackEnd& back_end, const std::string& name, int threads, int local_rank) {
    const std::vector<Listing> listings = listings_of(back_end);
    const bool any_will_do = name == back_end.name || listings.front().name == back_end.name;
    const std::size_t index = any_will_do ? preferred(listings, local_rank)
                                          : std::ranges::find(listings, name, &Listing::name) - listings.begin();
    if (index == listings.size()) {
        throw InputError(fmt::format("device {} does not exist: the last one is {}", name, listings.back().name));
    }
    if (!listings[index].usable) {
        throw InputError(fmt::format("device {} cannot be used: {}", name, listings[index].detail));
    }
    return back_end.open(index, threads);
}

}  // namespace

std::vector<Listing> list_devices() {
    std::vector<Listing> all;
    for (const BackEnd& back_end : gpu_back_ends()) std::ranges::move(listings_of(back_end), std::back_inserter(all));
    all.push_back({"cpu", true, false, cpu::open(omp_get_max_threads())->description()});
    return all;
}

Opened open(const std::string& name, int threads, int local_rank) {
    if (threads == 0) threads = omp_get_max_threads();
    if (name == "auto") return open_automatically(threads, local_rank);
    if (name == "cpu") return {cpu::open(threads), ""};
    for (const BackEnd& back_end : gpu_back_ends()) {
        if (name == back_end.name || name.starts_with(back_end.name + ':'))
            return {open_named(back_end, name, threads, local_rank), ""};
    }
    throw InputError(
        fmt::format("unknown device \"{}\": the choices are auto, cuda[:N], opencl[:N], cpu and reference", name));
}

}  // namespace quadrel::device
