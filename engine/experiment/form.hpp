#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/experiment/experiment.hpp"
#include "engine/experiment/expression.hpp"
#include "engine/source/scalar.hpp"

namespace spillway {

/// One key that was asked for, and what came of it. The Launch panel shows these as they are.
struct Field {
    std::string key;
    std::string about;  // what belongs here
    std::string text;   // empty if it is not set
    std::string value;  // what an expression came to
    std::string error;
    std::vector<std::string> choices;
    bool is_list = false;
    bool guessed = false;
    bool is_unknown = false;  // nothing reads it
    int line = 0;
    bool operator==(const Field&) const = default;
};

/// The items of what was typed into a field. Commas part them, except those that belong to a flag, a define or a path.
[[nodiscard]] std::vector<std::string> items_typed(const Field& field, std::string_view text);

/// Reads typed values out of settings. A bad one gives nothing and an error on its field, so that all the errors
/// show at once, each in its place.
class Form {
public:
    Form(Settings settings, fs::path file) : settings_(std::move(settings)), file_(std::move(file)) {}

    Scope scope;

    [[nodiscard]] const Settings& settings() const { return settings_; }
    [[nodiscard]] bool has(std::string_view key) const { return settings_.contains(key); }
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
    /// A path in the file is relative to the file.
    [[nodiscard]] fs::path resolve(const std::string& path) const {
        return (file_.parent_path() / path).lexically_normal();
    }

    std::vector<std::string> list(const std::string& key, const std::string& about);
    std::optional<std::string> text(const std::string& key, const std::string& about,
                                    std::vector<std::string> choices = {});
    bool flag(const std::string& key, const std::string& about, bool otherwise = false);
    std::optional<double> real(const std::string& key, const std::string& about);
    /// Rounds down.
    std::optional<std::int64_t> whole(const std::string& key, const std::string& about, std::int64_t min,
                                      std::int64_t max);
    /// Numbers that must fit the type. Empty if the key is missing or bad.
    std::vector<long double> numbers(const std::string& key, const std::string& about, Scalar scalar);

    template <class Enum, std::size_t Size>
    std::optional<Enum> choice(const std::string& key, const std::string& about, const Names<Enum, Size>& names) {
        return names.parse(text(key, about, names.all()).value_or(""));
    }

    /// The first error on a field stands.
    void reject(const std::string& key, const std::string& error);
    /// Counts a key as known although nothing reads it now.
    void allow(const std::string& key) { allowed_.insert(key); }
    void reject_unread(std::string_view prefix);

    /// All the errors, one a line, each with its place in the file.
    [[nodiscard]] Result<> status() const;

private:
    Field& field(const std::string& key, const std::string& about);

    Settings settings_;
    fs::path file_;
    std::vector<Field> fields_;
    std::set<std::string> allowed_;
};

}  // namespace spillway
