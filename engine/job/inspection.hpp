#pragma once

#include "engine/job/header_hashes.hpp"
#include "engine/job/launching.hpp"
#include "engine/listing/listing.hpp"
#include "engine/listing/pressure.hpp"
#include "engine/listing/sass.hpp"

namespace spillway {

/// All that is known of one kernel of one build without launching it.
struct Inspection {
    Job job;
    std::shared_ptr<const Build> build;
    std::vector<Header> headers;
    HeaderHashes header_hashes;         // as they were when this was made, which a reused build may be older than
    std::vector<KernelText> templates;  // that nothing instantiates
    std::map<std::string, std::string> template_parameters;  // of each kernel template, by its name
    const Kernel* kernel = nullptr;                          // in `build`; null if that failed or has none
    std::optional<LaunchConfig> config;
    std::optional<Occupancy> occupancy;
    std::shared_ptr<const Listing> ptx;

    // These come later:
    std::shared_ptr<const Listing> sass;
    std::string sass_problem;
    std::shared_ptr<const Interface> interface;
    std::optional<std::vector<Field>> fields;
    std::shared_ptr<const LaunchPlan> plan;  // null also if a field is wrong
    std::string interface_problem;
    std::vector<Diagnostic> guard_notes;
    std::shared_ptr<const Pressure> pressure;  // of `sass`
    bool block_is_guessed = true;
    /// The kernel can be compiled without the rest of its file, and gives the same code that way. See quick_build.hpp.
    bool has_quick_build = false;
    bool is_quick_build = false;   // this is that, and the whole file's build is still to come
    std::string pressure_problem;  // why there will be no `pressure`

    /// The job, naming the kernel and the compiler that it came to.
    [[nodiscard]] Job exact_job() const;
};

/// Hands over what it knows as it learns it: first resources and PTX, then the launch's fields, then SASS, and last its
/// live registers. Whatever `known` has for the same source, options and kernel is not made again. If the job's kernel
/// is not in the build, the first one is taken.
[[nodiscard]] Result<> inspect(CompilePool& pool, const Job& job, const Inspection& known,
                               const std::optional<Target>& target, const std::stop_token& stop,
                               const std::function<void(const Inspection&)>& publish,
                               WithPressure with_pressure = WithPressure::yes);

/// The resources, occupancy and PTX of the job's kernel. Fails if it does not compile, or is not there.
[[nodiscard]] Result<Inspection> inspect_kernel(CompilePool& pool, const Job& job, const std::stop_token& stop);

}  // namespace spillway
