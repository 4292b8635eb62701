#include "engine/profile/time_profile.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/loops.hpp"
#include "engine/listing/scoreboards.hpp"

namespace spillway {
namespace {

/// Finds the row of a program counter, which CUPTI gives from the start of a function.
class RowFinder {
public:
    explicit RowFinder(const Listing& sass) {
        std::vector<std::string_view> labels;
        int section = 0;
        for (std::size_t row = 0; row < sass.size(); ++row) {
            const ListingLine& line = sass[row];
            if (line.kind == LineKind::label) labels.push_back(before(line.text, ":"));
            if (!line.address) continue;
            if (line.address == 0) ++section;
            rows_[{section, *line.address}] = row;
            for (const auto label : std::exchange(labels, {})) starts_[label] = {section, *line.address};
        }
    }

    [[nodiscard]] std::optional<std::size_t> row_of(const PcSamples& samples) const {
        const auto start = starts_.find(samples.function);
        if (start == starts_.end()) return std::nullopt;
        const auto found = rows_.find({start->second.first, start->second.second + samples.offset});
        return found == rows_.end() ? std::nullopt : std::optional(found->second);
    }

private:
    using SectionAddress = std::pair<int, std::uint64_t>;
    std::map<std::string_view, SectionAddress> starts_;
    std::map<SectionAddress, std::size_t> rows_;
};

/// The stall of a warp that waits for this instruction: the long one if it goes through L1.
Stall stall_caused_by(const ListingLine& line) {
    const auto mnemonic = mnemonic_of(line.text);
    const Pipe pipe = pipe_of(line.text);
    const bool stays_on_chip =
        mnemonic.starts_with("LDS") || mnemonic.starts_with("STS") || mnemonic == "ATOMS" || mnemonic == "SHFL";
    const bool is_long = pipe == Pipe::tex || (pipe == Pipe::lsu && !stays_on_chip) || mnemonic == "LDGDEPBAR";
    return is_long ? Stall::long_scoreboard : Stall::short_scoreboard;
}

/// How often each row issues, on some scale. One straight run of code shares its samples, which are few for one row.
std::vector<double> issue_rates(const Listing& sass, const std::vector<TimeShare>& rows) {
    std::vector<double> rates(sass.size());
    for (const auto& [first, end] : straight_runs(sass)) {
        double issued = 0;
        for (std::size_t row = first; row < end; ++row) issued += rows[row].in(Stall::selected);
        for (std::size_t row = first; row < end; ++row) rates[row] = issued / static_cast<double>(end - first);
    }
    return rates;
}

/// Divides each wait on a scoreboard among the instructions that can have set it, by how often they issue.
void charge_waits(const Listing& sass, std::vector<TimeShare>& rows) {
    constexpr double unseen_rate = 1e-12;
    const Scoreboards scoreboards(sass);
    const std::vector<double> rates = issue_rates(sass, rows);
    for (std::size_t row = 0; row < rows.size(); ++row)
        for (const Stall stall : {Stall::long_scoreboard, Stall::short_scoreboard}) {
            const double waited = rows[row].in(stall);
            if (waited == 0) continue;
            auto causes = scoreboards.producers_of(row);
            std::erase_if(causes, [&](std::size_t cause) { return stall_caused_by(sass[cause]) != stall; });
            // A result takes far longer to come than operands take to be read.
            const auto gives_result = [&](std::size_t cause) {
                const auto scoreboard = sass[cause].control->write_scoreboard;
                return scoreboard && awaited_scoreboards(sass[row])[*scoreboard];
            };
            if (std::ranges::any_of(causes, gives_result)) std::erase_if(causes, std::not_fn(gives_result));
            double all = 0;
            for (const std::size_t cause : causes) all += rates[cause] + unseen_rate;
            for (const std::size_t cause : causes) rows[cause].caused += waited * (rates[cause] + unseen_rate) / all;
            if (!causes.empty()) rows[row].passed_on += waited;
        }
}

}  // namespace

double TimeShare::total() const {
    return std::ranges::fold_left(std::views::values(stalls), 0.0, std::plus());
}

std::vector<std::pair<Stall, double>> TimeShare::ranked() const {
    std::vector<std::pair<Stall, double>> all(stalls.begin(), stalls.end());
    std::ranges::stable_sort(all, std::greater(), [](const auto& entry) { return entry.second; });
    return all;
}

std::map<StallGroup, double> TimeShare::by_group() const {
    std::map<StallGroup, double> groups;
    for (const auto& [stall, share] : stalls) groups[group_of(stall)] += share;
    return groups;
}

TimeShare& TimeShare::operator+=(const TimeShare& more) {
    for (const auto& [stall, share] : more.stalls) stalls[stall] += share;
    for (const auto part : {&TimeShare::caused, &TimeShare::passed_on, &TimeShare::spills, &TimeShare::other_local})
        this->*part += more.*part;
    return *this;
}

double TimeProfile::without_line() const {
    double share = whole.total();
    for (const TimeShare& line : std::views::values(lines)) share -= line.total();
    return share;
}

Result<TimeProfile> time_profile_of(const Sampled& sampled, const Listing& sass) {
    constexpr std::uint64_t fewest_samples = 400;  // a share is then good to 5 points
    if (!sampled.why_not_sampled.empty()) return fail(ErrorKind::missing, sampled.why_not_sampled);
    TimeProfile profile{.time_ms = sampled.time_ms};
    profile.rows.resize(sass.size());
    for (const PcSamples& each : sampled.samples) profile.samples += each.count;
    if (profile.samples < fewest_samples)
        return fail(ErrorKind::missing, fmt("The kernel is too short to sample: it gave {}. Profile a larger launch.",
                                            count_of(profile.samples, "sample", "samples")));
    const RowFinder finder(sass);
    for (const PcSamples& each : sampled.samples) {
        if (each.count == 0) continue;
        const auto row = finder.row_of(each);  // none in the driver's own code, such as printf
        const Stall stall = stall_names[each.stall].empty() ? Stall::misc : each.stall;
        (row ? profile.rows[*row] : profile.whole).stalls[stall] +=
            static_cast<double>(each.count) / static_cast<double>(profile.samples);
    }
    charge_waits(sass, profile.rows);
    for (auto&& [line, share] : std::views::zip(sass, profile.rows)) {
        if (line.cause != LocalCause::none)
            (line.cause == LocalCause::spill ? share.spills : share.other_local) = share.charged();
        profile.whole += share;
        if (line.origin && share != TimeShare{}) profile.lines[line.location()] += share;
    }
    return profile;
}

std::vector<std::pair<Location, double>> top_lines(const TimeProfile& profile, std::size_t most,
                                                   const std::function<double(const TimeShare&)>& figure) {
    std::vector<std::pair<Location, double>> lines;
    for (const auto& [line, share] : profile.lines)
        if (figure(share) > 0) lines.emplace_back(line, figure(share));
    std::ranges::stable_sort(lines, std::greater(), [](const auto& entry) { return entry.second; });
    lines.resize(std::min(lines.size(), most));
    return lines;
}

std::string format_share(double share) {
    if (share < 0.0005) return "under 0.1%";
    return share < 0.0995 ? fmt("{:.1f}%", 100 * share) : fmt("{:.0f}%", 100 * share);
}

std::string describe_spill_time(const TimeProfile& profile) {
    const double share = profile.whole.spills;
    if (share < harmless_spill_share)
        return fmt("The spills are harmless: they take {} of the time.", format_share(share));
    std::vector<std::string> places;
    for (const auto& [line, part] : top_lines(profile, 3, &TimeShare::spills))
        if (part >= share / 20) places.push_back(fmt("{} at {}", format_share(part), describe(line)));
    return fmt("Spills take {} of the time{}{}.", format_share(share), places.empty() ? "" : ": ", join(places, ", "));
}

std::vector<double> bar_parts_of(const TimeShare& share, double scale) {
    std::vector<double> parts(stall_group_names.entries.size());
    for (const auto& [group, part] : share.by_group()) parts[std::to_underlying(group)] = part * scale;
    return parts;
}

}  // namespace spillway
