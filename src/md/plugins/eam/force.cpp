#include "md/plugins/eam/force.hpp"

#include <algorithm>

#include "md/io/eam/reader.hpp"
#include "md/model/sphere_grid.hpp"
#include "md/physics/pair/tabulation.hpp"
#include "md/plugins/eam/embedding.kernel.h"
#include "md/plugins/readers.hpp"

namespace quadrel::md::eam {
namespace {

using Samples = EamPotential::Samples;

/// The slope at a sample, by its index: the central difference of five points, or of fewer near an end. These are the
/// slopes that LAMMPS and its forerunner DYNAMO take, and so those that the published potentials were fitted with.
double slope_at(const Samples& values, std::size_t index) {
    const std::size_t last = values.size() - 1;
    if (index == 0 || index == last) return index == 0 ? values[1] - values[0] : values[last] - values[last - 1];
    const double near = values[index + 1] - values[index - 1];
    if (index == 1 || index == last - 1) return near / 2;
    return (8 * near - (values[index + 2] - values[index - 2])) / 12;
}

void append_spline(const Samples& values, std::vector<PairSpline::Piece>& table) {
    for (std::size_t index = 0; index + 1 < values.size(); ++index) {
        table.push_back(
            hermite_piece({values[index], values[index + 1]}, {slope_at(values, index), slope_at(values, index + 1)}));
    }
}

/// The value and the slope, by distance, of one of the splines in the pair table.
std::array<double, 2> look_up(const Force& force, std::size_t spline, double distance) {
    const double x = distance * force.pairs.inverse_step;
    const double piece = std::min(std::floor(x), force.pairs.pieces - 1);
    const double t = std::min(x - piece, 1.0);
    const auto& [c0, c1, c2, c3] =
        force.pair_table[static_cast<std::size_t>(static_cast<double>(spline) * force.pairs.pieces + piece)];
    return {c0 + t * (c1 + t * (c2 + t * c3)), force.pairs.inverse_step * (c1 + t * (2 * c2 + 3 * t * c3))};
}

}  // namespace

const std::string_view keys = "file style";

std::shared_ptr<const PluginForce> read(const Setting& table, const System& system,
                                        std::span<const Vec3> /*positions*/) {
    if (system.units != md_units) table.fail(R"(needs units = "md", since a potential's file is in eV and Å)");
    const Setting& name = table.at("file");
    const std::filesystem::path path = find_file(name, std::filesystem::path(name.place().file).parent_path());
    const EamFile file = read_eam_file(path, eam_style_named(table.at("style").choice("eam eam/alloy eam/fs")));
    std::vector<EamChoice> choices;
    for (const std::string& type : system.force_field.type_names)
        choices.push_back(choose_element(file, type, name.place()));
    return std::make_shared<Force>(combine_elements(choices, metal_in_md_units, name.place()), std::vector{path});
}

Force::Force(const EamPotential& potential, std::vector<std::filesystem::path> read)
    : cutoff(potential.cutoff), sources(std::move(read)), element_of_type(potential.element_of_type) {
    const auto given = static_cast<std::uint32_t>(potential.elements());
    const std::size_t elements = given + (std::ranges::count(element_of_type, EamPotential::no_element) > 0 ? 1 : 0);
    std::ranges::replace(element_of_type, EamPotential::no_element, given);

    const Samples no_pair(potential.pairs.front().size());
    pairs = {cutoff * cutoff, 1 / potential.distance_step, static_cast<double>(no_pair.size() - 1),
             static_cast<double>(elements)};
    for (const std::vector<Samples>* functions : {&potential.densities, &potential.pairs}) {
        for (std::size_t a = 0; a < elements; ++a) {
            for (std::size_t b = 0; b < elements; ++b)
                append_spline(a < given && b < given ? (*functions)[a * given + b] : no_pair, pair_table);
        }
    }

    const Samples no_embedding(potential.embedding.front().size());
    embedding = {1 / potential.density_step, static_cast<std::uint32_t>(no_embedding.size() - 1)};
    std::vector<PairSpline::Piece> pieces;
    for (std::size_t element = 0; element < elements; ++element)
        append_spline(element < given ? potential.embedding[element] : no_embedding, pieces);
    for (const PairSpline::Piece& piece : pieces)
        embedding_table.insert(embedding_table.end(), piece.begin(), piece.end());
}

double Force::evaluate(const System& system, const std::vector<Vec3>& positions, std::vector<Vec3>& forces,
                       Mat3& virial) const {
    const auto elements = static_cast<std::size_t>(pairs.elements);
    const auto element_of = [&](std::size_t id) { return element_of_type[system.types[id]]; };
    const auto spline_of = [&](std::size_t from, std::size_t to) {
        return element_of(from) * elements + element_of(to);
    };

    std::vector<SpherePair> near;
    std::vector<double> densities(system.size());
    visit_close_spheres(system.box, positions, std::vector(system.size(), cutoff), 0, [&](SpherePair pair) {
        const auto [i, j, distance] = pair;
        if (std::ranges::binary_search(system.topology.exclusions, AtomIds<2>{i, j})) return true;
        near.push_back(pair);
        densities[i] += look_up(*this, spline_of(j, i), distance)[0];
        densities[j] += look_up(*this, spline_of(i, j), distance)[0];
        return true;
    });

    double energy = 0;
    std::vector<double> slopes(system.size());
    for (std::size_t id = 0; id < system.size(); ++id) {
        const kernels::Embedded embedded =
            kernels::embed(embedding, embedding_table.data(), element_of(id), densities[id]);
        energy += embedded.energy;
        slopes[id] = embedded.slope;
    }

    const Images images(system.box);
    for (const auto& [i, j, distance] : near) {
        const auto [product, product_slope] = look_up(*this, elements * elements + spline_of(i, j), distance);
        const double slope = slopes[i] * look_up(*this, spline_of(j, i), distance)[1] +
                             slopes[j] * look_up(*this, spline_of(i, j), distance)[1] +
                             (product_slope - product / distance) / distance;
        const Vec3 separation = images.nearest(positions[i] - positions[j]);
        const Vec3 force = -slope / distance * separation;
        energy += product / distance;
        forces[i] += force;
        forces[j] -= force;
        for (std::size_t axis = 0; axis < 3; ++axis) virial[axis] += separation[axis] * force;
    }
    return energy;
}

}  // namespace quadrel::md::eam
