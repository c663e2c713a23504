// create_box and create_atoms.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "md/io/lammps/building/commands.hpp"
#include "md/io/lammps/building/dice.hpp"
#include "md/io/lammps/commands.hpp"

namespace quadrel::md {
namespace {

/// The lattice sites that one command may try, of which a region may keep few.
constexpr double max_sites_tried = 1 << 30;

/// How often a random point may miss its region.
constexpr int most_misses = 100'000;

struct NewAtoms {
    std::vector<Vec3> positions;
    std::vector<std::uint32_t> types;
};

/// Which points belong to the box. Along a periodic axis, the two images of a lattice site on a face may each round to
/// either side of it. So there the box is moved down by a millionth, and made as much shorter, which keeps just the
/// lower.
class BoxTest {
public:
    BoxTest(const LammpsSystem& system, double margin) : is_tilted_(system.box().tilt() != Vec3{}), box_(system.box()) {
        bounds_ = is_tilted_ ? Extent{{0, 0, 0}, {1, 1, 1}} : Extent{box_.lower, box_.upper};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double shift =
                system.structure.box.periodic[axis] ? margin * (bounds_.upper[axis] - bounds_.lower[axis]) : 0;
            bounds_.lower[axis] -= shift;
            bounds_.upper[axis] -= 2 * shift;
        }
    }

    bool operator()(Vec3 point) const {
        const Vec3 s = is_tilted_ ? project(to_fractions_, point - box_.lower) : point;
        const auto spans = [&](std::size_t axis) {
            return bounds_.lower[axis] <= s[axis] && s[axis] < bounds_.upper[axis];
        };
        return spans(0) && spans(1) && spans(2);
    }

private:
    bool is_tilted_;
    LammpsBox box_;
    Mat3 to_fractions_ = reciprocal(box_.vectors);
    Extent bounds_;
};

/// The sites in the order of z, y, x and the basis, each with the index of its basis site as its type.
NewAtoms lattice_sites(const LammpsSystem& system, const LammpsRegion* region, const Place& place) {
    const LammpsLattice& lattice = system.regions.lattice();
    const std::vector<Vec3>& basis = lattice.basis();
    if (basis.empty()) place.fail("create_atoms needs a lattice to fill a box or a region");
    const Extent space = extent_of(system.box());
    Extent cells = lattice.cells_in(region != nullptr ? space.cut_to(region->extent) : space);
    if (system.structure.dimensions() == 2) cells.lower.z = cells.upper.z = 0;
    const Vec3 counts = cells.upper - cells.lower + Vec3{1, 1, 1};
    const double tried = counts.x * counts.y * counts.z * static_cast<double>(basis.size());
    if (!(tried <= max_sites_tried)) {
        place.fail(fmt::format(
            "this would try {:.3g} lattice sites, and the limit is {:.3g}; check the lattice's scale and the units",
            tried, max_sites_tried));
    }

    NewAtoms sites;
    const BoxTest is_in_box(system, 1e-6);
    const auto along = [&](std::size_t axis) { return std::llround(counts[axis]); };
    for (std::int64_t row = 0; row < along(1) * along(2); ++row) {
        const auto [z, y] = std::lldiv(row, along(1));
        for (std::int64_t x = 0; x < along(0); ++x) {
            const Vec3 cell =
                cells.lower + Vec3{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
            for (std::uint32_t site = 0; site < basis.size(); ++site) {
                const Vec3 position = lattice.position_of(cell + basis[site]);
                if (!is_in_box(position) || (region != nullptr && !region->contains(position))) continue;
                if (sites.types.size() == sites.types.capacity())
                    require_room_for(static_cast<double>(system.size() + sites.types.size()), place);
                sites.positions.push_back(position);
                sites.types.push_back(site);
            }
        }
    }
    return sites;
}

/// The atoms so far, in cells at least `distance` wide, for keeping new ones that far from them.
class Crowd {
public:
    Crowd(LammpsSystem& system, double distance)
        : box_{system.box().vectors, system.structure.box.periodic}, lower_(system.box().lower), distance_(distance) {
        const Vec3 widths = box_.widths();
        for (std::size_t axis = 0; axis < 3; ++axis)
            counts_[axis] = std::clamp(std::floor(widths[axis] / distance), 1.0, 1e6);
        for (const Vec3 position : system.ids().positions) add(position);
    }

    void add(Vec3 position) { cells_[cell_of(position, {})].push_back(position); }

    [[nodiscard]] bool has_room_at(Vec3 position) const {
        const auto is_near = [&](Vec3 other) { return norm(images_.nearest(position - other)) < distance_; };
        for (int k = 0; k < 27; ++k) {
            const auto found = cells_.find(cell_of(position, {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}));
            if (found != cells_.end() && std::ranges::any_of(found->second, is_near)) return false;
        }
        return true;
    }

private:
    using Cell = std::array<int, 3>;

    [[nodiscard]] Cell cell_of(Vec3 position, Cell offset) const {
        const Vec3 s = project(to_fractions_, position - lower_);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double index = std::floor(s[axis] * counts_[axis]) + offset[axis];
            offset[axis] = static_cast<int>(index - counts_[axis] * std::floor(index / counts_[axis]));
        }
        return offset;
    }

    Box box_;
    Images images_{box_};
    Mat3 to_fractions_ = reciprocal(box_.vectors);
    Vec3 lower_;
    double distance_;
    Vec3 counts_;
    std::map<Cell, std::vector<Vec3>> cells_;
};

class AtomCreator {
public:
    AtomCreator(CommandWords& words, LammpsSystem& system) : words_(words), system_(system) {}

    NewAtoms create() {
        const std::string_view type = words_.word("a type");
        if (std::ranges::count(words_.rest(), "mol") > 0)
            words_.place().refuse("create_atoms of molecules", advice_to_write_data);
        type_ = require_lammps_type(type, system_.structure.species, words_.place());
        const std::string_view style = words_.choice("its style", "box region single random");
        return style == "single" ? single() : style == "random" ? at_random() : on_lattice(style == "region");
    }

private:
    const LammpsRegion* read_region() { return system_.regions.require(words_.word("a region"), words_.place()).get(); }

    NewAtoms on_lattice(bool has_region) {
        NewAtoms atoms = lattice_sites(system_, has_region ? read_region() : nullptr, words_.place());
        std::vector<std::uint32_t> type_of_site(system_.regions.lattice().basis().size(), type_);
        std::vector<bool> is_kept(atoms.types.size(), true);
        while (!words_.empty()) {
            const std::string_view keyword = words_.choice("a keyword", "basis ratio subset units");
            if (keyword == "basis") {
                const auto site = static_cast<std::size_t>(words_.whole("a basis site", 1));
                if (site > type_of_site.size())
                    words_.place().fail(fmt::format("the lattice has only {} basis sites", type_of_site.size()));
                type_of_site[site - 1] =
                    require_lammps_type(words_.word("a type"), system_.structure.species, words_.place());
            } else if (keyword == "units") {
                words_.choice("its units", "lattice box");
            } else {
                const auto sites = static_cast<double>(is_kept.size());
                const double count = keyword == "ratio" ? std::floor(words_.fraction("the ratio") * sites)
                                                        : static_cast<double>(words_.whole("a count", 1));
                if (count > sites) words_.place().fail(fmt::format("there are only {} lattice sites", sites));
                Dice(words_).keep_only(is_kept, count);
            }
        }
        NewAtoms kept;
        for (std::size_t site = 0; site < is_kept.size(); ++site) {
            if (!is_kept[site]) continue;
            kept.positions.push_back(atoms.positions[site]);
            kept.types.push_back(type_of_site[atoms.types[site]]);
        }
        return kept;
    }

    /// As in LAMMPS, a point outside the box makes no atom.
    NewAtoms single() {
        Vec3 position = words_.vector("a coordinate");
        bool is_in_cells = true;
        bool is_wrapped = false;
        while (!words_.empty()) {
            if (words_.choice("a keyword", "remap units") == "remap") {
                is_wrapped = words_.flag("remap");
            } else {
                is_in_cells = words_.choice("its units", "lattice box") == "lattice";
            }
        }
        if (is_in_cells) position = times_each(system_.regions.lattice().spacing(), position);
        const LammpsBox& box = system_.box();
        if (is_wrapped)
            position -=
                combine(box.vectors,
                        box.laps_of(position, Images({box.vectors, system_.structure.box.periodic}).to_fractions()));
        if (BoxTest(system_, 0)(position)) return {{position}, {type_}};
        system_.structure.notes.push_back(
            words_.place().say("this point lies outside the box, so as in LAMMPS there is no atom"));
        return {};
    }

    /// `N seed region`. With `overlap`, an atom that finds no room in `maxtry` tries is left out, as in LAMMPS.
    NewAtoms at_random() {
        const std::int64_t count = words_.whole("a count", 0);
        require_room_for(static_cast<double>(system_.size()) + static_cast<double>(count), words_.place());
        Dice dice(words_);
        const LammpsRegion* region = words_.take("NULL") ? nullptr : read_region();
        double distance = 0;
        std::int64_t tries = 10;
        bool is_in_cells = true;
        while (!words_.empty()) {
            const std::string_view keyword = words_.choice("a keyword", "overlap maxtry units");
            if (keyword == "overlap") distance = words_.positive("the overlap");
            if (keyword == "maxtry") tries = std::min<std::int64_t>(words_.whole("maxtry", 1), most_misses);
            if (keyword == "units") is_in_cells = words_.choice("its units", "lattice box") == "lattice";
        }
        std::optional<Crowd> crowd;
        if (distance > 0) crowd.emplace(system_, distance * (is_in_cells ? system_.regions.lattice().spacing().x : 1));

        NewAtoms atoms;
        for (std::int64_t atom = 0; atom < count; ++atom) {
            Vec3 position = draw(dice, region);
            for (std::int64_t left = tries; crowd && left > 1 && !crowd->has_room_at(position); --left)
                position = draw(dice, region);
            if (crowd && !crowd->has_room_at(position)) continue;
            if (crowd) crowd->add(position);
            atoms.positions.push_back(position);
        }
        atoms.types.assign(atoms.positions.size(), type_);
        if (std::ssize(atoms.types) < count)
            system_.structure.notes.push_back(
                words_.place().say(fmt::format("only {} of the {} atoms have found room", atoms.types.size(), count)));
        return atoms;
    }

    Vec3 draw(Dice& dice, const LammpsRegion* region) const {
        const Extent whole = extent_of(system_.box());
        const Extent space = region != nullptr ? whole.cut_to(region->extent) : whole;
        for (int misses = 0; misses < most_misses; ++misses) {
            Vec3 point = dice.point_between(space.lower, space.upper);
            if (system_.structure.dimensions() == 2) point.z = 0;
            if (is_in_box_(point) && (region == nullptr || region->contains(point))) return point;
        }
        words_.place().fail("next to none of this region lies within the box");
    }

    CommandWords& words_;
    LammpsSystem& system_;
    BoxTest is_in_box_{system_, 0};
    std::uint32_t type_ = 0;
};

}  // namespace

/// `types region`, and the numbers of types of bonds and the like.
void create_box(CommandWords words, LammpsSystem& system) {
    const Place& place = words.place();
    const auto types = static_cast<std::size_t>(words.whole("the number of types", 1));
    if (types > max_types) place.fail(fmt::format("there must be from 1 to {} atom types, not {}", max_types, types));
    const LammpsRegion& region = *system.regions.require(words.word("a region"), place);
    LammpsBox box = region.prism.value_or(LammpsBox::between(region.extent.lower, region.extent.upper));
    if (norm(box.upper - box.lower) > 1e19) place.fail("create_box needs a region that is bounded on all sides");

    // LAMMPS moves a shrink-wrapped face out by this share of the box, so the sites on it become atoms.
    const Vec3 margin = 1e-4 * (box.upper - box.lower);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (system.boundary[axis][0] == 's') box.lower[axis] -= margin[axis];
        if (system.boundary[axis][1] == 's') box.upper[axis] += margin[axis];
    }
    system.set_box(LammpsBox::between(box.lower, box.upper, box.tilt()), place);
    for (std::size_t type = 1; type <= types; ++type)
        system.structure.species.push_back({std::to_string(type), place, std::nullopt});

    while (!words.empty()) {
        const std::string_view keyword = words.word("a keyword");
        TermTable* table =
            keyword.ends_with("/types") ? system.molecules.find_table(keyword.substr(0, keyword.find('/'))) : nullptr;
        if (table == nullptr && !keyword.starts_with("extra/"))
            place.refuse("create_box with the keyword " + quote(keyword));
        const std::int64_t count = words.whole("a count", 0);
        if (table == nullptr) continue;
        if (count > max_term_types) place.fail(fmt::format("there may be at most {} {}", max_term_types, keyword));
        table->set_type_count(count);
    }
}

void create_atoms(CommandWords words, LammpsSystem& system) {
    const NewAtoms atoms = AtomCreator(words, system).create();
    LammpsIds& ids = system.ids();
    const std::size_t earlier = system.size();
    require_room_for(static_cast<double>(earlier + atoms.types.size()), words.place());
    std::int64_t last_id = earlier > 0 ? ids.atoms.back() : 0;
    std::int64_t last_rank = earlier > 0 ? std::ranges::max(ids.ranks) : 0;
    if (last_id > std::numeric_limits<std::int64_t>::max() / 2)
        words.place().fail("the ids so far are too large to go on from");

    std::vector<std::uint32_t> sources(earlier + atoms.types.size(), new_atom);
    std::iota(sources.begin(), sources.begin() + static_cast<std::ptrdiff_t>(earlier), 0);
    system.rearrange(sources);
    for (std::size_t id = earlier; id < system.size(); ++id) {
        ids.atoms[id] = ++last_id;
        ids.ranks[id] = ++last_rank;
        ids.positions[id] = atoms.positions[id - earlier];
        system.structure.types[id] = atoms.types[id - earlier];
        system.structure.positions[id] = system.units().length * ids.positions[id];
    }
}

}  // namespace quadrel::md
