#include "common.hpp"

namespace quadrel::python {

nb::str text_of(std::string_view bytes) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

void log_line(const std::string& line) {
    const nb::gil_scoped_acquire acquire;
    const nb::object logger = nb::module_::import_("logging").attr("getLogger")("quadrel");
    logger.attr(line.starts_with("warning: ") || line.starts_with("note: ") ? "warning" : "info")("%s", text_of(line));
}

void check_signals() {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace quadrel::python
