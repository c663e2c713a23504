// Typed collective operations on values and arrays, built on a Communicator. All ranks must call them together.
#pragma once

#include <algorithm>
#include <map>
#include <ranges>
#include <vector>

#include "base/assertion.hpp"
#include "comm/communicator.hpp"

namespace quadrel::comm {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// Gives every rank the value of the first rank.
template <Plain T>
void broadcast(Communicator& communicator, T& value) {
    communicator.broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)));
}

/// Gives every rank the vector or string of the first rank, whatever its size.
template <std::ranges::contiguous_range T>
requires(!Plain<T>) void broadcast(Communicator& communicator, T& values) {
    std::size_t size = values.size();
    broadcast(communicator, size);
    values.resize(size);
    communicator.broadcast_bytes(std::as_writable_bytes(std::span(values)));
}

/// Gives every rank the map of the first rank.
template <class Key, class Value>
void broadcast(Communicator& communicator, std::map<Key, Value>& map) {
    std::size_t size = map.size();
    broadcast(communicator, size);
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    entries.resize(size);
    for (auto& [key, value] : entries) {
        broadcast(communicator, key);
        broadcast(communicator, value);
    }
    map = {entries.begin(), entries.end()};
}

inline std::int64_t least(Communicator& communicator, std::int64_t value) {
    communicator.allreduce_min({&value, 1});
    return value;
}

inline std::int64_t sum(Communicator& communicator, std::int64_t value) {
    communicator.allreduce_sum(std::span(&value, 1));
    return value;
}

/// An allreduce that sums a struct over all ranks, member by member. The struct must have nothing but doubles.
template <Plain T>
T sum_of_doubles(Communicator& communicator, T value) {
    communicator.allreduce_sum(std::span(reinterpret_cast<double*>(&value), reinterpret_cast<double*>(&value + 1)));
    return value;
}

/// An all-to-all of arrays, like MPI_Alltoallv: takes an array for each rank, and returns the array that each rank had
/// for this one.
template <Plain T>
std::vector<std::vector<T>> trade(Communicator& communicator, std::vector<std::vector<T>> given) {
    QUADREL_ASSERT(std::ssize(given) == communicator.size());
    std::vector<std::uint64_t> counts(given.size());
    std::ranges::transform(given, counts.begin(), std::ranges::size);
    counts = communicator.alltoall_counts(std::move(counts));

    std::vector<std::vector<T>> taken(given.size());
    std::vector<Message> sends;
    std::vector<Message> receives;
    for (int peer = 0; peer < communicator.size(); ++peer) {
        if (peer == communicator.rank()) continue;
        taken[peer].resize(counts[peer]);
        sends.push_back({peer, given[peer].data(), given[peer].size() * sizeof(T)});
        receives.push_back({peer, taken[peer].data(), taken[peer].size() * sizeof(T)});
    }
    communicator.wait(communicator.start(sends, receives));
    taken[communicator.rank()] = std::move(given[communicator.rank()]);
    return taken;
}

/// An allgather: returns every rank's value, in the ranks' order.
template <Plain T>
std::vector<T> from_all(Communicator& communicator, const T& value) {
    std::vector<T> values;
    for (const auto& each : trade(communicator, std::vector(communicator.size(), std::vector{value})))
        values.push_back(each.front());
    return values;
}

/// The first rank gets the arrays of all ranks, joined in the ranks' order. The other ranks get an empty array.
template <Plain T>
std::vector<T> gather(Communicator& communicator, std::vector<T> share) {
    std::vector<std::vector<T>> given(communicator.size());
    given.front() = std::move(share);
    std::vector<T> whole;
    for (const auto& each : trade(communicator, std::move(given))) whole.insert(whole.end(), each.begin(), each.end());
    return whole;
}

template <class T>
std::vector<T> cut_out(const std::vector<T>& whole, Share share) {
    return {whole.begin() + share.first, whole.begin() + share.end};
}

/// Each rank gets its share of the first rank's array, which has `width` elements for each item.
template <Plain T>
std::vector<T> scatter(Communicator& communicator, const std::vector<T>& whole, std::size_t width = 1) {
    std::vector<std::vector<T>> given(communicator.size());
    for (int peer = 0; communicator.is_first() && peer < communicator.size(); ++peer) {
        const Share share = communicator.share_of(whole.size() / width, peer);
        given[peer] = cut_out(whole, {width * share.first, width * share.end});
    }
    return std::move(trade(communicator, std::move(given)).front());
}

/// Reads from an array of `items` elements that is distributed as Communicator::share_of says; `share` is this rank's
/// part. Returns the elements at `indices`, from whichever ranks hold them.
template <Plain T>
std::vector<T> fetch(Communicator& communicator, const std::vector<T>& share, std::size_t items,
                     const std::vector<std::uint32_t>& indices) {
    std::vector<std::vector<std::uint32_t>> questions(communicator.size());
    for (const std::uint32_t index : indices) questions[communicator.holder_of(index, items)].push_back(index);
    questions = trade(communicator, std::move(questions));

    const std::size_t first = communicator.share_of(items).first;
    std::vector<std::vector<T>> answers(communicator.size());
    for (int peer = 0; peer < communicator.size(); ++peer) {
        for (const std::uint32_t index : questions[peer]) answers[peer].push_back(share[index - first]);
    }
    answers = trade(communicator, std::move(answers));

    std::vector<T> values;
    values.reserve(indices.size());
    std::vector<std::size_t> taken(communicator.size());
    for (const std::uint32_t index : indices) {
        const int peer = communicator.holder_of(index, items);
        values.push_back(answers[peer][taken[peer]++]);
    }
    return values;
}

/// Writes a distributed array of `items` elements, as the reverse of `fetch`. Each rank gives `values` for its
/// `indices`, and between them the ranks have a value for every index. Returns this rank's share of the array.
template <Plain T>
std::vector<T> deposit(Communicator& communicator, const std::vector<T>& values, std::size_t items,
                       const std::vector<std::uint32_t>& indices) {
    struct Entry {
        T value;
        std::uint32_t index;
    };
    std::vector<std::vector<Entry>> entries(communicator.size());
    for (std::size_t k = 0; k < indices.size(); ++k)
        entries[communicator.holder_of(indices[k], items)].push_back({values[k], indices[k]});

    const Share own = communicator.share_of(items);
    std::vector<T> share(own.size());
    for (const auto& from_one : trade(communicator, std::move(entries))) {
        for (const Entry& entry : from_one) share[entry.index - own.first] = entry.value;
    }
    return share;
}

}  // namespace quadrel::comm
