#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/profile/findings.hpp"
#include "engine/results/results.hpp"
#include "engine/system/files.hpp"

namespace spillway::gui {

/// A sample's folder holds NAME.cu, its experiment file, lesson.md and recorded results.
struct Sample {
    fs::path source;
    std::string title;     // the lesson's heading
    std::string question;  // its first paragraph
    std::string lesson;    // Markdown
};

/// In the gallery's order.
[[nodiscard]] std::vector<Sample> installed_samples();

/// The sample whose installed source this is.
[[nodiscard]] std::optional<Sample> sample_at(const fs::path& source);

/// Whether writing this file would change the installed samples.
[[nodiscard]] bool is_among_samples(const fs::path& file);

/// `name` is "results" for the sweep that the experiment file describes.
[[nodiscard]] Result<Results> recorded_results(const Sample& sample, const std::string& name);

/// The bank conflicts, divergence and uncoalesced accesses that were counted for a variant with no cap.
[[nodiscard]] std::vector<Finding> recorded_findings(const fs::path& source, const std::string& variant);

}  // namespace spillway::gui
