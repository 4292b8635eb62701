#include "engine/job/arch_guards.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/expression.hpp"
#include "engine/source/tokens.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// Gathers the targets for which some test of the architecture comes out otherwise than for the build's.
class GuardReader {
public:
    GuardReader(const Job& job, const Arch& own, const std::vector<int>& capabilities)
        : own_(own), capabilities_(capabilities) {
        for (const Constant& constant : outline_of(job.source, job.options.include_folders).constants)
            scope_.define(constant.name, constant.expression);
        for (const Define& macro : job.options.defines) scope_.define(macro.name, macro.value);
    }

    void read(std::string_view text) {
        for (auto at = text.find("__CUDA_ARCH"); at != std::string_view::npos; at = text.find("__CUDA_ARCH", at + 1)) {
            const auto tokens = tokenize(before(text.substr(at), "\n"));
            const auto name = tokens.front().text;
            if (const auto feature = leading_integer(after(name, "FEAT_SM"))) add({*feature, "a"});
            if (name.contains("SPECIFIC")) add_specific(tokens, name.contains("FAMILY") ? "f" : "a");
            if (name == "__CUDA_ARCH__") add_compared(tokens);
        }
    }

    void add(const Arch& arch) {
        const bool exists = std::ranges::contains(capabilities_, arch.capability) &&
                            (arch.suffix.empty() || arch.capability >= (arch.suffix == "a" ? 90 : 100));
        if (exists && arch != own_ && !std::ranges::contains(targets, arch)) targets.push_back(arch);
    }

    std::vector<Arch> targets;

private:
    /// The capability in "NAME >= 800".
    [[nodiscard]] std::optional<int> operand_of(Tokens tokens) const {
        while (tokens.size() > 1 && tokens[1].text == ")") tokens = tokens.subspan(1);
        if (tokens.size() < 3 || tokens[1].text.find_first_of("<>=!") != 0) return std::nullopt;
        const double value = scope_.evaluate(tokens[2].text).value_or(0);
        return value >= 100 && value < 10'000 ? std::optional(static_cast<int>(value) / 10) : std::nullopt;
    }

    void add_specific(Tokens tokens, const std::string& suffix) {
        add({operand_of(tokens).value_or(std::max(own_.capability, suffix == "a" ? 90 : 100)), suffix});
    }

    void add_compared(Tokens tokens) {
        const auto bound = operand_of(tokens);
        if (!bound) return;
        const auto relation =
            std::ranges::find_if(tokens.subspan(1), [](const Token& token) { return token.text != ")"; })->text;
        const auto side_of = [&](int capability) {
            if (relation == "==" || relation == "!=") return capability == *bound;
            return relation == ">=" || relation == "<" ? capability >= *bound : capability > *bound;
        };
        auto others = capabilities_;
        std::erase_if(others, [&](int capability) { return side_of(capability) == side_of(own_.capability); });
        if (!others.empty())
            add({std::ranges::min(others, {}, [&](int each) { return std::abs(each - own_.capability); })});
    }

    const Arch& own_;
    const std::vector<int>& capabilities_;
    Scope scope_;
};

std::vector<Arch> targets_to_try(CompilePool& pool, const Job& job, const Build& build, const std::stop_token& stop) {
    constexpr std::size_t most = 3;
    const Arch& own = build.options.arch;
    std::vector<fs::path> folders = job.options.include_folders;
    folders.insert(folders.end(), job.options.system_folders.begin(), job.options.system_folders.end());
    std::string text = job.source.text;
    for (const Header& header : local_headers(job.source, folders))
        text += "\n" + header_text(job.source, header.path).value_or("");
    if (!text.contains("__CUDA_ARCH")) return {};

    const auto capabilities = pool.versions(stop).value_or(ToolVersions{}).capabilities;
    GuardReader reader(job, own, capabilities);
    reader.read(text);
    // Code is more often guarded for later architectures than for earlier ones.
    std::ranges::stable_sort(reader.targets, {}, [&](const Arch& arch) {
        return std::tuple(arch.capability < own.capability, std::abs(arch.capability - own.capability),
                          !arch.suffix.empty());
    });
    reader.targets.resize(std::min(reader.targets.size(), most));
    return reader.targets;
}

}  // namespace

std::vector<Diagnostic> explain_empty_kernels(CompilePool& pool, const Job& job, const Build& build,
                                              std::vector<const Kernel*> kernels, const std::stop_token& stop) {
    std::erase_if(kernels, [](const Kernel* kernel) { return !kernel->is_empty; });
    std::vector<Diagnostic> notes;
    for (const Arch& target : kernels.empty() ? std::vector<Arch>() : targets_to_try(pool, job, build, stop)) {
        CompileOptions options = build.options;
        options.arch = target;
        options.cap.reset();
        options.link_commands.clear();
        const Build other = pool.compile(job.source, options, stop).value_or(Build{});
        std::erase_if(kernels, [&](const Kernel* kernel) {
            const auto twin = std::ranges::find(other.kernels, kernel->signature, &Kernel::signature);
            if (twin == other.kernels.end() || twin->is_empty) return false;
            notes.push_back({Severity::warning,
                             kernel->location.file(job.source.path),
                             std::max(kernel->location.line(), 1),
                             {},
                             fmt("An architecture guard leaves {} empty for {}. It has code for {}.", kernel->name,
                                 build.options.arch.name(), target.name())});
            return true;
        });
        if (kernels.empty()) break;
    }
    return notes;
}

}  // namespace spillway
