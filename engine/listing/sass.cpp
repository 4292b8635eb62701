#include "engine/listing/sass.hpp"

#include "engine/base/cache.hpp"
#include "engine/base/process.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/local_memory.hpp"

namespace spillway {
namespace {

LocalAccess access_of(std::string_view text) {
    const auto opcode = mnemonic_of(text);
    if (opcode == "LDL") return LocalAccess::load;
    return opcode == "STL" ? LocalAccess::store : LocalAccess::none;
}

/// Line comments hold until the next ones. Several in a row go from an inlined function out to its callers.
struct Origin {
    std::vector<Place> places;
    int ptx_line = 0;
    bool used = false;

    void read(std::string_view comment) {
        const auto file = before(after(comment, "\""), "\", line ");
        const int line = leading_integer(after(comment, "\", line ")).value_or(0);
        if (file.starts_with(".nv_debug_ptx_txt")) {
            ptx_line = line;
            return;
        }
        if (std::exchange(used, false)) places.clear();
        places.push_back({std::string(file), line});
    }
};

Result<std::string> disassemble(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                std::initializer_list<std::string> flags, const std::stop_token& stop) {
    if (toolchain.nvdisasm.empty())
        return fail(ErrorKind::missing,
                    "SASS needs nvdisasm, which was not found. Install the toolkit's cuda-nvdisasm package.");
    std::vector<std::string> indices;
    const auto add = [&](const std::string& symbol) {
        if (const auto index = symbol_index(build.cubin, symbol)) indices.push_back(std::to_string(*index));
    };
    add(kernel.symbol);
    if (is_relocatable(build.cubin))  // otherwise the callees are in the kernel's own section
        for (const Callee& callee : kernel.resources.callees) add(callee.symbol);

    Command command{{toolchain.nvdisasm, "-c", "-fun", join(indices, ","), "kernel.cubin"}};
    command.arguments.insert(command.arguments.end(), flags);
    const std::string key = join({join(command.arguments, " "), stamp_of(toolchain.nvdisasm), build.cubin}, "\n");
    const auto turn = build_cache().take_turn(key, stop);
    SPILLWAY_TRY(turn);
    if (auto known = build_cache().find(key)) return std::move(*known);

    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "kernel.cubin", build.cubin, Sync::no));
    command.folder = scratch.path();
    SPILLWAY_LET(finished, run(command, Seconds(120), stop));
    if (finished.status != 0)
        return fail(ErrorKind::failed,
                    fmt("nvdisasm failed: {} Run 'spillway doctor' to see whether it matches the compiler.",
                        trim(finished.output).substr(0, 500)));
    build_cache().keep(key, finished.output);
    return std::move(finished.output);
}

/// None where the marks cannot be relied on: before CUDA 13 there are none, and in relocatable code each function
/// counts its addresses from 0.
std::optional<std::set<unsigned>> marked_spills(const Build& build, const Kernel& kernel) {
    auto marks = spill_addresses(build.cubin, kernel.symbol);
    const bool may_have_none =
        leading_integer(build.compiler_version) < 13 && marks.empty() && kernel.resources.spills();
    if (may_have_none || (is_relocatable(build.cubin) && !kernel.resources.callees.empty())) return std::nullopt;
    return marks;
}

}  // namespace

Listing parse_sass(std::string_view output, std::string_view unit_path) {
    Listing listing;
    Origin origin;
    for (const auto raw : split(output, '\n')) {
        const auto line = trim(raw);
        if (line.starts_with("//## File")) {
            origin.read(line);
        } else if (line.starts_with(".section")) {
            origin = {};
        } else if (line.starts_with("/*")) {
            auto text = trim(after(line, "*/"));
            if (text.ends_with(';')) text = trim(text.substr(0, text.size() - 1));
            listing.push_back({.text = std::string(text),
                               .local = access_of(text),
                               .address = to_integer<unsigned>(before(line.substr(2), "*/"), 16),
                               .ptx_line = origin.ptx_line});
            set_origin(listing.back(), origin.places, unit_path);
            origin.used = true;
        } else if (line.ends_with(':') && !line.starts_with(".text.")) {
            listing.push_back({.text = std::string(line), .kind = LineKind::label});
        }
    }
    if (!listing.empty() && listing.back().kind == LineKind::label) listing.pop_back();  // marks the section's end
    return listing;
}

Result<Listing> list_sass(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                          const std::stop_token& stop) {
    SPILLWAY_LET(output, disassemble(toolchain, build, kernel, {"-gi", "-gp"}, stop));
    Listing sass = parse_sass(output, build.unit_path);
    explain_local_accesses(sass, build.ptx, marked_spills(build, kernel));
    return sass;
}

Result<Pressure> list_pressure(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                               const Listing& sass, const std::stop_token& stop) {
    SPILLWAY_LET(output, disassemble(toolchain, build, kernel, {"-lrm", "narrow"}, stop));
    return parse_pressure(output, sass);
}

}  // namespace spillway
