#include "md/engine/forces/bonded/shared_terms.hpp"

#include <algorithm>

namespace quadrel::md {

SharedTerms::SharedTerms(comm::Communicator& communicator, std::size_t id_count, const TermList& whole)
    : id_count_(id_count),
      near_terms_(whole.near_terms),
      far_terms_(whole.far_terms),
      records_(communicator, id_count, [&](const auto& file) {
          for (std::uint32_t index = 0; const kernels::Term& term : whole.terms) {
              Record record{term, {}, index++};
              for (int k = 0; k < kernels::members_in_term(term.kind); ++k)
                  record.ids[k] = whole.members[term.first_member + k].id;
              file(record.ids.front(), record);
          }
      }) {}

ResidentTerms SharedTerms::fetch(const std::vector<std::uint32_t>& residents) const {
    std::vector<Record> records = records_.fetch(residents);
    std::ranges::sort(records, {}, &Record::index);

    ResidentTerms own;
    std::vector<std::uint32_t> row_of(id_count_, NO_ATOM);
    for (const auto& [term, ids, index] : records) {
        own.terms.emplace_back(term).first_member = own.members.size();
        if (index < near_terms_ + far_terms_) ++(index < near_terms_ ? own.near_terms : own.far_terms);
        for (const std::uint32_t id : std::span(ids).first(kernels::members_in_term(term.kind))) {
            if (row_of[id] == NO_ATOM) {
                row_of[id] = own.row_ids.size();
                own.row_ids.push_back(id);
            }
            own.members.push_back({id, 0});
            own.member_rows.push_back(row_of[id]);
        }
    }
    own.deal_out_slots(own.member_rows, own.row_ids.size());
    return own;
}

}  // namespace quadrel::md
