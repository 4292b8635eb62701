#include "engine/compile/nvcc_arguments.hpp"

#include <algorithm>
#include <span>

#include "engine/base/text.hpp"
#include "engine/compile/flag_table.hpp"
#include "engine/compile/flags.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

using ShellWords = std::vector<std::string>;

/// An option together with its value, however the two were written.
struct Option {
    const KnownFlag* known = nullptr;
    std::string spelling;  // "-ftz" or "--ftz"; the whole word if it is not known
    std::string value;

    [[nodiscard]] bool is(std::string_view name) const { return known != nullptr && known->name == name; }
    [[nodiscard]] std::string as_word() const {
        if (known == nullptr || known->takes == Takes::nothing) return spelling;
        return known->short_name == "O" ? "-O" + value : spelling + "=" + value;
    }
};

/// Leaves out the program and its input files.
std::vector<Option> options_in(const ShellWords& words, const KnownFlag* (*find)(std::string_view)) {
    std::vector<Option> options;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (word.starts_with('@')) options.push_back({compiler_flag("options-file"), "--options-file", word.substr(1)});
        if (word == "-iquote" && i + 1 < words.size()) {
            options.push_back({nullptr, word + words[++i]});
            continue;
        }
        if (word.size() < 2 || !word.starts_with('-')) continue;
        const KnownFlag* known = find(flag_name(word));
        const KnownFlag* letter = std::string_view("DUILlOt").contains(word[1]) ? find(word.substr(1, 1)) : nullptr;
        if (known == nullptr && letter != nullptr)
            options.push_back({letter, word.substr(0, 2), word.substr(2)});
        else if (known == nullptr || known->takes == Takes::nothing)
            options.push_back({known, word});
        else if (word.contains('=') || i + 1 == words.size())
            options.push_back({known, std::string(before(word, "=")), std::string(after(word, "="))});
        else
            options.push_back({known, word, words[++i]});
    }
    return options;
}

/// nvcc splits a list at each comma that is neither quoted nor escaped. Quotes stay in the item.
ShellWords items_of(std::string_view list) {
    ShellWords items(1);
    bool is_quoted = false;
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (list[i] == '"') is_quoted = !is_quoted;
        if (list[i] == ',' && !is_quoted)
            items.emplace_back();
        else
            items.back() += list[list[i] == '\\' && i + 1 < list.size() ? ++i : i];
    }
    std::erase(items, "");
    return items;
}

/// What is forwarded to another program goes through a shell.
ShellWords forwarded_words(std::string_view list) {
    return shell_words(replace_all(join(items_of(list), " "), "\"", ""));
}

class ArgumentReader {
public:
    explicit ArgumentReader(const fs::path& folder) : folder_(folder) {}

    Result<NvccArguments> read(const ShellWords& words) {
        SPILLWAY_TRY(gather(words));
        // The preprocessor gets the host compiler's arguments before nvcc's own.
        SPILLWAY_TRY(read_host(host_words_));
        for (const Option& option : options_) SPILLWAY_TRY(read(option));
        for (const Option& option : options_in(ptxas_words_, ptxas_flag)) keep("-Xptxas=" + option.as_word(), option);
        add_targets();
        return std::move(read_);
    }

private:
    Result<> gather(const ShellWords& words) {
        for (Option& option : options_in(words, compiler_flag)) {
            const auto forward_to = [&](ShellWords& forwarded) {
                for (std::string& word : forwarded_words(option.value)) forwarded.push_back(std::move(word));
            };
            if (option.is("options-file")) {
                for (const std::string& name : items_of(option.value)) SPILLWAY_TRY(gather_file(path_of(name)));
            } else if (option.is("compiler-options")) {
                forward_to(host_words_);
            } else if (option.is("ptxas-options")) {
                forward_to(ptxas_words_);
            } else if (option.known == nullptr) {
                host_words_.push_back(option.spelling);  // as under -forward-unknown-to-host-compiler
            } else {
                options_.push_back(std::move(option));
            }
        }
        return {};
    }

    Result<> gather_file(const fs::path& path) {
        SPILLWAY_LET(words, words_in_file(path));
        return gather(words);
    }

    Result<ShellWords> words_in_file(const fs::path& path) {
        constexpr std::size_t most_files = 100;
        if (read_.option_files.size() == most_files)
            return bad_input(fmt("The command reads more than the limit of {} options files. Does {} name itself?",
                                 most_files, path.filename().string()));
        read_.option_files.push_back(path);
        const auto file = read_text_file(path, 1U << 20U);
        if (!file)
            return bad_input("The command takes options from a file that is not usable. " + file.error().message);
        return shell_words(file->text);
    }

    [[nodiscard]] fs::path path_of(const std::string& name) const {
        // Going up from a link leads elsewhere than going up from its name.
        const fs::path path = folder_ / replace_all(name, "\"", "");
        return name.contains("..") ? real_path(path) : path.lexically_normal();
    }

    Result<> read_host(const ShellWords& words) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::string& word = words[i];
            constexpr std::array shared_with_nvcc{"-D", "-U", "-I", "-isystem", "-include", "-iquote"};
            const auto* start =
                std::ranges::find_if(shared_with_nvcc, [&](auto name) { return word.starts_with(name); });
            if (start != shared_with_nvcc.end()) {
                const bool has_different_output = word == *start && i + 1 < words.size();
                SPILLWAY_TRY(read_item(*compiler_flag(*start == shared_with_nvcc.back() ? "I" : flag_name(*start)),
                                       has_different_output ? words[++i] : std::string(after(word, *start))));
            } else if (word.starts_with('@')) {
                SPILLWAY_LET(more, words_in_file(path_of(word.substr(1))));
                SPILLWAY_TRY(read_host(more));
            } else if (word.starts_with("--cuda-gpu-arch=") || word.starts_with("--offload-arch=")) {
                for (const auto arch : split(after(word, "="), ',')) add_target(fmt("arch={0},code={0}", arch));
            } else if (is_kept_host_flag(word)) {
                read_.options.flags.push_back("-Xcompiler=" + word);
            } else if (word.starts_with('-')) {
                const bool is_harmless = word.starts_with("-W") || word.starts_with("-g") ||
                                         word.starts_with("-pedantic") || word.starts_with("--W") || word == "-pipe" ||
                                         word == "-w" || word == "--coverage" ||
                                         (word.starts_with("-f") && !word.starts_with("-fpack-struct"));
                (is_harmless && !word.starts_with("-Wp,") ? read_.left_out : read_.unsupported).push_back(word);
            }
        }
        return {};
    }

    Result<> read_item(const KnownFlag& flag, const std::string& item) {
        CompileOptions& options = read_.options;
        if (item.empty()) return {};
        if (flag.name == "define-macro") {
            SPILLWAY_LET(macro, parse_define(item));
            define(options, macro);
        }
        if (flag.name == "undefine-macro") {
            if (!check_flag("-U" + item))
                return bad_input(fmt("-U needs the name of a macro, and is given '{}'.", item));
            undefine(options, item);
        }
        if (flag.name == "include-path") options.include_folders.push_back(path_of(item));
        if (flag.name == "system-include") options.system_folders.push_back(path_of(item));
        if (flag.name == "pre-include")  // one that is not in the working folder is looked for like any header
            options.pre_includes.push_back(is_file(path_of(item)) ? path_of(item).string() : item);
        if (flag.name == "gpu-code") codes_.push_back(item);
        return {};
    }

    Result<> read(const Option& option) {
        CompileOptions& options = read_.options;
        if (option.known->use == FlagUse::own && option.known->takes == Takes::list) {
            for (const std::string& item : items_of(option.value)) SPILLWAY_TRY(read_item(*option.known, item));
        } else if (option.is("std")) {
            options.standard = replace_all(option.value, "gnu", "c");
        } else if (option.is("use_fast_math")) {
            options.fast_math = true;
        } else if (option.known->use == FlagUse::own) {
            options.relocatable = option.value != "false" && !option.is("device-w");
        } else if (option.is("gpu-architecture")) {
            arch_ = option.value;
        } else if (option.is("generate-code")) {
            add_target(option.value);
        } else if (option.known->use != FlagUse::routine) {
            if (option.known->takes != Takes::list)  // the last one holds
                std::erase_if(options.flags,
                              [&](const std::string& old) { return compiler_flag(flag_name(old)) == option.known; });
            keep(option.as_word(), option);
        }
        return {};
    }

    void keep(const std::string& word, const Option& option) {
        const bool only_silences =
            option.is("Xcudafe") && std::ranges::all_of(forwarded_words(option.value), [](const std::string& inner) {
                return !inner.starts_with('-') || inner.starts_with("--diag_") || inner == "--display_error_number";
            });
        read_.is_link_optimized |= option.is("dlink-time-opt") || option.is("lto");
        const bool is_harmless = option.known != nullptr && (option.known->use == FlagUse::harmless || only_silences);
        (check_flag(word) ? read_.options.flags : is_harmless ? read_.left_out : read_.unsupported).push_back(word);
    }

    void add_target(const std::string& gencode) {
        if (read_.target != TargetChoice::open) read_.target = TargetChoice::named;
        read_.is_link_optimized |= gencode.contains("lto_");
        const auto targets = parse_gencode(gencode);
        if (targets.empty() || gencode.contains("lto_")) read_.unsupported.push_back("-gencode=" + gencode);
        for (const CodeTarget& target : targets)
            if (!std::ranges::contains(read_.options.flags, gencode_flag(target)))
                read_.options.flags.push_back(gencode_flag(target));
    }

    void add_targets() {
        if (arch_ == "native" || arch_.starts_with("all"))
            read_.target = TargetChoice::open;
        else if (!arch_.empty())
            add_target(fmt("arch={},code={}", replace_all(arch_, "lto_", "compute_"),
                           codes_.empty() ? arch_ : join(codes_, ",")));
    }

    const fs::path& folder_;
    NvccArguments read_;
    std::vector<Option> options_;
    ShellWords host_words_;
    ShellWords ptxas_words_;
    std::string arch_;
    ShellWords codes_;
};

}  // namespace

Result<NvccArguments> read_nvcc_arguments(const std::vector<std::string>& words, const fs::path& folder) {
    return ArgumentReader(folder).read(words);
}

Result<> add_flag(CompileOptions& options, const std::string& flag, const fs::path& folder) {
    const Result<> as_it_is = check_flag(flag);
    if (as_it_is) add_options(options, {.flags = {flag}});
    const KnownFlag* known = compiler_flag(flag_name(flag));
    if (as_it_is || (known != nullptr && known->name == "options-file")) return as_it_is;
    const auto read = read_nvcc_arguments({flag}, folder);
    if (!read || !read->left_out.empty() || !read->unsupported.empty() || read->options == CompileOptions{})
        return as_it_is;
    add_options(options, read->options);
    return {};
}

}  // namespace spillway
