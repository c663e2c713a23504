#pragma once

#include <vector>

#include "md/engine/core/atom_fields.hpp"
#include "md/engine/decomposition/exchanger.hpp"

namespace quadrel::md {

/// The messages in which per-atom fields travel, to a new owner or to ghosts. A record has the words of all the fields
/// of one atom.
class FieldMessages {
public:
    using Fields = std::vector<const AtomField*>;

    /// Delivers `outgoing` as `incoming`, once `pack` has been called for each field as by `for_each_field`.
    void send(Exchanger& exchanger, const Fields& fields, const RankCounts& sent, const RankCounts& received,
              const auto& pack) {
        if (fields.empty()) return;
        const std::size_t stride = words_in(fields);
        exchanger.reserve(outgoing, stride * (sent.foreign() + sent.own));
        exchanger.reserve(incoming, stride * received.foreign());
        for_each_field(fields, outgoing, pack);
        exchanger.start(Exchanger::by_rank(outgoing, sent, stride), Exchanger::by_rank(incoming, received, stride));
        exchanger.finish();
    }

    /// Calls `visit` with the arguments of FIELD_PARAMETERS, for each field in turn.
    static void for_each_field(const Fields& fields, const device::Buffer<std::uint64_t>& message, const auto& visit) {
        for (std::uint32_t column = 0; const AtomField* field : fields) {
            visit(field->words, field->width, message, words_in(fields), column);
            column += field->width;
        }
    }

    device::Buffer<std::uint64_t> outgoing;
    device::Buffer<std::uint64_t> incoming;

private:
    static std::uint32_t words_in(const Fields& fields) {
        std::uint32_t words = 0;
        for (const AtomField* field : fields) words += field->width;
        return words;
    }
};

}  // namespace quadrel::md
