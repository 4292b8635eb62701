#include "engine/sweep/search_compiler.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/ptx_interface.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// A struct can change with a define and keep its name.
bool has_only_numbers(const Signature& signature) {
    return std::ranges::all_of(signature.parameters, [](const Member& parameter) {
        const Type& type = parameter.type;
        return (type.kind == Type::Kind::pointer ? type.element() : type).kind == Type::Kind::scalar;
    });
}

/// The same for builds whose kernel and variables have the same types; none where only a debug compile can tell.
/// NVRTC makes a variable of every constexpr, so most sources have some.
std::optional<std::string> interface_key(const Series& series) {
    const Kernel& kernel = *series.kernel;
    const std::string types = kernel.signature.substr(kernel.name.size());
    // PTX does not say which integers are signed, which matters only where the experiment gives a value.
    const auto needs_exact_variables = [](const auto& setting) { return setting.first.starts_with("variables."); };
    if (types.empty() || series.default_build->kernels.size() != 1 || series.job.experiment.capture() ||
        std::ranges::any_of(series.job.experiment.settings, needs_exact_variables))
        return std::nullopt;
    std::string key = without_template_arguments(kernel.name) + types;
    for (const Variable& variable : read_ptx_interface(series.default_build->ptx).variables) {
        if (variable.type.kind != Type::Kind::scalar) return std::nullopt;
        key += fmt(" {} {} {} {}", variable.symbol, variable.type.name, variable.is_constant, variable.has_initializer);
    }
    return key;
}

}  // namespace

SearchCompiler::SearchCompiler(CompilePool& pool, const SweepRequest& request, OpeningGpu opening)
    : pool_(pool),
      request_(request),
      opening_(std::move(opening)),
      outline_(outline_of(request.job.source, request.job.options.include_folders)),
      compiler_(request.job.options.compiler) {}

Result<Build> SearchCompiler::build(Job job, const std::stop_token& stop) {
    job.options.compiler = compiler_;
    SPILLWAY_LET(made, compile_job(pool_, job, stop));
    Compiler chosen = Compiler::automatic;
    if (!made.succeeded || compiler_.compare_exchange_strong(chosen, made.compiler) || chosen == made.compiler)
        return std::move(made);
    return build(std::move(job), stop);
}

Result<Interface> SearchCompiler::describe(const Series& series, const std::stop_token& stop) {
    const Kernel& kernel = *series.kernel;
    const auto key = interface_key(series);
    if (const std::scoped_lock lock(mutex_); key && interfaces_.contains(*key)) {
        Interface known = interfaces_.at(*key);
        known.kernels[0].kernel = kernel.signature;
        return known;
    }
    SPILLWAY_LET(interface, pool_.describe(series.job.source, *series.default_build, stop));
    if (const std::scoped_lock lock(mutex_);
        key && interface.kernels.size() == 1 && has_only_numbers(interface.kernels[0]))
        interfaces_[*key] = interface;
    return std::move(interface);
}

Result<Series> SearchCompiler::compile(const Configuration& configuration, const std::stop_token& stop) {
    SPILLWAY_LET(job, with_configuration(request_.job, configuration));
    auto made = build(job, stop);
    if (!made && (made.error().kind == ErrorKind::cancelled || made.error().kind == ErrorKind::missing))
        return std::unexpected(made.error());
    Series series{configuration, job,
                  std::make_shared<const Build>(made ? std::move(*made)
                                                     : Build{.diagnostics = {{.message = made.error().message}}})};
    const Build& built = *series.default_build;
    SPILLWAY_TRY(check_defines_hold(series, request_.job.options));
    if (!built.succeeded) return series;
    SPILLWAY_LET(kernel, find_kernel(built, job.kernel));
    series.kernel = kernel;

    const Result<GpuSession>& session = opening_.get();
    if (session) SPILLWAY_TRY(check_runs_on(session->gpu, built));
    const auto interface = session || needs_interface(series) ? describe(series, stop) : cancelled();
    if (stop.stop_requested()) return cancelled();
    if (session && !interface)
        series.planning = Planning{.plan = std::unexpected(interface.error())};
    else
        plan_series(series, request_, outline_, interface ? &*interface : nullptr,
                    session ? std::optional(target_of(*session)) : std::nullopt);
    return series;
}

}  // namespace spillway
