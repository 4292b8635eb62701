#include "engine/compile/call_graph.hpp"

#include <algorithm>
#include <array>

#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

class CallTracer {
public:
    CallTracer(Kernel& kernel, const CallGraph& graph) : kernel_(kernel), graph_(graph) {}

    /// Two functions that are called one after the other use the same stack, so frames add up only along a chain.
    int depth_of(const Function& function) {
        const auto [known, is_new] = depths_.try_emplace(function.symbol);
        if (!is_new) {
            kernel_.stack.recurses |= !known->second;
            return known->second.value_or(0);
        }
        kernel_.stack.allocates |= function.allocates;
        if (function.frame && function.symbol != kernel_.symbol)
            kernel_.resources.callees.push_back(
                {without_parameters(readable_signature(function.symbol)), function.symbol, *function.frame});
        int deepest = 0;
        for (const std::string& symbol : function.calls) {
            if (const auto callee = graph_.find(symbol); callee != graph_.end())
                deepest = std::max(deepest, depth_of(callee->second));
            else
                note_unknown(symbol);
        }
        return *(known->second = function.frame.value_or(Frame{}).stack_bytes + deepest);
    }

private:
    void note_unknown(const std::string& symbol) {
        constexpr auto of_the_driver = std::to_array<std::string_view>({"vprintf", "malloc", "free", "__assertfail"});
        StackUse& stack = kernel_.stack;
        if (symbol.starts_with('%'))
            stack.calls_indirectly = true;
        else if (!std::ranges::contains(of_the_driver, symbol) && !std::ranges::contains(stack.undefined, symbol))
            stack.undefined.push_back(symbol);
    }

    Kernel& kernel_;
    const CallGraph& graph_;
    std::map<std::string, std::optional<int>> depths_;  // none while it is being followed
};

}  // namespace

void trace_calls(Kernel& kernel, const CallGraph& graph) {
    StackUse& stack = kernel.stack = {};
    kernel.resources.callees.clear();
    const int bytes = CallTracer(kernel, graph).depth_of(graph.at(kernel.symbol));
    kernel.resources.callee_stack_bytes = bytes - kernel.resources.frame.stack_bytes;
    kernel.resources.unbounded_stack = stack.recurses || stack.allocates;
    if (!kernel.resources.unbounded_stack && !stack.calls_indirectly && stack.undefined.empty()) stack.bytes = bytes;
}

}  // namespace spillway
