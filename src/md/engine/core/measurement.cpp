#include "md/engine/core/measurement.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "comm/exchange.hpp"

namespace quadrel::md {
namespace {

using namespace kernels;

/// Adds two structs member by member. T must hold nothing but doubles.
template <class T>
void add_numbers(T& sum, const T& more) {
    using Numbers = std::array<double, sizeof(T) / sizeof(double)>;
    auto numbers = std::bit_cast<Numbers>(sum);
    std::ranges::transform(numbers, std::bit_cast<Numbers>(more), numbers.begin(), std::plus());
    sum = std::bit_cast<T>(numbers);
}

void add(Mat3& sum, const Symmetric& more, double weight = 1) {
    sum[0] += weight * Vec3{more.xx, more.xy, more.xz};
    sum[1] += weight * Vec3{more.xy, more.yy, more.yz};
    sum[2] += weight * Vec3{more.xz, more.yz, more.zz};
}

void add(Measurement& sum, const Sums& doubled) {
    const auto& of = doubled.of;
    sum.lennard_jones += of[SUM_LENNARD_JONES] / 2;
    sum.coulomb += of[SUM_COULOMB] / 2;
    sum.kinetic += of[SUM_KINETIC] / 2;
    sum.force_squares += of[SUM_FORCE_SQUARES] / 2;
    sum.walls += of[SUM_WALLS] / 2;
    sum.fields += of[SUM_FIELDS] / 2;
    add(sum.virial, {of[SUM_XX], of[SUM_YY], of[SUM_ZZ], of[SUM_XY], of[SUM_XZ], of[SUM_YZ]}, 0.5);
}

void add(Measurement& sum, const Totals& totals) {
    add(sum, totals.doubled);
    sum.coulomb += totals.energies[AS_COULOMB];
    sum.bonded.bond += totals.energies[AS_BOND];
    sum.bonded.angle += totals.energies[AS_ANGLE];
    sum.bonded.torsion += totals.energies[AS_TORSION];
    sum.bonded.improper += totals.energies[AS_IMPROPER];
    sum.bonded.cmap += totals.energies[AS_CMAP];
    sum.bonded.lj14 += totals.energies[AS_LJ14];
    sum.bonded.coulomb14 += totals.energies[AS_COULOMB14];
    sum.bonded.restraint += totals.energies[AS_RESTRAINT];
    add(sum.virial, totals.virial);
    add(sum.constraint_group_virial, totals.constraint_group_virial);
    add(sum.constraint_group_motion, totals.constraint_group_motion);
    add(sum.centre_forces, totals.centre_forces);
}

}  // namespace

Measurement add_up(comm::Communicator& communicator, const std::vector<Sums>& sums, const std::vector<Totals>& totals) {
    Totals own{};
    for (const Sums& part : sums) add_numbers(own.doubled, part);
    for (const Totals& part : totals) add_numbers(own, part);
    Measurement measurement;
    add(measurement, comm::sum_of_doubles(communicator, own));
    return measurement;
}

}  // namespace quadrel::md
