// OpenMM's two forces for generalised Born solvation. A CustomGBForce can hold any formula. It is taken if its
// expressions are those that OpenMM itself writes for Amber's models, with whatever constants.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/text_file.hpp"
#include "base/words.hpp"
#include "md/io/openmm/forces.hpp"

namespace quadrel::md {
namespace {

void take_solvent(const XmlElement& force, ImplicitSolvent solvent, Structure& structure) {
    if (force.integer("method", 0, 2) != 0)
        force.place().refuse("implicit solvent with a cutoff", "create the System with NoCutoff");
    if (structure.implicit_solvent) force.place().refuse("a second force for implicit solvent");
    if (solvent.solute_dielectric <= 0 || solvent.solvent_dielectric <= 0 || solvent.kappa < 0)
        force.place().fail("the dielectric constants must be positive, and kappa must not be negative");
    structure.implicit_solvent = {std::move(solvent), force.place()};
}

// Expressions with no blanks, and without their definitions of constants.
constexpr std::string_view sphere_integral =
    "select(step(r+sr2-or1),0.5*(1/L-1/U+0.25*(r-sr2^2/r)*(1/(U^2)-1/(L^2))+0.5*log(L/U)/r),0);U=r+sr2;L=max(or1,D);"
    "D=abs(r-sr2);";
constexpr std::string_view neck_integral =
    "Ivdw+neckScale*Ineck;Ineck=step(radius1+radius2+neckCut-r)*getm0(radindex1,radindex2)/(1+100*(r-getd0(radindex1,"
    "radindex2))^2+0.3*1000000*(r-getd0(radindex1,radindex2))^6);Ivdw={}radius1=or1+offset;radius2=or2+offset;";
constexpr std::string_view rescaled_radius = "1/(1/or-tanh({})/radius);psi=I*or;radius=or+offset;";
constexpr std::string_view self_term = "-0.5*138.935485*(1/soluteDielectric-{}/solventDielectric)*charge^2/B;";
constexpr std::string_view pair_term =
    "-138.935485*(1/soluteDielectric-{}/solventDielectric)*charge1*charge2/f;f=sqrt(r^2+B1*B2*exp(-r^2/(4*B1*B2)));";
constexpr std::string_view surface_term = "28.3919551*(radius+0.14)^2*(radius/B)^6;radius=or+offset;";

struct BornModel {
    std::string_view name;
    std::string_view polynomial;  ///< in psi
    std::array<double, 3> coefficients;
    std::string_view parameters;  ///< of a particle
};

constexpr auto born_models = std::to_array<BornModel>({
    {"obc1", "0.8*psi+2.909125*psi^3", {0.8, 0, 2.909125}, "charge or sr "},
    {"obc2", "psi-0.8*psi^2+4.85*psi^3", {1, 0.8, 4.85}, "charge or sr "},
    {"gbn",
     "1.09511284*psi-1.907992938*psi^2+2.50798245*psi^3",
     {1.09511284, 1.907992938, 2.50798245},
     "charge or sr radindex "},
    {"gbn2", "alpha*psi-beta*psi^2+gamma*psi^3", {}, "charge or sr alpha beta gamma radindex "},
});

class CustomBornReader {
public:
    explicit CustomBornReader(const XmlElement& force) : force_(force) {}

    ImplicitSolvent read(const Structure& structure) {
        const std::vector<std::string> values = formulas_in("ComputedValues");
        std::string parameters;
        for (const XmlElement& parameter : force_.items("PerParticleParameters"))
            parameters += fmt::format("{} ", parameter.text("name"));
        const auto* model = std::ranges::find_if(born_models, [&](const BornModel& each) {
            const std::string integral = each.parameters.ends_with("radindex ")
                                             ? fmt::format(neck_integral, sphere_integral)
                                             : std::string(sphere_integral);
            return each.parameters == parameters &&
                   values == std::vector{"2:" + integral, "0:" + fmt::format(rescaled_radius, each.polynomial)};
        });
        if (model == born_models.end() || !force_.optional_items("GlobalParameters").empty()) refuse();

        ImplicitSolvent solvent{std::string(model->name), {}, constant("offset")};
        read_energy(solvent);
        if (model->parameters.ends_with("radindex ")) read_necks(solvent);
        for (const XmlElement& particle : listed_particles(force_, structure)) {
            const bool has_own = model->name == "gbn2";
            const auto [alpha, beta, gamma] =
                has_own ? std::array{particle.real("param4"), particle.real("param5"), particle.real("param6")}
                        : model->coefficients;
            solvent.atoms.push_back(
                {particle.real("param1"), particle.real("param2") + solvent.offset, particle.real("param3"), alpha,
                 beta, gamma,
                 solvent.necks.empty() ? 0 : particle.index(has_own ? "param7" : "param4", solvent.neck_classes)});
        }
        return solvent;
    }

private:
    [[noreturn]] void refuse() const {
        force_.place().refuse("this CustomGBForce",
                              "Quadrel takes OBC1, OBC2, GBn and GBn2 as OpenMM writes them, with NoCutoff");
    }

    /// Each with its type of computation in front. The constants that they define go into `constants_`.
    std::vector<std::string> formulas_in(const char* list) {
        std::vector<std::string> formulas;
        for (const XmlElement& item : force_.items(list)) {
            std::string text(item.text("expression"));
            std::erase_if(text, is_blank);
            std::ranges::replace(text, ';', ' ');
            std::string& formula = formulas.emplace_back(fmt::format("{}:", item.text("type")));
            for (const std::string_view part : split_words(text)) {
                const std::size_t mark = part.find('=');
                const std::optional<double> value =
                    mark != std::string_view::npos ? parse_real(part.substr(mark + 1)) : std::nullopt;
                if (!value) formula += fmt::format("{};", part);
                if (value && constants_.try_emplace(std::string(part.substr(0, mark)), *value).first->second != *value)
                    refuse();
            }
        }
        return formulas;
    }

    [[nodiscard]] double constant(const std::string& name) const {
        if (!constants_.contains(name)) refuse();
        return constants_.at(name);
    }

    void read_energy(ImplicitSolvent& solvent) {
        std::vector<std::string> terms = formulas_in("EnergyTerms");
        if (std::erase(terms, fmt::format("0:{}", surface_term)) == 1) solvent.surface = 28.3919551;
        solvent.kappa = constant("kappa");
        solvent.solute_dielectric = constant("soluteDielectric");
        solvent.solvent_dielectric = constant("solventDielectric");
        const bool has_salt = solvent.kappa > 0;
        if (terms != std::vector{"0:" + fmt::format(self_term, has_salt ? "exp(-kappa*B)" : "1"),
                                 "2:" + fmt::format(pair_term, has_salt ? "exp(-kappa*f)" : "1")})
            refuse();
    }

    /// A Discrete2DFunction has its first argument running fastest.
    void read_necks(ImplicitSolvent& solvent) const {
        const std::vector<XmlElement> functions = force_.items("Functions");
        if (functions.size() != 2 || functions[0].text("name") != "getd0" || functions[1].text("name") != "getm0")
            refuse();
        const auto classes = static_cast<std::size_t>(functions[0].integer("xsize", 1, max_types));
        const std::vector<XmlElement> distances = functions[0].items("Values");
        const std::vector<XmlElement> heights = functions[1].items("Values");
        if (distances.size() != classes * classes || heights.size() != distances.size()) refuse();
        solvent.neck_classes = classes;
        solvent.neck_reach = constant("neckCut");
        for (std::size_t k = 0; k < distances.size(); ++k) {
            const std::size_t stored = k % classes * classes + k / classes;
            solvent.necks.push_back({distances[stored].real("v"), constant("neckScale") * heights[stored].real("v")});
        }
    }

    XmlElement force_;
    std::map<std::string, double> constants_;
};

}  // namespace

void read_obc_force(const XmlElement& force, Structure& structure) {
    constexpr double surface_of_version_1 = 2.25936;
    ImplicitSolvent solvent{
        .model = "obc2",
        .atoms = {},
        .offset = obc_offset,
        .solute_dielectric = force.real("soluteDielectric"),
        .solvent_dielectric = force.real("solventDielectric"),
        .surface = 4 * std::numbers::pi *
                   (force.has("surfaceAreaEnergy") ? force.real("surfaceAreaEnergy") : surface_of_version_1)};
    for (const XmlElement& particle : listed_particles(force, structure))
        solvent.atoms.push_back(obc2_atom(particle.real("q"), particle.real("r"), particle.real("scale")));
    take_solvent(force, std::move(solvent), structure);
}

void read_custom_born_force(const XmlElement& force, Structure& structure) {
    take_solvent(force, CustomBornReader(force).read(structure), structure);
}

}  // namespace quadrel::md
