#include "md/input/keys/implicit_table.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/words.hpp"
#include "md/input/builders/born_models.hpp"

namespace quadrel::md {
namespace {

/// In kJ/mol/nm^2: 4 pi times 5.4 cal/mol/A^2, as in OpenMM.
constexpr double usual_surface = 28.3919551;

/// The inverse Debye length in 1/nm at 298.15 K, for a 1:1 salt in mol/l. As in Amber and OpenMM it is scaled by 0.73,
/// for the layer around the solute that ions cannot enter.
double kappa_of(double salt, double dielectric) {
    return 0.73 * 503.3355 * std::sqrt(salt / (dielectric * 298.15));
}

ImplicitSolvent solvent_from_radii(const Setting& table, Structure& structure) {
    if (!structure.intrinsic_radii) {
        table.fail(
            "needs the atoms' radii: take a prmtop with the sections RADII and SCREEN, or an OpenMM System "
            "that was made with implicit solvent");
    }
    const IntrinsicRadii& stated = *structure.intrinsic_radii;
    if (stated.radii.size() != structure.size()) table.place().refuse("implicit solvent after `replicate`");
    const Setting* model = table.find("model");
    const bool has_necks = model != nullptr && model->choice("obc2 gbn2") == "gbn2";
    const std::string set = lower_case(stated.set);
    const bool suits_obc = set.find("mbondi2") != std::string::npos || set.find("(bondi)") != std::string::npos;
    if (!set.empty() && set.find("mbondi3") == std::string::npos && (has_necks || !suits_obc)) {
        structure.notes.push_back(stated.place.say(
            fmt::format("these radii are {}, and the model was fitted with {}; ParmEd's changeRadii sets those",
                        quote(stated.set), has_necks ? "mbondi3" : "mbondi2")));
    }
    ImplicitSolvent solvent = has_necks ? make_gbn2(structure) : make_obc2(structure);
    solvent.surface = usual_surface;
    return solvent;
}

[[noreturn]] void refuse_cutoff(const Place& place) {
    place.refuse("implicit solvent with a cutoff", "leave the cutoff out, so that all pairs count");
}

/// In mol/L. No salt dissolves beyond the limit, so a larger number is likely in mmol/L.
double read_salt(const Setting& salt) {
    constexpr double most = 20;
    if (salt.non_negative() > most) salt.fail(fmt::format("is in mol/L, and must be at most {}", most));
    return salt.real();
}

}  // namespace

void apply_implicit_table(const Setting& run_file, Structure& structure) {
    const Setting* forces = run_file.find("forces");
    const Setting* table = forces != nullptr ? forces->find("implicit") : nullptr;
    if (table == nullptr) return;
    if (table->is_false()) return structure.implicit_solvent.reset();
    if (!table->is_table()) table->fail(R"(must be a table such as { model = "obc2" }, or false)");
    if (const Setting* cutoff = forces->find("cutoff"); cutoff != nullptr && !cutoff->is_infinite())
        refuse_cutoff(cutoff->place());
    if (!structure.implicit_solvent)
        structure.implicit_solvent = {solvent_from_radii(*table, structure), table->place()};

    ImplicitSolvent& solvent = structure.implicit_solvent->value;
    if (const Setting* model = table->find("model"); model != nullptr && lower_case(model->text()) != solvent.model)
        model->fail(fmt::format("cannot replace that of the System, which is {}", quote(solvent.model)));
    if (const Setting* salt = table->find("salt"))
        solvent.kappa = kappa_of(read_salt(*salt), solvent.solvent_dielectric);
    if (const Setting* surface = table->find("surface")) solvent.surface = surface->flag() ? usual_surface : 0;
}

void check_implicit_solvent(const Stated<ImplicitSolvent>& solvent, const System& system) {
    const Place& place = solvent.place;
    const ForceField& field = system.force_field;
    if (system.box.any_periodic())
        place.refuse("implicit solvent in a periodic box", "take the solute alone, with no box and no water");
    if (field.range() != no_cutoff && field.range() != 0) refuse_cutoff(place);
    if (solvent.value.atoms.size() != system.size()) place.refuse("implicit solvent after `replicate`");
    if (system.has_collisions()) place.refuse("implicit solvent with hard cores or hard walls");
    const bool is_charged = std::ranges::any_of(system.charges, [](double charge) { return charge != 0; });
    if (is_charged && field.coulomb.method != CoulombMethod::plain)
        place.fail(R"(implicit solvent needs coulomb = "plain")");
    for (std::uint32_t id = 0; id < system.size(); ++id) {
        if (const double radius = solvent.value.atoms[id].radius; radius <= solvent.value.offset) {
            place.fail(fmt::format("{} has a radius of {:g} nm, and implicit solvent needs over {}",
                                   system.labels.describe(id), radius, solvent.value.offset));
        }
    }
}

}  // namespace quadrel::md
