#include <cstdlib>

#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

class Saving : public testing::Test {
protected:
    void SetUp() override { GTEST_FLAG_SET(death_test_style, "fast"); }

    /// Saves in a child process, which `restrict` may limit for good, and expects the old file to be all there is.
    void expect_refusal(const std::function<void()>& restrict, const char* message) {
        const auto save = [&] {
            restrict();
            const std::string error = error_of(write_file(file, std::string(1'000'000, 'x')));
            std::fputs(error.c_str(), stderr);
            _exit(0);
        };
        EXPECT_EXIT(save(), testing::ExitedWithCode(0), message);
        EXPECT_EQ(must(read_file(file)), "old");
        EXPECT_EQ(std::distance(fs::directory_iterator(file.parent_path()), {}), 1);
    }

    /// Permissions do not hold for root.
    void become_ordinary() const {
        constexpr uid_t nobody = 65534;
        if (geteuid() == 0 && seteuid(nobody) != 0) _exit(1);
    }

    Scratch scratch;
    fs::path file = scratch.write("folder/a.cu", "old");
};

TEST_F(Saving, RunningOutOfRoomLeavesTheOldFileWhole) {
    const auto limit_size = [] {
        const rlimit limit{100'000, 100'000};
        setrlimit(RLIMIT_FSIZE, &limit);
    };
    expect_refusal(limit_size, "Cannot write .*a.cu: File too large. The file is as it was. Raise the limit");
    EXPECT_THAT(error_of(write_file("/dev/full", "x")), HasSubstr("No space left on device. Make room"));
}

TEST_F(Saving, AReadOnlyFolderOrFileIsLeftAlone) {
    fs::permissions(scratch / "", fs::perms{0755});
    for (const auto& [folder_mode, file_mode] : {std::pair{0555, 0666}, {0777, 0444}}) {
        fs::permissions(file, static_cast<fs::perms>(file_mode));
        fs::permissions(file.parent_path(), static_cast<fs::perms>(folder_mode));
        expect_refusal([&] { become_ordinary(); }, "Permission denied. The file is as it was. Choose");
    }
}

TEST_F(Saving, KeepsPermissionsAndLinks) {
    fs::permissions(file, fs::perms{0640});
    fs::create_symlink(file, scratch / "link.cu");
    must(write_file(scratch / "link.cu", "new"));
    EXPECT_TRUE(fs::is_symlink(scratch / "link.cu"));
    EXPECT_EQ(must(read_file(file)), "new");
    EXPECT_EQ(fs::status(file).permissions(), fs::perms{0640});
}

TEST_F(Saving, AReaderSeesTheOldFileOrTheNewOneAndNothingBetween) {
    const std::string large(300'000, 'x');
    std::atomic<bool> is_done = false;
    const std::jthread writer([&] {
        for (int i = 0; i < 100; ++i) must(write_file(file, i % 2 == 0 ? large : "old", Sync::no));
        is_done = true;
    });
    while (!is_done) {
        const std::string seen = must(read_file(file));
        ASSERT_TRUE(seen == "old" || seen == large) << seen.size();
    }
}

}  // namespace
}  // namespace spillway::test
