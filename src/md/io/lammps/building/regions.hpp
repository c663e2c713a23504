#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "md/io/lammps/atoms.hpp"
#include "md/io/lammps/building/lattice.hpp"

namespace quadrel::md {

/// That of the box with its tilt.
Extent extent_of(const LammpsBox& box);

/// A part of space. Lengths are in LAMMPS's units.
struct LammpsRegion {
    std::function<bool(Vec3)> contains;
    Extent extent;           ///< which has all of it, and is vast where it has no bound
    std::size_t shapes = 1;  ///< how many a test of one point may visit
    std::optional<LammpsBox> prism{};
};

/// The regions of a LAMMPS input, and the lattice that they may be measured in. Many inputs have some only for their
/// output. So one that cannot be worked out is no fault until a command needs it.
class LammpsRegions {
public:
    using Arguments = std::span<const std::string_view>;

    /// From the words after `lattice`.
    void set_lattice(Arguments words, bool scale_is_density, int dimensions, const Place& place);

    [[nodiscard]] bool knows_lattice() const { return !lattice_.fault; }

    /// Throws the InputError of the command that has set it, if there was one.
    [[nodiscard]] const LammpsLattice& lattice() const { return lattice_.get(); }

    /// From the words after `region`. `box` is null if there is none yet.
    void define(Arguments words, const LammpsBox* box, const Place& place);

    /// Null if it is not known.
    [[nodiscard]] std::shared_ptr<const LammpsRegion> find(std::string_view name) const;

    /// The same, but throws InputError, with the cause.
    [[nodiscard]] const std::shared_ptr<const LammpsRegion>& require(std::string_view name, const Place& place) const;

private:
    /// A value, or the error that there was in its place.
    template <class Value>
    struct Attempt {
        Value value{};
        std::exception_ptr fault{};

        [[nodiscard]] const Value& get() const {
            if (fault) std::rethrow_exception(fault);
            return value;
        }

        static Attempt of(const auto& make) try { return {make()}; } catch (const InputError&) {
            return {{}, std::current_exception()};
        }
    };

    [[nodiscard]] LammpsRegion parse(Arguments words, const LammpsBox* box, const Place& place) const;
    [[nodiscard]] LammpsRegion join(bool is_union, CommandWords& words) const;

    Attempt<LammpsLattice> lattice_;
    std::map<std::string, Attempt<std::shared_ptr<const LammpsRegion>>, std::less<>> regions_;
};

}  // namespace quadrel::md
