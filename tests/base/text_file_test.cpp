#include "base/text_file.hpp"

#include <zlib.h>

#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

class TextFileTest : public ::testing::Test {
protected:
    std::vector<std::string> lines_of(std::string_view bytes) {
        TextFile file(folder_.write("text", bytes));
        std::vector<std::string> lines;
        while (file.next_line()) lines.emplace_back(file.line());
        return lines;
    }

    std::string gzipped(const std::string& text) {
        gzFile file = gzopen((folder_ / "packed").c_str(), "wb");
        gzputs(file, text.c_str());
        gzclose(file);
        return folder_.read("packed");
    }

    testing::ScratchFolder folder_;
};

TEST_F(TextFileTest, TakesEveryLineEnding) {
    for (const char* text : {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "a\n\nb", "\uFEFFa\n\r\nb"}) {
        EXPECT_THAT(lines_of(text), ElementsAre("a", "", "b"));
    }
    EXPECT_THAT(lines_of(""), ElementsAre());
}

TEST_F(TextFileTest, TakesANoBreakSpaceForOneColumnOfBlank) {
    // The last byte of "à" is that of a no-break space, and the first of "µ" is too.
    constexpr std::string_view line = "\u00a0N\u00a0\u00a0à µ\u00a0";
    TextFile file(folder_.write("text", line));
    ASSERT_TRUE(file.next_words());
    EXPECT_EQ(file.line(), " N  à µ ");
    EXPECT_THAT(file.words(), ElementsAre("N", "à", "µ"));
    EXPECT_EQ(file.line_as_written(), line);
}

TEST_F(TextFileTest, JoinsALineEndingThatStraddlesTwoBlocks) {
    for (std::size_t length = 65533; length < 65538; ++length) {
        const std::string line(length, 'x');
        EXPECT_THAT(lines_of(line + "\r\nb\r\n"), ElementsAre(line, "b"));
    }
}

TEST_F(TextFileTest, ReadsGzipAndRefusesItCutOrDamaged) {
    std::string packed = gzipped("one\ntwo\n");
    EXPECT_THAT(lines_of(packed), ElementsAre("one", "two"));
    EXPECT_THAT(refusal([&] { lines_of(packed.substr(0, packed.size() - 3)); }),
                HasSubstr("text: the gzip data is cut"));
    packed[packed.size() - 6] ^= 1;  // in the checksum
    EXPECT_THAT(refusal([&] { lines_of(packed); }), HasSubstr("text: the gzip data is damaged"));
}

TEST_F(TextFileTest, RefusesAFileThatUnpacksOutOfAllProportion) {
    const std::string member = gzipped(std::string(max_line_bytes - 1, ' ') + '\n');
    std::string packed;
    for (int copies = 0; copies < 1000; ++copies) packed += member;
    TextFile file(folder_.write("text", packed));
    EXPECT_THAT(refusal([&] { file.next_words(); }), HasSubstr("unpacks to over the limit of 128 MiB"));
}

TEST_F(TextFileTest, RefusesWhatIsNotText) {
    EXPECT_THAT(refusal([&] { lines_of("a\n" + std::string(max_line_bytes + 1, 'x')); }),
                HasSubstr("text:2: the line is over the limit"));
    EXPECT_THAT(refusal([&] { lines_of(std::string("a\0b\0", 4)); }),
                HasSubstr("text:1: this is binary data or UTF-16"));
    EXPECT_THAT(refusal([&] { return TextFile(folder_ / "absent"); }), HasSubstr("absent: cannot be opened: No such"));
    EXPECT_THAT(refusal([&] { return TextFile(folder_.path()); }), HasSubstr("cannot be read: Is a directory"));
}

TEST_F(TextFileTest, SplitsWordsAndPointsAtABadOne) {
    TextFile file(folder_.write("text", "\n  # remark\n 1\t2,5  x # hint\n"));
    ASSERT_TRUE(file.next_words());
    EXPECT_THAT(file.words(), ElementsAre("1", "2,5", "x"));
    EXPECT_EQ(file.comment(), " hint");
    EXPECT_THAT(refusal([&] { return file.real(1, "a mass"); }),
                HasSubstr(R"(text:3:4: a mass must be a finite number, not "2,5"; write a decimal point)"));
    EXPECT_FALSE(file.next_words());
}

TEST(Numbers, AreReadAsProgramsWriteThem) {
    for (const char* word : {"1.5", "+1.5", "15e-1", "1.5E+00", "1.5D+00", "0.15d1", ".15e1"}) {
        EXPECT_EQ(parse_real(word), 1.5) << word;
    }
    for (const char* word : {"", "+", "+-1", "nan", "inf", "-Infinity", "1e999", "1.5x", "1,5", "0x10", "1.5d"}) {
        EXPECT_EQ(parse_real(word), std::nullopt) << word;
    }
    EXPECT_EQ(parse_integer("+12"), 12);
    EXPECT_EQ(parse_integer("1.0"), std::nullopt);
    EXPECT_EQ(parse_integer("99999999999999999999"), std::nullopt);
}

}  // namespace
}  // namespace quadrel
