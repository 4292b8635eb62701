#include "engine/experiment/plan.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/device/gpu.hpp"
#include "engine/experiment/arguments.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/experiment/guess.hpp"
#include "engine/experiment/launch_limits.hpp"

namespace spillway {
namespace {

constexpr std::int64_t max_int = std::numeric_limits<int>::max();
constexpr const char* capture_help = "a launch recorded from a program";

int as_int(double value) {
    return static_cast<int>(std::min<double>(value, max_int));
}

/// The weakest names first: the source's constants, whole-number arguments, defines, then [values].
Scope make_scope(const Settings& settings, const Subject& subject) {
    Scope scope = constants_of(subject);
    if (subject.multiprocessors && !scope.has("multiprocessors"))
        scope.define("multiprocessors", std::to_string(*subject.multiprocessors));
    define_settings(scope, settings, subject.build.options.defines);
    return scope;
}

std::optional<Dim3> read_dim3(Form& form, const std::string& key, const std::string& about) {
    form.list(key, about);
    auto sizes = form.numbers(key, about, Scalar::i32);
    if (sizes.empty()) return std::nullopt;
    if (sizes.size() > 3 || std::ranges::min(sizes) < 1) {
        form.reject(key, "This takes one to three sizes, each 1 or more. To round a division up, use ceil_div(a, b).");
        return std::nullopt;
    }
    sizes.resize(3, 1);
    const auto size = [&](int axis) { return static_cast<std::uint32_t>(sizes[axis]); };
    return Dim3{size(0), size(1), size(2)};
}

/// Reads `table`'s block, and makes it the block that expressions see; a bad one spoils those that use it.
/// What is missing is as in `config`.
std::optional<LaunchConfig> read_launch_config(Form& form, const std::string& table, LaunchConfig config,
                                               bool with_grid) {
    const auto block = read_dim3(form, table + ".block", "threads in x, y, z");
    config.block = block.value_or(config.block);
    const bool is_bad = !block && form.has(table + ".block");
    for (const auto& [name, size] :
         {std::pair{"block_x", config.block.x}, {"block_y", config.block.y}, {"block_z", config.block.z}})
        form.scope.define(name, is_bad ? join(form.settings().at(table + ".block").items, ", ") : std::to_string(size));
    if (with_grid) config.grid = read_dim3(form, table + ".grid", "blocks in x, y, z").value_or(config.grid);
    const auto shared = form.whole(table + ".shared", "dynamic shared memory, bytes", 0, max_int);
    if (is_bad || (!shared && form.has(table + ".shared"))) return std::nullopt;
    config.shared_bytes = static_cast<int>(shared.value_or(config.shared_bytes));
    return config;
}

/// The kernel's parameters, once they are seen to match the layout of the code that will run.
const Signature* signature_of(Form& form, const std::string& key, const Subject& subject, const Kernel& kernel) {
    const auto& signatures = subject.interface->kernels;
    const auto found = std::ranges::find(signatures, kernel.signature, &Signature::kernel);
    const auto bytes_of = [](const Member& parameter) { return parameter.type.bytes; };
    if (found != signatures.end() && std::ranges::equal(found->parameters, kernel.entry.parameter_bytes, {}, bytes_of))
        return &*found;
    form.reject(key, fmt("The parameters of {}, as a debug compile describes them, do not match the compiled kernel's. "
                         "Do they depend on __CUDACC_DEBUG__?",
                         kernel.name));
    return nullptr;
}

Dim3 as_dim3(const std::array<int, 3>& sizes) {
    return {static_cast<std::uint32_t>(sizes[0]), static_cast<std::uint32_t>(sizes[1]),
            static_cast<std::uint32_t>(sizes[2])};
}

/// Reads `table`'s cluster, and whether the launch is cooperative. What is missing is as in `config`, or as the kernel
/// demands.
void read_attributes(Form& form, const std::string& table, const EntryPoint& entry, LaunchConfig& config) {
    if (entry.required_cluster) config.cluster = as_dim3(*entry.required_cluster);
    if (const auto cluster = read_dim3(form, table + ".cluster", "blocks per cluster in x, y, z"))
        config.cluster = cluster;
    config.cooperative = form.flag(table + ".cooperative", "all blocks resident at once", entry.grid_sync);
    config.blocks_are_clusters = entry.blocks_are_clusters;
}

/// Only the driver can make these, and to the compiler they may be plain numbers.
void refuse_handles(Form& form, const Kernel& kernel, const Workload& workload) {
    const auto is_guessed_argument = [](const Field& field) { return field.guessed && field.key.starts_with("args."); };
    const auto lacks = [&](auto BufferAccess::* access) {
        return std::ranges::none_of(workload.buffers,
                                    [&](const Buffer& buffer) { return (buffer.access.*access).has_value(); });
    };
    if (!form.status()) return;  // a parameter's type may have said so
    const bool lacks_map = kernel.entry.tensor_maps && lacks(&BufferAccess::tensor_map);
    if (lacks_map || (kernel.entry.textures && lacks(&BufferAccess::texture) &&
                      std::ranges::any_of(form.fields(), is_guessed_argument)))
        form.reject(
            "kernel",
            fmt("{} uses a {}, and no parameter's type says which it is. Capture a launch of the program, or "
                "give that parameter kind = \"{}\" under [args].",
                kernel.name, lacks_map ? "tensor map" : "texture or a surface", lacks_map ? "tensor_map" : "texture"));
}

/// Reads [setup] or [reference]: another kernel of the file, whose parameters are taken from [args] too.
std::optional<Call> read_helper(Form& form, const std::string& table, const std::string& about, const Subject& subject,
                                LaunchPlan& plan) {
    const std::string key = table + ".kernel";
    const auto name = form.text(key, about);
    if (!name) return std::nullopt;
    const auto kernel = find_kernel(subject.build, *name);
    if (!kernel) form.reject(key, kernel.error().message);
    const Signature* signature = kernel ? signature_of(form, key, subject, **kernel) : nullptr;
    if (signature == nullptr) return std::nullopt;
    const Scope outer = form.scope;
    const LaunchConfig& main = plan.call.config;
    const EntryPoint& entry = (*kernel)->entry;
    LaunchConfig config{.grid = main.grid,
                        .block = entry.required_block.transform(as_dim3).value_or(main.block),
                        .cluster = entry.cluster_features ? main.cluster : std::nullopt,
                        .shared_bytes = main.shared_bytes};
    config = read_launch_config(form, table, config, true).value_or(LaunchConfig{});
    read_attributes(form, table, entry, config);
    if (const auto fits = check_launch(subject.build, **kernel, config); !fits) form.reject(key, fits.error().message);
    form.scope = outer;
    return Call{(*kernel)->signature, config, bind_arguments(form, *signature, plan.workload)};
}

/// None of something is no rate at all: an integer kernel does not run at 0 GFLOP/s.
std::optional<double> read_amount(Form& form, const std::string& key, const std::string& about) {
    const auto amount = form.real(key, about);
    if (amount && *amount < 0) form.reject(key, "This cannot be negative.");
    return amount > 0 ? amount : std::nullopt;
}

/// Reads check.keep, which names the arguments whose values a changed source may rely on.
void read_kept_values(Form& form, LaunchPlan& plan) {
    for (Buffer& buffer : plan.workload.buffers)
        buffer.keeps_values |=
            !buffer.captured && (buffer.fill.kind == FillKind::sorted || buffer.fill.kind == FillKind::initial);
    if (!form.has("check.keep")) return;
    for (const std::string& name : form.list("check.keep", "arguments that a second set of data leaves as they are")) {
        std::erase_if(plan.other_arguments, [&](const ArgumentChange& change) { return change.name == name; });
        for (Buffer& buffer : plan.workload.buffers) buffer.keeps_values |= buffer.name == name;
    }
}

/// Reads [args] and [variables].
void read_workload(Form& form, const Subject& subject, LaunchPlan& plan) {
    if (const Signature* signature = signature_of(form, "kernel", subject, subject.kernel))
        plan.call.arguments = bind_arguments(form, *signature, plan.workload);
    refuse_handles(form, subject.kernel, plan.workload);
    bind_variables(form, subject.interface->variables, plan.workload);
}

LaunchPlan read_plan(Form& form, const Subject& subject, LaunchConfig config, const Capture* capture) {
    LaunchPlan plan;
    read_attributes(form, "launch", subject.kernel.entry, config);
    plan.call = {subject.kernel.signature, config};
    if (capture != nullptr)
        bind_capture(form, *capture, fs::absolute(form.resolve(form.text("capture", capture_help).value_or(""))),
                     subject, plan);
    else
        read_workload(form, subject, plan);
    plan.work = {read_amount(form, "work.flops", "FLOP a launch, for GFLOP/s"),
                 read_amount(form, "work.bytes", "bytes per launch, for GB/s"),
                 read_amount(form, "work.items", "items per launch, for items/s")};
    const auto cache = form.choice("timing.cache", "L2 before each launch", cache_names);
    plan.timing.cache = cache.value_or(CacheMode::flushed);
    plan.matches_cache = capture != nullptr && !cache;
    if (const auto samples = form.whole("timing.samples", "launches timed for each point", 1, 10'000))
        plan.timing.samples = static_cast<int>(*samples);
    plan.timing.timeout_seconds =
        form.real("timing.timeout", "seconds a launch; 10").value_or(plan.timing.timeout_seconds);
    if (plan.timing.timeout_seconds <= 0 || plan.timing.timeout_seconds > 3600)
        form.reject("timing.timeout", "This must be above 0 and at most 3,600 seconds.");
    if (capture == nullptr)
        plan.workload.seed =
            form.whole("launch.seed", "of the random fills; 1", 0, std::numeric_limits<std::int64_t>::max())
                .value_or(1);
    plan.tolerance = form.real("check.tolerance", "relative, for floats");
    if (plan.tolerance.value_or(0) < 0) form.reject("check.tolerance", "This cannot be negative.");
    if (capture != nullptr) {
        read_kept_values(form, plan);
        return plan;
    }
    plan.checks_variants = form.flag("check.variants", "variants must agree in their output", true);
    plan.setup = read_helper(form, "setup", "a kernel that fills the inputs", subject, plan);
    plan.reference = read_helper(form, "reference", "a kernel that gives the right output", subject, plan);
    read_kept_values(form, plan);

    for (const Signature& other : subject.interface->kernels) allow_arguments(form, other);
    form.reject_unread("args.");
    form.reject_unread("variables.");
    return plan;
}

Planning plan_with(Settings settings, const Experiment& experiment, const Subject& subject,
                   const Capture* capture = nullptr) {
    Form form(std::move(settings), experiment.path);
    form.scope = make_scope(form.settings(), subject);
    if (capture != nullptr) define_captured_values(form.scope, *capture, subject);
    if (experiment.capture()) form.text("capture", capture_help);
    const bool whole = subject.interface != nullptr;
    // Values come first in the form, but may use the block, so the block is read once on the side.
    Form early = form;
    const LaunchConfig given{.block = experiment.overrides.block.value_or(Dim3{})};
    if (read_launch_config(early, "launch", given, false)) form.scope = early.scope;
    for (const auto& [key, setting] : form.settings()) {
        if (!whole || !key.starts_with("values.")) continue;
        if (!is_identifier(after(key, "."))) form.reject(key, "A value's name is letters, digits and underscores.");
        const auto value = form.scope.evaluate(after(key, "."));
        if (value && *value == static_cast<double>(static_cast<std::int64_t>(std::clamp(*value, -1e18, 1e18))))
            form.numbers(key, "a number or an expression", Scalar::i64);
        else
            form.real(key, "a number or an expression");
    }
    auto config = read_launch_config(form, "launch", given, whole);
    const auto padding = form.whole("launch.padding", "shared memory padding, bytes", 0, max_int);
    if (config)
        config->shared_bytes = as_int(
            static_cast<double>(padding.value_or(0) + config->shared_bytes + experiment.overrides.padding_bytes));
    LaunchPlan plan = whole ? read_plan(form, subject, config.value_or(LaunchConfig{}), capture) : LaunchPlan{};
    if (capture != nullptr) plan.capture = summary_of(*capture, *experiment.capture());
    return {form.fields(), config, form.status().transform([&] { return std::move(plan); })};
}

Planning plan_from_capture(const Experiment& experiment, const Subject& subject) {
    auto capture = read_capture(*experiment.capture());
    if (const auto same = capture ? check_same_parameters(*capture, subject) : Result<>(); !same)
        capture = std::unexpected(same.error());
    if (!capture) {
        Form form(experiment.settings, experiment.path);
        form.text("capture", capture_help);
        form.reject("capture", capture.error().message);
        return {form.fields(), std::nullopt, std::unexpected(capture.error())};
    }
    Settings settings = experiment.settings;
    if (experiment.overrides.block) settings.erase("launch.block");
    add_captured_settings(settings, *capture, subject, experiment.overrides.block);
    return plan_with(std::move(settings), experiment, subject, &*capture);
}

/// Each buffer may be there three times: in use, as it was before the launch, and as the reference left it.
bool fits(const Planning& planning, std::optional<std::uint64_t> free_bytes) {
    if (!planning.plan || !free_bytes) return true;
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : planning.plan->workload.buffers) bytes += buffer.bytes();
    return bytes <= *free_bytes / 4;
}

}  // namespace

void define_settings(Scope& scope, const Settings& settings, const std::vector<Define>& defines) {
    const auto define_table = [&](std::string_view prefix) {
        for (const auto& [key, setting] : settings) {
            const std::string name(after(key, prefix));
            if (key.starts_with(prefix) && is_identifier(name) && setting.items.size() == 1 && setting.items[0] != name)
                scope.define(name, setting.items[0]);
        }
    };
    define_table("variables.");
    define_table("args.");
    for (const Define& define : defines) scope.define(define.name, define.value);
    define_table("values.");
}

const Signature* Subject::signature() const {
    if (interface == nullptr) return nullptr;
    const auto found = std::ranges::find(interface->kernels, kernel.signature, &Signature::kernel);
    return found == interface->kernels.end() ? nullptr : &*found;
}

Planning plan_launch(const Experiment& experiment, const Subject& subject) {
    if (experiment.capture()) return plan_from_capture(experiment, subject);
    constexpr int max_halvings = 16;
    for (int halvings = 0;; ++halvings) {
        Settings settings = experiment.settings;
        if (experiment.overrides.block) settings.erase("launch.block");
        const bool guessed_sizes =
            add_guesses(settings, subject, make_scope(settings, subject), experiment.overrides.block, halvings);
        Planning planning = plan_with(std::move(settings), experiment, subject);
        if (!guessed_sizes || halvings == max_halvings || fits(planning, subject.free_memory_bytes)) return planning;
    }
}

std::vector<std::string> guesses_in(const std::vector<Field>& fields) {
    std::vector<std::string> guesses;
    for (const Field& field : fields)
        if (field.guessed) guesses.push_back(fmt("{} = {}", field.key, field.text));
    return guesses;
}

int threads_in(const Dim3& block) {
    return as_int(block.volume());
}

BlockDemand demand_of(const Resources& resources, const LaunchConfig& config) {
    return {threads_in(config.block), resources.registers,
            as_int(static_cast<double>(resources.shared_bytes) + config.shared_bytes), resources.barriers.value_or(1)};
}

std::optional<Occupancy> occupancy_of(const Arch& arch, const Resources& resources, const LaunchConfig& config) {
    if (resources.is_lower_bound) return std::nullopt;
    if (!check_block(config.block)) return Occupancy{.limiters = {Limiter::warps}};
    return occupancy_of(arch.capability, demand_of(resources, config));
}

}  // namespace spillway
