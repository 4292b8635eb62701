#include "engine/recorder/pool_trial_client.hpp"

#include <thread>

#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/system/process.hpp"

namespace spillway::recorder {

PoolTrialClient::~PoolTrialClient() {
    if (has_worker_) std::ignore = write_file(path_of(trial_request_ending), "", Sync::no);  // which ends it
    std::remove(capture_path().c_str());
}

std::string PoolTrialClient::path_of(const char* ending) const {
    return fmt("{}-{}{}", stem_, round_, ending);
}

PoolTester PoolTrialClient::tester() {
    return {[this] { start_worker(); },
            [this](const Capture& capture, const ReachableMemory& memory) {
                std::remove(capture_path().c_str());
                return write_capture(capture_path(), capture, memory.contents(cubin_));
            },
            [this](const PoolTrials& trials) { return run(trials); }};
}

void PoolTrialClient::start_worker() {
    if (has_worker_ || !device_) return;
    PoolTrialStart start{*device_};
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"})
        if (const auto value = environment_variable(name)) start.variables.push_back(fmt("{}={}", name, *value));
    has_worker_ = write_file(path_of(trial_start_ending), capture_json(start), Sync::no).has_value();
}

PoolTrialAnswer PoolTrialClient::run(const PoolTrials& trials) {
    start_worker();
    if (!std::exchange(has_worker_, false))
        return {.problem = "That takes launches that fault, and under MPS they would end the GPU's other clients."};
    const auto sent = write_file(path_of(trial_request_ending),
                                 capture_json(PoolTrialRequest{capture_path(), trials, timeout_ms_}), Sync::no);
    const fs::path answer = path_of(trial_answer_ending);
    ++round_;
    const auto deadline = deadline_in(Seconds(120 + (static_cast<double>(timeout_ms_ * trials.size()) / 1000)));
    while (sent && !is_file(answer) && is_folder(answer.parent_path()) && Clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return read_file(answer)
        .and_then(parse_capture_json<PoolTrialAnswer>)
        .value_or(PoolTrialAnswer{.problem = "Spillway gave no answer."});
}

}  // namespace spillway::recorder
