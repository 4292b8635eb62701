#pragma once

#include "tests/cli/cli.hpp"

namespace spillway::test {

inline std::string clean_kernel(const std::string& name = "good") {
    return fmt("__global__ void {}(float* p) {{ p[threadIdx.x] += 1; }}\n", name);
}

/// Statements that take 1,024 bytes of local memory.
inline constexpr const char* local_array =
    "float a[256]; for (int i = 0; i < 256; i++) a[i] = p[i]; a[(int)p[300]] += 1; p[0] = a[(int)p[301]];";

inline std::string offending_kernel(const std::string& name = "bad") {
    return fmt("__global__ void {}(float* p) {{ {} }}\n", name, local_array);
}

/// Builds a project in the scratch folder with the real compilers.
class Building : public Cli {
protected:
    static std::string nvcc() {
        const Toolchain& tools = pool().toolchain();
        return tools.nvcc.string() + (tools.host_compiler.empty() ? "" : " -ccbin=" + tools.host_compiler.string());
    }

    std::string shell(const std::string& command) {  // NOLINT(modernize-use-nodiscard)
        const Finished finished = must(run({{"/bin/sh", "-ec", command}, scratch / ""}, Seconds(200)));
        if (finished.status != 0) throw std::runtime_error(command + "\n" + finished.output);
        return finished.output;
    }

    /// Each entry is a file and its command.
    void write_database(const std::vector<std::pair<std::string, std::string>>& entries) {
        json list = json::array();
        for (const auto& [file, command] : entries)
            list.push_back({{"directory", (scratch / "").string()}, {"file", file}, {"command", command}});
        scratch.write("compile_commands.json", list.dump());
    }
};

}  // namespace spillway::test
