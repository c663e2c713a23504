#pragma once

#include <string>
#include <vector>

#include "formats/png.hpp"
#include "html/plot.hpp"

namespace quadrel {

/// An HTML page with no script, that needs no other file. Whatever it is given stays text.
class Page {
public:
    using Cells = std::vector<std::vector<std::string>>;  ///< by row; the first holds the headings

    struct Swatch {
        std::string name;
        Rgb colour;
    };

    explicit Page(const std::string& title);

    void add_heading(const std::string& text);
    void add_text(const std::string& text);
    void add_warning(const std::string& text);
    void add_table(const std::string& caption, const Cells& cells, const std::vector<Plot>& plots = {});
    void add_graphs(const std::vector<Graph>& graphs);
    void add_picture(const Picture& picture, const std::string& caption, const std::vector<Swatch>& legend);

    /// A list of names, each with its value.
    void add_facts(const std::vector<std::pair<std::string, std::string>>& facts);

    [[nodiscard]] std::string html() const { return html_ + "</body></html>\n"; }

private:
    std::string html_;
};

}  // namespace quadrel
