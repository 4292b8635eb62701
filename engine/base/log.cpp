#include "engine/base/log.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace spillway {

bool is_logged(LogCategory category) {
    static const std::vector<std::string> wanted = [] {
        const char* list = std::getenv("SPILLWAY_LOG");
        return split_list(list != nullptr ? list : "");
    }();
    return std::ranges::contains(wanted, "all") || std::ranges::contains(wanted, log_category_names[category]);
}

void write_log(LogCategory category, std::string_view line) {
    static const auto start = std::chrono::steady_clock::now();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::fputs(fmt("[{:.3f} {}] {}\n", elapsed.count(), log_category_names[category], escape_controls(line)).c_str(),
               stderr);
}

}  // namespace spillway
