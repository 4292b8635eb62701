#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace spillway::test {

using nlohmann::json;

/// Runs the real program with no display, and with any GPU hidden.
class Cli : public testing::Test {
protected:
    int spillway(const std::vector<std::string>& arguments) {
        Command command{{"/usr/bin/env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM",
                         "CUDA_VISIBLE_DEVICES=", program_folder() / "spillway"},
                        scratch / "",
                        scratch / "errors"};
        command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
        fs::remove(command.error_log);
        const Finished finished = must(run(command, Seconds(120)));
        output = finished.output;
        errors = scratch.read("errors");
        return finished.status;
    }

    Scratch scratch;
    std::string sgemm = sgemm_path();
    std::string output;
    std::string errors;
};

inline void expect_keys(const json& object, const json& wanted) {
    for (const auto& [key, value] : wanted.items()) EXPECT_EQ(object.at(key), value) << key;
}

}  // namespace spillway::test
