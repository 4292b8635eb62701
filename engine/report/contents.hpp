#pragma once

#include "engine/report/sweep_tables.hpp"
#include "engine/results/results.hpp"

namespace spillway {

// What a report says, apart from how it is marked up. All of it is plain text.

struct Fact {
    std::string name;
    std::string text;
};

struct ReportContents {
    std::string title;
    std::string verdict;
    std::vector<std::string> remarks;  // what a reader must know to judge the verdict
    Table points;                      // has no empty column; its last may give numbers of `notes`
    std::vector<std::string> notes;
    std::vector<ReportSection> spill_maps;
    std::vector<ReportSection> profile;
    std::vector<Fact> environment;
    std::string source_name;
    std::string experiment_name;
};

/// Reports are made to be passed on, so the source's folder is left out wherever it is named.
[[nodiscard]] ReportContents report_contents(const Results& results);
[[nodiscard]] std::string without_folder(std::string_view text, const Results& results);

}  // namespace spillway
