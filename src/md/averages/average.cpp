#include "md/averages/average.hpp"

#include "base/result_names.hpp"
#include "md/averages/axis_profile.hpp"
#include "md/averages/relaxation.hpp"
#include "md/averages/structure_factor.hpp"
#include "md/averages/viscosity.hpp"

namespace quadrel::md {

std::vector<AskedAverage> make_averages(const RunSpec& spec) {
    const AnalysisRequest& analysis = spec.analysis;
    std::vector<AskedAverage> all;
    if (const StructureFactorRequest& asked = analysis.structure_factor; asked.every > 0)
        all.push_back({results::structure_factor, asked.every, make_structure_factor(spec.system, asked)});
    if (const RelaxationRequest& asked = analysis.relaxation; asked.every > 0)
        all.push_back({results::relaxation, asked.every, make_relaxation(spec.system, asked)});
    if (const ProfileRequest& asked = analysis.profile; asked.every > 0)
        all.push_back({results::axis_profile, asked.every, make_axis_profile(spec.system, asked)});
    if (analysis.viscosity_every > 0)
        all.push_back({results::viscosity, analysis.viscosity_every, make_viscosity(spec.system)});
    return all;
}

std::vector<ListedComponent> listed_components(const System& system) {
    const std::vector<double> sizes = Components(system).sizes(system.types);
    std::vector<ListedComponent> listed;
    for (std::size_t index = 0; index < sizes.size() && sizes.size() > 1; ++index) {
        if (sizes[index] > 0) listed.push_back({index, system.force_field.type_names[index], sizes[index]});
    }
    return listed;
}

}  // namespace quadrel::md
