#pragma once

#include <string>
#include <vector>

#include "formats/png.hpp"

// What every kind of plot is drawn with.
namespace quadrel {

/// The colours repeat after eight.
Rgb series_colour(std::size_t number);
std::string css_colour(Rgb colour);

/// A range of finite values, with round ones to mark.
class Scale {
public:
    struct Tick {
        double value;
        std::string label;
    };

    /// `margin` is the share of the range that is added at each end.
    static Scale linear(double least, double most, double margin = 0);

    /// Widened to whole decades.
    static Scale logarithmic(double least, double most);

    [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

    /// From 0 to 1; a value outside the range counts as its end.
    [[nodiscard]] double share_of(double value) const;

private:
    double least_ = 0;
    double most_ = 0;
    bool is_logarithmic_ = false;
    std::vector<Tick> ticks_;
};

/// An SVG plot with its names, its legend and its vertical scale. Whatever it is given stays text.
class Canvas {
public:
    struct Spot {
        double share;  ///< of the width, from the left
        double value;
    };

    /// `legend` names the series in their order. Those with no name are left out.
    Canvas(const std::string& x_name, const std::string& y_name, Scale scale, const std::vector<std::string>& legend);

    void label(double share, const std::string& text);
    void divide(double share);
    void dot(std::size_t series, Spot spot);
    void line(std::size_t series, const std::vector<Spot>& spots, double opacity = 1);

    [[nodiscard]] std::string svg() const;

private:
    void add_legend(const std::vector<std::string>& names);
    [[nodiscard]] double x_of(double share) const;
    [[nodiscard]] double y_of(double value) const;
    [[nodiscard]] double bottom() const;

    Scale scale_;
    double left_;
    double top_;
    std::string body_;
};

}  // namespace quadrel
