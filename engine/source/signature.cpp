#include "engine/source/signature.hpp"

#include <algorithm>

namespace spillway {
namespace {

constexpr std::size_t max_runs = 4096;

bool add_run(const Run& run, std::vector<Run>& runs) {
    const bool continues = !runs.empty() && runs.back().scalar == run.scalar &&
                           runs.back().offset + (runs.back().count * size_of(run.scalar)) == run.offset;
    if (continues)
        runs.back().count += run.count;
    else
        runs.push_back(run);
    return runs.size() <= max_runs;
}

bool add_runs(const Type& type, std::size_t offset, std::vector<Run>& runs) {
    if (type.kind == Type::Kind::scalar) return add_run({offset, type.scalar}, runs);
    if (type.bytes == 0) return false;
    if (type.kind == Type::Kind::record)
        return std::ranges::all_of(
            type.members, [&](const Member& member) { return add_runs(member.type, offset + member.offset, runs); });
    std::vector<Run> of_one;
    if (type.kind != Type::Kind::array || !add_runs(type.element(), 0, of_one)) return false;
    // An array can be far too long to walk. Unless its elements join up, it soon has too many runs.
    const std::size_t step = type.element().bytes;
    if (of_one.empty()) return true;
    if (const Run& only = of_one.front(); of_one.size() == 1 && only.count * size_of(only.scalar) == step)
        return add_run({offset, only.scalar, type.bytes / size_of(only.scalar)}, runs);
    for (std::size_t at = 0; at < type.bytes; at += step)
        for (const Run& run : of_one)
            if (!add_run({offset + at + run.offset, run.scalar, run.count}, runs)) return false;
    return true;
}

}  // namespace

std::optional<std::vector<Run>> runs_of(const Type& type) {
    std::vector<Run> runs;
    if (!add_runs(type, 0, runs) || runs.empty()) return std::nullopt;
    return runs;
}

std::vector<Member> leaves_of(const Member& parameter) {
    if (parameter.type.kind != Type::Kind::record) return {parameter};
    std::vector<Member> leaves;
    for (Member member : parameter.type.members) {
        member.name = member.name.empty() ? parameter.name : parameter.name + "." + member.name;
        member.offset += parameter.offset;
        for (Member& leaf : leaves_of(member)) leaves.push_back(std::move(leaf));
    }
    return leaves;
}

}  // namespace spillway
