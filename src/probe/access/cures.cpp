#include "probe/access/cures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "base/words.hpp"

namespace quadrel::probe {
namespace {

/// A change to the kernel, and what its threads take after it.
struct Change {
    std::string advice;
    Target target;
    bool redeclares = false;  ///< whether the array's declaration changes
};
using Changes = std::vector<Change>;

/// A name, as `i` or `threadIdx.x`, needs no brackets in a formula.
std::string bracketed(const std::string& text) {
    return text.find_first_of("+-*/%&|^<>~ ") == std::string::npos ? text : '(' + text + ')';
}

std::string advice_to_pad(std::int64_t row, int padding) {
    return fmt::format("Pad each row of {} elements to {}", row, row + padding);
}

/// Proposes changes of each kind, the smallest first. None of them makes two elements one.
class Proposer {
public:
    Proposer(const Target& target, const Access& question)
        : target_(target), question_(question), element_(*target.array.type), rank_(target.subscripts.size()) {}

    /// Of an array with one dimension, in which rows are only implied. The row that the index suggests is tried first.
    [[nodiscard]] Changes implied_row_paddings() const {
        if (rank_ != 1) return {};
        std::vector<std::int64_t> rows{common_stride()};
        for (auto row = std::bit_floor<std::uint64_t>(last_element()); row > 1; row /= 2) rows.push_back(row);
        Changes changes;
        for (int padding = 1; padding <= 8; ++padding) {
            for (const std::int64_t row : rows) {
                if (row <= padding) continue;
                changes.push_back(moved(advice_to_pad(row, padding),
                                        fmt::format("{0} + {0} / {1}{2}", index_text(), row,
                                                    padding > 1 ? fmt::format(" * {}", padding) : ""),
                                        [=](std::int64_t index) { return index + index / row * padding; }));
            }
        }
        return changes;
    }

    [[nodiscard]] Changes row_paddings() const {
        if (rank_ < 2) return {};
        const std::int64_t row = target_.array.shape.back();
        Changes changes;
        for (int padding = 1; padding <= std::min<std::int64_t>(row, sector_bytes); ++padding) {
            changes.push_back({advice_to_pad(row, padding), target_, true});
            changes.back().target.array.shape.back() += padding;
        }
        return changes;
    }

    /// An XOR of the last subscript with bits of the row's number. It stays within a run that divides the row.
    [[nodiscard]] Changes swizzles() const {
        if (rank_ == 0) return {};
        const std::int64_t across_banks = std::bit_floor<unsigned>(question_.banks * bank_bytes / element_.bytes);
        const std::int64_t run = std::gcd(across_banks, target_.array.shape.back());
        if (across_banks < 2 || run < 2) return {};
        const Subscript& key = target_.subscripts[rank_ > 1 ? rank_ - 2 : 0];
        Changes changes;
        for (int shift = rank_ > 1 ? 0 : std::countr_zero<std::uint64_t>(run);
             std::ranges::max(key.values) >> shift > 0; ++shift) {
            changes.push_back(
                {fmt::format("Swizzle each run of {} elements by XOR, which takes no more room", run), target_});
            Subscript& last = changes.back().target.subscripts.back();
            const std::string bits =
                shift > 0 ? fmt::format("({} >> {})", bracketed(key.text), shift) : bracketed(key.text);
            last.text = fmt::format("{} ^ ({} & {})", index_text(), bits, run - 1);
            for (std::size_t thread = 0; thread < last.values.size(); ++thread)
                last.values[thread] ^= (key.values[thread] >> shift) & (run - 1);
        }
        return changes;
    }

    [[nodiscard]] Changes transposition() const {
        if (rank_ < 2 || target_.array.shape[rank_ - 2] == 0) return {};
        Change change{"Store the array transposed, unless other accesses run along its rows", target_, true};
        std::swap(change.target.array.shape[rank_ - 2], change.target.array.shape[rank_ - 1]);
        std::swap(change.target.subscripts[rank_ - 2], change.target.subscripts[rank_ - 1]);
        return {change};
    }

    [[nodiscard]] Changes split() const {
        const std::int64_t stride = rank_ == 1 ? common_stride() : 0;
        if (stride < 2) return {};
        return {moved(fmt::format("Split the array into {} arrays, one for each field or column, which transposes it; "
                                  "the element goes into number {} % {}",
                                  stride, index_text(), stride),
                      fmt::format("{} / {}", index_text(), stride),
                      [=](std::int64_t index) { return index / stride; })};
    }

    /// To the start of a cache line. A shift to the next sector would save as many sectors, but on an H200 no time.
    [[nodiscard]] Changes shift() const {
        if (rank_ != 1) return {};
        constexpr int line_bytes = 128;
        const std::int64_t first = std::ranges::min(target_.subscripts.front().values);
        const std::int64_t lead = rounded_up(first, line_bytes / std::gcd(line_bytes, element_.bytes)) - first;
        return {moved(fmt::format("Put {} unused element{} first, so that the access starts a cache line", lead,
                                  lead > 1 ? "s" : ""),
                      fmt::format("{} + {}", index_text(), lead), [=](std::int64_t index) { return index + lead; })};
    }

    /// In steps of its alignment. A type that one instruction takes whole is no struct that could be padded.
    [[nodiscard]] Changes struct_paddings() const {
        if (!takes_member() && fits_one_instruction()) return {};
        const int step = target_.is_declared ? element_.alignment : instruction_width(*target_.part.type);
        Changes changes;
        for (int padding = step; padding <= widest_instruction; padding += step) {
            const int bytes = element_.bytes + padding;
            changes.push_back({fmt::format("Pad the struct from {} to {} bytes", element_.bytes, bytes), target_});
            changes.back().target.array.type = plain_type(bytes);
        }
        return changes;
    }

    /// Lets a whole struct go in fewer and wider instructions.
    [[nodiscard]] Changes struct_alignments() const {
        if (takes_member() || fits_one_instruction()) return {};
        Changes changes;
        for (int alignment = 2 * element_.alignment; alignment <= widest_instruction; alignment *= 2) {
            const int bytes = rounded_up(element_.bytes, alignment);
            const bool is_vector_of_three = element_.name.ends_with('3') && built_in_type(element_.name);
            changes.push_back(
                {is_vector_of_three
                     ? fmt::format("Use {}4 in place of {}", element_.name.substr(0, element_.name.size() - 1),
                                   element_.name)
                     : fmt::format("Declare the struct with __align__({}), so that it has {} bytes", alignment, bytes),
                 target_});
            Target& after = changes.back().target;
            after.array.type = after.part.type = std::make_shared<Type>(Type{"", bytes, alignment});
        }
        return changes;
    }

    [[nodiscard]] Changes struct_of_arrays() const {
        if (rank_ == 0 || !takes_member() || std::ranges::min(target_.offsets) != std::ranges::max(target_.offsets))
            return {};
        const bool is_named = !target_.part_text.empty();
        Change change{"Give the member an array of its own, as in a struct of arrays", target_, is_named};
        Target& after = change.target;
        after.array.type = after.part.type;
        if (is_named) after.array.name += '_' + after.part.name;
        after.part_text.clear();
        std::ranges::fill(after.offsets, 0);
        return {change};
    }

    /// In a square block the same elements are taken, by other threads.
    [[nodiscard]] Changes thread_swap() const {
        const Block& block = target_.block;
        if (block.size[0] != block.size[1]) return {};
        Change change{"Let threadIdx.x and threadIdx.y change places, everywhere in the kernel", target_};
        const auto swap_threads = [&](PerThread& values) {
            for (int thread = 0; thread < block.threads(); ++thread) {
                const auto [x, y, z] = block.thread_index(thread);
                if (x < y) std::swap(values[thread], values[block.thread_at({y, x, z})]);
            }
        };
        swap_threads(change.target.offsets);
        for (Subscript& subscript : change.target.subscripts) {
            swap_threads(subscript.values);
            subscript.text = with_x_and_y_swapped(subscript.text);
        }
        change.target.part_text = with_x_and_y_swapped(target_.part_text);
        return {change};
    }

    [[nodiscard]] Changes sorts() const {
        Changes changes;
        for (const std::string& name : target_.index_arrays) {
            Access sorted = question_;
            std::ranges::sort(sorted.index_arrays.at(name));
            try {
                changes.push_back({"Sort the index array " + name, find_target(sorted)});
            } catch (const InputError&) {
                continue;  // sorting brought an entry into this block that is no valid index, such as -1 for "none"
            }
        }
        return changes;
    }

private:
    static std::string with_x_and_y_swapped(std::string text) {
        constexpr std::string_view prefix = "threadidx.";
        const std::string lower = lower_case(text);
        for (auto at = lower.find(prefix); at != std::string::npos; at = lower.find(prefix, at + 1)) {
            const std::size_t axis = lower.find_first_not_of(' ', at + prefix.size());
            if (axis != std::string::npos && lower[axis] != 'z') text[axis] = lower[axis] == 'x' ? 'y' : 'x';
        }
        return text;
    }

    [[nodiscard]] bool takes_member() const { return target_.part.type->bytes < element_.bytes; }
    [[nodiscard]] bool fits_one_instruction() const { return element_.bytes == instruction_width(element_); }
    [[nodiscard]] std::string index_text() const { return bracketed(target_.subscripts.back().text); }
    [[nodiscard]] std::int64_t last_element() const { return std::ranges::max(target_.subscripts.back().values); }

    /// The largest step that leads from the element of each warp's first lane to all its others; 0 if they are alike.
    [[nodiscard]] std::int64_t common_stride() const {
        const PerThread& indices = target_.subscripts.back().values;
        std::int64_t stride = 0;
        for (std::size_t thread = 0; thread < indices.size(); ++thread)
            stride = std::gcd(stride, indices[thread] - indices[thread - thread % question_.lanes]);
        return stride;
    }

    /// Gives each element of an array with one dimension a new place, in the same order.
    [[nodiscard]] Change moved(std::string advice, std::string formula,
                               const std::function<std::int64_t(std::int64_t)>& place_of) const {
        Change change{std::move(advice), target_};
        Subscript& subscript = change.target.subscripts.front();
        subscript.text = std::move(formula);
        std::ranges::transform(subscript.values, subscript.values.begin(), place_of);
        std::int64_t& extent = change.target.array.shape.front();
        change.redeclares = extent > 0;
        if (extent > 0) extent = place_of(extent - 1) + 1;
        return change;
    }

    const Target& target_;
    const Access& question_;
    const Type& element_;
    std::size_t rank_;
};

using Kind = Changes (Proposer::*)() const;

std::vector<Kind> kinds_for(const Target& target, Memory memory) {
    // A layout that was fitted to one block's entries of an index array would do nothing for the next block's.
    if (!target.index_arrays.empty()) return {&Proposer::sorts, &Proposer::struct_of_arrays};
    if (memory == Memory::shared) {
        return {&Proposer::struct_paddings,  &Proposer::struct_alignments,
                &Proposer::struct_of_arrays, &Proposer::implied_row_paddings,
                &Proposer::row_paddings,     &Proposer::swizzles,
                &Proposer::transposition,    &Proposer::split};
    }
    return {&Proposer::struct_of_arrays,
            &Proposer::struct_alignments,
            &Proposer::thread_swap,
            &Proposer::transposition,
            &Proposer::split,
            &Proposer::row_paddings,
            &Proposer::shift};
}

/// What to add to a cure that takes an array past the most that a kernel can declare as `__shared__`.
std::string remark_on_size(const Object& before, const Object& after, Memory memory) {
    constexpr std::int64_t most_static_bytes = 48 * 1024;
    const auto bytes_of = [](const Object& array) { return array.elements() * array.type->bytes; };
    if (memory != Memory::shared || bytes_of(before) > most_static_bytes || bytes_of(after) <= most_static_bytes)
        return "";
    return fmt::format(" (its {} bytes are then over 48 KiB, and need dynamic shared memory)", bytes_of(after));
}

}  // namespace

std::vector<FoundCure> find_cures(const Target& target, const Access& question, Memory memory) {
    const CostliestWarp before(target, question, memory);
    if (!before.is_wasteful) return {};
    const Proposer proposer(target, question);
    std::vector<FoundCure> cures;
    for (const Kind kind : kinds_for(target, memory)) {
        std::optional<FoundCure> best;
        for (const auto& [advice, changed, redeclares] : std::invoke(kind, proposer)) {
            const CostliestWarp after(changed, question, memory);
            if (after.price >= (best ? best->warp : before).price) continue;
            best = {{advice + remark_on_size(target.array, changed.array, memory), changed.text(), after.cost,
                     redeclares ? changed.array.declaration() : "", changed.array.type->bytes,
                     1.0 * before.price / after.price},
                    after};
            if (!after.is_wasteful) break;
        }
        if (best) cures.push_back(*best);
    }
    std::ranges::stable_sort(cures, {}, [](const FoundCure& found) { return found.warp.price; });
    return cures;
}

}  // namespace quadrel::probe
