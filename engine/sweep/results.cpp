#include "engine/sweep/results.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::string label_of(const Point& point) {
    const std::string cap = point.cap ? fmt("cap {}", *point.cap) : "no cap";
    return point.variant.empty() ? cap : to_string(point.variant) + ", " + cap;
}

std::string comments_on(const Point& point) {
    std::vector<std::string> parts = point.notes;
    if (!point.cause.empty()) parts.insert(parts.begin(), point.cause);
    return join(parts, " ");
}

CompileOptions options_of(const Results& results, const Point& point) {
    CompileOptions options = results.options;
    options.cap = point.cap;
    set_defines(options.defines, point.variant);
    return options;
}

std::string provenance(const Results& results) {
    const std::string compiler =
        fmt("{}, {}", compiler_label(results.options.compiler, results.compiler_version), results.options.arch.name());
    if (!results.gpu) return compiler + " \u00B7 not launched";
    return fmt("{} \u00B7 {} \u00B7 event timing, L2 {}; median and quartiles", results.gpu->name, compiler,
               cache_names[results.timing.cache]);
}

}  // namespace spillway
