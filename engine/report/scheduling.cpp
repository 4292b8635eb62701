#include "engine/report/scheduling.hpp"

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/report/cells.hpp"
#include "engine/report/table_json.hpp"

namespace spillway {
namespace {

std::string scoreboard_text(std::optional<std::uint8_t> scoreboard) {
    return scoreboard ? std::to_string(*scoreboard) : "-";
}

std::string control_margin(const Control& control) {
    return fmt("{:>5} {:>5} {:>5} {:>4} {:<11}  ", control.stall_cycles, control.yields ? "yield" : "-",
               scoreboard_text(control.write_scoreboard), scoreboard_text(control.read_scoreboard),
               control.waits.any() ? to_string(control.waits) : "-");
}

std::vector<int> set_bits(unsigned long bits) {
    std::vector<int> places;
    for (int place = 0; bits != 0; ++place, bits >>= 1U)
        if ((bits & 1U) != 0) places.push_back(place);
    return places;
}

}  // namespace

std::string scheduled_text(const Listing& sass) {
    std::map<std::size_t, std::string> summaries;
    for (const LoopSummary& loop : summarize_loops(sass)) summaries[loop.head] = fmt("// {}\n", describe(loop));
    std::string text =
        has_controls(sass) ? "//          stall yield write read wait\n" : fmt("// {}\n", no_controls_note);
    for (std::size_t row = 0; row < sass.size(); ++row) {
        if (summaries.contains(row)) text += summaries[row];
        text += to_text(sass[row], sass[row].control.transform(control_margin).value_or(""));
    }
    return text;
}

void add_scheduling(Json& kernel, const Listing& sass) {
    Json& controls = kernel["control"];
    for (const ListingLine& line : sass)
        if (const auto& control = line.control)
            controls.push_back({{"address", or_null(line.address)},
                                {"stall_cycles", control->stall_cycles},
                                {"yield", control->yields},
                                {"write_scoreboard", or_null(control->write_scoreboard)},
                                {"read_scoreboard", or_null(control->read_scoreboard)},
                                {"waits_on", set_bits(control->waits.to_ulong())},
                                {"reuse", set_bits(control->reuse)}});
    const auto loops = summarize_loops(sass);
    kernel["loops"] = table_json(loops_table(sass, loops));
    for (std::size_t i = 0; i < loops.size(); ++i)
        for (const auto& [pipe, count] : loops[i].by_pipe) kernel["loops"][i]["pipes"][pipe_names[pipe]] = count;
}

Table loops_table(const Listing& sass, const std::vector<LoopSummary>& loops) {
    Table table{{{"line", "Of the branch that repeats the loop"},
                 keyed("address", {"address", "Of its first instruction"}),
                 keyed("depth", {"depth", "1 for an outermost loop"}),
                 keyed("instructions", {"instructions", "With each inner loop counted once", "", "Instr."}),
                 keyed("spill_loads", {"spill loads", "Spill loads in the loop", "", "Spill ld."}),
                 keyed("spill_stores", {"spill stores", "Spill stores in the loop", "", "Spill st."}),
                 keyed("least_issue_cycles",
                       {"least issue cycles",
                        "One warp's stall cycles on the shortest way round, computed from the control bits", "",
                        "Least cycles"}),
                 {"by pipe"}}};
    for (const LoopSummary& loop : loops) {
        const auto first = std::ranges::find_if(sass | std::views::drop(loop.head),
                                                [](const ListingLine& line) { return line.address.has_value(); });
        const auto spills = [](int count) {
            return Cell{.text = std::to_string(count), .number = count, .is_alarming = count > 0};
        };
        table.rows.push_back({.cells = {line_cell(loop.location),
                                        {fmt("{:04x}", *first->address), *first->address},
                                        number_cell(loop.depth),
                                        number_cell(loop.instructions),
                                        spills(loop.spill_loads),
                                        spills(loop.spill_stores),
                                        number_cell(loop.least_issue_cycles),
                                        {describe_pipes(loop)}},
                              .about = describe(loop),
                              .location = loop.location});
    }
    return table;
}

}  // namespace spillway
