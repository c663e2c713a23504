#include "md/io/lammps/variables.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

#include "base/text_file.hpp"
#include "quadrel/error.hpp"

namespace quadrel::md {
namespace {

/// Bounds the work and the depth of recursion, also where variables refer to each other in a circle.
constexpr int max_operands = 1000;

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

/// The length of the reference that starts `text`, from its $ on; zero if it is not closed.
std::size_t reference_length(std::string_view text) {
    if (text.size() < 2) return 0;
    if (text[1] == '{') return text.find('}') + 1;
    if (text[1] != '(') return 2;
    int depth = 0;
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == '(') ++depth;
        if (text[i] == ')' && --depth == 0) return i + 1;
    }
    return 0;
}

/// Replaces each reference outside quotes by what `expand` makes of it. One that is not closed runs to the end.
template <class Expander>
std::string replace_references(std::string_view text, const Place& place, const Expander& expand) {
    std::string result;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text[0] == '$') {
            length = reference_length(text);
            if (length == 0) length = text.size();
            result += expand(text.substr(0, length));
        } else {
            if (text[0] == '"' || text[0] == '\'') length = std::min(text.find(text[0], 1), text.size() - 1) + 1;
            result += text.substr(0, length);
        }
        if (result.size() > max_line_bytes) place.fail("the command grows too long when its variables are replaced");
        text.remove_prefix(length);
    }
    return result;
}

struct MathFunction {
    std::string_view opening;
    double (*of)(double);
};

constexpr std::array<MathFunction, 11> math_functions{{
    {"sqrt(", [](double x) { return std::sqrt(x); }},
    {"exp(", [](double x) { return std::exp(x); }},
    {"ln(", [](double x) { return std::log(x); }},
    {"log(", [](double x) { return std::log10(x); }},
    {"abs(", [](double x) { return std::abs(x); }},
    {"sin(", [](double x) { return std::sin(x); }},
    {"cos(", [](double x) { return std::cos(x); }},
    {"tan(", [](double x) { return std::tan(x); }},
    {"ceil(", [](double x) { return std::ceil(x); }},
    {"floor(", [](double x) { return std::floor(x); }},
    {"round(", [](double x) { return std::round(x); }},
}};

}  // namespace

/// Arithmetic by LAMMPS's rules, in which a sign binds tighter than ^, and every operator groups from the left.
class LammpsVariables::Formula {
public:
    Formula(std::string_view text, const LammpsVariables& variables, const Place& place, int& budget)
        : text_(text), rest_(text), variables_(variables), place_(place), budget_(budget) {}

    double evaluate() {
        const double value = sum();
        skip_blanks(rest_);
        if (!rest_.empty()) refuse();
        if (!std::isfinite(value)) place_.fail(fmt::format("the formula {} has no finite value", quote(text_)));
        return value;
    }

private:
    bool take(std::string_view symbol) {
        skip_blanks(rest_);
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    double sum() {
        double value = product();
        for (bool adds = false; (adds = take("+")) || take("-");) value += adds ? product() : -product();
        return value;
    }

    double product() {
        double value = power();
        for (bool times = false; (times = take("*")) || take("/");) value = times ? value * power() : value / power();
        return value;
    }

    double power() {
        double value = operand();
        while (take("^")) value = std::pow(value, operand());
        return value;
    }

    double bracket() {
        const double value = sum();
        if (!take(")")) refuse();
        return value;
    }

    double operand() {
        if (--budget_ < 0) place_.fail("a formula is too long, or its variables refer to each other in a circle");
        if (take("-")) return -operand();
        if (take("(")) return bracket();
        for (const MathFunction& function : math_functions) {
            if (take(function.opening)) return function.of(bracket());
        }
        if (take("PI")) return std::numbers::pi;
        const bool is_variable = take("v_");

        std::string_view word = rest_.substr(0, rest_.find_first_not_of(name_letters));
        if (!is_variable && (word.ends_with('e') || word.ends_with('E'))) {  // the exponent has a sign
            word = rest_.substr(0, rest_.find_first_not_of(name_letters, word.size() + 1));
        }
        rest_.remove_prefix(word.size());
        const std::optional<double> value = is_variable    ? value_of(variables_.find(word, place_))
                                            : word == "dt" ? variables_.time_step_
                                                           : parse_real(word);
        if (!value) refuse();
        return *value;
    }

    std::optional<double> value_of(const Variable& variable) {
        if (variable.kind == Variable::Kind::text) return parse_real(variable.text);
        return Formula(variable.text, variables_, place_, budget_).evaluate();
    }

    [[noreturn]] void refuse() const {
        place_.refuse("the formula " + quote(text_),
                      "it takes numbers, v_name, PI, dt, + - * / ^, brackets, and functions such as sqrt and exp");
    }

    std::string_view text_;
    std::string_view rest_;
    const LammpsVariables& variables_;
    const Place& place_;
    int& budget_;
};

void LammpsVariables::define(std::span<const std::string_view> words, const Place& place) {
    if (words.size() == 2 && words[1] == "delete") {
        variables_.erase(std::string(words[0]));
        return;
    }
    if (words.size() < 3) place.fail("variable needs a name, a style and a value");
    const std::string_view style = words[1];
    Variable variable;
    if (is_one_of(style, "equal internal")) {
        variable = {Variable::Kind::formula, fmt::format("{}", fmt::join(words.subspan(2), " "))};
    } else if (style == "index") {
        variable = {Variable::Kind::text, std::string(words[2])};
    } else if (style == "string" && words.size() == 3) {
        variable = {Variable::Kind::text, substitute_known(words[2], place)};  // here even inside quotes
    }
    enter(words[0], style, std::move(variable));
}

void LammpsVariables::define_unknown(std::string_view name, std::string_view style) {
    enter(name, style, {});
}

void LammpsVariables::enter(std::string_view name, std::string_view style, Variable variable) {
    const bool keeps_first_definition = is_one_of(style, "index loop world universe uloop file atomfile");
    if (!keeps_first_definition || !variables_.contains(name)) variables_[std::string(name)] = std::move(variable);
}

const LammpsVariables::Variable& LammpsVariables::find(std::string_view name, const Place& place) const {
    const auto found = variables_.find(name);
    if (found == variables_.end()) {
        place.fail(fmt::format("the variable {} is not defined; define it in the input with `variable`", quote(name)));
    }
    if (found->second.kind == Variable::Kind::unknown) {
        place.refuse("the definition of the variable " + quote(name),
                     "it takes constants of style index or equal, and a string that is one word or in quotes");
    }
    return found->second;
}

std::string LammpsVariables::expand(std::string_view reference, const Place& place) const {
    if (reference_length(reference) == 0) place.fail("the variable is not closed: " + quote(reference));
    const std::string_view inner =
        reference.size() == 2 ? reference.substr(1) : reference.substr(2, reference.size() - 3);
    int budget = max_operands;
    if (reference[1] == '(') return fmt::format("{}", Formula(inner, *this, place, budget).evaluate());

    const Variable& variable = find(inner, place);
    if (variable.kind == Variable::Kind::text) return variable.text;

    // LAMMPS writes 15 digits, so that 0.1 * 30 is the whole number 3.
    return fmt::format("{:.15g}", Formula(variable.text, *this, place, budget).evaluate());
}

std::string LammpsVariables::substitute(std::string_view text, const Place& place) const {
    return replace_references(text, place, [&](std::string_view reference) { return expand(reference, place); });
}

std::string LammpsVariables::substitute_known(std::string_view text, const Place& place) const {
    return replace_references(text, place, [&](std::string_view reference) {
        try {
            return expand(reference, place);
        } catch (const InputError&) {
            std::string word(reference);
            std::erase_if(word, is_blank);
            return word;
        }
    });
}

}  // namespace quadrel::md
