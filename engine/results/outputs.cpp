#include "engine/results/outputs.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/results/results_file.hpp"

namespace spillway {

std::vector<InputFile> inputs_of(const Job& job) {
    std::vector<InputFile> inputs{{job.source.path, "the source"},
                                  {job.experiment.path, "the experiment file"},
                                  {job.options.link_commands, "the project's compilation database"}};
    std::vector<fs::path> folders = job.options.include_folders;
    folders.insert(folders.end(), job.options.system_folders.begin(), job.options.system_folders.end());
    for (const auto& [key, setting] : job.experiment.settings)
        for (const std::string& item : setting.items) {
            const fs::path path = job.experiment.path.parent_path() / item;
            if (key.ends_with(".file") || key.ends_with(".expect"))
                inputs.push_back({path, "an array that the experiment reads"});
            if (key == "capture" || key.ends_with(".capture")) inputs.push_back({path, "the capture"});
            if (key.ends_with(".compile.include")) folders.push_back(path);
        }
    Source including = job.source;
    for (const std::string& header : job.options.pre_includes) including.text += fmt("\n#include \"{}\"", header);
    for (const Header& header : local_headers(including, folders))
        inputs.push_back({header.path, "a header of the source"});
    return inputs;
}

Result<> check_not_input(const fs::path& output, const std::vector<InputFile>& inputs) {
    for (const auto& [path, role] : inputs)
        if (!output.empty() && !path.empty() && path != "/dev/null" && is_same_file(output, path))
            return bad_input(fmt("{} is {}. Write to another file.", output.string(), role));
    return {};
}

bool holds_times(const fs::path& path) {
    if (!is_file(path) || path.native().starts_with("/dev/")) return false;
    if (const auto results = read_results(path)) return has_times(*results);
    const std::string table = read_file(path, 64U << 20U).value_or("");
    if (table.contains(R"("invalidity": "correct")")) return true;  // T4
    return before(table, "\n").contains(",status,time_ms,") && (table.contains(",ok,") || table.contains(",mismatch,"));
}

Result<std::optional<fs::path>> back_up_times(const fs::path& path, const Results& results) {
    if (has_times(results) || !holds_times(path)) return std::nullopt;
    SPILLWAY_LET(bytes, read_file(path));
    for (int number = 1;; ++number) {
        fs::path backup = path;
        backup.replace_extension(fmt(".backup{}{}", number == 1 ? "" : fmt("-{}", number), path.extension().string()));
        if (is_present(backup) && read_file(backup).value_or("") != bytes) continue;
        SPILLWAY_TRY(write_file(backup, bytes));
        return backup;
    }
}

}  // namespace spillway
