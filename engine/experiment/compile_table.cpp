#include "engine/experiment/compile_table.hpp"

#include "engine/compile/nvcc_arguments.hpp"

namespace spillway {

CompileOptions read_compile_options(Form& form) {
    CompileOptions options;
    std::ignore = form.text("compile.project", "a compile_commands.json, or none");  // the job reads it
    options.compiler =
        form.choice("compile.compiler", "NVRTC, then nvcc if needed", compiler_names).value_or(Compiler::automatic);
    for (const auto& text : form.list("compile.defines", "NAME=VALUE, ...")) {
        if (const auto macro = parse_define(text))
            define(options, *macro);
        else
            form.reject("compile.defines", macro.error().message);
    }
    for (const auto& folder : form.list("compile.include", "folders, relative to this file"))
        options.include_folders.push_back(form.resolve(folder));
    for (const auto& folder : form.list("compile.system_include", "folders, as with -isystem"))
        options.system_folders.push_back(form.resolve(folder));
    for (const auto& header : form.list("compile.pre_include", "headers, as with -include"))
        options.pre_includes.push_back(is_file(form.resolve(header)) ? form.resolve(header).string() : header);
    options.standard =
        form.text("compile.standard", "the compiler's own", {"c++03", "c++11", "c++14", "c++17", "c++20"}).value_or("");
    options.fast_math = form.flag("compile.fast_math", "--use_fast_math");
    options.relocatable = form.flag("compile.relocatable", "-rdc=true");
    if (const auto database = form.text("compile.link_with", "a compile_commands.json"))
        options.link_commands = form.resolve(*database);
    for (const auto& flag : form.list("compile.flags", "--fmad=false, ..."))
        if (const auto added = add_flag(options, flag, form.resolve("")); !added)
            form.reject("compile.flags", added.error().message);
    return options;
}

std::vector<Edit> edits_for(const CompileOptions& options, const fs::path& folder) {
    Edit defines{.key = "compile.defines", .is_list = true};
    for (const Define& macro : options.defines) defines.items.push_back(to_string({macro}));
    const auto paths = [&](const char* key, const auto& list) {
        Edit edit{.key = key, .is_list = true};
        for (const auto& each : list) edit.items.push_back(fs::path(each).lexically_proximate(folder));
        return edit;
    };
    const auto only_if = [](bool condition, const std::string& item) {
        return condition ? std::vector{item} : std::vector<std::string>();
    };
    return {defines,
            paths("compile.include", options.include_folders),
            paths("compile.system_include", options.system_folders),
            paths("compile.pre_include", options.pre_includes),
            {"compile.standard", only_if(!options.standard.empty(), options.standard)},
            {"compile.fast_math", only_if(options.fast_math, "true")},
            {"compile.relocatable", only_if(options.relocatable, "true")},
            {"compile.link_with",
             only_if(!options.link_commands.empty(), options.link_commands.lexically_proximate(folder))},
            {"compile.flags", options.flags, true}};
}

}  // namespace spillway
