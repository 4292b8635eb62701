#include "engine/results/finding_json.hpp"

#include "engine/results/json.hpp"

namespace spillway {

Json finding_json(const Finding& finding) {
    Json entry{{"kind", finding_names[finding.kind]}, {"title", title_of(finding.kind)}};
    entry.update(location_json(finding.location));
    entry.update(
        {{"evidence", finding.evidence}, {"advice", finding.advice}, {"time_share", or_null(finding.time_share)}});
    return entry;
}

std::vector<Finding> read_counted_findings(const Json& list) {
    std::vector<Finding> findings;
    for (const Json& entry : list)
        if (const auto kind = finding_names.parse(entry.at("kind").get<std::string>());
            kind == FindingKind::bank_conflicts || kind == FindingKind::divergence || kind == FindingKind::uncoalesced)
            findings.push_back({*kind, read_location(entry), entry.at("evidence"), entry.at("advice")});
    return findings;
}

}  // namespace spillway
