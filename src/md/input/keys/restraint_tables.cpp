#include "md/input/keys/restraint_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"
#include "md/input/keys/axes_and_ramps.hpp"
#include "md/input/selection/selection.hpp"
#include "md/io/common/term_forms.hpp"

namespace quadrel::md {
namespace {

class RestraintTable {
public:
    RestraintTable(const Setting& table, const Hydrogens& hydrogens, Structure& structure)
        : table_(table), hydrogens_(hydrogens), structure_(structure) {
        // A named restraint leaves its stiffness to its set.
        if (const Setting* name = table.find("name")) {
            const std::vector<RestraintSet>& sets = structure.topology.restraint_sets;
            set_ =
                static_cast<std::uint32_t>(std::ranges::find(sets, name->text(), &RestraintSet::name) - sets.begin());
        } else {
            stiffness_ = table.at("stiffness").non_negative();
        }
        if (const Setting* width = table.find("flat_bottom")) flat_bottom_ = width->non_negative();
    }

    void apply() {
        const Setting* stated = table_.find("kind");
        const std::string kind = stated != nullptr ? stated->choice("position distance angle dihedral") : "position";
        if (const Setting* stray = table_.find(kind == "position" ? "centre" : "axes"))
            stray->fail(fmt::format("is not for a restraint of kind = {}", quote(kind)));

        Topology& topology = structure_.topology;
        if (kind == "position") restrain_positions();
        if (kind == "distance") restrain(topology.distance_restraints, read_distance(), 1);
        if (kind == "angle") restrain(topology.angle_restraints, read_angle(), radians_per_degree);
        if (kind == "dihedral") restrain(topology.dihedral_restraints, table_.at("centre").real(), radians_per_degree);
    }

private:
    void restrain_positions() {
        const Setting* letters = table_.find("axes");
        const Axes axes = letters != nullptr ? read_axes(*letters) : all_axes;
        const std::vector<Vec3>& references =
            structure_.reference_positions.empty() ? structure_.positions : structure_.reference_positions;
        for (const std::uint32_t id : select_atoms(table_.at("atoms"), structure_, hydrogens_, Massless::left_out)) {
            if (stiffness_ == 0) continue;
            structure_.topology.restraints.push_back(
                {{id}, stiffness_, references[id], Imaging::nearest, {}, axes, flat_bottom_, set_});
        }
    }

    /// A distance is measured between nearest images, and so never gets beyond half the box.
    [[nodiscard]] double read_distance() const {
        const Setting& centre = table_.at("centre");
        const double half_box = structure_.box.narrowest_period() / 2;
        if (centre.non_negative() - flat_bottom_ >= half_box)
            centre.fail(fmt::format("must be under half of the box's narrowest width, {:g}", half_box));
        return centre.real();
    }

    [[nodiscard]] double read_angle() const {
        const Setting& centre = table_.at("centre");
        if (centre.non_negative() > 180) centre.fail("must be from 0 to 180 degrees");
        return centre.real();
    }

    /// The k-th restraint has the k-th atom of each selection.
    template <std::size_t count>
    [[nodiscard]] std::vector<AtomIds<count>> read_atoms() const {
        const Setting& atoms = table_.at("atoms");
        if (!atoms.is_array() || atoms.items().size() != count)
            atoms.fail(fmt::format(R"(must be {} selections for this kind, as in ["atom 5", "atom 9", ...])", count));
        std::vector<AtomIds<count>> tuples;
        for (std::size_t place = 0; place < count; ++place) {
            const Setting& text = atoms.items()[place];
            const std::vector<std::uint32_t> ids =
                select_atoms(text, structure_, hydrogens_, Massless::included, Order::matters);
            if (place == 0) tuples.resize(ids.size());
            if (ids.size() != tuples.size()) {
                text.fail(
                    fmt::format("= {} selects {} atoms, and the first selection {}; each needs one atom for "
                                "every restraint",
                                quote(text.text()), ids.size(), tuples.size()));
            }
            for (std::size_t k = 0; k < ids.size(); ++k) {
                if (std::count(tuples[k].begin(), tuples[k].begin() + place, ids[k]) > 0)
                    text.fail(fmt::format("has {} twice in one restraint", structure_.labels.describe(ids[k])));
                tuples[k][place] = ids[k];
            }
        }
        return tuples;
    }

    /// `unit` converts `centre` and the flat bottom.
    template <std::size_t count>
    void restrain(std::vector<InternalRestraint<count>>& list, double centre, double unit) {
        const double lower = unit * (centre - flat_bottom_);
        const double upper = unit * (centre + flat_bottom_);
        for (const AtomIds<count>& atoms : read_atoms<count>()) {
            if (stiffness_ > 0) list.push_back({atoms, stiffness_, lower, upper, Imaging::nearest, set_});
        }
    }

    const Setting& table_;
    const Hydrogens& hydrogens_;
    Structure& structure_;
    std::uint32_t set_ = no_restraint_set;
    double stiffness_ = 1;
    double flat_bottom_ = 0;
};

}  // namespace

std::vector<RestraintSet> read_restraint_sets(const Setting& run_file) {
    std::vector<RestraintSet> sets;
    for (const Setting& table : run_file.tables("restraint")) {
        const Setting* name = table.find("name");
        if (name == nullptr) continue;
        if (name->text().empty()) name->fail("must not be empty");
        if (std::ranges::count(sets, name->text(), &RestraintSet::name) > 0)
            name->fail(fmt::format("= {} is that of an earlier restraint; choose another", quote(name->text())));
        if (sets.size() == max_restraint_sets)
            name->fail(fmt::format("is one too many: at most {} restraints may have a name", max_restraint_sets));
        sets.push_back({name->text(), table.at("stiffness").non_negative()});
    }
    return sets;
}

std::vector<DefinedRestraints> read_defined_restraints(const Setting& run_file) {
    std::vector<DefinedRestraints> all;
    std::uint32_t set = 0;
    for (const Setting& table : run_file.tables("restraint")) {
        if (const Setting* defines = table.find("defines")) {
            for (const Setting& entry : table.entries()) {
                if (!is_one_of(entry.key(), "name defines stiffness"))
                    entry.fail("does not go with `defines`, by which the topology gives the restraints");
            }
            if (table.find("name") == nullptr) table.fail("has `defines`, so it needs a `name`");
            all.push_back({{defines->text(), defines->place()}, set});
        }
        if (table.find("name") != nullptr) ++set;
    }
    return all;
}

void apply_restraint_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure) {
    structure.topology.restraint_sets = read_restraint_sets(run_file);
    for (const Setting& table : run_file.tables("restraint")) {
        if (table.find("defines") == nullptr) RestraintTable(table, hydrogens, structure).apply();
    }
}

}  // namespace quadrel::md
