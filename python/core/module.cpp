#include "cli/program.hpp"
#include "common.hpp"
#include "quadrel/devices.hpp"
#include "quadrel/report.hpp"
#include "quadrel/version.hpp"

namespace quadrel::python {
namespace {

template <typename Thrown>
nb::handle bind_error(nb::module_& module, const char* name, const char* meaning, nb::handle bases) {
    PyObject* type =
        PyErr_NewExceptionWithDoc((std::string("quadrel._core.") + name).c_str(), meaning, bases.ptr(), nullptr);
    module.attr(name) = nb::handle(type);
    nb::register_exception_translator(
        [](const std::exception_ptr& thrown, void* raised) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Thrown& error) {
                PyErr_SetObject(static_cast<PyObject*>(raised), text_of(error.what()).ptr());
            }
        },
        type);
    return type;
}

void bind_errors(nb::module_& module) {
    const nb::handle error = bind_error<Error>(module, "Error", "The base of Quadrel's errors.", PyExc_Exception);
    bind_error<InputError>(module, "InputError", "The input is wrong, or the device cannot be used.",
                           nb::make_tuple(error, nb::handle(PyExc_ValueError)));
    bind_error<RunError>(module, "RunError", "The input was accepted, but the run could not go on.",
                         nb::make_tuple(error, nb::handle(PyExc_RuntimeError)));
}

void bind_devices(nb::module_& module) {
    nb::class_<Options>(module, "Options")
        .def(
            "__init__",
            [](Options* self, std::optional<std::string> device, std::optional<std::string> precision,
               std::optional<int> threads) {
                new (self) Options{std::move(device), std::move(precision), threads, log_line};
            },
            nb::arg("device"), nb::arg("precision"), nb::arg("threads"));
    nb::class_<DeviceInfo>(module, "Device", "Something to compute on.")
        .def_ro("name", &DeviceInfo::name, "What `device=` takes.")
        .def_ro("usable", &DeviceInfo::usable)
        .def_ro("is_gpu", &DeviceInfo::is_gpu)
        .def_ro("detail", &DeviceInfo::detail, "What it is, or why it cannot be used.")
        .def("__repr__", [](const DeviceInfo& device) { return "<" + device.name + ": " + device.detail + ">"; });
    module.def("devices", &list_devices, nb::call_guard<nb::gil_scoped_release>(),
               "Every device, and an entry with the reason for each back end that has none.");
}

int run_command(const std::vector<nb::bytes>& words) {
    std::vector<const char*> arguments;
    arguments.reserve(words.size());
    for (const nb::bytes& word : words) arguments.push_back(word.c_str());
    const nb::gil_scoped_release release;
    return cli::run_program(static_cast<int>(arguments.size()), arguments.data());
}

}  // namespace
}  // namespace quadrel::python

NB_MODULE(_core, module) {
    using namespace quadrel::python;
    module.doc() = "The C++ API, for the package `quadrel` to build on.";
    bind_errors(module);
    bind_devices(module);
    bind_simulation(module);
    bind_replicas(module);
    bind_beamformer(module);
    module.def("version", &quadrel::version);
    module.def("run_command", &run_command, nb::arg("words"));
    module.def(
        "report",
        [](const std::filesystem::path& folder, const std::optional<std::filesystem::path>& out) {
            return quadrel::write_report(folder, out.value_or(""));
        },
        nb::arg("folder"), nb::arg("out") = nb::none(), nb::call_guard<nb::gil_scoped_release>(),
        "Writes one HTML page about a run, finished or not, and returns its path: by default `folder/report.html`.");
}
