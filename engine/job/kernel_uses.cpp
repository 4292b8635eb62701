#include "engine/job/kernel_uses.hpp"

#include <algorithm>

#include "engine/source/kernel_name.hpp"

namespace spillway {

KernelUses::KernelUses(const Source& source, const std::vector<fs::path>& include_folders, const Outline& outline)
    : outline_(outline) {
    std::vector<std::string> texts{source.text};
    for (const Header& header : local_headers(source, include_folders))
        texts.push_back(header_text(source, header.path).value_or(""));
    for (const KernelText& kernel : outline.kernels) declared_.insert(unqualified_name(kernel.name));
    for (const std::string& text : texts) {
        const auto tokens = text.contains("__global__") ? tokenize(text) : std::vector<Token>();
        for (std::size_t i = 0; i + 3 < tokens.size(); ++i)
            if (tokens[i].text == "__global__" && tokens[i + 1].text == "void" && tokens[i + 3].text == "(")
                declared_.emplace(tokens[i + 2].text);
    }
    for (const std::string& text : texts)
        if (std::ranges::any_of(declared_, [&](const std::string& name) { return text.contains(name); })) read(text);
}

void KernelUses::read(std::string_view text) {
    const auto tokens = tokenize(text);
    const auto at = [&](std::size_t i) { return i < tokens.size() ? tokens[i].text : ""; };
    const auto starts_launch = [&](std::size_t i) { return at(i) == "<" && at(i + 1) == "<" && at(i + 2) == "<"; };
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].kind == TokenKind::directive && tokens[i].text.contains("define"))
            for (const Token& inner : tokenize(tokens[i].text.substr(1)))
                if (declared_.contains(inner.text)) passed_on_.emplace(inner.text);
        if (!declared_.contains(at(i))) continue;
        const std::size_t next =
            at(i + 1) == "<" && !starts_launch(i + 1) ? matching_bracket(tokens, i + 1) + 1 : i + 1;
        const bool is_only_set_up = at(i - 2).starts_with("cudaFunc");
        if (starts_launch(next))
            ++launches_[std::string(at(i))];
        else if ((at(next) == "," || at(next) == ")" || at(next) == ";" || at(next) == "}" || at(next) == ":") &&
                 !is_only_set_up)
            passed_on_.emplace(at(i));
    }
}

bool KernelUses::are_all_launches_read(const std::string& name) const {
    const auto written = launches_.find(name);
    return !passed_on_.contains(name) && written != launches_.end() &&
           std::cmp_equal(written->second, std::ranges::count(outline_.launches, name, &LaunchText::kernel));
}

std::vector<std::string> KernelUses::other_files_kernels() const {
    std::vector<std::string> names;
    for (const std::string& name : declared_)
        if ((launches_.contains(name) || passed_on_.contains(name)) &&
            std::ranges::none_of(outline_.kernels,
                                 [&](const KernelText& kernel) { return unqualified_name(kernel.name) == name; }))
            names.push_back(name);
    return names;
}

}  // namespace spillway
