#include "engine/instrument/bounds_copy.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/instrument/address_origins.hpp"
#include "engine/instrument/operation.hpp"
#include "engine/instrument/probes.hpp"
#include "engine/instrument/ptx_edits.hpp"
#include "engine/ptx/declaration.hpp"
#include "engine/ptx/module.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

// Takes an access that is not inside its origin's allocation. If the origin has none, it searches the list of all.
// Gives the address to use: the same if that is found, and otherwise `spare`.
constexpr std::string_view look_up_function = R"ptx(
.global .align 128 .b8 spillway_spare[512];
.func (.reg .b64 result) spillway_look_up(.reg .b64 address, .reg .b64 end, .reg .b64 origin_end, .reg .b64 record, .reg .b64 spare)
{
    .reg .pred p;
    .reg .b64 list, low, high, middle, entry, start, stop, order;
    mov.b64 result, address;
    setp.ne.u64 p, origin_end, 0;
    @p bra stray;
    ld.global.v2.u64 {list, high}, [spillway_bounds];
    mov.b64 low, 0;
search:
    setp.ge.u64 p, low, high;
    @p bra stray;
    add.u64 middle, low, high;
    shr.u64 middle, middle, 1;
    mad.lo.u64 entry, middle, 16, list;
    ld.global.v2.u64 {start, stop}, [entry];
    setp.lt.u64 p, address, start;
    @p mov.b64 high, middle;
    @p bra search;
    setp.ge.u64 p, address, stop;
    @p add.u64 low, middle, 1;
    @p bra search;
    setp.le.u64 p, end, stop;
    @p ret;
stray:
    not.b64 start, address;
    red.global.max.u64 [record], start;
    red.global.max.u64 [record+8], address;
    ld.volatile.global.u64 order, [record+16];
    setp.eq.u64 p, order, 0;
    @p atom.global.add.u64 order, [spillway_bounds+16], 1;
    add.u64 order, order, 1;
    @p atom.global.cas.b64 order, [record+16], 0, order;
    mov.b64 result, spare;
    ret;
}
)ptx";

constexpr const char* bounds_registers =
    "\n.reg .pred %spw_on, %spw_p; .reg .b32 %spw_word; "
    ".reg .b64 %spw_address, %spw_end, %spw_low, %spw_high, %spw_record, %spw_spare;\n";

std::unexpected<Error> has_no_ptx(const Kernel& kernel) {
    return fail(ErrorKind::missing, fmt("The build has no PTX for {}.", kernel.name));
}

std::vector<PtxDeclaration> global_variables(std::string_view ptx) {
    std::vector<PtxDeclaration> variables;
    for (const auto line : split(ptx, '\n')) {
        const std::string head = replace_all(before(before(line, "="), "//"), "\t", " ");
        if (trim(head).starts_with('.') && head.contains(".global ") && !head.contains(".param") &&
            !head.contains("ref "))
            variables.push_back(read_declaration(trim(head)));
    }
    return variables;
}

/// An access, with the instructions that put its size into %spw_end.
struct SizedAccess {
    Access access;
    std::string set_size;
    bool has_fixed_size = true;
};

/// A fragment's rows lie a stride apart.
SizedAccess fragment_extent(const Statement& statement, const Access& access) {
    const auto shape = after(statement.opcode, ".m");
    const int m = leading_integer(shape).value_or(1);
    const int n = leading_integer(after(shape, "n")).value_or(1);
    const int k = leading_integer(after(shape, "k")).value_or(1);
    auto [lines, length] = statement.has("a")   ? std::pair(m, k)
                           : statement.has("b") ? std::pair(k, n)
                                                : std::pair(m, n);
    if (statement.has("col")) std::swap(lines, length);
    const int bits = std::max(access.bytes * 32 * 8 / std::max(lines * length, 1), 1);
    const std::string stride =
        statement.operands.size() > 2 ? std::string(statement.operand(2)) : std::to_string(length);
    return {access,
            fmt("mov.b32 %spw_word, {}; mad.wide.u32 %spw_end, %spw_word, {}, {}; shr.u64 %spw_end, %spw_end, 3; ",
                stride, (lines - 1) * bits, length * bits),
            false};
}

std::string size_in(std::string_view operand) {
    return fmt("mov.b32 %spw_word, {}; cvt.u64.u32 %spw_end, %spw_word; ", operand);
}

class BoundsInstrumenter {
public:
    BoundsInstrumenter(const Build& build, const KernelCode& code) {
        for (const PtxDeclaration& variable : global_variables(build.ptx)) {
            if (variable.bytes() == 0) copy.why_incomplete = fmt("the size of '{}' is not known", variable.name);
            if (!variables_.try_emplace(variable.name, variable_symbols.size()).second) continue;
            variable_symbols.push_back(fmt("generic({})", variable.name));
            copy.layout.variables.push_back({readable_signature(variable.name), variable.bytes()});
        }
        for (const FunctionCode& function : code.functions)
            for (const Statement& statement : function.statements)
                if (statement.name() == "call" && !is_indirect(statement) &&
                    !code.defined.contains(callee_of(statement)))
                    note_foreign_call(std::string(callee_of(statement)));
        knows_all_memory_ = copy.why_incomplete.empty();
    }

    void add(const FunctionCode& function, const AddressOrigins::Names& arguments) {
        const AddressOrigins origins(function, arguments, variables_);
        const DeclaredRegisters registers(function);
        edits.push_back({function.head.substr(function.head.size()), bounds_registers});
        for (const auto& [statement, location] : std::views::zip(function.statements, function.locations)) {
            if (statement.kind != LineKind::instruction) continue;
            if (statement.name() == "setmaxnreg") edits.push_back({statement.text, in_place_of_setmaxnreg});
            const auto sized = access_of(statement, registers);
            const auto address = sized ? statement.address(sized->access.address) : "";
            const auto origin = sized ? origins.of(address) : std::nullopt;
            if (!origin || (*origin == AddressOrigin{} && !knows_all_memory_)) continue;
            const auto [known, is_new] = origins_.try_emplace(*origin, origins_.size());
            if (is_new) copy.layout.origins.push_back(*origin);
            copy.layout.site_origins.push_back(known->second);
            copy.sites.push_back({location, statement.ptx_line,
                                  sized->has_fixed_size ? std::optional(sized->access.bytes) : std::nullopt,
                                  sized->access.stores});
            accesses_.emplace_back(&statement, *sized);
        }
    }

    /// The places in the table are known only once every function has been added.
    void add_probes() {
        for (std::size_t site = 0; site < accesses_.size(); ++site) {
            const auto& [statement, sized] = accesses_[site];
            const auto address = statement->address(sized.access.address);
            edits.push_back({statement->text.substr(0, 0), probe(*statement, sized, site)});
            if (sized.access.lanes > 0) edits.push_back({address, "%spw_address"});
        }
    }

    BoundsCopy copy;
    std::vector<PtxEdit> edits;
    std::vector<std::string> variable_symbols;

private:
    void note_foreign_call(const std::string& callee) {
        if (callee == "vprintf" || callee == "__assertfail" || callee == "free") return;
        copy.why_incomplete = callee == "malloc"
                                  ? "it allocates on the device heap"
                                  : fmt("it calls {}, which is in another file", readable_signature(callee));
    }

    std::optional<SizedAccess> access_of(const Statement& statement, const DeclaredRegisters& registers) {
        if (statement.has("bulk") && !statement.has("tensor") && !statement.has("prefetch") &&
            statement.has("global")) {
            const bool stores = statement.opcode.find(".global") < statement.opcode.find(".shared");
            return SizedAccess{{.space = StateSpace::global, .address = stores ? 0 : 1, .stores = stores, .lanes = 0},
                               size_in(statement.operand(2)),
                               false};
        }
        const Operation operation = operation_of(statement);
        const auto is_bounded_by_hardware = [&] {
            return statement.has("tensor") || statement.has("prefetch") ||
                   std::ranges::contains(std::to_array<std::string_view>(
                                             {"tex", "tld4", "suld", "sust", "sured", "tensormap", "tcgen05"}),
                                         statement.name());
        };
        if (!operation.is_understood && !statement.address().empty() && !statement.has("shared") &&
            !is_bounded_by_hardware())
            copy.why_incomplete = fmt("Spillway does not know what {} accesses", statement.opcode);
        const auto& access = operation.access;
        if (!access || access->space == StateSpace::shared) return std::nullopt;
        if (statement.name() == "wmma") return fragment_extent(statement, *access);
        const std::string_view size = access->source_size;
        if (size.empty()) return SizedAccess{*access, fmt("mov.u64 %spw_end, {}; ", access->bytes)};
        if (!registers.is_predicate(size)) return SizedAccess{*access, size_in(size)};
        const bool is_negated = size.starts_with('!');
        return SizedAccess{*access, fmt("selp.u64 %spw_end, {}, {}, {}; ", is_negated ? access->bytes : 0,
                                        is_negated ? 0 : access->bytes, size.substr(is_negated ? 1 : 0))};
    }

    [[nodiscard]] std::string probe(const Statement& statement, const SizedAccess& sized, std::size_t site) const {
        std::string text =
            probes::take_address(statement.address(sized.access.address), false) + probes::choose(statement.guard);
        if (sized.access.space == StateSpace::generic) {
            text += probes::keep_in_space("global");
            for (const char* window : {"const", "param"})  // these lie inside the global window
                text += fmt(
                    "isspacep.{} %spw_p, %spw_address; not.pred %spw_p, %spw_p; and.pred %spw_on, %spw_on, %spw_p; ",
                    window);
        }
        const BoundsLayout& layout = copy.layout;
        constexpr int spare_for_stores = 256;  // loads keep their zeros
        return text + sized.set_size +
               fmt("setp.ne.and.u64 %spw_on, %spw_end, 0, %spw_on; add.u64 %spw_end, %spw_end, %spw_address; "
                   "ld.global.nc.v2.u64 {{%spw_low, %spw_high}}, [{0}+{1}]; setp.lt.u64 %spw_p, %spw_address, "
                   "%spw_low; "
                   "setp.gt.or.u64 %spw_p, %spw_end, %spw_high, %spw_p; and.pred %spw_on, %spw_on, %spw_p; "
                   "mov.u64 %spw_record, {0}+{2}; mov.u64 %spw_spare, spillway_spare+{3}; cvta.global.u64 %spw_spare, "
                   "%spw_spare; "
                   "@%spw_on call (%spw_address), spillway_look_up, (%spw_address, %spw_end, %spw_high, %spw_record, "
                   "%spw_spare);\n",
                   BoundsLayout::table, 8 * layout.origin_word(layout.site_origins[site]), 8 * layout.site_word(site),
                   sized.access.stores ? spare_for_stores : 0);
    }

    AddressOrigins::Names variables_;
    std::map<AddressOrigin, std::size_t> origins_;
    std::vector<std::pair<const Statement*, SizedAccess>> accesses_;
    bool knows_all_memory_ = true;  // otherwise an address in none of the allocations may still be right
};

}  // namespace

Result<BoundsCopy> instrument_bounds(const Build& build, const Kernel& kernel, int registers) {
    const KernelCode code = read_kernel_code(build, kernel);
    const auto declarations = start_of_declarations(build.ptx);
    if (code.functions.empty() || declarations.data() == nullptr) return has_no_ptx(kernel);
    const PtxModule module = parse_ptx_module(build.ptx);
    AddressOrigins::Names arguments;
    for (const PtxDeclaration& parameter : module.functions.at(kernel.symbol).parameters)
        arguments.emplace(parameter.name, arguments.size());

    BoundsInstrumenter instrumenter(build, code);
    for (const FunctionCode& function : code.functions) instrumenter.add(function, std::exchange(arguments, {}));
    instrumenter.add_probes();
    BoundsCopy& copy = instrumenter.copy;
    std::vector<PtxEdit>& edits = instrumenter.edits;
    replace_bounds(code.functions.front().head, registers, edits);
    edits.push_back({declarations, fmt("\n.visible .global .align 16 .u64 {}[{}];{}", BoundsLayout::table,
                                       copy.layout.words(), look_up_function)});
    copy.ptx = apply_edits(build.ptx, std::move(edits));
    if (const auto& symbols = instrumenter.variable_symbols; !symbols.empty())
        copy.ptx = fmt("{}\n.visible .global .align 8 .u64 {}[{}] = {{{}}};\n", copy.ptx, BoundsLayout::addresses,
                       symbols.size(), join(symbols, ", "));
    return std::move(copy);
}

Result<std::string> keep_few_blocks(const Build& build, const Kernel& kernel, std::uint32_t blocks) {
    const KernelCode code = read_kernel_code(build, kernel);
    if (code.functions.empty()) return has_no_ptx(kernel);
    if (kernel.entry.grid_sync || kernel.entry.cluster_features) return build.ptx;
    const auto may_wait = [](const Statement& statement) {
        const bool is_ordered = statement.has("volatile") || statement.has("acquire") || statement.has("relaxed") ||
                                statement.has("cg") || statement.has("cv");
        return !statement.has("shared") && (statement.name() == "atom" || (statement.name() == "ld" && is_ordered));
    };
    const bool keeps_later = std::ranges::none_of(code.functions, [&](const FunctionCode& function) {
        return std::ranges::any_of(function.statements, may_wait);
    });
    const std::string leave =
        fmt(R"ptx(
{{
    .reg .pred leaves;
    .reg .b32 a, b, c;
    .reg .b64 block, count, wide;
    mov.u32 a, %ctaid.z; mov.u32 b, %nctaid.y; mov.u32 c, %ctaid.y; mad.lo.u32 a, a, b, c;
    mov.u32 c, %nctaid.z; mul.lo.u32 b, b, c;
    mov.u32 c, %ctaid.x; cvt.u64.u32 wide, c;
    mov.u32 c, %nctaid.x; mad.wide.u32 block, a, c, wide; mul.wide.u32 count, b, c;
    setp.ge.u64 leaves, block, {};
    {}
    @leaves exit;
}}
)ptx",
            blocks,
            keeps_later ? "sub.u64 wide, count, 1; setp.ne.and.u64 leaves, block, wide, leaves; "
                          "shr.u64 wide, count, 3; max.u64 wide, wide, 1; rem.u64 wide, block, wide; "
                          "setp.ne.and.u64 leaves, wide, 0, leaves;"
                        : "");
    const std::string_view head = code.functions.front().head;
    return apply_edits(build.ptx, {{head.substr(head.size()), leave}});
}

}  // namespace spillway
