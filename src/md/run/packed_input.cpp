#include "md/run/packed_input.hpp"

#include <malloc.h>
#include <zlib.h>

#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

namespace quadrel::md {
namespace {

using Bytes = std::vector<Bytef>;

// With bytes that never leave the process, zlib can fail only for want of memory.

Bytes deflated(std::span<const Bytef> bytes) {
    uLongf size = compressBound(bytes.size());
    const auto room = std::make_unique_for_overwrite<Bytef[]>(size);  // of which only what is used becomes resident
    if (compress2(room.get(), &size, bytes.data(), bytes.size(), Z_BEST_SPEED) != Z_OK) throw std::bad_alloc();
    return {room.get(), room.get() + size};
}

void inflate_into(std::span<Bytef> bytes, const Bytes& packed) {
    uLongf size = bytes.size();
    if (uncompress(bytes.data(), &size, packed.data(), packed.size()) != Z_OK) throw std::bad_alloc();
}

template <class Item>
std::span<Bytef> memory_of(std::vector<Item>& list) {
    static_assert(std::is_trivially_copyable_v<Item>);
    return {reinterpret_cast<Bytef*>(list.data()), list.size() * sizeof(Item)};
}

// These stop compiling if a label gets another member, which would otherwise be lost.

auto members_of(AtomLabel& label) {
    auto& [name, residue, atomic_number] = label;
    return std::tie(name, residue, atomic_number);
}

auto members_of(Residue& label) {
    auto& [name, number, chain, segment] = label;
    return std::tie(name, number, chain, segment);
}

void put_member(Bytes& bytes, std::integral auto number) {
    const auto* first = reinterpret_cast<const Bytef*>(&number);
    bytes.insert(bytes.end(), first, first + sizeof number);
}

void put_member(Bytes& bytes, const std::string& text) {
    put_member(bytes, text.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
}

void take_member(const Bytef*& next, std::integral auto& number) {
    std::memcpy(&number, next, sizeof number);
    next += sizeof number;
}

void take_member(const Bytef*& next, std::string& text) {
    std::size_t size = 0;
    take_member(next, size);
    text.assign(reinterpret_cast<const char*>(next), size);
    next += size;
}

}  // namespace

/// Each item is stored as its difference from the one before. Ids rise along a list, so it is the differences that
/// repeat.
template <class Item>
void PackedInput::pack_numbers(std::vector<Item>& list) {
    if (list.empty()) return;
    std::vector<Item> taken = std::exchange(list, {});
    const std::span<Bytef> differences = memory_of(taken);
    for (std::size_t k = differences.size() - 1; k >= sizeof(Item); --k)
        differences[k] -= differences[k - sizeof(Item)];
    unpackers_.emplace_back([&list, count = taken.size(), packed = deflated(differences)] {
        list.resize(count);
        const std::span<Bytef> bytes = memory_of(list);
        inflate_into(bytes, packed);
        for (std::size_t k = sizeof(Item); k < bytes.size(); ++k) bytes[k] += bytes[k - sizeof(Item)];
    });
}

template <class Label>
void PackedInput::pack_labels(std::vector<Label>& list) {
    if (list.empty()) return;
    std::vector<Label> taken = std::exchange(list, {});
    Bytes all;
    for (Label& label : taken)
        std::apply([&](auto&... members) { (put_member(all, members), ...); }, members_of(label));
    unpackers_.emplace_back([&list, count = taken.size(), size = all.size(), packed = deflated(all)] {
        Bytes bytes(size);
        inflate_into(bytes, packed);
        const Bytef* next = bytes.data();
        list.resize(count);
        for (Label& label : list)
            std::apply([&](auto&... members) { (take_member(next, members), ...); }, members_of(label));
    });
}

PackedInput::PackedInput(System& system) {
    Topology& topology = system.topology;
    Topology::for_each_list(topology, [&]<class Item>(std::vector<Item>& list) {
        // `System::frozen_count` and `System::conserves_momentum` go by these two, and may be asked at any time.
        if constexpr (!std::is_same_v<Item, VirtualSite> && !std::is_same_v<Item, Restraint>) pack_numbers(list);
    });
    pack_numbers(topology.exclusions);
    pack_numbers(topology.non_periodic_exclusions);
    pack_numbers(topology.laps);
    pack_labels(system.labels.atoms);
    pack_labels(system.labels.residues);
    malloc_trim(0);  // or the allocator would keep what this has freed, and the small blocks of reading the input
}

void PackedInput::unpack() {
    for (const std::function<void()>& unpack_list : std::exchange(unpackers_, {})) unpack_list();
}

}  // namespace quadrel::md
