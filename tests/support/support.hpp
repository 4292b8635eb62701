#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/base/text.hpp"
#include "engine/sweep/sweep.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline constexpr auto none = std::nullopt;

/// The value, or else the test fails with the error's message.
template <class T>
T must(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T>
std::string error_of(const Result<T>& result) {
    return result ? "(no error)" : result.error().message;
}

/// Of a file in tests/cases/.
fs::path case_file(const std::string& name);

/// One pool of real workers for all the tests of a process.
CompilePool& pool();

/// A file of tests/, which the build links beside the programs and a package carries.
fs::path test_file(const std::string& name);
fs::path sample_path(const std::string& name);
fs::path sgemm_path();

/// A folder of files that lasts for one test.
class Scratch {
public:
    fs::path write(const std::string& name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
    [[nodiscard]] std::string read(const std::string& name) const { return must(read_file(*this / name)); }
    fs::path operator/(const std::string& name) const { return folder_.path() / name; }

private:
    TempFolder folder_ = must(TempFolder::create());
};

Job job_of(const std::string& source, const std::string& experiment = {}, const CompileOptions& options = {});
Job job_of_file(const fs::path& path);
Build build_of(const std::string& source, const CompileOptions& options = {});
/// The plan for the job's kernel on a GPU with 100 multiprocessors.
Planning planning_of(const Job& job, std::uint64_t free_bytes = std::uint64_t{16} << 30U);

/// Calls `see` with the results so far, after each change.
SweepObserver watching(std::function<void(const Results&)> see);

std::vector<Status> statuses_of(const Results& results);

/// The places where the results `part` have a value that `whole` lacks or has otherwise. The summary's words are free.
std::vector<std::string> lost_in(const std::string& whole, const std::string& part);

/// The command of the test double, which appends the kind of each request to `log`.
std::vector<std::string> fake_worker(const fs::path& log = "/dev/null");

/// "prepare; launch 0; ": the test double's log without the counting launches.
std::string launches_in(const std::string& log);

/// A kernel whose first argument, MODE, tells the test double what to do. See fake_worker.cpp.
inline constexpr const char* mode_kernel = "__global__ void k(int mode, float* out) { out[threadIdx.x] = mode; }\n";
inline constexpr const char* mode_experiment = "[args]\nmode = 'MODE'\n[work]\nflops = 4e9\n";

/// Has nvcc build tests/cases/binaries/kernels.cu into `output`.
fs::path build_binary(const fs::path& output, const std::vector<std::string>& flags);

}  // namespace spillway::test
