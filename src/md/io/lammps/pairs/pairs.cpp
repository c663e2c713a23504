#include "md/io/lammps/pairs/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/io/lammps/data_layout.hpp"
#include "md/io/tables/pair_table_reader.hpp"

namespace quadrel::md {
namespace {

/// Each pair of types may go through all of them.
constexpr std::size_t max_hybrid_parts = 32;

Mixing parse_mixing(const std::string& word, const Place& place) {
    if (word == "geometric") return Mixing::geometric;
    if (word == "arithmetic") return Mixing::lorentz_berthelot;
    if (word == "sixthpower") return Mixing::sixth_power;
    place.fail("mix must be geometric, arithmetic or sixthpower, not " + quote(word));
}

/// Whether a word among the settings of a hybrid starts its next part.
bool names_a_part(std::string_view word) {
    return !parse_real(word) &&
           !is_one_of(word,
                      "NULL nocoeff full limit_damping lookup linear spline bitmap ewald pppm msm dispersion tip4p");
}

}  // namespace

bool LammpsPairs::is_charmm() const {
    return std::ranges::any_of(parts_, [](const PairPart& part) { return part.style.is_charmm; });
}

void LammpsPairs::set_style(Arguments words) {
    const std::string written = lower_case(words[0]);
    const std::string suffixed = written == without_accelerator(written) ? written + script_.suffix() : written;
    const bool is_same = style_name_ == written || style_name_ == suffixed;
    const bool is_first = !has_style();
    is_overlay_ = without_accelerator(written) == "hybrid/overlay";
    is_hybrid_ = is_overlay_ || without_accelerator(written) == "hybrid";
    if (is_same && !is_hybrid_ && !parts_.empty()) {  // a hybrid makes its parts anew
        for (auto& [types, numbers] : parts_[0].numbers)
            numbers.pair.cutoff = numbers.pair.coulomb_cutoff = std::nullopt;
        return start_part(parts_[0], words.subspan(1));
    }

    style_name_ = suffixed;
    parts_.clear();
    switched_off_.clear();
    StatedForces earlier = std::exchange(system_.structure.forces, blank_lammps_forces());
    if (written == "none") return;
    if (!is_hybrid_) add_part(words);
    if (is_hybrid_ && words.size() == 1) script_.place().fail("a hybrid pair style needs a style in it");
    for (auto name = words.begin() + 1; is_hybrid_ && name != words.end();) {
        const auto next = std::find_if(name + 1, words.end(), names_a_part);
        add_part({name, next});
        name = next;
    }

    // A data file that came before any style has left its coefficients in the structure.
    if (!is_first || parts_.size() > 1 || !parts_[0].style.is_built_in()) return;
    for (const auto& [types, pair] : earlier.pairs) parts_[0].numbers[types] = {pair};
    parts_[0].forces.shift = earlier.shift;
    parts_[0].forces.tail_correction = earlier.tail_correction;
    if (!is_charmm()) parts_[0].forces.mixing = earlier.mixing;
}

void LammpsPairs::add_part(Arguments words) {
    const Place& place = script_.place();
    if (parts_.size() == max_hybrid_parts)
        place.fail(fmt::format("a hybrid may have at most {} parts", max_hybrid_parts));
    PairPart part{find_pair_style(words[0], place), place};
    if (part.style.is_charmm) part.forces.mixing = Mixing::lorentz_berthelot;
    start_part(part, words.subspan(1));
    parts_.push_back(std::move(part));
}

void LammpsPairs::start_part(PairPart& part, Arguments settings) {
    const Place& place = part.place = script_.place();
    const PairStyle& style = part.style;
    part.forces.coulomb = {style.coulomb, place};
    if (style.kind == PairStyle::Kind::grains) {
        const std::string_view model = style.name.substr(style.name.find('/') + 1);
        part.contact_law = parse_contact_law(model, settings, system_.units(), system_.run_units, place);
    } else if (style.kind == PairStyle::Kind::eam) {
        if (!settings.empty()) place.fail(fmt::format("{} takes no settings; its file goes in pair_coeff", style.name));
    } else if (style.kind == PairStyle::Kind::table) {  // how LAMMPS interpolates does not matter here
        if (settings.size() < 2) place.fail("table takes a style of interpolation, and a number of points");
        if (settings.size() > 2) place.refuse("a table for " + quote(settings[2]));
    } else if (style.name != "zero") {
        const Words names = style.formula() != nullptr ? split_words(style.formula()->settings) : Words{};
        part.settings.clear();
        for (const std::string_view name : names) {
            const std::optional<double> value = settings.empty() ? std::nullopt : parse_real(settings[0]);
            if (!value) place.fail(fmt::format("{} takes the number {} before its cutoff", style.name, name));
            part.settings.push_back(*value);
            settings = settings.subspan(1);
        }
        set_pair_cutoffs(settings, style, system_.units(), place, part.forces);
    }
}

void LammpsPairs::set_coefficients(Arguments words) {
    const Place& place = script_.place();
    TypeRange rows = parse_atom_types(words[0], system_.structure.species, place);
    TypeRange columns = parse_atom_types(words[1], system_.structure.species, place);

    // LAMMPS puts two single types in order. With a wildcard it sets only the pairs that have i <= j.
    const bool has_wildcard =
        words[0].find('*') != std::string_view::npos || words[1].find('*') != std::string_view::npos;
    if (!has_wildcard && rows.first > columns.first) std::swap(rows, columns);
    if (rows.first >= columns.end) place.fail("pair_coeff sets no pair; give the lower types first");
    std::vector<TypePair> pairs;
    for (std::uint32_t i = rows.first; i < rows.end; ++i) {
        for (std::uint32_t j = std::max(i, columns.first); j < columns.end; ++j) pairs.emplace_back(i, j);
    }
    assign(std::move(pairs), words.subspan(2), place);
}

void LammpsPairs::set_row(TypePair types, Arguments words, const Place& place) {
    assign({types}, words, place);
}

PairPart* LammpsPairs::choose_part(Arguments& words, const Place& place) {
    if (parts_.empty()) place.fail("pair coefficients must come after a pair_style");
    if (!is_hybrid_) return parts_.data();
    const std::string name = words.empty() ? "" : std::string(without_accelerator(lower_case(words[0])));
    if (name == "none") return nullptr;
    std::vector<PairPart*> named;
    Words known;
    for (PairPart& part : parts_) {
        if (part.style.name == name) named.push_back(&part);
        known.push_back(part.style.name);
    }
    if (named.empty())
        place.fail(fmt::format("under this hybrid pair style, {} must follow the types", fmt::join(known, " or ")));
    words = words.subspan(1);
    if (named.size() == 1) return named[0];

    const std::int64_t number = words.empty() ? 0 : parse_integer(words[0]).value_or(0);
    if (number < 1 || number > std::ssize(named))
        place.fail(fmt::format("the hybrid has {} {} times, so a number from 1 to {} must follow its name", name,
                               named.size(), named.size()));
    words = words.subspan(1);
    return named[number - 1];
}

void LammpsPairs::assign(std::vector<TypePair> pairs, Arguments words, const Place& place) {
    PairPart* part = choose_part(words, place);
    PairNumbers numbers;
    if (part != nullptr && part->style.kind == PairStyle::Kind::eam) {
        pairs = read_eam(*part, std::move(pairs), words, place);
    } else if (part != nullptr && part->style.kind == PairStyle::Kind::table) {
        read_table(*part, pairs, words, place);
        numbers.pair.cutoff = part->tables.at(pairs[0]).cutoff;
    } else if (part != nullptr && part->style.kind == PairStyle::Kind::grains) {
        if (!words.empty())
            place.fail(fmt::format("{} takes no coefficients; its numbers go in pair_style", part->style.name));
    } else if (part != nullptr && part->style.name != "zero") {
        numbers = parse_pair_numbers(words, part->style, system_.units(), place);
    }

    for (const TypePair& types : pairs) {
        if (!is_overlay_ || part == nullptr) {
            for (PairPart& each : parts_) each.numbers.erase(types);
        }
        if (part == nullptr) {
            switched_off_.insert(types);
        } else {
            switched_off_.erase(types);
            part->numbers[types] = numbers;
        }
    }
}

/// `file keyword [cutoff]`
void LammpsPairs::read_table(PairPart& part, std::span<const TypePair> pairs, Arguments words, const Place& place) {
    if (words.size() != 2 && (words.size() != 3 || parse_real(words[2]).value_or(0) <= 0))
        place.fail("a table takes a file, the keyword of a section in it, and perhaps a cutoff");
    const LammpsUnits& units = system_.units();
    const SampledPotential samples =
        read_pair_table_section(script_.take_potential(words[0]), std::string(words[1]),
                                {units.length, units.energy, {}}, system_.run_units, place);
    StatedCurve curve = curve_of_table(samples, words[1], place);
    curve.cutoff = {words.size() == 3 ? units.length * *parse_real(words[2]) : curve.last, place};
    for (const TypePair& types : pairs) part.tables[types] = curve;
}

/// `file` for the style eam, and else `file` and an element or NULL for each type. As in LAMMPS, the file sets the
/// masses.
std::vector<TypePair> LammpsPairs::read_eam(PairPart& part, std::vector<TypePair> pairs, Arguments words,
                                            const Place& place) {
    const std::size_t types = system_.structure.species.size();
    const EamStyle style = eam_style_named(part.style.name);
    const bool is_funcfl = style == EamStyle::funcfl;
    if (is_funcfl ? words.size() != 1 : words.size() != 1 + types || pairs.size() != types * (types + 1) / 2) {
        place.fail(is_funcfl
                       ? "eam takes just a file after the types"
                       : fmt::format("{} takes the types * *, a file, and an element or NULL for each of the {} types",
                                     part.style.name, types));
    }
    if (system_.run_units != md_units)
        place.refuse(fmt::format("EAM in the units {}", system_.units().name), "begin the input with units metal");

    const std::filesystem::path path = script_.take_potential(words[0]);
    auto file = std::ranges::find(part.eam_files, path, &EamFile::path);
    if (file == part.eam_files.end())
        file = part.eam_files.insert(file, std::make_shared<EamFile>(read_eam_file(path, style)));
    part.eam_elements.resize(types);
    for (const auto& [type, other] : pairs) {
        if (type != other) continue;
        const std::string_view name = is_funcfl ? "" : words[1 + type];
        const EamChoice choice = part.eam_elements[type] =
            name == "NULL" ? EamChoice{} : choose_element(**file, name, place);
        if (choice.file != nullptr) system_.set_mass(type, choice.file->elements[choice.element].mass, place);
    }
    std::erase_if(pairs, [&](TypePair pair) {
        return !is_funcfl &&
               (part.eam_elements[pair.first].file == nullptr || part.eam_elements[pair.second].file == nullptr);
    });
    return pairs;
}

void LammpsPairs::modify(Arguments words) {
    const Place& place = script_.place();
    std::vector<StatedForces*> all{&system_.structure.forces};
    for (PairPart& part : parts_) all.push_back(&part.forces);
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string keyword = lower_case(words[i]);
        if (keyword == "nofdotr") continue;  // another way to the same virial
        if (!is_one_of(keyword, "mix shift tail compute table table/disp tabinner tabinner/disp neigh/trim")) {
            place.refuse("pair_modify " + quote(keyword));
        }
        if (i + 1 == words.size()) place.fail(fmt::format("pair_modify {} needs a value", keyword));
        const std::string value = lower_case(words[++i]);
        if (keyword == "compute" && !parse_lammps_flag(value, place)) place.refuse("pair_modify " + quote(keyword));
        for (StatedForces* forces : all) {
            if (keyword == "mix") forces->mixing = parse_mixing(value, place);
            if (keyword == "shift") forces->shift = {parse_lammps_flag(value, place), place};
            if (keyword == "tail") forces->tail_correction = {parse_lammps_flag(value, place), place};
        }
    }
}

void LammpsPairs::set_kspace_style(Arguments words) {
    const Place& place = script_.place();
    const std::string style = lower_case(words[0]);
    kspace_accuracy_.reset();
    if (style == "none") return;
    if (!is_one_of(without_accelerator(style), "pppm pppm/cg ewald")) {
        place.refuse("kspace_style " + quote(style), "it takes pppm or ewald");
    }
    const double accuracy = words.size() > 1 ? std::abs(parse_real(words[1]).value_or(0)) : 0;
    if (accuracy == 0) place.fail(fmt::format("kspace_style {} needs an accuracy, such as 1e-5", style));
    kspace_accuracy_ = {accuracy, place};
}

void LammpsPairs::settle_kspace() {
    const auto long_ranged =
        std::ranges::find(parts_, CoulombMethod::pme, [](const PairPart& part) { return part.style.coulomb; });
    const bool is_long = long_ranged != parts_.end();
    if (is_long && !kspace_accuracy_)
        long_ranged->place.fail(fmt::format("{} needs a kspace_style", long_ranged->style.name));
    if (kspace_accuracy_ && !is_long)
        kspace_accuracy_->place.fail("a kspace_style needs a pair style that ends in coul/long");
    system_.structure.forces.tolerance = kspace_accuracy_;
}

void LammpsPairs::finish() {
    Structure& structure = system_.structure;
    StatedForces& forces = structure.forces;
    if (parts_.size() == 1 && parts_[0].style.is_built_in() && switched_off_.empty()) {
        forces = parts_[0].forces;  // unlike pairs are mixed later, once the run file has had its say on the like ones
        for (const auto& [types, numbers] : parts_[0].numbers) forces.pairs[types] = numbers.pair;
    } else if (!parts_.empty()) {
        combine_parts(parts_, switched_off_, system_.units(), structure);
    }
    settle_kspace();

    if (!is_charmm()) return;
    for (Stated<bool>* setting : {&forces.shift, &forces.tail_correction}) {
        if (!std::exchange(setting->value, false)) continue;
        structure.notes.push_back(setting->place.say(
            fmt::format("as in LAMMPS, {} takes no shift and no tail correction", parts_[0].style.name)));
    }
}

}  // namespace quadrel::md
