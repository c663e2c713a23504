#pragma once

#include "base/setting.hpp"
#include "beamform/files/study.hpp"

namespace quadrel::ultrasound {

/// Reads the tables of a scan file that say where things are, and the arrays that they name.
class GeometryTables {
public:
    /// Adds each file that it reads to `files`.
    GeometryTables(std::filesystem::path folder, std::vector<std::filesystem::path>& files)
        : folder_(std::move(folder)), files_(files) {}

    Probe read_probe(const Setting& table);
    Grid read_grid(const Setting& table);
    std::vector<Transmit> read_transmits(std::span<const Setting> tables, const Probe& probe, const Grid& grid);

private:
    /// Real. It lasts until the next call, which does not read the same file again.
    const Array& read_real_array(const Setting& name);

    /// The same, and finite.
    const Array& read_array(const Setting& name);

    std::vector<Point> read_points(const Setting& name);
    std::vector<double> read_arrivals(const Setting& name, const Grid& grid, std::size_t index, std::size_t transmits);

    /// The transmits that the table number `index`, of the kind "delays", stands for.
    std::vector<Transmit> read_delays(std::span<const Setting> tables, std::size_t index, std::size_t elements);

    std::filesystem::path folder_;
    std::vector<std::filesystem::path>& files_;
    std::filesystem::path last_path_;
    Array last_array_;
    bool is_last_finite_ = false;  ///< known to be
};

}  // namespace quadrel::ultrasound
