#include "md/io/lammps/variables.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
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

constexpr std::array<MathFunction, 14> math_functions{{
    {"sqrt(", [](double x) { return std::sqrt(x); }},
    {"exp(", [](double x) { return std::exp(x); }},
    {"ln(", [](double x) { return std::log(x); }},
    {"log(", [](double x) { return std::log10(x); }},
    {"abs(", [](double x) { return std::abs(x); }},
    {"sin(", [](double x) { return std::sin(x); }},
    {"cos(", [](double x) { return std::cos(x); }},
    {"tan(", [](double x) { return std::tan(x); }},
    {"asin(", [](double x) { return std::asin(x); }},
    {"acos(", [](double x) { return std::acos(x); }},
    {"atan(", [](double x) { return std::atan(x); }},
    {"ceil(", [](double x) { return std::ceil(x); }},
    {"floor(", [](double x) { return std::floor(x); }},
    {"round(", [](double x) { return std::floor(x + 0.5); }},  // LAMMPS rounds a half up, even below zero
}};

}  // namespace

/// Arithmetic by LAMMPS's rules, in which a sign binds tighter than ^, and every operator groups from the left. True is
/// 1, and false 0.
class LammpsVariables::Formula {
public:
    /// In a condition, as `if` has it, any word that is no number is a text, and equals only itself.
    Formula(std::string_view text, const LammpsVariables& variables, const Place& place, int& budget,
            bool is_condition = false)
        : text_(text),
          rest_(text),
          variables_(variables),
          place_(place),
          budget_(budget),
          is_condition_(is_condition) {}

    double evaluate() {
        const double value = either();
        skip_blanks(rest_);
        if (!rest_.empty()) refuse();
        if (!std::isfinite(value)) place_.fail(fmt::format("the formula {} has no finite value", quote(text_)));
        return value;
    }

private:
    static double truth(bool holds) { return holds ? 1 : 0; }

    bool take(std::string_view symbol) {
        skip_blanks(rest_);
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    double either() {
        double value = both();
        for (bool inclusive = false; (inclusive = take("||")) || take("|^");) {
            const bool right = both() != 0;
            value = truth(inclusive ? value != 0 || right : (value != 0) != right);
        }
        return value;
    }

    double both() {
        double value = equality();
        while (take("&&")) value = truth(equality() != 0 && value != 0);
        return value;
    }

    double equality() {
        if (const std::optional<double> of_texts = is_condition_ ? compare_texts() : std::nullopt) return *of_texts;
        double value = order();
        for (bool equals = false; (equals = take("==")) || take("!=");) value = truth((value == order()) == equals);
        return value;
    }

    /// None unless what follows is `text == text` or `text != text`.
    std::optional<double> compare_texts() {
        const auto take_text = [&] {
            skip_blanks(rest_);
            const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t=!<>&|()"));
            rest_.remove_prefix(word.size());
            return word;
        };
        const std::string_view start = rest_;
        const std::string_view left = take_text();
        const bool equals = take("==");
        if (!left.empty() && std::isalpha(static_cast<unsigned char>(left[0])) != 0 && (equals || take("!=")))
            return truth((left == take_text()) == equals);
        rest_ = start;
        return std::nullopt;
    }

    double order() {
        double value = sum();
        for (bool less = false; (less = take("<")) || take(">");) {
            const bool or_equal = take("=");
            const double right = sum();
            value = truth(value == right ? or_equal : (value < right) == less);
        }
        return value;
    }

    double sum() {
        double value = product();
        for (bool adds = false; (adds = take("+")) || take("-");) value += adds ? product() : -product();
        return value;
    }

    double product() {
        for (double value = power();;) {
            if (take("*")) {
                value *= power();
            } else if (take("/")) {
                value /= power();
            } else if (take("%")) {
                value = std::fmod(value, power());
            } else {
                return value;
            }
        }
    }

    double power() {
        double value = operand();
        while (take("^")) value = std::pow(value, operand());
        return value;
    }

    double bracket() {
        const double value = either();
        if (!take(")")) refuse();
        return value;
    }

    double operand() {
        if (--budget_ < 0) place_.fail("a formula is too long, or its variables refer to each other in a circle");
        if (take("-")) return -operand();
        if (take("!")) return truth(operand() == 0);
        if (take("(")) return bracket();
        for (const MathFunction& function : math_functions) {
            if (take(function.opening)) return function.of(bracket());
        }
        if (take("PI")) return std::numbers::pi;
        const bool is_variable = take("v_");

        std::string_view word = rest_.substr(0, rest_.find_first_not_of(name_letters));
        const bool is_number =
            !word.empty() && (std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word[0] == '.');
        if (!is_variable && is_number && (word.ends_with('e') || word.ends_with('E'))) {  // the exponent has a sign
            word = rest_.substr(0, rest_.find_first_not_of(name_letters, word.size() + 1));
        }
        rest_.remove_prefix(word.size());
        const std::optional<double> value = is_variable ? value_of(variables_.find(word, place_))
                                            : is_number ? parse_real(word)
                                                        : keyword(word);
        if (!value) refuse();
        return *value;
    }

    std::optional<double> keyword(std::string_view word) {
        std::string_view argument;
        if (take("(")) {
            argument = rest_.substr(0, rest_.find(')'));
            rest_.remove_prefix(argument.size());
            if (!take(")")) refuse();
        }
        return variables_.keywords_ ? variables_.keywords_(word, trimmed(argument)) : std::nullopt;
    }

    std::optional<double> value_of(const Variable& variable) {
        if (variable.kind == Variable::Kind::text) return parse_real(variable.text);
        return Formula(variable.text, variables_, place_, budget_).evaluate();
    }

    [[noreturn]] void refuse() const {
        place_.refuse("the formula " + quote(text_),
                      "it takes arithmetic on numbers, on v_name, and on what is known before any run, such as dt, lx "
                      "and count(all)");
    }

    std::string_view text_;
    std::string_view rest_;
    const LammpsVariables& variables_;
    const Place& place_;
    int& budget_;
    bool is_condition_;
};

LammpsVariables::LammpsVariables(std::span<const Stated<GivenVariable>> given) {
    for (const auto& [variable, place] : given)
        variables_[variable.name] = {Variable::Kind::text, variable.value, [](std::string& /*text*/) { return false; },
                                     place};
}

std::vector<Stated<GivenVariable>> LammpsVariables::idle() const {
    std::vector<Stated<GivenVariable>> found;
    for (const auto& [name, variable] : variables_) {
        if (variable.given_at && !variable.is_named) found.push_back({{name, variable.text}, *variable.given_at});
    }
    return found;
}

/// From `N` or `N1 N2`, and then perhaps `pad`, which gives all values as many digits as the last.
LammpsVariables::Variable LammpsVariables::loop(std::span<const std::string_view> words, const Place& place) {
    const bool is_padded = words.back() == "pad";
    words = words.first(words.size() - (is_padded ? 1 : 0));
    const std::int64_t first = words.size() == 2 ? parse_integer(words[0]).value_or(-1) : 1;
    const std::int64_t last = words.empty() || words.size() > 2 ? -1 : parse_integer(words.back()).value_or(-1);
    if (first < 0 || last < first) place.fail("a loop takes a count, or a first and a last whole number");
    const auto text_of = [width = is_padded ? fmt::to_string(last).size() : 1](std::int64_t value) {
        return fmt::format("{:0{}}", value, width);
    };
    const auto move_on = [=](std::string& text) {
        const std::int64_t value = *parse_integer(text);
        if (value < last) text = text_of(value + 1);
        return value < last;
    };
    return {Variable::Kind::text, text_of(first), move_on};
}

bool LammpsVariables::advance(std::string_view name, const Place& place) {
    if (!find(name, place).move_on)
        place.fail(fmt::format("next needs a variable of the style index or loop, and {} is none", quote(name)));
    const auto found = variables_.find(name);
    if (found->second.move_on(found->second.text)) return true;
    variables_.erase(found);
    return false;
}

bool LammpsVariables::holds(std::string_view condition, const Place& place) const {
    int budget = max_operands;
    return Formula(substitute(condition, place), *this, place, budget, true).evaluate() != 0;
}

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
        const auto move_on = [values = std::vector<std::string>(words.begin() + 3, words.end()),
                              used = std::size_t{0}](std::string& text) mutable {
            if (used == values.size()) return false;
            text = values[used++];
            return true;
        };
        variable = {Variable::Kind::text, std::string(words[2]), move_on};
    } else if (style == "loop") {
        variable = loop(words.subspan(2), place);
    } else if (style == "string" && words.size() == 3) {
        variable = {Variable::Kind::text, substitute_known(words[2], place)};  // here even inside quotes
    }
    enter(words[0], style, std::move(variable), place);
}

void LammpsVariables::define_unknown(std::string_view name, std::string_view style, const Place& place) {
    enter(name, style, {}, place);
}

void LammpsVariables::enter(std::string_view name, std::string_view style, Variable variable, const Place& place) {
    const bool keeps_first_definition = is_one_of(style, "index loop world universe uloop file atomfile");
    const auto [entry, is_new] = variables_.try_emplace(std::string(name));
    if (entry->second.given_at && !keeps_first_definition) {
        place.fail(fmt::format("{} is set from outside too, and as in LAMMPS that needs the style index here, not {}",
                               quote(name), quote(style)));
    }
    if (is_new || !keeps_first_definition) entry->second = std::move(variable);
    entry->second.is_named = true;
}

const LammpsVariables::Variable& LammpsVariables::find(std::string_view name, const Place& place) const {
    const auto found = variables_.find(name);
    if (found == variables_.end()) {
        place.fail(
            fmt::format("the variable {} is not defined; set it with `variables` in [system], or with --var for init",
                        quote(name)));
    }
    found->second.is_named = true;
    if (found->second.kind == Variable::Kind::unknown) {
        place.refuse("the definition of the variable " + quote(name),
                     "it takes constants of style index, loop or equal, and a string that is one word or in quotes");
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
