#include "engine/listing/control.hpp"

#include <algorithm>
#include <bit>

#include "engine/base/text.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

std::size_t reuse_marks(std::string_view text) {
    std::size_t count = 0;
    for (; text.contains(".reuse"); text = after(text, ".reuse")) ++count;
    return count;
}

/// Whether it names that very register: R1 is neither in R12 nor in UR1.
bool names_register(std::string_view operands, std::string_view name) {
    for (auto at = operands.find(name); at != std::string_view::npos; at = operands.find(name, at + 1)) {
        const std::size_t end = at + name.size();
        if ((at == 0 || !is_identifier_char(operands[at - 1])) &&
            (end == operands.size() || !is_identifier_char(operands[end])))
            return true;
    }
    return false;
}

/// The first instruction that reads the load's result too early, within its straight run of code.
std::optional<std::size_t> early_consumer(const Listing& sass, std::size_t load) {
    constexpr std::size_t reach = 256;
    const auto destination = [](std::string_view text) { return trim(before(after(text, opcode_of(text)), ",")); };
    const std::string_view result = destination(sass[load].text);
    const auto scoreboard = sass[load].control->write_scoreboard;
    if (!scoreboard || !result.starts_with('R') || result == "RZ") return std::nullopt;
    // Loads of one kind can finish in order, and then a wait for a later one serves too.
    ScoreboardSet serving = ScoreboardSet().set(*scoreboard);
    for (std::size_t row = load + 1; row < std::min(sass.size(), load + reach); ++row) {
        const ListingLine& line = sass[row];
        const auto mnemonic = mnemonic_of(line.text);
        if (!line.control || (awaited_scoreboards(line) & serving).any()) break;
        if (!is_predicated(line.text) && names_register(after(line.text, ","), result)) return row;
        if (destination(line.text) == result || is_jump(line.text)) break;
        if (mnemonic == mnemonic_of(sass[load].text)) serving |= scoreboards_set_by(line);
    }
    return std::nullopt;
}

}  // namespace

Control decode_control(std::uint64_t upper_half) {
    const auto field = [&](unsigned first_bit, unsigned width) {
        return static_cast<std::uint8_t>((upper_half >> (first_bit - 64)) & ((1U << width) - 1));
    };
    const auto scoreboard = [&](unsigned first_bit) {
        return field(first_bit, 3) < scoreboard_count ? std::optional(field(first_bit, 3)) : std::nullopt;
    };
    return {.stall_cycles = field(105, 4),
            .yields = field(109, 1) == 0,
            .write_scoreboard = scoreboard(110),
            .read_scoreboard = scoreboard(113),
            .reuse = field(122, 4),
            .waits = field(116, 6)};
}

void add_controls(Listing& sass, std::span<const std::string_view> sections, const Arch& arch) {
    if (arch.capability < 75) return;
    std::size_t begun = 0;
    bool fits = true;
    for (ListingLine& line : sass) {
        if (!line.address) continue;
        if (line.address == 0) ++begun;
        fits = fits && begun > 0 && begun <= sections.size() && *line.address + 16UL <= sections[begun - 1].size();
        if (!fits) break;
        line.control = decode_control(read_at<std::uint64_t>(sections[begun - 1], *line.address + 8UL));
        if (mnemonic_of(line.text) == "DEPBAR")
            line.control->reuse = 0;  // it has no operands, and sm_103 has another use for the bits
    }
    if (fits && !first_control_conflict(sass)) return;
    for (ListingLine& line : sass) line.control.reset();
}

bool has_controls(const Listing& sass) {
    return std::ranges::any_of(sass, [](const ListingLine& line) { return line.control.has_value(); });
}

std::optional<std::size_t> first_control_conflict(const Listing& sass) {
    for (std::size_t row = 0; row < sass.size(); ++row) {
        const ListingLine& line = sass[row];
        if (!line.control) continue;
        if (std::cmp_not_equal(std::popcount(line.control->reuse), reuse_marks(line.text))) return row;
        const auto mnemonic = mnemonic_of(line.text);
        const bool loads = mnemonic == "LDG" || mnemonic == "LDS" || mnemonic == "LDL" || mnemonic == "LD";
        if (const auto early = loads && !is_predicated(line.text) ? early_consumer(sass, row) : std::nullopt)
            return early;
    }
    return std::nullopt;
}

ScoreboardSet awaited_scoreboards(const ListingLine& line) {
    if (!line.control) return {};
    ScoreboardSet awaited = line.control->waits;
    if (mnemonic_of(line.text) != "DEPBAR") return awaited;
    auto named = split(before(after(line.text, "{"), "}"), ',');  // "DEPBAR.LE SB0, 0x1, {3,2}"
    named.push_back(after(line.text, " SB"));
    for (const auto text : named)
        if (const auto number = leading_integer(text); number && *number < scoreboard_count) awaited.set(*number);
    return awaited;
}

ScoreboardSet scoreboards_set_by(const ListingLine& line) {
    ScoreboardSet set;
    if (line.control && line.control->write_scoreboard) set.set(*line.control->write_scoreboard);
    if (line.control && line.control->read_scoreboard) set.set(*line.control->read_scoreboard);
    return set;
}

std::string to_string(const ScoreboardSet& scoreboards) {
    std::vector<std::string> numbers;
    for (int number = 0; number < scoreboard_count; ++number)
        if (scoreboards[number]) numbers.push_back(std::to_string(number));
    return join(numbers, ",");
}

std::string describe(const Control& control) {
    std::string text;
    if (control.waits.any())
        text += fmt("Waits on scoreboard{} {}. ", control.waits.count() > 1 ? "s" : "", to_string(control.waits));
    if (const auto number = control.write_scoreboard)
        text += fmt("Sets scoreboard {} until its result is written. ", *number);
    if (const auto number = control.read_scoreboard)
        text += fmt("Sets scoreboard {} until its operands are read. ", *number);
    if (control.reuse != 0)
        text += fmt("Keeps {} in the reuse cache. ", count_of(std::popcount(control.reuse), "operand", "operands"));
    return text + fmt("The warp then stalls for {}{}.", count_of(control.stall_cycles, "cycle", "cycles"),
                      control.yields ? ", and yields to other warps" : "");
}

}  // namespace spillway
