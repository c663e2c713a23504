// Writes a scan file for a MATLAB file that has channel data and the struct `param` of the toolbox MUST.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/output_check.hpp"
#include "base/output_file.hpp"
#include "base/setting.hpp"
#include "base/text_file.hpp"
#include "beamform/files/study.hpp"
#include "beamform/model/geometry.hpp"
#include "beamform/model/scan_check.hpp"
#include "device/choice.hpp"
#include "formats/mat.hpp"
#include "quadrel/beamform.hpp"

namespace quadrel::ultrasound {

namespace fs = std::filesystem;

namespace {

class MustDraft {
public:
    MustDraft(const fs::path& input, const fs::path& scan_file, const Options& options)
        : file_(input),
          place_{input.string()},
          name_(toml_string(fs::proximate(input, fs::absolute(scan_file).parent_path()).string())),
          options_(options),
          speed_(positive("c", 1, 1e6, "m/s", 1540)),
          rate_(positive("fs", 1e4, 1e12, "Hz")),
          carrier_(positive("fc", 1e4, 1e12, "Hz")),
          pitch_(positive("pitch", 1e-7, 0.02, "m")),
          radius_(number("radius").value_or(flat)),
          start_(number("t0").value_or(0)),
          data_(channel_data()),
          delays_(transmit_delays()) {
        for (const char* name : {"RXangle", "RXdelay", "passive"}) {
            const MatFile::Entry* entry = field(name);
            if (entry != nullptr && !is_zero(*entry)) place_.refuse(quote(entry->name));
        }
        if (const MatFile::Entry* entry = field("elements"))
            place_.refuse(quote(entry->name), "write a scan file with the probe's `elements`");
        if (is_convex() && !(radius_ > pitch_ && radius_ < 1))
            fail(fmt::format("param.radius must be in m, or Inf for a flat array, and is {:g}", radius_));
        if (const std::optional<double> percent = number("bandwidth"); percent && !(*percent > 2 && *percent < 200))
            fail(fmt::format("param.bandwidth must be in percent, and is {:g}", *percent));
        for (const MatFile::Entry* delays : delays_) {
            if (delays->size.size() != 2 || (delays->size[1] != elements() && delays->size != Extents{elements(), 1}))
                fail(fmt::format("{} must have a column for each of the {} elements", quote(delays->name), elements()));
        }
        if (std::abs(start_) > 0.1) fail(fmt::format("param.t0 must be in s, and is {:g}", start_));
    }

    [[nodiscard]] std::string text() const {
        const double f_number = number("fnumber").value_or(is_phased() ? 0 : 1);
        return fmt::format(
            R"(# Run it with `quadrel beamform`. The manual's beamformer.md has the keys. All units are SI.
sound_speed = {}
f_number = {}    # depth over aperture; 0 takes every element

{}
{}
{}
[grid]    # first, last and count
{}{})",
            speed_, f_number, probe_table(), data_table(), transmit_table(), grid_keys(), doppler_table());
    }

private:
    static constexpr double flat = std::numeric_limits<double>::infinity();

    [[noreturn]] void fail(const std::string& cause) const { place_.fail(cause + "; " + file_.contents()); }

    /// Nothing if it is missing or empty, which MUST takes for the same.
    [[nodiscard]] const MatFile::Entry* field(const std::string& name) const {
        const MatFile::Entry* entry = file_.find("param." + name);
        return entry != nullptr && std::ranges::count(entry->size, 0) == 0 ? entry : nullptr;
    }

    [[nodiscard]] std::optional<double> number(const std::string& name) const {
        const MatFile::Entry* entry = field(name);
        if (entry == nullptr) return std::nullopt;
        if (!entry->value || std::isnan(*entry->value)) fail(quote(entry->name) + " must be one real number");
        return entry->value;
    }

    [[nodiscard]] double positive(const std::string& name, double least, double most, const char* unit,
                                  std::optional<double> otherwise = {}) const {
        const std::optional<double> value = field(name) != nullptr ? number(name) : otherwise;
        if (!value)
            fail(fmt::format("a scan file is written from MUST's struct `param`, and there is no param.{}", name));
        if (*value < least || *value > most)
            fail(
                fmt::format("param.{} must be in {}, from {:g} to {:g}, and is {:g}", name, unit, least, most, *value));
        return *value;
    }

    [[nodiscard]] std::vector<double> numbers_of(const MatFile::Entry& entry) const {
        if (!entry.is_numeric) fail(quote(entry.name) + " must hold numbers");
        return file_.open(entry).whole().as_doubles();
    }

    [[nodiscard]] bool is_zero(const MatFile::Entry& entry) const {
        return std::ranges::all_of(numbers_of(entry), [](double number) { return number == 0; });
    }

    /// The array that has a column for each element, and is long enough for a record.
    [[nodiscard]] const MatFile::Entry& channel_data() const {
        constexpr std::size_t least_samples = 20;
        const std::optional<double> elements = number("Nelements");
        std::vector<const MatFile::Entry*> found;
        for (const MatFile::Entry& entry : file_.entries()) {
            if (entry.is_numeric && entry.size.size() >= 2 && entry.size[0] >= least_samples && entry.size[1] > 1 &&
                elements.value_or(entry.size[1]) == static_cast<double>(entry.size[1]) && !names_delays(entry) &&
                !lower_case(entry.name).starts_with("param.")) {
                found.push_back(&entry);
            }
        }
        if (found.empty()) fail("no array has the shape of channel data: samples by param.Nelements");
        const MatFile::Entry& largest = *std::ranges::max(found, {}, [](const MatFile::Entry* entry) {
            return std::pair(is_one_of(lower_case(entry->name), "rf iq"), items_in(entry->size));
        });
        if (largest.name.ends_with('}') && found.size() > 1)
            fail("the channel data are in cells; save them as one array, as cat(3, RF{:}) gives it");
        if (found.size() > 1) {
            tell(options_, fmt::format("warning: {} arrays could be the channel data, and {} is taken; {}",
                                       found.size(), quote(largest.name), file_.contents()));
        }
        return largest;
    }

    /// Its name, without the index of a cell.
    static std::string variable_of(const MatFile::Entry& entry) { return entry.name.substr(0, entry.name.find('{')); }

    /// Such as txdel, or txdel{2}.
    static bool names_delays(const MatFile::Entry& entry) {
        return is_one_of(lower_case(variable_of(entry)), "txdelay txdelays txdel delays");
    }

    /// One array, or the cells of one. A variable of their own comes first, since a loop over transmits leaves only
    /// the last one's in `param`.
    [[nodiscard]] std::vector<const MatFile::Entry*> transmit_delays() const {
        std::vector<const MatFile::Entry*> found;
        for (const MatFile::Entry& entry : file_.entries()) {
            if (names_delays(entry) && (found.empty() || variable_of(entry) == variable_of(*found.front())))
                found.push_back(&entry);
        }
        const MatFile::Entry* in_param = field("TXdelay");
        if (found.empty() && in_param == nullptr) fail("the transmit delays are missing; save them as param.TXdelay");
        if (found.empty()) return {in_param};
        if (in_param != nullptr) {
            tell(options_, fmt::format("note: the delays are taken from {}, and not from {}",
                                       quote(variable_of(*found.front())), quote(in_param->name)));
        }
        return found;
    }

    /// Nothing if all that is there is what MUST's simus leaves behind: zeros for the elements that were off in one
    /// transmit, of several.
    [[nodiscard]] const MatFile::Entry* transmit_weights() const {
        const MatFile::Entry* entry = field("TXapodization");
        if (entry == nullptr || transmit_count() == 1 || items_in(entry->size) != static_cast<double>(elements()))
            return entry;
        const std::vector<double> weights = numbers_of(*entry);
        if (std::ranges::count(weights, 0.0) == 0) return entry;
        for (const MatFile::Entry* each : delays_) {
            const std::vector<double> delays = numbers_of(*each);
            for (std::size_t first = 0; first + elements() <= delays.size(); first += elements()) {
                const auto is_zero_if_off = [](double weight, double delay) {
                    return weight == 0 || !std::isnan(delay);
                };
                const std::span row = std::span(delays).subspan(first, elements());
                if (std::ranges::none_of(row, [](double delay) { return std::isnan(delay); }) ||
                    !std::ranges::equal(weights, row, is_zero_if_off))
                    continue;
                tell(options_, fmt::format("note: {} is left out, since it has the aperture of a single transmit",
                                           quote(entry->name)));
                return nullptr;
            }
        }
        return entry;
    }

    [[nodiscard]] std::size_t transmit_count() const {
        return delays_.size() * (static_cast<std::size_t>(items_in(delays_.front()->size)) / elements());
    }

    [[nodiscard]] std::size_t elements() const { return data_.size[1]; }
    [[nodiscard]] double wavelength() const { return speed_ / carrier_; }
    [[nodiscard]] bool is_convex() const { return radius_ != flat; }

    /// Only so fine a pitch lets an array steer far.
    [[nodiscard]] bool is_phased() const { return !is_convex() && pitch_ < 0.7 * wavelength(); }

    [[nodiscard]] std::string probe_table() const {
        return fmt::format("[probe]\nkind = \"{}\"\ncount = {}\npitch = {}\n{}",
                           is_convex()   ? "convex"
                           : is_phased() ? "phased"
                                         : "linear",
                           elements(), pitch_, is_convex() ? fmt::format("radius = {}\n", radius_) : "");
    }

    [[nodiscard]] std::string data_table() const {
        std::string text = fmt::format(
            "[data]\nfile = {}\nvariable = {}\nsampling_frequency = {}\ncenter_frequency = {}\nstart_time = {}\n",
            name_, toml_string(data_.name), rate_, carrier_, start_);
        if (data_.kind.starts_with("complex")) return text;
        text += "demodulate = true\n";
        if (const std::optional<double> percent = number("bandwidth"))
            text += fmt::format("bandwidth = {}    # as a share of the centre frequency\n", *percent / 100);
        return text;
    }

    [[nodiscard]] std::string transmit_table() const {
        const MatFile::Entry* weights = transmit_weights();
        std::string text;
        for (const MatFile::Entry* delays : delays_) {
            text += fmt::format("[[transmit]]\nkind = \"delays\"\nfile = {}\nvariable = {}\n", name_,
                                toml_string(delays->name));
            if (weights != nullptr)
                text += fmt::format("weights = {{ file = {}, variable = {} }}\n", name_, toml_string(weights->name));
        }
        return text;
    }

    /// All that the record reaches, in steps of half a wavelength.
    [[nodiscard]] std::string grid_keys() const {
        const auto axis = [&](const char* name, double first, double last, double length) {
            const double count = std::clamp(std::ceil(2 * length / wavelength()) + 1, 2.0, 2048.0);
            return fmt::format("{} = [{:.4g}, {:.4g}, {:.0f}]\n", name, first, last, count);
        };
        const double shallowest = std::max(wavelength(), speed_ * start_ / 2);
        const double deepest = speed_ * (start_ + static_cast<double>(data_.size[0] - 1) / rate_) / 2;
        const double width = pitch_ * static_cast<double>(elements() - 1);
        const double depth = deepest - shallowest;
        if (!is_convex() && !is_phased())
            return axis("x", -width / 2, width / 2, width) + axis("z", shallowest, deepest, depth);

        // A convex array has its two ends at z = 0, so the centre of its arc lies above that.
        const double half_angle = is_convex() ? width / (2 * radius_) : std::numbers::pi / 4;
        const double inner = is_convex() ? radius_ : 0;
        return axis("angle", -half_angle, half_angle, half_angle * (2 * inner + deepest)) +
               axis("range", inner + shallowest, inner + deepest, depth) +
               (is_convex() ? fmt::format("apex = [0, 0, {:.6g}]\n", -radius_ * std::cos(half_angle)) : "");
    }

    [[nodiscard]] std::string doppler_table() const {
        const std::size_t frame_axis = transmit_count() == 1 && data_.size.size() == 3 ? 2 : 3;
        const std::optional<double> period = number("PRP");
        const std::optional<double> prf = period ? 1 / *period : number("PRF");
        if (!prf || data_.size.size() <= frame_axis || data_.size[frame_axis] < 2) return {};
        return fmt::format(R"(
[doppler]
prf = {}
wall_filter = "none"    # for blood in tissue: "mean", or "svd" with a clutter_rank
)",
                           *prf);
    }

    MatFile file_;
    Place place_;
    std::string name_;  ///< of the file, as the scan file spells it
    const Options& options_;
    double speed_;
    double rate_;
    double carrier_;
    double pitch_;
    double radius_;
    double start_;
    const MatFile::Entry& data_;
    std::vector<const MatFile::Entry*> delays_;
};

}  // namespace

fs::path write_scan_file(const fs::path& mat_file, const fs::path& out, bool overwrite, const Options& options) {
    fs::path path = out.empty() ? "scan.toml" : out;
    check_new_settings_file(path, "a scan file", overwrite);
    const std::string text = MustDraft(existing_file(mat_file, {mat_file.string()}), path, options).text();

    const Study study = parse_scan_file(text, path);
    try {
        for (const std::string& remark : check_scan(study.scan)) tell(options, remark);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}{}", mat_file.string(), error.what(), study.contents));
    }
    replace_file(path, text);
    return path;
}

}  // namespace quadrel::ultrasound
