#include "force.hpp"

#include <nanobind/stl/tuple.h>

#include <utility>

namespace quadrel::python {
namespace {

using Vectors = nb::ndarray<double, nb::shape<-1, 3>, nb::c_contig>;

/// The engine copies and destroys its functions without the GIL, which Python's objects need for that.
std::shared_ptr<nb::object> held(nb::object object) {
    return {new nb::object(std::move(object)), [](nb::object* kept) {
                const nb::gil_scoped_acquire acquire;
                delete kept;
            }};
}

}  // namespace

CustomForce custom_force(nb::callable bind, bool has_virial, bool conserves_momentum) {
    const auto bind_arrays = [bind = held(std::move(bind))](const std::string& device, std::size_t atoms) {
        const nb::gil_scoped_acquire acquire;
        const nb::object bound = (*bind)(device, atoms);
        const auto positions = nb::cast<Vectors>(bound[0], false);
        const auto forces = nb::cast<Vectors>(bound[1], false);
        const auto compute = [kept = held(bound)](const Tensor& box) {
            const nb::gil_scoped_acquire acquire_again;
            const auto [energy, virial] = nb::cast<std::tuple<double, Tensor>>((*kept)[2](rows_to_numpy(box)));
            return CustomForce::Result{energy, virial};
        };
        return CustomForce::Binding{positions.data(), forces.data(), positions.device_type() == nb::device::cuda::value,
                                    compute};
    };
    return {bind_arrays, has_virial, conserves_momentum};
}

CustomForce deferring_interrupts(CustomForce force, std::function<void(std::exception_ptr)> defer) {
    force.bind = [bind = std::move(force.bind), defer = std::move(defer)](const std::string& device,
                                                                          std::size_t atoms) {
        CustomForce::Binding binding = bind(device, atoms);
        binding.compute = [compute = std::move(binding.compute), defer](const Tensor& box) {
            try {
                return compute(box);
            } catch (const nb::python_error& error) {
                const nb::gil_scoped_acquire acquire;
                if (!error.matches(PyExc_KeyboardInterrupt)) throw;
                defer(std::current_exception());
            }
            return compute(box);
        };
        return binding;
    };
    return force;
}

}  // namespace quadrel::python
