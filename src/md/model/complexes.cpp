#include "md/model/complexes.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace quadrel::md {
namespace {

/// Disjoint sets (union-find) of molecules, which also know where each molecule lies relative to its set. An "image"
/// counts box vectors, in whole numbers.
class ImageSets {
public:
    struct Root {
        std::uint32_t index;
        Vec3 image;  ///< of the member that belongs with the root as that lies
    };

    explicit ImageSets(std::size_t count) : nodes_(count) {
        for (std::uint32_t index = 0; index < count; ++index) nodes_[index].parent = index;
    }

    /// Points every node on the way at its grandparent, which keeps the trees flat.
    Root root_of(std::uint32_t index) {
        Vec3 image;
        while (nodes_[index].parent != index) {
            Node& node = nodes_[index];
            node.image += nodes_[node.parent].image;
            node.parent = nodes_[node.parent].parent;
            image += node.image;
            index = node.parent;
        }
        return {index, image};
    }

    [[nodiscard]] const std::array<bool, 3>& percolates(std::uint32_t root) const { return nodes_[root].percolates; }

    /// Records a contact between molecule `a` and that `image` of `b`, if `touch()` finds one. That is the costly part,
    /// so it is only asked where a contact would join two sets, or close a loop round the box in a new direction.
    void join_if(std::uint32_t a, std::uint32_t b, Vec3 image, const auto& touch) {
        Root kept = root_of(a);
        Root joined = root_of(b);
        Vec3 offset = kept.image + image - joined.image;
        std::array<bool, 3> percolates = nodes_[kept.index].percolates;
        if (kept.index == joined.index) {
            for (std::size_t axis = 0; axis < 3; ++axis) percolates[axis] = percolates[axis] || offset[axis] != 0;
            if (percolates != nodes_[kept.index].percolates && touch()) nodes_[kept.index].percolates = percolates;
            return;
        }
        if (!touch()) return;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            percolates[axis] = percolates[axis] || nodes_[joined.index].percolates[axis];
        }
        if (nodes_[kept.index].size < nodes_[joined.index].size) {
            std::swap(kept, joined);
            offset = -1 * offset;
        }
        nodes_[joined.index].parent = kept.index;
        nodes_[joined.index].image = offset;
        nodes_[kept.index].size += nodes_[joined.index].size;
        nodes_[kept.index].percolates = percolates;
    }

private:
    struct Node {
        std::uint32_t parent = 0;
        std::uint32_t size = 1;
        Vec3 image;  ///< relative to the parent; zero for a root
        std::array<bool, 3> percolates{};
    };

    std::vector<Node> nodes_;
};

/// A cell list whose cells are at least `contact_distance` wide. Only cells with atoms take memory. Within a cell the
/// atoms of one molecule stay together, so that all their pairs with another molecule can be skipped at once.
class ContactGrid {
public:
    ContactGrid(const Box& box, double contact_distance) : box_(box), contact_distance_(contact_distance) {
        const Mat3 normals = box.has_cell() ? reciprocal(box.vectors) : Box::orthorhombic({1, 1, 1}).vectors;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double fitting = 1 / (norm(normals[axis]) * contact_distance);
            counts_[axis] = std::clamp(std::floor(fitting), 1.0, most_cells / 2);
            to_cells_[axis] = (box.periodic[axis] ? counts_[axis] : fitting) * normals[axis];
        }
    }

    void add(std::uint32_t molecule, Vec3 position) {
        if (!is_finite(position)) return;
        const Vec3 scaled = project(to_cells_, position);
        const auto [place, image] = wrapped({std::floor(scaled.x), std::floor(scaled.y), std::floor(scaled.z)});
        const auto [entry, is_new] = index_of_.try_emplace(key_of(place), cells_.size());
        if (is_new) cells_.push_back({place, {}, {}});
        Cell& cell = cells_[entry->second];
        if (is_new || cell.parts.back().molecule != molecule || cell.parts.back().image != image) {
            cell.parts.push_back({molecule, image, cell.points.size(), 0});
        }
        cell.points.push_back(position - combine(box_.vectors, image));
        ++cell.parts.back().count;
    }

    void join_contacts(ImageSets& sets) const {
        for (const Cell& cell : cells_) {
            // Of the 27 cells around, the later half: the cell itself, and one of each two opposite neighbours.
            for (int neighbour = 13; neighbour < 27; ++neighbour) {
                const auto step = [&](int stride) { return static_cast<double>(neighbour / stride % 3 - 1); };
                const auto [place, image] = wrapped(cell.place + Vec3{step(1), step(3), step(9)});
                const auto found = index_of_.find(key_of(place));
                if (found != index_of_.end()) join_between(cell, cells_[found->second], image, sets);
            }
        }
    }

private:
    /// Along each axis, so that a cell's key fits 64 bits.
    static constexpr double most_cells = 1 << 21;

    /// Atoms of one molecule that lie in one cell, in the same `image` of the box.
    struct Part {
        std::uint32_t molecule;
        Vec3 image;
        std::size_t first;
        std::size_t count;
    };

    struct Cell {
        Vec3 place;
        std::vector<Vec3> points;  ///< wrapped into the box
        std::vector<Part> parts;
    };

    /// A cell's place within the box, and the image of the box that it is in.
    [[nodiscard]] std::pair<Vec3, Vec3> wrapped(Vec3 place) const {
        Vec3 image;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (box_.periodic[axis]) image[axis] = std::floor(place[axis] / counts_[axis]);
            place[axis] -= image[axis] * counts_[axis];
        }
        return {place, image};
    }

    /// Cells that are very far apart along an open axis may share a key, which only adds candidates.
    static std::uint64_t key_of(Vec3 place) {
        std::uint64_t key = 0;
        for (const double index : {place.x, place.y, place.z}) {
            const double folded = std::fmax(index - most_cells * std::floor(index / most_cells), 0);
            key = key * static_cast<std::uint64_t>(most_cells) + static_cast<std::uint64_t>(folded);
        }
        return key;
    }

    /// Between `cell` and that `image` of `other`.
    void join_between(const Cell& cell, const Cell& other, Vec3 image, ImageSets& sets) const {
        const Vec3 shift = combine(box_.vectors, image);
        for (const Part& a : cell.parts) {
            for (const Part& b : other.parts) {
                sets.join_if(a.molecule, b.molecule, a.image + image - b.image, [&] {
                    return touch(std::span(cell.points).subspan(a.first, a.count),
                                 std::span(other.points).subspan(b.first, b.count), shift);
                });
            }
        }
    }

    [[nodiscard]] bool touch(std::span<const Vec3> points, std::span<const Vec3> others, Vec3 shift) const {
        for (const Vec3 point : points) {
            for (const Vec3 other : others) {
                const Vec3 separation = other + shift - point;
                if (dot(separation, separation) < contact_distance_ * contact_distance_) return true;
            }
        }
        return false;
    }

    Box box_;
    double contact_distance_;
    Vec3 counts_;      ///< of cells, along the periodic axes
    Mat3 to_cells_{};  ///< rows that give a position in units of cells
    std::vector<Cell> cells_;
    std::unordered_map<std::uint64_t, std::size_t> index_of_;  ///< into `cells_`, by key
};

}  // namespace

double mean_atom_size(const System& system, const Molecules& molecules, std::span<const std::uint32_t> chosen) {
    if (system.force_field.pairs.empty()) return atom_size(system);
    double sum = 0;
    double count = 0;
    for (const std::uint32_t molecule : chosen) {
        for (const std::uint32_t id : molecules.atoms_of(molecule)) {
            const LennardJones& pair = system.force_field.pair(system.types[id], system.types[id]);
            if (!pair.acts()) continue;
            sum += pair.sigma;
            ++count;
        }
    }
    return count > 0 ? sum / count : atom_size(system);
}

std::vector<Complex> gather_complexes(const Molecules& molecules, std::span<const std::uint32_t> chosen, const Box& box,
                                      double contact_distance, std::vector<Vec3>& positions) {
    ContactGrid grid(box, contact_distance);
    for (std::uint32_t index = 0; index < chosen.size(); ++index) {
        for (const std::uint32_t id : molecules.atoms_of(chosen[index])) grid.add(index, positions[id]);
    }
    ImageSets sets(chosen.size());
    grid.join_contacts(sets);

    struct Begun {
        std::size_t complex;
        Vec3 image;  ///< of its first molecule
    };
    std::unordered_map<std::uint32_t, Begun> by_root;
    std::vector<Complex> complexes;
    for (std::uint32_t index = 0; index < chosen.size(); ++index) {
        const auto [root, image] = sets.root_of(index);
        const auto [entry, is_new] = by_root.try_emplace(root, Begun{complexes.size(), image});
        if (is_new) complexes.push_back({{}, sets.percolates(root)});
        complexes[entry->second.complex].molecules.push_back(chosen[index]);

        // Along a vector that the complex reaches round, one image of a molecule is as good as another.
        Vec3 move = image - entry->second.image;
        for (std::size_t axis = 0; axis < 3; ++axis) move[axis] = sets.percolates(root)[axis] ? 0 : move[axis];
        if (move == Vec3{}) continue;
        for (const std::uint32_t id : molecules.atoms_of(chosen[index])) positions[id] += combine(box.vectors, move);
    }
    return complexes;
}

}  // namespace quadrel::md
