#pragma once

#include "engine/experiment/experiment.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// A tuning description in the T1 format, which Kernel Tuner and KTT share, as a source and an experiment.
struct TuningDescription {
    Source source;
    Experiment experiment;
    std::vector<std::string> notes;  // on what was left out; the experiment's text starts with them
};

/// Whether the file is JSON that looks like one.
[[nodiscard]] bool is_t1_file(const fs::path& path);

[[nodiscard]] Result<TuningDescription> read_t1(const fs::path& path);

}  // namespace spillway
