#include "engine/source/kernel_name.hpp"
#include "engine/source/repairs.hpp"
#include "engine/source/text_file.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using namespace std::string_literals;

TEST(Text, NumbersAreGroupedAndRounded) {
    EXPECT_EQ(format_number(34764.4), "34,764");
    EXPECT_EQ(format_number(3.9512), "3.951");
    EXPECT_EQ(format_number(999.99), "1,000");
    EXPECT_EQ(format_number(-1234567), "-1,234,567");
    EXPECT_EQ(format_number(0), "0");
    EXPECT_EQ(format_bytes(1480), "1,480 B");
    EXPECT_EQ(format_bytes(8192), "8 KiB");
    EXPECT_EQ(format_percent(0.375), "37.5%");
}

TEST(TextFile, EveryEncodingGivesTheSameTextAndIsSavedAsItCame) {
    for (const std::string& bytes :
         {"\xC3\xA9\nx\n"s, "\xEF\xBB\xBF\xC3\xA9\r\nx\r\n"s, "\xE9\rx\r"s, "\xFF\xFE\xE9\0\r\0\n\0x\0\r\0\n\0"s,
          "\xFE\xFF\0\xE9\0\n\0x\0\n"s, "\xE9\0\n\0x\0\n\0"s}) {
        const TextFile file = must(decode_text(bytes));
        EXPECT_EQ(file.text, "\u00E9\nx\n");
        EXPECT_EQ(must(encode_text(file.text, file.format)), bytes);
    }
}

TEST(TextFile, RefusesWhatIsNotTextAndWhatTheEncodingCannotHold) {
    EXPECT_THAT(error_of(decode_text("\x7F"
                                     "ELF\0\0\0"s)),
                HasSubstr("not text"));
    EXPECT_THAT(error_of(encode_text("\u03BB", {Encoding::latin1})), HasSubstr("Latin-1 cannot hold"));
}

TEST(Files, WritingKeepsLinksAndPermissions) {
    const Scratch scratch;
    fs::permissions(scratch.write("real", "old"), fs::perms::owner_all);
    fs::create_symlink("real", scratch / "link");
    must(write_file(scratch / "link", "new"));
    EXPECT_EQ(scratch.read("real"), "new");
    EXPECT_EQ(fs::status(scratch / "real").permissions(), fs::perms::owner_all);
    EXPECT_THAT(error_of(write_file(scratch / "absent/file", "x")), HasSubstr("No such file"));
    EXPECT_THAT(error_of(write_file("/dev/full", "x")), HasSubstr("No space"));
    EXPECT_THAT(error_of(read_file(scratch / "real", 2)), HasSubstr("over the limit"));
}

TEST(Outline, FindsKernelsInNamespacesAndNotInComments) {
    const Outline outline = outline_of(R"cu(
// __global__ void commented() {}
const char* text = R"(__global__ void quoted() {})";
__global__ void declared(int);
namespace a::b { namespace {
template <class T, int N = (3 > 2 ? 4 : 8)>
__global__ void __launch_bounds__(128) scale(T* p) { p[0] *= N; }
} }
extern "C" { __global__ void plain() {} }
)cu");
    ASSERT_EQ(outline.kernels.size(), 2U);
    EXPECT_EQ(outline.kernels[0].name, "a::b::scale");
    EXPECT_EQ(outline.kernels[0].line, 7);
    EXPECT_EQ(outline.kernels[0].template_parameters, "class T, int N = (3 > 2 ? 4 : 8)");
    EXPECT_EQ(outline.kernels[1].name, "plain");
}

TEST(Outline, LeavesOutConstantsThatHaveTwoValues) {
    const Outline outline = outline_of(
        "#define TILE 16 // wide\n#define F(x) x\n#if A\n#define B 1\n#else\n#define B 2\n#endif\nconstexpr int M = 2, "
        "N = M * 3;");
    std::vector<std::string> found;
    found.reserve(outline.constants.size());
    for (const Constant& constant : outline.constants) found.push_back(constant.name + "=" + constant.expression);
    EXPECT_THAT(found, ElementsAre("TILE=16", "M=2", "N=M * 3"));
}

TEST(Outline, FollowsLocalHeadersThroughCycles) {
    const Scratch scratch;
    scratch.write("a.cuh", "#include \"inc/b.cuh\"");
    scratch.write("inc/b.cuh", "#include \"../a.cuh\"\n#include <cstdio>");
    const auto headers = local_headers({scratch / "main.cu", "\n#include \"a.cuh\""}, {});
    ASSERT_EQ(headers.size(), 2U);
    EXPECT_EQ(headers[1].path, scratch / "inc/b.cuh");
    EXPECT_EQ(headers[1].line, 2);
}

TEST(Repairs, MendPastedCodeAndLeaveCommentsAndStrings) {
    const std::string pasted =
        "#include \u201Ca.h\u201D\nglobal\u00A0void k() { // it\u2019s global void\n  shared float s[2]; f(\"\u201C\", "
        "1 \u2013 2); int device = 0; }";
    EXPECT_EQ(repaired(pasted),
              "#include \"a.h\"\n__global__ void k() { // it\u2019s global void\n  __shared__ float s[2]; "
              "f(\"\u201C\", 1 - 2); int device = 0; }");
    EXPECT_EQ(find_repairs(pasted).back().line, 3);
}

TEST(KernelName, IsAsInTheSource) {
    EXPECT_EQ(readable_signature("_ZN2ns1kILi3EEEvPfi"), "ns::k<3>(float*, int)");
    EXPECT_EQ(without_parameters("f<void (*)(int)>(void (*)(int))"), "f<void (*)(int)>");
    EXPECT_EQ(readable_signature("i"), "i");  // an extern "C" kernel, not the mangled type int
}

}  // namespace
}  // namespace spillway::test
