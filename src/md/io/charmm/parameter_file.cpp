// The reader behind `Parameters::read`. One state machine serves all three kinds of file, since a stream file is a
// script that holds the other two. CHARMM knows a command by its first four letters.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/text_file.hpp"
#include "md/io/charmm/parameters.hpp"
#include "md/io/common/term_forms.hpp"

namespace quadrel::md::charmm {

namespace {

namespace fs = std::filesystem;

enum class Part { script, residues, atoms, bonds, angles, dihedrals, impropers, maps, nonbonded, pair_fixes, unused };

constexpr auto headings = std::to_array<std::pair<std::string_view, Part>>({
    {"ATOM", Part::atoms},
    {"BOND", Part::bonds},
    {"ANGL THET", Part::angles},
    {"DIHE PHI", Part::dihedrals},
    {"IMPR IMPH", Part::impropers},
    {"CMAP", Part::maps},
    {"NONB NBON", Part::nonbonded},
    {"NBFI", Part::pair_fixes},
    {"HBON NBTH THOL",
     Part::unused},  // for the analysis of hydrogen bonds, and for Drude particles, which a PSF would show
});

/// These set how much CHARMM prints and tolerates, and how it handles files.
constexpr std::string_view idle_commands = "BOML WRNL PRNL CLOS IOFO";

constexpr std::size_t max_streams = 10'000;

class ParameterFile {
public:
    ParameterFile(const fs::path& path, Parameters& parameters, FaultList& faults, const ParameterFile* outer)
        : path_(path), file_(path), parameters_(parameters), faults_(faults), outer_(outer) {
        parameters.files.push_back(path);
    }

    void read() {
        while (!has_returned_ && !faults_.is_full() && next_command()) {
            try {
                obey();
            } catch (const LineFault& fault) {
                blame(fault.what());
            }
        }
        if (is_in_grid()) blame("the file ends within the grid of a CMAP");
    }

private:
    void blame(const std::string& cause) const {
        std::string route;
        for (const ParameterFile* outer = outer_; outer != nullptr; outer = outer->outer_)
            route += fmt::format("\n  read from {}:{}", outer->file_.place().file, outer->file_.place().line);
        faults_.add(file_.place(), cause, route);
    }

    /// Drops titles and comments, and joins a line that ends in a hyphen with the next.
    bool next_command() {
        text_.clear();
        while (file_.next_line()) {
            const std::string_view line = trimmed(file_.line().substr(0, file_.line().find('!')));
            if (line.empty() || line.starts_with('*')) continue;
            const bool goes_on = line.ends_with('-') && (line.size() == 1 || is_blank(line[line.size() - 2]));
            text_ += line.substr(0, line.size() - (goes_on ? 1 : 0));
            if (!goes_on) break;
        }
        upper_ = upper_case(text_);
        split_words(upper_, words_);
        return !words_.empty();
    }

    [[nodiscard]] bool is_in_grid() const {
        return grid_ != nullptr && grid_->energies.size() < grid_->size * grid_->size;
    }

    /// Leaves in `words_` the command that the script's conditions let run. False if there is none.
    bool follow_conditions() {
        Conditions::Command command = words_;
        const Truth runs = conditions_.follow(command);
        words_.erase(words_.begin(), words_.end() - std::ssize(command));
        if (runs == Truth::unknown && !is_one_of(words_[0].substr(0, 4), idle_commands))
            throw LineFault("{} is under a condition that only a running CHARMM can decide", quote(words_[0]));
        return runs == Truth::yes;
    }

    void obey() {
        if (part_ == Part::script && !follow_conditions()) return;
        const std::string_view command = words_[0].substr(0, 4);
        if (is_in_grid() && parse_real(words_[0])) return read_energies();
        if (is_in_grid()) {
            grid_ = nullptr;
            blame("the grid of the CMAP before this line has too few energies");
        }
        if (words_[0] == "END") {
            part_ = Part::script;
            redefined_.clear();
        } else if (is_one_of(command, "RETU STOP") && words_.size() == 1) {
            has_returned_ = true;
        } else if (words_[0] == "MASS") {
            read_mass();
        } else if (part_ != Part::residues && !start_part(command)) {
            part_ == Part::script ? obey_script(command) : read_entry();
        }
    }

    /// Returns whether the line is the heading of a part.
    bool start_part(std::string_view command) {
        const auto* heading =
            std::ranges::find_if(headings, [&](const auto& each) { return is_one_of(command, each.first); });
        const bool takes_options = is_one_of(command, "NONB NBON HBON NBTH THOL");
        if (heading == headings.end() || (!takes_options && words_.size() > 3)) return false;
        part_ = heading->second;
        if (part_ == Part::nonbonded) read_options();
        return true;
    }

    /// Of the options of NONBONDED, cutoffs and switches are for the run file to set.
    void read_options() {
        for (std::size_t k = 1; k < words_.size(); ++k) {
            const std::string_view option = words_[k].substr(0, 4);
            const auto value = [&] { return real_from(k + 1 < words_.size() ? words_[k + 1] : "", option); };
            if (option == "E14F") parameters_.coulomb_14 = value();
            if ((option == "NBXM" && value() != 5) || (option == "EPS" && value() != 1) ||
                is_one_of(option, "RDIE GEOM"))
                throw LineFault(
                    "of NONBONDED's options, only NBXMOD 5, CDIE, EPS 1 and the arithmetic rule are supported");
        }
    }

    void obey_script(std::string_view command) {
        const bool is_version = parse_integer(words_[0]) && words_.size() <= 2;  // as a topology file starts
        const auto name = std::ranges::find(words_, "NAME");
        if (is_one_of(command, "OPEN READ") && name != words_.end() && name + 1 != words_.end())
            return read_other(name - words_.begin() + 1);
        if (command == "STRE" && words_.size() > 1) return read_other(1);
        if (words_.size() == 1 && is_one_of(fs::path(words_[0]).extension().string(), ".PRM .RTF .STR"))
            return read_other(0);
        if (is_version || is_one_of(command, "RESI PRES DECL DEFA AUTO")) {
            part_ = Part::residues;
        } else if (command != "READ" && !is_one_of(command, idle_commands)) {
            throw LineFault("{} is no heading of parameters, and no command that Quadrel follows", quote(words_[0]));
        }
    }

    /// CHARMM-GUI's toppar.str names the files of a force field, with commands or as a plain list.
    void read_other(std::size_t word) {
        std::string name = text_.substr(words_[word].data() - upper_.data(), words_[word].size());
        std::erase(name, '"');
        const fs::path path = path_.parent_path() / name;
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored)) throw LineFault("there is no file {} beside this one", quote(name));
        std::size_t depth = 0;
        for (const ParameterFile* open = this; open != nullptr; open = open->outer_, ++depth) {
            if (fs::equivalent(open->path_, path, ignored))
                throw LineFault("{} reads itself, directly or through other files", quote(name));
        }
        if (depth > max_stream_depth) throw LineFault("stream files are nested over {} deep", max_stream_depth);
        if (parameters_.files.size() > max_streams)
            file_.place().fail(fmt::format("over {} files are read", max_streams));
        ParameterFile(path, parameters_, faults_, this).read();
    }

    void read_mass() {
        if (words_.size() < 4) throw LineFault("MASS needs a number, a type and a mass");
        const std::int64_t number = integer_from(words_[1], "the number of a type");
        if (number > 0) parameters_.numbered_types[number] = words_[2];
    }

    /// The first `count` words, which must have at least so many `numbers` after them.
    [[nodiscard]] Types types(std::size_t count, std::size_t numbers) const {
        if (words_.size() < count + numbers)
            throw LineFault("a line of this part needs {} types and {} numbers", count, numbers);
        Types found(words_.begin(), words_.begin() + static_cast<std::ptrdiff_t>(count));
        for (const std::string& type : found) {
            const bool takes_patterns = part_ == Part::nonbonded || part_ == Part::pair_fixes;
            if (takes_patterns && type.find_first_of("*%#") != std::string::npos)
                throw LineFault::unsupported(fmt::format("a pattern of types, such as {},", quote(type)));
        }
        return found;
    }

    [[nodiscard]] double number(std::size_t word) const { return real_from(words_[word], "a parameter"); }

    /// Files give depths with a minus, and for one type half the distance.
    [[nodiscard]] Well well_at(std::size_t word, double halves) const {
        return {std::abs(number(word)), halves * number(word + 1)};
    }

    void read_entry() {
        if (part_ == Part::bonds) {
            const Types key = in_order(types(2, 2));
            parameters_.bonds[key] = {number(2), number(3)};
        } else if (part_ == Part::angles) {
            const Types key = in_order(types(3, words_.size() > 5 ? 4 : 2));
            parameters_.angles[key] = {{number(3), number(4)},
                                       words_.size() > 5 ? Spring{number(5), number(6)} : Spring{}};
        } else if (part_ == Part::dihedrals || part_ == Part::impropers) {
            read_twist(part_ == Part::dihedrals ? parameters_.dihedrals : parameters_.impropers);
        } else if (part_ == Part::maps) {
            start_grid();
        } else if (part_ == Part::nonbonded) {
            const Types key = types(1, words_.size() > 4 ? 6 : 3);
            parameters_.wells[key] = {well_at(2, 2), well_at(words_.size() > 4 ? 5 : 2, 2)};
        } else if (part_ == Part::pair_fixes) {
            const Types key = in_order(types(2, words_.size() > 4 ? 4 : 2));
            parameters_.wells[key] = {well_at(2, 1), well_at(words_.size() > 4 ? 4 : 2, 1)};
        } else if (part_ == Part::atoms) {
            throw LineFault("a line of ATOMS must start with MASS");
        }
    }

    /// Lines of one set of parameters add up over their multiplicities. A later set replaces them all.
    void read_twist(std::map<Types, std::vector<Twist>>& table) {
        const Types key = in_order(types(4, 3));
        const double multiplicity = number(5);
        if (multiplicity < 0 || multiplicity > max_periodicity || multiplicity != std::rint(multiplicity))
            throw LineFault("a multiplicity must be a whole number from 0 to {}", max_periodicity);
        const Twist twist{number(4), static_cast<int>(multiplicity), number(6)};
        std::vector<Twist>& twists = table[key];
        if (redefined_.insert(&twists).second) twists.clear();
        std::erase_if(twists, [&](const Twist& other) { return other.multiplicity == twist.multiplicity; });
        twists.push_back(twist);
    }

    void start_grid() {
        if (parse_real(words_[0])) throw LineFault("the grid of this CMAP has too many energies");
        const Types key = types(8, 1);
        const std::int64_t size = integer_from(words_[8], "the size of the grid");
        if (const char* fault = fault_of_map_size(size)) throw LineFault("{}", fault);
        grid_ = &(parameters_.maps[key] = {static_cast<std::size_t>(size), {}});
    }

    void read_energies() {
        for (const std::string_view word : words_) grid_->energies.push_back(real_from(word, "an energy"));
        if (grid_->energies.size() > grid_->size * grid_->size)
            throw LineFault("the grid of this CMAP has too many energies");
    }

    fs::path path_;
    TextFile file_;
    Parameters& parameters_;
    FaultList& faults_;
    const ParameterFile* outer_;  ///< the file that has named this one

    std::string text_;
    std::string upper_;
    Words words_;  ///< of `upper_`
    Conditions conditions_{parameters_.variables};
    bool has_returned_ = false;
    Part part_ = Part::script;
    Grid* grid_ = nullptr;
    std::set<const std::vector<Twist>*> redefined_;  ///< by the present set of parameters
};

}  // namespace

void Parameters::read(const fs::path& path, FaultList& faults) {
    ParameterFile(path, *this, faults, nullptr).read();
}

}  // namespace quadrel::md::charmm
