#include "md/tools/report/frame_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace quadrel::md {
namespace {

constexpr double portrait_pixels = 1000;  // along its longer side
constexpr double portrait_margin = 20;
constexpr double endless = std::numeric_limits<double>::infinity();

using Edge = std::array<Vec3, 2>;

/// Rows that point right, down and at the viewer.
Mat3 view_axes(bool is_flat) {
    if (is_flat) return {{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    constexpr double turn = 0.45, tilt = 0.35;  // radians
    const Vec3 right{std::cos(turn), std::sin(turn), 0};
    const Vec3 viewer{std::sin(turn) * std::cos(tilt), -std::cos(turn) * std::cos(tilt), std::sin(tilt)};
    return {right, cross(right, viewer), viewer};
}

std::vector<Edge> edges_of(const Mat3& box) {
    std::vector<Edge> edges;
    for (std::size_t along = 0; along < 3 && box != Mat3{}; ++along) {
        const Vec3 a = box[(along + 1) % 3], b = box[(along + 2) % 3];
        for (const Vec3 start : {Vec3{}, a, b, a + b}) edges.push_back({start, start + box[along]});
    }
    return edges;
}

/// Paints balls given in pixels, each hiding what lies behind it.
class Easel {
public:
    explicit Easel(Vec3 extent) : depth_(std::max(extent.z, 1.0)) {
        picture_.width = static_cast<std::size_t>(extent.x + 2 * portrait_margin);
        picture_.height = static_cast<std::size_t>(extent.y + 2 * portrait_margin);
        picture_.pixels.assign(picture_.width * picture_.height, {244, 244, 242});
        nearest_.assign(picture_.pixels.size(), -endless);
    }

    void paint(Ball ball) {
        const Vec3 centre = ball.centre + Vec3{portrait_margin, portrait_margin, 0};
        const double radius = std::max(ball.radius, 1.0);
        const double haze = 0.6 + 0.4 * std::clamp(centre.z / depth_, 0.0, 1.0);
        const auto pixel = [](double place, std::size_t size) {
            return static_cast<std::size_t>(std::clamp<double>(place, 0, size - 1));
        };
        for (auto y = pixel(centre.y - radius, picture_.height); y <= pixel(centre.y + radius, picture_.height); ++y) {
            for (auto x = pixel(centre.x - radius, picture_.width); x <= pixel(centre.x + radius, picture_.width);
                 ++x) {
                Vec3 normal = Vec3{x - centre.x, y - centre.y, 0} / radius;
                if (dot(normal, normal) > 1) continue;
                normal.z = std::sqrt(1 - dot(normal, normal));
                const std::size_t at = y * picture_.width + x;
                if (centre.z + radius * normal.z <= nearest_[at]) continue;
                nearest_[at] = centre.z + radius * normal.z;
                picture_.pixels[at] = lit(ball.colour, normal, haze);
            }
        }
    }

    Picture take() && { return std::move(picture_); }

private:
    static Rgb lit(Rgb colour, Vec3 normal, double haze) {
        constexpr Vec3 lamp{-0.36, -0.48, 0.8};
        const double light = std::max(0.0, dot(normal, lamp));
        const double gloss = 90 * std::pow(light, 24);
        for (std::uint8_t& channel : colour)
            channel = static_cast<std::uint8_t>(std::min(255.0, haze * (channel * (0.4 + 0.7 * light) + gloss)));
        return colour;
    }

    Picture picture_;
    double depth_;
    std::vector<double> nearest_;
};

}  // namespace

Picture portray(const std::vector<Ball>& balls, const Mat3& box, bool is_flat) {
    const Mat3 view = view_axes(is_flat);
    const std::vector<Edge> edges = edges_of(box);
    Vec3 low{endless, endless, endless}, high = -1 * low;
    const auto include = [&](Vec3 point, double radius) {
        const Vec3 seen = project(view, point);
        low = {std::min(low.x, seen.x - radius), std::min(low.y, seen.y - radius), std::min(low.z, seen.z - radius)};
        high = {std::max(high.x, seen.x + radius), std::max(high.y, seen.y + radius),
                std::max(high.z, seen.z + radius)};
    };
    for (const Ball& ball : balls) include(ball.centre, ball.radius);
    for (const Edge& edge : edges) {
        for (const Vec3 end : edge) include(end, 0);
    }

    const double scale = portrait_pixels / std::max(high.x - low.x, high.y - low.y);
    if (!is_finite(scale * (high - low))) return Easel({}).take();
    const auto in_pixels = [&](Vec3 point) { return scale * (project(view, point) - low); };
    Easel easel(scale * (high - low));
    for (const Ball& ball : balls) easel.paint({in_pixels(ball.centre), scale * ball.radius, ball.colour});
    for (const auto& [start, end] : edges) {
        constexpr int dots = 1500;
        for (int dot = 0; dot <= dots; ++dot)
            easel.paint({in_pixels(start + dot * (end - start) / dots), 1.2, {90, 90, 90}});
    }
    return std::move(easel).take();
}

}  // namespace quadrel::md
