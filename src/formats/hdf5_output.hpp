#pragma once

#include <exception>

#include "base/output_file.hpp"
#include "formats/hdf5.hpp"

namespace quadrel::hdf5 {

/// Leads the HDF5 library's writes to an OutputFile, as what the library calls a virtual file driver.
///
/// The library does not survive a full disk: it cannot close a file that it has failed to write, and crashes at the
/// program's end. So it is told that every write succeeds. The first failure is kept here, and later writes are
/// dropped.
class Output {
public:
    /// `file` must be empty. It must outlive this, and this must outlive the library's file.
    explicit Output(OutputFile& file);

    /// Has the library write here if it creates a file with these access properties.
    void serve(std::int64_t access_properties);

    /// Throws the RunError of the first write that has failed, if one has.
    void check() const;

private:
    friend struct DriverCalls;

    OutputFile& file_;
    Handle driver_;
    std::uint64_t allocated_ = 0;  ///< the end of the addresses that the library has given out
    std::exception_ptr failure_;
};

}  // namespace quadrel::hdf5
