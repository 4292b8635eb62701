#include "engine/report/variables_report.hpp"

#include "engine/base/text.hpp"

namespace spillway {

Table variables_table(const std::vector<VariableUse>& variables) {
    Table table{{{"variable"},
                 {"line", "Of its declaration"},
                 {"registers", "For an array in shared memory, those that hold values loaded from it"},
                 {"local", "Its spills, or its size as an array in local memory", "B"},
                 {"why local"}}};
    for (const VariableUse& use : variables) {
        const auto bytes = use.local_bytes();
        const std::string why = use.array_bytes == 0 ? (use.spilled_bytes > 0 ? "spills" : "")
                                : use.index.empty()  ? "indexed at run time"
                                                     : fmt("indexed by {}", use.index);
        table.rows.push_back({.cells = {{use.name.empty() ? "(no name)" : use.name},
                                        {to_string(use.location)},
                                        number_cell(static_cast<double>(use.registers.count())),
                                        !bytes       ? unknown_cell()
                                        : *bytes > 0 ? number_cell(static_cast<double>(*bytes))
                                                     : Cell{},
                                        {why}},
                              .about = to_string(use.registers),
                              .location = use.location});
    }
    return table;
}

Json variables_json(const std::vector<VariableUse>& variables) {
    Json list = Json::array();
    for (const VariableUse& use : variables) {
        list.push_back({{"name", text_or_null(use.name)},
                        {"registers", use.registers.count()},
                        {"local_bytes", or_null(use.local_bytes())},
                        {"index", text_or_null(use.index)}});
        add_location(list.back(), use.location);
    }
    return list;
}

}  // namespace spillway
