#include "tests/support/support.hpp"

#include <cstdlib>

#include "engine/job/launching.hpp"
#include "engine/results/json.hpp"
#include "engine/source/text_file.hpp"

namespace spillway::test {
namespace {

/// No test uses the user's cache. Under CTest most share one, and otherwise each process has an empty one.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): no test could run without a temporary folder
const TempFolder own_cache = [] {
    TempFolder folder = must(TempFolder::create());
    setenv("SPILLWAY_CACHE", environment_variable("SPILLWAY_TEST_CACHE").value_or(folder.path()).c_str(), 1);
    return folder;
}();

}  // namespace

CompilePool& pool() {
    static CompilePool only(must(find_toolchain()));
    return only;
}

fs::path test_file(const std::string& name) {
    return program_folder().parent_path() / "share/spillway/tests" / name;
}

fs::path case_file(const std::string& name) {
    return fs::canonical(test_file("cases/" + name));
}

fs::path sample_path(const std::string& name) {
    return program_folder().parent_path() / "share/spillway/samples" / name / (name + ".cu");
}

fs::path sgemm_path() {
    return sample_path("sgemm");
}

fs::path Scratch::write(const std::string& name, std::string_view bytes) const {
    const fs::path path = *this / name;
    fs::create_directories(path.parent_path());
    must(write_file(path, bytes));
    return path;
}

Job job_of(const std::string& source, const std::string& experiment, const CompileOptions& options) {
    return must(make_job({"/nowhere/test.cu", source},
                         must(parse_experiment(experiment, "/nowhere/test.spillway.toml")), options, ""));
}

Job job_of_file(const fs::path& path) {
    const fs::path beside = experiment_path(path);
    return must(make_job({path, must(read_text_file(path)).text},
                         is_file(beside) ? must(read_experiment(beside)) : Experiment{beside}, {}, ""));
}

Build build_of(const std::string& source, const CompileOptions& options) {
    return must(compile_job(pool(), job_of(source, "", options)));
}

Planning planning_of(const Job& job, std::uint64_t free_bytes) {
    const Build build = must(compile_job(pool(), job));
    if (!build.succeeded) throw std::runtime_error(first_error(build));
    return must(plan_job(pool(), job, build, *must(find_kernel(build, job.kernel)),
                         Target{{.multiprocessors = 100}, free_bytes}, {}));
}

SweepObserver watching(std::function<void(const Results&)> see) {
    return [see = std::move(see), so_far = Results{}](const ResultsChange& change) mutable {
        apply_change(so_far, change);
        if (see) see(so_far);
    };
}

std::vector<Status> statuses_of(const Results& results) {
    if (results.points.empty()) throw std::runtime_error("The results have no points.");
    std::vector<Status> statuses;
    statuses.reserve(results.points.size());
    for (const Point& point : results.points) statuses.push_back(point.status);
    return statuses;
}

std::vector<std::string> lost_in(const std::string& whole, const std::string& part) {
    std::vector<std::string> paths;
    for (const Json& change : Json::diff(Json::parse(part), Json::parse(whole)))
        if (change.at("op") != "add" && change.at("path") != "/summary") paths.push_back(change.at("path"));
    return paths;
}

std::vector<std::string> fake_worker(const fs::path& log) {
    return {program_folder() / "fake-worker", log};
}

std::string launches_in(const std::string& log) {
    std::string text;
    for (const auto line : split(log, '\n'))
        if (!line.empty() && !line.starts_with("count")) text += fmt("{}; ", line);
    return text;
}

fs::path build_binary(const fs::path& output, const std::vector<std::string>& flags) {
    const Toolchain& tools = pool().toolchain();
    Command command{{tools.nvcc, case_file("binaries/kernels.cu"), "-o", output}};
    if (!tools.host_compiler.empty()) command.arguments.push_back("-ccbin=" + tools.host_compiler.string());
    command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
    fs::create_directories(output.parent_path());
    if (const Finished built = must(run(command, Seconds(120))); built.status != 0)
        throw std::runtime_error(built.output);
    return output;
}

}  // namespace spillway::test
