// Seeded systems of molecules, in "md" units, for tests of the engines. They stand steps of 1 fs.
#pragma once

#include <algorithm>
#include <numbers>

#include "md/physics/bonded/bonded.kernel.h"
#include "md/physics/constraints/constraint_groups.hpp"
#include "support/systems.hpp"

namespace quadrel::md::testing {

struct MoleculeOptions {
    CoulombMethod coulomb = CoulombMethod::reaction_field;
    double cutoff = 0.9;
    bool constraints = true;  ///< else harmonic bonds in their place
    bool all_bonds = false;   ///< are constrained, and methane is rigid
    bool restraints = false;
    bool frozen = false;   ///< some lone atoms, centres of stars, ends of links and corners of triangles
    bool wrapped = false;  ///< atom by atom, which splits molecules across the faces
    double temperature = 300;
    std::uint64_t seed = 1;
};

/// Adds molecules one at a time, each turned at random.
class MoleculeMaker {
public:
    MoleculeMaker(const Box& box, const MoleculeOptions& options) : options_(options), dice_(options.seed) {
        sample_.system.units = md_units;
        sample_.system.box = box;
        ForceField& force_field = sample_.system.force_field;
        force_field.type_names = {"O", "H", "C", "bare"};
        const std::array sigmas{0.315, 0.12, 0.3, 0.0};
        const std::array epsilons{0.636, 0.08, 0.4, 0.0};
        for (std::size_t a = 0; a < 4; ++a) {
            for (std::size_t b = 0; b < 4; ++b) {
                force_field.pairs.push_back(
                    {(sigmas[a] + sigmas[b]) / 2, std::sqrt(epsilons[a] * epsilons[b]), options.cutoff});
            }
        }
        force_field.coulomb = {options.coulomb, options.cutoff, 78.3, md_units.coulomb};
    }

    /// TIP3P. With four sites, the last is in the plane; with five, the last two are out of it.
    void add_water(Vec3 centre, int sites) {
        begin(centre);
        constexpr double leg = 0.09572;
        constexpr double half_base = 0.075695;
        const double height = std::sqrt(leg * leg - half_base * half_base);
        const double charge = sites == 5 ? 0.241 : 0.417;
        const std::uint32_t o = add({}, oxygen, 15.999, sites == 3 ? -2 * charge : 0);
        const std::uint32_t h1 = add({half_base, height, 0}, bare, 1.008, charge);
        const std::uint32_t h2 = add({-half_base, height, 0}, bare, 1.008, charge);
        fix(o, h1, leg);
        fix(o, h2, leg);
        fix(h1, h2, 2 * half_base);
        if (sites == 4) add_site(VirtualSite::on_triangle({0, o, h1, h2}, 0.128, 0.128), -2 * charge);
        if (sites == 5) {
            for (const double side : {-1, 1})
                add_site(VirtualSite::on_triangle({0, o, h1, h2}, -0.345, -0.345, side * 6.44), -charge);
        }
        exclude_all();
    }

    /// No two sides or masses are alike.
    void add_triangle(Vec3 centre) {
        begin(centre);
        const std::uint32_t a = add({-0.05, -0.03, 0}, hydrogen, 2, 0.2);
        const std::uint32_t b = add({0.08, -0.02, 0}, carbon, 12, 0.1);
        const std::uint32_t c = add({0, 0.07, 0}, oxygen, 16, -0.3);
        for (const auto& [from, to] : {AtomIds<2>{a, b}, {c, b}, {a, c}}) fix(from, to, distance(from, to));
        maybe_freeze(b);
        exclude_all();
    }

    void add_methane(Vec3 centre) {
        begin(centre);
        const std::uint32_t first_hydrogen = add(0.109 * tetrahedron[0], hydrogen, 1.008, 0.06);
        const std::uint32_t middle = add({}, carbon, 12.011, -0.24);
        fix(first_hydrogen, middle, 0.109);
        for (std::size_t k = 1; k < 4; ++k) add_hydrogen(middle, tetrahedron[k]);
        for (const auto& atoms : paths<3>()) topology().angles.push_back({atoms, 300, std::acos(-1.0 / 3)});
        for (std::uint32_t k = 0; options_.all_bonds && k < 5; ++k) {  // the sixth would be redundant
            const auto [a, b] = std::array<AtomIds<2>, 5>{{{0, 2}, {0, 3}, {0, 4}, {2, 3}, {2, 4}}}[k];
            topology().constraints.push_back({{first_ + a, first_ + b}, distance(first_ + a, first_ + b)});
        }
        maybe_freeze(dice_.chance(0.5) ? middle : first_hydrogen);
        exclude_all();
    }

    /// Three beads in a straight line, joined by FENE bonds, with a site between two of them.
    void add_rod(Vec3 centre) {
        begin(centre);
        const std::uint32_t a = add({-0.145, 0, 0}, carbon, 14, 0.2);
        const std::uint32_t b = add({}, carbon, 20, 0);
        const std::uint32_t c = add({0.145, 0, 0}, oxygen, 30, 0.1);
        topology().fene_bonds.push_back({{a, b}, 3300, 0.225, 2.5, 0.15});
        topology().fene_bonds.push_back({{c, b}, 3300, 0.225, 2.5, 0.15});
        topology().angles.push_back({{a, b, c}, 200, std::numbers::pi});
        topology().cosine_angles.push_back({{a, b, c}, {12, 15, 3}});
        topology().bonds.push_back({{a, c}, 2e4, 0.29, Imaging::nearest, true});
        add_site({{0, b, c}, {{0.7}, {0.3}}}, -0.3);
        exclude_all();
    }

    void add_ion(Vec3 centre) {
        begin(centre);
        const std::uint32_t id = add({}, oxygen, 23, dice_.chance(0.7) ? 1 : -1);
        maybe_restrain(id);
        maybe_freeze(id);
    }

    /// Five heavy atoms, of which the first three bear three, two and one hydrogens.
    void add_chain(Vec3 centre) {
        begin(centre);
        const std::array links{tetrahedron[0], -1 * tetrahedron[1], tetrahedron[2], -1 * tetrahedron[1]};
        AtomIds<5> spine{};
        Vec3 place{0.05, -0.17, -0.11};
        for (std::size_t k = 0; k < 5; ++k) {
            spine[k] = add(place, carbon, 12 + static_cast<double>(k), k < 3 ? -0.12 : k == 3 ? 0.3 : -0.3);
            if (k > 0) options_.all_bonds ? fix(spine[k - 1], spine[k], 0.15) : bond(spine[k - 1], spine[k], 0.15);
            if (k < 4) place += 0.15 * links[k];
        }
        for (const std::size_t k : {1, 2, 3}) add_hydrogen(spine[0], tetrahedron[k]);
        for (const std::size_t k : {2, 3}) add_hydrogen(spine[1], -1 * tetrahedron[k]);
        const std::uint32_t last_hydrogen = add_hydrogen(spine[2], tetrahedron[3]);

        add_angles_and_torsions();
        const auto [a, b, c, d, e] = spine;
        topology().impropers.push_back(
            {{c, b, d, last_hydrogen}, 80, dihedral({c, b, d, last_hydrogen}) + dice_.between(-0.1, 0.1)});
        if (topology().maps.size() < 2) add_map(topology().maps.empty() ? 12 : 5);
        topology().torsion_pairs.push_back({{a, b, c, d, b, c, d, e}, dice_.below(topology().maps.size())});
        maybe_restrain(b);
        maybe_restrain(e);
    }

    /// An atom with many others around it, each held by a constraint.
    void add_hub(Vec3 centre, std::uint32_t arms) {
        begin(centre);
        const std::uint32_t hub = add({}, bare, 60, 0);
        for (std::uint32_t k = 0; k < arms; ++k) {
            const Vec3 way{std::cos(2.4 * k), std::sin(2.4 * k), 2.0 * k / arms - 1};
            fix(hub, add(0.2 * way / norm(way), bare, 12, 0), 0.2);
        }
    }

    /// A zigzag of carbons along x with a hydrogen on each, and all bonds constrained. Every tenth carbon bears sites
    /// that are no weighted means of their parents.
    void add_polymer(Vec3 start, std::uint32_t carbons) {
        begin(start);
        axes_ = {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
        for (std::uint32_t k = 0; k < carbons; ++k) {
            const std::uint32_t id = add({0.1225 * k, 0.0866 * (k % 2), 0}, bare, 12, 0);
            add_hydrogen(id, {0, k % 2 == 0 ? -0.577 : 0.577, 0.817});
            if (k > 0) fix(id - 2, id, distance(id - 2, id));
            if (k > 0) topology().angles.push_back({{id - 2, id, id + 1}, 300, 1.91});
            if (k > 1) topology().cosine_angles.push_back({{id - 4, id - 2, id}, {200.0 / 9, 400.0 / 3, 200}, true});
        }
        for (std::uint32_t id = first_ + 2; id + 2 < first_ + 2 * carbons; id += 20) {
            add_site({{0, id, id - 2, id + 2, id + 1},
                      {{0.7, -1, 0}, {0.1, 0.5, -1}, {0.1, 0.5, 0}, {0.1, 0, 1}},
                      0,
                      {0.02, -0.03, 0.04}},
                     0);
            add_site({{0, id, id + 1}, {{1, -1}, {0, 1}}, 0, {0.05, 0, 0}}, 0);
            for (const std::uint32_t site : {size() - 2, size() - 1})
                topology().restraints.push_back({{site}, 100, sample_.state.positions[id]});
        }
        for (std::uint32_t id = first_; id < first_ + 2 * carbons; ++id) {
            sample_.system.types[id] = bare;
            sample_.system.charges[id] = 0;
        }
    }

    /// Shaken a little, then put on the constraints, and heated.
    Sample finish() {
        auto& exclusions = topology().exclusions;
        for (AtomIds<2>& pair : exclusions) std::ranges::sort(pair);
        std::ranges::sort(exclusions);
        jiggle(sample_, 0.002, options_.seed);
        ConstraintSolver(sample_.system).prepare(sample_.system.box, sample_.state);
        if (options_.wrapped) {
            for (Vec3& position : sample_.state.positions) position = Images(sample_.system.box).wrap(position);
        }
        sample_.heat(options_.temperature, options_.seed);
        return sample_;
    }

private:
    enum Type : std::uint32_t { oxygen, hydrogen, carbon, bare };

    static constexpr double slant = std::numbers::inv_sqrt3;
    static constexpr std::array<Vec3, 4> tetrahedron{
        {{slant, slant, slant}, {slant, -slant, -slant}, {-slant, slant, -slant}, {-slant, -slant, slant}}};

    Topology& topology() { return sample_.system.topology; }
    [[nodiscard]] std::uint32_t size() const { return sample_.system.size(); }
    [[nodiscard]] Vec3 link(std::uint32_t a, std::uint32_t b) const {
        return sample_.state.positions[b] - sample_.state.positions[a];
    }
    [[nodiscard]] double distance(std::uint32_t a, std::uint32_t b) const { return norm(link(a, b)); }
    [[nodiscard]] double dihedral(AtomIds<4> atoms) const {
        const auto [a, b, c, d] = atoms;
        const kernels::SinCos angle = kernels::dihedral_of(link(a, b), link(b, c), link(c, d)).angle;
        return std::atan2(angle.sine, angle.cosine);
    }

    void begin(Vec3 centre) {
        const Vec3 x = dice_.point(-1, 1);
        const Vec3 y = cross(x, dice_.point(-1, 1));
        axes_ = {x / norm(x), y / norm(y), cross(x, y) / norm(cross(x, y))};
        centre_ = centre;
        first_ = size();
        bonded_.clear();
    }

    std::uint32_t add(Vec3 place, Type type, double mass, double charge) {
        sample_.add(centre_ + combine(axes_, place), type, mass, charge);
        return size() - 1;
    }

    std::uint32_t add_hydrogen(std::uint32_t bearer, Vec3 direction) {
        const std::uint32_t id = add({}, hydrogen, 1.008, 0.06);
        sample_.state.positions[id] = sample_.state.positions[bearer] + 0.109 * combine(axes_, direction);
        fix(bearer, id, 0.109);
        return id;
    }

    void add_site(VirtualSite site, double charge) {
        site.atoms[0] = add({}, bare, 0, charge);
        topology().sites.push_back(site);
    }

    void bond(std::uint32_t a, std::uint32_t b, double length) {
        topology().bonds.push_back({{a, b}, dice_.between(1e5, 2e5), length});
        bonded_.push_back({a, b});
    }

    void fix(std::uint32_t a, std::uint32_t b, double length) {
        if (options_.constraints) {
            topology().constraints.push_back({{a, b}, length});
            bonded_.push_back({a, b});
        } else {
            bond(a, b, length);
        }
    }

    void maybe_freeze(std::uint32_t id) {
        if (options_.frozen && dice_.chance(0.6)) sample_.system.masses[id] = 0;
    }

    void maybe_restrain(std::uint32_t id) {
        if (!options_.restraints) return;
        topology().restraints.push_back({{id}, 1000, sample_.state.positions[id] + dice_.point(-0.03, 0.03)});
        topology().restraints.back().arm = 0.1 * Vec3{1.0 * (id % 3), -1, 1.0 * (id % 2)};
    }

    void exclude_all() {
        for (std::uint32_t a = first_; a < size(); ++a) {
            for (std::uint32_t b = a + 1; b < size(); ++b) topology().exclusions.push_back({a, b});
        }
    }

    /// Along the bonds of the present molecule, which has no ring. Each comes both ways round if `both_ways`.
    template <std::size_t count>
    [[nodiscard]] std::vector<AtomIds<count>> paths(bool both_ways = false) const {
        std::vector<AtomIds<count>> found;
        for (const auto& [a, b] : bonded_) {
            for (const auto& [from, to] : {AtomIds<2>{a, b}, {b, a}}) {
                if constexpr (count == 2) {
                    found.push_back({from, to});
                } else {
                    for (const auto& start : paths<count - 1>(true)) {
                        if (start.back() != from || start[count - 3] == to) continue;
                        std::ranges::copy(start, found.emplace_back().begin());
                        found.back().back() = to;
                    }
                }
            }
        }
        if (!both_ways) std::erase_if(found, [](const auto& path) { return path.front() > path.back(); });
        return found;
    }

    void add_angles_and_torsions() {
        for (const auto& atoms : paths<2>()) topology().exclusions.push_back(atoms);
        for (const auto& atoms : paths<3>()) {
            const AtomIds<2> ends{atoms.front(), atoms.back()};
            topology().exclusions.push_back(ends);
            topology().angles.push_back({atoms, dice_.between(250, 400), dice_.between(1.88, 1.94)});
            if (dice_.chance(0.3)) topology().urey_bradleys.push_back({ends, 1e4, distance(ends[0], ends[1])});
        }
        for (const auto& atoms : paths<4>()) {
            const AtomIds<2> ends{atoms.front(), atoms.back()};
            topology().exclusions.push_back(ends);
            do {
                topology().torsions.push_back(
                    {atoms, dice_.between(-1, 1), static_cast<int>(dice_.below(7)), dice_.between(-3, 3)});
            } while (dice_.chance(0.3));
            if (dice_.chance(0.5)) {
                topology().scaled_pairs.push_back({ends, 2e-8, 1e-4, dice_.between(-0.02, 0.02)});
            } else {
                topology().weighted_pairs.push_back({ends, dice_.between(0, 1), dice_.between(0, 1)});
            }
        }
    }

    void add_map(std::size_t size) {
        CorrectionMap map{size, std::vector<double>(size * size)};
        for (double& energy : map.energies) energy = dice_.between(-2, 2);
        topology().maps.push_back(map);
    }

    MoleculeOptions options_;
    Dice dice_;
    Sample sample_;

    // Of the present molecule.
    Vec3 centre_;
    Mat3 axes_{};
    std::uint32_t first_ = 0;
    std::vector<AtomIds<2>> bonded_;
};

/// Points at least `spacing` apart that fill the cell, with some on its faces. With no cell, 27 points.
inline std::vector<Vec3> lattice_in(const Box& box, double spacing) {
    const Box cell = box.has_cell() ? box : Box::orthorhombic(3 * spacing * Vec3{1, 1, 1});
    const auto count = [&](std::size_t axis) { return static_cast<int>(cell.widths()[axis] / spacing + 1e-9); };
    std::vector<Vec3> points;
    for (int a = 0; a < count(0); ++a) {
        for (int b = 0; b < count(1); ++b) {
            for (int c = 0; c < count(2); ++c) {
                points.push_back(combine(cell.vectors, {1.0 * a / count(0), 1.0 * b / count(1), 1.0 * c / count(2)}));
            }
        }
    }
    return points;
}

/// A gas with a molecule every 0.8 nm, of about five atoms. Any eight in a row hold every kind of term, cluster and
/// site. The ions leave a net charge.
inline Sample mixed_molecules(const Box& box, const MoleculeOptions& options = {}) {
    MoleculeMaker maker(box, options);
    for (int index = 0; const Vec3& point : lattice_in(box, 0.8)) {
        const int kind = index++ % 8;
        if (kind == 0) maker.add_chain(point);
        if (kind == 1) maker.add_ion(point);
        if (kind == 2) maker.add_methane(point);
        if (kind == 3) maker.add_triangle(point);
        if (kind == 4) maker.add_rod(point);
        if (kind >= 5) maker.add_water(point, kind - 2);
    }
    return maker.finish();
}

/// A water every 0.31 nm, as in the liquid. They are turned at random, so they heat up.
inline Sample waters(const Box& box, const MoleculeOptions& options = {}, int sites = 3) {
    MoleculeMaker maker(box, options);
    for (const Vec3& point : lattice_in(box, 0.31)) maker.add_water(point, sites);
    return maker.finish();
}

}  // namespace quadrel::md::testing
