#include "engine/profile/stall_words.hpp"

#include <algorithm>

namespace spillway {
namespace {

struct StallWords {
    Stall stall;
    StallGroup group;
    const char* nsight_name;
    const char* meaning;
};

constexpr auto stall_words = std::to_array<StallWords>({
    {Stall::selected, StallGroup::issuing, "Selected", "issuing"},
    {Stall::not_selected, StallGroup::issuing, "Not Selected", "ready while another warp issues"},
    {Stall::wait, StallGroup::arithmetic, "Wait", "waiting for an arithmetic result"},
    {Stall::math_pipe_throttle, StallGroup::arithmetic, "Math Pipe Throttle", "waiting for a busy math pipeline"},
    {Stall::dispatch_stall, StallGroup::arithmetic, "Dispatch Stall", "waiting for the dispatcher"},
    {Stall::gmma, StallGroup::arithmetic, "GMMA", "waiting for a warpgroup matrix product"},
    {Stall::long_scoreboard, StallGroup::memory, "Long Scoreboard", "waiting for global or local memory"},
    {Stall::lg_throttle, StallGroup::memory, "LG Throttle", "queuing for global or local memory"},
    {Stall::tex_throttle, StallGroup::memory, "Tex Throttle", "queuing for the texture unit"},
    {Stall::imc_miss, StallGroup::memory, "IMC Miss", "waiting for constant memory"},
    {Stall::drain, StallGroup::memory, "Drain", "waiting for stores before exit"},
    {Stall::short_scoreboard, StallGroup::shared_memory, "Short Scoreboard",
     "waiting for shared memory or a special function"},
    {Stall::mio_throttle, StallGroup::shared_memory, "MIO Throttle", "queuing for shared memory or a special function"},
    {Stall::barrier, StallGroup::synchronization, "Barrier", "waiting at a barrier"},
    {Stall::membar, StallGroup::synchronization, "Membar", "waiting at a memory fence"},
    {Stall::sleeping, StallGroup::synchronization, "Sleeping", "sleeping"},
    {Stall::branch_resolving, StallGroup::other, "Branch Resolving", "waiting for a branch"},
    {Stall::no_instructions, StallGroup::other, "No Instructions", "waiting for an instruction fetch"},
    {Stall::misc, StallGroup::other, "Misc", "stalled for another reason"},
    {Stall::unknown, StallGroup::other, "unknown", "in code that CUPTI does not report on"},
});
static_assert(stall_words.size() == stall_names.entries.size());

const StallWords& words_for(Stall stall) {
    return *std::ranges::find(stall_words, stall, &StallWords::stall);
}

}  // namespace

StallGroup group_of(Stall stall) {
    return words_for(stall).group;
}

std::string describe(Stall stall) {
    return words_for(stall).meaning;
}

std::string nsight_name(Stall stall) {
    return words_for(stall).nsight_name;
}

}  // namespace spillway
