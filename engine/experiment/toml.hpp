#pragma once

#define TOML_HEADER_ONLY 0  // toml.cpp compiles it once

// toml++ asserts, or assumes, things about its input that malformed files break; its own checks then report them.
#define TOML_ASSERT(expression) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
