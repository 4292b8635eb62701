#define TOML_IMPLEMENTATION
#include "engine/experiment/toml.hpp"
