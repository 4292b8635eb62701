#pragma once

#include "engine/compile/backend.hpp"
#include "engine/compile/build.hpp"
#include "engine/source/signature.hpp"

/// These load NVRTC into the calling process, so only the worker calls them. Others ask a `CompilePool`.
namespace spillway {

/// A source that does not compile gives a build that says why. An error means that no compile took place.
[[nodiscard]] Result<Traced<Build>> compile(const CompileJob& job);

[[nodiscard]] Result<Traced<Interface>> describe_interface(const CompileJob& job);

/// The bytes of an executable, linked with those of the toolkit's libraries that it needs.
[[nodiscard]] Result<std::string> build_program(const CompileJob& job);

[[nodiscard]] ToolVersions probe_tools(const Toolchain& toolchain);

}  // namespace spillway
