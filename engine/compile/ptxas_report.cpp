#include "engine/compile/ptxas_report.hpp"

#include <utility>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// The 8 in "..., 8 bytes spill stores, ..." for " bytes spill stores".
std::optional<int> figure(std::string_view line, std::string_view unit) {
    if (!line.contains(unit)) return std::nullopt;
    const auto head = before(line, unit);
    return to_integer(head.substr(head.find_last_not_of("-0123456789") + 1));
}

std::optional<Frame> read_frame(std::string_view line) {
    const auto stack = figure(line, " bytes stack frame");
    const auto stores = figure(line, " bytes spill stores");
    const auto loads = figure(line, " bytes spill loads");
    if (stack < 0 || !stores || !loads) return std::nullopt;
    const auto if_usable = [](int bytes) { return bytes < 0 ? std::nullopt : std::optional(bytes); };
    return Frame{*stack, if_usable(*stores), if_usable(*loads)};
}

}  // namespace

PtxasReport parse_ptxas_report(std::string_view log) {
    PtxasReport report;
    std::string function;  // whose frame is on the next line
    for (const auto line : split(log, '\n')) {
        KernelReport* kernel = report.kernels.empty() ? nullptr : &report.kernels.back();
        if (const auto frame = function.empty() ? std::nullopt : read_frame(line)) {
            report.frames.emplace(function, *frame);
            if (kernel != nullptr) kernel->frames.emplace(function, *frame);
        }
        function.clear();
        if (!line.starts_with("ptxas info")) continue;
        const auto text = trim(after(line, ":"));
        if (text.starts_with("Compiling entry function '")) {
            report.kernels.push_back({.symbol = std::string(before(after(text, "'"), "'"))});
        } else if (text.starts_with("Function properties for ")) {
            function = after(text, "Function properties for ");
        } else if (text.starts_with("Used ") && kernel != nullptr) {
            kernel->registers = figure(text, " registers");
            kernel->barriers = figure(text, " barriers");
            kernel->shared_bytes = figure(text, " bytes smem").value_or(0);
        }
    }
    return report;
}

std::vector<LinkedKernel> parse_nvlink_report(std::string_view log) {
    std::vector<LinkedKernel> kernels;
    std::string symbol;
    for (const auto line : split(log, '\n')) {
        if (line.contains("Function properties for '")) symbol = before(after(line, "'"), "'");
        const auto registers = figure(line, " registers");
        const auto shared = figure(line, " bytes smem");
        if (!symbol.empty() && registers && shared)
            kernels.push_back(
                {std::exchange(symbol, {}), *registers, *shared, figure(line, " stack"), figure(line, " barriers")});
    }
    return kernels;
}

}  // namespace spillway
