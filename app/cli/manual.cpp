#include <algorithm>
#include <map>

#include "app/cli/usage.hpp"
#include "engine/base/text.hpp"
#include "engine/base/version.hpp"

namespace spillway::cli {
namespace {

std::string roff(std::string_view text) {
    const std::string escaped = replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
    return escaped.starts_with('.') ? "\\&" + escaped : escaped;
}

std::string value_of(const Parameter& parameter) {
    constexpr std::size_t most_in_a_heading = 4;
    const bool lists = !parameter.choices.empty() && parameter.choices.size() <= most_in_a_heading;
    return lists ? roff(join(parameter.choices, "|")) : fmt("\\fI{}\\fR", roff(parameter.value));
}

std::string entry(const Parameter& parameter) {
    std::vector<std::string> names;
    names.reserve(parameter.names.size());
    for (const std::string& name : parameter.names) names.push_back(fmt("\\fB{}\\fR", roff(name)));
    const std::string value = parameter.value.empty() ? "" : value_of(parameter);
    const bool names_choices = !parameter.choices.empty() && value.starts_with("\\fI");
    return fmt(".TP\n{}\n{}.{}\n", trim(join(names, ", ") + " " + value), roff(parameter.help),
               names_choices ? fmt("\nOne of {}.", roff(join(parameter.choices, ", "))) : "");
}

/// A command, with the words that lead to it.
using Command = std::pair<std::string, const Usage*>;

void list_commands(const Usage& usage, const std::string& words, std::vector<Command>& commands) {
    commands.emplace_back(words, &usage);
    for (const Usage& each : usage.subcommands) list_commands(each, words + " " + each.name, commands);
}

std::string synopsis(const Command& command) {
    const auto& [words, usage] = command;
    std::string text = fmt("\\fB{}\\fR", roff(words));
    for (const Parameter& positional : usage->positionals) {
        const std::string value = value_of(positional) + (positional.repeats ? "..." : "");
        text += positional.is_required ? " " + value : fmt(" [{}]", value);
    }
    for (const Parameter& option : usage->options)
        if (option.is_required) text += fmt(" \\fB{}\\fR {}", roff(option.names.front()), value_of(option));
    return text + " [\\fIoptions\\fR]";
}

std::vector<Parameter> options_in(const Usage& usage, const std::string& group) {
    std::vector<Parameter> options = usage.options;
    std::erase_if(options, [&](const Parameter& option) { return option.group != group; });
    return options;
}

/// A named group of options that several commands share is told once, after them all.
std::string sections(const std::vector<Command>& commands) {
    std::string text;
    std::map<std::string, std::string> shared;
    for (const auto& [words, usage] : commands) {
        text += fmt(".SS \"{}\"\n{}\n", roff(words), roff(usage->help + (usage->help.ends_with('.') ? "" : ".")));
        for (const Parameter& positional : usage->positionals) text += entry(positional);
        std::vector<std::string> groups{""};
        for (const Parameter& option : usage->options)
            if (!std::ranges::contains(groups, option.group)) groups.push_back(option.group);
        for (const std::string& group : groups) {
            const auto options = options_in(*usage, group);
            std::string entries;
            for (const Parameter& option : options) entries += entry(option);
            const auto has_them = [&](const Command& other) { return options_in(*other.second, group) == options; };
            if (group.empty())
                text += entries;
            else if (std::ranges::count_if(commands, has_them) > 1 &&
                     shared.try_emplace(group, entries).first->second == entries)
                text += fmt(".PP\nIt also takes the options under \\fB{}\\fR.\n", roff(group));
            else
                text += fmt(".PP\n{}{}:\n{}", group.front(), roff(lower_case(group.substr(1))), entries);
        }
    }
    for (const auto& [group, entries] : shared) text += fmt(".SH \"{}\"\n{}", roff(group), entries);
    return text;
}

}  // namespace

std::string manual_page(const Usage& program, std::string_view pattern) {
    std::vector<Command> commands;
    list_commands(program, program.name, commands);
    std::vector<std::string> synopses;
    synopses.reserve(commands.size());
    for (const Command& command : commands) synopses.push_back(synopsis(command));
    const std::string page = replace_all(pattern, "@VERSION@", version());
    return replace_all(replace_all(page, "@SYNOPSIS@", join(synopses, "\n.br\n")), "@OPTIONS@\n", sections(commands));
}

}  // namespace spillway::cli
