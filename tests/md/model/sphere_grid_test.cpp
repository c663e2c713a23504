#include "md/model/sphere_grid.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

namespace quadrel::md {
namespace {

using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct Spheres {
    Box box;
    std::vector<Vec3> positions;
    std::vector<double> diameters;

    [[nodiscard]] Pairs by_grid(double gap) const {
        Pairs pairs;
        visit_close_spheres(box, positions, diameters, gap, [&](const SpherePair& pair) {
            pairs.emplace_back(pair.first, pair.second);
            return true;
        });
        std::ranges::sort(pairs);
        return pairs;
    }

    [[nodiscard]] Pairs by_every_pair(double gap) const {
        const Images images(box);
        Pairs pairs;
        for (std::uint32_t i = 0; i < positions.size(); ++i) {
            for (std::uint32_t j = i + 1; j < positions.size(); ++j) {
                const double distance = norm(images.nearest(positions[i] - positions[j]));
                const bool have_cores = diameters[i] > 0 && diameters[j] > 0;
                if (have_cores && distance < (diameters[i] + diameters[j]) / 2 + gap) pairs.emplace_back(i, j);
            }
        }
        return pairs;
    }
};

/// Diameters from 0.02 to 2 and some of zero, in and around the cell.
Spheres scattered_in(const Box& box, unsigned seed) {
    std::mt19937 bits(seed);
    std::uniform_real_distribution<double> uniform(-1, 1);
    Spheres spheres{box, {}, {}};
    for (int i = 0; i < 1500; ++i) {
        spheres.positions.push_back(8 * Vec3{uniform(bits), uniform(bits), uniform(bits)});
        spheres.diameters.push_back(i % 50 == 0 ? 0 : 0.2 * std::pow(10, uniform(bits)));
    }
    return spheres;
}

TEST(SphereGrid, FindsEachClosePairOnceInAnyBox) {
    const Mat3 skewed{Vec3{9, 1, -2}, Vec3{4, 8, 1}, Vec3{-3, 2, 7}};
    unsigned seed = 0;
    for (const Box& box : {Box{}, Box::orthorhombic({4.5, 7, 30}), Box{skewed, {true, true, true}},
                           Box{skewed, {true, false, true}}, Box::orthorhombic({1e9, 1e9, 1e9})}) {
        const Spheres spheres = scattered_in(box, ++seed);
        for (const double gap : {0.0, 0.2}) {
            const Pairs expected = spheres.by_every_pair(gap);
            EXPECT_GT(expected.size(), 100U);
            EXPECT_EQ(spheres.by_grid(gap), expected) << "box " << seed;
        }
    }
}

TEST(SphereGrid, CopesWithAtomsFarAway) {
    Spheres spheres = scattered_in({}, 9);
    spheres.positions[1] = spheres.positions[2] = {1e15, -1e300, 3};
    EXPECT_EQ(spheres.by_grid(0), spheres.by_every_pair(0));
}

}  // namespace
}  // namespace quadrel::md
