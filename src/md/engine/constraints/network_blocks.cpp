#include "md/engine/constraints/network_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "md/model/molecules.hpp"
#include "md/physics/random.kernel.h"

namespace quadrel::md {

namespace {

/// What an atom at the rim of a halo may still pass on to the block's own atoms, as a share of its velocity. A step
/// strains a link by about 1%, so the lengths are then off by one part in 10^8 or less.
constexpr double largest_leak = 1e-6;

constexpr std::uint32_t no_slot = 0xFFFFFFFF;

/// All networks as one graph, whose atoms are the members.
struct MemberGraph {
    std::vector<std::uint32_t> ids;
    std::vector<Vec3> positions;
    std::vector<double> inverse_masses;
    std::vector<AtomIds<2>> pairs;
    std::vector<std::vector<Constraint>> links_from;  ///< by member: those that have it for their tail

    MemberGraph(const std::vector<ConstraintNetwork>& networks, const System& system, const std::vector<Vec3>& by_id) {
        for (const ConstraintNetwork& network : networks) {
            const auto first = static_cast<std::uint32_t>(ids.size());
            std::ranges::copy(network.atoms, std::back_inserter(ids));
            std::ranges::copy(whole_positions(network, Images(system.box), by_id), std::back_inserter(positions));
            links_from.resize(ids.size());
            for (const auto& [ends, length] : network.links) {
                pairs.push_back({first + ends[0], first + ends[1]});
                links_from[pairs.back()[0]].push_back({pairs.back(), length});
            }
        }
        for (const std::uint32_t id : ids) inverse_masses.push_back(system.inverse_mass(id));
    }
};

/// The least and the largest eigenvalue of a symmetric tridiagonal matrix whose eigenvalues lie from 0 to
/// `most_links_on_an_atom`, by bisection. The number of negative pivots of the matrix less x is that of its eigenvalues
/// below x.
std::pair<double, double> extreme_eigenvalues(const std::vector<double>& diagonal, const std::vector<double>& beside) {
    const auto eigenvalue = [&](std::size_t index) {
        double low = 0;
        double high = most_links_on_an_atom;
        for (int halving = 0; halving < 24; ++halving) {
            const double x = std::midpoint(low, high);
            std::size_t below = 0;
            double pivot = 1;
            for (std::size_t k = 0; k < diagonal.size(); ++k) {
                pivot = diagonal[k] - x - (k > 0 ? beside[k - 1] * beside[k - 1] / pivot : 0);
                if (pivot < 0) ++below;
            }
            (below > index ? high : low) = x;
        }
        return high;
    };
    return {eigenvalue(0), eigenvalue(diagonal.size() - 1)};
}

/// One block, with tables of its own, on which the host can try the solver.
class BlockDraft {
public:
    /// `slot_of` is by member. It is `no_slot` throughout before the call, and again after it.
    BlockDraft(const MemberGraph& graph, const std::vector<std::uint32_t>& members, std::size_t own_count,
               std::vector<std::uint32_t>& slot_of)
        : graph_(graph) {
        for (std::uint32_t slot = 0; slot < members.size(); ++slot) slot_of[members[slot]] = slot;
        std::vector<std::vector<std::uint32_t>> ends_at(members.size());
        for (const std::uint32_t tail : members) {
            for (const auto& [pair, length] : graph.links_from[tail]) {
                const std::uint32_t head = pair[1];
                if (slot_of[head] == no_slot) continue;
                ends_at[slot_of[tail]].push_back(static_cast<std::uint32_t>(2 * links_.size()));
                ends_at[slot_of[head]].push_back(static_cast<std::uint32_t>(2 * links_.size() + 1));
                links_.push_back({length, {slot_of[tail], slot_of[head]}, {graph.ids[tail], graph.ids[head]}, 0, 0});
            }
        }
        for (const std::uint32_t member : members) {
            const std::vector<std::uint32_t>& own_ends = ends_at[std::exchange(slot_of[member], no_slot)];
            slots_.push_back({graph.inverse_masses[member], graph.ids[member], member,
                              static_cast<std::uint32_t>(ends_.size()), static_cast<std::uint32_t>(own_ends.size())});
            std::ranges::copy(own_ends, std::back_inserter(ends_));
        }
        block_.slot_count = static_cast<std::uint32_t>(slots_.size());
        block_.own_count = static_cast<std::uint32_t>(own_count);
        block_.link_count = static_cast<std::uint32_t>(links_.size());
        couple_links();
        tune();
    }

    /// Gives each atom that has lost a link to the cut a random velocity, projects, and returns the largest speed that
    /// reaches an own atom.
    [[nodiscard]] double leak(const Partners& partners) const {
        std::vector<double> memory(kernels::doubles_of_work(block_, false));
        const kernels::BlockWork work = kernels::work_at(memory.data(), block_);
        for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
            const bool is_cut = slots_[slot].end_count < partners.of(slots_[slot].member).size();
            work.vectors[slot] = {{}, is_cut ? noise(slot) : Vec3{}};
        }
        for (std::uint32_t index = 0; index < links_.size(); ++index)
            work.bonds[index] = links_[index].length * direction_of(links_[index]);
        const kernels::BlockTables tables{block_, slots_.data(), links_.data(), ends_.data(), couplings_.data()};
        const kernels::BlockImpulses found = kernels::find_impulses(tables, work, 2 * block_.rounds, false);
        double largest = 0;
        for (std::uint32_t slot = 0; slot < block_.own_count; ++slot)
            largest = std::max(largest, norm(kernels::with_impulses(tables, work, found, slot).second));
        return largest;
    }

    void append_to(NetworkBlocks& all) const {
        kernels::NetworkBlock block = block_;
        block.first_slot = static_cast<std::uint32_t>(all.slots.size());
        block.first_link = static_cast<std::uint32_t>(all.links.size());
        all.blocks.push_back(block);
        for (kernels::NetworkSlot slot : slots_) {
            slot.first_end += static_cast<std::uint32_t>(all.ends.size());
            all.slots.push_back(slot);
        }
        for (kernels::NetworkLink link : links_) {
            link.first_coupling += static_cast<std::uint32_t>(all.couplings.size());
            all.links.push_back(link);
        }
        std::ranges::copy(couplings_, std::back_inserter(all.couplings));
        std::ranges::copy(ends_, std::back_inserter(all.ends));
    }

private:
    static Vec3 noise(std::uint32_t index) { return kernels::normal_noise(0, kernels::NOISE_FOR_VELOCITIES, 0, index); }

    [[nodiscard]] double inverse_mass(std::uint32_t slot) const { return slots_[slot].inverse_mass; }

    [[nodiscard]] double inverse_masses_of(const kernels::NetworkLink& link) const {
        return inverse_mass(link.slots[0]) + inverse_mass(link.slots[1]);
    }

    /// An impulse pushes a link's head along its bond, and its tail the other way. So the weight is positive where two
    /// links meet with like ends.
    void couple_links() {
        for (std::uint32_t index = 0; index < links_.size(); ++index) {
            kernels::NetworkLink& link = links_[index];
            link.first_coupling = static_cast<std::uint32_t>(couplings_.size());
            couplings_.push_back({inverse_masses_of(link), index});
            for (const std::uint32_t side : {0U, 1U}) {
                const kernels::NetworkSlot& slot = slots_[link.slots[side]];
                for (const std::uint32_t end : std::span(ends_).subspan(slot.first_end, slot.end_count)) {
                    if (end / 2 != index)
                        couplings_.push_back({end % 2 == side ? slot.inverse_mass : -slot.inverse_mass, end / 2});
                }
            }
            while (couplings_.size() < link.first_coupling + kernels::HELD_COUPLINGS) couplings_.push_back({0, index});
            link.coupling_count = static_cast<std::uint32_t>(couplings_.size() - link.first_coupling);
        }
    }

    /// Any direction will do for two atoms that the input has on top of each other.
    [[nodiscard]] Vec3 direction_of(const kernels::NetworkLink& link) const {
        const Vec3 bond =
            graph_.positions[slots_[link.slots[1]].member] - graph_.positions[slots_[link.slots[0]].member];
        return norm(bond) > 0 ? bond / norm(bond) : Vec3{1, 0, 0};
    }

    /// The extreme eigenvalues of the matrix that couples the links, scaled to a diagonal of ones, by Lanczos's method.
    [[nodiscard]] std::pair<double, double> spectrum() const {
        constexpr std::size_t most_steps = 60;
        std::vector<Vec3> scaled;
        std::vector<double> present;
        for (const kernels::NetworkLink& link : links_) {
            scaled.push_back(direction_of(link) / std::sqrt(inverse_masses_of(link)));
            present.push_back(noise(static_cast<std::uint32_t>(present.size())).x);
        }
        const auto length_of = [](const std::vector<double>& v) {
            return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
        };
        std::vector<double> before(links_.size());
        std::vector<double> diagonal;
        std::vector<double> beside;
        for (double length = length_of(present); diagonal.size() < most_steps && length > 1e-6;
             beside.push_back(length)) {
            std::vector<Vec3> velocities(slots_.size());
            for (std::size_t k = 0; k < links_.size(); ++k) {
                present[k] /= length;
                const auto [tail, head] = links_[k].slots;
                velocities[head] += inverse_mass(head) * present[k] * scaled[k];
                velocities[tail] -= inverse_mass(tail) * present[k] * scaled[k];
            }
            for (std::size_t k = 0; k < links_.size(); ++k)
                before[k] = dot(scaled[k], velocities[links_[k].slots[1]] - velocities[links_[k].slots[0]]) -
                            length * before[k];
            diagonal.push_back(std::inner_product(before.begin(), before.end(), present.begin(), 0.0));
            for (std::size_t k = 0; k < links_.size(); ++k) before[k] -= diagonal.back() * present[k];
            std::swap(before, present);
            length = length_of(present);
        }
        return extreme_eigenvalues(diagonal, beside);
    }

    /// Polyak's best stride and momentum for eigenvalues from `least` to `largest`. The angles change as the atoms
    /// move. An eigenvalue below the range only costs rounds, and one above it is safe up to least + largest. No chain
    /// has one above 2, however it bends.
    void tune() {
        const auto [lowest, highest] = spectrum();
        const double least = std::max(0.9 * lowest, 1e-4);
        const double largest = std::max(1.1 * highest, 2 - least);
        const double roots = std::sqrt(largest) + std::sqrt(least);
        const double decay = (std::sqrt(largest) - std::sqrt(least)) / roots;  // of the error in each round
        block_.stride = 4 / (roots * roots);
        block_.momentum = decay * decay;
        block_.rounds = static_cast<std::uint32_t>(std::ceil(std::log(1e-7) / std::log(decay)));
    }

    const MemberGraph& graph_;
    kernels::NetworkBlock block_{};
    std::vector<kernels::NetworkSlot> slots_;
    std::vector<kernels::NetworkLink> links_;
    std::vector<std::uint32_t> ends_;
    std::vector<kernels::Coupling> couplings_;
};

class BlockCutter {
public:
    BlockCutter(const MemberGraph& graph, const System& system)
        : graph_(graph), partners_(graph.pairs, graph.ids.size()), slot_of_(graph.ids.size(), no_slot) {
        for (std::uint32_t member = 0; member < graph.ids.size(); ++member) {
            if (const std::size_t links = partners_.of(member).size(); links > most_links_on_an_atom) {
                throw InputError(fmt::format("{} is in {} constraints; the limit is {}",
                                             system.labels.describe(graph.ids[member]), links, most_links_on_an_atom));
            }
        }
    }

    /// One block of the members from `first` up to `end`, which are whole networks.
    void pack(std::uint32_t first, std::uint32_t end, NetworkBlocks& all) {
        std::vector<std::uint32_t> members(end - first);
        std::iota(members.begin(), members.end(), first);
        if (first < end) BlockDraft(graph_, members, members.size(), slot_of_).append_to(all);
    }

    /// The blocks of the network whose members go from `first` up to `end`. Where halos turn out far larger than their
    /// pieces, as in a network that branches in all directions, it tries again with larger pieces.
    void cut(std::uint32_t first, std::uint32_t end, std::size_t piece_size, NetworkBlocks& all) {
        constexpr std::size_t most_overlap = 10;
        for (;; piece_size *= 4) {
            std::vector<BlockDraft> drafts;
            const std::vector<std::vector<std::uint32_t>> pieces = pieces_of(first, end, piece_size);
            for (const std::vector<std::uint32_t>& piece : pieces) {
                std::optional<BlockDraft> draft = with_halo(piece, most_overlap * piece_size);
                if (!draft) break;
                drafts.push_back(std::move(*draft));
            }
            if (drafts.size() < pieces.size()) continue;
            for (const BlockDraft& draft : drafts) draft.append_to(all);
            return;
        }
    }

private:
    /// Pieces are grown from the lowest id that is left, which for a protein goes along its chain.
    [[nodiscard]] std::vector<std::vector<std::uint32_t>> pieces_of(std::uint32_t first, std::uint32_t end,
                                                                    std::size_t size) const {
        std::vector<std::uint32_t> seeds(end - first);
        std::iota(seeds.begin(), seeds.end(), first);
        std::ranges::sort(seeds, {}, [&](std::uint32_t member) { return graph_.ids[member]; });
        std::vector<bool> is_taken(seeds.size());
        std::vector<std::vector<std::uint32_t>> pieces(1);
        const auto take = [&](std::uint32_t member) {
            if (is_taken[member - first]) return;
            is_taken[member - first] = true;
            pieces.back().push_back(member);
        };
        for (const std::uint32_t seed : seeds) {
            if (is_taken[seed - first]) continue;
            if (pieces.back().size() >= size) pieces.emplace_back();
            std::size_t next = pieces.back().size();
            take(seed);
            for (; next < pieces.back().size(); ++next) {
                const std::uint32_t member = pieces.back()[next];
                for (const std::uint32_t partner : partners_.of(member)) {
                    const bool is_an_end = partners_.of(partner).size() == 1;  // a hydrogen stays with its bearer
                    if (pieces.back().size() < size || is_an_end) take(partner);
                }
            }
        }
        return pieces;
    }

    /// Adds shell after shell of neighbours until the leak is small. Gives up once the block has over `limit` atoms.
    std::optional<BlockDraft> with_halo(std::vector<std::uint32_t> members, std::size_t limit) {
        constexpr int least_shells = 6;
        const std::size_t own_count = members.size();
        std::size_t next = 0;
        for (int shells = 1; members.size() <= limit; ++shells) {
            for (const std::uint32_t member : members) slot_of_[member] = 0;
            for (const std::size_t end = members.size(); next < end; ++next) {
                for (const std::uint32_t partner : partners_.of(members[next])) {
                    if (std::exchange(slot_of_[partner], 0) == no_slot) members.push_back(partner);
                }
            }
            for (const std::uint32_t member : members) slot_of_[member] = no_slot;
            if (shells < least_shells || shells % 2 == 1) continue;
            BlockDraft draft(graph_, members, own_count, slot_of_);
            if (draft.leak(partners_) < largest_leak) return draft;
        }
        return {};
    }

    const MemberGraph& graph_;
    Partners partners_;
    std::vector<std::uint32_t> slot_of_;
};

}  // namespace

NetworkBlocks make_network_blocks(const std::vector<ConstraintNetwork>& networks, const System& system,
                                  const std::vector<Vec3>& positions, std::size_t block_size) {
    const MemberGraph graph(networks, system, positions);
    BlockCutter cutter(graph, system);
    NetworkBlocks all;
    std::uint32_t packed = 0;  // the first member that has no block yet
    std::size_t load = 0;      // of the networks from there on: their atoms or their links, whichever are more
    std::uint32_t first = 0;
    for (const ConstraintNetwork& network : networks) {
        const auto end = static_cast<std::uint32_t>(first + network.atoms.size());
        const std::size_t own_load = std::max(network.atoms.size(), network.links.size());
        load += own_load;
        if (load > block_size) {
            cutter.pack(std::exchange(packed, first), first, all);
            load = own_load;
        }
        if (network.atoms.size() > block_size) {
            constexpr std::size_t usual_halo = 200;  // of a piece of a protein
            cutter.cut(first, end, block_size - usual_halo, all);
            packed = end;
        }
        first = end;
    }
    cutter.pack(packed, first, all);
    return all;
}

}  // namespace quadrel::md
