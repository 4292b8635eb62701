#include "engine/api/engine.hpp"
#include "engine/base/text.hpp"
#include "engine/results/attempts.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"

namespace spillway {
namespace {

Result<> replace_once(std::string& text, const TextReplacement& replacement, const fs::path& file) {
    const std::size_t at = text.find(replacement.old_text);
    if (replacement.old_text.empty() || at == std::string::npos ||
        text.find(replacement.old_text, at + 1) != std::string::npos)
        return bad_input(fmt("The text to replace must occur exactly once in {}, and this occurs {}: {}",
                             file.filename().string(), at == std::string::npos ? "nowhere" : "more than once",
                             replacement.old_text));
    text.replace(at, replacement.old_text.size(), replacement.new_text);
    return {};
}

Result<Source> with_replacements(const Job& job, const std::vector<TextReplacement>& replacements) {
    Source source = job.source;
    SPILLWAY_LET(stored, read_text_file(source.path));
    const std::vector headers = local_headers(source, job.options.include_folders);
    for (const TextReplacement& replacement : replacements) {
        if (replacement.file.empty() || is_same_file(replacement.file, source.path)) {
            SPILLWAY_TRY(replace_once(stored.text, replacement, source.path));
            continue;
        }
        const auto header = std::ranges::find_if(
            headers, [&](const Header& each) { return is_same_file(each.path, replacement.file); });
        if (header == headers.end())
            return bad_input(fmt("{} is not one of the headers that {} includes.", replacement.file.string(),
                                 source.path.filename().string()));
        SPILLWAY_LET(text, header_text(source, header->path));
        SPILLWAY_TRY(replace_once(text, replacement, header->path));
        set_header_text(source, header->path, std::move(text));
    }
    source.text = compiled_text(source.path, stored.text);
    return source;
}

}  // namespace

Result<EditOutcome> Engine::try_edit(const SourceRequest& source, const std::vector<TextReplacement>& replacements,
                                     const std::stop_token& stop) {
    SPILLWAY_LET(compilers, pool());
    const Result<Gpu> device = gpu(source.gpu, stop);
    SPILLWAY_LET(job, load_chosen_job(source, device));
    Job edited = job;
    SPILLWAY_LET(changed, with_replacements(job, replacements));
    edited.source = std::move(changed);
    SPILLWAY_TRY(options_.admit(edited));
    if (!trial_ || !trial_->is_for(job)) {
        SPILLWAY_LET(worker, launcher(stop));
        trial_ = std::make_unique<EditTrial>(*compilers, *worker, job, device);
    }
    tell("Compiling the edit, and checking it against the original");
    auto outcome = trial_->try_source(edited.source, stop);
    if (!outcome || stop.stop_requested()) trial_.reset();
    SPILLWAY_TRY(outcome);
    for (const Results* attempt : {outcome->is_first ? &*outcome->original : nullptr, &outcome->attempt})
        if (StoredAttempt stored{0, attempt != nullptr ? std::make_shared<const Results>(*attempt) : nullptr};
            stored.results)
            if (const auto written = write_attempt(attempts_folder(job.source.path), stored); !written)
                outcome->remarks.push_back("The attempt was not kept. " + written.error().message);
    return outcome;
}

}  // namespace spillway
