#include "html/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/digits.hpp"
#include "html/markup.hpp"

namespace quadrel {
namespace {

/// In pixels. Letters have room for the larger type that a narrow page gives them.
struct CanvasLayout {
    static constexpr double width = 500, right = width - 24, plot_height = 190, footer = 46;
    static constexpr double letter = 8.5, row = 20;
};

std::string svg_text(double x, double y, const std::string& text, const char* anchor) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
}

std::string svg_dot(double x, double y, std::size_t series) {
    return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x, y, css_colour(series_colour(series)));
}

}  // namespace

Rgb series_colour(std::size_t number) {
    // Okabe and Ito's, which the colour-blind can tell apart, with grey for their black.
    constexpr std::array<Rgb, 8> colours{{{0, 114, 178},
                                          {213, 94, 0},
                                          {0, 158, 115},
                                          {204, 121, 167},
                                          {230, 159, 0},
                                          {86, 180, 233},
                                          {128, 128, 128},
                                          {240, 228, 66}}};
    return colours[number % colours.size()];
}

std::string css_colour(Rgb colour) {
    return fmt::format("#{:02x}", fmt::join(colour, ""));
}

Scale Scale::linear(double least, double most, double margin) {
    constexpr double largest = 1e300, smallest = 1e-300;
    least = std::clamp(least, -largest, largest);
    most = std::clamp(most, -largest, largest);
    const double size = std::max(std::abs(least), std::abs(most));
    const bool is_flat = most - least <= std::max(1e-13 * size, smallest);
    const double added = !is_flat ? margin * (most - least) : size > smallest ? 0.01 * size : 1;

    Scale scale;
    scale.least_ = least >= 0 && !is_flat ? std::max(0.0, least - added) : least - added;
    scale.most_ = most + added;
    const double finest = (scale.most_ - scale.least_) / 6;
    const double decade = std::pow(10, std::floor(std::log10(finest)));
    const double step = decade * (finest > 5 * decade ? 10 : finest > 2 * decade ? 5 : 2);
    const int digits = 2 + static_cast<int>(std::log10(std::max(size, step) / step));
    for (auto count = std::llround(std::ceil(scale.least_ / step)); count * step <= scale.most_; ++count)
        scale.ticks_.push_back({count * step, rounded(count * step, digits)});
    return scale;
}

Scale Scale::logarithmic(double least, double most) {
    Scale scale;
    scale.is_logarithmic_ = true;
    scale.least_ = scale.most_ = std::pow(10, std::floor(std::log10(least)));
    for (;; scale.most_ *= 10) {
        scale.ticks_.push_back({scale.most_, rounded(scale.most_, 3)});
        if (scale.most_ >= most && scale.most_ > scale.least_) return scale;
    }
}

double Scale::share_of(double value) const {
    value = std::clamp(value, least_, most_);
    return is_logarithmic_ ? std::log(value / least_) / std::log(most_ / least_) : (value - least_) / (most_ - least_);
}

Canvas::Canvas(const std::string& x_name, const std::string& y_name, Scale scale,
               const std::vector<std::string>& legend)
    : scale_(std::move(scale)), left_(56), top_(CanvasLayout::row + 10) {
    using Layout = CanvasLayout;
    for (const Scale::Tick& tick : scale_.ticks()) left_ = std::max(left_, 8 + Layout::letter * tick.label.size());
    body_ = fmt::format("<title>{} by {}</title>", escaped(y_name), escaped(x_name)) + svg_text(0, 15, y_name, "start");
    add_legend(legend);
    for (const auto& [value, text] : scale_.ticks()) {
        body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}H{}" stroke="#8884"/>)", left_, y_of(value), Layout::right) +
                 svg_text(left_ - 6, y_of(value) + 4, text, "end");
    }
    body_ += svg_text(x_of(0.5), bottom() + Layout::footer - 6, x_name, "middle");
}

void Canvas::add_legend(const std::vector<std::string>& names) {
    using Layout = CanvasLayout;
    double x = Layout::width;
    for (std::size_t series = 0; series < names.size(); ++series) {
        if (names[series].empty()) continue;
        const double length = 24 + Layout::letter * names[series].size();
        if (x + length > Layout::width) {
            x = 4;
            top_ += Layout::row;
        }
        body_ += svg_dot(x, top_ - 19, series) + svg_text(x + 8, top_ - 15, names[series], "start");
        x += length;
    }
}

void Canvas::label(double share, const std::string& text) {
    body_ += fmt::format(R"(<path d="M{:.1f} {}v4" stroke="#888"/>)", x_of(share), bottom()) +
             svg_text(x_of(share), bottom() + 19, text, "middle");
}

void Canvas::divide(double share) {
    body_ +=
        fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#888" stroke-dasharray="4"/>)", x_of(share), top_, bottom());
}

void Canvas::dot(std::size_t series, Spot spot) {
    body_ += svg_dot(x_of(spot.share), y_of(spot.value), series);
}

void Canvas::line(std::size_t series, const std::vector<Spot>& spots, double opacity) {
    body_ += R"(<polyline points=")";
    for (const auto& [share, value] : spots) body_ += fmt::format("{:.1f},{:.1f} ", x_of(share), y_of(value));
    body_ += fmt::format(R"(" fill="none" stroke="{}" opacity="{}"/>)", css_colour(series_colour(series)), opacity);
}

std::string Canvas::svg() const {
    return fmt::format(R"(<svg viewBox="0 0 {0} {1}" width="{0}" role="img" fill="currentColor">{2}</svg>)"
                       "\n",
                       CanvasLayout::width, bottom() + CanvasLayout::footer, body_);
}

double Canvas::x_of(double share) const {
    return std::lerp(left_, CanvasLayout::right, share);
}

double Canvas::y_of(double value) const {
    return std::lerp(bottom(), top_, scale_.share_of(value));
}

double Canvas::bottom() const {
    return top_ + CanvasLayout::plot_height;
}

}  // namespace quadrel
