#include "engine/listing/sass.hpp"

#include <algorithm>
#include <future>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/listing/control.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/nvdisasm_input.hpp"
#include "engine/system/cache.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

LocalAccess access_of(std::string_view text) {
    const auto opcode = mnemonic_of(text);
    if (opcode == "LDL") return LocalAccess::load;
    return opcode == "STL" ? LocalAccess::store : LocalAccess::none;
}

/// Line comments hold until the next ones. Several in a row go from an inlined function out to its callers.
struct LineComments {
    std::vector<Place> places;
    int ptx_line = 0;
    bool used = false;
    bool has_changed = false;
    Origin origin;
    std::string_view own_ptx;  // the first that is named; linked code has that of other files too

    void read(std::string_view comment) {
        has_changed = true;
        const auto file = before(after(comment, "\""), "\", line ");
        const int line = leading_integer(after(comment, "\", line ")).value_or(0);
        if (file.starts_with(".nv_debug_ptx_txt")) {
            if (own_ptx.empty()) own_ptx = file;
            ptx_line = file == own_ptx ? line : 0;
            return;
        }
        if (std::exchange(used, false)) places.clear();
        places.push_back({std::string(file), line});
    }
};

using Kernels = std::vector<const Kernel*>;

/// Some code has its callees in sections of their own, and other code in the kernel's.
std::vector<std::string> sections_for(const Kernel& kernel, const std::set<std::string, std::less<>>& with_sections) {
    std::vector<std::string> symbols{kernel.symbol};
    for (const Callee& callee : kernel.resources.callees)
        if (with_sections.contains(callee.symbol)) symbols.push_back(callee.symbol);
    return symbols;
}

/// It takes half a second to start, so for more than one kernel it is given the whole file.
Result<std::string> run_nvdisasm(const Toolchain& toolchain, const std::string& cubin, const Kernels& kernels,
                                 const std::vector<std::string>& flags, const std::stop_token& stop) {
    if (toolchain.nvdisasm.empty())
        return fail(ErrorKind::missing,
                    "SASS needs nvdisasm, which was not found. Install the toolkit's cuda-nvdisasm package.");
    Command command{{toolchain.nvdisasm, "-c", "kernel.cubin"}};
    command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
    if (kernels.size() == 1) {
        std::vector<std::string> indices;
        for (const std::string& symbol : sections_for(*kernels.front(), functions_with_sections(cubin)))
            if (const auto index = symbol_index(cubin, symbol)) indices.push_back(std::to_string(*index));
        command.arguments.insert(command.arguments.end(), {"-fun", join(indices, ",")});
    }
    const std::string key = join({join(command.arguments, " "), stamp_of(toolchain.nvdisasm), cubin}, "\n");
    const auto turn = build_cache().take_turn(key, stop);
    SPILLWAY_TRY(turn);
    if (auto known = build_cache().find(key)) return std::move(*known);

    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "kernel.cubin", cubin, Sync::no));
    command.folder = scratch.path();
    SPILLWAY_LET(finished, run(command, Seconds(120), stop));
    if (finished.status != 0)
        return fail(ErrorKind::failed,
                    fmt("nvdisasm failed: {} Run 'spillway doctor' to see whether it matches the compiler.",
                        trim(finished.output).substr(0, 500)));
    build_cache().keep(key, finished.output);
    return std::move(finished.output);
}

Result<std::string> run_for_live_registers(const Toolchain& toolchain, const Build& build, const Kernels& kernels,
                                           const std::stop_token& stop) {
    const auto run_on = [&](const std::string& cubin) {
        return run_nvdisasm(toolchain, cubin, kernels, {"-lrm", "narrow"}, stop);
    };
    const std::string cubin =
        with_calls_of_labels_as_branches(with_register_counts_below_255(build.cubin), build.options.arch.capability);
    auto output = run_on(cubin);  // an nvdisasm as old as the cubin needs its own header
    if (const auto newer = output ? std::nullopt : with_newer_elf_header(cubin))
        if (auto second = run_on(*newer)) return second;
    if (!output && output.error().kind == ErrorKind::failed)
        return fail(ErrorKind::failed, "Live registers are not known. " + output.error().message);
    return output;
}

/// Fails where nvdisasm printed no table, as that does not mean that no register is live.
Result<Pressure> read_pressure(std::string_view output, const Listing& sass) {
    if (!output.contains("// |"))
        return fail(ErrorKind::failed, "Live registers are not known. nvdisasm printed none for this kernel.");
    return parse_pressure(output, sass);
}

/// nvdisasm's output, taken apart by function.
class Sections {
public:
    explicit Sections(std::string_view output) {
        constexpr std::string_view mark = "\n\t.section\t.text.";
        for (auto start = output.find(mark); start != std::string_view::npos;) {
            const auto end = output.find(mark, start + 1);
            const auto text = output.substr(start, end - start);
            texts_[before(text.substr(mark.size()), ",")] = text;
            start = end;
        }
    }

    [[nodiscard]] std::string of(const std::vector<std::string>& symbols) const {
        std::string text;
        for (const std::string& symbol : symbols)
            if (const auto found = texts_.find(symbol); found != texts_.end()) text += found->second;
        return text;
    }

private:
    std::map<std::string_view, std::string_view> texts_;
};

/// nvdisasm numbers labels through the whole file. From 0 in each kernel, they do not change with the other kernels.
void renumber_labels(Listing& sass) {
    constexpr std::string_view mark = ".L_x_";
    std::map<long, std::size_t> numbers;
    for (const ListingLine& line : sass)
        if (line.text.starts_with(mark)) numbers[leading_integer(after(line.text, mark)).value_or(0)];
    for (std::size_t next = 0; std::size_t& number : std::views::values(numbers)) number = next++;
    for (ListingLine& line : sass) {
        for (auto at = line.text.find(mark); at != std::string::npos; at = line.text.find(mark, at)) {
            at += mark.size();
            const auto found = numbers.find(leading_integer(std::string_view(line.text).substr(at)).value_or(-1));
            if (found != numbers.end())
                line.text.replace(at, std::to_string(found->first).size(), std::to_string(found->second));
        }
    }
}

/// None where the marks cannot be relied on: before CUDA 13 there are none, and each section counts its addresses
/// from 0.
std::optional<std::set<unsigned>> marked_spills(const Build& build, const Kernel& kernel, std::size_t sections) {
    if (sections > 1) return std::nullopt;
    auto marks = spill_addresses(build.cubin, kernel.symbol);
    const bool may_have_none =
        leading_integer(build.compiler_version) < 13 && marks.empty() && kernel.resources.spills();
    return may_have_none ? std::nullopt : std::optional(std::move(marks));
}

}  // namespace

Listing parse_sass(std::string_view output, Origins& origins) {
    Listing listing;
    LineComments comments;
    for (const auto raw : split(output, '\n')) {
        const auto line = trim(raw);
        if (line.starts_with("//## File")) {
            comments.read(line);
        } else if (line.starts_with(".section")) {
            comments = {.own_ptx = comments.own_ptx};
        } else if (line.starts_with("/*")) {
            auto text = trim(after(line, "*/"));
            if (text.ends_with(';')) text = trim(text.substr(0, text.size() - 1));
            comments.used = true;
            if (std::exchange(comments.has_changed, false))
                comments.origin = origins.of(comments.places, comments.ptx_line);
            listing.push_back({.text = std::string(text),
                               .local = access_of(text),
                               .address = to_integer<unsigned>(before(line.substr(2), "*/"), 16),
                               .ptx_line = comments.ptx_line,
                               .origin = comments.origin});
        } else if (line.ends_with(':') && !line.starts_with(".text.")) {
            listing.push_back({.text = std::string(line), .kind = LineKind::label});
        }
    }
    if (!listing.empty() && listing.back().kind == LineKind::label) listing.pop_back();  // marks the section's end
    return listing;
}

Result<std::vector<Disassembly>> disassemble(const Toolchain& toolchain, const Build& build, const Kernels& kernels,
                                             WithPressure with_pressure, const std::stop_token& stop) {
    if (kernels.empty()) return {};
    auto live = std::async(std::launch::async, [&]() -> Result<std::string> {
        return with_pressure == WithPressure::yes ? run_for_live_registers(toolchain, build, kernels, stop) : "";
    });
    SPILLWAY_LET(output, run_nvdisasm(toolchain, build.cubin, kernels, {"-gi", "-gp"}, stop));
    const Sections sections(output);
    const auto with_sections = functions_with_sections(build.cubin);
    const auto ptx_lines = split(build.ptx, '\n');
    std::optional<PtxModule> module;  // read only if a kernel uses local memory
    std::map<std::string, std::string_view> bytes;
    for (const Section& section : sections_of(build.cubin)) bytes.emplace(section.name, section.bytes);
    Origins origins(build);
    std::vector<Disassembly> all;
    for (const Kernel* kernel : kernels) {
        const auto symbols = sections_for(*kernel, with_sections);
        Listing& sass = all.emplace_back(parse_sass(sections.of(symbols), origins)).sass;
        renumber_labels(sass);
        std::vector<std::string_view> code(symbols.size());
        std::ranges::transform(symbols, code.begin(),
                               [&](const std::string& symbol) { return bytes[".text." + symbol]; });
        add_controls(sass, code, build.options.arch);
        if (std::ranges::all_of(sass, [](const ListingLine& line) { return line.local == LocalAccess::none; }))
            continue;
        if (!module) module = parse_ptx_module(build.ptx);
        explain_local_accesses(sass, *kernel, *module, ptx_lines, marked_spills(build, *kernel, symbols.size()));
    }
    SPILLWAY_LET(live_output, live.get());
    const Sections live_sections(live_output);
    for (std::size_t i = 0; i < all.size() && with_pressure == WithPressure::yes; ++i) {
        SPILLWAY_LET(pressure, read_pressure(live_sections.of(sections_for(*kernels[i], with_sections)), all[i].sass));
        all[i].pressure = std::move(pressure);
    }
    return all;
}

Result<Listing> list_sass(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                          const std::stop_token& stop) {
    SPILLWAY_LET(all, disassemble(toolchain, build, {&kernel}, WithPressure::no, stop));
    return std::move(all.front().sass);
}

Result<Pressure> list_pressure(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                               const Listing& sass, const std::stop_token& stop) {
    SPILLWAY_LET(output, run_for_live_registers(toolchain, build, {&kernel}, stop));
    return read_pressure(Sections(output).of(sections_for(kernel, functions_with_sections(build.cubin))), sass);
}

}  // namespace spillway
