#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "engine/compile/build.hpp"
#include "engine/experiment/expression.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/job/configuration.hpp"

namespace spillway {

class CompilePool;

/// A file, and all that the user has chosen for it.
struct Job {
    Source source;
    Experiment experiment;
    CompileOptions options;
    std::string kernel;  // empty for the only one
};

/// Puts the experiment's [compile] and `kernel` under what was `chosen` for this run.
[[nodiscard]] Result<Job> make_job(Source source, Experiment experiment, const CompileOptions& chosen,
                                   const std::string& kernel);

/// The job of one point: its variant's settings go over the file's, and the rest of the configuration over those.
[[nodiscard]] Result<Job> with_configuration(Job job, const Configuration& configuration);

/// The names that have a value before anything is compiled: the source's constants, scalar arguments, defines, [values]
/// and the block's sizes.
[[nodiscard]] Scope scope_of(const Job& job);

/// None where only a guess could tell.
[[nodiscard]] std::optional<Dim3> block_of(const Job& job);

/// Whether a define's value has block_x, block_y or block_z in it, so that each block is another build.
[[nodiscard]] bool defines_see_block(const Job& job);

/// With the cap that its flags set, or with none.
[[nodiscard]] Job as_built(Job job);

/// Compiles the job's file, instantiating its kernel if that is a template with arguments.
[[nodiscard]] Result<Build> compile_job(CompilePool& pool, const Job& job, const std::stop_token& stop = {},
                                        const std::function<void(const Build&)>& on_first_failure = {});

/// Compiles jobs whose figures are to be compared. The two compilers' figures differ, so if one needs nvcc they all get
/// it, and say so in their options.
[[nodiscard]] std::vector<Result<Build>> compile_with_one_compiler(CompilePool& pool, std::span<Job> jobs,
                                                                   const std::stop_token& stop);

/// Whether the two ask for the same code, but for the choice of compiler and where headers are found.
[[nodiscard]] bool compile_alike(const CompileOptions& a, const CompileOptions& b);

/// The same source, compiled and launched alike.
[[nodiscard]] bool run_alike(const Job& a, const Job& b);

}  // namespace spillway
