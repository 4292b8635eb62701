#include "tests/fuzz/harnesses.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <source_location>
#include <sstream>
#include <stdexcept>

#include "engine/base/text.hpp"
#include "engine/binary/cubin_usage.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/preamble.hpp"
#include "engine/compile/ptx_interface.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/experiment/npy.hpp"
#include "engine/instrument/instrument.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/ptx/module.hpp"
#include "engine/ptx/parameter_copies.hpp"
#include "engine/remote/relay_message.hpp"
#include "engine/source/debug_interface.hpp"
#include "engine/source/expansion.hpp"
#include "engine/source/kernel_edits.hpp"
#include "engine/source/repairs.hpp"
#include "engine/source/text_file.hpp"
#include "engine/worker/frame.hpp"
#include "engine/worker/protocol.hpp"

namespace spillway::fuzz {
namespace {

void require(bool holds, std::source_location place = std::source_location::current()) {
    if (!holds) throw std::logic_error(fmt("The promise on line {} of the harnesses is broken.", place.line()));
}

/// The last part takes the rest, so it may be binary.
template <std::size_t Count>
std::array<std::string_view, Count> parts_of(std::string_view input) {
    std::array<std::string_view, Count> parts;
    for (std::size_t i = 0; i + 1 < Count; ++i, input = after(input, separator)) parts[i] = before(input, separator);
    parts.back() = input;
    return parts;
}

std::ptrdiff_t line_count(std::string_view text) {
    return std::ranges::count(text, '\n') + 1;
}

void report(std::string_view input) {
    const auto [log, text, ptx] = parts_of<3>(input);
    for (const KernelReport& kernel : parse_ptxas_report(log).kernels)
        require(kernel.registers.value_or(0) >= 0 && kernel.shared_bytes >= 0);
    const Source source{"/nowhere/a.cu", std::string(text)};
    Build build{.diagnostics = parse_diagnostics(log, source, unit, ptx)};
    require(build.diagnostics.size() <= max_diagnostics + 1);
    for (const Diagnostic& diagnostic : build.diagnostics) require(diagnostic.column.value_or(1) >= 1);
    add_hints(build, source, {});
    require(!first_error(build).empty());
}

void ptx(std::string_view input) {
    const Build build{.unit_path = std::string(unit), .ptx = std::string(input)};
    const PtxModule module = parse_ptx_module(input);
    for (const Signature& kernel : read_ptx_interface(input).kernels)
        for (const Member& parameter : kernel.parameters) require(!parameter.name.empty());
    for (const auto& [symbol, function] : module.functions | std::views::take(2)) {
        require(function.first_line <= function.last_line && function.last_line <= line_count(input));
        for (const ParameterCopy& copy : find_parameter_copies(module, symbol, split(input, '\n')))
            require(copy.bytes > 0);
        for (const ListingLine& line : list_ptx(build, symbol)) require(line.ptx_line >= 1);
        const Kernel kernel{.symbol = symbol, .entry = module.entry_point(symbol)};
        if (const auto copy = instrument(build, kernel, ProfileLevel::lines, 64, {ListingLine{.text = "LDS.64"}}))
            for (const Site& site : copy->sites) require(site.executions < copy->table.counters);
    }
}

void sass(std::string_view input) {
    const auto [code, table, ptx, cubin] = parts_of<4>(input);
    const Build build{.unit_path = std::string(unit)};
    Origins origins(build);
    Listing listing = parse_sass(code, origins);
    explain_local_accesses(listing, {}, parse_ptx_module(ptx), split(ptx, '\n'),
                           cubin.empty() ? std::nullopt : std::optional(spill_addresses(cubin, "k")));
    require(describe(local_uses(listing)).empty() ==
            std::ranges::all_of(listing, [](const ListingLine& line) { return line.local == LocalAccess::none; }));
    require(loop_depths(listing).size() == listing.size());
    const Pressure pressure = parse_pressure(table, listing);
    if (const auto row = peak_row(pressure)) {
        RegisterSet explained;
        for (const LiveValues& values : live_values(listing, pressure, *row)) explained |= values.registers;
        require(explained == pressure[*row].live);
    }
    require(symbol_index(cubin, "k").value_or(0) <= cubin.size());
    require(!code_identity(cubin, {.symbol = "k"}).empty());
    std::vector<Kernel> kernels{{.symbol = "k"}};
    set_constant_bytes(cubin, kernels);
    require(variables_in(cubin).size() + exported_symbols(cubin).size() + functions_with_sections(cubin).size() <=
            cubin.size());
}

std::string as_section(std::string_view name, std::string_view bytes) {
    std::string text = fmt("\n.section\t{}\n{{\n.b8 ", name);
    for (const char byte : bytes) text.append(std::to_string(static_cast<unsigned char>(byte))).append(",");
    text.back() = '\n';
    return text + "}\n";
}

void look_at(const Member& member) {
    for (const Member& leaf : leaves_of(member)) {
        const Type& type = leaf.type.kind == Type::Kind::pointer ? leaf.type.element() : leaf.type;
        for (const Run& run : runs_of(type).value_or(std::vector<Run>()))  // fills write where these say
            require(run.offset <= type.bytes && run.count <= (type.bytes - run.offset) / size_of(run.scalar));
    }
}

/// The DWARF is either in the PTX, or follows it as bytes, which mutate far better than their spelling.
void signatures(std::string_view input) {
    const auto [ptx, sections] = parts_of<2>(input);
    std::string text(ptx);
    if (!sections.empty())
        text +=
            as_section(".debug_abbrev", before(sections, "INFO")) + as_section(".debug_info", after(sections, "INFO"));
    const Interface interface = read_interface(text).value_or(Interface{});
    for (const Signature& kernel : interface.kernels) std::ranges::for_each(kernel.parameters, look_at);
    for (const Variable& variable : interface.variables) look_at({.type = variable.type});
}

void outline(std::string_view input) {
    const std::string text = decode_text(input).value_or(TextFile{std::string(input)}).text;
    for (const KernelText& kernel : outline_of(text).kernels | std::views::take(2)) {
        require(kernel.places.head <= kernel.places.name && kernel.places.name < kernel.places.body);
        if (const auto edited = edit_kernel(text, kernel.name, {"__maxnreg__(64)", true}))
            require(line_count(*edited) == line_count(text));
    }
    require(line_count(repaired(text)) == line_count(text));
    if (!text.contains("include")) std::ignore = check_expansion({"/nowhere/a.cu", text}, {}, {});  // it opens no file
    if (const auto preamble = preamble_of(text)) require(preamble->blank_line.value_or(0) <= text.size());
}

template <class Decode>
void round_trip(std::string_view payload, const Decode& decode) {
    const auto message = decode(payload);
    if (!message) return;
    const auto again = decode(encode(*message));
    require(again && again->index() == message->index());
}

/// The input is taken both as a stream and as one payload, since few mutations keep a frame's length right.
void frames(std::string_view input) {
    std::vector<std::string> payloads{std::string(input)};
    std::string received(input);
    while (auto payload = take_frame(received).value_or(std::nullopt)) payloads.push_back(std::move(*payload));
    received = input;
    while (auto message = take_message(received).value_or(std::nullopt)) payloads.push_back(std::move(message->body));
    for (const std::string& payload : payloads) {
        round_trip(payload, decode_request);
        round_trip(payload, decode_reply);
    }
}

void npy(std::string_view input) {
    const auto array = parse_npy(input);
    if (!array) return;
    require(array->bytes.size() <= input.size() && array->bytes.size() % size_of(array->scalar) == 0);
    require(parse_npy(to_npy(*array)).value().bytes == array->bytes);
    for (const Scalar scalar : {Scalar::boolean, Scalar::i8, Scalar::u64, Scalar::bf16, Scalar::f16, Scalar::f32})
        if (const auto bytes = convert_numbers(*array, scalar))
            require(bytes->size() / size_of(scalar) == array->bytes.size() / size_of(array->scalar));
}

/// The input is taken both as a file and as a description, since no mutation keeps a checksum right.
void capture(std::string_view input) {
    if (auto reader = CaptureReader::open(std::make_unique<std::istringstream>(std::string(input)), "a.capture")) {
        const auto take = [&](std::size_t memory, std::uint64_t offset, std::string_view bytes) {
            require(offset + bytes.size() <= reader->capture().memory.at(memory).bytes);
            return Result<>();
        };
        std::ignore = reader->read_cubin() && reader->read_before(take) && reader->read_changes(take);
    }
    const auto described = parse_capture_json<Capture>(input);
    if (!described || !check_capture(*described)) return;
    require(parse_capture_json<Capture>(capture_json(*described)) == *described);
    const auto buffers = captured_workload(*described, {}, {}, {}).buffers;
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : buffers) bytes += buffer.bytes();
    require(bytes == described->memory_bytes());
    for (const Argument& argument : captured_arguments(*described, buffers))
        for (const Address& slot : argument.addresses) require(slot.offset + 8 <= argument.bytes.size());
}

void cubin(std::string_view input) {
    for (const auto& [symbol, usage] : kernels_in_cubin(input, 90))
        require(usage.registers >= 0 && usage.shared_bytes >= usage.reserved_shared_bytes && usage.max_threads != 0);
}

constexpr auto all = std::to_array<Harness>({{"report", report},
                                             {"ptx", ptx},
                                             {"sass", sass},
                                             {"cubin", cubin},
                                             {"signatures", signatures},
                                             {"outline", outline},
                                             {"npy", npy},
                                             {"capture", capture},
                                             {"frames", frames}});

}  // namespace

std::span<const Harness> harnesses() {
    return all;
}

}  // namespace spillway::fuzz

/// libFuzzer's entry. SPILLWAY_HARNESS names the harness.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace spillway::fuzz;
    static const char* const name = std::getenv("SPILLWAY_HARNESS");
    static const auto* const harness = std::ranges::find(all, name == nullptr ? "" : name, &Harness::name);
    if (harness == all.end()) throw std::invalid_argument("Set SPILLWAY_HARNESS to the name of a harness.");
    harness->run({data, size});
    return 0;
}
