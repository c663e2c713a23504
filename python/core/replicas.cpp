#include "quadrel/replicas.hpp"

#include "common.hpp"

namespace quadrel::python {
namespace {

using HeldReplicas = Guarded<Replicas>;

template <auto Member>
NumPy<double> rows_from(HeldReplicas& self) {
    return to_numpy(self.use(Member), 3);
}

std::pair<NumPy<double>, NumPy<double>> evaluate_conformations(const Input& input, const Given<double>& positions,
                                                               bool with_forces, const Options& options) {
    Conformations found;
    {
        const nb::gil_scoped_release release;
        found = evaluate(input, {positions.data(), positions.size()}, with_forces, options, check_signals);
    }
    return {to_numpy(std::move(found.energies)), to_numpy(std::move(found.forces), 3)};
}

}  // namespace

void bind_replicas(nb::module_& module) {
    nb::class_<HeldReplicas>(module, "Replicas")
        .def(nb::init<const Input&, const Options&>(), nb::arg("input"), nb::arg("options"))
        .def("__len__", &HeldReplicas::call<&Replicas::size>)
        .def_prop_ro("atoms", &HeldReplicas::call<&Replicas::atoms>, "How many each replica has.")
        .def_prop_ro("step", &HeldReplicas::call<&Replicas::step>, "How many steps have been taken.")
        .def("thermo", &HeldReplicas::call<&Replicas::thermo>, "A row for each replica. It costs about a step.")
        .def("walkers", &HeldReplicas::call<&Replicas::walkers>,
             "For each replica, the one that its present configuration started in.")
        .def("acceptance", &HeldReplicas::call<&Replicas::acceptance>,
             "The share of accepted exchanges for each pair of neighbours.")
        .def("_positions", &rows_from<&Replicas::positions>)
        .def("_velocities", &rows_from<&Replicas::velocities>)
        .def("_forces", &rows_from<&Replicas::forces>)
        .def("_boxes", &HeldReplicas::call<&Replicas::boxes>)
        .def(
            "advance",
            [](HeldReplicas& self, std::int64_t steps) {
                self.use([&](Replicas& replicas) { replicas.advance(steps, check_signals); });
            },
            nb::arg("steps"), "Takes steps as the stages say, with the exchanges that fall due.")
        .def(
            "_set_state",
            [](HeldReplicas& self, const std::optional<Given<double>>& positions,
               const std::optional<Given<double>>& velocities) {
                self.use([&](Replicas& replicas) { replicas.set_state(span_of(positions), span_of(velocities)); });
            },
            nb::arg("positions"), nb::arg("velocities"));
    module.def("evaluate", &evaluate_conformations, nb::arg("input"), nb::arg("positions"), nb::arg("with_forces"),
               nb::arg("options"));
}

}  // namespace quadrel::python
