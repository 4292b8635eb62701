#include "engine/profile/variables.hpp"

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/syntax/line_variables.hpp"

namespace spillway {

namespace {

constexpr int register_bytes = 4;
constexpr int unknown_array_bytes = 128;  // for ranking only

VariableUse& use_of(std::vector<VariableUse>& uses, const KernelSyntax& kernel, SyntaxNode name) {
    const VariableUse wanted{std::string(name.text()), name ? kernel.location_of(name) : Location{}};
    const auto found = std::ranges::find_if(
        uses, [&](const VariableUse& use) { return use.name == wanted.name && use.location == wanted.location; });
    if (found != uses.end()) return *found;
    VariableUse& added = uses.emplace_back(wanted);
    if (!name) return added;
    added.lines = {added.location};
    for (const SyntaxNode use : uses_of(name))
        if (kernel.location_of(use) != added.lines.back()) added.lines.push_back(kernel.location_of(use));
    return added;
}

SyntaxNode variable_of_row(const LineVariables& lines, const ListingLine& line) {
    const auto mnemonic = mnemonic_of(line.text);
    const SyntaxNode assigned =
        lines.assigned_at(line.locations(), line.local == LocalAccess::none && mnemonic.starts_with("LD"));
    return assigned || mnemonic != "LDS" ? assigned : lines.shared_array_at(line.locations());
}

/// Each word of the frame counts for the variable that is first spilled to it.
void add_spills(std::vector<VariableUse>& uses, const KernelSyntax& kernel, const LineVariables& lines,
                const Listing& sass, const Pressure& pressure) {
    std::set<std::string_view> slots;
    for (std::size_t row = 0; row < sass.size(); ++row) {
        const ListingLine& line = sass[row];
        if (line.cause != LocalCause::spill || line.local != LocalAccess::store ||
            !slots.insert(before(after(line.text, "["), "]")).second)
            continue;
        const auto rows = charged_rows(sass, pressure, row, pressure[row].read);
        const int words = opcode_of(line.text).contains(".128") ? 4 : opcode_of(line.text).contains(".64") ? 2 : 1;
        use_of(uses, kernel, rows.empty() ? SyntaxNode() : variable_of_row(lines, sass[rows.begin()->second]))
            .spilled_bytes += words * register_bytes;
    }
}

/// Gives the declared name of each live register's variable, which is null where it has none.
std::map<std::size_t, SyntaxNode> owners_at(const LineVariables& lines, const Listing& sass, const Pressure& pressure,
                                            std::size_t row) {
    const RegisterSet& live = pressure.at(row).live;
    const auto rows = charged_rows(sass, pressure, row, live);
    std::map<std::size_t, SyntaxNode> owners;
    for (std::size_t number = 0; number < live.size(); ++number)
        if (live[number])
            owners[number] = rows.contains(number) ? variable_of_row(lines, sass[rows.at(number)]) : SyntaxNode();
    // What a variable's lines compute beyond its own size are temporaries and addresses.
    std::vector<std::pair<SyntaxNode, std::optional<std::int64_t>>> room;
    for (SyntaxNode& owner : owners | std::views::values) {
        auto left = std::ranges::find(room, owner, [](const auto& entry) { return entry.first; });
        if (left == room.end()) left = room.insert(room.end(), {owner, lines.most_registers_of(owner)});
        if (left->second && --*left->second < 0) owner = {};
    }
    return owners;
}

std::vector<std::size_t> peaks_of_parts(const Pressure& pressure) {
    constexpr std::size_t most_parts = 120;
    const std::size_t length = (pressure.size() + most_parts - 1) / most_parts;
    std::vector<std::size_t> rows;
    for (const auto part : pressure | std::views::chunk(std::max<std::size_t>(length, 1)))
        if (const auto peak = std::ranges::max_element(part, {}, &RegisterUse::count); peak->count() > 0)
            rows.push_back(peak - pressure.begin());
    return rows;
}

}  // namespace

VariablesAlong variables_along(const KernelSyntax& kernel, const Listing& sass, const Pressure& pressure) {
    constexpr std::size_t most_named = 6;
    const LineVariables lines(kernel);
    VariablesAlong along{peaks_of_parts(pressure)};
    const std::vector<int> zeros(along.rows.size());
    VariablesAlong::Band others{"other variables", {}, zeros};
    VariablesAlong::Band unnamed{"no name", {}, zeros};
    std::vector<SyntaxNode> names;
    for (std::size_t part = 0; part < along.rows.size(); ++part)
        for (const SyntaxNode name : owners_at(lines, sass, pressure, along.rows[part]) | std::views::values) {
            const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
            if (name && place == names.size()) {
                names.push_back(name);
                along.bands.emplace_back(std::string(name.text()), kernel.location_of(name), zeros);
            }
            ++(name ? along.bands[place] : unnamed).registers[part];
        }
    std::ranges::stable_sort(along.bands, std::greater(),
                             [](const VariablesAlong::Band& band) { return std::ranges::max(band.registers); });
    for (; along.bands.size() > most_named; along.bands.pop_back())
        std::ranges::transform(others.registers, along.bands.back().registers, others.registers.begin(), std::plus());
    for (const VariablesAlong::Band& rest : {others, unnamed})
        if (rest.registers != zeros) along.bands.push_back(rest);
    return along;
}

std::vector<VariableUse> spilled_variables(const KernelSyntax& kernel, const Listing& sass, const Pressure& pressure) {
    std::vector<VariableUse> uses;
    add_spills(uses, kernel, LineVariables(kernel), sass, pressure);
    std::ranges::stable_sort(uses, std::greater(), &VariableUse::spilled_bytes);
    return uses;
}

Result<KernelSyntax> syntax_of(const Source& source, const Build& build, const Kernel& kernel) {
    return read_kernel_syntax(source, build.options.include_folders, unqualified_name(kernel.name), kernel.location);
}

std::vector<VariableUse> local_arrays(const KernelSyntax& kernel, const Listing& sass) {
    const LineVariables lines(kernel);
    std::vector<VariableUse> uses;
    std::set<Origin> seen;
    for (const ListingLine& line : sass) {
        if (line.cause != LocalCause::array || !seen.insert(line.origin).second) continue;
        const std::vector elements = lines.indexed_at(line.locations());
        if (elements.empty() ||
            std::ranges::count(elements, elements[0].array, &IndexedElement::array) != std::ssize(elements))
            continue;
        VariableUse& use = use_of(uses, kernel, elements[0].array);
        use.array_bytes = lines.bytes_of(elements[0].array);
        // In a loop that was unrolled, the counter is a constant, and the address a fixed place in the frame.
        const bool has_index_register = !line.text.contains("[R1+") && !line.text.contains("[R1]");
        if (use.index.empty() && has_index_register && elements.size() == 1) use.index = elements[0].index;
    }
    return uses;
}

std::vector<VariableUse> variables_at(const KernelSyntax& kernel, const Listing& sass, const Pressure& pressure,
                                      std::size_t row) {
    const LineVariables lines(kernel);
    std::vector uses = local_arrays(kernel, sass);
    for (const auto& [number, name] : owners_at(lines, sass, pressure, row))
        use_of(uses, kernel, name).registers.set(number);
    add_spills(uses, kernel, lines, sass, pressure);
    std::ranges::stable_sort(uses, std::greater(), [](const VariableUse& use) {
        return std::pair(!use.name.empty(), (register_bytes * static_cast<std::int64_t>(use.registers.count())) +
                                                use.local_bytes().value_or(use.spilled_bytes + unknown_array_bytes));
    });
    return uses;
}

}  // namespace spillway
