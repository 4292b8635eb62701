#include "engine/report/check_reports.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/project/identity.hpp"
#include "engine/report/markdown_text.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/results/json.hpp"

namespace spillway {
namespace {

constexpr std::string_view broken_rule = "broken-file";

/// A message of the check, or the first error of a broken file.
struct CheckEntry {
    std::string rule;
    Diagnostic diagnostic;
    ProjectKernel subject;
};

/// Errors first.
std::vector<CheckEntry> entries_of(const CheckOutcome& outcome) {
    std::vector<CheckEntry> entries;
    const bool has_archs = outcome.project.archs().size() > 1;
    for (const Sizing& sizing : outcome.project.files) {
        if (sizing.succeeded) continue;
        const auto error = std::ranges::find(sizing.diagnostics, Severity::error, &Diagnostic::severity);
        Diagnostic first = error != sizing.diagnostics.end() ? *error : Diagnostic{.message = "The compile failed."};
        if (first.file.empty()) first.file = sizing.file;
        if (has_archs && sizing.compiler) first.message.insert(0, sizing.options.arch.name() + ": ");
        entries.push_back({std::string(broken_rule), first, {&sizing}});
    }
    for (const CheckMessage& message : outcome.messages) {
        entries.push_back({rule_names[message.rule], message.diagnostic, message.subject});
        entries.back().diagnostic.message = message_text(message, has_archs);
    }
    for (CheckEntry& entry : entries)
        if (const std::string base = outcome.base / ""; entry.diagnostic.file.starts_with(base))
            entry.diagnostic.file.erase(0, base.size());
    std::ranges::stable_sort(entries, std::greater(),
                             [](const CheckEntry& entry) { return entry.diagnostic.severity; });
    return entries;
}

/// What a rule means, and what to do about it. No rule stands for a broken file.
std::pair<const char*, const char*> explanation_of(std::optional<Rule> rule) {
    constexpr const char* save_again = "Undo the change, or save the baseline again with --save-baseline.";
    if (!rule) return {"A file cannot be compiled or read.", "Fix the error, or exclude the file in the limits file."};
    switch (*rule) {
        case Rule::max_regs:
            return {"A kernel uses more registers than its limit.",
                    "'spillway inspect --pressure' shows the lines that hold them."};
        case Rule::max_local:
            return {"A kernel uses more local memory than its limit.",
                    "'spillway inspect --pressure' shows the lines that use it, and why."};
        case Rule::min_occupancy:
            return {"A kernel has less occupancy than its limit.", "'spillway occupancy' tells what would raise it."};
        case Rule::max_slow_path:
            return {"A kernel has more instructions of a slow kind than its limit.",
                    "'spillway profile --no-launch' names the source lines."};
        case Rule::cannot_launch:
            return {"A kernel's block needs more registers or shared memory than a multiprocessor has.",
                    "Add __launch_bounds__, or launch a smaller block."};
        case Rule::baseline_regs: return {"A kernel's registers differ from the baseline's.", save_again};
        case Rule::baseline_local: return {"A kernel's local memory differs from the baseline's.", save_again};
        case Rule::baseline_spills: return {"A kernel's spills differ from the baseline's.", save_again};
        case Rule::baseline_occupancy: return {"A kernel's occupancy differs from the baseline's.", save_again};
        case Rule::baseline_kernels: return {"A kernel is new, renamed, moved or gone since the baseline.", save_again};
        case Rule::baseline_build: return {"The compiler or its options differ from the baseline's.", save_again};
        case Rule::coverage:
            return {"A figure rests on an assumption, or an entry of the limits file matches nothing.",
                    "See whether what the message says is meant."};
        case Rule::not_judged:
            return {"The real figures of some code are not known.",
                    "Follow the message, or add an [[exclude]] to the limits file."};
    }
    std::unreachable();
}

std::string uri_of(std::string_view path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char c : path)
        uri += is_identifier_char(c) || std::string_view("/.-~").contains(c)
                   ? std::string(1, c)
                   : fmt("%{:02X}", static_cast<unsigned char>(c));
    return uri;
}

/// XML can hold no control characters, neither U+FFFE nor U+FFFF, and nothing that is not UTF-8.
std::string xml_text(std::string_view text) {
    std::string escaped = escape_controls(Json::parse(json_text(Json(text))).get<std::string>(), "\n");
    for (const auto& [plain, entity] : {std::pair{"&", "&amp;"},
                                        {"<", "&lt;"},
                                        {">", "&gt;"},
                                        {"\"", "&quot;"},
                                        {"\n", "&#10;"},
                                        {"\xEF\xBF\xBE", "\\ufffe"},
                                        {"\xEF\xBF\xBF", "\\uffff"}})
        escaped = replace_all(escaped, plain, entity);
    return escaped;
}

using EntriesBySubject = std::map<std::pair<const Sizing*, const SizedKernel*>, std::vector<const CheckEntry*>>;

struct JunitSuite {
    std::string name;
    std::string cases;
    std::size_t tests = 0;
    std::size_t failures = 0;

    void add(const std::string& test, const std::vector<const CheckEntry*>& entries) {
        std::string text;
        for (const CheckEntry* entry : entries) text += fmt("{} [{}]\n", to_string(entry->diagnostic), entry->rule);
        const bool fails = !entries.empty() && entries.front()->diagnostic.severity == Severity::error;
        cases += fmt(R"(    <testcase classname="{}" name="{}">)", name, xml_text(test));
        if (fails)
            cases += fmt(R"(<failure type="{}" message="{}">{}</failure>)", entries.front()->rule,
                         xml_text(entries.front()->diagnostic.message), xml_text(text));
        else if (!text.empty())
            cases += fmt("<system-out>{}</system-out>", xml_text(text));
        cases += "</testcase>\n";
        ++tests;
        failures += fails ? 1 : 0;
    }
};

std::string shortened(const std::string& text, std::size_t longest) {
    std::size_t head = longest / 2;
    std::size_t tail = text.size() - std::min(text.size(), head);
    const auto is_inside_character = [&](std::size_t at) {
        return (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
    };
    if (text.size() <= longest) return text;
    while (head > 0 && is_inside_character(head)) --head;
    while (is_inside_character(tail)) ++tail;
    return text.substr(0, head) + "\u2026" + text.substr(tail);
}

/// A job's summary has a limit on its size, and its readers have less patience.
std::string first_rows(Table table, std::size_t most, std::size_t total) {
    table.rows.resize(std::min(table.rows.size(), most));
    for (TableRow& row : table.rows)
        for (Cell& cell : row.cells) cell.text = shortened(cell.text, 240);
    std::vector<std::size_t> rows(table.rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    return markdown_table(table, rows) +
           (total > most ? fmt("And {} more.\n\n", format_number(static_cast<double>(total - most))) : "");
}

}  // namespace

std::string message_text(const CheckMessage& message, bool with_arch) {
    const Sizing* file = message.subject.file;
    return (with_arch && file != nullptr && message.rule != Rule::not_judged ? file->options.arch.name() + ": " : "") +
           message.diagnostic.message;
}

std::string check_verdict(const CheckOutcome& outcome) {
    std::set<fs::path> broken;
    for (const Sizing& sizing : outcome.project.files)
        if (!sizing.succeeded) broken.insert(sizing.file);
    std::vector<std::string> causes;
    if (const std::size_t errors = count_errors(outcome.messages); errors > 0)
        causes.push_back(count_of(errors, "error", "errors"));
    if (!broken.empty()) causes.push_back(count_of(broken.size(), "broken file", "broken files"));
    return causes.empty() ? "passes" : "fails with " + join(causes, " and ");
}

std::string describe_coverage(const CheckOutcome& outcome) {
    std::map<std::string, std::size_t> counts;
    for (const Sizing& sizing : outcome.project.files)
        if (!sizing.kernels.empty())
            counts[sizing.compiler ? "with " + compiler_label(*sizing.compiler, sizing.compiler_version)
                                   : "as built"] += sizing.kernels.size();
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [how, count] : counts) parts.push_back(count_of(count, "kernel", "kernels") + " " + how);
    std::string text = fmt("Judged: {}.", parts.empty() ? "nothing" : join(parts, ", "));
    if (const auto count = not_judged_in(outcome.project, outcome.messages).size(); count > 0)
        text += fmt(" Not judged: {}.", count);
    constexpr std::size_t most_named = 5;
    std::vector<std::string> names;
    for (const Excluded& each : outcome.excluded | std::views::take(most_named))
        names.push_back(each.kernel.empty() ? each.file.filename().string() : each.kernel);
    if (outcome.excluded.size() > most_named) names.emplace_back("and others");
    if (!names.empty()) text += fmt(" Excluded: {} ({}).", outcome.excluded.size(), join(names, ", "));
    return text;
}

std::string to_sarif(const CheckOutcome& outcome, std::string_view version) {
    constexpr std::size_t most_results = 25'000;  // GitHub refuses a run with more
    std::vector<CheckEntry> entries = entries_of(outcome);
    if (const std::size_t count = entries.size(); count > most_results) {
        entries.resize(most_results);
        entries.back().diagnostic.message =
            fmt("And {} more messages. 'spillway check' prints them all.", count - most_results + 1);
    }
    Json results = Json::array();
    std::set<std::string> rules;
    std::map<std::uint64_t, int> fingerprints;
    for (const auto& [rule, diagnostic, subject] : entries) {
        rules.insert(rule);
        const int line = std::max(diagnostic.line.value_or(1), 1);
        // Square brackets would make a link, and braces a placeholder.
        std::string text = diagnostic.message;
        for (const auto& [plain, escaped] : {std::pair{"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
            text = replace_all(text, plain, escaped);
        Json result{{"ruleId", rule}, {"level", severity_names[diagnostic.severity]}, {"message", {{"text", text}}}};
        result["locations"][0]["physicalLocation"] = {
            {"artifactLocation", {{"uri", uri_of(diagnostic.file)}}},
            {"region", {{"startLine", line}, {"startColumn", 1}, {"endLine", line + 1}, {"endColumn", 1}}}};
        std::string identity = diagnostic.message;
        if (subject.kernel != nullptr) {
            const Footprint& kernel = subject.kernel->footprint;
            result["locations"][0]["logicalLocations"][0] = {{"fullyQualifiedName", kernel.signature},
                                                             {"kind", "function"}};
            result["partialFingerprints"]["kernel/v1"] =
                fmt("{:016x}", hash_of(subject.file->options.arch.name() + kernel.signature));
            identity = fmt("{} {} {}", subject.file->options.arch.capability, kernel.lambda_hash,
                           stable_signature(kernel.signature));
        }
        const std::uint64_t hash = hash_of(fmt("{} {} {}", rule, diagnostic.file, identity));
        result["partialFingerprints"]["primaryLocationLineHash"] = fmt("{:016x}:{}", hash, ++fingerprints[hash]);
        results.push_back(std::move(result));
    }
    Json run;
    run["tool"]["driver"] = {{"name", "Spillway"}, {"version", version}, {"rules", Json::array()}};
    for (const std::string& rule : rules) {
        const auto [meaning, help] = explanation_of(rule_names.parse(rule));
        run["tool"]["driver"]["rules"].push_back({{"id", rule},
                                                  {"shortDescription", {{"text", meaning}}},
                                                  {"fullDescription", {{"text", meaning}}},
                                                  {"help", {{"text", help}}}});
    }
    run["results"] = std::move(results);
    Json root{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
    root["runs"].push_back(std::move(run));
    return json_text(root);
}

std::string to_junit(const CheckOutcome& outcome) {
    const auto entries = entries_of(outcome);
    EntriesBySubject about;
    for (const CheckEntry& entry : entries) about[{entry.subject.file, entry.subject.kernel}].push_back(&entry);
    std::vector<JunitSuite> suites;
    std::map<std::string, int> suite_names;
    for (const Sizing& sizing : outcome.project.files) {
        JunitSuite& suite = suites.emplace_back(xml_text(outcome.project.name_of(sizing)));
        if (sizing.has_arch()) suite.name += fmt(" ({})", sizing.options.arch.name());
        if (const int count = ++suite_names[suite.name]; count > 1) suite.name += fmt(" #{}", count);
        if (about.contains({&sizing, nullptr})) suite.add("the file", about[{&sizing, nullptr}]);
        std::map<std::string_view, int> namesakes;
        for (const SizedKernel& kernel : sizing.kernels) ++namesakes[kernel.footprint.name];
        std::map<std::string_view, int> copies;
        for (const SizedKernel& kernel : sizing.kernels) {
            const Footprint& used = kernel.footprint;
            const int copy = ++copies[used.signature];
            suite.add((namesakes[used.name] > 1 ? used.signature : used.name) + (copy > 1 ? fmt(" #{}", copy) : ""),
                      about[{&sizing, &kernel}]);
        }
    }
    if (about.contains({})) suites.emplace_back("the project").add("limits and baseline", about[{}]);
    JunitSuite all;
    for (const auto& [name, cases, tests, failures] : suites) {
        all.cases += fmt("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\">\n{}  </testsuite>\n", name, tests,
                         failures, cases);
        all.tests += tests;
        all.failures += failures;
    }
    return fmt(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"spillway check\" tests=\"{}\" "
        "failures=\"{}\">\n{}</testsuites>\n",
        all.tests, all.failures, all.cases);
}

std::string to_markdown(const CheckOutcome& outcome) {
    constexpr std::size_t most_messages = 50;
    constexpr std::size_t most_kernels = 10;
    auto kernels = kernels_of(outcome.project);
    std::string text =
        fmt("## Spillway: the check {}\n\n{}. {} {}\n\n", check_verdict(outcome),
            markdown_text(describe_size(outcome.project)), describe_spills(kernels), describe_coverage(outcome));
    Table messages{{{"severity"}, {"place"}, {"message"}, {"rule"}}};
    for (const auto& [rule, diagnostic, subject] : entries_of(outcome))
        messages.rows.push_back({{{severity_names[diagnostic.severity]},
                                  {diagnostic.file + (diagnostic.line ? fmt(":{}", *diagnostic.line) : "")},
                                  {diagnostic.message},
                                  {rule}}});
    if (const std::size_t count = messages.rows.size(); count > 0)
        text += first_rows(std::move(messages), most_messages, count);
    std::erase_if(kernels,
                  [](const ProjectKernel& each) { return each.kernel->footprint.spill_amount().value_or(0) == 0; });
    if (kernels.empty()) return text;
    sort_kernels(kernels, KernelOrder::spills);
    const std::size_t spilling = kernels.size();
    kernels.resize(std::min(spilling, most_kernels));
    return text + "### Kernels that spill\n\n" +
           first_rows(kernels_table(outcome.project, kernels), most_kernels, spilling);
}

}  // namespace spillway
