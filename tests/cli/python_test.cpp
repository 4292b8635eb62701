#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Scripts : public Cli {
protected:
    /// KERNEL stands for a kernel whose local array has N floats.
    int check(const std::string& script, const std::string& define = "UNUSED=1") {
        scratch.write(
            "k.py",
            replace_all(
                script, "KERNEL",
                "extern \"C\" __global__ void k(float* p, int i) {{ volatile float a[N]; a[i] = 1; *p = a[i / 2]; }}"));
        return spillway({"check", "k.py", "--max-local=100", "-D", define});
    }
};

TEST_F(Scripts, PassOnlyIfSpillwayCompilesWhatTheyDo) {
    const std::string guarded = "'''#ifndef N\n#define N 1\n#endif\nKERNEL'''";
    const std::string filled =
        "RawKernel(f'''#if {M} > 1\n#define N 200\n#else\n#define N 1\n#endif\nKERNEL''', 'k')\n";
    for (const std::string& script : std::vector<std::string>{
             "M = 1\nM *= 200\n" + filled, "M = 1\nfor M in (2, 3): " + filled, "M = 1\ndef f(\n M\n): " + filled,
             "M = 1\nL, M = 2, 3\n" + filled, "M = 1\nif True: M = 2\n" + filled,
             "RawKernel(prefix + " + guarded + ", 'k')",
             "s = " + guarded + "\ns = s.replace('1', '200')\nRawKernel(s, 'k')",
             "RawKernel(" + guarded + ", 'k', options=flags())", "RawKernel(" + guarded + ", 'k', (f'-DN={n}',))",
             "RawKernel(" + guarded + ", 'k', **more)",
             "s = " + guarded + "\nRawKernel(s, 'k')\nRawKernel(s, 'k', ('-DN=200',))", "build(" + guarded + ")",
             "RawKernel(" + guarded + ", 'k', ('-dlto',))",
             "RawKernel('''#define N 1\n__global__ void a() {}''', 'a')\nRawKernel(" +
                 replace_all(guarded, "N 1", "N 200") + ", 'k')"}) {
        EXPECT_EQ(check(script), 1) << script;
        EXPECT_THAT(output, HasSubstr("not judged")) << script;
    }
    EXPECT_EQ(check("M = 1\nprint(M, M == 2, g(M=M))\n" + filled), 0) << output;
    EXPECT_EQ(check(filled, "M=1"), 0) << output;
    EXPECT_EQ(check("FLAGS = ('-DN=200',)\nRawKernel(" + guarded + ", 'k', options=FLAGS)"), 1);
    EXPECT_THAT(output, HasSubstr("800"));
}

}  // namespace
}  // namespace spillway::test
