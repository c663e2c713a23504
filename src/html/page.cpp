#include "html/page.hpp"

#include <fmt/core.h>

#include "html/canvas.hpp"
#include "html/markup.hpp"

namespace quadrel {
namespace {

constexpr const char* page_style = R"(
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1, p, dl, figcaption { max-width: 48rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem }
.warning { border-left: 4px solid #d55e00; padding-left: 1rem }
section { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: flex-start; margin: 1.5rem 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; min-width: 20rem }
caption { text-align: left; font-weight: 600 }
th, td { text-align: right; padding: 0.15rem 0.6rem; border-bottom: 1px solid #8884 }
tr > :first-child { text-align: left; padding-left: 0 }
.table { max-width: 100%; overflow-x: auto }
td { white-space: nowrap }
dl { display: grid; grid-template-columns: fit-content(62%) 1fr; gap: 0.15rem 1.5rem; font-size: 14px }
dt { opacity: 0.7 }
dd, figure { margin: 0 }
svg, img { max-width: 100% }
svg { font-size: 12px; stroke-linejoin: round }
img { width: 40rem; border-radius: 0.5rem }
@media (max-width: 30rem) { svg { font-size: 15px } }
)";

std::string html_element(const char* tag, const std::string& text) {
    return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

/// RFC 4648: each three bytes become four digits of six bits, and "=" pads the last four.
std::string in_base64(const std::string& bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t first = 0; first < bytes.size(); first += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - first);
        unsigned bits = 0;
        for (std::size_t k = 0; k < count; ++k)
            bits |= unsigned{static_cast<unsigned char>(bytes[first + k])} << (16 - 8 * k);
        for (std::size_t k = 0; k < 4; ++k) text += k <= count ? digits[bits >> (18 - 6 * k) & 63] : '=';
    }
    return text;
}

}  // namespace

Page::Page(const std::string& title)
    : html_(fmt::format("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
                        "<meta name=\"viewport\" content=\"width=device-width\">"
                        "<link rel=\"icon\" href=\"data:,\">{}<style>{}</style></head>\n<body>{}\n",
                        html_element("title", title), page_style, html_element("h1", title))) {}

void Page::add_heading(const std::string& text) {
    html_ += html_element("h2", text) + '\n';
}

void Page::add_text(const std::string& text) {
    html_ += html_element("p", text) + '\n';
}

void Page::add_warning(const std::string& text) {
    html_ += fmt::format("<p class=\"warning\">{}</p>\n", escaped(text));
}

void Page::add_table(const std::string& caption, const Cells& cells, const std::vector<Plot>& plots) {
    html_ += "<section><div class=\"table\"><table>" + html_element("caption", caption);
    for (const auto& row : cells) {
        html_ += "<tr>";
        for (const std::string& cell : row) html_ += html_element(&row == &cells.front() ? "th" : "td", cell);
        html_ += "</tr>\n";
    }
    html_ += "</table></div>\n";
    for (const Plot& plot : plots) html_ += plot.svg();
    html_ += "</section>\n";
}

void Page::add_graphs(const std::vector<Graph>& graphs) {
    html_ += "<section>";
    for (const Graph& graph : graphs) html_ += graph.svg();
    html_ += "</section>\n";
}

void Page::add_picture(const Picture& picture, const std::string& caption, const std::vector<Swatch>& legend) {
    html_ += fmt::format(R"(<figure><img alt="{0}" src="data:image/png;base64,{1}"><figcaption>{0}<br>)",
                         escaped(caption), in_base64(png_bytes(picture)));
    for (const auto& [name, colour] : legend)
        html_ += fmt::format(R"(<span style="color: {}">●</span>&nbsp;{}&emsp;)", css_colour(colour), escaped(name));
    html_ += "</figcaption></figure>\n";
}

void Page::add_facts(const std::vector<std::pair<std::string, std::string>>& facts) {
    html_ += "<dl>";
    for (const auto& [name, value] : facts) html_ += html_element("dt", name) + html_element("dd", value) + '\n';
    html_ += "</dl>\n";
}

}  // namespace quadrel
