#include "md/io/common/fault_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/words.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {

double real_from(std::string_view word, std::string_view meaning) {
    if (const std::optional<double> value = parse_real(word)) return *value;
    throw LineFault("{} must be a number, not {}", meaning, quote(word));
}

std::int64_t integer_from(std::string_view word, std::string_view meaning) {
    if (const std::optional<std::int64_t> value = parse_integer(word)) return *value;
    throw LineFault("{} must be a whole number, not {}", meaning, quote(word));
}

void FaultList::add(const Place& place, const std::string& cause, std::string_view route) {
    add({cause, place.say(cause) + std::string(route), 1});
}

void FaultList::add(const FaultList& others) {
    for (const Fault& fault : others.faults_) add(fault);
}

void FaultList::add(const Fault& fault) {
    const auto known = std::ranges::find(faults_, fault.cause, &Fault::cause);
    if (known != faults_.end()) {
        known->count += fault.count;
    } else if (!is_full()) {
        faults_.push_back(fault);
    }
}

void FaultList::report() const {
    if (empty()) return;
    std::vector<std::string> lines;
    for (const auto& [cause, message, count] : faults_)
        lines.push_back(count == 1 ? message : fmt::format("{} (and {} more like it)", message, count - 1));
    throw InputError(fmt::format("{}{}", fmt::join(lines, "\nerror: "), is_full() ? "\nand perhaps more" : ""));
}

}  // namespace quadrel::md
