#include "md/tools/report/trajectory_end.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <numbers>

#include "base/text_file.hpp"
#include "md/io/common/cell.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/trajectory/dcd_layout.hpp"

namespace quadrel::md {
namespace {

/// Fortran's records, each with its length in bytes before and after it.
class RecordFile {
public:
    explicit RecordFile(const std::filesystem::path& path)
        : place_{path.string()}, file_(path, std::ios::binary | std::ios::ate), size_(file_.tellg()) {
        file_.seekg(0);
    }

    [[nodiscard]] const Place& place() const { return place_; }
    std::int64_t bytes_left() { return size_ - file_.tellg(); }
    void skip(std::int64_t bytes) { file_.seekg(bytes, std::ios::cur); }

    template <typename Number>
    std::vector<Number> read(std::size_t count) {
        std::vector<Number> numbers(count);
        require_length(count * sizeof(Number));
        file_.read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(count * sizeof(Number)));
        require_length(count * sizeof(Number));
        return numbers;
    }

private:
    void require_length(std::size_t bytes) {
        std::uint32_t length = 0;
        file_.read(reinterpret_cast<char*>(&length), sizeof length);
        if (!file_ || length != bytes) place_.fail("this is not the trajectory of a run, or it is damaged");
    }

    Place place_;
    std::ifstream file_;
    std::int64_t size_;
};

Box box_of_dcd_cell(const std::vector<double>& cell, double angstrom, const Place& place) {
    const auto degrees = [](double cosine) { return std::acos(cosine) * 180 / std::numbers::pi; };
    return box_of_cell(angstrom * Vec3{cell[0], cell[2], cell[5]},
                       {degrees(cell[4]), degrees(cell[3]), degrees(cell[1])}, place);
}

}  // namespace

Structure read_last_dcd_frame(const std::filesystem::path& path, const Units& units) {
    RecordFile file(path);
    const bool has_cell = file.read<std::int32_t>(1 + dcd::control_words)[1 + dcd::has_cell] != 0;
    file.read<char>(sizeof(std::int32_t) + dcd::title_bytes);
    const std::size_t atoms = file.read<std::uint32_t>(1)[0];
    const auto frame_bytes = static_cast<std::int64_t>(dcd::frame_bytes(atoms, has_cell));
    const std::int64_t frames = file.bytes_left() / frame_bytes;

    Structure frame;
    if (frames == 0) return frame;
    file.skip((frames - 1) * frame_bytes);
    if (has_cell) frame.box = box_of_dcd_cell(file.read<double>(6), units.angstrom, file.place());
    const std::array axes{file.read<float>(atoms), file.read<float>(atoms), file.read<float>(atoms)};
    for (std::size_t id = 0; id < atoms; ++id) {
        frame.positions.push_back(units.angstrom * Vec3{axes[0][id], axes[1][id], axes[2][id]});
        if (!is_finite(frame.positions.back()))
            file.place().fail(fmt::format("the position of atom {} is not finite", id + 1));
    }
    return frame;
}

void read_psf_species(const std::filesystem::path& path, bool by_element, Structure& frame) {
    constexpr std::size_t name_word = 4, type_word = 5, mass_word = 7;
    TextFile file(path);
    while (file.next_line() && !file.line().ends_with("!NATOM")) continue;
    std::map<std::string, std::uint32_t> index_of;
    for (Words words; frame.size() < frame.positions.size();) {
        split_words(file.next_line() ? file.line() : "", words);
        if (words.size() <= mass_word)
            file.place().fail(
                fmt::format("atom {} of the trajectory's {} is missing", frame.size() + 1, frame.positions.size()));
        const double mass = parse_real(words[mass_word]).value_or(0);
        const std::string_view element = by_element ? element_symbol(guess_element(words[name_word], mass)) : "";
        const auto [entry, is_new] = index_of.emplace(element.empty() ? words[type_word] : element, index_of.size());
        if (is_new) frame.species.push_back({entry->first, file.place(), std::nullopt});
        frame.types.push_back(entry->second);
    }
}

}  // namespace quadrel::md
