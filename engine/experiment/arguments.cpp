#include "engine/experiment/arguments.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/access.hpp"
#include "engine/experiment/npy.hpp"
#include "engine/launch/fill.hpp"

namespace spillway {
namespace {

constexpr std::int64_t max_buffer_bytes = std::int64_t{1} << 40U;

void allow_buffer_keys(Form& form, const std::string& key) {
    for (const char* name :
         {"count",          "type", "fill",    "value",    "min",    "max",     "mean",
          "stddev",         "run",  "file",    "expect",   "check",  "kind",    "each",
          "dims",           "box",  "swizzle", "channels", "filter", "address", "normalized_coordinates",
          "normalized_read"})
        form.allow(fmt("{}.{}", key, name));
}

/// The bytes of the .npy file that `key` names, as the buffer's type.
std::string read_array(Form& form, const std::string& key, const std::string& about, const Buffer& buffer) {
    const auto name = form.text(key, about);
    if (!name) return {};
    const auto load_file = [&]() -> Result<std::string> {
        SPILLWAY_LET(array, read_file(form.resolve(*name)).and_then(parse_npy));
        const Run& run = buffer.runs.front();
        const bool is_uniform = run.count * size_of(run.scalar) == buffer.element_bytes;
        if (!is_uniform && array.scalar != Scalar::u8)
            return bad_input("The elements are structs of mixed types. Save their bytes: array.view(numpy.uint8).");
        const bool needs_converting = is_uniform && array.scalar != run.scalar;
        SPILLWAY_LET(bytes, needs_converting ? convert_numbers(array, run.scalar) : std::move(array.bytes));
        if (bytes.empty() ||
            (buffer.count == 0 ? bytes.size() % buffer.element_bytes != 0 : bytes.size() != buffer.bytes()))
            return bad_input(
                fmt("The array makes {} elements, but the buffer has {}.",
                    format_number(static_cast<double>(bytes.size()) / static_cast<double>(buffer.element_bytes)),
                    buffer.count == 0 ? "a whole number of them" : format_number(static_cast<double>(buffer.count))));
        return std::move(bytes);
    };
    auto bytes = load_file();
    if (!bytes) form.reject(key, bytes.error().message);
    return std::move(bytes).value_or("");
}

std::optional<long double> number_of_type(Form& form, const std::string& key, const std::string& about,
                                          const Buffer& buffer) {
    const auto values = form.numbers(key, about, buffer.runs.front().scalar);
    if (values.size() > 1) form.reject(key, "This takes one value, not a list.");
    return values.empty() ? std::nullopt : std::optional(values.front());
}

Fill read_fill(Form& form, const std::string& key, const Buffer& buffer, FillKind otherwise) {
    if (form.has(key + ".value")) otherwise = FillKind::constant;
    if (form.has(key + ".file")) otherwise = FillKind::file;
    Fill fill{.kind = form.choice(key + ".fill", "what it holds before each launch", fill_names).value_or(otherwise)};
    const Scalar scalar = buffer.runs.front().scalar;
    if (fill.kind == FillKind::constant) {
        fill.value = number_of_type(form, key + ".value", "every element's value", buffer).value_or(0);
        if (!form.has(key + ".value")) form.reject(key + ".value", "A constant fill needs a value.");
    } else if (fill.kind == FillKind::uniform || fill.kind == FillKind::sorted) {
        fill.min = number_of_type(form, key + ".min", "0", buffer);
        const double usual_max = is_floating(scalar) ? 1 : static_cast<double>(std::min(255.0L, highest(scalar)));
        fill.max = number_of_type(form, key + ".max", format_number(usual_max), buffer);
        if (fill.min.value_or(0) > fill.max.value_or(usual_max))
            form.reject(key + ".max", "The maximum must not be below the minimum.");
        if (fill.kind == FillKind::sorted)
            fill.run_length = form.whole(key + ".run", "length of each sorted run", 1, max_buffer_bytes).value_or(0);
    } else if (fill.kind == FillKind::normal) {
        fill.value = form.real(key + ".mean", "0").value_or(0);
        fill.deviation = form.real(key + ".stddev", "1").value_or(1);
    } else if (fill.kind == FillKind::file) {
        fill.bytes = read_array(form, key + ".file", "a .npy file", buffer);
        if (!form.has(key + ".file")) form.reject(key + ".file", "Name a .npy file.");
    }
    return fill;
}

void read_checks(Form& form, const std::string& key, Buffer& buffer) {
    buffer.expected = read_array(form, key + ".expect", "a .npy file of the right output", buffer);
    buffer.checked = form.flag(key + ".check", "compare it with the reference output", true);
}

std::string refusal(const std::string& name, const Type& type) {
    return fmt(
        "Spillway cannot supply '{}', of type {}. It supplies numbers, pointers to numbers, and structs and "
        "arrays of those. Capture a launch of the program, or wrap the kernel in one that takes such parameters.",
        name, type.name.empty() ? "union" : type.name);
}

Buffer read_buffer(Form& form, const Member& pointer) {
    const std::string key = "args." + pointer.name;
    Type element = pointer.type.element();
    if (element.name.ends_with("void") || form.has(key + ".type")) {
        const Scalar scalar = form.choice(key + ".type", "what it points at", scalar_names).value_or(Scalar::u8);
        element = {
            .kind = Type::Kind::scalar, .bytes = size_of(scalar), .scalar = scalar, .is_const = element.is_const};
    }
    Buffer buffer{
        .name = pointer.name, .element_bytes = element.bytes, .runs = runs_of(element).value_or(std::vector<Run>())};
    allow_buffer_keys(form, key);
    if (buffer.runs.empty()) {
        form.reject(key, refusal(pointer.name, pointer.type));
        return buffer;
    }
    const auto most = max_buffer_bytes / static_cast<std::int64_t>(element.bytes);
    buffer.count = form.whole(key + ".count", "elements of " + pointer.type.name, 1, most).value_or(0);
    buffer.fill = read_fill(form, key, buffer, FillKind::zeros);
    if (buffer.count == 0) buffer.count = buffer.fill.bytes.size() / element.bytes;
    if (buffer.count == 0 && buffer.fill.kind != FillKind::file)
        form.reject(key + ".count", "Say how many elements it has.");
    if (!element.is_const || form.has(key + ".expect")) read_checks(form, key, buffer);
    if (form.has(key))
        form.reject(
            key, "This is a pointer, so it takes a table such as { count = 1024, fill = \"uniform\" }, or \"null\".");
    return buffer;
}

Buffer read_buffer(Form& form, const Member& parameter, AccessKind kind) {
    if (kind == AccessKind::address) return read_buffer(form, parameter);
    const std::string key = "args." + parameter.name;
    Buffer buffer = read_accessed_buffer(form, parameter, kind);
    allow_buffer_keys(form, key);
    if (buffer.runs.empty()) return buffer;
    buffer.fill = read_fill(form, key, buffer, kind == AccessKind::surface ? FillKind::zeros : FillKind::uniform);
    if (kind != AccessKind::texture) read_checks(form, key, buffer);
    return buffer;
}

/// Writes a scalar or an array of them. One number serves for a whole array.
void write_numbers(Form& form, const std::string& key, const Member& leaf, std::string& bytes) {
    const auto runs = runs_of(leaf.type);
    if (!runs) return form.reject(key, refusal(leaf.name, leaf.type));
    const auto values = form.numbers(key, leaf.type.name, runs->size() == 1 ? runs->front().scalar : Scalar::f64);
    const std::size_t wanted = numbers_in(*runs);
    if (values.size() != 1 && values.size() != wanted)
        return form.reject(key, fmt("This needs {} of type {}.", count_of(wanted, "value", "values"), leaf.type.name));
    std::size_t index = 0;
    for (const Run& run : *runs)
        for (std::size_t i = 0; i < run.count; ++i)
            store(run.scalar, values[index++ % values.size()],
                  &bytes.at(leaf.offset + run.offset + (i * size_of(run.scalar))));
}

/// A vector type or a struct of numbers can be given whole, as a list, or else member by member.
std::vector<Member> parts_of(const Form& form, std::string_view table, const Member& whole) {
    const bool is_whole =
        form.has(fmt("{}.{}", table, whole.name)) || (table == "args" && names_its_kind(form.settings(), whole));
    return is_whole ? std::vector{whole} : leaves_of(whole);
}

}  // namespace

std::vector<Argument> bind_arguments(Form& form, const Signature& signature, Workload& workload) {
    std::vector<Argument> arguments;
    for (const Member& parameter : signature.parameters) {
        Argument& argument = arguments.emplace_back(std::string(parameter.type.bytes, '\0'));
        for (const Member& part : parts_of(form, "args", parameter)) {
            const std::string key = "args." + part.name;
            const AccessKind kind = access_kind_of(form, part);
            if (part.type.kind != Type::Kind::pointer && kind == AccessKind::address) {
                write_numbers(form, key, part, argument.bytes);
            } else if (!form.has(key) || form.text(key, part.type.name) != "null") {
                auto& buffers = workload.buffers;
                const auto index =
                    static_cast<std::size_t>(std::ranges::find(buffers, part.name, &Buffer::name) - buffers.begin());
                if (index == buffers.size()) buffers.push_back(read_buffer(form, part, kind));
                argument.addresses.push_back({part.offset, index});
            }
        }
    }
    return arguments;
}

void bind_variables(Form& form, const std::vector<Variable>& variables, Workload& workload) {
    for (const Variable& variable : variables) {
        const std::string key = "variables." + variable.name;
        const bool is_array = variable.type.kind == Type::Kind::array;
        const Type& element = is_array ? variable.type.element() : variable.type;
        const auto runs = runs_of(element);
        const auto first_setting = form.settings().lower_bound(key);
        const bool is_set = first_setting != form.settings().end() &&
                            (first_setting->first == key || first_setting->first.starts_with(key + "."));
        if (!runs || variable.type.bytes == 0) {
            if (is_set) form.reject(first_setting->first, refusal(variable.name, variable.type));
            continue;
        }
        // The file's other variables are not worth a field each, but they are still restored and compared.
        Buffer buffer{.name = variable.name,
                      .symbol = variable.symbol,
                      .is_constant = variable.is_constant,
                      .element_bytes = element.bytes,
                      .runs = *runs,
                      .count = variable.type.bytes / element.bytes,
                      .fill = {.kind = FillKind::initial}};
        allow_buffer_keys(form, key);
        if (is_set && (!is_array || form.has(key))) {
            buffer.fill = {.kind = FillKind::file, .bytes = std::string(variable.type.bytes, '\0')};
            for (const Member& part : parts_of(form, "variables", {.name = variable.name, .type = variable.type}))
                write_numbers(form, "variables." + part.name, part, buffer.fill.bytes);
        } else if (is_array && (is_set || !variable.has_initializer)) {
            buffer.fill = read_fill(form, key, buffer, FillKind::initial);
            if (!variable.is_constant) read_checks(form, key, buffer);
        } else if (!variable.has_initializer) {
            form.text(key, variable.type.name);
        }
        workload.buffers.push_back(std::move(buffer));
    }
}

void allow_arguments(Form& form, const Signature& signature) {
    for (const Member& parameter : signature.parameters) {
        form.allow("args." + parameter.name);
        if (names_its_kind(form.settings(), parameter)) allow_buffer_keys(form, "args." + parameter.name);
        for (const Member& leaf : leaves_of(parameter)) {
            form.allow("args." + leaf.name);
            if (!runs_of(leaf.type)) allow_buffer_keys(form, "args." + leaf.name);
        }
    }
}

}  // namespace spillway
