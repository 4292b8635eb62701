#include "engine/experiment/t1.hpp"

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/nvcc_arguments.hpp"
#include "engine/experiment/compile_table.hpp"
#include "engine/experiment/editing.hpp"
#include "engine/experiment/expression.hpp"
#include "engine/experiment/python_text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/scalar.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

using json = nlohmann::json;

constexpr std::size_t max_t1_bytes = 1U << 20U;
constexpr std::size_t most_t1_entries = 100;

std::string as_text(const json& value) {
    if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
    return value.is_string() ? value.get<std::string>() : value.dump();
}

struct ArgumentType {
    Scalar scalar;
    int numbers = 1;
};

/// Of "float", "uint32" or "float4". None for a custom type, whose size the kernel's parameter gives.
std::optional<ArgumentType> element_of(const std::string& type) {
    if (const auto scalar = scalar_names.parse(type)) return ArgumentType{*scalar};
    const std::size_t digits = std::min(type.find_first_of("0123456789"), type.size());
    const auto scalar = scalar_names.parse(type.substr(0, digits));
    const auto numbers = to_integer(type.substr(digits));
    return scalar && numbers > 1 && numbers <= 16 && is_floating(*scalar)
               ? std::optional(ArgumentType{*scalar, *numbers})
               : std::nullopt;
}

/// The names of the kernel's parameters, as its definition has them.
std::vector<std::string> parameter_names(const Source& source, const std::string& kernel) {
    std::vector<std::string> names;
    for (const KernelText& text : outline_of(source.text).kernels) {
        if (unqualified_name(text.name) != unqualified_name(kernel) || !names.empty()) continue;
        const auto tokens =
            tokenize(std::string_view(source.text).substr(text.places.name, text.places.body - text.places.name));
        for (std::size_t i = 1, depth = 0; i < tokens.size(); ++i) {
            const std::string_view token = tokens[i].text;
            if (depth == 1 && (token == "," || token == ")" || token == "[") && tokens[i - 1].kind == TokenKind::word)
                names.emplace_back(tokens[i - 1].text);
            depth += token == "(" || token == "<" ? 1 : 0;
            depth -= token == ")" || token == ">" ? 1 : 0;
        }
    }
    return names;
}

class T1Reader {
public:
    T1Reader(const json& root, const fs::path& path)
        : root_(root), kernel_(root.at("KernelSpecification")), folder_(path.parent_path()) {}

    Result<TuningDescription> read() {
        if (const std::string language = kernel_.at("Language"); language != "CUDA")
            return bad_input(fmt("Its kernel is in {}, and Spillway takes only CUDA.", language));
        const fs::path name = kernel_.at("KernelFile").get<std::string>();
        const fs::path file =
            (is_file(folder_ / name) || !is_file(folder_ / ".." / name) ? folder_ / name : folder_ / ".." / name)
                .lexically_normal();
        SPILLWAY_LET(text, read_text_file(file));
        made_.source = {file, text.text};
        edits_.push_back({"kernel", {kernel_.at("KernelName")}});
        SPILLWAY_TRY(read_space(root_.at("ConfigurationSpace")));
        SPILLWAY_TRY(read_launch());
        SPILLWAY_TRY(read_arguments());
        read_options();
        read_budget();
        for (const auto& [owner, key] : {std::pair{&root_, "Search"},
                                         {&kernel_, "ReferenceArguments"},
                                         {&kernel_, "SimulationInput"},
                                         {&kernel_, "Device"}})
            if (owner->contains(key)) leave_out(key);

        std::string head = fmt("format = {}\n", experiment_format);
        for (const std::string& note : made_.notes) head += fmt("# {}\n", escape_controls(note));
        auto experiment = parse_experiment(head, experiment_path(file)).and_then([&](const Experiment& bare) {
            return apply_edits(bare, edits_);
        });
        SPILLWAY_TRY(experiment);
        made_.experiment = std::move(*experiment);
        return std::move(made_);
    }

private:
    void leave_out(std::string_view what) { made_.notes.push_back(fmt("Not supported, and left out: {}.", what)); }

    static json list_in(const json& object, const char* key) {
        json list = object.value(key, json::array());
        if (list.size() > most_t1_entries)
            throw std::length_error(fmt("{} has more than the limit of {} entries", key, most_t1_entries));
        return list;
    }

    Result<> read_space(const json& space) {
        for (const json& parameter : list_in(space, "TuningParameters")) {
            const std::string name = parameter.at("Name");
            const auto values = is_identifier(name) ? values_from_python(as_text(parameter.at("Values")))
                                                    : bad_input("That is not a name.");
            if (!values) return bad_input(fmt("In the parameter '{}': {}", name, values.error().message));
            values_[name] = *values;
            if (values->size() > 1) edits_.push_back({"sweep.vary." + name, *values, true});
            const json own = parameter.value("Default", json());
            define(options_, {name, std::ranges::contains(*values, as_text(own)) ? as_text(own) : values->front()});
        }
        Edit restrictions{"sweep.restrictions", {}, true};
        for (const json& condition : list_in(space, "Conditions")) {
            SPILLWAY_LET(restriction, from_python(condition.at("Expression").get<std::string>()));
            restrictions.items.push_back(restriction);
        }
        edits_.push_back(restrictions);
        return {};
    }

    /// In a size, Kernel Tuner has ProblemSize, and a parameter's name stands for all its values.
    [[nodiscard]] Result<std::string> size_from(const json& size) const {
        std::string text = as_text(size);
        for (std::size_t i = 0; i < problem_size_.size(); ++i)
            text = replace_all(text, fmt("ProblemSize[{}]", i), fmt("({})", problem_size_[i]));
        for (const auto& [name, values] : values_)
            for (const char* function : {"min", "max"})
                text = replace_all(text, fmt("{}({})", function, name), fmt("{}({})", function, join(values, ", ")));
        return from_python(text);
    }

    Result<> read_launch() {
        const json problem = kernel_.value("ProblemSize", json::array());
        for (const json& size : problem.is_array() ? problem : json::array({problem}))
            problem_size_.push_back(as_text(size));
        if (!problem_size_.empty()) define(options_, {"kernel_tuner", "1"});  // as that tuner does
        Edit block{"launch.block", {}, true};
        Edit grid{"launch.grid", {}, true};
        for (const std::string axis : {"X", "Y", "Z"}) {
            const std::size_t index = block.items.size();
            SPILLWAY_LET(threads, size_from(kernel_.at("LocalSize").value(axis, json(1))));
            block.items.push_back(threads);
            std::vector<std::string> divisors;
            for (const json& divisor : kernel_.value("GridDiv" + axis, json::array()))
                divisors.push_back(fmt("({})", as_text(divisor)));
            SPILLWAY_LET(divisor, divisors.empty() ? threads : from_python(join(divisors, " * ")));
            SPILLWAY_LET(extent, size_from(problem_size_.empty() ? kernel_.at("GlobalSize").value(axis, json(1))
                                           : index < problem_size_.size() ? json(problem_size_[index])
                                                                          : json(1)));
            const bool counts_threads = !problem_size_.empty() || kernel_.value("GlobalSizeType", "CUDA") == "OpenCL";
            grid.items.push_back(counts_threads && extent != "1" ? fmt("ceil_div({}, {})", extent, divisor) : extent);
            define_size("block_size_" + lower_case(axis), threads);
            define_size("grid_size_" + lower_case(axis),
                        counts_threads ? fmt("(({0}) + ({1}) - 1) / ({1})", extent, divisor) : extent);
        }
        edits_.insert(edits_.end(), {block, grid});
        if (kernel_.value("SharedMemory", json(0)) != 0)
            edits_.push_back({"launch.shared", {as_text(kernel_.at("SharedMemory"))}});
        return {};
    }

    /// Kernel Tuner gives a kernel the sizes of its launch as macros.
    void define_size(const std::string& name, const std::string& expression) {
        if (values_.contains(name) || !made_.source.text.contains(name)) return;
        const auto tokens = tokenize(expression);
        const auto is_call = [](const Token& a, const Token& b) { return a.kind == TokenKind::word && b.text == "("; };
        if (const auto value = Scope().evaluate(expression))
            define(options_, {name, fmt("{:.0f}", *value)});
        else if (std::ranges::adjacent_find(tokens, is_call) == tokens.end())
            define(options_, {name, fmt("({})", expression)});
        else
            leave_out(fmt("the macro {}, whose value calls a function", name));
    }

    Result<> read_arguments() {
        const auto names = parameter_names(made_.source, kernel_.at("KernelName"));
        std::size_t position = 0;
        for (const json& argument : list_in(kernel_, "Arguments")) {
            const std::string memory = argument.at("MemoryType");
            const std::string fill = argument.value("FillType", "Constant");
            const std::string own_name = argument.value("Name", "");
            const std::string value = as_text(argument.value("FillValue", json(0)));
            const bool is_variable = memory == "Symbol" || argument.value("MemType", "") == "Constant";
            if (is_variable && fill == "Constant") edits_.push_back({"variables." + own_name, {value}});
            if (fill != "Constant" && fill != "Random")
                leave_out(fmt("the fill {} of '{}', which is random instead", fill, own_name));
            if (memory == "Local") leave_out(fmt("the local memory argument '{}'", own_name));
            if (memory == "Symbol" || memory == "Local") continue;
            if (position == names.size()) {
                leave_out(fmt("the argument '{}', for which the kernel's text has no parameter", own_name));
                continue;
            }
            const std::string key = "args." + names[position++];
            if (memory == "Scalar") {
                edits_.push_back({key, {value}});
                continue;
            }
            SPILLWAY_LET(size, size_from(argument.at("Size")));
            const auto element = element_of(argument.value("Type", ""));
            const std::string count = element && element->numbers > 1 ? fmt("({}) * {}", size, element->numbers) : size;
            if (element) edits_.push_back({key + ".type", {scalar_names[element->scalar]}});
            edits_.insert(edits_.end(),
                          {{key + ".count", {count}},
                           fill == "Constant" ? Edit{key + ".value", {value}} : Edit{key + ".fill", {"uniform"}}});
        }
        return {};
    }

    void read_options() {
        for (const json& flag : list_in(kernel_, "CompilerOptions"))
            if (!add_flag(options_, flag, folder_)) leave_out(fmt("the compiler option {}", as_text(flag)));
        std::ranges::copy(edits_for(options_, made_.source.path.parent_path()), std::back_inserter(edits_));
    }

    void read_budget() {
        for (bool is_first = true; const json& budget : list_in(root_, "Budget")) {
            const std::string type = budget.at("Type");
            if (type == "ConfigurationFraction" || !std::exchange(is_first, false))
                leave_out(fmt("the budget {}", type));
            else
                edits_.push_back(
                    {"sweep.budget",
                     {fmt("{}{}", budget.at("BudgetValue").get<double>(), type == "TuningDuration" ? "s" : "")}});
        }
    }

    const json& root_;
    const json& kernel_;
    fs::path folder_;
    TuningDescription made_;
    std::vector<Edit> edits_;
    CompileOptions options_;
    std::map<std::string, std::vector<std::string>> values_;
    std::vector<std::string> problem_size_;
};

}  // namespace

bool is_t1_file(const fs::path& path) {
    if (lower_case(path.extension().string()) != ".json" || !is_file(path)) return false;
    constexpr std::size_t most_looked_at = 64U << 20U;  // so that one past the limit is refused as that
    return read_text_file(path, most_looked_at).value_or(TextFile{}).text.contains(R"("ConfigurationSpace")");
}

Result<TuningDescription> read_t1(const fs::path& path) {
    const auto read = [&]() -> Result<TuningDescription> {
        SPILLWAY_LET(file, read_text_file(path, max_t1_bytes));
        SPILLWAY_TRY(check_json_limits(file.text, 100'000));
        try {
            return T1Reader(json::parse(file.text), fs::absolute(path)).read();
        } catch (const std::exception& error) {
            return bad_input(fmt("It is not a valid T1 description: {}.", error.what()));
        }
    };
    return read().transform_error(
        [&](const Error& error) { return Error{error.kind, fmt("Cannot open {}. {}", path.string(), error.message)}; });
}

}  // namespace spillway
