#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "quadrel/simulation.hpp"

namespace quadrel {

/// The replicas of a run file's [replicas] on one device, to step together and to look at. It writes no files. An array
/// has x, y and z of each atom of the first replica, then of the second, and so on. With exchange, a replica keeps its
/// temperature and other settings, and the configurations move.
class Replicas {
public:
    /// Throws InputError if the input is wrong, has no [replicas], or does not fit the device.
    explicit Replicas(const Input& input, const Options& options = {});
    Replicas(Replicas&&) noexcept;
    Replicas& operator=(Replicas&&) noexcept;
    ~Replicas();

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] std::size_t atoms() const;  ///< in each
    [[nodiscard]] std::int64_t step() const;

    /// As `Simulation::advance`, with the exchanges that fall due. Throws RunError, naming it, if a replica fails.
    void advance(std::int64_t steps, const std::function<void()>& watch = {});

    /// As `Simulation::set_state`, for all replicas.
    void set_state(std::span<const double> positions, std::span<const double> velocities);

    std::vector<Thermo> thermo();
    std::vector<double> positions();
    std::vector<double> velocities();
    std::vector<double> forces();
    [[nodiscard]] std::vector<Tensor> boxes() const;

    /// For each replica, the one that its present configuration started in.
    [[nodiscard]] std::vector<std::size_t> walkers() const;

    /// The share of accepted exchanges for each pair of neighbours.
    [[nodiscard]] std::vector<double> acceptance() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

struct Conformations {
    std::vector<double> energies;  ///< infinite for a conformation with atoms on top of each other
    std::vector<double> forces;    ///< laid out as the positions, if they were asked for; no numbers for such a one
};

/// The potential energies of any number of conformations of one system, in the input's box. `positions` has x, y and z
/// of each atom of the first, then of the second, and so on. They are taken as they are, but for virtual sites. `watch`
/// is called now and then.
Conformations evaluate(const Input& input, std::span<const double> positions, bool with_forces = false,
                       const Options& options = {}, const std::function<void()>& watch = {});

}  // namespace quadrel
