#include "md/input/keys/output_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "md/input/selection/selection.hpp"
#include "md/io/trajectory/xtc_writer.hpp"
#include "md/model/wrapping.hpp"

namespace quadrel::md {
namespace {

/// What is too large for XTC from the start is refused before anything is written. Wrapped atoms stay within the sum
/// of the box's edges, but along an open axis, or unwrapped, they are where the input has them.
void check_fits_xtc(const Setting& format, const FrameContent& frames, const Structure& structure, const Units& units) {
    const Vec3 edges = structure.box.lengths();
    double farthest = edges.x + edges.y + edges.z;
    const Images images(structure.box);
    for (const Vec3& position : structure.positions)
        farthest = std::max(farthest, norm(frames.unwrap ? position : images.wrap(position)));
    if (farthest <= largest_xtc_coordinate) return;
    format.fail(
        fmt::format(R"(= "xtc" holds coordinates up to {:g}{}, and this system reaches {:.4g}; use "dcd" or "gsd")",
                    largest_xtc_coordinate, units == md_units ? " nm" : "", farthest));
}

/// Keys that the table leaves out keep their values in `output`.
OutputRequest read_output(const Setting& table, OutputRequest output, const Hydrogens& hydrogens,
                          Structure& structure) {
    if (const Setting* every = table.find("thermo_every")) output.thermo_every = every->whole(0);
    if (const Setting* every = table.find("trajectory_every")) output.trajectory_every = every->whole(0);
    if (const Setting* format = table.find("trajectory_format")) {
        const std::string name = format->choice("dcd xtc gsd xyz", "trr nc netcdf pdb h5 h5md lammpstrj dump gro");
        output.trajectory_format = static_cast<TrajectoryFormat>(std::ranges::find(trajectory_format_names, name) -
                                                                 trajectory_format_names.begin());
    }

    FrameContent& frames = output.frames;
    if (const Setting* text = table.find("trajectory_atoms")) {
        frames.atoms = select_atoms(*text, structure, hydrogens, Massless::included);
        if (frames.atoms.size() == structure.size()) frames.atoms.clear();
    }
    if (const Setting* text = table.find("trajectory_centre")) {
        frames.centred.clear();
        if (!text->is_false()) frames.centred = select_atoms(*text, structure, hydrogens, Massless::included);
    }
    if (const Setting* flag = table.find("trajectory_unwrap")) frames.unwrap = flag->flag();
    return output;
}

FinalFormat read_final_format(const Setting* stated, const Structure& structure, const Units& units) {
    const std::string name = stated != nullptr ? stated->choice("gro rst7 none") : structure.usual_final_format;
    if (name == "none") return FinalFormat::none;
    if (stated != nullptr && units != md_units)
        stated->fail(R"(needs units = "md"; final.xyz has the last state in any units)");
    return name == "gro" ? FinalFormat::gro : FinalFormat::rst7;
}

}  // namespace

void read_output_tables(const Setting& run_file, const Hydrogens& hydrogens, Structure& structure, RunSpec& spec) {
    const Setting* common = run_file.find("output");
    const auto in_common = [&](const char* key) { return common != nullptr ? common->find(key) : nullptr; };
    const auto read = [&](const Setting& table) {
        OutputRequest output = read_output(table, spec.output, hydrogens, structure);
        if (output.trajectory_format == TrajectoryFormat::xtc && output.trajectory_every > 0) {
            const Setting* own = table.find("trajectory_format");
            check_fits_xtc(own != nullptr ? *own : *in_common("trajectory_format"), output.frames, structure,
                           spec.system.units);
        }
        return output;
    };
    if (common != nullptr) spec.output = read(*common);
    if (const Setting* every = in_common("checkpoint_every")) spec.checkpoint_every = every->whole(0);
    spec.final_format = read_final_format(in_common("final_format"), structure, spec.system.units);

    for (std::size_t index = 0; const Setting& stage : run_file.tables("stage")) {
        if (const Setting* own = stage.find("output")) spec.stages[index].output = read(*own);
        ++index;
    }
}

void prepare_unwrapped_frames(RunSpec& spec) {
    const auto prepare = [&](OutputRequest& output) {
        FrameContent& frames = output.frames;
        frames.unwrap = frames.unwrap || output.trajectory_format == TrajectoryFormat::gsd;  // which keeps images
        if (frames.unwrap && output.trajectory_every > 0)
            frames.laps = Wrapping(spec.system).laps_of_solutes(spec.system.box, spec.state.positions);
    };
    prepare(spec.output);
    for (Stage& stage : spec.stages) {
        if (stage.output) prepare(*stage.output);
    }
}

bool output_selects_atoms(const Setting& run_file) {
    const auto has_any = [](const Setting* table, const char* first, const char* second) {
        return table != nullptr && (table->find(first) != nullptr || table->find(second) != nullptr);
    };
    const auto selects = [&](const Setting& table) {
        return has_any(table.find("output"), "trajectory_atoms", "trajectory_centre");
    };
    return selects(run_file) || std::ranges::any_of(run_file.tables("stage"), selects) ||
           has_any(run_file.find("analysis"), "rmsd", "gyration");
}

}  // namespace quadrel::md
