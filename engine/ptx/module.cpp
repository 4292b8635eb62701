#include "engine/ptx/module.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// PTX writes integers as C does.
std::optional<int> leading_literal(std::string_view text) {
    text = trim(text);
    const std::string digits = lower_case(text.substr(0, text.find_first_not_of("0123456789abcdefxABCDEFX")));
    if (digits.starts_with("0x") || digits.starts_with("0b"))
        return to_integer(digits.substr(2), digits[1] == 'x' ? 16 : 2);
    return to_integer(digits, digits.starts_with('0') ? 8 : 10);
}

std::array<int, 3> read_extents(std::string_view operands) {
    std::array<int, 3> extents{1, 1, 1};
    const auto parts = split(operands, ',');
    for (std::size_t i = 0; i < std::min(parts.size(), extents.size()); ++i)
        extents[i] = std::clamp(leading_literal(parts[i]).value_or(1), 1, 1024);
    return extents;
}

/// Reads the directives between a kernel's parameters and its body.
void read_directives(std::string_view text, EntryPoint& entry) {
    for (const auto directive : split(text, '.')) {
        const auto operands = directive.substr(std::min(directive.size(), directive.find_first_of(" \t\n")));
        if (directive.starts_with("minnctapersm")) entry.min_blocks = leading_literal(operands);
        if (directive.starts_with("maxnreg")) entry.max_registers = leading_literal(operands);
        if (directive.starts_with("reqntid")) entry.required_block = read_extents(operands);
        if (directive.starts_with("reqnctapercluster")) entry.required_cluster = read_extents(operands);
        if (directive.starts_with("blocksareclusters")) entry.blocks_are_clusters = true;
        if (directive.starts_with("maxntid")) {
            const auto [x, y, z] = read_extents(operands);
            entry.max_threads = x * y * z;
        }
    }
}

/// With as many characters and lines as before.
std::string without_block_comments(std::string_view ptx) {
    std::string text(ptx);
    for (auto at = text.find_first_of("/\""); at != std::string::npos; at = text.find_first_of("/\"", at + 1)) {
        if (text[at] == '"' || text[at + 1] == '/') {
            at = std::min(text.size(), text.find_first_of(text[at] == '"' ? "\"\n" : "\n", at + 1));
        } else if (text[at + 1] == '*') {
            const auto end = std::min(text.size() - 2, text.find("*/", at + 2)) + 2;
            for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
            --at;
        }
    }
    return text;
}

std::string_view leading_symbol(std::string_view text) {
    text = trim(text);
    if (text.starts_with('(')) text = trim(after(text, ")"));  // the return value
    if (text.starts_with(',')) text = trim(text.substr(1));
    return text.substr(0, text.find_first_of("(,; \t["));
}

/// PTX is ASCII, so other bytes of a file's name are octal escapes.
std::string unescaped(std::string_view name) {
    std::string plain;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const auto code = name[i] == '\\' && i + 3 < name.size() ? to_integer(name.substr(i + 1, 3), 8) : std::nullopt;
        i += code ? 3 : name[i] == '\\' && i + 1 < name.size() ? 1 : 0;
        plain += code ? static_cast<char>(*code) : name[i];
    }
    return plain;
}

PtxPlace read_loc(std::string_view line) {
    const auto operands = trim(after(line, ".loc"));
    return {leading_integer(operands).value_or(0), leading_integer(after(operands, " ")).value_or(0)};
}

/// Whether it is no more than what is left of a kernel that only returns, prints or traps.
bool is_idle(std::string_view line) {
    constexpr std::array starts{".",        "$",        "ret",  "exit",  "trap", "ld.param",
                                "st.param", "st.local", "mov.", "cvta.", "add."};
    return line.size() < 2 || (std::ranges::count(line, ';') < 2 &&
                               std::ranges::any_of(starts, [&](const char* start) { return line.starts_with(start); }));
}

void keep_extreme(std::optional<int>& kept, std::optional<int> value, bool is_most) {
    if (value && (!kept || (*value > *kept) == is_most)) kept = value;
}

class ModuleReader {
public:
    void read(std::string_view raw, int number) {
        const std::string spaced = replace_all(trim(before(raw, "//")), "\t", " ");
        const std::string_view line = spaced;
        if (state_ == State::body) return read_body(line, number);
        if (state_ == State::head) return read_head(line, number);
        if (!line.starts_with('.')) return;
        if (line.starts_with(".file")) {
            const auto quoted = after(raw, "\"");
            module.files[leading_integer(line.substr(5)).value_or(0)] = unescaped(quoted.substr(0, quoted.rfind('"')));
        } else if (line.contains(".entry ") || line.contains(".func ") || line.ends_with(".entry")) {
            function_ = {.is_kernel = line.contains(".entry"), .first_line = number};
            head_.clear();
            state_ = State::head;
            read_head(after(line, function_.is_kernel ? ".entry" : ".func"), number);
        } else if (line.starts_with(".extern") && line.contains(".shared ")) {
            dynamic_arrays_.push_back(read_declaration(line).name);
        } else if (line.contains(".const ") || line.contains(".global ")) {
            if (!line.contains(".extern") && !line.contains(".managed"))
                module.variables.push_back(read_declaration(line));
        }
    }

    PtxModule module;

private:
    void read_head(std::string_view line, int number) {
        const auto end = line.find_first_of(line.contains(".pragma") ? "{" : "{;");
        head_.append(line.substr(0, end)) += ' ';
        if (end == std::string_view::npos) return;
        state_ = line[end] == '{' ? State::body : State::outside;  // or it is only a declaration
        if (state_ == State::outside) return;
        symbol_ = leading_symbol(head_);
        const std::string_view rest = std::string_view(head_).substr(head_.find(symbol_) + symbol_.size());
        if (function_.is_kernel) {
            for (const std::string& parameter : split_list(before(after(rest, "("), ")"))) {
                function_.parameters.push_back(read_declaration(parameter));
                function_.entry.parameter_bytes.push_back(function_.parameters.back().bytes());
            }
            read_directives(rest.contains(')') ? after(rest, ")") : rest, function_.entry);
        }
        function_.body_line = number;
        read_body(trim(line.substr(end + 1)), number);
    }

    void read_body(std::string_view line, int number) {
        depth_ += std::ranges::count(line, '{') - std::ranges::count(line, '}');
        read_statement(line);
        if (depth_ < 0) {
            function_.last_line = number;
            for (const std::string& callee : function_.calls)
                function_.does_work |= callee != "vprintf" && callee != "__assertfail" && !module.is_idle(callee);
            module.functions[symbol_] = std::move(function_);
            state_ = State::outside;
            depth_ = 0;
        }
    }

    void read_statement(std::string_view line) {
        const auto instruction = line.starts_with('@') ? trim(after(line, " ")) : line;
        const bool is_call =
            instruction.starts_with("call ") || instruction.starts_with("call.uni") || instruction == "call";
        if (is_call || awaits_callee_) {  // the callee's name may be on the next line
            const auto callee = leading_symbol(is_call ? after(instruction, " ") : line);
            if (!callee.empty()) function_.calls.emplace(callee);
            awaits_callee_ = callee.empty();
        }
        if (line.starts_with(".loc ") && function_.place.file == 0) function_.place = read_loc(line);
        if (line.starts_with('.')) return;
        is_in_call_ |= is_call;
        function_.does_work |= !is_in_call_ && !is_idle(line);
        is_in_call_ &= !line.contains(';');
        function_.allocates |= line.contains("alloca.");
        note_uses(line, function_.entry);
    }

    void note_uses(std::string_view line, EntryPoint& entry) const {
        constexpr std::array threads{"%tid.x", "%tid.y", "%tid.z"};
        constexpr std::array blocks{"%ctaid.x", "%ctaid.y", "%ctaid.z"};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            entry.thread_axes[axis] |= line.contains(threads[axis]);
            entry.block_axes[axis] |= line.contains(blocks[axis]);
        }
        entry.grid_sync |= line.contains("%envreg1") || line.contains("%envreg2");  // the grid barrier's address
        entry.cluster_features |=
            line.contains("%cluster") || line.contains("barrier.cluster") || line.contains("mapa.");
        entry.tensor_maps |= line.contains(".bulk.tensor") || line.contains(".prefetch.tensor");
        for (const char* access : {"tex.", "tld4.", "suld.", "sust.", "sured."})
            entry.textures |= line.starts_with(access);
        if (const auto change = after(line, "setmaxnreg."); !change.empty()) {
            const auto operand = trim(before(after(change, ".u32"), ";"));
            const bool raises = change.starts_with("inc");
            keep_extreme(raises ? entry.raised_registers : entry.lowered_registers,
                         operand.starts_with("0x") ? to_integer(operand.substr(2), 16) : to_integer(operand), raises);
        }
        for (const auto& name : dynamic_arrays_)
            for (const char* end : {";", "]", "+", ","})
                entry.dynamic_shared |= line.contains(" " + name + end) || line.contains("[" + name + end);
    }

    enum class State { outside, head, body };
    State state_ = State::outside;
    PtxFunction function_;
    std::string head_;  // from after .entry or .func
    std::string symbol_;
    std::ptrdiff_t depth_ = 0;
    bool awaits_callee_ = false;
    bool is_in_call_ = false;
    std::vector<std::string> dynamic_arrays_;
};

}  // namespace

std::vector<std::string> PtxModule::callees(const std::string& symbol) const {
    std::vector<std::string> reached;
    const auto visit = [&](const std::string& caller) {
        const auto function = functions.find(caller);
        if (function == functions.end()) return;
        for (const auto& callee : function->second.calls)
            if (functions.contains(callee) && !std::ranges::contains(reached, callee)) reached.push_back(callee);
    };
    visit(symbol);
    for (std::size_t i = 0; i < reached.size(); ++i) visit(reached[i]);  // NOLINT(modernize-loop-convert): it grows
    return reached;
}

bool PtxModule::is_idle(const std::string& symbol) const {
    const auto function = functions.find(symbol);
    return function != functions.end() && !function->second.does_work;
}

EntryPoint PtxModule::entry_point(const std::string& symbol) const {
    EntryPoint entry = functions.at(symbol).entry;
    for (const auto& callee : callees(symbol)) {
        const EntryPoint& used = functions.at(callee).entry;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            entry.thread_axes[axis] |= used.thread_axes[axis];
            entry.block_axes[axis] |= used.block_axes[axis];
        }
        entry.dynamic_shared |= used.dynamic_shared;
        entry.grid_sync |= used.grid_sync;
        entry.cluster_features |= used.cluster_features;
        entry.tensor_maps |= used.tensor_maps;
        entry.textures |= used.textures;
        keep_extreme(entry.raised_registers, used.raised_registers, true);
        keep_extreme(entry.lowered_registers, used.lowered_registers, false);
    }
    return entry;
}

PtxModule parse_ptx_module(std::string_view ptx) {
    ModuleReader reader;
    int number = 0;
    const std::string text = without_block_comments(ptx);
    for (const auto line : split(text, '\n')) reader.read(line, ++number);
    return std::move(reader.module);
}

FunctionText function_text(const PtxFunction& function, const std::vector<std::string_view>& lines) {
    const std::string_view opening = lines[function.body_line - 1];
    const std::string_view closing = before(lines[function.last_line - 1], "//");
    const auto* const body = opening.begin() + opening.find('{') + 1;
    return {{lines[function.first_line - 1].begin(), body},
            {body, std::max(body, closing.begin() + std::min(closing.size(), closing.rfind('}')))}};
}

std::map<int, std::string> ptx_files(std::string_view ptx) {
    ModuleReader reader;
    for (auto rest = after(ptx, ".file"); !rest.empty(); rest = after(rest, ".file"))
        if (const auto line = before(rest, "\n"); leading_integer(line) && line.contains('"'))
            reader.read(fmt(".file{}", line), 0);
    return std::move(reader.module.files);
}

std::optional<Place> place_of(std::string_view ptx, int ptx_line) {
    PtxPlace last;
    int number = 0;
    for (const auto raw : split(ptx, '\n')) {
        if (++number > ptx_line) break;
        if (trim(raw).starts_with(".loc\t") || trim(raw).starts_with(".loc ")) last = read_loc(raw);
    }
    const auto files = ptx_files(ptx);
    const auto file = files.find(last.file);
    return file == files.end() || last.line == 0 ? std::nullopt : std::optional(Place{file->second, last.line});
}

}  // namespace spillway
