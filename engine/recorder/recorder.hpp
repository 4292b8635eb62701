#pragma once

namespace spillway::recorder {

/// Starts to record the calling process, as the folder that the environment names says. It prints nothing and never
/// fails: what goes wrong is written to that folder.
void start();

}  // namespace spillway::recorder
