#include "md/io/tables/table_units.hpp"

#include <algorithm>
#include <array>

#include "base/words.hpp"
#include "md/io/lammps/styles.hpp"

namespace quadrel::md {
namespace {

constexpr std::string_view lammps_unit_styles = "lj real metal si cgs electron micro nano";

struct NamedUnit {
    std::string_view spellings;
    double size;  ///< in nm or kJ/mol; zero for one that has no fixed size
};

double size_of_unit(const ColumnTitle& column, std::span<const NamedUnit> known, const Place& place) {
    const auto names_it = [&](const NamedUnit& unit) { return is_one_of(column.unit, unit.spellings); };
    const auto found = std::ranges::find_if(known, names_it);
    if (found == known.end()) return 1;  // it is no unit, as in "U(r)"
    if (found->size == 0) {
        place.refuse("the unit " + quote(column.unit), R"(under units = "md", convert the table to nm and kJ/mol)");
    }
    return found->size;
}

/// Takes one column's title off the front of `text`.
ColumnTitle take_title(std::string_view& text, std::string_view separators) {
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || separators.find(text[end]) == std::string::npos); ++end) {
        depth += text[end] == '(' || text[end] == '[' ? 1 : text[end] == ')' || text[end] == ']' ? -1 : 0;
    }
    const std::string_view title = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));

    // The unit comes last: in brackets, or as in "r/nm", "r_nm" and "r in nm".
    const std::size_t name_end = std::min(title.find_first_of(" ([_/"), title.size());
    const std::size_t bracket = title.find_last_of("([");
    std::string unit(title.substr(bracket != std::string_view::npos ? bracket : name_end));
    if (unit.starts_with(" in ")) unit.erase(0, 4);
    std::erase_if(unit, [](char c) { return std::string_view(" ()[]_/*.^-1").find(c) != std::string_view::npos; });
    return {std::string(title.substr(0, name_end)), unit};
}

}  // namespace

std::vector<ColumnTitle> parse_heading(std::string_view line) {
    std::string lower = lower_case(line);
    std::erase_if(lower, [](char c) { return c == '#' || c == '"'; });
    std::string_view text = trimmed(lower);
    const bool has_separators = text.find_first_of(",;\t") != std::string_view::npos;

    std::vector<ColumnTitle> titles;
    while (!text.empty()) {
        ColumnTitle title = take_title(text, has_separators ? ",;\t" : " ");
        if (!title.name.empty()) {
            titles.push_back(std::move(title));
        } else if (!titles.empty() && !title.unit.empty()) {  // a blank stood before its bracket
            titles.back().unit = title.unit;
        }
    }
    const auto is_distance = [](const ColumnTitle& title) {
        return is_one_of(title.name, "r rij dist distance separation r^2 rsq");
    };
    if (titles.size() < 2 || titles.size() > 4 || std::ranges::none_of(titles, is_distance)) titles.clear();
    return titles;
}

void TableUnits::read(std::string_view line, const Units& run_units, const Place& place) {
    if (run_units != md_units) return;
    const Words words = split_words(line);
    if (const auto tag = std::ranges::find(words, "UNITS:");
        words.end() - tag > 1 && is_one_of(tag[1], lammps_unit_styles)) {
        const LammpsUnits tagged = find_lammps_units(tag[1], run_units, place);
        *this = {tagged.length, tagged.energy, place};
        return;
    }

    const double one_ev = find_lammps_units("metal", md_units, place).energy;
    const std::array<NamedUnit, 4> lengths{{{"a å Å Å aa ang angstrom angstroms", md_units.angstrom},
                                            {"pm", 1e-3},
                                            {"bohr", 0.0529177210903},
                                            {"sigma σ au m um µm", 0}}};
    const std::array<NamedUnit, 6> energies{
        {{"kcal kcalmol kcalmole kcalpermol", find_lammps_units("real", md_units, place).energy},
         {"ev", one_ev},
         {"mev", one_ev / 1000},
         {"hartree ha", 27.211386245988 * one_ev},
         {"k kelvin", md_units.boltzmann},
         {"kt kbt epsilon eps ε au ry cm j jmol", 0}}};
    const std::vector<ColumnTitle> titles = parse_heading(line);
    const std::size_t first = titles.size() == 4 ? 1 : 0;  // LAMMPS's rows start with their number
    if (titles.empty()) return;
    const TableUnits found{size_of_unit(titles[first], lengths, place),
                           size_of_unit(titles[first + 1], energies, place), place};
    if (found.length != 1 || found.energy != 1) *this = found;
}

}  // namespace quadrel::md
