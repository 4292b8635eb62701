#include "engine/syntax/python_source.hpp"

#include <rapidcheck/gtest.h>

#include "engine/compile/compile_commands.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/job/input.hpp"
#include "engine/job/inspection.hpp"
#include "engine/optimize/patch.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

constexpr const char* cupy_script = R"py(import cupy as cp  # it's __global__ void no() {}
TILE = 8
name = "extern"
kernel = cp.RawKernel(f"""
extern "C" __global__ void scale(float* p) {{
    if (*p < 0) printf("negative\\n");
    p[threadIdx.x] *= {TILE};
}}
""", "scale", options=("--use_fast_math",))
)py";

TEST(PythonSource, StringsAreCompiledOnTheirOwnLinesWithTheScriptsOptions) {
    const Scratch scratch;
    const Input input = must(read_input(scratch.write("k.py", cupy_script)));
    const Job job = must(make_job(input.source, input.experiment, {}, ""));
    EXPECT_EQ(line_of(job.source.text, 7), "p[threadIdx.x] *= 8;");
    EXPECT_THAT(job.source.text, AllOf(HasSubstr(R"(printf("negative\n"))"), Not(HasSubstr("void no"))));
    EXPECT_THAT(job.options.flags, testing::IsSupersetOf({"--ftz=true", "--use_fast_math"}));
    const Inspection seen = must(inspect_kernel(pool(), job, {}));
    EXPECT_EQ(seen.kernel->name, "scale");
    EXPECT_EQ(seen.kernel->location.line(), 5);
}

TEST(PythonSource, EditsGoBackIntoTheStringAsPythonMustSpellThem) {
    const std::string compiled = compiled_text("k.py", cupy_script);
    const std::string edited = replace_all(compiled, "if (*p < 0) printf(\"negative\\n\");", "{ printf(\"a\\n\"); }");
    const std::string script = must(stored_text("k.py", cupy_script, edited));
    EXPECT_EQ(line_of(script, 6), R"({{ printf("a\\n"); }})");
    EXPECT_EQ(compiled_text("k.py", script), edited);
    EXPECT_THAT(error_of(stored_text("k.py", cupy_script, replace_all(compiled, "*= 8", "*= 9"))),
                HasSubstr("fills in"));
    EXPECT_THAT(error_of(stored_text("k.py", cupy_script, "int a;" + compiled)), HasSubstr("one Python string"));

    const Scratch scratch;
    const fs::path path = scratch.write("k.py", replace_all(cupy_script, "\n", "\r\n"));
    const std::size_t at = compiled.find("p) {");
    const auto files = must(file_changes({{{path, at, at, "__restrict__ "}}, {{path, compiled}}}));
    EXPECT_EQ(files.at(0).after, replace_all(files.at(0).before, "float* p", "float* __restrict__ p"));
}

TEST(PythonSource, JoinedStringsAndPercentFieldsAreReadAsPythonWould) {
    const std::string compiled = compiled_text("k.py", R"py(mod = SourceModule(
    "#define A 1\n"
    "__global__ void k(int* p) {\n"
    "  *p = *p %% %(N)d; }" % {"N": 3})
)py");
    EXPECT_EQ(line_of(compiled, 2), "#define A 1");
    EXPECT_EQ(line_of(compiled, 4), "*p = *p % N; }");
    EXPECT_EQ(python_build_of(compiled).compiler, PythonCompiler::pycuda);
    EXPECT_FALSE(has_cuda_strings("'''Write a __global__ function.'''\n@triton.jit\ndef k(): pass\n"));
}

TEST(PythonSource, LinesStayThoseOfTheScriptAfterABackslashAndADocstringIsNoSource) {
    const std::string compiled = compiled_text("k.py", R"py("""__global__ void example() {}"""
N = 7
s = """\
#define A(x) \
    x
__global__ void k(int* p) { *p = A(%d) + %s; }
""" % (N, 2)
)py");
    EXPECT_EQ(line_of(compiled, 4), "#define A(x)     x");
    EXPECT_EQ(line_of(compiled, 6), "__global__ void k(int* p) { *p = A(7) + 2; }");
    EXPECT_THAT(compiled, Not(HasSubstr("example")));
}

RC_GTEST_PROP(PythonSource, AnyInsertionReadsBackAsItWasWritten, ()) {
    const std::string opening = *rc::gen::element<std::string>("'''", "r\"\"\"", "f'''");
    const auto inserted = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a{}%\\\n\"' #")));
    const std::string script =
        fmt("s = {}__global__ void k() {{{{ b; }}}} {}\n", opening, opening.substr(opening.size() - 3));
    const std::string edited = replace_all(compiled_text("k.py", script), "b;", "c" + inserted + "c;");
    if (const auto stored = stored_text("k.py", script, edited)) RC_ASSERT(compiled_text("k.py", *stored) == edited);
}

TEST(PythonSource, TorchIsFoundInTheEnvironmentBesideTheSourceAndLaterEditsCompileAlone) {
    const Scratch scratch;
    const std::string torch = ".venv/lib/python3.12/site-packages/torch/include/";
    scratch.write(".venv/pyvenv.cfg", "");
    scratch.write(torch + "ATen/ATen.h", "");
    scratch.write(torch + "torch/extension.h", "#include <vector>\nnamespace torch { struct Tensor { float* p; }; }\n");
    Job job = job_of_file(scratch.write("src/op.cu", R"(#include <torch/extension.h>
template <class T> __global__ void twice(T* p) { p[threadIdx.x] *= __CUDA_NO_HALF_OPERATORS__ + 1; }
void run(torch::Tensor t) { twice<<<1, 32>>>(t.p); }
)"));
    ASSERT_TRUE(torch_headers_in(job.options));
    std::vector<Inspection> seen;
    const auto note = [&](const Inspection& now) { seen.push_back(now); };
    must(inspect(pool(), job, {}, std::nullopt, {}, note));
    const Inspection first = seen.back();
    EXPECT_TRUE(first.has_quick_build);
    EXPECT_FALSE(first.block_is_guessed);

    seen.clear();
    job.source.text = replace_all(job.source.text, "+ 1", "+ 2");
    must(inspect(pool(), job, first, std::nullopt, {}, note));
    EXPECT_TRUE(seen.front().is_quick_build);
    EXPECT_EQ(seen.front().kernel->location.line(), 2);
    EXPECT_FALSE(seen.back().is_quick_build);
    EXPECT_EQ(seen.front().kernel->resources, seen.back().kernel->resources);
}

TEST(PythonSource, ANinjaFileIsADatabaseAndNoneOfItsCommandsRuns) {
    if (!find_on_path("ninja")) GTEST_SKIP() << "There is no ninja.";
    const Scratch scratch;
    const fs::path source = scratch.write("k.cu", "");
    const fs::path ninja = scratch.write("build.ninja", R"(rule cuda_compile
  command = nvcc --generate-dependencies-with-compile --dependency-output $out.d -DN=3 -arch=sm_80 -c $in -o $out
rule again
  command = touch ran
  generator = 1
build build.ninja: again k.cu
build k.o: cuda_compile k.cu
)");
    EXPECT_EQ(role_of(ninja), InputRole::compile_commands);
    const ProjectOptions project = must(read_compile_commands(ninja, source));
    EXPECT_THAT(project.options.defines, Contains(Define{"N", "3"}));
    EXPECT_EQ(project.difference, "");
    EXPECT_FALSE(is_present(scratch / "ran"));
}

}  // namespace
}  // namespace spillway::test
