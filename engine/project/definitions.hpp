#pragma once

#include <map>

#include "engine/project/footprint.hpp"

/// Finding the kernels that are written in a file, and telling whether any file compiles them.
namespace spillway {

[[nodiscard]] NotJudged uncompiled_kernel(const fs::path& file, const KernelText& text, std::string reason,
                                          std::string remedy);

/// The macros that stand for `__global__`, or for a whole kernel.
class KernelMacros {
public:
    void read(std::string_view text);

    /// With those that one of the macros hides. A kernel that a macro writes whole has that macro's name and no body.
    [[nodiscard]] std::vector<KernelText> kernels_in(std::string_view text) const;

private:
    std::map<std::string, std::vector<std::string>, std::less<>> words_;  // of every macro's replacement
};

class CompiledKernels {
public:
    /// The sizing must outlive this.
    void add(const Sizing& sizing);

    /// Whether one of them comes from that definition. A binary has no lines, so there the qualified name decides.
    [[nodiscard]] bool has(const NotJudged& uncompiled) const;

private:
    std::multimap<fs::path, const SizedKernel*> by_file_;
    std::multimap<std::string, const SizedKernel*> without_lines_;  // by unqualified name
};

}  // namespace spillway
