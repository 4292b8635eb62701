#include <QAbstractButton>
#include <QComboBox>
#include <QCompleter>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>
#include <csignal>

#include "gui/common/qt_text.hpp"
#include "gui/listing/listing_view.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Live : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker(scratch / "launches")});
    }
    [[nodiscard]] std::string listing(const QString& name) const {
        return to_text(find<gui::ListingView>(name).listing());
    }
};

TEST_F(Live, CountsAndListingsFollowTheCapAndTheArchitecture) {
    window->open(sgemm_path());
    wait_for_build();
    EXPECT_EQ(label("Registers"), "Registers 102");
    EXPECT_EQ(label("Shared memory"), "Shared memory 8 KiB");
    EXPECT_EQ(label("Occupancy"), "Occupancy 25%");
    EXPECT_EQ(hint("Occupancy"), "256 threads per block, limited by registers");
    EXPECT_EQ(hint("Registers"), "80 registers would fit one more block per SM");
    EXPECT_EQ(hint("Shared memory"), "Up to 113 KiB would keep this occupancy");
    EXPECT_THAT(listing("SASS"), Not(HasSubstr("STL")));

    find<QSpinBox>("cap").setValue(80);
    wait_for_build();
    EXPECT_EQ(label("Registers"), "Registers 80 \u221222");
    EXPECT_EQ(label("Local memory"), "Local memory 104 B +104 B");
    EXPECT_EQ(hint("Local memory"), "Spills: 424 B stored, 372 B loaded");
    EXPECT_THAT(label("Occupancy"), HasSubstr("37.5% +12.5%"));
    EXPECT_THAT(listing("SASS"), HasSubstr("STL"));
    trigger("Next local load or store");
    screenshot("spills");

    pick("architecture", "sm_75");
    EXPECT_THAT(label("build"), HasSubstr("sm_75 \u00B7 cap 80"));
    EXPECT_THAT(label("Occupancy"), HasSubstr("75%"));
    EXPECT_EQ(scratch.read("launches"), "");
}

TEST_F(Live, AnErrorIsUnderlinedAndListedWhileTheLastListingStays) {
    open_text("__global__ void k(float* p) {\n  *p += 1;\n}\n");
    editor().go_to(2, 10);
    QTest::keyClicks(&editor(), " * oops");
    wait_for_build();
    EXPECT_THAT(label("stale"), HasSubstr("Stale"));
    EXPECT_THAT(label("Registers"), HasSubstr("stale"));
    EXPECT_THAT(listing("SASS"), HasSubstr("FADD"));
    EXPECT_EQ(editor().extraSelections().at(0).cursor.selectedText(), "oops");
    screenshot("error");

    editor().go_to(1);
    auto& problems = find<QListWidget>("problems");
    EXPECT_EQ(problems.item(0)->text(), "Line 2: identifier \"oops\" is undefined");
    QTest::mouseClick(problems.viewport(), Qt::LeftButton, {}, problems.visualItemRect(problems.item(0)).center());
    EXPECT_EQ(std::pair(editor().current_line(), editor().textCursor().positionInBlock()), std::pair(2, 12));

    QTest::keyClicks(&editor(), "p[1]; //");
    wait_for_build();
    EXPECT_EQ(label("stale"), "");
    EXPECT_FALSE(problems.isVisible());
    EXPECT_THAT(listing("PTX"), HasSubstr("+4]"));
}

TEST_F(Live, LinesAreLinkedInEveryDirection) {
    open_text(
        "__device__ float f(float x) {\n  return __expf(x);\n}\n__global__ void k(float* p) {\n  p[0] = f(p[1]);\n}\n");
    trigger("Both");
    auto& sass = find<gui::ListingView>("SASS");
    auto& ptx = find<gui::ListingView>("PTX");
    const auto row_of = [](const gui::ListingView& view, const char* text) {
        return static_cast<int>(
            std::ranges::find_if(view.listing(), [&](const ListingLine& line) { return line.text.contains(text); }) -
            view.listing().begin());
    };
    const auto link_at = [&](const gui::ListingView& view, const char* text) {
        return linked(view.listing().at(row_of(view, text)), view.link());
    };
    const auto click = [&](gui::ListingView& view, const char* text) {
        const QModelIndex index = view.model()->index(row_of(view, text), 0);
        view.scrollTo(index);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
    };
    editor().go_to(2);
    EXPECT_EQ(link_at(sass, "MUFU.EX2"), Linked::by_source);
    EXPECT_EQ(link_at(ptx, "st.global"), Linked::no);
    click(ptx, "st.global");
    EXPECT_EQ(link_at(sass, "STG"), Linked::by_instruction);
    click(sass, "MUFU.EX2");
    EXPECT_EQ(link_at(ptx, "ex2"), Linked::by_instruction);
    EXPECT_THAT(editor().linked_lines(), ElementsAre(2, 5));
    screenshot("links");
}

TEST_F(Live, ANewerEditKillsTheOlderCompile) {
    start({.compile_worker = fake_worker(scratch / "compiles")});
    const auto started = [this] {
        const std::string log = read_file(scratch / "compiles").value_or("");
        std::vector<int> ids;
        for (const auto line : split(log, '\n'))
            if (const auto id = leading_integer(after(line, " "))) ids.push_back(*id);
        return ids;
    };
    QTest::keyClicks(&editor(), "a");
    wait_until([&] { return started().size() == 2; });  // the question about versions, then the compile
    const int older = started().back();
    QTest::keyClicks(&editor(), "b");
    wait_until([&] { return started().size() == 3; });
    EXPECT_NE(kill(older, 0), 0);
    EXPECT_EQ(source(), "ab");
}

TEST_F(Live, AChangedHeaderRecompiles) {
    scratch.write("size.cuh", "#define N 8");
    open_text("#include \"size.cuh\"\n__global__ void k() { __shared__ volatile int s[N]; s[threadIdx.x] = 1; }");
    for (const int size : {16, 24}) {
        scratch.write("size.cuh", fmt("#define N {}", size));
        wait_until([&] { return label("Shared memory") == fmt("Shared memory {} B +32 B", 4 * size); });
    }
}

TEST_F(Live, NvccIsRememberedForLaterEdits) {
    open_text("#include <vector>\n__global__ void k() {}\n");
    EXPECT_THAT(label("build"), HasSubstr("nvcc 13"));
    editor().put_cursor(1);
    QTest::keyClicks(&editor(), "//");
    wait_for_build();
    EXPECT_THAT(label("build"), HasSubstr("nvcc 13"));
    trigger("Show Compile");
    pick("compile.compiler", "nvrtc");
    EXPECT_THAT(label("build"), HasSubstr("NVRTC 13"));
}

TEST_F(Live, AnEditThatBringsInNvccShowsNoChangeAcrossCompilers) {
    open_text("\n__global__ void k() { __shared__ volatile int s[sizeof(long)]; s[threadIdx.x] = 1; }");
    editor().put_cursor(1);
    editor().insertPlainText("#include <vector>\n#define long short");
    wait_for_build();
    EXPECT_EQ(label("Shared memory"), "Shared memory 8 B");
}

TEST_F(Live, APasteIsRepairedInOneClick) {
    open_text("global void k(int* p) {\n\u00A0\u00A0printf(\u201Chi\u201D);\n}\n");
    screenshot("paste");
    auto& repair = find<QAbstractButton>("Repair the pasted text");
    ASSERT_TRUE(repair.isVisible());
    repair.click();
    wait_for_build();
    EXPECT_EQ(source(), "__global__ void k(int* p) {\n  printf(\"hi\");\n}\n");
    EXPECT_THAT(listing("PTX"), HasSubstr("vprintf"));
    EXPECT_FALSE(repair.isVisible());
}

TEST_F(Live, KernelsCanBeSearchedAndTemplatesInstantiated) {
    std::string text = "template <class T> __global__ void t(T* p) { *p += 1; }\n";
    for (int i = 0; i < 200; ++i) text += fmt("__global__ void k{0}(int* p) {{ *p = {0}; }}\n", i);
    open_text(text);
    auto& kernels = find<QComboBox>("kernel");
    EXPECT_EQ(kernels.count(), 201);
    kernels.completer()->setCompletionPrefix("177");
    EXPECT_EQ(kernels.completer()->completionCount(), 1);
    const auto build = bench().live.shown().build;
    kernels.setFocus();
    wait_for_widgets();
    QTest::keyClicks(&kernels, "177");
    QTest::keyClick(&kernels, Qt::Key_Return);
    wait_for_build();
    EXPECT_EQ(kernels.currentText(), "k177  \u00B7  8 regs");
    EXPECT_THAT(listing("PTX"), HasSubstr("177;"));
    EXPECT_EQ(bench().live.shown().build, build);

    pick("kernel", "t<class T>");
    find<QComboBox>("T").setEditText("double");
    QTest::keyClick(&find<QComboBox>("T"), Qt::Key_Return);
    wait_for_build();
    EXPECT_THAT(listing("SASS"), HasSubstr("DADD"));
    screenshot("template");
}

TEST_F(Live, TheLaunchFormEditsTheFileInPlace) {
    open_text(
        "__global__ void k(float* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = 1; "
        "}",
        "# mine\n[args]\nn = 1000  # small\n");
    EXPECT_EQ(label("launch.grid result"), "= 4");
    EXPECT_EQ(label("launch.grid guess"), "guess");
    type_into("args.n", "2 * 1024");
    wait_for_build();
    EXPECT_EQ(scratch.read("test.spillway.toml"), "# mine\n[args]\nn = \"2 * 1024\"  # small\n");
    EXPECT_EQ(label("launch.grid result"), "= 8");

    type_into("launch.block", "thread");
    wait_for_build();
    for (const char* key : {"launch.block result", "launch.grid result"})
        EXPECT_THAT(label(key), HasSubstr("'thread' is not defined"));
    EXPECT_EQ(label("Occupancy"), "Occupancy \u2014");
    screenshot("form");
    type_into("new value", "thread = 32");
    wait_for_build();
    EXPECT_THAT(hint("Occupancy"), HasSubstr("32 threads per block, limited by blocks"));

    find<QAbstractButton>("Keep guesses").click();
    wait_for_build();
    EXPECT_THAT(scratch.read("test.spillway.toml"), HasSubstr("grid = [\"ceil_div(n, block_x)\"]"));
    EXPECT_EQ(label("launch.grid result"), "= 64");
    EXPECT_EQ(label("launch.grid guess"), "");
    EXPECT_FALSE(window->isWindowModified());
}

TEST_F(Live, ABrokenExperimentFileIsShownAndFollowedOnDisk) {
    open_text("__global__ void k() {}", "[launch]\nblok = 64\n");
    EXPECT_THAT(label("launch problem"), HasSubstr("Did you mean 'launch.block'?"));
    scratch.write("test.spillway.toml", "[launch]\nblock = 64\n");
    wait_until([this] { return hint("Occupancy").contains("64 threads"); });
    EXPECT_EQ(label("launch problem"), "");
}

TEST_F(Live, ASourceFindsItsProjectAndWritesNothing) {
    scratch.write("build/compile_commands.json",
                  R"([{"directory": ".", "file": "../test.cu", "command": "nvcc -arch=sm_90a -DNAME=f"}])");
    open_text("__global__ void NAME() {}");
    EXPECT_THAT(label("build"), HasSubstr("sm_90a"));
    EXPECT_THAT(listing("PTX"), HasSubstr("_Z1fv"));
    EXPECT_FALSE(is_present(scratch / "test.spillway.toml"));
}

TEST_F(Live, OptionsCanBeTakenFromAProject) {
    scratch.write("inc/h.cuh", "");
    open_text("#include <h.cuh>\n__global__ void NAME() {}");
    answer_with_file(scratch.write(
        "compile_commands.json",
        R"([{"directory": ".", "file": "test.cu", "arguments": ["nvcc", "-arch=sm_90a", "-Iinc", "-DNAME=f"]}])"));
    trigger("Take options from compile_commands.json");
    wait_for_build();
    EXPECT_EQ(scratch.read("test.spillway.toml"), "format = 1\n\n[compile]\nproject = \"compile_commands.json\"\n");
    EXPECT_THAT(label("build"), HasSubstr("sm_90a"));
    EXPECT_THAT(listing("PTX"), HasSubstr("_Z1fv"));
}

}  // namespace
}  // namespace spillway::test
