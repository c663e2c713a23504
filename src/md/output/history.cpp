#include "md/output/history.hpp"

#include <algorithm>
#include <set>
#include <string_view>

namespace quadrel::md {

namespace {

/// A note without its leading "file:line:column". That location changes if the run file is moved or gets a comment,
/// though the note is still the same.
std::string_view without_place(std::string_view note) {
    const std::size_t end = note.find(": ");
    return end == std::string_view::npos ? note : note.substr(end);
}

/// The `lines` of each leg, but for those whose `gist` an earlier leg had.
std::vector<std::string> lines_of_all(const std::vector<RunLeg>& legs, std::vector<std::string> RunLeg::*lines,
                                      std::string_view (*gist)(std::string_view)) {
    std::vector<std::string> all;
    std::set<std::string_view> said;
    for (const RunLeg& leg : legs) {
        for (const std::string& line : leg.*lines) {
            if (!said.contains(gist(line))) all.push_back(line);
        }
        for (const std::string& line : leg.*lines) said.insert(gist(line));
    }
    return all;
}

}  // namespace

std::vector<std::string> History::notes() const {
    return lines_of_all(legs, &RunLeg::notes, without_place);
}

std::vector<std::string> History::warnings() const {
    return lines_of_all(legs, &RunLeg::warnings, [](std::string_view line) { return line; });
}

void History::cut_back_to(std::int64_t step) {
    for (RunLeg& leg : legs) {
        leg.first_step = std::min(leg.first_step, step);
        leg.last_step = std::min(leg.last_step, step);
    }
    if (!legs.empty()) legs.back().last_step = step;  // a killed leg may have come further than it recorded
    std::erase_if(checksums, [&](const RowsChecksum& rows) { return rows.step != step; });
    std::erase_if(baselines, [&](const EnergyBaseline& baseline) { return baseline.reading.step > step; });
}

void History::note_rows(const std::filesystem::path& file, std::int64_t step, std::uint64_t bytes) {
    const std::string name = file.filename();
    std::erase_if(checksums, [&](const RowsChecksum& rows) { return rows.file == name && rows.step == step; });
    RowsChecksum before{name, -1, {}};
    for (const RowsChecksum& rows : checksums) {
        if (rows.file == name) before = rows;
    }
    std::erase_if(checksums, [&](const RowsChecksum& rows) { return rows.file == name && rows.step != before.step; });

    Checksum checksum = before.checksum;  // so that only the new rows are read
    if (bytes > 0 && checksum.add_from_file(file, bytes)) checksums.push_back({name, step, checksum});
}

void History::keep_checksums_of(const Records& records) {
    std::erase_if(checksums,
                  [&](const RowsChecksum& rows) { return rows.checksum.bytes != records.bytes_of(rows.file); });
}

bool History::rows_were_edited(const std::filesystem::path& file, std::int64_t step, std::uint64_t bytes) const {
    return std::ranges::any_of(checksums, [&](const RowsChecksum& rows) {
        if (rows.file != file.filename() || rows.step != step || rows.checksum.bytes != bytes) return false;
        Checksum present;
        present.add_from_file(file, bytes);
        return present != rows.checksum;
    });
}

}  // namespace quadrel::md
