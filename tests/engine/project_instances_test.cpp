#include "engine/project/project_instances.hpp"

#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(ProjectInstances, ComeFromTheSourcesOfTheNearestDatabaseWithTheirOptions) {
    const Scratch scratch;
    scratch.write("include/k.cuh", "namespace lab { template <int N> __global__ void k(int* p) { *p = N; } }\n");
    std::vector<std::string> entries;
    for (const auto& [name, size] : {std::pair{"own", "1"}, {"a", "2"}, {"b", "2"}, {"broken", "none"}}) {
        scratch.write(fmt("src/{}.cu", name), "#include <k.cuh>\ntemplate __global__ void lab::k<SIZE>(int*);\n");
        entries.push_back(
            fmt(R"({{"directory": "..", "file": "src/{0}.cu", "command": "nvcc -Iinclude -DSIZE={1} -c src/{0}.cu"}})",
                name, size));
    }
    scratch.write("build/compile_commands.json", "[" + join(entries, ",") + "]");
    Job job = job_of_file(scratch / "src/own.cu");
    job.options.include_folders = {scratch / "include"};
    ProjectInstances found;
    find_project_instances(pool(), job, "lab::k", {}, [&](const ProjectInstances& so_far) { found = so_far; });
    EXPECT_THAT(found.names, ElementsAre("lab::k<2>"));
    EXPECT_EQ(describe(found), "1 instance in 3 sources that include k.cuh; 1 did not compile.");
}

}  // namespace
}  // namespace spillway::test
