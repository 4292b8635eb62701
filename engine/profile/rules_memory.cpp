#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/profile/rules.hpp"
#include "engine/profile/variables.hpp"

namespace spillway {
namespace {

/// The local loads and stores that have one cause.
struct LocalTraffic {
    int instructions = 0;
    double runs = 0;
    std::map<Location, double> runs_by_line;

    void add(const Location& line, double times) {
        ++instructions;
        runs += times;
        if (line.is_known()) runs_by_line[line] += times;
    }

    [[nodiscard]] Location busiest_line() const {
        const auto most = std::ranges::max_element(runs_by_line, {}, [](const auto& entry) { return entry.second; });
        return most == runs_by_line.end() ? Location{} : most->first;
    }
};

std::string_view base_of(std::string_view address) {
    return trim(before(address, "+"));
}

void check_repeated_loads(const Survey& survey, const FunctionCode& function, Findings& findings) {
    std::map<std::string_view, std::map<std::string_view, Location>> loaded;  // by base, then address: the line
    for (std::size_t i = 0; i < function.statements.size(); ++i) {
        const Statement& statement = function.statements[i];
        const auto name = statement.name();
        const Location& line = function.locations[i];
        if (statement.kind == LineKind::label || name.contains("bar") || name == "fence" || name == "call" ||
            name == "atom" || name == "red")
            loaded.clear();
        const bool is_ordinary_load = statement.opcode.starts_with("ld.global") && statement.guard.empty() &&
                                      !statement.has("cv") && !statement.has("cg");
        if (is_ordinary_load) {
            const auto [first, is_new] = loaded[base_of(statement.address())].emplace(statement.address(), line);
            if (!is_new && survey.heat(line) >= 0.01)
                findings.push_back({FindingKind::repeated_load, line,
                                    fmt("It loads from global memory what {} has already loaded, since a store "
                                        "in between might have changed it.",
                                        describe(first->second)),
                                    "If none can, keep the value in a variable, or mark the pointers __restrict__.",
                                    0.3 * survey.heat(line)});
        }
        for (const auto written : registers_written_by(statement)) loaded.erase(written);
    }
}

/// Follows the addresses of the plan's buffers through the kernel's registers.
class Tables {
public:
    Tables(const Survey& survey, const LaunchPlan& plan) : survey_(survey), plan_(plan) {
        for (const Buffer& buffer : plan.workload.buffers)
            if (!buffer.symbol.empty()) points_into_[buffer.symbol] = &buffer;
        const FunctionCode& kernel = survey.code.functions.front();
        for (int pass = 0; pass < 2; ++pass)  // a block may stand before the one that leads to it
            for (const Statement& statement : kernel.statements) follow(statement);
        for (std::size_t i = 0; i < kernel.statements.size(); ++i) note_use(kernel.statements[i], kernel.locations[i]);
    }

    /// The lines that load from each buffer that suits constant memory.
    [[nodiscard]] std::map<const Buffer*, std::set<Location>> suitable() const {
        constexpr std::uint64_t cache_bytes = 8192;
        auto found = loads_;
        std::erase_if(found, [&](const auto& entry) {
            const Buffer& buffer = *entry.first;
            return unsuitable_.contains(&buffer) || buffer.is_constant || buffer.count < 2 ||
                   buffer.bytes() > cache_bytes;
        });
        return found;
    }

private:
    [[nodiscard]] const Buffer* buffer_in(std::string_view operand) const {
        for (const auto name : names_in(operand))
            if (const auto found = points_into_.find(name); found != points_into_.end()) return found->second;
        return nullptr;
    }

    [[nodiscard]] const Buffer* parameter_at(std::string_view address) const {
        const auto index =
            to_integer<std::size_t>(after(after(base_of(address), survey_.facts.kernel.symbol), "_param_"));
        if (!index || *index >= plan_.call.arguments.size()) return nullptr;
        for (const Address& slot : plan_.call.arguments[*index].addresses)
            if (slot.offset == to_integer<std::size_t>(after(address, "+")).value_or(0))
                return &plan_.workload.buffers.at(slot.buffer);
        return nullptr;
    }

    void follow(const Statement& statement) {
        const auto flows_in = [&](const Buffer* buffer) {
            if (buffer == nullptr) return;
            const Buffer* known = points_into_.try_emplace(statement.operand(0), buffer).first->second;
            if (known != buffer) unsuitable_.insert({known, buffer});
        };
        if (statement.opcode.starts_with("ld.param")) flows_in(parameter_at(statement.address()));
        if (statement.address().empty())
            for (const auto operand : statement.operands | std::views::drop(1)) flows_in(buffer_in(operand));
    }

    /// Constant memory serves one address at a time.
    [[nodiscard]] bool is_read_together(const Statement& load) const {
        if (survey_.counts != nullptr)
            for (const AccessCounts& access : survey_.counts->accesses)
                if (access.ptx_line == load.ptx_line) return 4 * access.addresses <= 5 * access.traffic.requests;
        return survey_.values.front().sameness(load.address()) != Sameness::nowhere;
    }

    void note_use(const Statement& statement, const Location& line) {
        if (statement.address().empty()) return;
        for (const auto operand : statement.operands) {
            const Buffer* buffer = buffer_in(operand);
            if (buffer == nullptr || statement.opcode.starts_with("ld.param")) continue;
            if (!statement.opcode.starts_with("ld.global") || !is_read_together(statement))
                unsuitable_.insert(buffer);
            else if (survey_.heat(line) > 0)
                loads_[buffer].insert(line);
        }
    }

    const Survey& survey_;
    const LaunchPlan& plan_;
    std::map<std::string_view, const Buffer*> points_into_;
    std::map<const Buffer*, std::set<Location>> loads_;
    std::set<const Buffer*> unsuitable_;
};

void check_tables(const Survey& survey, const LaunchPlan& plan, Findings& findings) {
    std::vector<std::string> names;
    std::set<Location> lines;
    std::uint64_t bytes = 0;
    for (const auto& [buffer, loading] : Tables(survey, plan).suitable()) {
        if (bytes + buffer->bytes() + survey.facts.kernel.resources.constant_bytes > 65536) break;
        names.push_back(fmt("'{}'", buffer->name));
        lines.insert(loading.begin(), loading.end());
        bytes += buffer->bytes();
    }
    double heat = 0;
    for (const Location& line : lines) heat += survey.heat(line);
    if (heat < 0.01) return;
    const bool is_one = names.size() == 1;
    findings.push_back({FindingKind::constant_table,
                        std::ranges::max(lines, {}, [&](const Location& line) { return survey.heat(line); }),
                        fmt("{} ({}) {} only read, and the threads of a warp read the same element together.",
                            join(names, ", "), format_bytes(bytes), is_one ? "is" : "are"),
                        fmt("Try {} __constant__ memory.", is_one ? "it in" : "them in"), 0.2 * heat});
}

std::string parameter_name(const KernelFacts& facts, std::size_t index) {
    for (const Signature& signature :
         facts.interface != nullptr ? std::span(facts.interface->kernels) : std::span<const Signature>())
        if (signature.kernel == facts.kernel.signature && index < signature.parameters.size())
            return fmt("the parameter '{}'", signature.parameters[index].name);
    return fmt("parameter {}", index + 1);
}

/// " Here that is 'a', by the index 'i'."; empty if none can be named.
std::string names_of_arrays(const KernelFacts& facts) {
    const auto syntax = syntax_of(facts.source, facts.build, facts.kernel);
    std::vector<std::string> names;
    for (const VariableUse& array : syntax ? local_arrays(*syntax, *facts.sass) : std::vector<VariableUse>())
        names.push_back(fmt("'{}'{}", array.name, array.index.empty() ? "" : fmt(", by the index '{}'", array.index)));
    return names.empty() ? "" : fmt(" Here that is {}.", join(names, "; and "));
}

/// A sentence; empty if no spilled variable can be named.
std::string names_of_spills(const KernelFacts& facts) {
    constexpr std::size_t most_named = 3;
    const auto syntax = facts.pressure != nullptr ? syntax_of(facts.source, facts.build, facts.kernel) : cancelled();
    if (!syntax) return {};
    const auto spilled = spilled_variables(*syntax, *facts.sass, *facts.pressure);
    if (std::ranges::all_of(spilled, &std::string::empty, &VariableUse::name)) return {};
    std::vector<std::string> names;
    for (const VariableUse& use : spilled | std::views::take(most_named))
        names.push_back(
            fmt("{} ({} B)", use.name.empty() ? "values with no name" : "'" + use.name + "'", use.spilled_bytes));
    return fmt(" Inferred from the source lines, the largest spills are of {}.", join(names, ", "));
}

void check_parameter_copies(const KernelFacts& facts, Findings& findings) {
    for (const ParameterCopy& copy : facts.kernel.parameter_copies)
        findings.push_back(
            {FindingKind::parameter_copy,
             {},
             fmt("Every thread copies {} ({}) to its stack frame, since the kernel takes its address or writes to it.",
                 parameter_name(facts, copy.parameter), format_bytes(copy.bytes)),
             "Declare it const __grid_constant__, so that it is read where it is. Copy only the members that the "
             "kernel changes.",
             0.5});
}

}  // namespace

std::string advice_on_spills(const KernelFacts& facts) {
    const EntryPoint& entry = facts.kernel.entry;
    const Cap cap = facts.build.options.cap;
    const bool cap_holds =
        cap && *cap < max_registers &&
        (overrides_attributes(facts.build, facts.kernel) || (!entry.max_registers && !entry.max_threads));
    const std::string_view remedy = facts.kernel.resources.registers >= max_registers ? ""
                                    : cap_holds                                       ? "Raise the cap"
                                    : entry.max_registers                             ? "Raise __maxnreg__"
                                    : entry.max_threads                               ? "Loosen __launch_bounds__"
                                                                                      : "";
    return remedy.empty() ? "Keep fewer values live in the loop: take a smaller tile, or unroll less."
                          : fmt("{}, or keep fewer values live in the loop.", remedy);
}

void check_local_memory(const Survey& survey, Findings& findings) {
    check_parameter_copies(survey.facts, findings);
    LocalTraffic spills;
    LocalTraffic arrays;
    double all_runs = 0;
    for (std::size_t row = 0; row < survey.depths.size(); ++row) {
        const ListingLine& instruction = (*survey.facts.sass)[row];
        const double runs = guessed_runs(survey.depths[row]);
        all_runs += runs;
        const Location& line = instruction.location();
        if (instruction.cause == LocalCause::none || (line.is_known() && survey.heat(line) == 0)) continue;
        if (instruction.cause == LocalCause::spill && survey.depths[row] > 0) spills.add(line, runs);
        if (instruction.cause == LocalCause::array && line.is_known()) arrays.add(line, runs);
    }
    const auto weight = [&](const LocalTraffic& traffic) { return std::min(1.0, 8 * traffic.runs / all_runs); };
    const auto accesses = [](const LocalTraffic& traffic) {
        return count_of(traffic.instructions, "load or store", "loads and stores");
    };
    const int registers = survey.facts.kernel.resources.registers;
    if (spills.instructions > 0)
        findings.push_back({FindingKind::spills, spills.busiest_line(),
                            fmt("Its values do not fit in {} registers: loops hold {} of local memory for spills.{}",
                                registers, accesses(spills), names_of_spills(survey.facts)),
                            advice_on_spills(survey.facts), weight(spills)});
    if (arrays.instructions > 0)
        findings.push_back({FindingKind::local_array, arrays.busiest_line(),
                            fmt("An array that is indexed at run time cannot be kept in registers, and costs {} of "
                                "local memory.{}",
                                accesses(arrays), names_of_arrays(survey.facts)),
                            "Make every index a compile-time constant, as by unrolling the loops over it, or move it "
                            "to shared memory.",
                            weight(arrays)});
}

void check_loads(const Survey& survey, Findings& findings) {
    for (const FunctionCode& function : survey.code.functions) check_repeated_loads(survey, function, findings);
    if (survey.facts.plan != nullptr && !survey.code.functions.empty())
        check_tables(survey, *survey.facts.plan, findings);
}

}  // namespace spillway
