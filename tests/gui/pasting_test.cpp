#include <QAbstractButton>
#include <QClipboard>
#include <QLineEdit>
#include <QListWidget>

#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Pasting : public WindowTest {
protected:
    void accept_remedy(const QString& name) const {
        wait_until([&] { return find<QAbstractButton>(name).isVisible(); });
        screenshot("remedy " + name);
        find<QAbstractButton>(name).click();
    }
};

TEST_F(Pasting, AWholePostLeadsToItsRegisterCount) {
    start();
    const std::string post = R"(Hi all,

Why is shared memory slow? I can't see what is wrong with this kernel (it merges two runs):

[codebox]global void merge(key_type* keys, int n)
{
    shared key_type run[RUN];
    run[threadIdx.x] = keys[blockIdx.x * RUN + threadIdx.x];
    __syncthreads();
    ...
    keys[rank_of(run, keys[n], n)] = run[n];
}[/codebox]

ptxas info : Used 11 registers, 3104+16 bytes smem

Thanks!
)";
    QApplication::clipboard()->setText(gui::qs(post));
    trigger("New from the clipboard");
    accept_remedy("Keep only the code");
    EXPECT_THAT(source(), AllOf(testing::StartsWith("__global__ void merge("), HasSubstr("__shared__ key_type"),
                                Not(HasSubstr("Thanks"))));
    accept_remedy("Add stubs");
    wait_until([this] { return bench().live.shown().kernel != nullptr; });
    wait_for_build();
    const int registers = bench().live.shown().kernel->resources.registers;
    EXPECT_GT(registers, 4);
    EXPECT_THAT(label("Registers"), HasSubstr(std::to_string(registers)));
    EXPECT_THAT(find<QListWidget>("problems").item(find<QListWidget>("problems").count() - 1)->text().toStdString(),
                HasSubstr("Stubs stand in for RUN, rank_of, key_type. All figures leave out the real code"));
    screenshot("stubs");
    for (int step = 0; step < 3; ++step) editor().undo();
    EXPECT_EQ(source(), post);
}

TEST_F(Pasting, AMissingHeadersFolderIsPickedAndShownAmongTheCompileOptions) {
    start();
    scratch.write("third/lib/scale.h", "#define SCALE 2\n");
    ASSERT_TRUE(window->open(
        scratch.write("src/k.cu", "#include <lib/scale.h>\n__global__ void k(int* p) { *p *= SCALE; }\n")));
    wait_until([this] { return find<QAbstractButton>("Choose the header's folder\u2026").isVisible(); });
    answer_with_file(scratch / "third/lib");
    accept_remedy("Choose the header's folder\u2026");
    wait_until([this] { return bench().live.shown().kernel != nullptr; });
    trigger("Show Compile");
    wait_for_widgets();
    EXPECT_EQ(find<QLineEdit>("compile.include").text(), "../third");
}

}  // namespace
}  // namespace spillway::test
