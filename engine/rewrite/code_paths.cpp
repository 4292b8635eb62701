#include "engine/rewrite/code_paths.hpp"

#include "engine/base/text.hpp"
#include "engine/rewrite/size_text.hpp"
#include "engine/rewrite/wrapper.hpp"

namespace spillway {

namespace {

std::string literal_of(Scalar scalar, long double value) {
    if (scalar == Scalar::boolean) return value == 0 ? "false" : "true";
    if (!is_floating(scalar))
        return fmt("{:.0f}{}", value, value > highest(Scalar::i32) && lowest(scalar) == 0 ? "u" : "");
    std::string text =
        scalar == Scalar::f32 ? fmt("{}", static_cast<float>(value)) : fmt("{}", static_cast<double>(value));
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return scalar == Scalar::f32 ? text + "f" : text;
}

void add_constant(CodePath& path, const ObservedScalar& scalar, std::size_t launch, SyntaxNode parameter) {
    std::string value = literal_of(scalar.scalar, scalar.values[launch]);
    const bool is_member = scalar.name != name_of(parameter).text();
    // It may be an enumeration.
    if (const SyntaxNode type = parameter[SyntaxPart::type];
        !is_member && (type.is(Syntax::type_identifier) || type.is(Syntax::qualified_identifier)))
        value = fmt("{}({})", type.text(), value);
    path.tests.push_back(fmt("{} == {}", scalar.name, value));
    if (is_member)
        path.assumptions.push_back(path.tests.back());
    else
        path.arguments[scalar.name] = value;
}

void add_alignment(CodePath& path, const std::vector<SyntaxNode>& parameters) {
    constexpr int widest_load_bytes = 16;
    for (const SyntaxNode parameter : parameters)
        if (const std::string type = pointer_type_of(parameter); !type.empty()) {
            const std::string name(name_of(parameter).text());
            path.tests.push_back(fmt("(size_t){} % {} == 0", name, widest_load_bytes));
            path.arguments[name] = fmt("({})__builtin_assume_aligned({}, {})", type, name, widest_load_bytes);
        }
}

/// Tests the axes that the kernel reads, of `size` or of `index`. `x` is what stands for the size's x.
void add_sizes(CodePath& path, const KernelSyntax& kernel, const std::string& size, const std::string& index,
               const std::string& x, const Dim3& sizes) {
    SizeText known{"1", "1", "1"};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool is_index_read = axes_read(kernel, index).at(axis);
        if (axis > 0 && !is_index_read && !axes_read(kernel, size).at(axis)) continue;
        known.at(axis) = std::to_string(axes_of(sizes).at(axis));
        path.tests.push_back(fmt("{} == {}", axis == 0 ? x : fmt("{}.{}", size, "xyz"[axis]), known.at(axis)));
        if (is_index_read && (axis > 0 || x.ends_with(".x")))
            path.assumptions.push_back(fmt("{}.{} < {}", index, "xyz"[axis], known.at(axis)));
    }
    path.arguments[size] = dim3_text(known);
}

void add_coarsened_range(CodePath& path, std::uint32_t blocks, std::uint32_t coarsening) {
    // The last block is where a test such as i < n can fail. Without it, the compiler drops that test. But it takes the
    // general path, which must not hold up a short grid.
    constexpr std::uint32_t many_blocks = 2000;
    const std::uint32_t before_last = (blocks - 1) / coarsening;
    if (before_last >= many_blocks) {
        path.tests.push_back(fmt("blockIdx.x < {}", before_last));
        path.last_block = (before_last * coarsening) - 1;
    } else if (blocks % coarsening == 0) {
        path.last_block = blocks - 1;
    }
}

CodePath fast_path_for(std::size_t launch, const PatchDraft& draft, const KernelSyntax& kernel,
                       const ObservedLaunches& observed) {
    const FastPath& fast = draft.fast_path;
    const std::vector parameters = parameters_of(kernel.definition);
    LaunchConfig config = observed.recorded[launch];
    if (draft.reshape) draft.reshape(config);
    CodePath path;
    for (const std::size_t i : fast.constants)
        add_constant(path, observed.scalars[i], launch, parameters[observed.scalars[i].parameter]);
    for (const std::size_t i : fast.narrowed)
        if (const std::string& name = observed.scalars[i].name; !path.arguments.contains(name)) {
            path.tests.push_back(fmt("(unsigned long long){} <= 0x7fffffff", name));
            path.arguments[name] = fmt("{} & 0x7fffffff", name);
        }
    if (fast.has_constant_block || draft.has_consecutive_threads)
        add_sizes(path, kernel, "blockDim", "threadIdx", "blockDim.x", config.block);
    if (draft.has_consecutive_threads) path.block_x = config.block.x;
    if (fast.has_constant_grid)
        add_sizes(path, kernel, "gridDim", "blockIdx", draft.coarsening > 1 ? block_count_name(kernel) : "gridDim.x",
                  config.grid);
    if (fast.has_constant_grid && draft.coarsening > 1) add_coarsened_range(path, config.grid.x, draft.coarsening);
    if (fast.has_aligned_pointers) add_alignment(path, parameters);
    return path;
}

}  // namespace

std::vector<CodePath> code_paths(const PatchDraft& draft, const KernelSyntax& kernel,
                                 const ObservedLaunches& observed) {
    std::vector<CodePath> paths;
    for (std::size_t launch = 0; launch < observed.recorded.size(); ++launch)
        if (CodePath path = fast_path_for(launch, draft, kernel, observed);
            !path.tests.empty() && !std::ranges::contains(paths, path))
            paths.push_back(std::move(path));
    paths.emplace_back();
    return paths;
}

std::string with_other_x(const KernelSyntax& kernel, const std::string& variable, const std::string& x) {
    const std::array read = axes_read(kernel, variable);
    return dim3_text({x, read[1] ? variable + ".y" : "1", read[2] ? variable + ".z" : "1"});
}

std::string pointer_type_of(SyntaxNode parameter) {
    const SyntaxNode declarator = parameter[SyntaxPart::declarator];
    if (!declarator.is(Syntax::pointer_declarator) || name_of(parameter).parent() != declarator ||
        parameter.has_word("volatile"))
        return {};
    return fmt("{}*", trim(parameter.text().substr(0, declarator.begin() - parameter.begin())));
}

}  // namespace spillway
