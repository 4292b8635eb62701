#pragma once

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace spillway {

/// Which items of an old and a new list are the same thing, and what is left over on either side.
template <class Old, class New>
struct Pairing {
    std::vector<const Old*> gone;
    std::vector<const New*> added;
    std::vector<std::pair<const Old*, const New*>> pairs;

    enum class Ties {
        skip,        // a key must be that of one item on each side
        if_as_many,  // in order, if each side has as many
        in_order,    // the first with the first, and so on
    };

    /// Pairs the leftovers that have the same key.
    void pair_by(const auto& key_of, Ties ties) {
        if (gone.empty() || added.empty()) return;
        struct Places {
            std::vector<std::size_t> old;
            std::size_t added = 0;
            std::size_t paired = 0;
        };
        std::unordered_map<std::string, Places> groups;
        for (std::size_t i = 0; i < gone.size(); ++i) groups[key_of(*gone[i])].old.push_back(i);
        std::vector<Places*> own;
        own.reserve(added.size());
        for (const New* item : added) ++own.emplace_back(&groups[key_of(*item)])->added;
        for (std::size_t i = 0; i < added.size(); ++i) {
            Places& group = *own[i];
            const bool is_tied = group.old.size() > 1 || group.added > 1;
            if (group.paired == group.old.size() || (is_tied && ties == Ties::skip) ||
                (ties == Ties::if_as_many && group.old.size() != group.added))
                continue;
            pairs.emplace_back(std::exchange(gone[group.old[group.paired++]], nullptr),
                               std::exchange(added[i], nullptr));
        }
        std::erase(gone, nullptr);
        std::erase(added, nullptr);
    }
};

}  // namespace spillway
