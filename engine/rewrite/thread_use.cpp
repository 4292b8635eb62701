#include "engine/rewrite/thread_use.hpp"

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

namespace {

constexpr auto built_in_variables = std::to_array<std::string_view>({"threadIdx", "blockIdx", "blockDim", "gridDim"});

std::vector<SyntaxNode> own_macros_with(const KernelSyntax& kernel, std::string_view word) {
    std::vector macros = kernel.macros;
    std::erase_if(macros, [&](SyntaxNode macro) {
        return !kernel.own_words.contains(macro[SyntaxPart::name].text()) || !words_in(macro.text()).contains(word);
    });
    return macros;
}

/// The operands of a chain of one operator.
void add_operands(SyntaxNode node, std::string_view operation, std::vector<SyntaxNode>& operands) {
    node = without_casts(node);
    if (!node.is(Syntax::binary_expression) || node[SyntaxPart::operation].text() != operation)
        return operands.push_back(node);
    add_operands(node[SyntaxPart::left], operation, operands);
    add_operands(node[SyntaxPart::right], operation, operands);
}

bool is_product_of(SyntaxNode node, const std::string& a, const std::string& b) {
    std::vector<SyntaxNode> factors;
    add_operands(node, "*", factors);
    return factors.size() == 2 && std::ranges::contains(factors, a, &SyntaxNode::text) &&
           std::ranges::contains(factors, b, &SyntaxNode::text);
}

/// Whether the value goes nowhere but into the loop's header, perhaps by way of local variables.
bool feeds_only(SyntaxNode use, SyntaxNode loop) {
    if (loop.contains(use)) return !loop[SyntaxPart::body].contains(use);
    const SyntaxNode variable = name_of(use.enclosing(Syntax::init_declarator));
    const SyntaxNode counter = loop[SyntaxPart::update][SyntaxPart::left];
    return variable && variable.begin() < use.begin() &&
           std::ranges::all_of(
               uses_of(variable),
               [&](SyntaxNode next) {
                   return (variable == declaration_of(counter) && loop.contains(next)) ||
                          (next.begin() > use.begin() && feeds_only(next, loop));
               });
}

bool steps_by_grid(SyntaxNode loop) {
    const SyntaxNode update = loop[SyntaxPart::update];
    const SyntaxNode step = update[SyntaxPart::right];
    return update[SyntaxPart::operation].text() == "+=" &&
           (step.has_word("gridDim") || initializer_of(declaration_of(step)).has_word("gridDim"));
}

bool is_grid_stride(SyntaxNode function) {
    std::vector loops = function.all(Syntax::for_statement);
    std::erase_if(loops, std::not_fn(steps_by_grid));
    const auto feeds_loop = [&](SyntaxNode use) {
        return use.parent().text().ends_with(".x") && feeds_only(use, loops[0]);
    };
    return loops.size() == 1 && function.has_word("blockIdx") &&
           std::ranges::all_of(function.mentions("gridDim"), feeds_loop) &&
           std::ranges::all_of(function.mentions("blockIdx"), feeds_loop);
}

}  // namespace

std::array<bool, 3> axes_read(const KernelSyntax& kernel, std::string_view variable) {
    std::string code(kernel.body().text());
    for (const SyntaxNode macro : own_macros_with(kernel, variable))
        code += fmt("\n{}", macro[SyntaxPart::value].text());
    const std::vector tokens = tokenize(code);
    std::array<bool, 3> read{};
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].text != variable) continue;
        const bool has_member = i + 2 < tokens.size() && tokens[i + 1].text == ".";
        const std::size_t axis = has_member ? std::string_view("xyz").find(tokens[i + 2].text) : read.size();
        if (axis >= read.size()) return {true, true, true};
        read.at(axis) = true;
    }
    return read;
}

bool threads_cooperate(const KernelSyntax& kernel) {
    return kernel.uses(
               {"__shared__", "__syncthreads", "this_thread_block", "__barrier", "__pipeline", "TempStorage"}) ||
           blocks_cooperate(kernel) ||
           kernel.uses({"__shfl", "__syncwarp", "__ballot", "__any", "__all", "__activemask", "__match", "__reduce_",
                        "warpSize", "coalesced_threads", "tiled_partition", "wmma", "asm", "__asm", "volatile",
                        "Warp"}) ||
           kernel.own_words.contains("cub") || kernel.callee_words.contains("cub");
}

bool blocks_cooperate(const KernelSyntax& kernel) {
    const auto reads_block_index = [](SyntaxNode function) {
        return function.text().contains("ctaid") || function.text().contains("%smid");
    };
    return kernel.uses({"__threadfence", "this_grid", "grid_group", "this_cluster", "group_index", "atomic_ref",
                        "cudaGridDependency", "cudaTrigger"}) ||
           parameter_list_of(kernel.definition).has_word("volatile") ||
           std::ranges::any_of(kernel.functions(), reads_block_index);
}

bool uses_only_global_index(const KernelSyntax& kernel, std::size_t axis) {
    const auto part = [&](std::string_view variable) { return fmt("{}.{}", variable, "xyz"[axis]); };
    std::map<std::string_view, int> unexplained;
    for (const std::string_view variable : built_in_variables) {
        if (kernel.callee_words.contains(variable) || !own_macros_with(kernel, variable).empty()) return false;
        for (const SyntaxNode use : kernel.body().mentions(variable))
            unexplained[variable] +=
                !use.parent().is(Syntax::field_expression) || use.parent().text() == part(variable);
    }
    const bool has_index = unexplained["threadIdx"] > 0;
    SyntaxNode last_sum;
    for (const SyntaxNode node : kernel.body().all(Syntax::binary_expression)) {
        if (is_product_of(node, part("gridDim"), part("blockDim"))) --unexplained["gridDim"], --unexplained["blockDim"];
        std::vector<SyntaxNode> terms;
        add_operands(node, "+", terms);
        if (last_sum.contains(node) || !std::ranges::contains(terms, part("threadIdx"), &SyntaxNode::text) ||
            std::ranges::none_of(
                terms, [&](SyntaxNode term) { return is_product_of(term, part("blockIdx"), part("blockDim")); }))
            continue;
        last_sum = node;
        for (const char* variable : {"threadIdx", "blockIdx", "blockDim"}) --unexplained[variable];
    }
    return has_index && std::ranges::all_of(unexplained | std::views::values, [](int count) { return count == 0; });
}

bool has_only_grid_stride_loop(const KernelSyntax& kernel) {
    if (kernel.callee_words.contains("gridDim") || kernel.callee_words.contains("blockIdx")) return false;
    const std::vector macros = own_macros_with(kernel, "gridDim");
    if (macros != own_macros_with(kernel, "blockIdx") || macros.size() > 1) return false;
    if (macros.empty()) return is_grid_stride(kernel.definition);
    // A macro that is the loop's header, as in Caffe and PyTorch.
    const SyntaxTree loop({}, fmt("void f() {{ {}\n; }}", macros[0][SyntaxPart::value].text()));
    return !kernel.body().has_word("gridDim") && !kernel.body().has_word("blockIdx") &&
           kernel.body().mentions(macros[0][SyntaxPart::name].text()).size() == 1 && is_grid_stride(loop.root());
}

}  // namespace spillway
