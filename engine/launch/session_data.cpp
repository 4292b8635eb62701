// The launches of a session that are made on a second set of data.

#include "engine/base/text.hpp"
#include "engine/launch/fill.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"
#include "engine/launch/varied_data.hpp"

namespace spillway {
namespace {

/// From the start of a capture's first allocation to the end of its last, which a pointer may point at too.
AddressRange span_of(const std::vector<CapturedMemory>& allocations) {
    std::uint64_t start = ~std::uint64_t{0};
    std::uint64_t end = 0;
    for (const CapturedMemory& memory : allocations) {
        if (!memory.is_mapped()) continue;
        start = std::min(start, memory.address);
        end = std::max(end, memory.address + memory.bytes + 1);
    }
    return end == 0 ? AddressRange{} : AddressRange{start, end - start};
}

}  // namespace

void Session::use_first_data() {
    for (DeviceBuffer& buffer : buffers_) buffer.use_first_data();
    second_.reset();
}

Result<> Session::launch_without_leftovers(Loaded& kernel, double timeout_seconds) {
    SPILLWAY_TRY(restore_all());
    SPILLWAY_TRY(support_.overwrite_leftovers());
    SPILLWAY_TRY(kernel.enqueue());
    SPILLWAY_TRY(wait_for_gpu(timeout_seconds));
    return finish_launch();
}

Result<std::vector<std::size_t>> Session::vary_buffers(const DataSet& data) {
    std::vector<std::vector<Variation>> variations(buffers_.size());
    for (const auto& [buffer, variation] : data.buffers) variations.at(buffer).push_back(variation);
    const AddressRange pointers = replay_ ? span_of(replay_->allocations()) : AddressRange{};
    std::vector<std::size_t> varied;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        SPILLWAY_LET(input, varied_input(support_, buffers_[i], variations[i], data.seed, pointers));
        if (input) varied.push_back(i);
        buffers_[i].use_second_data(std::move(input));
    }
    return varied;
}

Result<std::string> Session::find_poor_output(const DataSet& data, const OutputCheck::Buffers& written_first) const {
    std::set<const DeviceBuffer*> expected(written_first.begin(), written_first.end());
    for (const auto& [buffer, variation] : data.buffers)
        if (variation == Variation::output) expected.insert(&buffers_[buffer]);
    for (const DeviceBuffer& buffer : buffers_) {
        const Buffer& spec = buffer.spec();
        if (!check_.compares(buffer)) continue;
        if (buffer.expected_output() == 0) {
            if (expected.contains(&buffer)) return fmt("it does not write '{}'", spec.name);
            continue;
        }
        // One NaN equals another, so too many of them would hide a difference.
        SPILLWAY_LET(before, count_not_finite(support_, spec, buffer.first_output()));
        SPILLWAY_LET(now, count_not_finite(support_, spec, buffer.expected_output()));
        if (now > before + (spec.count * numbers_in(spec.runs) / 10))
            return fmt("it fills '{}' with NaNs or infinities", spec.name);
    }
    return "";
}

Result<Session::SecondData> Session::use_second_data(const DataTrial& trial) {
    use_first_data();
    OutputCheck::Buffers written_first;
    for (DeviceBuffer& buffer : buffers_)
        if (buffer.expected_output() != 0) written_first.push_back(&buffer);
    SPILLWAY_LET(kernel, load_with(*reference_, trial.data.arguments));
    SPILLWAY_LET(varied, vary_buffers(trial.data));
    SecondData second{trial.data, check_, {.varied = std::move(varied)}};

    const auto launch = [&] { return launch_without_leftovers(kernel, trial.timeout_seconds); };
    SPILLWAY_TRY(launch());
    SPILLWAY_LET(changed, written());
    for (DeviceBuffer* buffer : changed) SPILLWAY_TRY(buffer->keep_as_expected_output());
    for (const OutputCheck::Buffers& list : {changed, written_first})
        for (const DeviceBuffer* buffer : list)
            if (check_.compares(*buffer)) second.outcome.written.push_back(buffer - buffers_.data());
    std::vector<std::size_t>& all = second.outcome.written;
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());

    SPILLWAY_LET(poor, find_poor_output(trial.data, written_first));
    second.outcome.why_unusable = poor;
    if (!poor.empty()) return second;
    SPILLWAY_LET(unstable, second.check.settle(support_, writable(), trial.tolerance, launch));
    if (!unstable.empty()) second.outcome.why_unusable = fmt("it gives another '{}' on each launch", unstable);
    return second;
}

Result<DataOutcome> Session::run(const DataTrial& trial) {
    if (!reference_) return bad_input("No launch has given a reference output yet.");
    const auto compare = [&]() -> Result<DataOutcome> {
        if (!second_ || second_->data != trial.data) {
            SPILLWAY_LET(second, use_second_data(trial));
            second_ = std::move(second);
        }
        DataOutcome outcome = second_->outcome;
        if (!trial.launch || !outcome.why_unusable.empty()) return outcome;
        SPILLWAY_LET(kernel, load_with(*trial.launch, trial.data.arguments));
        SPILLWAY_TRY(launch_without_leftovers(kernel, trial.timeout_seconds));
        SPILLWAY_LET(mismatch, second_->check.find_mismatch(support_, writable(), trial.tolerance));
        outcome.mismatch = mismatch;
        return outcome;
    };
    auto outcome = compare();
    take_printed();
    return outcome;
}

}  // namespace spillway
