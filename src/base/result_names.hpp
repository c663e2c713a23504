#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// The names of the files in the results folder of a run.
namespace quadrel::results {

inline constexpr const char* identity = "fingerprint.json";  ///< written first
inline constexpr const char* checkpoint = "checkpoint.h5";
inline constexpr const char* thermo = "thermo.csv";
inline constexpr const char* rdf = "rdf.csv";
inline constexpr const char* msd = "msd.csv";
inline constexpr const char* trajectory = "trajectory.dcd";
inline constexpr const char* psf = "trajectory.psf";
inline constexpr const char* pdb = "trajectory.pdb";
inline constexpr const char* final_state = "final.xyz";
inline constexpr const char* final_pdb = "final.pdb";
inline constexpr const char* last_good = "last_good.xyz";
inline constexpr const char* report = "report.html";      ///< written by `report`, and removed with the rest
inline constexpr const char* progress = "progress.json";  ///< stands in for the summary until there is one
inline constexpr const char* summary = "summary.json";    ///< written last, so it marks a finished run

/// In the order in which a new run removes them. If it is killed half way, the folder looks neither finished nor like
/// a stranger's, has no checkpoint that its files do not reach, and no rows without the progress.json that explains
/// them.
inline constexpr std::array all{summary,    final_state, final_pdb, last_good, rdf,    report,   checkpoint,
                                trajectory, psf,         pdb,       msd,       thermo, progress, identity};

/// Those that tell how a leg ended. A leg that resumes removes them.
inline constexpr std::array of_an_end{summary, final_state, final_pdb, last_good, rdf, report};

// The optional results. A user may well have made a file of such a name, so it counts as a result only if the folder's
// identity lists it.
inline constexpr const char* rmsd = "rmsd.csv";
inline constexpr const char* gyration = "gyration.csv";
inline constexpr const char* structure_factor = "structure-factor.csv";
inline constexpr const char* relaxation = "relaxation.csv";
inline constexpr const char* axis_profile = "profile.csv";
inline constexpr const char* viscosity = "viscosity.csv";
inline constexpr const char* final_gro = "final.gro";
inline constexpr const char* final_rst7 = "final.rst7";
inline constexpr const char* exchange = "exchange.csv";
inline constexpr const char* exchange_state = "exchange.json";
inline constexpr const char* variables = "variables.csv";
inline constexpr const char* alchemy = "alchemy.csv";
inline constexpr const char* profile = "free-energy.csv";
inline constexpr const char* derivatives = "dhdl.xvg";
inline constexpr const char* reduced_energies = "u_kn.npy";
inline constexpr const char* sample_counts = "N_k.npy";
inline constexpr const char* trajectory_stem = "trajectory";  ///< of trajectory.EXT and trajectory-STAGE.EXT

constexpr bool may_be_optional(std::string_view name) {
    constexpr std::array fixed{
        rmsd,         gyration, final_gro,   final_rst7,       exchange,      exchange_state,   variables,
        alchemy,      profile,  derivatives, reduced_energies, sample_counts, structure_factor, relaxation,
        axis_profile, viscosity};
    return std::ranges::count(fixed, name) > 0 ||
           (name.starts_with(trajectory_stem) && name.find('/') == std::string_view::npos);
}

/// The empty file that a run holds a lock on. It is no result, and is never removed: two runs could otherwise each
/// lock a file of this name.
inline constexpr const char* lock = ".lock";

}  // namespace quadrel::results
