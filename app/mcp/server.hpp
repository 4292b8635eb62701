#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "engine/base/result.hpp"
#include "engine/table/json_values.hpp"

/// The Model Context Protocol's stdio transport, with tools, progress and cancellation.
namespace spillway::mcp {

struct Tool {
    std::string name;
    std::string description;
    Json properties;  // a JSON Schema for each argument
    std::vector<std::string> required;
    /// It may throw as nlohmann::json does, for an argument of the wrong type.
    std::function<Result<Json>(const Json& arguments, const std::stop_token& stop)> run;
};

class Server {
public:
    /// Answers requests until its input ends. Tools run one at a time, in the order asked.
    void serve(const std::vector<Tool>& tools, const std::string& instructions);

    /// Sends a progress notification for the running call, if the client asked for those.
    void report_progress(std::string_view message);

private:
    struct Call {
        Json id;
        Json parameters;
        std::stop_source stop;
    };

    void handle(const Json& message, const std::vector<Tool>& tools, const std::string& instructions);
    void run_calls(const std::vector<Tool>& tools, const std::stop_token& closed);
    void send(const char* key, Json value, const Json& id);
    void write(Json message);

    std::mutex mutex_;
    std::condition_variable_any has_call_;
    std::deque<Call> calls_;  // the first is running
    int progress_ = 0;
    std::mutex output_mutex_;
};

}  // namespace spillway::mcp
