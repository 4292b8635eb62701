#pragma once

#include <variant>

#include "engine/capture/program_run.hpp"
#include "engine/compile/backend.hpp"
#include "engine/compile/build.hpp"
#include "engine/device/gpu.hpp"
#include "engine/launch/check_spec.hpp"

/// What a worker can be asked. Each request gets one reply: the type beside it, or an `Error`.
namespace spillway {

struct DescribeInterface {
    CompileJob job;
};
/// Compiles and links a source that has a main function.
struct BuildProgram {
    CompileJob job;
};

/// Loads NVRTC and has it compile something small.
struct WarmUp {
    Toolchain toolchain;
    Arch arch;
};
struct ListGpus {};
struct OpenGpu {
    int device = 0;
};
struct ReadBuffer {
    std::size_t buffer = 0;
};
struct Quit {};
struct Done {};

using Request = std::variant<Toolchain,          // ToolVersions
                             CompileJob,         // Traced<Build>
                             DescribeInterface,  // Traced<Interface>
                             ListGpus,           // std::vector<Gpu>
                             OpenGpu,            // std::uint64_t, its free memory
                             Preparation,        // Done
                             Trial,              // Outcome
                             ReadBuffer,         // std::string
                             CountingTrial,      // Counted
                             WatchedTrial,       // Done
                             WarmUp,             // Done
                             Round,              // RoundTimes
                             OriginalTrial,      // Outcome
                             BuildProgram,       // std::string, the executable
                             CaptureRequest,     // CaptureReport
                             SamplingTrial,      // Sampled
                             DataTrial,          // DataOutcome
                             BoundsTrial,        // BoundsOutcome
                             ReachTrial,         // Reach
                             FirstBlocksTrial,   // Done
                             RaceTrial,          // RaceOutcome
                             Quit>;              // none: the worker ends

using Reply = std::variant<Error, ToolVersions, Traced<Build>, Traced<Interface>, std::vector<Gpu>, std::uint64_t, Done,
                           Outcome, std::string, Counted, RoundTimes, CaptureReport, Sampled, DataOutcome,
                           BoundsOutcome, Reach, RaceOutcome>;

/// Payloads are MessagePack.
[[nodiscard]] std::string encode(const Request& request);
[[nodiscard]] std::string encode(const Reply& reply);
[[nodiscard]] Result<Request> decode_request(std::string_view payload);
[[nodiscard]] Result<Reply> decode_reply(std::string_view payload);

}  // namespace spillway
