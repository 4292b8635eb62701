#include "engine/syntax/python_source.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"
#include "engine/syntax/python_builds.hpp"

namespace spillway {
namespace {

constexpr std::string_view build_comment = "// From a Python script, which compiles it with: ";
constexpr auto python_compiler_names = make_names<PythonCompiler>({{PythonCompiler::unknown, "unknown"},
                                                                   {PythonCompiler::cupy, "CuPy"},
                                                                   {PythonCompiler::load_inline, "load_inline"},
                                                                   {PythonCompiler::pycuda, "PyCUDA"}});

/// How the script fills values into a string.
enum class Substitution { none, braces, percent, dollar };

struct CudaString {
    PythonString literal;
    Substitution substitution = Substitution::none;
    bool starts_source = false;        // otherwise Python joins it to the one before
    std::vector<std::string> values;   // after its %, if they go by position
    bool sees_names = false;           // its fields are the script's own names
    std::size_t compiled_begin = 0;    // where its text starts in the compiled text
    std::vector<std::size_t> offsets;  // in the script: of each of those bytes, and of the end
    std::vector<bool> is_filled_in;
};

std::string_view text_in_quotes(std::string_view script, const PythonString& literal) {
    return script.substr(literal.begin, literal.end - literal.begin);
}

bool is_cuda_text(std::string_view text) {
    return std::ranges::any_of(std::array{"__global__", "__device__"},
                               [&](const char* word) { return after(after(text, word), "(").contains('{'); }) &&
           !text.contains(">>> import") && !text.contains("    >>> ");
}

std::vector<CudaString> cuda_strings_in(std::string_view script, const PythonStatements& statements) {
    const std::string code = python_code_of(script);
    const auto are_joined = [&](const PythonString& a, const PythonString& b) {
        const auto between = std::string_view(code).substr(a.stop(), b.start - a.stop());
        return between.find_first_not_of(" \t\n\\+") == std::string_view::npos &&
               (between.contains('+') || !between.ends_with('\n'));
    };
    std::vector<CudaString> found;
    const std::vector literals = statements.strings_in(statements.code());
    for (const auto joined : literals | std::views::chunk_by(are_joined)) {
        std::string text;
        for (const PythonString& literal : joined) text += text_in_quotes(script, literal);
        if (!is_cuda_text(text)) continue;
        const std::string_view statement = statements.statement_at(joined.front().start);
        if (statement.find_first_not_of("\" \t") == std::string_view::npos) continue;  // a docstring
        const std::string_view operand =
            trim(after(statement.substr(joined.back().stop() - statements.offset_of(statement)), "%"));
        std::vector<std::string> values;
        if (operand.starts_with('('))
            std::ranges::copy(statements.items_at(statements.offset_of(operand)) |
                                  std::views::transform([](auto item) { return std::string(item); }),
                              std::back_inserter(values));
        else
            values.emplace_back(trim(operand.substr(0, operand.find_first_of(",)"))));
        const auto next = trim(before(std::string_view(code).substr(joined.back().stop()), "\n"));
        const auto substitution = next.starts_with(".format(") ? Substitution::braces
                                  : next.starts_with('%')      ? Substitution::percent
                                  : trim(std::string_view(code).substr(0, joined.front().start)).ends_with("Template(")
                                      ? Substitution::dollar
                                      : Substitution::none;
        for (const PythonString& literal : joined)
            found.push_back(
                {literal, literal.is_formatted ? Substitution::braces : substitution, &literal == &joined.front(),
                 values, literal.is_formatted || operand.starts_with("locals()") || operand.starts_with("globals()")});
    }
    return found;
}

/// The first piece of a string's text: how many bytes of the script it takes, and what Python makes of it.
struct Piece {
    std::size_t length = 1;
    std::string text;
    bool is_filled_in = false;
};

Piece first_piece(std::string_view rest, const CudaString& string) {
    const char next = rest.size() > 1 ? rest[1] : '\0';
    if (rest[0] == '\\' && !string.literal.is_raw) {
        if (next == '\n') return {2, ""};
        if (const std::size_t escape = std::string_view("nt\\'\"").find(next); escape != std::string_view::npos)
            return {2, {std::string_view("\n\t\\'\"")[escape]}};
    }
    const auto field = [&](std::size_t opening, char closing, std::size_t suffix) {
        const auto name = before(rest.substr(opening), std::string(1, closing));
        return Piece{std::min(rest.size(), opening + name.size() + 1 + suffix), std::string(trim(name)), true};
    };
    const std::string_view marks = std::array{"", "{}", "%", "$"}.at(std::to_underlying(string.substitution));
    if (!marks.contains(rest[0])) return {1, {rest[0]}};
    if (next == rest[0]) return {2, {rest[0]}};
    if (rest[0] == '{') return field(1, '}', 0);
    if (rest.starts_with("${")) return field(2, '}', 0);
    if (rest.starts_with("%(")) return field(2, ')', 1);
    if (rest[0] == '%' && std::string_view("dis").contains(next)) return {2, "", true};
    return {1, rest[0] == '$' ? "" : std::string(1, rest[0]), rest[0] == '$'};
}

struct LaidOut {
    std::string text;
    std::set<std::string> unknown_fields;
};

/// A field is its whole number if the script has only one, and else stays a name for the user to define.
std::string field_text(const std::string& expression, bool sees_names, const PythonStatements& statements,
                       LaidOut& laid_out) {
    const std::string_view value = sees_names ? statements.value_of(expression) : expression;
    if (sees_names && to_integer<std::int64_t>(value)) return std::string(value);
    laid_out.unknown_fields.insert(expression);
    return expression;
}

/// Fills in each string's offsets.
LaidOut lay_out(std::string_view script, const PythonStatements& statements, std::vector<CudaString>& strings) {
    LaidOut laid_out;
    std::string& compiled = laid_out.text;
    std::map<std::pair<std::string, bool>, std::string> fields;
    std::ptrdiff_t lines_behind = 0;
    std::size_t done = 0;
    std::size_t position = 0;
    for (CudaString& string : strings) {
        lines_behind += std::ranges::count(script.substr(done, string.literal.begin - done), '\n');
        // A line that goes on from one string to the next stays one line.
        if (string.starts_source || compiled.ends_with('\n') || compiled.ends_with(';'))
            for (; lines_behind > 0; --lines_behind) compiled += '\n';
        if (string.starts_source) position = 0;
        string.compiled_begin = compiled.size();
        for (done = string.literal.begin; done < string.literal.end;) {
            Piece piece = first_piece(script.substr(done, string.literal.end - done), string);
            const bool is_by_position =
                piece.is_filled_in && piece.text.empty() && string.substitution == Substitution::percent;
            if (is_by_position && position < string.values.size()) piece.text = string.values[position++];
            if (piece.is_filled_in) {
                const auto [known, is_new] = fields.try_emplace({piece.text, string.sees_names || is_by_position});
                if (is_new) known->second = field_text(piece.text, known->first.second, statements, laid_out);
                piece.text = known->second;
            }
            lines_behind +=
                std::ranges::count(script.substr(done, piece.length), '\n') - std::ranges::count(piece.text, '\n');
            // The lines that Python joins at a backslash are made up for where the next line starts.
            const bool starts_line =
                piece.text.empty() ? compiled.empty() || compiled.ends_with('\n') : piece.text == "\n";
            if (starts_line && lines_behind > 0 && !compiled.ends_with('\\') && !compiled.ends_with("\\\n"))
                piece.text.append(std::exchange(lines_behind, 0), '\n');
            compiled += piece.text;
            string.offsets.insert(string.offsets.end(), piece.text.size(), done);
            string.is_filled_in.insert(string.is_filled_in.end(), piece.text.size(), piece.is_filled_in);
            done += piece.length;
        }
        string.offsets.push_back(string.literal.end);
    }
    return laid_out;
}

/// The strings are compiled as one file, so a macro of one reaches the later ones. Empty if that changes none of them.
std::string leaking_macro(std::string_view compiled, const std::vector<CudaString>& strings) {
    std::map<std::string_view, std::size_t> defined;  // and in which source
    std::size_t source = 0;
    for (const CudaString& string : strings) {
        source += string.starts_source ? 1 : 0;
        for (const Token& token : tokenize(compiled.substr(string.compiled_begin, string.offsets.size() - 1))) {
            const std::vector words =
                token.kind == TokenKind::directive ? tokenize(token.text.substr(1)) : std::vector{token};
            if (words.size() > 1 && (words[0].text == "define" || words[0].text == "undef"))
                defined[words[1].text] = source;
            for (const Token& word : words)
                if (const auto macro = defined.find(word.text); macro != defined.end() && macro->second != source)
                    return std::string(word.text);
        }
    }
    return {};
}

/// As it must be written between the string's quotes. None if it cannot be.
std::optional<std::string> python_spelling(std::string text, const CudaString& string) {
    const PythonString& literal = string.literal;
    for (const char mark : std::string_view(std::array{"", "{}", "%", "$"}.at(std::to_underlying(string.substitution))))
        text = replace_all(text, std::string(1, mark), std::string(2, mark));
    const bool is_one_line = literal.quote.size() == 1;
    if (literal.is_raw)
        return text.contains(literal.quote) || (is_one_line && text.contains('\n')) ? std::nullopt
                                                                                    : std::optional(text);
    text = replace_all(text, "\\", "\\\\");
    if (const std::string quote(1, literal.quote[0]); is_one_line || text.contains(quote + quote))
        text = replace_all(text, quote, "\\" + quote);
    return is_one_line ? replace_all(text, "\n", "\\n") : text;
}

bool is_script(const fs::path& path, std::string_view stored) {
    return is_python(path) && !stored.contains(build_comment);  // a results file holds the compiled text
}

}  // namespace

bool is_python(const fs::path& path) {
    return path.extension() == ".py";
}

bool has_cuda_strings(std::string_view script) {
    return script.contains("__global__") && !cuda_strings_in(script, PythonStatements(script)).empty();
}

std::string compiled_text(const fs::path& path, std::string_view stored) {
    if (!is_script(path, stored)) return std::string(stored);
    const PythonStatements statements(stored);
    std::vector strings = cuda_strings_in(stored, statements);
    auto [compiled, unknown_fields] = lay_out(stored, statements, strings);
    std::set<std::size_t> starts;
    for (const CudaString& string : strings) starts.insert(string.literal.start);
    auto [build, calls, doubts] = script_build_of(stored, statements, starts);
    if (const std::string macro = calls > 1 ? leaking_macro(compiled, strings) : ""; !macro.empty())
        doubts.insert(
            fmt("The macro {} of one string reaches another, since Spillway compiles them as one file.", macro));
    compiled += "\n";
    for (const std::string& field : unknown_fields)
        if (is_identifier(field))
            compiled += fmt("#ifndef {1}\n#warning {0}The script computes {1}. Give its value with -D.\n#endif\n",
                            script_doubt_start, field);
        else
            doubts.insert("The script computes a value that it fills into a string.");
    for (const std::string& doubt : doubts) compiled += fmt("#warning {}{}\n", script_doubt_start, doubt);
    return fmt("{}{}{} {}\n", compiled, build_comment, python_compiler_names[build.compiler], join(build.flags, " "));
}

Result<std::vector<SourceEdit>> stored_edits(const fs::path& path, std::string_view stored,
                                             std::vector<SourceEdit> edits) {
    if (!is_script(path, stored)) return edits;
    const PythonStatements statements(stored);
    std::vector strings = cuda_strings_in(stored, statements);
    const std::string wanted = with_edits(lay_out(stored, statements, strings).text, edits);
    for (SourceEdit& edit : edits) {
        const auto string = std::ranges::find_if(strings, [&](const CudaString& each) {
            return each.compiled_begin <= edit.begin && edit.end < each.compiled_begin + each.offsets.size();
        });
        const auto refuse = [&](std::string_view why) {
            return bad_input(
                fmt("The change cannot be written into {}, as {}. Make it by hand.", path.filename().string(), why));
        };
        if (string == strings.end()) return refuse("it does not lie within one Python string");
        const std::size_t begin = edit.begin - string->compiled_begin;
        const std::size_t end = edit.end - string->compiled_begin;
        const auto cuts_value = [&](std::size_t at) {
            return at > 0 && string->offsets[at - 1] == string->offsets[at];
        };
        if (cuts_value(begin) ||
            std::ranges::contains(string->is_filled_in | std::views::take(end) | std::views::drop(begin), true))
            return refuse("it changes a value that Python fills in");
        const auto text = python_spelling(edit.text, *string);
        if (!text) return refuse("the string's quotes cannot hold it");
        edit = {edit.file, string->offsets[begin], string->offsets[end], *text};
    }
    // An edit can join with the quotes or backslashes beside it.
    const std::string script = with_edits(stored, edits);
    const PythonStatements edited(script);
    strings = cuda_strings_in(script, edited);
    if (replace_all(lay_out(script, edited, strings).text, "\n", "") != replace_all(wanted, "\n", ""))
        return bad_input(
            fmt("The change cannot be written into {}, as Python would read it otherwise. Make it by hand.",
                path.filename().string()));
    return edits;
}

Result<std::string> stored_text(const fs::path& path, std::string_view stored, std::string_view compiled) {
    if (!is_script(path, stored)) return std::string(compiled);
    const std::string now = compiled_text(path, stored);
    if (now == compiled) return std::string(stored);
    const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(now, compiled).in1 - now.begin());
    const auto rest = compiled.substr(same_start);
    const auto same_end = static_cast<std::size_t>(
        std::mismatch(rest.rbegin(), rest.rend(), now.rbegin(), now.rend() - static_cast<std::ptrdiff_t>(same_start))
            .first -
        rest.rbegin());
    SPILLWAY_LET(
        edits,
        stored_edits(path, stored,
                     {{path, same_start, now.size() - same_end, std::string(rest.substr(0, rest.size() - same_end))}}));
    return with_edits(stored, edits);
}

PythonBuild python_build_of(std::string_view compiled) {
    PythonBuild build;
    for (const auto word : split(trim(after(compiled, build_comment)), ' '))
        if (const auto compiler = python_compiler_names.parse(word))
            build.compiler = *compiler;
        else
            build.flags.emplace_back(word);
    return build;
}

}  // namespace spillway
