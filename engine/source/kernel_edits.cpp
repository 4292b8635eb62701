#include "engine/source/kernel_edits.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/outline.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::string_view spilling_pragma = R"( asm volatile(".pragma \"enable_smem_spilling\";");)";

/// Takes __launch_bounds__(...) and __maxnreg__(...) out of a definition's head: they cannot be combined.
std::string without_limits(std::string head) {
    const auto tokens = tokenize(head);
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i].text != "__launch_bounds__" && tokens[i].text != "__maxnreg__") continue;
        const std::size_t close = matching_bracket(tokens, i + 1);
        if (close == tokens.size()) break;
        const std::size_t start = tokens[i].text.data() - head.data();
        const std::size_t end = head.find_first_not_of(' ', tokens[close].text.data() + 1 - head.data());
        const std::string_view old = std::string_view(head).substr(start, end - start);
        return without_limits(head.replace(start, old.size(), std::ranges::count(old, '\n'), '\n'));
    }
    return head;
}

std::string plain_name(std::string_view kernel) {
    return replace_all(without_template_arguments(without_parameters(kernel)), "(anonymous namespace)::", "");
}

std::vector<KernelText> definitions_in(std::string_view text, const std::string& name) {
    std::vector<KernelText> found = outline_of(text).kernels;
    std::erase_if(found, [&](const KernelText& each) {
        const auto& [shorter, longer] = std::ranges::minmax(each.name, name, {}, &std::string::size);
        return !name.empty() && !("::" + longer).ends_with("::" + shorter);
    });
    return found;
}

}  // namespace

fs::path header_defining(const Source& source, const std::vector<fs::path>& include_folders, std::string_view kernel) {
    if (!definitions_in(source.text, plain_name(kernel)).empty()) return {};
    std::set<fs::path> found;
    for (const Header& header : local_headers(source, include_folders))
        if (!definitions_in(header_text(source, header.path).value_or(""), plain_name(kernel)).empty())
            found.insert(real_path(header.path));
    return found.size() == 1 ? *found.begin() : fs::path();
}

Result<Source> edit_kernel(Source source, const std::vector<fs::path>& include_folders, std::string_view kernel,
                           const KernelEdit& edit) {
    if (edit == KernelEdit{}) return source;
    const fs::path header = header_defining(source, include_folders, kernel);
    SPILLWAY_LET(old, header.empty() ? source.text : header_text(source, header));
    SPILLWAY_LET(text, edit_kernel(old, kernel, edit));
    if (header.empty())
        source.text = std::move(text);
    else
        set_header_text(source, header, std::move(text));
    return source;
}

Result<std::string> edit_kernel(std::string text, std::string_view kernel, const KernelEdit& edit) {
    if (edit == KernelEdit{}) return text;
    const std::string name = plain_name(kernel);
    const std::vector<KernelText> found = definitions_in(text, name);
    if (found.size() != 1)
        return bad_input(fmt("Spillway cannot edit the kernel {}: this file has {} of it. Write {} into it yourself.",
                             name, found.empty() ? "no plain definition" : "several definitions",
                             edit.attribute.empty() ? trim(spilling_pragma) : edit.attribute));

    const auto [head, before_name, body] = found.front().places;
    if (edit.spills_to_shared && !found.front().body.contains("enable_smem_spilling"))
        text.insert(body + 1, spilling_pragma);
    if (edit.attribute.empty()) return text;
    return text.replace(head, before_name - head,
                        without_limits(text.substr(head, before_name - head)) + edit.attribute + " ");
}

std::string to_string(const KernelEdit& edit) {
    if (!edit.spills_to_shared) return edit.attribute;
    return edit.attribute + (edit.attribute.empty() ? "" : ", ") + "spilling to shared";
}

}  // namespace spillway
