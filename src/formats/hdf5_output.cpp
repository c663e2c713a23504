#include "formats/hdf5_output.hpp"

#include <hdf5.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <new>

namespace quadrel::hdf5 {

/// The functions of the driver. The library calls them from C, so none may throw.
struct DriverCalls {
    /// The library's record of an open file, with what a driver adds to it.
    struct OpenFile : H5FD_t {
        Output* output;
    };

    static Output& output_of(const H5FD_t* file) { return *static_cast<const OpenFile*>(file)->output; }

    static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*most_bytes*/) {
        return new (std::nothrow) OpenFile{{}, *static_cast<Output* const*>(H5Pget_driver_info(access))};
    }

    static herr_t close(H5FD_t* file) {
        delete static_cast<OpenFile*>(file);
        return 0;
    }

    static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                        const void* bytes) {
        Output& output = output_of(file);
        try {
            if (!output.failure_) output.file_.write_at(offset, {static_cast<const char*>(bytes), size});
        } catch (...) {
            output.failure_ = std::current_exception();
        }
        return 0;
    }

    /// The library reads back a little of what it has written, such as a long attribute.
    static herr_t read(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                       void* bytes) try {
        std::ifstream written(output_of(file).file_.path(), std::ios::binary);
        written.seekg(static_cast<std::streamoff>(offset));
        return written.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size)) ? 0 : -1;
    } catch (...) {
        return -1;
    }

    /// Readers take a file that ends before its last address for one that was cut short.
    static herr_t fill_up(H5FD_t* file, hid_t transfer, hbool_t /*is_closing*/) {
        const Output& output = output_of(file);
        if (output.file_.size() >= output.allocated_) return 0;
        return write(file, H5FD_MEM_DEFAULT, transfer, output.allocated_ - 1, 1, "");
    }

    static hid_t new_driver() {
        H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
        driver.version = H5FD_CLASS_VERSION;
        driver.value = H5_VFD_RESERVED;  // the first number that the library leaves to others; no file holds it
#endif
        driver.name = "quadrel";
        driver.maxaddr = std::numeric_limits<std::int64_t>::max();
        driver.fc_degree = H5F_CLOSE_WEAK;
        driver.fapl_size = sizeof(void*);
        driver.open = open;
        driver.close = close;
        driver.read = read;
        driver.write = write;
        driver.truncate = fill_up;
        driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t { return output_of(file).file_.size(); };
        driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t { return output_of(file).allocated_; };
        driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) -> herr_t {
            output_of(file).allocated_ = end;
            return 0;
        };
        const H5FD_mem_t free_lists[] = H5FD_FLMAP_DICHOTOMY;
        std::ranges::copy(free_lists, driver.fl_map);
        return H5FDregister(&driver);
    }
};

Output::Output(OutputFile& file) : file_(file), driver_(DriverCalls::new_driver()) {}

void Output::serve(hid_t access_properties) {
    Output* const self = this;
    H5Pset_driver(access_properties, driver_, static_cast<const void*>(&self));
}

void Output::check() const {
    if (failure_) std::rethrow_exception(failure_);
}

}  // namespace quadrel::hdf5
