#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device/launch_config.hpp"

namespace spillway {

/// What stands for a pointer to the program's memory among a group's arguments.
inline constexpr std::string_view pointer_mark = "pointer!";

/// The launches of a kernel that have the same code, grid, block, dynamic shared memory and scalar arguments.
struct LaunchGroup {
    std::uint64_t key = 0;
    std::uint64_t shape_key = 0;  // leaves out the arguments
    Dim3 grid;
    Dim3 block;
    int shared_bytes = 0;
    /// None once there are too many groups, and this one holds launches that differ. A large struct's bytes are left
    /// out.
    std::optional<std::vector<std::string>> arguments;
    std::uint64_t launches = 0;
    std::uint64_t timed_launches = 0;
    std::uint64_t total_ns = 0;

    /// The last group of a kernel with very many grids or blocks. Its own are only those of its first launch.
    [[nodiscard]] bool has_any_shape() const { return shape_key == 0; }
    [[nodiscard]] std::optional<double> mean_ns() const;
    bool operator==(const LaunchGroup&) const = default;
};

/// Two parameters that pointed into one allocation in some launch. They are the same parameter for a struct's members.
struct PointerOverlap {
    std::size_t first = 0;
    std::size_t second = 0;
    bool is_same_address = false;
    bool operator==(const PointerOverlap&) const = default;
};

/// All the launches of one kernel in a program.
struct LaunchSummary {
    std::vector<LaunchGroup> groups;
    std::vector<std::size_t> varying_parameters;  // in order; another pointer is no variation
    std::vector<PointerOverlap> overlaps;

    [[nodiscard]] std::uint64_t launches() const;
    /// Adds another process's.
    void add(const LaunchSummary& other);
    bool operator==(const LaunchSummary&) const = default;
};

/// Eight bytes of a parameter whose value lies in an allocation.
struct ArgumentPointer {
    std::size_t parameter = 0;
    std::size_t offset = 0;
    std::uint64_t address = 0;
    std::uint64_t allocation = 0;  // its start
    bool is_host_memory = false;
};

struct SeenLaunch {
    LaunchConfig config;
    std::vector<std::string> parameters;
    std::vector<ArgumentPointer> pointers;
    std::uint64_t code = 0;  // tells kernels of one name apart
};

class LaunchSummarizer {
public:
    /// Counts the launch, and gives the index of its group.
    std::size_t add(LaunchSummary& summary, const SeenLaunch& launch);

private:
    std::optional<std::vector<std::string>> first_arguments_;
};

}  // namespace spillway
