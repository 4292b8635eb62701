#include "engine/report/scheduling.hpp"

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/report/cells.hpp"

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

Json pipes_json(const LoopSummary& loop) {
    Json pipes = Json::object();
    for (const auto& [pipe, count] : loop.by_pipe) pipes[pipe_names[pipe]] = count;
    return pipes;
}

Columns<LoopSummary> loop_columns(const Listing& sass) {
    const auto address_of = [&sass](const LoopSummary& loop) {
        return *std::ranges::find_if(sass | std::views::drop(loop.head), [](const ListingLine& line) {
                    return line.address.has_value();
                })->address;
    };
    const auto spills = [](int LoopSummary::* count) {
        return [count](const LoopSummary& loop) {
            return Cell{.text = std::to_string(loop.*count), .number = loop.*count, .is_alarming = loop.*count > 0};
        };
    };
    return {
        line_column<LoopSummary>({"line", "Of the branch that repeats the loop"}),
        {"address", address_of, Column{"address", "Of its first instruction"},
         [=](const LoopSummary& loop) { return Cell{fmt("{:04x}", address_of(loop)), address_of(loop)}; }},
        {"depth", &LoopSummary::depth, Column{"depth", "1 for an outermost loop"}},
        {"instructions", &LoopSummary::instructions,
         Column{"instructions", "With each inner loop counted once", "", "Instr."}},
        {"spill_loads", &LoopSummary::spill_loads, Column{"spill loads", "Spill loads in the loop", "", "Spill ld."},
         spills(&LoopSummary::spill_loads)},
        {"spill_stores", &LoopSummary::spill_stores,
         Column{"spill stores", "Spill stores in the loop", "", "Spill st."}, spills(&LoopSummary::spill_stores)},
        {"least_issue_cycles", [](const LoopSummary& loop) { return or_null(loop.least_issue_cycles); },
         Column{"least issue cycles",
                "One warp's stall cycles on the shortest way round, computed from the control bits", "",
                "Least cycles"}},
        {"pipes", pipes_json, Column{"by pipe"}, [](const LoopSummary& loop) { return Cell{describe_pipes(loop)}; }}};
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
    kernel["loops"] = json_of(loop_columns(sass), summarize_loops(sass));
}

Table loops_table(const Listing& sass, const std::vector<LoopSummary>& loops) {
    Table table = table_of(loop_columns(sass), loops);
    for (const auto& [row, loop] : std::views::zip(table.rows, loops)) row.about = describe(loop);
    return table;
}

}  // namespace spillway
