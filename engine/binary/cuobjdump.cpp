#include "engine/binary/cuobjdump.hpp"

#include <deque>
#include <future>
#include <map>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/binary/cubin_usage.hpp"
#include "engine/system/mapped_file.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

struct Extraction {
    TempFolder folder;
    std::vector<std::string> cubins;  // the names of their files, in the binary's order
    bool has_device_code = true;
};

/// cuobjdump reports success even if it could not write a file.
std::unexpected<Error> cut_short(const std::string& name) {
    return bad_input(fmt("cuobjdump unpacked only part of {}. Make room in {}, or set TMPDIR to another folder.", name,
                         fs::temp_directory_path().string()));
}

/// Unpacks `part` of the binary, or all of it if that is empty.
Result<Extraction> extract(const Toolchain& toolchain, const fs::path& binary, std::string_view part,
                           std::optional<int> capability, const std::stop_token& stop) {
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path input = scratch.path() / "binary";  // it names the cubins after this
    std::error_code error;
    if (part.empty()) fs::create_symlink(fs::absolute(binary), input, error);
    if (!part.empty()) SPILLWAY_TRY(write_file(input, part, Sync::no));
    Command command{{toolchain.cuobjdump, "-xelf", "all", "binary"}, scratch.path()};
    if (capability) command.arguments.insert(command.arguments.end(), {"-arch", Arch{*capability}.name()});
    SPILLWAY_LET(finished, run(command, std::chrono::minutes(10), stop));

    Extraction extraction{std::move(scratch)};
    std::string_view message = "it failed and printed nothing";
    for (const auto line : split(finished.output, '\n')) {
        if (line.starts_with("Extracting ELF file"))
            extraction.cubins.push_back(fs::path(after(line, ": ")).filename());
        if (line.starts_with("cuobjdump")) message = trim(after(line, ":"));
    }
    extraction.has_device_code = !message.contains("does not contain device code");
    if (finished.status == 0 || !extraction.has_device_code || message.contains("No ELF file found")) return extraction;
    if (capability && message.contains("'gpu-architecture'"))  // one that is older than the toolkit
        return extract(toolchain, binary, part, std::nullopt, stop);
    if (message.contains("has been removed"))
        return bad_input(
            fmt("{} has code for {}, which this cuobjdump no longer reads. Choose a later architecture with "
                "--arch, or an older toolkit with --toolkit.",
                binary.filename().string(), before(after(message, "'"), "'")));
    return bad_input(fmt("cuobjdump cannot read {}: {}. It may be damaged, or need a newer toolkit.",
                         binary.filename().string(), message));
}

}  // namespace

Result<bool> read_cubins(const Toolchain& toolchain, const fs::path& binary, std::optional<int> capability,
                         const CubinReader& read, const std::stop_token& stop) {
    if (toolchain.cuobjdump.empty())
        return fail(
            ErrorKind::missing,
            "Opening a binary needs cuobjdump, which was not found. Install the toolkit's cuda-cuobjdump package.");
    // cuobjdump keeps all that it unpacks in memory, which for a large library is gigabytes, so that goes in parts.
    SPILLWAY_LET(file, MappedFile::open(binary));
    auto parts = fatbin_runs(file.bytes());
    if (parts.empty()) parts.emplace_back();
    const std::size_t most_at_once = std::clamp(core_count(), 2, 3);

    std::deque<std::future<Result<Extraction>>> running;
    std::map<Arch, int> counts;
    for (auto next = parts.begin(); next != parts.end() || !running.empty(); running.pop_front()) {
        for (; next != parts.end() && running.size() < most_at_once; ++next)
            running.push_back(std::async(std::launch::async, [&, part = *next] {
                auto extraction = extract(toolchain, binary, part, capability, stop);
                file.release(part);
                return extraction;
            }));
        SPILLWAY_LET(extraction, running.front().get());
        if (!extraction.has_device_code && parts.size() == 1) return false;
        for (const std::string& name : extraction.cubins) {
            SPILLWAY_LET(arch, parse_arch(after(fs::path(name).stem().extension().native(), ".")));
            SPILLWAY_LET(cubin, MappedFile::open(extraction.folder.path() / name));
            if (cubin.bytes().size() < elf_size(cubin.bytes())) return cut_short(binary.filename());
            if (!read({arch, counts[arch]++}, cubin.bytes())) return true;
        }
    }
    return true;
}

Result<std::vector<EmbeddedPtx>> read_embedded_ptx(const Toolchain& toolchain, std::string_view fatbin,
                                                   const std::stop_token& stop) {
    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "binary", fatbin, Sync::no));
    SPILLWAY_LET(dump, run({{toolchain.cuobjdump, "-ptx", "binary"}, scratch.path(), scratch.path() / "errors"},
                           std::chrono::minutes(10), stop));
    if (dump.status != 0)
        return bad_input(
            fmt("cuobjdump cannot read its PTX: {}", trim(read_file(scratch.path() / "errors").value_or(""))));
    std::vector<EmbeddedPtx> found;
    for (std::string_view rest = dump.output; rest.contains("Fatbin ptx code:");) {
        rest = after(rest, "Fatbin ptx code:");
        const auto entry = before(rest, "\nFatbin ");
        const auto head = before(entry, "\n\n");
        found.push_back(
            {std::string(entry.substr(head.size())), std::string(trim(before(after(head, "ptxasOptions ="), "\n")))});
    }
    return found;
}

Result<bool> has_kernels(const Toolchain& toolchain, std::string_view fatbin, const std::stop_token& stop) {
    SPILLWAY_LET(extraction, extract(toolchain, "a fatbin", fatbin, std::nullopt, stop));
    for (const std::string& name : extraction.cubins) {
        SPILLWAY_LET(cubin, MappedFile::open(extraction.folder.path() / name));
        if (cubin.bytes().size() < elf_size(cubin.bytes())) return cut_short("a fatbin");
        if (!kernels_in_cubin(cubin.bytes(), 0).empty()) return true;
    }
    return false;
}

}  // namespace spillway
