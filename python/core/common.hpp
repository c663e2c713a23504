#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "quadrel/error.hpp"
#include "quadrel/options.hpp"

namespace quadrel::python {

namespace nb = nanobind;

void bind_simulation(nb::module_& module);
void bind_replicas(nb::module_& module);
void bind_beamformer(nb::module_& module);

/// Bytes that are not UTF-8, as a path or a name may have, become escapes.
nb::str text_of(std::string_view bytes);

/// Passes a line to the logger "quadrel". It takes the GIL.
void log_line(const std::string& line);

/// Runs Python's signal handlers, and throws what they raise. It takes the GIL.
void check_signals();

/// An object of the C++ API. Other threads run while it works, and are turned away if they call it.
template <typename Object>
class Guarded {
public:
    template <typename... Arguments>
    explicit Guarded(const Arguments&... arguments) {
        const nb::gil_scoped_release release;
        object_ = std::make_unique<Object>(arguments...);
    }

    template <typename Work>
    auto use(Work work) {
        if (is_in_use_.exchange(true)) throw Error("this object is in use by another thread");
        const auto leave = [](std::atomic<bool>* is_in_use) { *is_in_use = false; };
        const std::unique_ptr<std::atomic<bool>, decltype(leave)> claim(&is_in_use_, leave);
        const nb::gil_scoped_release release;
        return std::invoke(work, *object_);
    }

    /// `Member`, as a function to bind.
    template <auto Member>
    static auto call(Guarded& self) {
        return self.use(Member);
    }

private:
    std::unique_ptr<Object> object_;
    std::atomic<bool> is_in_use_ = false;
};

template <typename Number>
using Given = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;

template <typename Number>
using NumPy = nb::ndarray<nb::numpy, Number>;

/// Empty for none.
inline std::span<const double> span_of(const std::optional<Given<double>>& array) {
    return array ? std::span(array->data(), array->size()) : std::span<const double>();
}

/// All its numbers, in C order.
template <typename Number>
std::vector<Number> flattened(const Given<Number>& array) {
    return {array.data(), array.data() + array.size()};
}

/// The array takes the numbers over, as rows of `width`; with a width of 1 it has one axis.
template <typename Number>
NumPy<Number> to_numpy(std::vector<Number> numbers, std::size_t width = 1) {
    const std::array shape{numbers.size() / width, width};
    auto* kept = new std::vector<Number>(std::move(numbers));
    const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<Number>*>(vector); });
    return NumPy<Number>(kept->data(), width == 1 ? 1 : 2, shape.data(), owner);
}

/// From any range of rows of three.
template <typename Rows>
NumPy<double> rows_to_numpy(const Rows& rows) {
    std::vector<double> numbers;
    for (const auto& row : rows) numbers.insert(numbers.end(), row.begin(), row.end());
    return to_numpy(std::move(numbers), 3);
}

}  // namespace quadrel::python
