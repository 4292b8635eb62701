#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace spillway::test {

/// A Python that has the Model Context Protocol's official client; empty if there is none.
inline fs::path mcp_python() {
    const fs::path python = environment_variable("SPILLWAY_MCP_PYTHON")
                                .value_or(program_folder().parent_path() / "toolkit/python-tools/bin/python");
    return is_file(python) ? python : fs::path();
}

/// Starts 'spillway mcp' in the folder `project` of the scratch folder, and gives what tests/mcp/client.py prints.
inline nlohmann::json mcp_session(const Scratch& scratch, const nlohmann::json& calls,
                                  const std::vector<std::string>& arguments = {}) {
    Command command{
        {"/usr/bin/env", "XDG_STATE_HOME=" + (scratch / "state").string(), mcp_python(), test_file("mcp/client.py"),
         scratch.write("calls.json", calls.dump()), program_folder() / "spillway", "mcp"},
        scratch / "project",
        scratch / "errors"};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    const Finished finished = must(run(command, Seconds(200)));
    if (finished.status != 0) throw std::runtime_error(scratch.read("errors"));
    return nlohmann::json::parse(finished.output);
}

inline nlohmann::json edit_call(const std::string& old_text, const std::string& new_text) {
    return {
        {"tool", "try_edit"},
        {"arguments", {{"file", "k.cu"}, {"edits", nlohmann::json::array({{{"old", old_text}, {"new", new_text}}})}}}};
}

}  // namespace spillway::test
