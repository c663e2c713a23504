#include "md/tools/report/last_frame.hpp"

#include "md/io/xyz/reader.hpp"
#include "md/output/checkpoint.hpp"
#include "md/output/results_folder.hpp"
#include "md/tools/report/trajectory_end.hpp"

namespace quadrel::md {
namespace {

/// A checkpoint does not say what the atoms are.
Structure atoms_of_checkpoint(const std::filesystem::path& path, std::array<bool, 3> periodic) {
    const HeldSnapshot snapshot = read_checkpoint(path).stepper.engine;
    Structure atoms;
    atoms.box.vectors = snapshot.outline.box;
    if (spans_volume(atoms.box.vectors)) atoms.box.periodic = periodic;
    atoms.positions = snapshot.arrays.at(positions_array).whole<Vec3>();
    const Images images(atoms.box);
    for (Vec3& position : atoms.positions) position = images.wrap(position);
    atoms.species.push_back({"any atom", {}, std::nullopt});
    atoms.types.resize(atoms.positions.size());
    return atoms;
}

}  // namespace

std::optional<LastFrame> find_last_frame(const RunRecord& record) {
    const std::filesystem::path& folder = record.folder;
    const auto has = [&](const char* name) { return std::filesystem::exists(folder / name); };
    for (const char* name : {results::final_state, results::last_good}) {
        if (has(name)) return {{read_xyz_frame(folder / name, record.units), name}};
    }
    if (has(results::trajectory) && has(results::psf)) {
        Structure atoms = read_last_dcd_frame(folder / results::trajectory, record.units);
        read_psf_species(folder / results::psf, record.units == md_units && has(results::pdb), atoms);
        if (atoms.size() > 0) return {{std::move(atoms), results::trajectory}};
    }
    if (has(results::checkpoint))
        return {{atoms_of_checkpoint(folder / results::checkpoint, record.periodic), results::checkpoint}};
    return std::nullopt;
}

}  // namespace quadrel::md
