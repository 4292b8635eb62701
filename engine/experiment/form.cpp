#include "engine/experiment/form.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

Result<long double> read_number(const std::string& text, const Scope& scope, Scalar scalar) {
    if (!is_floating(scalar)) return scope.evaluate_whole(text);
    return scope.evaluate(text, Arithmetic::real);
}

/// Whether a comma with no blank after it starts the next item of a list.
bool starts_item(std::string_view key, std::string_view item, std::string_view rest) {
    if (key.ends_with(".flags")) return rest.starts_with('-') && !item.starts_with("-X") && !item.contains("-options=");
    if (key.ends_with(".defines")) return is_identifier(rest.substr(0, rest.find_first_of("=,(")));
    return false;
}

bool is_unfinished(std::string_view item) {
    const auto count = [&](char c) { return std::ranges::count(item, c); };
    return count('"') % 2 != 0 || count('(') > count(')') || count('{') > count('}') ||
           (count('<') > count('>') && !item.contains("<<") && !item.contains(" < "));
}

}  // namespace

std::vector<std::string> items_typed(const Field& field, std::string_view text) {
    const std::string& key = field.key;
    if (trim(text).empty()) return {};
    if (key.ends_with("kernel") || key.ends_with(".file") || key.ends_with(".expect") || key == "compile.link_with" ||
        key == "capture")
        return {std::string(text)};
    if (!key.starts_with("compile.")) return split_list(text);
    std::vector<std::string> items(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto rest = text.substr(i + 1);
        const bool is_break = text[i] == ',' ? rest.starts_with(' ') || starts_item(key, items.back(), rest)
                                             : text[i] == ' ' && key.ends_with(".flags") && rest.starts_with('-');
        if (is_break && !is_unfinished(items.back()))
            items.emplace_back();
        else if (text[i] != ' ' || !items.back().empty())
            items.back() += text[i];
    }
    for (std::string& item : items) item = std::string(trim(item));
    std::erase(items, "");
    return items;
}

Field& Form::field(const std::string& key, const std::string& about) {
    if (const auto known = std::ranges::find(fields_, key, &Field::key); known != fields_.end()) return *known;
    Field& field = fields_.emplace_back(Field{.key = key, .about = about});
    if (const auto setting = settings_.find(key); setting != settings_.end()) {
        field.text = join(setting->second.items, ", ");
        field.guessed = setting->second.guessed;
        field.line = setting->second.line;
    }
    return field;
}

std::vector<std::string> Form::list(const std::string& key, const std::string& about) {
    field(key, about).is_list = true;
    return has(key) ? settings_.at(key).items : std::vector<std::string>();
}

std::optional<std::string> Form::text(const std::string& key, const std::string& about,
                                      std::vector<std::string> choices) {
    Field& entry = field(key, about);
    entry.choices = std::move(choices);
    if (!has(key)) return std::nullopt;
    if (entry.choices.empty() || std::ranges::contains(entry.choices, entry.text)) return entry.text;
    reject(key, fmt("'{}' is not one of: {}.", entry.text, join(entry.choices, ", ")));
    return std::nullopt;
}

bool Form::flag(const std::string& key, const std::string& about, bool otherwise) {
    return text(key, about, {"false", "true"}).value_or(otherwise ? "true" : "false") == "true";
}

std::vector<long double> Form::numbers(const std::string& key, const std::string& about, Scalar scalar) {
    Field& entry = field(key, about);
    std::vector<long double> values;
    std::vector<std::string> shown;
    for (const auto& item : has(key) ? settings_.at(key).items : std::vector<std::string>()) {
        auto value = read_number(item, scope, scalar);
        if (value && (*value < lowest(scalar) || *value > highest(scalar)))
            value = bad_input(fmt("{} does not fit in the type {}.", format_number(static_cast<double>(*value)),
                                  scalar_names[scalar]));
        if (!value) {
            reject(key, value.error().message);
            return {};
        }
        values.push_back(*value);
        shown.push_back(format_number(static_cast<double>(*value)));
    }
    if (has(key) && values.empty()) reject(key, "The list is empty. Give it a value, or remove it.");
    entry.value = join(shown, " \u00D7 ");
    return values;
}

std::optional<double> Form::real(const std::string& key, const std::string& about) {
    const auto values = numbers(key, about, Scalar::f64);
    if (values.size() > 1) reject(key, "This takes one value, not a list.");
    return values.size() == 1 ? std::optional(static_cast<double>(values.front())) : std::nullopt;
}

std::optional<std::int64_t> Form::whole(const std::string& key, const std::string& about, std::int64_t min,
                                        std::int64_t max) {
    const auto values = numbers(key, about, Scalar::i64);
    if (values.empty()) return std::nullopt;
    if (values.size() == 1 && values.front() >= min && values.front() <= max)
        return static_cast<std::int64_t>(values.front());
    reject(key, fmt("This evaluates to {}, but must be one number from {} to {}.", field(key, about).value, min,
                    format_number(static_cast<double>(max))));
    return std::nullopt;
}

void Form::reject(const std::string& key, const std::string& error) {
    if (Field& entry = field(key, ""); entry.error.empty()) entry.error = error;
}

void Form::reject_unread(std::string_view prefix) {
    std::vector<std::string> known(allowed_.begin(), allowed_.end());
    for (const Field& entry : fields_) known.push_back(entry.key);
    for (const auto& [key, setting] : settings_) {
        if (!key.starts_with(prefix) || setting.guessed || std::ranges::contains(known, key)) continue;
        reject(key, unknown_key_message(key, known));
        field(key, "").is_unknown = true;
    }
}

Result<> Form::status() const {
    std::vector<std::string> errors;
    for (const Field& entry : fields_)
        if (!entry.error.empty())
            errors.push_back(fmt("{}{}: {}{}", file_.filename().string(), entry.line > 0 ? fmt(":{}", entry.line) : "",
                                 entry.is_unknown ? "" : entry.key + ": ", entry.error));
    if (errors.empty()) return {};
    return bad_input(join(errors, "\n"));
}

}  // namespace spillway
