#include "quadrel/simulation.hpp"

#include "common.hpp"
#include "force.hpp"
#include "quadrel/run.hpp"

namespace quadrel::python {
namespace {

using Held = Guarded<Simulation>;
using Numbers = Given<double>;
using Binder = nb::typed<nb::callable, nb::object(std::string, std::size_t)>;
using Progressed = nb::typed<nb::callable, void(std::int64_t, std::int64_t)>;

template <auto Member, std::size_t Width = 1>
auto array_from(Held& self) {
    return to_numpy(self.use(Member), Width);
}

template <auto Member>
NumPy<double> tensor_from(Held& self) {
    return rows_to_numpy(self.use(Member));
}

template <auto Member, typename... Arguments>
void changing(Held& self, const Arguments&... arguments) {
    self.use([&](Simulation& simulation) { (simulation.*Member)(arguments...); });
}

std::map<std::string, NumPy<double>> fields_from(Held& self) {
    std::map<std::string, NumPy<double>> arrays;
    for (auto& [name, field] : self.use(&Simulation::fields))
        arrays[name] = to_numpy(std::move(field.numbers), field.width);
    return arrays;
}

void bind_input(nb::module_& module) {
    nb::class_<Atoms>(module, "Atoms")
        .def(
            "__init__",
            [](Atoms* self, const Numbers& positions, const Numbers& velocities, std::vector<std::string> species,
               const Given<std::uint32_t>& types, const Numbers& masses, const Numbers& charges,
               const Numbers& diameters, const Tensor& box, std::array<bool, 3> periodic) {
                new (self) Atoms{flattened(positions),
                                 flattened(velocities),
                                 std::move(species),
                                 flattened(types),
                                 flattened(masses),
                                 flattened(charges),
                                 flattened(diameters),
                                 box,
                                 periodic};
            },
            nb::arg("positions"), nb::arg("velocities"), nb::arg("species"), nb::arg("types"), nb::arg("masses"),
            nb::arg("charges"), nb::arg("diameters"), nb::arg("box"), nb::arg("periodic"));
    nb::class_<CustomForce>(module, "CustomForce")
        .def(
            "__init__",
            [](CustomForce* self, const Binder& bind, bool has_virial, bool conserves_momentum) {
                new (self) CustomForce(custom_force(bind, has_virial, conserves_momentum));
            },
            nb::arg("bind"), nb::arg("has_virial"), nb::arg("conserves_momentum"));
    nb::class_<Input>(module, "Input")
        .def(
            "__init__",
            [](Input* self, std::filesystem::path run_file, const std::optional<std::string>& text,
               std::optional<Atoms> atoms, std::optional<CustomForce> force) {
                new (self) Input{std::move(run_file), text, text.has_value(), std::move(atoms), std::move(force)};
            },
            nb::arg("run_file"), nb::arg("text"), nb::arg("atoms"), nb::arg("force"));
}

void bind_measurements(nb::module_& module) {
    nb::class_<Thermo>(module, "Thermo", "A row of thermo.csv. Energies are for the whole system.")
        .def_ro("step", &Thermo::step)
        .def_ro("time", &Thermo::time)
        .def_ro("temperature", &Thermo::temperature)
        .def_ro("potential", &Thermo::potential, "With the tail correction, walls and fields.")
        .def_ro("kinetic", &Thermo::kinetic)
        .def_ro("total", &Thermo::total)
        .def_ro("pressure", &Thermo::pressure, "With the tail correction and collisions; zero with no box.")
        .def_ro("volume", &Thermo::volume, "An area in two dimensions; zero with no box.")
        .def_ro("density", &Thermo::density, "Of mass; in g/cm^3 under \"md\".")
        .def_ro("box_lengths", &Thermo::box_lengths, "Of the box's three vectors.")
        .def_ro("rotational", &Thermo::rotational, "The energy of spin; in `total`, and not in `kinetic`.")
        .def_ro("packing", &Thermo::packing, "The share of the box that hard cores fill.")
        .def_ro("collisions", &Thermo::collisions, "Between atoms, since step 0.")
        .def_ro("terms", &Thermo::terms, "The parts of `potential`.")
        .def("__repr__", [](const Thermo& row) {
            return nb::str("<step {}: temperature {:g}, potential {:g}, total {:g}, pressure {:g}>")
                .format(row.step, row.temperature, row.potential, row.total, row.pressure);
        });
    nb::class_<AlchemicalState>(module, "AlchemicalState", "One state of [alchemy], and the present energy in it.")
        .def_ro("coulomb", &AlchemicalState::coulomb)
        .def_ro("vdw", &AlchemicalState::vdw)
        .def_ro("restraint", &AlchemicalState::restraint)
        .def_ro("delta_u", &AlchemicalState::delta_u, "The potential energy, less that in the simulation's own state.")
        .def_ro("du_dcoulomb", &AlchemicalState::du_dcoulomb)
        .def_ro("du_dvdw", &AlchemicalState::du_dvdw)
        .def_ro("du_drestraint", &AlchemicalState::du_drestraint);

    nb::class_<Energy>(module, "Energy", "The potential energy at one instant.")
        .def_ro("total", &Energy::total)
        .def_ro("terms", &Energy::terms, "By name, such as \"lj\", \"coulomb\" or \"bond\"; an absent one is zero.")
        .def_prop_ro(
            "virial", [](const Energy& energy) { return rows_to_numpy(energy.virial); }, nb::rv_policy::automatic,
            "The sum of r (x) f, without the tail correction and the forces of constraints.")
        .def("__repr__",
             [](const Energy& energy) { return nb::str("<total {:g}: {}>").format(energy.total, energy.terms); });
}

void bind_stepping(nb::module_& module) {
    nb::class_<Held>(module, "Simulation")
        .def(nb::init<const Input&, const Options&>(), nb::arg("input"), nb::arg("options"))
        .def("__len__", &Held::call<&Simulation::atoms>)
        .def_prop_ro("dimensions", &Held::call<&Simulation::dimensions>, "2 or 3; with 2, every z is zero.")
        .def_prop_ro("units", &Held::call<&Simulation::units>, "Either 'md' or 'reduced'.")
        .def_prop_ro("device", &Held::call<&Simulation::device>, "The one in use, such as \"cuda:0\".")
        .def_prop_ro("precision", &Held::call<&Simulation::precision>, "Either 'mixed' or 'double'.")
        .def_prop_ro("step", &Held::call<&Simulation::step>, "How many steps have been taken.")
        .def("thermo", &Held::call<&Simulation::thermo>, "Temperature, energies and pressure. It costs about a step.")
        .def("energy", &Held::call<&Simulation::energy>, "The potential energy by term, and the virial.")
        .def("variables", &Held::call<&Simulation::variables>, "Each [[variable]] by name. Angles are in degrees.")
        .def("alchemy", &Held::call<&Simulation::alchemy>, "Every state of [alchemy]; the simulation is in the first.")
        .def("pressure_tensor", &tensor_from<&Simulation::pressure_tensor>,
             "The 3 x 3 tensor behind `Thermo.pressure`.")
        .def("box", &tensor_from<&Simulation::box>, "Its three vectors, as rows; zero with no box.")
        .def("periodic", &Held::call<&Simulation::periodic>, "Which of the box's vectors are periodic.")
        .def("positions", &array_from<&Simulation::positions, 3>, "A new N x 3 array, not wrapped into the box.")
        .def("velocities", &array_from<&Simulation::velocities, 3>, "A new N x 3 array.")
        .def("forces", &array_from<&Simulation::forces, 3>, "A new N x 3 array.")
        .def("fields", &fields_from, "New arrays of what else the atoms carry, by name, such as 'collision_age'.")
        .def("species", &Held::call<&Simulation::species>, "The names of the types.")
        .def("types", &array_from<&Simulation::types>, "Each atom's index into `species`.")
        .def("masses", &array_from<&Simulation::masses>, "Of each atom; zero for virtual sites and frozen atoms.")
        .def("charges", &array_from<&Simulation::charges>, "Of each atom.")
        .def("set_temperature", &changing<&Simulation::set_temperature, double>, nb::arg("temperature"),
             "Of the thermostat and the barostat, from now on and in place of any ramp.")
        .def("set_pressure", &changing<&Simulation::set_pressure, double>, nb::arg("pressure"),
             "Of the barostat, from now on and in place of any ramp.")
        .def("set_stiffness", &changing<&Simulation::set_stiffness, std::string, double>, nb::arg("restraint"),
             nb::arg("stiffness"), "Of the restraint with this name, from now on and in place of any ramp.")
        .def("save", &changing<&Simulation::save, std::filesystem::path>, nb::arg("file"),
             "Writes the present state as .xyz, .pdb, .gro or .rst7, by the file's ending.")
        .def("_set_box", &changing<&Simulation::set_box, Tensor>, nb::arg("vectors"))
        .def("_start_recording", &changing<&Simulation::start_recording, std::filesystem::path, bool>,
             nb::arg("folder"), nb::arg("overwrite"))
        .def("_stop_recording", &changing<&Simulation::stop_recording>)
        .def(
            "_advance",
            [](Held& self, std::int64_t steps) {
                self.use([&](Simulation& simulation) { simulation.advance(steps, check_signals); });
            },
            nb::arg("steps"))
        .def(
            "_set_state",
            [](Held& self, const std::optional<Numbers>& positions, const std::optional<Numbers>& velocities) {
                self.use(
                    [&](Simulation& simulation) { simulation.set_state(span_of(positions), span_of(velocities)); });
            },
            nb::arg("positions"), nb::arg("velocities"));
}

/// Whatever Python raises on the way, Ctrl-C above all, waits until the run has written a checkpoint.
std::pair<std::filesystem::path, std::string> run_to_the_end(Input input, Options options,
                                                             const std::filesystem::path& folder, bool overwrite,
                                                             std::optional<double> time_limit,
                                                             const std::optional<Progressed>& on_progress) {
    std::exception_ptr raised;
    const auto keeping_errors = [&](const auto& call) {
        try {
            call();
        } catch (const nb::python_error&) {
            if (!raised) raised = std::current_exception();
        }
    };
    if (input.force)
        input.force = deferring_interrupts(*input.force, [&](std::exception_ptr error) { raised = std::move(error); });
    options.log = [&](const std::string& line) { keeping_errors([&] { log_line(line); }); };
    const auto show = [&](const Progress& progress) {
        const nb::gil_scoped_acquire acquire;
        if (on_progress) keeping_errors([&] { (*on_progress)(progress.step, progress.last_step); });
    };
    const auto should_stop = [&] {
        keeping_errors(check_signals);
        return raised != nullptr;
    };

    const nb::gil_scoped_release release;
    const RunResult result = run(input, options, {folder, overwrite, show, should_stop, time_limit});
    if (raised) std::rethrow_exception(raised);
    return {result.folder, result.summary};
}

}  // namespace

void bind_simulation(nb::module_& module) {
    bind_input(module);
    bind_measurements(module);
    bind_stepping(module);
    module.def("run", &run_to_the_end, nb::arg("input"), nb::arg("options"), nb::arg("folder"), nb::arg("overwrite"),
               nb::arg("time_limit"), nb::arg("on_progress"));
}

}  // namespace quadrel::python
