#pragma once

#include "engine/launch/spec.hpp"

namespace spillway {

enum class Check {
    output,       // is the reference's, on the workload's own data
    written,      // every element that the reference writes is written, whatever was there before
    bounds,       // no access to global memory leaves its allocation
    second_data,  // the output is the reference's on other data too
    races,        // compute-sanitizer finds none in shared memory
};
inline constexpr auto check_names = make_names<Check>({{Check::output, "output"},
                                                       {Check::written, "written"},
                                                       {Check::bounds, "bounds"},
                                                       {Check::second_data, "second_data"},
                                                       {Check::races, "races"}});

/// How one check of one kernel ended. There is no way to make one that says nothing.
class Judgement {
public:
    enum class Kind { passed, failed, not_checked, not_needed };

    [[nodiscard]] static Judgement passed() { return {Kind::passed, Status::ok, {}}; }
    [[nodiscard]] static Judgement failed(Status status, std::string cause) {
        return {Kind::failed, status, std::move(cause)};
    }
    [[nodiscard]] static Judgement not_checked(std::string why) {
        return {Kind::not_checked, Status::ok, std::move(why)};
    }
    /// Nothing is left for the check to find, or its tool is not installed, which a remark then says.
    [[nodiscard]] static Judgement not_needed() { return {Kind::not_needed, Status::ok, {}}; }

    [[nodiscard]] Judgement with(std::vector<std::string> more) && {
        remarks = std::move(more);
        return std::move(*this);
    }

    Kind kind;
    Status status;    // that a failure gives the point
    std::string why;  // it failed, or was not checked
    std::vector<std::string> remarks;

private:
    Judgement(Kind its_kind, Status its_status, std::string reason)
        : kind(its_kind), status(its_status), why(std::move(reason)) {}
};

}  // namespace spillway
