#include "engine/capture/recorder_service.hpp"

#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"

namespace spillway {
namespace {

void run_pool_worker(const fs::path& stem, const std::stop_token& stop) {
    constexpr int most_tries = 6;  // a new process may have the addresses free
    const auto start = read_file(stem.native() + trial_start_ending)
                           .and_then(parse_capture_json<PoolTrialStart>)
                           .value_or(PoolTrialStart{});
    // On a server the worker needs its own libraries, which were taken out of the search path for the program.
    const auto libraries = environment_variable("LD_LIBRARY_PATH");
    Command command{{"env", "-u", "CUDA_VISIBLE_DEVICES", "-u", "CUDA_DEVICE_ORDER",
                     fmt("LD_LIBRARY_PATH={}{}", (program_folder().parent_path() / "lib").string(),
                         libraries ? ":" + *libraries : "")}};
    std::ranges::copy_if(start.variables, std::back_inserter(command.arguments),
                         [](const std::string& each) { return each.starts_with("CUDA_") && each.contains('='); });
    command.arguments.insert(command.arguments.end(), {program_folder() / "spillway-worker", "--pool-trials", stem,
                                                       std::to_string(start.device)});
    const fs::path answer = stem.native() + trial_answer_ending;
    std::string output;
    for (int tries = 0; tries < most_tries && !is_file(answer) && !stop.stop_requested(); ++tries)
        output = run(command, std::chrono::minutes(30), stop).value_or(Finished{}).output;
    if (!is_file(answer))
        std::ignore = write_file(
            answer, capture_json(PoolTrialAnswer{.problem = fmt("No worker could try the launch. {}", trim(output))}),
            Sync::no);
}

}  // namespace

RecorderService::RecorderService(fs::path folder, std::optional<Seconds> stop_after,
                                 std::function<bool()> have_all_ended, std::function<void()> end_program)
    : folder_(std::move(folder)) {
    watcher_ = std::jthread([this, stop_after, have_all_ended = std::move(have_all_ended),
                             end_program = std::move(end_program)](const std::stop_token& stop) {
        constexpr Seconds time_to_finish(30);  // a launch that is being recorded
        const auto start = Clock::now();
        for (bool has_ended = false; !stop.stop_requested();
             std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
            start_workers(stop);
            if (!stop_after || has_ended || Clock::now() - start < *stop_after) continue;
            if (!has_stopped_.exchange(true)) std::ignore = write_file(folder_ / recorder_stop_name, "", Sync::no);
            has_ended = have_all_ended() || Clock::now() - start > *stop_after + time_to_finish;
            if (has_ended) end_program();
        }
    });
}

void RecorderService::start_workers(const std::stop_token& stop) {
    std::error_code error;
    for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error))
        if (fs::path stem = entry->path();
            stem.extension() == trial_start_ending && !workers_.contains(stem.replace_extension()))
            workers_[stem] = std::async(std::launch::async, run_pool_worker, stem, stop);
}

}  // namespace spillway
