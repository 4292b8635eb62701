#pragma once

#include "engine/check/check.hpp"

/// A check's outcome for people and for CI services. Those want paths from the repository's root, so a file that is in
/// `base` is named from there.
namespace spillway {

struct CheckOutcome {
    const Project& project;
    const std::vector<CheckMessage>& messages;
    fs::path base;
    std::vector<Excluded> excluded;
};

/// The message, with its architecture if the project has several.
[[nodiscard]] std::string message_text(const CheckMessage& message, bool with_arch);
/// "passes", or "fails with 2 errors and 1 broken file".
[[nodiscard]] std::string check_verdict(const CheckOutcome& outcome);

/// "Judged: 3 kernels with nvcc 13.0.88, 2 as built. Excluded: 1."
[[nodiscard]] std::string describe_coverage(const CheckOutcome& outcome);

/// SARIF 2.1.0, as GitHub's code scanning takes it.
[[nodiscard]] std::string to_sarif(const CheckOutcome& outcome, std::string_view version);
/// A suite for each file and architecture, and a case for each kernel.
[[nodiscard]] std::string to_junit(const CheckOutcome& outcome);
[[nodiscard]] std::string to_markdown(const CheckOutcome& outcome);

}  // namespace spillway
