#pragma once

#include "engine/listing/loops.hpp"
#include "engine/listing/scoreboards.hpp"

namespace spillway::gui {

/// What a view draws of a SASS listing's control flow. A long one takes too long to work out on the GUI thread.
struct ListingFlow {
    explicit ListingFlow(std::shared_ptr<const Listing> listing) : sass(std::move(listing)) {
        for (const LoopSummary& loop : summarize_loops(*sass)) loops[loop.head] = describe(loop);
    }

    std::shared_ptr<const Listing> sass;
    Scoreboards scoreboards{*sass};
    std::vector<Branch> branches = branches_of(*sass);
    std::map<std::size_t, std::string> loops;  // by the row of the label
};

}  // namespace spillway::gui
