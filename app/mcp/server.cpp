#include "app/mcp/server.hpp"

#include <iostream>
#include <thread>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/base/version.hpp"

namespace spillway::mcp {
namespace {

enum class RpcError : std::int16_t {
    parse = -32700,
    invalid_request = -32600,
    unknown_method = -32601,
    invalid_parameters = -32602
};

Json rpc_error(RpcError code, const std::string& message) {
    return {{"code", std::to_underlying(code)}, {"message", message}};
}

std::string one_line(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json greeting(const Json& parameters, const std::string& instructions) {
    constexpr auto known = std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
    const std::string asked = parameters.value("protocolVersion", "");
    return {{"protocolVersion", std::ranges::contains(known, asked) ? asked : std::string(known.front())},
            {"capabilities", {{"tools", Json::object()}}},
            {"serverInfo", {{"name", "spillway"}, {"version", version()}}},
            {"instructions", instructions}};
}

Json tool_list(const std::vector<Tool>& tools) {
    Json list = Json::array();
    for (const Tool& tool : tools)
        list.push_back({{"name", tool.name},
                        {"description", tool.description},
                        {"inputSchema",
                         {{"type", "object"},
                          {"properties", tool.properties},
                          {"required", tool.required},
                          {"additionalProperties", false}}}});
    return {{"tools", list}};
}

Result<Json> run_tool(const Tool& tool, const Json& arguments, const std::stop_token& stop) try {
    for (const auto& [name, value] : arguments.items())
        if (!tool.properties.contains(name)) return bad_input(fmt("{} has no argument '{}'.", tool.name, name));
    for (const std::string& name : tool.required)
        if (!arguments.contains(name)) return bad_input(fmt("{} needs the argument '{}'.", tool.name, name));
    return tool.run(arguments, stop);
} catch (const Json::exception& error) {
    return bad_input(fmt("The arguments do not fit the schema of {}: {}", tool.name, after(error.what(), "] ")));
}

Json tool_result(const Result<Json>& answer) {
    Json result{
        {"content", Json::array({{{"type", "text"}, {"text", answer ? one_line(*answer) : answer.error().message}}})},
        {"isError", !answer}};
    if (answer) result["structuredContent"] = *answer;
    return result;
}

}  // namespace

void Server::write(Json message) {
    message["jsonrpc"] = "2.0";
    const std::scoped_lock lock(output_mutex_);
    std::cout << one_line(message) << '\n' << std::flush;
}

void Server::send(const char* key, Json value, const Json& id) {
    write({{"id", id}, {key, std::move(value)}});
}

void Server::report_progress(std::string_view message) {
    const Json::json_pointer token("/_meta/progressToken");
    const std::scoped_lock lock(mutex_);
    if (!calls_.empty() && calls_.front().parameters.contains(token) && !calls_.front().stop.stop_requested())
        write({{"method", "notifications/progress"},
               {"params",
                {{"progressToken", calls_.front().parameters.at(token)},
                 {"progress", ++progress_},
                 {"message", message}}}});
}

void Server::run_calls(const std::vector<Tool>& tools, const std::stop_token& closed) {
    for (std::unique_lock lock(mutex_); has_call_.wait(lock, closed, [this] { return !calls_.empty(); });
         calls_.pop_front()) {
        const Call call = calls_.front();
        lock.unlock();
        const Tool& tool = *std::ranges::find(tools, call.parameters.at("name").get<std::string>(), &Tool::name);
        const auto answer =
            call.stop.stop_requested()
                ? cancelled()
                : run_tool(tool, call.parameters.value("arguments", Json::object()), call.stop.get_token());
        if (!call.stop.stop_requested()) send("result", tool_result(answer), call.id);
        lock.lock();
    }
}

void Server::handle(const Json& message, const std::vector<Tool>& tools, const std::string& instructions) {
    const std::string method = message.value("method", "");
    const Json parameters = message.value("params", Json::object());
    if (method == "notifications/cancelled") {
        std::unique_lock lock(mutex_);
        const auto call = std::ranges::find(calls_, parameters.value("requestId", Json()), &Call::id);
        const std::stop_source stop = call != calls_.end() ? call->stop : std::stop_source();
        lock.unlock();
        stop.request_stop();
    }
    if (!message.contains("id") || method.empty()) return;
    const Json& id = message.at("id");
    if (method == "initialize") return send("result", greeting(parameters, instructions), id);
    if (method == "ping") return send("result", Json::object(), id);
    if (method == "tools/list") return send("result", tool_list(tools), id);
    if (method != "tools/call")
        return send("error", rpc_error(RpcError::unknown_method, fmt("There is no method '{}'.", method)), id);
    if (const std::string name = parameters.value("name", ""); !std::ranges::contains(tools, name, &Tool::name))
        return send("error", rpc_error(RpcError::invalid_parameters, fmt("There is no tool '{}'.", name)), id);
    const std::scoped_lock lock(mutex_);
    calls_.push_back({id, parameters});
    has_call_.notify_one();
}

void Server::serve(const std::vector<Tool>& tools, const std::string& instructions) {
    constexpr std::size_t most_values = 1'000'000;
    const std::jthread runner([&](const std::stop_token& closed) { run_calls(tools, closed); });
    for (std::string line; std::getline(std::cin, line);) {
        if (trim(line).empty()) continue;
        const Json message = check_json_limits(line, most_values) ? Json::parse(line, nullptr, false) : Json();
        try {
            if (message.is_object())
                handle(message, tools, instructions);
            else
                send("error", rpc_error(RpcError::parse, "Each line must be one JSON object."), nullptr);
        } catch (const Json::exception& error) {
            send("error", rpc_error(RpcError::invalid_request, error.what()), message.value("id", Json()));
        }
    }
    std::unique_lock lock(mutex_);
    const std::deque unanswered = calls_;
    lock.unlock();
    for (const Call& call : unanswered) call.stop.request_stop();
}

}  // namespace spillway::mcp
