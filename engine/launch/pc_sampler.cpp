#include "engine/launch/pc_sampler.hpp"

#include <cmath>
#include <map>

#include <cupti_pcsampling.h>

#include "engine/base/text.hpp"
#include "engine/capture/cupti_version.hpp"
#include "engine/launch/driver.hpp"
#include "engine/system/library.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

// clang-format off
#define SPILLWAY_SAMPLER_FUNCTIONS(X)                                                                             \
    X(cuptiGetResultString) X(cuptiPCSamplingEnable) X(cuptiPCSamplingDisable) X(cuptiPCSamplingStart)            \
    X(cuptiPCSamplingStop) X(cuptiPCSamplingGetNumStallReasons) X(cuptiPCSamplingGetStallReasons)                 \
    X(cuptiPCSamplingSetConfigurationAttribute) X(cuptiPCSamplingGetData) X(cuptiGetCubinCrc) X(cuptiGetVersion)
// clang-format on

struct Cupti {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_SAMPLER_FUNCTIONS(SPILLWAY_MEMBER)
#undef SPILLWAY_MEMBER
};

Result<Cupti> load_cupti(const std::filesystem::path& path) {
    const auto library = Library::open(path);
    if (!library)
        return fail(ErrorKind::missing,
                    "CUPTI (libcupti.so) was not found on the GPU's machine. Install the toolkit's "
                    "cuda-cupti and cuda-cupti-dev packages there.");
    // CUPTI asks for this one by name alone.
    if (!Library::open(path.parent_path() / "libnvperf_host.so") && !Library::open("libnvperf_host.so"))
        return fail(ErrorKind::missing, fmt("CUPTI needs libnvperf_host.so, which is not in {}. Install the toolkit's "
                                            "cuda-cupti-dev package.",
                                            path.parent_path().string()));
    Cupti cupti;
#define SPILLWAY_BIND(name) SPILLWAY_TRY(library->bind(cupti.name, #name));
    SPILLWAY_SAMPLER_FUNCTIONS(SPILLWAY_BIND)
#undef SPILLWAY_BIND
    std::uint32_t version = 0;
    cupti.cuptiGetVersion(&version);
    SPILLWAY_TRY(check_cupti_version(version, CuptiUse::pc_sampling));
    return cupti;
}

/// Room for CUPTI to hand over records in.
class RecordBuffer {
public:
    explicit RecordBuffer(std::size_t reason_count) : reasons_(records_.size() * reason_count) {
        for (std::size_t i = 0; i < records_.size(); ++i)
            records_[i] = {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &reasons_[i * reason_count]};
        data = {.size = sizeof data, .collectNumPcs = records_.size(), .pPcData = records_.data()};
    }

    CUpti_PCSamplingData data{};

private:
    std::vector<CUpti_PCSamplingPCData> records_{8192};
    std::vector<CUpti_PCSamplingStallReason> reasons_;
};

/// CUPTI's sampler, enabled for as long as this lives.
class PcSampler {
public:
    PcSampler(const Cupti& cupti, std::string_view image) : cupti_(cupti) {
        driver().cuCtxGetCurrent(&context_);
        CUpti_GetCubinCrcParams parameters{CUpti_GetCubinCrcParamsSize, image.size(), image.data()};
        cupti_.cuptiGetCubinCrc(&parameters);
        crc_ = parameters.cubinCrc;
    }
    PcSampler(const PcSampler&) = delete;
    PcSampler& operator=(const PcSampler&) = delete;
    ~PcSampler() {
        CUpti_PCSamplingDisableParams parameters{CUpti_PCSamplingDisableParamsSize, nullptr, context_};
        if (is_enabled_) cupti_.cuptiPCSamplingDisable(&parameters);
    }

    /// Each multiprocessor is sampled every 2^`period` cycles.
    Result<> enable(unsigned period) {
        CUpti_PCSamplingEnableParams parameters{CUpti_PCSamplingEnableParamsSize, nullptr, context_};
        SPILLWAY_TRY(checked(cupti_.cuptiPCSamplingEnable(&parameters)));
        is_enabled_ = true;
        SPILLWAY_TRY(find_reasons());
        return configure(period);
    }

    /// Disabling would wait for a kernel that has timed out, and the process is replaced after that anyway.
    Result<> guarded(const std::function<Result<>()>& work) {
        Result<> done = work();
        if (!done && done.error().kind != ErrorKind::bad_input) is_enabled_ = false;
        return done;
    }

    Result<> sample(const std::function<Result<>()>& launch) {
        CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, context_};
        SPILLWAY_TRY(checked(cupti_.cuptiPCSamplingStart(&start)));
        SPILLWAY_TRY(guarded(launch));
        CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, context_};
        SPILLWAY_TRY(checked(cupti_.cuptiPCSamplingStop(&stop)));
        return collect();
    }

    [[nodiscard]] std::uint64_t kept() const { return kept_; }
    /// The hardware drops samples that come too fast, and not evenly.
    [[nodiscard]] bool has_dropped() const { return has_overflowed_ || 50 * dropped_ > kept_; }

    [[nodiscard]] std::vector<PcSamples> samples() const {
        std::vector<PcSamples> all;
        all.reserve(counts_.size());
        for (const auto& [key, count] : counts_) all.push_back({get<0>(key), get<1>(key), get<2>(key), count});
        return all;
    }

private:
    [[nodiscard]] Result<> checked(CUptiResult status) const {
        if (status == CUPTI_SUCCESS) return {};
        if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) return no_profiler_rights();
        const char* text = nullptr;
        cupti_.cuptiGetResultString(status, &text);
        return fail(ErrorKind::missing,
                    fmt("CUPTI cannot sample this GPU ({}). Stop any other profiler, DCGM too, and use a toolkit that "
                        "is no newer than the driver.",
                        text == nullptr ? "unknown error" : text));
    }

    Result<> find_reasons() {
        std::size_t count = 0;
        CUpti_PCSamplingGetNumStallReasonsParams how_many{CUpti_PCSamplingGetNumStallReasonsParamsSize, nullptr,
                                                          context_, &count};
        SPILLWAY_TRY(checked(cupti_.cuptiPCSamplingGetNumStallReasons(&how_many)));
        if (count == 0) return no_profiler_rights();
        std::vector<std::uint32_t> indices(count);
        std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
        std::vector<char*> pointers(count);
        std::ranges::transform(names, pointers.begin(), [](auto& name) { return name.data(); });
        CUpti_PCSamplingGetStallReasonsParams which{
            CUpti_PCSamplingGetStallReasonsParamsSize, nullptr, context_, count, indices.data(), pointers.data()};
        SPILLWAY_TRY(checked(cupti_.cuptiPCSamplingGetStallReasons(&which)));
        for (std::size_t i = 0; i < count; ++i) {
            const auto name = after(pointers[i], "_issue_stalled_");
            if (name.empty() || name.ends_with("_not_issued")) continue;  // those count some of the same samples again
            reasons_[indices[i]] =
                name == "warpgroup_arrive" ? Stall::gmma : stall_names.parse(name).value_or(Stall::misc);
        }
        return {};
    }

    Result<> configure(unsigned period) {
        std::vector<std::uint32_t> indices(std::views::keys(reasons_).begin(), std::views::keys(reasons_).end());
        configured_.emplace(indices.size());
        fetched_.emplace(indices.size());
        std::vector<CUpti_PCSamplingConfigurationInfo> settings;
        const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
            return settings.emplace_back(type).attributeData;
        };
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {period};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {indices.size(), indices.data()};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {256U << 20U};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {
            &configured_->data};
        set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_WORKER_THREAD_PERIODIC_SLEEP_SPAN)
            .workerThreadPeriodicSleepSpanData = {5};
        CUpti_PCSamplingConfigurationInfoParams parameters{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                                           context_, settings.size(), settings.data()};
        return checked(cupti_.cuptiPCSamplingSetConfigurationAttribute(&parameters));
    }

    Result<> collect() {
        const CUpti_PCSamplingData& data = fetched_->data;
        do {
            CUpti_PCSamplingGetDataParams parameters{CUpti_PCSamplingGetDataParamsSize, nullptr, context_,
                                                     &fetched_->data};
            const CUptiResult status = cupti_.cuptiPCSamplingGetData(&parameters);
            has_overflowed_ = has_overflowed_ || data.hardwareBufferFull != 0;
            if (has_overflowed_) break;
            SPILLWAY_TRY(checked(status));
            dropped_ += data.droppedSamples;
            counts_[{"", 0, Stall::unknown}] += data.nonUsrKernelsTotalSamples;
            kept_ += data.nonUsrKernelsTotalSamples;
            for (const CUpti_PCSamplingPCData& record : std::span(data.pPcData, data.totalNumPcs))
                for (const CUpti_PCSamplingStallReason& reason :
                     std::span(record.stallReason, record.stallReasonCount)) {
                    const auto stall = reasons_.find(reason.pcSamplingStallReasonIndex);
                    if (stall == reasons_.end()) continue;

                    const bool is_ours = record.cubinCrc == crc_ && record.functionName != nullptr;
                    counts_[{is_ours ? record.functionName : "", std::uint64_t{record.pcOffset}, stall->second}] +=
                        reason.samples;
                    kept_ += reason.samples;
                }
        } while (data.totalNumPcs > 0);
        return {};
    }

    Cupti cupti_;
    CUcontext context_ = nullptr;
    std::uint64_t crc_ = 0;
    bool is_enabled_ = false;
    bool has_overflowed_ = false;
    std::map<std::uint32_t, Stall> reasons_;
    std::optional<RecordBuffer> configured_;
    std::optional<RecordBuffer> fetched_;
    std::map<std::tuple<std::string, std::uint64_t, Stall>, std::uint64_t> counts_;
    std::uint64_t kept_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace

Result<std::vector<PcSamples>> sample_program_counters(const SamplerSettings& settings, const SampledWork& work) {
    constexpr double wanted_samples = 100'000;  // a share is then good to 0.3 points, with 95% confidence
    // A long interval can fall in step with the warp scheduler, which moves shares by ten points.
    constexpr double most_samples_a_launch = 2'000'000;
    constexpr int fewest_launches = 3;
    constexpr double cycles_per_ms = 1.5e6;  // roughly; it only decides how many launches it takes
    SPILLWAY_LET(cupti, load_cupti(settings.cupti));
    const double cycles = settings.time_ms * cycles_per_ms * settings.multiprocessors;
    const auto fitting = static_cast<unsigned>(std::ceil(std::log2(std::max(cycles / most_samples_a_launch, 1.0))));
    const unsigned shortest = settings.multiprocessors > 8 ? 7 : 5;
    for (auto period = std::max(shortest, fitting); period <= 31; period += 2) {
        PcSampler sampler(cupti, settings.image);
        SPILLWAY_TRY(sampler.enable(period));

        std::optional<Clock::time_point> deadline;  // from the end of the first launch, which starts CUPTI's threads
        const auto wants_more = [&](int launches) {
            const bool has_enough =
                launches >= fewest_launches && static_cast<double>(sampler.kept()) >= wanted_samples;
            return launches == 0 || (!has_enough && Clock::now() < *deadline && !sampler.has_dropped());
        };
        for (int launches = 0; wants_more(launches); ++launches) {
            SPILLWAY_TRY(sampler.guarded(work.prepare));
            SPILLWAY_TRY(sampler.sample(work.launch));
            if (!deadline) deadline = deadline_in(Seconds(0.2));
        }

        if (!sampler.has_dropped()) return sampler.samples();
    }
    return fail(ErrorKind::missing, "The GPU dropped its samples at every sampling interval. Stop any other profiler.");
}

}  // namespace spillway
