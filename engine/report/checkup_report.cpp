#include "engine/report/checkup_report.hpp"

#include "engine/results/json.hpp"
#include "engine/table/columns.hpp"

namespace spillway {
namespace {

Columns<Checkup> checkup_columns() {
    return {{"status", [](const Checkup& checkup) { return health_names[checkup.health]; }, Column{}},
            {"part", &Checkup::part, Column{}},
            {"found", &Checkup::found, Column{}},
            {"remedy", [](const Checkup& checkup) { return text_or_null(checkup.remedy); }}};
}

}  // namespace

Json checkups_json(const std::vector<Checkup>& checkups) {
    return {{"format", json_format}, {"checks", json_of(checkup_columns(), checkups)}};
}

std::string checkups_text(const std::vector<Checkup>& checkups) {
    Table table = table_of(checkup_columns(), checkups);
    for (auto i = std::ssize(checkups); i-- > 0;)
        if (!checkups[i].remedy.empty())
            table.rows.insert(table.rows.begin() + i + 1, TableRow{{{}, {}, {checkups[i].remedy}}});
    return to_text(table);
}

}  // namespace spillway
