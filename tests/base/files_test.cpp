#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.hpp"
#include "formats/npy.hpp"
#include "quadrel/error.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel {
namespace {

using ::testing::HasSubstr;
using testing::ScratchFolder;
using ::testing::ThrowsMessage;

TEST(OutputFile, AppendsAndOverwrites) {
    const ScratchFolder folder;
    OutputFile file(folder / "f");
    file.append("abc");
    file.write_at(1, "X");
    file.append("d");
    file.close();
    EXPECT_EQ(folder.read("f"), "aXcd");
}

TEST(OutputFile, AFullDiskLeavesNoHalfRecord) {
    const ScratchFolder folder;
    OutputFile file(folder / "f");
    {
        const testing::FileSizeLimit limit(6);
        file.append("1234");
        EXPECT_THROW(file.append("5678"), RunError);
    }
    file.append("!");
    EXPECT_EQ(folder.read("f"), "1234!");
}

TEST(OutputFile, NamesThePathAndTheCause) {
    const ScratchFolder folder;
    EXPECT_THAT([&] { OutputFile file(folder / "missing/f"); },
                ThrowsMessage<RunError>(HasSubstr("missing/f: No such file")));
}

TEST(ReplaceFile, ReplacesAndLeavesNoDraft) {
    ScratchFolder folder;
    replace_file(folder.write("f", "old and long"), "new");
    EXPECT_EQ(folder.read("f"), "new");
    EXPECT_FALSE(std::filesystem::exists(draft_of(folder / "f")));
}

TEST(ReplaceFile, KeepsTheOldFileIfWritingFails) {
    ScratchFolder folder;
    const auto write_half = [](OutputFile& file) {
        file.append("half");
        throw RunError("no more");
    };
    EXPECT_THROW(replace_file(folder.write("f", "old"), write_half), RunError);
    EXPECT_EQ(folder.read("f"), "old");
    EXPECT_FALSE(std::filesystem::exists(draft_of(folder / "f")));
}

TEST(ReplaceFile, WritesIntoAPipeAndDoesNotReplaceIt) {
    const ScratchFolder folder;
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
    replace_file(folder / "pipe", "x");
    char received = 0;
    EXPECT_EQ(read(reader, &received, 1), 1);
    close(reader);
    EXPECT_EQ(received, 'x');
    EXPECT_TRUE(std::filesystem::is_fifo(folder / "pipe"));
}

TEST(Npy, HasAnAlignedHeaderAndThenTheValues) {
    const ScratchFolder folder;
    const std::vector<double> values{1, 2, 3, 4, 5, 6};
    write_npy(folder / "a.npy", values, {2, 3});
    const std::string bytes = folder.read("a.npy");
    EXPECT_EQ(bytes.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
    EXPECT_THAT(bytes, HasSubstr("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }"));
    EXPECT_EQ(bytes[127], '\n');
    EXPECT_EQ(bytes.substr(128), bytes_of<double>(values));
}

TEST(Npy, WritesOneAxisAsATuple) {
    const ScratchFolder folder;
    write_npy(folder / "a.npy", std::vector<double>{1, 2}, {2});
    EXPECT_THAT(folder.read("a.npy"), HasSubstr("'shape': (2,)"));
}

}  // namespace
}  // namespace quadrel
