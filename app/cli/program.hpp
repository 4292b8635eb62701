#pragma once

namespace spillway::cli {

class Renderer;

/// The main function of spillway, which has no renderer, and of spillway-window.
[[nodiscard]] int run_program(int argc, char** argv, const Renderer* renderer);

}  // namespace spillway::cli
