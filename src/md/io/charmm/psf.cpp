#include "md/io/charmm/psf.hpp"

#include <algorithm>
#include <cmath>

#include "base/text_file.hpp"
#include "md/io/charmm/parameters.hpp"
#include "md/io/common/elements.hpp"
#include "md/io/common/term_forms.hpp"

namespace quadrel::md::charmm {

namespace {

/// A line of the section NUMLP.
struct LonePairRule {
    std::int64_t hosts;
    std::int64_t first;  ///< where the lone pair and then its hosts stand in the list of atoms, from 1
    Vec3 values;
};

/// With two hosts, the lone pair lies on their line beyond the first: by a distance plus a share of their own. With
/// three, it has a distance from the first, an angle to the second and a dihedral to the third. If the distance is
/// negative, the middle of the second and the third takes the second's place.
VirtualSite lone_pair_from(std::vector<std::uint32_t> atoms, Vec3 values) {
    const double distance = angstrom * values.x;
    if (atoms.size() == 3) return {std::move(atoms), {{1 + values.y, 1}, {-values.y, -1}}, 0, {distance, 0, 0}};
    const double angle = radians_per_degree * values.y;
    const double turn = radians_per_degree * values.z;
    const double third = distance < 0 ? 0.5 : 0;
    return {std::move(atoms),
            {{1, -1, 0}, {0, 1 - third, -1}, {0, third, 1}},
            0,
            std::abs(distance) *
                Vec3{std::cos(angle), std::sin(angle) * std::cos(turn), -std::sin(angle) * std::sin(turn)}};
}

class PsfReader {
public:
    explicit PsfReader(const std::filesystem::path& path) : file_(path) {}

    Psf read() && try {
        if (!file_.next_words() || upper_case(file_.words()[0]) != "PSF")
            throw LineFault("a PSF must start with the word PSF");
        if (std::ranges::count(file_.words(), "DRUDE", upper_case) > 0)
            throw LineFault::unsupported("the polarisable Drude force field");
        const bool has_maps = std::ranges::count(file_.words(), "CMAP", upper_case) > 0;
        while (file_.next_line()) {
            // A section starts with its counts, then ! and its name. Lines of other sections hold no such thing.
            const std::size_t mark = file_.line().find('!');
            const Words counts = split_words(file_.line().substr(0, mark));
            const auto is_count = [](std::string_view word) { return parse_integer(word) >= 0; };
            if (mark != std::string_view::npos && !counts.empty() && std::ranges::all_of(counts, is_count)) {
                const std::string_view name = trimmed(file_.line().substr(mark + 1));
                read_section(upper_case(name.substr(0, name.find_first_of(" \t:"))), *parse_integer(counts.front()),
                             *parse_integer(counts.back()));
            } else if (!counts.empty() && is_strict_) {
                throw LineFault("the section {} has more entries than its count says", section_);
            }
        }
        for (const char* name : {"NATOM", "NBOND", "NTHETA", "NPHI", "NIMPHI"}) {
            if (std::ranges::count(sections_, name) == 0)
                throw LineFault("the file has no section !{}; is it cut short?", name);
        }
        if (has_maps && std::ranges::count(sections_, "NCRTERM") == 0) {
            throw LineFault(
                "the first line says CMAP, but there is no section !NCRTERM; is the file cut short? If it has no cross "
                "terms, take that word out");
        }
        return std::move(psf_);
    } catch (const LineFault& fault) {
        file_.place().fail(fault.what());
    }

private:
    void read_section(const std::string& name, std::int64_t count, std::int64_t second_count) {
        if (std::ranges::count(sections_, name) > 0) throw LineFault("this is a second section {}", quote(name));
        sections_.push_back(section_ = name);
        if (sections_.size() > 100) throw LineFault("a PSF cannot have so many sections");
        is_strict_ = true;
        if (name == "NATOM") return read_atoms(count);
        if (name == "NBOND") return read_terms(count, psf_.bonds);
        if (name == "NTHETA") return read_terms(count, psf_.angles);
        if (name == "NPHI") return read_terms(count, psf_.dihedrals);
        if (name == "NIMPHI") return read_terms(count, psf_.impropers);
        if (name == "NCRTERM") return read_terms(count, psf_.cross_terms);
        if (name == "NUMLP") return read_lone_pairs(count, second_count);
        is_strict_ = false;
        if (name == "NNB" && count > 0) return read_exclusions(count);
        if (count > 0 && !is_one_of(name, "NTITLE NDON NACC NGRP MOLNT"))
            throw LineFault::unsupported("the section " + quote(name));
    }

    const Words& next_row() {
        do {
            if (!file_.next_line()) throw LineFault("the file ends within the section {}", section_);
            split_words(file_.line(), words_);
        } while (words_.empty());
        if (file_.line().find('!') != std::string_view::npos)
            throw LineFault("the section {} has fewer entries than its count says", section_);
        next_word_ = words_.size();
        return words_;
    }

    /// Lists run on over lines.
    std::int64_t next_integer() {
        if (next_word_ == words_.size()) {
            next_row();
            next_word_ = 0;
        }
        return integer_from(words_[next_word_++], "an entry of " + section_);
    }

    std::uint32_t next_atom() {
        const std::int64_t number = next_integer();
        if (number < 1 || number > std::ssize(psf_.types))
            throw LineFault("there is no atom {}; the file has {}", number, psf_.types.size());
        return static_cast<std::uint32_t>(number - 1);
    }

    void read_atoms(std::int64_t count) {
        if (count == 0) throw LineFault("there must be at least one atom");
        psf_.first_atom_line = file_.place().line + 1;
        std::string last_residue;
        for (std::int64_t atom = 1; atom <= count; ++atom) {
            Words words = next_row();
            // The segment's name may be blank. The charge, which has a decimal point, then comes a word early.
            if (words.size() >= 7 && words[5].find('.') != std::string_view::npos && parse_real(words[5]))
                words.insert(words.begin() + 1, "");
            if (words.size() < 8)
                throw LineFault(
                    "an atom needs a number, a segment, a residue's number and name, a name, a type, a charge and a "
                    "mass");
            if (integer_from(words[0], "an atom's number") != atom)
                throw LineFault("atoms must be numbered 1, 2, 3 and so on");
            if (std::string residue = fmt::format("{} {} {}", words[1], words[2], words[3]); residue != last_residue) {
                const std::string_view digits = words[2].substr(0, words[2].find_first_not_of("-0123456789"));
                psf_.labels.residues.push_back(
                    {std::string(words[3]), parse_integer(digits).value_or(0), {}, std::string(words[1])});
                last_residue = std::move(residue);
            }
            psf_.types.push_back(upper_case(words[5]));
            psf_.charges.push_back(real_from(words[6], "the charge"));
            const double mass = psf_.masses.emplace_back(real_from(words[7], "the mass"));
            if (mass < 0) throw LineFault("a mass must not be negative");
            psf_.labels.atoms.push_back({std::string(words[4]),
                                         static_cast<std::uint32_t>(psf_.labels.residues.size() - 1),
                                         mass == 0 ? 0 : guess_element(words[4], mass)});
            if (words.size() > 8 && words[8] == "1" && psf_.notes.empty())
                psf_.notes.push_back(
                    file_.place().say("atoms that are marked as fixed move here, as in NAMD; `frozen` holds atoms"));
        }
    }

    template <std::size_t size>
    void read_terms(std::int64_t count, std::vector<PsfTerm<size>>& terms) {
        for (std::int64_t index = 0; index < count; ++index) {
            PsfTerm<size>& term = terms.emplace_back();
            for (std::uint32_t& id : term.atoms) id = next_atom();
            term.line = file_.place().line;
        }
        if (next_word_ < words_.size())
            throw LineFault("the section {} has more entries than its count says", section_);
    }

    /// The partners of all atoms in a row, and then for each atom how many of them there are up to its last.
    void read_exclusions(std::int64_t count) {
        std::vector<std::uint32_t> partners;
        for (std::int64_t index = 0; index < count; ++index) partners.push_back(next_atom());
        for (std::uint32_t atom = 0; atom < psf_.types.size(); ++atom) {
            const std::int64_t end = next_integer();
            if (end > count) throw LineFault("the section NNB points beyond its {} exclusions", count);
            while (std::ssize(psf_.exclusions) < end)
                psf_.exclusions.push_back({atom, partners[psf_.exclusions.size()]});
        }
    }

    void read_lone_pairs(std::int64_t count, std::int64_t listed) {
        std::vector<LonePairRule> rules;
        for (std::int64_t index = 0; index < count; ++index) {
            const Words& words = next_row();
            if (words.size() != 6)
                throw LineFault("a lone pair needs its number of hosts, a pointer, T or F, and three values");
            rules.push_back({integer_from(words[0], "the number of hosts"),
                             integer_from(words[1], "the pointer"),
                             {real_from(words[3], "a distance"), real_from(words[4], "an angle"),
                              real_from(words[5], "a dihedral")}});
            const auto [hosts, first, values] = rules.back();
            if (hosts < 2 || hosts > 3 || upper_case(words[2]) != "F" || values.x == 0)
                throw LineFault::unsupported("a lone pair that is not colinear, relative or on a bisector");
            if (first < 1 || first > listed - hosts)
                throw LineFault("this lone pair points beyond the list of {} atoms", listed);
        }
        std::vector<std::uint32_t> atoms;
        for (std::int64_t index = 0; index < listed; ++index) atoms.push_back(next_atom());
        for (const auto& [hosts, first, values] : rules)
            psf_.lone_pairs.push_back(
                lone_pair_from({atoms.begin() + first - 1, atoms.begin() + first + hosts}, values));
    }

    TextFile file_;
    Psf psf_;
    std::vector<std::string> sections_;
    std::string section_;
    bool is_strict_ = false;  ///< whether the last section has been read to its end, and was not passed over
    Words words_;
    std::size_t next_word_ = 0;
};

}  // namespace

Psf read_psf(const std::filesystem::path& path) {
    return PsfReader(path).read();
}

}  // namespace quadrel::md::charmm
