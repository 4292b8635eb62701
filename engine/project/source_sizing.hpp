#pragma once

#include <mutex>
#include <set>
#include <unordered_map>

#include "engine/project/footprint.hpp"

namespace spillway {

/// Sizes whole sources through a cache of their figures, which is far smaller than that of their builds. It looks at a
/// header once, however many sources include it, and so serves one pass over a project. Any thread may call it.
class SourceSizer {
public:
    explicit SourceSizer(CompilePool& pool) : pool_(pool) {}

    [[nodiscard]] std::optional<Sizing> find(const Job& job, const std::vector<Footprint>& saved);
    [[nodiscard]] Result<Sizing> size(const Job& job, const std::vector<Footprint>& saved, const std::stop_token& stop);

    /// The files that the sizings so far depend on, whether or not they came from the cache.
    [[nodiscard]] std::vector<std::string> headers() const { return {headers_.begin(), headers_.end()}; }

private:
    [[nodiscard]] std::string key_of(const Job& job, const std::vector<Footprint>& saved) const;
    [[nodiscard]] bool are_unchanged(std::string_view dependencies);

    CompilePool& pool_;
    std::mutex mutex_;
    std::unordered_map<std::uint64_t, bool> verdicts_;  // by the hash of a path and its state
    std::set<std::string> headers_;
};

}  // namespace spillway
