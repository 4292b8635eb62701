#pragma once

#include <map>
#include <set>

#include "engine/source/outline.hpp"

namespace spillway {

/// How a source and its headers use their kernels' names.
class KernelUses {
public:
    KernelUses(const Source& source, const std::vector<fs::path>& include_folders, const Outline& outline);

    /// False if the name is also passed on, as to a macro, to cudaLaunchKernel or to a pointer.
    [[nodiscard]] bool are_all_launches_read(const std::string& name) const;
    /// The names that it launches or passes on, and that it declares as kernels without defining them.
    [[nodiscard]] std::vector<std::string> other_files_kernels() const;

private:
    void read(std::string_view text);

    const Outline& outline_;
    std::map<std::string, std::size_t, std::less<>> launches_;
    std::set<std::string, std::less<>> passed_on_;
    std::set<std::string, std::less<>> declared_;
};

}  // namespace spillway
