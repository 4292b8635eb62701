#include <algorithm>

#include "app/cli/usage.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/options.hpp"
#include "engine/device/occupancy.hpp"

namespace spillway::cli {
namespace {

const Parameter* option_named(const Usage& usage, std::string_view name) {
    const auto found = std::ranges::find_if(
        usage.options, [&](const Parameter& option) { return std::ranges::contains(option.names, name); });
    return found == usage.options.end() ? nullptr : &*found;
}

/// Where the words before the cursor have led.
struct Position {
    const Usage* command = nullptr;
    std::size_t positionals = 0;
    const Parameter* awaited = nullptr;  // an option that still needs its value

    void take(const std::string& word) {
        if (std::exchange(awaited, nullptr) != nullptr) return;
        if (word.starts_with('-')) {
            const Parameter* option = option_named(*command, word);
            if (option != nullptr && !option->value.empty()) awaited = option;
        } else if (const auto next = std::ranges::find(command->subcommands, word, &Usage::name);
                   next != command->subcommands.end()) {
            *this = {&*next};
        } else {
            ++positionals;
        }
    }

    [[nodiscard]] const Parameter* next_positional() const {
        const auto& all = command->positionals;
        if (positionals < all.size()) return &all[positionals];
        return !all.empty() && all.back().repeats ? &all.back() : nullptr;
    }
};

std::string recommendation(std::string_view word, std::string_view help, std::string_view typed) {
    return word.starts_with(typed) ? fmt("{}\t{}\n", word, help) : "";
}

std::string values_of(const Parameter* parameter, std::string_view typed) {
    if (parameter == nullptr) return "words\n";
    const std::string& value = parameter->value;
    if (value == "FOLDER") return "folders\n";
    if (value.contains("FILE") || value.contains("RESULTS")) return "files\n";
    std::string text = "words\n";
    for (const std::string& choice : parameter->choices) text += recommendation(choice, "", typed);
    if (value == "sm_NN")
        for (const int capability : known_capabilities()) text += recommendation(Arch{capability}.name(), "", typed);
    return text;
}

}  // namespace

std::string completions(const Usage& program, std::vector<std::string> words) {
    const std::string typed = words.empty() ? "" : words.back();
    if (!words.empty()) words.pop_back();
    Position position{&program};
    for (const std::string& word : words) position.take(word);
    const Usage& command = *position.command;

    if (position.awaited != nullptr) return values_of(position.awaited, typed);
    if (typed.starts_with("--") && typed.contains('='))
        return values_of(option_named(command, before(typed, "=")), after(typed, "="));
    const Parameter* positional = typed.starts_with('-') ? nullptr : position.next_positional();
    const bool takes_subcommand = !typed.starts_with('-') && position.positionals == 0 && !command.subcommands.empty();
    std::string subcommands;
    for (const Usage& each : command.subcommands)
        if (takes_subcommand) subcommands += recommendation(each.name, each.help, typed);
    // A folder's files would bury the subcommands, so they wait for a first letter.
    if (!subcommands.empty()) return values_of(typed.empty() ? nullptr : positional, typed) + subcommands;
    std::string text = values_of(positional, typed);
    if (positional == nullptr || (!positional->is_required && text.starts_with("words")))
        for (const Parameter& option : command.options)
            for (const std::string& name : option.names) text += recommendation(name, option.help, typed);
    return text;
}

}  // namespace spillway::cli
