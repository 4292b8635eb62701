#include "engine/compile/ptx_interface.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/ptx/pointers.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

// clang-format off
constexpr auto ptx_scalars = make_names<Scalar>({
    {Scalar::i8, "s8"}, {Scalar::u8, "u8"}, {Scalar::i16, "s16"}, {Scalar::u16, "u16"}, {Scalar::i32, "s32"},
    {Scalar::u32, "u32"}, {Scalar::i64, "s64"}, {Scalar::u64, "u64"}, {Scalar::f16, "f16"}, {Scalar::bf16, "bf16"},
    {Scalar::f32, "f32"}, {Scalar::f64, "f64"}});
constexpr auto demangled_scalars = make_names<Scalar>({
    {Scalar::boolean, "bool"}, {Scalar::i8, "char"}, {Scalar::i8, "signed char"}, {Scalar::u8, "unsigned char"},
    {Scalar::i16, "short"}, {Scalar::u16, "unsigned short"}, {Scalar::i32, "int"}, {Scalar::u32, "unsigned int"},
    {Scalar::i64, "long"}, {Scalar::i64, "long long"}, {Scalar::u64, "unsigned long"},
    {Scalar::u64, "unsigned long long"}, {Scalar::f16, "__half"}, {Scalar::bf16, "__nv_bfloat16"},
    {Scalar::f32, "float"}, {Scalar::f64, "double"}});
// clang-format on

Type scalar_type(Scalar scalar) {
    return {.kind = Type::Kind::scalar, .name = scalar_names[scalar], .bytes = size_of(scalar), .scalar = scalar};
}

Type declared_type(const PtxDeclaration& declared) {
    const auto scalar = ptx_scalars.parse(replace_all(declared.type, "b", "u"));
    if (!scalar) return {.name = declared.type, .bytes = declared.bytes()};
    Type element = scalar_type(*scalar);
    if (!declared.count) return element;
    return {.kind = Type::Kind::array,
            .name = fmt("{}[{}]", element.name, *declared.count),
            .bytes = declared.bytes(),
            .members = {{.type = element}}};
}

Type pointer_to(const Type& element) {
    return {.kind = Type::Kind::pointer, .name = element.name + "*", .bytes = 8, .members = {{.type = element}}};
}

/// Compilers move any type as plain bits or as unsigned integers, so only a float's loads say what it is.
Type loaded_type(const std::string& type) {
    const auto scalar = ptx_scalars.parse(type);
    return scalar && is_floating(*scalar) ? scalar_type(*scalar) : Type{.name = "void", .bytes = ptx_type_bytes(type)};
}

Type parameter_type(const PtxDeclaration& declared, const std::optional<std::string>& pointee,
                    const std::string& demangled) {
    const std::string plain = replace_all(replace_all(demangled, " const", ""), " restrict", "");
    const auto scalar = demangled_scalars.parse(before(plain, "*"));
    if (declared.bytes() == 8 && (plain.ends_with('*') || (pointee && plain.empty()))) {
        Type element = scalar && !plain.ends_with("**") ? scalar_type(*scalar) : loaded_type(pointee.value_or(""));
        element.is_const = demangled.contains(" const*");
        return pointer_to(element);
    }
    if (scalar && size_of(*scalar) == declared.bytes()) return scalar_type(*scalar);
    return declared_type(declared);
}

}  // namespace

Interface read_ptx_interface(std::string_view ptx) {
    const PtxModule module = parse_ptx_module(ptx);
    const auto lines = split(ptx, '\n');
    Interface interface;
    for (const auto& [symbol, function] : module.functions) {
        if (!function.is_kernel) continue;
        Signature& signature = interface.kernels.emplace_back(readable_signature(symbol));
        const auto pointees = pointee_types(function, function_text(function, lines).body);
        auto demangled = parameter_types(signature.kernel).value_or(std::vector<std::string>());
        if (demangled.size() != pointees.size()) demangled.assign(pointees.size(), "");
        for (std::size_t i = 0; i < pointees.size(); ++i) {
            const PtxDeclaration& declared = function.parameters[i];
            const bool has_own_name = is_identifier(declared.name) && !declared.name.starts_with(symbol + "_param_");
            signature.parameters.push_back({.name = has_own_name ? declared.name : fmt("param_{}", i),
                                            .type = parameter_type(declared, pointees[i], demangled[i])});
        }
    }
    for (const PtxDeclaration& variable : module.variables) {
        const std::string& symbol = variable.name;
        if (symbol.contains('$') || symbol.starts_with("__cudart") || symbol.starts_with("__unnamed") ||
            variable.bytes() == 0)
            continue;
        interface.variables.push_back({readable_signature(symbol), symbol, declared_type(variable),
                                       variable.is_constant, variable.has_initializer});
    }
    return interface;
}

}  // namespace spillway
