#include "md/io/state_writer.hpp"

#include <utility>

#include "base/place.hpp"
#include "base/words.hpp"
#include "md/io/amber/restart_writer.hpp"
#include "md/io/gromacs/gro_writer.hpp"
#include "md/io/pdb/writer.hpp"
#include "md/io/xyz/writer.hpp"

namespace quadrel::md {

void write_state(const std::filesystem::path& path, const System& system, Frame unwrapped) {
    const Place place{path.string()};
    const std::string ending = lower_case(path.extension().string());
    if (!is_one_of(ending, ".xyz .pdb .gro .rst7")) place.fail("the name must end in .xyz, .pdb, .gro or .rst7");
    if (is_one_of(ending, ".gro .rst7") && system.units != md_units)
        place.fail(R"(this format needs units = "md"; .xyz takes any)");
    if (ending == ".xyz")
        return write_xyz(path, system, unwrapped.box, {std::move(unwrapped.positions), std::move(unwrapped.velocities)},
                         unwrapped.spins);

    Frame frame = FrameMaker(system).arrange(std::move(unwrapped));
    if (ending == ".pdb") return write_pdb(path, system, in_one_piece(std::move(frame)));
    if (ending == ".gro") return write_gro(path, system, std::move(frame));
    write_rst7(path, std::move(frame));
}

}  // namespace quadrel::md
