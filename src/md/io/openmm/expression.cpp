#include "md/io/openmm/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <map>

#include "base/words.hpp"

namespace quadrel::md {
constexpr std::size_t max_expression_bytes = 4096;
constexpr std::size_t max_parameters = 100;

/// OpenMM's Discrete2DFunction.
struct DiscreteFunction {
    double width = 0;
    double height = 0;
    std::vector<double> values;

    static double look_up(void* self, double x, double y) {
        const DiscreteFunction& table = *static_cast<const DiscreteFunction*>(self);
        x = std::round(x);
        y = std::round(y);
        const bool is_inside = x >= 0 && x < table.width && y >= 0 && y < table.height;
        return is_inside ? table.values[static_cast<std::size_t>(x + table.width * y)]
                         : std::numeric_limits<double>::quiet_NaN();
    }
};

namespace {

DiscreteFunction read_table(const XmlElement& function) {
    if (function.text("type") != "Discrete2DFunction") {
        function.place().refuse(fmt::format("the function {} in a custom force", quote(function.text("type"))));
    }
    const auto size = [&](const char* key) { return static_cast<double>(function.integer(key, 1, 1 << 20)); };
    DiscreteFunction table{size("xsize"), size("ysize"), {}};
    for (const XmlElement& value : function.items("Values")) table.values.push_back(value.real("v"));
    if (static_cast<double>(table.values.size()) != table.width * table.height) {
        function.place().fail(
            fmt::format("a table of {} by {} cannot have {} values", table.width, table.height, table.values.size()));
    }
    return table;
}

void define_smooth_functions(mu::Parser& parser) {
    using OfOne = double (*)(double);
    parser.DefineFun("sqrt", OfOne{std::sqrt});
    parser.DefineFun("exp", OfOne{std::exp});
    parser.DefineFun("log", OfOne{std::log});
    parser.DefineFun(
        "square", +[](double x) { return x * x; });
    parser.DefineFun(
        "cube", +[](double x) { return x * x * x; });
    parser.DefineFun(
        "recip", +[](double x) { return 1 / x; });
    parser.DefineFun(
        "pow", +[](double x, double y) { return std::pow(x, y); });
    // The form is fitted in open space. The restraint's Imaging then says that it is periodic.
    parser.DefineFun(
        "periodicdistance", +[](double x, double y, double z, double x0, double y0, double z0) {
            return std::hypot(x - x0, y - y0, z - z0);
        });
}

void define_piecewise_functions(mu::Parser& parser) {
    using OfOne = double (*)(double);
    parser.DefineFun("abs", OfOne{std::fabs});
    parser.DefineFun("floor", OfOne{std::floor});
    parser.DefineFun("ceil", OfOne{std::ceil});
    parser.DefineFun("cos", OfOne{std::cos});
    parser.DefineFun("acos", OfOne{std::acos});
    parser.DefineFun(
        "step", +[](double x) { return x < 0 ? 0.0 : 1.0; });
    parser.DefineFun(
        "min", +[](double x, double y) { return std::min(x, y); });
    parser.DefineFun(
        "max", +[](double x, double y) { return std::max(x, y); });
    parser.DefineFun(
        "select", +[](double x, double y, double z) { return x == 0 ? z : y; });
}

/// `expression` has no blanks. "cos(" finds acos too.
bool calls_piecewise_function(const std::string& expression) {
    return std::ranges::any_of(split_words("abs( floor( ceil( cos( step( min( max( select("),
                               [&](std::string_view call) { return expression.find(call) != std::string::npos; });
}

}  // namespace

struct CustomEnergy::Evaluator {
    mu::Parser parser;
    std::map<std::string, double> values;  ///< of all names
    std::vector<double*> variables;
    std::vector<double*> parameters;
    std::list<DiscreteFunction> tables;

    double* define(const std::string& name) {
        double* value = &values[name];
        parser.DefineVar(name, value);
        return value;
    }

    /// OpenMM's "energy; a = ...; b = ..." is muparser's "b = ..., a = ..., energy".
    void set_expression(std::string text) {
        std::erase_if(text, [](char c) { return static_cast<unsigned char>(c) <= ' '; });
        std::ranges::replace(text, ';', ' ');
        std::string reversed;
        for (const std::string_view part : split_words(text)) {
            if (const std::size_t sign = part.find('='); sign != std::string_view::npos) {
                define(std::string(part.substr(0, sign)));
            }
            reversed.insert(0, fmt::format("{}{}", part, reversed.empty() ? "" : ","));
        }
        parser.SetExpr(reversed);
        parser.Eval();
    }
};

CustomEnergy::CustomEnergy(const XmlElement& force, const Structure& structure, const CustomClass& kind)
    : force_(force), kind_(kind), evaluator_(std::make_unique<Evaluator>()) {
    const std::string_view text = force.text("energy");
    const std::vector<XmlElement> parameters = force.items(kind.parameter_list);
    // muparser has comparisons, which OpenMM has not.
    const bool compares = text.find_first_of("<>?!&|") != std::string_view::npos;
    if (text.size() > max_expression_bytes || parameters.size() > max_parameters || compares) refuse();
    for (std::size_t i = 0; i < parameters.size(); ++i) keys_.push_back(fmt::format("param{}", i + 1));

    Evaluator& evaluator = *evaluator_;
    try {
        evaluator.parser.EnableOptimizer(false);  // it reorders arithmetic
        evaluator.parser.ClearConst();
        evaluator.parser.ClearFun();
        define_smooth_functions(evaluator.parser);
        if (!kind.is_of_pairs) define_piecewise_functions(evaluator.parser);
        for (const XmlElement& function : force.optional_items("Functions")) {
            DiscreteFunction& table = evaluator.tables.emplace_back(read_table(function));
            evaluator.parser.DefineFunUserData(std::string(function.text("name")), DiscreteFunction::look_up, &table);
        }
        for (const XmlElement& global : force.optional_items("GlobalParameters")) {
            const std::string name(global.text("name"));
            *evaluator.define(name) = structure.global_parameters.at(name);
        }
        for (const std::string_view name : split_words(kind.variables)) {
            evaluator.variables.push_back(evaluator.define(std::string(name)));
        }
        for (const std::string_view suffix : kind.is_of_pairs ? Words{"1", "2"} : Words{""}) {
            for (const XmlElement& parameter : parameters) {
                evaluator.parameters.push_back(evaluator.define(fmt::format("{}{}", parameter.text("name"), suffix)));
            }
        }
        evaluator.set_expression(std::string(text));
        is_piecewise_ = calls_piecewise_function(evaluator.parser.GetExpr());
    } catch (const mu::ParserError&) {
        refuse();
    }
}

CustomEnergy::~CustomEnergy() = default;

std::vector<double> CustomEnergy::parameters_of(const XmlElement& term) const {
    std::vector<double> values;
    values.reserve(keys_.size());
    for (const std::string& key : keys_) values.push_back(term.real(key.c_str()));
    return values;
}

void CustomEnergy::set_parameters(const std::vector<double>& first, const std::vector<double>& second) {
    auto slot = evaluator_->parameters.begin();
    for (const double value : first) **slot++ = value;
    for (const double value : second) **slot++ = value;
}

double CustomEnergy::at(std::initializer_list<double> variables) const {
    auto slot = evaluator_->variables.begin();
    for (const double value : variables) **slot++ = value;
    return evaluator_->parser.Eval();
}

void CustomEnergy::refuse() const {
    force_.place().refuse(fmt::format("a {} with the energy {}", force_.text("type"), quote(force_.text("energy"))),
                          fmt::format("it must come to {}", kind_.forms));
}

}  // namespace quadrel::md
