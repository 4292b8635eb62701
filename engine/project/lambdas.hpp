#pragma once

#include "engine/compile/build.hpp"
#include "engine/ptx/module.hpp"

namespace spillway {

struct Lambda {
    Location location;  // of its opening bracket
    std::string hash;   // of its tokens, so the same wherever it is moved
};

/// Finds the lambda that a kernel such as for_each runs, by the build's line information.
class LambdaFinder {
public:
    LambdaFinder(const Source& source, const Build& build) : texts_(source), build_(build) {}

    /// That in the source itself, or else the innermost in the user's headers.
    [[nodiscard]] std::optional<Lambda> run_by(const Kernel& kernel);

private:
    struct Span {
        int first_line = 0;
        int last_line = 0;
        std::string hash;
    };

    /// In a header, or for "" in the source.
    const std::vector<Span>& lambdas_in(const std::string& header);

    SourceTexts texts_;
    const Build& build_;
    std::optional<PtxModule> module_;
    std::vector<std::string_view> lines_;  // of the PTX
    std::map<std::string, std::vector<Span>> spans_;
};

}  // namespace spillway
