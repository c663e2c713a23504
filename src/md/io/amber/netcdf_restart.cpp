#include <fmt/core.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <array>
#include <cmath>

#include "base/shared_library.hpp"
#include "base/text_file.hpp"
#include "base/words.hpp"
#include "md/io/amber/restart.hpp"
#include "md/io/amber/sections.hpp"
#include "md/io/common/cell.hpp"

namespace quadrel::md {
namespace {

/// It pulls in dozens of other libraries, which would slow every start of the program. The first name is
/// that of the Python package's link to it.
struct NetCdfLibrary {
    SharedLibrary library{{"libquadrel_netcdf.so", "libnetcdf.so", "libnetcdf.so.22", "libnetcdf.so.19"},
                          "install libnetcdf, or save the restart as text"};
    QUADREL_IMPORT(nc_open_mem);
    QUADREL_IMPORT(nc_close);
    QUADREL_IMPORT(nc_strerror);
    QUADREL_IMPORT(nc_inq_varid);
    QUADREL_IMPORT(nc_inq_varndims);
    QUADREL_IMPORT(nc_inq_vardimid);
    QUADREL_IMPORT(nc_inq_dimlen);
    QUADREL_IMPORT(nc_inq_attlen);
    QUADREL_IMPORT(nc_get_att_double);
    QUADREL_IMPORT(nc_get_att_text);
    QUADREL_IMPORT(nc_get_var_double);
};

/// The one unit that Amber's convention allows a variable.
struct ConventionUnit {
    std::string_view spellings;  ///< separated by spaces, in lower case; the convention's own is first
    double in_md_units;
};

constexpr ConventionUnit in_angstroms{"angstrom angstroms", amber_units::length};
constexpr ConventionUnit in_angstroms_per_picosecond{"angstrom/picosecond angstroms/picosecond angstrom/ps",
                                                     amber_units::length};
constexpr ConventionUnit in_degrees{"degree degrees", 1};

/// Opened from memory. So the library never sees a path, which it might take for an address on a network, and it
/// reports a cut file, which it would otherwise fill with zeros.
class NetCdfFile {
public:
    explicit NetCdfFile(const std::filesystem::path& path) : place_{path.string()}, bytes_(read_whole(path)) {
        check(netcdf_.nc_open_mem("restart", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_), "header");
    }
    NetCdfFile(const NetCdfFile&) = delete;
    NetCdfFile& operator=(const NetCdfFile&) = delete;
    ~NetCdfFile() { netcdf_.nc_close(id_); }

    [[nodiscard]] const Place& place() const { return place_; }

    /// A variable of rows of three, times its scale_factor, in md units. Empty if there is none.
    [[nodiscard]] std::vector<Vec3> vectors(const char* name, const ConventionUnit& unit) const {
        int variable = 0;
        if (netcdf_.nc_inq_varid(id_, name, &variable) != NC_NOERR) return {};
        std::vector<double> numbers(3 * rows(variable, name));
        check(netcdf_.nc_get_var_double(id_, variable, numbers.data()), name);

        require_unit(variable, name, unit);
        const double scale = unit.in_md_units * scale_factor(variable, name);
        std::vector<Vec3> result;
        for (std::size_t at = 0; at < numbers.size(); at += 3) {
            const Vec3 row{numbers[at], numbers[at + 1], numbers[at + 2]};
            // NetCDF fills what was never written with a huge number.
            if (!(norm(row) < NC_FILL_FLOAT)) {
                place_.fail(fmt::format("row {} of the {} is not finite, or was never written", at / 3 + 1, name));
            }
            result.push_back(scale * row);
        }
        return result;
    }

private:
    void check(int status, std::string_view part) const {
        if (status == NC_NOERR) return;
        place_.fail(fmt::format("the {} cannot be read; the NetCDF file is cut short or damaged{}", part,
                                status < 0 ? fmt::format(" ({})", netcdf_.nc_strerror(status)) : ""));
    }

    [[nodiscard]] std::size_t rows(int variable, std::string_view name) const {
        int rank = 0;
        check(netcdf_.nc_inq_varndims(id_, variable, &rank), name);
        if (rank > 2) place_.refuse("a NetCDF trajectory", "write one frame of it as a restart");
        std::array<int, 2> axes{};
        check(netcdf_.nc_inq_vardimid(id_, variable, axes.data()), name);

        std::array<std::size_t, 2> shape{1, 1};
        for (int axis = 0; axis < rank; ++axis) {
            check(netcdf_.nc_inq_dimlen(id_, axes[axis], &shape[2 - rank + axis]), name);
        }
        if (shape[1] != 3) place_.fail(fmt::format("the {} must have rows of three numbers", name));
        if (shape[0] > bytes_.size()) check(NC_ETRUNC, name);
        require_room_for(static_cast<double>(shape[0]), place_);
        return shape[0];
    }

    /// A variable that states no unit has the convention's.
    void require_unit(int variable, std::string_view name, const ConventionUnit& unit) const {
        std::size_t length = 0;
        if (netcdf_.nc_inq_attlen(id_, variable, "add_offset", &length) == NC_NOERR) {
            place_.refuse(fmt::format("an add_offset on the {}", name));
        }
        if (netcdf_.nc_inq_attlen(id_, variable, "units", &length) != NC_NOERR) return;
        if (length > bytes_.size()) check(NC_ETRUNC, name);
        std::string text(length, '\0');
        check(netcdf_.nc_get_att_text(id_, variable, "units", text.data()), fmt::format("units of the {}", name));
        std::erase(text, '\0');
        if (text.empty() || is_one_of(lower_case(trimmed(text)), unit.spellings)) return;
        place_.refuse(fmt::format("the unit {} for the {}", quote(text), name),
                      fmt::format("Amber's convention has {}", quote(split_words(unit.spellings).front())));
    }

    [[nodiscard]] double scale_factor(int variable, std::string_view name) const {
        std::size_t length = 0;
        if (netcdf_.nc_inq_attlen(id_, variable, "scale_factor", &length) != NC_NOERR) return 1;
        double scale = 0;
        if (length == 1) check(netcdf_.nc_get_att_double(id_, variable, "scale_factor", &scale), name);
        if (!std::isnormal(scale)) place_.fail(fmt::format("the scale_factor of the {} must be one number", name));
        return scale;
    }

    NetCdfLibrary netcdf_;
    Place place_;
    std::string bytes_;
    int id_ = -1;
};

}  // namespace

Structure read_netcdf_restart(const std::filesystem::path& path) {
    const NetCdfFile file(path);
    Structure frame;
    frame.positions = file.vectors("coordinates", in_angstroms);
    if (frame.positions.empty()) file.place().fail("there are no coordinates in this NetCDF file");
    frame.velocities = file.vectors("velocities", in_angstroms_per_picosecond);
    if (!frame.velocities.empty() && frame.velocities.size() != frame.positions.size()) {
        file.place().fail(fmt::format("there are coordinates of {} atoms, but velocities of {}", frame.positions.size(),
                                      frame.velocities.size()));
    }

    const std::vector<Vec3> lengths = file.vectors("cell_lengths", in_angstroms);
    const std::vector<Vec3> angles = file.vectors("cell_angles", in_degrees);
    if (lengths.size() != angles.size() || lengths.size() > 1) {
        file.place().fail("a box takes three cell_lengths and three cell_angles");
    }
    if (!lengths.empty()) frame.box = box_of_cell(lengths[0], angles[0], file.place());
    return frame;
}

}  // namespace quadrel::md
