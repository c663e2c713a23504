#include "md/io/eam/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"
#include "md/io/foreign_formats.hpp"

namespace quadrel::md {
namespace {

constexpr std::int64_t fewest_eam_samples = 5;
constexpr std::int64_t most_eam_samples = 1'000'000;
constexpr std::int64_t most_eam_elements = 64;

/// Of all splines of distance together. A float has to count them.
constexpr double most_eam_pieces = 1 << 24;

/// A funcfl file's pair potential is r phi = Z_a Z_b, in Hartree times Bohr radii. This is that unit in eV Å, with the
/// three digits that the potentials were fitted with.
constexpr double hartree_bohr = 27.2 * 0.529;

class EamReader {
public:
    EamReader(const std::filesystem::path& path, EamStyle style) : text_(path) {
        file_.path = path;
        file_.style = style;
    }

    EamFile read() && {
        const bool is_funcfl = file_.style == EamStyle::funcfl;
        read_titles(is_funcfl ? 1 : 3);
        if (is_funcfl) {
            read_mass(file_.elements.emplace_back());
            read_grid();
            file_.elements[0].embedding = read_samples(density_samples_, "the embedding energy");
            file_.elements[0].pairs = {read_samples(distance_samples_, "the effective charge")};
            file_.elements[0].densities = {read_samples(distance_samples_, "the density")};
        } else {
            read_alloy();
        }
        return std::move(file_);
    }

private:
    void read_titles(int count) {
        for (int line = 0; line < count && text_.next_line(); ++line) {
            const Words words = split_words(text_.line());
            const auto tag = std::ranges::find(words, "UNITS:");
            if (line == 0 && words.end() - tag > 1) file_.units = lower_case(tag[1]);
        }
    }

    void read_alloy() {
        next_line(2, "the number of elements, and their names");
        const std::int64_t count = text_.integer(0, "the number of elements");
        if (count < 1 || count > most_eam_elements || count + 1 != std::ssize(text_.words())) {
            text_.place().fail(
                fmt::format("the fourth line must have the number of elements, at most {}, and then as many names",
                            most_eam_elements));
        }
        for (const std::string_view name : std::span(text_.words()).subspan(1))
            file_.elements.emplace_back().name = name;
        read_grid();
        for (EamFile::Element& element : file_.elements) {
            read_mass(element);
            element.embedding = read_samples(density_samples_, "the embedding energy of " + quote(element.name));
            for (std::int64_t k = file_.style == EamStyle::setfl ? 1 : count; k > 0; --k)
                element.densities.push_back(read_samples(distance_samples_, "the density of " + quote(element.name)));
        }
        for (std::size_t row = 0; EamFile::Element & element : file_.elements) {
            for (std::size_t k = ++row; k > 0; --k)
                element.pairs.push_back(read_samples(distance_samples_, "a pair potential of " + quote(element.name)));
        }
    }

    void next_line(std::size_t least_words, std::string_view content) {
        if (!text_.next_words()) text_.place().fail(fmt::format("the file ends before {}", content));
        if (text_.words().size() >= least_words) return;
        text_.place().fail(
            fmt::format("expected {}, not {}; check that the file is for this style", content, quote(text_.line())));
    }

    void read_mass(EamFile::Element& element) {
        next_line(2, "an element's atomic number and mass");
        if (!parse_integer(text_.words()[0])) {
            text_.place().fail(
                fmt::format("expected an element's atomic number, not {}; check that the file is for this style",
                            quote(text_.words()[0])));
        }
        element.mass = text_.real(1, "a mass");
        if (element.mass <= 0) text_.place_of(1).fail("a mass must be positive");
    }

    void read_grid() {
        next_line(5, "Nrho, drho, Nr, dr and the cutoff");
        const auto count_at = [&](std::size_t word) {
            const std::int64_t count = text_.integer(word, "a number of points");
            if (count >= fewest_eam_samples && count <= most_eam_samples) return static_cast<std::size_t>(count);
            text_.place_of(word).fail(fmt::format("a table must have from {} to {} points, not {}", fewest_eam_samples,
                                                  most_eam_samples, count));
        };
        const auto positive_at = [&](std::size_t word, std::string_view meaning) {
            const double value = text_.real(word, meaning);
            if (value <= 0) text_.place_of(word).fail(fmt::format("{} must be positive, not {}", meaning, value));
            return value;
        };
        density_samples_ = count_at(0);
        file_.density_step = positive_at(1, "the step of the density");
        distance_samples_ = count_at(2);
        file_.distance_step = positive_at(3, "the step of the distance");
        file_.cutoff = positive_at(4, "the cutoff");
    }

    /// A function starts on a line of its own. As in LAMMPS, what is left of its last line is passed over.
    EamPotential::Samples read_samples(std::size_t count, const std::string& what) {
        const std::string meaning = "a value of " + what;
        EamPotential::Samples samples;
        while (samples.size() < count) {
            if (!text_.next_words()) {
                text_.place().fail(
                    fmt::format("the file ends after {} of the {} values of {}; it is cut short, or for another style",
                                samples.size(), count, what));
            }
            for (std::size_t word = 0; word < text_.words().size() && samples.size() < count; ++word)
                samples.push_back(text_.real(word, meaning));
        }
        return samples;
    }

    TextFile text_;
    EamFile file_;
    std::size_t density_samples_ = 0;
    std::size_t distance_samples_ = 0;
};

/// Evenly spaced points from zero on.
struct SampleGrid {
    double step = 0;
    std::size_t count = 0;
};

/// A function at the points of `grid`, by Lagrange's cubic through the four nearest of its own samples.
EamPotential::Samples resampled(const EamPotential::Samples& values, double step, SampleGrid grid, double factor) {
    EamPotential::Samples result(grid.count);
    for (std::size_t index = 0; index < grid.count; ++index) {
        const double x = static_cast<double>(index) * (grid.step / step);
        const double second = std::clamp(std::floor(x), 1.0, static_cast<double>(values.size() - 3));
        const double t = std::min(x - second, 2.0);
        const double* v = &values[static_cast<std::size_t>(second) - 1];
        result[index] = factor * (t * (t - 1) * ((t + 1) * v[3] - (t - 2) * v[0]) / 6 +
                                  (t + 1) * (t - 2) * ((t - 1) * v[1] - t * v[2]) / 2);
    }
    return result;
}

/// The grid that spans the functions of all elements with the longest of their steps. LAMMPS leaves out the last point
/// of funcfl files, which changes the slopes next to it.
SampleGrid common_grid(std::span<const EamChoice> elements, double EamFile::*step, const auto& samples_of) {
    SampleGrid grid;
    double end = 0;
    for (const auto& [file, element] : elements) {
        grid.step = std::max(grid.step, file->*step);
        end = std::max(end, file->*step * static_cast<double>(samples_of(file->elements[element]).size() - 1));
    }
    grid.count = std::llround(end / grid.step) + (elements[0].file->style == EamStyle::funcfl ? 0 : 1);
    return grid;
}

/// r phi(r) of two elements, in the run's units.
EamPotential::Samples pair_of(EamChoice a, EamChoice b, SampleGrid grid, EamUnits units) {
    const double unit = units.energy * units.length;
    if (a.file->style != EamStyle::funcfl) {
        const auto [low, high] = std::minmax(a.element, b.element);
        return resampled(a.file->elements[high].pairs[low], a.file->distance_step, grid, unit);
    }
    EamPotential::Samples product =
        resampled(a.file->elements[0].pairs[0], a.file->distance_step, grid, hartree_bohr * unit);
    std::ranges::transform(product, resampled(b.file->elements[0].pairs[0], b.file->distance_step, grid, 1),
                           product.begin(), std::multiplies{});
    return product;
}

}  // namespace

EamStyle eam_style_named(std::string_view name) {
    return name == "eam" ? EamStyle::funcfl : name == "eam/fs" ? EamStyle::finnis_sinclair : EamStyle::setfl;
}

EamFile read_eam_file(const std::filesystem::path& path, EamStyle style) {
    refuse_binary_file(path);
    return EamReader(path, style).read();
}

EamChoice choose_element(const EamFile& file, std::string_view name, const Place& place) {
    if (file.style == EamStyle::funcfl) return {&file, 0};
    Words names;
    for (const EamFile::Element& element : file.elements) {
        if (lower_case(element.name) == lower_case(name)) return {&file, names.size()};
        names.emplace_back(element.name);
    }
    place.fail(fmt::format("{} has no element {}, only {}", file.path.filename().string(), quote(name),
                           quote_list(names, "and")));
}

EamPotential combine_elements(std::span<const EamChoice> by_type, EamUnits units, const Place& place,
                              const std::function<bool(std::uint32_t, std::uint32_t)>& are_apart) {
    // Types share an element only if they are apart from the same others.
    EamPotential potential;
    std::vector<EamChoice> elements;
    std::vector<std::uint32_t> first_types;
    for (std::uint32_t type = 0; type < by_type.size(); ++type) {
        const auto is_alike = [&](std::uint32_t first) {
            bool is_same = by_type[first] == by_type[type];
            for (std::uint32_t other = 0; is_same && are_apart && other < by_type.size(); ++other)
                is_same = are_apart(first, other) == are_apart(type, other);
            return is_same;
        };
        const auto index =
            static_cast<std::uint32_t>(std::ranges::find_if(first_types, is_alike) - first_types.begin());
        potential.element_of_type.push_back(by_type[type].file != nullptr ? index : EamPotential::no_element);
        if (by_type[type].file == nullptr || index < elements.size()) continue;
        elements.push_back(by_type[type]);
        first_types.push_back(type);
    }
    if (elements.empty()) place.fail("no type of atom is an element of the EAM potential");

    const SampleGrid by_density =
        common_grid(elements, &EamFile::density_step, [](const auto& element) { return element.embedding; });
    const SampleGrid by_distance =
        common_grid(elements, &EamFile::distance_step, [](const auto& element) { return element.pairs[0]; });
    if (2 * std::pow(elements.size() + 1, 2) * static_cast<double>(by_distance.count) > most_eam_pieces ||
        by_density.count > most_eam_samples)
        place.fail(
            fmt::format("the EAM tables of these elements are over the limit of {} points in all", most_eam_pieces));
    potential.density_step = by_density.step;
    potential.distance_step = units.length * by_distance.step;
    for (const EamChoice& from : elements) {
        const EamFile& file = *from.file;
        const EamFile::Element& element = file.elements[from.element];
        potential.cutoff = std::max(potential.cutoff, units.length * file.cutoff);
        potential.embedding.push_back(resampled(element.embedding, file.density_step, by_density, units.energy));
        for (const EamChoice& to : elements) {
            const std::size_t which = file.style == EamStyle::finnis_sinclair ? to.element : 0;
            potential.densities.push_back(resampled(element.densities[which], file.distance_step, by_distance, 1));
            potential.pairs.push_back(pair_of(from, to, by_distance, units));
        }
    }
    for (std::size_t index = 0; are_apart && index < potential.pairs.size(); ++index) {
        if (!are_apart(first_types[index / elements.size()], first_types[index % elements.size()])) continue;
        std::ranges::fill(potential.densities[index], 0);
        std::ranges::fill(potential.pairs[index], 0);
    }
    return potential;
}

}  // namespace quadrel::md
