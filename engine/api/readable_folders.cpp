#include "engine/api/readable_folders.hpp"

#include "engine/base/text.hpp"
#include "engine/capture/program_run.hpp"
#include "engine/job/framework_options.hpp"
#include "engine/job/own_project.hpp"
#include "engine/optimize/work_tree.hpp"
#include "engine/results/outputs.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

ReadableFolders::ReadableFolders(const std::vector<std::string>& folders) {
    std::ranges::transform(folders, std::back_inserter(folders_),
                           [](const std::string& folder) { return real_path(folder); });
}

Result<> ReadableFolders::check(const fs::path& path) const {
    const auto holds = [own = real_path(path)](const fs::path& folder) {
        return own == folder || is_inside(own, folder);
    };
    const auto captures = captures_folder();
    if (path.empty() || std::ranges::any_of(folders_, holds) || (captures && holds(real_path(*captures)))) return {};
    return bad_input(fmt(
        "{} is outside the folders that this server may read. Name its folder on the command line of 'spillway mcp'.",
        path.string()));
}

/// A header that is named plainly is found only in a folder that has been checked, or in the compiler's own.
Result<> ReadableFolders::check_includes(const fs::path& file, std::string_view text) const {
    const std::string joined = replace_all(replace_all(text, "\\\n", ""), "%:", "#");
    for (const Token& token : tokenize(joined)) {
        const auto words = token.kind == TokenKind::directive ? tokenize(token.text.substr(1)) : std::vector<Token>();
        if (words.size() < 2 ||
            !(words[0].text.starts_with("include") || words[0].text == "import" || words[0].text == "embed"))
            continue;
        const std::string_view operand = token.text.substr(words[1].text.data() - token.text.data());
        const bool is_quoted = operand.starts_with('"');
        const fs::path name = before(operand.substr(1), is_quoted ? "\"" : ">");
        const bool is_plain =
            (is_quoted || operand.starts_with('<')) && name.is_relative() && !name.native().contains("..");
        if (is_plain) continue;
        if (!is_quoted || !is_file(file.parent_path() / name))
            return bad_input(
                fmt("{}:{}: this server cannot tell which file {} is, so it may not read it. Write the header's path "
                    "in quotes.",
                    file.filename().string(), token.line, trim(operand)));
        SPILLWAY_TRY(check(file.parent_path() / name));
    }
    return {};
}

Result<> ReadableFolders::check(const Job& job) const {
    const CompileOptions framework = framework_options(job.source, {.include_folders = job.options.include_folders});
    Job own = job;
    std::erase_if(own.options.system_folders,
                  [&](const fs::path& folder) { return std::ranges::contains(framework.system_folders, folder); });
    for (const auto* folders : {&own.options.include_folders, &own.options.system_folders})
        for (const fs::path& folder : *folders) SPILLWAY_TRY(check(folder));
    SPILLWAY_TRY(check(linked_database(job.experiment)));
    for (const InputFile& input : inputs_of(own)) SPILLWAY_TRY(check(input.path));
    SPILLWAY_TRY(check_includes(job.source.path, job.source.text));
    for (const std::string& header : job.options.pre_includes)
        SPILLWAY_TRY(check_includes(job.source.path, fmt("#include \"{}\"", header)));
    for (const Header& header : local_headers(job.source, job.options.include_folders))
        SPILLWAY_TRY(check_includes(header.path, header_text(job.source, header.path).value_or("")));
    return {};
}

}  // namespace spillway
