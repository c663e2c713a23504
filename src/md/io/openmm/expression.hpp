#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "md/io/common/structure.hpp"
#include "md/io/openmm/xml_file.hpp"

namespace quadrel::md {

/// What sets one class of custom force apart from the others.
struct CustomClass {
    const char* parameter_list;  ///< as "PerBondParameters"
    std::string_view variables;  ///< separated by spaces
    std::string_view forms;      ///< that can be read, for messages
    bool is_of_pairs = false;    ///< each parameter comes twice, with the suffixes 1 and 2
};

/// The energy of a custom force as a function that can be probed.
class CustomEnergy {
public:
    /// Refuses an expression that it cannot evaluate. `structure` has the values of the global parameters.
    CustomEnergy(const XmlElement& force, const Structure& structure, const CustomClass& kind);
    CustomEnergy(const CustomEnergy&) = delete;
    CustomEnergy& operator=(const CustomEnergy&) = delete;
    ~CustomEnergy();

    /// Of one bond, torsion or particle.
    [[nodiscard]] std::vector<double> parameters_of(const XmlElement& term) const;

    /// For a pair, those of one particle and then those of the other.
    void set_parameters(const std::vector<double>& first, const std::vector<double>& second = {});

    [[nodiscard]] double at(std::initializer_list<double> variables) const;

    /// Whether the expression may have steps or kinks, which a few probes could miss.
    [[nodiscard]] bool is_piecewise() const { return is_piecewise_; }

    /// Throws InputError, naming the force and its expression.
    [[noreturn]] void refuse() const;

private:
    struct Evaluator;

    XmlElement force_;
    CustomClass kind_;
    bool is_piecewise_ = false;
    std::vector<std::string> keys_;  ///< param1, param2 and so on
    std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace quadrel::md
