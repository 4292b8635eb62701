#include "engine/remote/remote.hpp"

#include <algorithm>
#include <sstream>

#include "engine/base/text.hpp"
#include "engine/experiment/toml.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

constexpr int remotes_format = 1;

bool is_name(std::string_view text) {
    const auto is_allowed = [](char c) { return is_identifier_char(c) || std::string_view("-.@").contains(c); };
    return !text.empty() && text.size() <= 80 && text[0] != '-' && std::ranges::all_of(text, is_allowed);
}

Result<std::vector<Remote>> parse_remotes(const std::string& text) try {
    const toml::table root = toml::parse(text);
    if (const int format = root["format"].value_or(remotes_format); format != remotes_format)
        return bad_input(
            fmt("It has format {}, and this Spillway reads format {}. Use a newer Spillway.", format, remotes_format));
    std::vector<Remote> remotes;
    if (!root.contains("remote")) return remotes;
    if (!root["remote"].is_array()) return bad_input("Each remote must be under its own [[remote]].");
    for (const toml::node& node : *root["remote"].as_array()) {
        const toml::node_view entry(node);
        SPILLWAY_LET(remote,
                     make_remote(entry["name"].value_or(std::string()), entry["command"].value_or(std::string())));
        remotes.push_back(std::move(remote));
    }
    return remotes;
} catch (const toml::parse_error& error) {
    return bad_input(fmt("Line {}: {}.", error.source().begin.line, error.description()));
}

Result<> write_remotes(const std::vector<Remote>& remotes, const fs::path& path) {
    std::ostringstream text;
    text << "format = " << remotes_format << "\n";
    for (const auto& [name, command] : remotes)
        text << "\n[[remote]]\nname = " << toml::value(name) << "\ncommand = " << toml::value(command) << "\n";
    if (!parse_remotes(text.str())) return bad_input("The command is not valid UTF-8. Type it again.");
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    return write_file(path, text.str());
}

}  // namespace

Result<Remote> make_remote(std::string_view name, std::string_view command) {
    if (name.empty()) return bad_input("Give the remote a name, such as gpu-box.");
    if (!is_name(name))
        return bad_input(
            fmt("'{}' is not a valid name for a remote. Use letters, digits and _ - . @, as in gpu-box.", name));
    const auto words = shell_words(command);
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (words.empty() || words[0].starts_with('-') || std::ranges::any_of(command, is_control))
        return bad_input(
            "A remote's command is one line that starts with a program, such as 'ssh gpu-box' or "
            "'srun --gres=gpu:1'.");
    if (shell_words(fmt("{} sh", command)).size() == words.size())
        return bad_input("The command ends inside a quotation. Close it.");
    if (words == std::vector<std::string>{"ssh"}) return bad_input("Name the host too, as in 'ssh gpu-box'.");
    const bool is_host = words.size() == 1 && is_name(words[0]) && words[0] != "srun";
    return Remote{std::string(name), is_host ? "ssh -T " + words[0] : std::string(trim(command))};
}

fs::path remotes_path() {
    return "/" / xdg_folder("XDG_CONFIG_HOME", ".config") / "spillway/remotes.toml";
}

Result<std::vector<Remote>> read_remotes(const fs::path& path) {
    if (std::error_code error; !fs::exists(path, error)) return {};
    SPILLWAY_LET(file, read_text_file(path));
    return parse_remotes(file.text).transform_error([&](const Error& error) {
        return Error{error.kind, fmt("Cannot read the remotes in {}. {}", path.string(), error.message)};
    });
}

Result<> save_remote(const Remote& remote, const fs::path& path) {
    SPILLWAY_LET(remotes, read_remotes(path));
    const auto old = std::ranges::find(remotes, remote.name, &Remote::name);
    (old == remotes.end() ? remotes.emplace_back() : *old) = remote;
    return write_remotes(remotes, path);
}

Result<> remove_remote(std::string_view name, const fs::path& path) {
    SPILLWAY_LET(remotes, read_remotes(path));
    if (std::erase_if(remotes, [&](const Remote& remote) { return remote.name == name; }) == 0)
        return bad_input(fmt("No remote is called '{}'. 'spillway remote list' shows the saved ones.", name));
    return write_remotes(remotes, path);
}

Result<Remote> find_remote(std::string_view wanted, const fs::path& path) {
    SPILLWAY_LET(remotes, read_remotes(path));
    if (const auto saved = std::ranges::find(remotes, wanted, &Remote::name); saved != remotes.end()) return *saved;
    SPILLWAY_LET(remote, make_remote("unsaved", wanted));
    remote.name = is_name(wanted) ? std::string(wanted) : fmt("'{}'", trim(wanted));
    return remote;
}

std::unexpected<Error> no_nsight_on_a_remote() {
    return fail(ErrorKind::missing,
                "Nsight Compute is used only with this machine's GPUs. For its counters, run 'spillway sweep --ncu' on "
                "the server.");
}

}  // namespace spillway
