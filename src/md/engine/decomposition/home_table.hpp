#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "comm/exchange.hpp"

namespace quadrel::md {

/// A table of the topology that no rank has whole. Each record is filed under the id of an atom, and kept by that
/// atom's home: the rank whose share of the ids has it (Communicator::share_of), wherever the atom may be.
template <comm::Plain Record>
class HomeTable {
public:
    /// `list(file)` must call `file(id, record)` with every record of the whole table.
    HomeTable(comm::Communicator& communicator, std::size_t id_count, const auto& list)
        : communicator_(communicator), id_count_(id_count) {
        const comm::Share share = communicator.share_of(id_count);
        list([&](std::uint32_t id, const Record& record) {
            if (id >= share.first && id < share.end) entries_.push_back({id, record});
        });
        std::ranges::stable_sort(entries_, {}, &Entry::id);
        entries_.shrink_to_fit();
    }

    /// The records under these ids, which must be in rising order. They come by id, and then in the order in which they
    /// were filed. All ranks must call this together.
    [[nodiscard]] std::vector<Record> fetch(const std::vector<std::uint32_t>& ids) const {
        std::vector<std::vector<std::uint32_t>> questions(communicator_.size());
        for (const std::uint32_t id : ids) questions[communicator_.holder_of(id, id_count_)].push_back(id);
        std::vector<std::vector<Record>> answers;
        for (const std::vector<std::uint32_t>& asked : comm::trade(communicator_, std::move(questions))) {
            std::vector<Record>& answer = answers.emplace_back();
            auto next = entries_.begin();
            for (const std::uint32_t id : asked) {
                next = std::ranges::lower_bound(next, entries_.end(), id, {}, &Entry::id);
                for (; next != entries_.end() && next->id == id; ++next) answer.push_back(next->record);
            }
        }
        std::vector<Record> records;
        for (const std::vector<Record>& answer : comm::trade(communicator_, std::move(answers)))
            records.insert(records.end(), answer.begin(), answer.end());
        return records;
    }

private:
    struct Entry {
        std::uint32_t id;
        Record record;
    };

    comm::Communicator& communicator_;
    std::size_t id_count_;
    std::vector<Entry> entries_;
};

}  // namespace quadrel::md
