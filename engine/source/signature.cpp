#include "engine/source/signature.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_runs = 4096;

bool add_runs(const Type& type, std::size_t offset, std::size_t repeats, std::vector<Run>& runs) {
    if (type.kind == Type::Kind::scalar) {
        const bool continues = !runs.empty() && runs.back().scalar == type.scalar &&
                               runs.back().offset + (runs.back().count * type.bytes) == offset;
        if (continues)
            runs.back().count += repeats;
        else
            runs.push_back({offset, type.scalar, repeats});
        return runs.size() <= max_runs;
    }
    if (type.bytes == 0) return false;
    if (type.kind == Type::Kind::array)
        return add_runs(type.element(), offset, repeats * (type.bytes / type.element().bytes), runs);
    if (type.kind != Type::Kind::record) return false;
    for (std::size_t i = 0; i < repeats; ++i)
        for (const Member& member : type.members)
            if (!add_runs(member.type, offset + (i * type.bytes) + member.offset, 1, runs)) return false;
    return true;
}

}  // namespace

std::optional<std::vector<Run>> runs_of(const Type& type) {
    std::vector<Run> runs;
    if (!add_runs(type, 0, 1, runs) || runs.empty()) return std::nullopt;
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
