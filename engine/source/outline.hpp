#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/source/launch_text.hpp"
#include "engine/system/files.hpp"

namespace spillway {

/// A header whose text is to be compiled in place of its file's.
struct EditedHeader {
    fs::path path;
    std::string text;
    bool operator==(const EditedHeader&) const = default;
};

/// A CUDA file as written in the editor, saved or not.
struct Source {
    fs::path path;  // absolute; its folder is searched for headers
    std::string text;
    std::vector<EditedHeader> edited_headers;
    bool operator==(const Source&) const = default;
};

/// The header's edited text, or else its file's.
[[nodiscard]] Result<std::string> header_text(const Source& source, const fs::path& header);
void set_header_text(Source& source, const fs::path& header, std::string text);

/// A `__global__` function's definition, read from the text without compiling it.
struct KernelText {
    std::string name;                 // with its namespaces
    std::string template_parameters;  // "class T, int N"; empty unless it is a template
    std::string body;
    int line = 0;

    /// Offsets into the text.
    struct Places {
        std::size_t head = 0;
        std::size_t name = 0;
        std::size_t body = 0;
    } places;
    int first_line = 0;
    int last_line = 0;
};

/// A `#define`, `const` or `constexpr` name and the text of its value.
struct Constant {
    std::string name;
    std::string expression;
};

struct Outline {
    std::vector<KernelText> kernels;
    std::vector<Constant> constants;  // leaves out names that are given different values in different places
    std::vector<LaunchText> launches;
};

[[nodiscard]] Outline outline_of(std::string_view text);

[[nodiscard]] bool defines_main(std::string_view text);

struct Header {
    fs::path path;
    int line = 0;  // of the `#include` in the source that leads to it
};

/// The headers that the source includes from its own folder or `include_folders`, directly or not. Some may
/// be pipes or devices.
[[nodiscard]] std::vector<Header> local_headers(const Source& source, const std::vector<fs::path>& include_folders);

/// The outline of the source together with its local headers.
[[nodiscard]] Outline outline_of(const Source& source, const std::vector<fs::path>& include_folders);

}  // namespace spillway
