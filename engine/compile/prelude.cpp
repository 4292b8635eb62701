#include "engine/compile/prelude.hpp"

#include <vector>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

// One name a line. The 64-bit types are those that the toolkit's own headers define under NVRTC.
constexpr std::string_view definitions = R"(typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned long ulong;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffff
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#define INFINITY (__builtin_huge_valf())
#define NAN (__builtin_nanf(""))
#define M_PI 3.14159265358979323846
)";

}  // namespace

std::string prelude(std::string_view log) {
    std::string text;
    int number = 0;
    for (const auto line : split(definitions, '\n')) {
        ++number;
        const bool blamed = log.contains(fmt("line {} of {}", number, prelude_name)) ||
                            log.contains(fmt("line {} of \"{}", number, prelude_name));
        text.append(blamed ? "" : line).append("\n");
    }
    return text;
}

std::string without_prelude_redefinitions(std::string_view log) {
    std::vector<std::string> kept;
    bool is_dropping = false;  // a message goes on in indented lines
    for (const auto line : split(log, '\n')) {
        if (!line.starts_with(' ')) is_dropping = after(line, ": warning #47-D: ").contains(prelude_name);
        if (!is_dropping) kept.emplace_back(line);
    }
    return join(kept, "\n");
}

}  // namespace spillway
