#include "engine/experiment/own_launch.hpp"

#include <array>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/template_arguments.hpp"

namespace spillway {
namespace {

using Renaming = std::map<std::string, std::string>;

/// Every project has its own name for this: iDivUp, CEIL_DIV, cdiv.
bool is_ceil_div(std::string_view function) {
    const std::string name = replace_all(lower_case(function), "_", "");
    return name == "cdiv" || (name.contains("div") && (name.contains("ceil") || name.ends_with("up")));
}

class LaunchReader {
public:
    LaunchReader(const LaunchText& launch, const Scope& scope) : launch_(launch), scope_(scope) {}

    /// With the function's own names replaced; empty unless all that is left is known.
    [[nodiscard]] std::string resolve(const std::string& expression, const Renaming& renaming = {}) const {
        const std::string text = substitute(expression, renaming, 0);
        Scope scope = scope_;
        for (const auto& [from, to] : renaming) scope.define(to, "32");
        return scope.evaluate(text) ? text : "";
    }

    [[nodiscard]] std::vector<std::string> resolve(std::vector<std::string> sizes,
                                                   const Renaming& renaming = {}) const {
        for (std::string& size : sizes) size = resolve(size, renaming);
        while (sizes.size() > 1 && sizes.back() == "1") sizes.pop_back();
        return std::ranges::contains(sizes, "") || sizes.size() > 3 ? std::vector<std::string>() : sizes;
    }

    /// Has `name`, and the names that it merely copies, stand for `meaning`.
    void rename(Renaming& renaming, std::string name, const std::string& meaning) const {
        while (is_identifier(name) && renaming.try_emplace(name, meaning).second && launch_.locals.contains(name))
            if (name = launch_.locals.at(name); !launch_.locals.contains(name) && meaning.starts_with("block_")) return;
    }

private:
    [[nodiscard]] std::string substitute(const std::string& expression, const Renaming& renaming, int depth) const {
        constexpr std::size_t longest = 300;
        const auto tokens = tokenize(expression);
        std::string text;
        const char* copied = expression.data();
        for (std::size_t i = 0; i < tokens.size() && text.size() < longest; ++i) {
            const std::string word(tokens[i].text);
            text.append(copied, tokens[i].text.data() - copied);
            copied = tokens[i].text.data() + word.size();
            if (i + 1 < tokens.size() && tokens[i + 1].text == "(") {
                text += is_ceil_div(word) ? "ceil_div" : word == "ceilf" ? "ceil" : word;
            } else if (renaming.contains(word)) {
                text += renaming.at(word);
            } else if (launch_.locals.contains(word)) {
                const std::string value = depth < 6 ? substitute(launch_.locals.at(word), renaming, depth + 1) : "";
                if (value.empty()) return "";
                text += tokens.size() == 1 || tokenize(value).size() == 1 ? value : "(" + value + ")";
            } else if (tokens[i].kind == TokenKind::word && !is_constant(word)) {
                return "";
            } else {
                text += word;
            }
        }
        return text.size() < longest ? text : "";
    }

    [[nodiscard]] bool is_constant(const std::string& word) const {
        return word == "true" || word == "false" || scope_.has(word);
    }

    const LaunchText& launch_;
    const Scope& scope_;
};

/// Only the built-in types can be told apart by their spelling.
bool are_other_types(const std::string& a, const std::string& b) {
    constexpr auto types =
        std::to_array<std::string_view>({"bool", "char", "short", "int", "float", "double", "__half"});
    return a != b && std::ranges::contains(types, a) && std::ranges::contains(types, b);
}

/// The scope in which a launch's block is worked out if it is of this instance; none if it cannot be.
std::optional<Scope> scope_as_instance(const LaunchText& launch, std::string_view name, Scope scope) {
    const auto own = name.ends_with('>') ? template_arguments(name) : std::vector<std::string>();
    for (std::size_t i = 0; i < std::min(own.size(), launch.template_arguments.size()); ++i) {
        const std::string& written = launch.template_arguments[i];
        const auto number = scope.evaluate(own[i]);
        const auto value = scope.evaluate(LaunchReader(launch, scope).resolve(written));
        if (are_other_types(own[i], written) || (number && value && *number != *value)) return std::nullopt;
        if (number && !value && is_identifier(written)) scope.define(written, own[i]);
    }
    return scope;
}

/// False if one of the launch's template arguments is seen to be another number than the kernel's.
bool is_same_instance(const LaunchText& launch, const LaunchReader& reader, std::string_view name, const Scope& scope) {
    const auto own = name.ends_with('>') ? template_arguments(name) : std::vector<std::string>();
    for (std::size_t i = 0; i < std::min(own.size(), launch.template_arguments.size()); ++i) {
        const auto number = scope.evaluate(own[i]);
        if (are_other_types(own[i], launch.template_arguments[i])) return false;
        if (number &&
            number.value() != scope.evaluate(reader.resolve(launch.template_arguments[i])).value_or(*number + 1))
            return false;
    }
    return true;
}

}  // namespace

std::vector<KnownLaunch> known_launches(const Subject& subject) {
    Scope constants;  // without the kernel's template parameters, whose names mean nothing at a launch
    for (const auto& [name, expression] : subject.outline.constants)
        if (!expression.contains('^')) constants.define(name, expression);
    for (const auto& [name, value] : subject.build.options.defines) constants.define(name, value);
    std::vector<KnownLaunch> known;
    for (const LaunchText& launch : subject.outline.launches) {
        if (launch.kernel != unqualified_name(subject.kernel.name)) continue;
        const auto scope = scope_as_instance(launch, subject.kernel.name, constants);
        if (!scope) continue;
        const LaunchReader reader(launch, *scope);
        std::vector<std::string> sizes = reader.resolve(launch.block);
        const auto shared_bytes =
            scope->evaluate(launch.shared_bytes.empty() ? "0" : reader.resolve(launch.shared_bytes));
        if (!shared_bytes || *shared_bytes < 0 || *shared_bytes > 1e9) return {};
        sizes.resize(3, sizes.empty() ? "0" : "1");
        const auto size = [&](std::size_t axis) {
            return static_cast<std::uint32_t>(std::clamp(scope->evaluate(sizes[axis]).value_or(0), 0.0, 1e6));
        };
        const Dim3 block{size(0), size(1), size(2)};
        known.push_back({block.volume() > 0 && check_block(block) ? std::optional(block) : std::nullopt,
                         static_cast<int>(*shared_bytes)});
    }
    return known;
}

OwnLaunch own_launch_of(const Subject& subject, const Scope& scope) {
    const Signature* signature = subject.signature();
    for (const LaunchText& launch : subject.outline.launches) {
        const LaunchReader reader(launch, scope);
        if (launch.kernel != unqualified_name(subject.kernel.name) ||
            launch.arguments.size() > subject.kernel.entry.parameter_bytes.size() ||
            !is_same_instance(launch, reader, subject.kernel.name, scope))
            continue;
        OwnLaunch own{reader.resolve(launch.block)};
        if (own.block.empty()) continue;

        Renaming renaming;
        for (std::size_t axis = 0; axis < launch.block.size(); ++axis)
            if (launch.locals.contains(launch.block[axis]))  // a constant of the file may be the kernel's tile too
                reader.rename(renaming, launch.block[axis], fmt("block_{}", "xyz"[axis]));
        for (std::size_t i = 0;
             signature != nullptr && i < std::min(launch.arguments.size(), signature->parameters.size()); ++i) {
            const Member& parameter = signature->parameters[i];
            if (parameter.type.kind != Type::Kind::scalar) continue;
            const auto value = scope.evaluate(reader.resolve(launch.arguments[i]));
            if (value)
                own.arguments[parameter.name] =
                    *value == std::trunc(*value) ? fmt("{:.0f}", *value) : fmt("{}", *value);
            if (!is_floating(parameter.type.scalar)) reader.rename(renaming, launch.arguments[i], parameter.name);
        }
        own.grid = reader.resolve(launch.grid, renaming);
        own.shared_bytes = reader.resolve(launch.shared_bytes, renaming);
        return own;
    }
    return {};
}

}  // namespace spillway
