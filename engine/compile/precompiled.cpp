#include "engine/compile/precompiled.hpp"

#include <algorithm>
#include <deque>

#include "engine/base/text.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/interruption.hpp"
#include "engine/compile/preamble.hpp"

namespace spillway {
namespace {

// The front end cannot be interrupted, and one that is precompiling does work that the next compile needs.
constexpr unsigned grace_seconds = 2;
constexpr unsigned precompiling_grace_seconds = 15;

/// A source that clashes with the prelude is compiled under two. A file can be 200 MB.
constexpr std::size_t most_kept = 2;

struct Precompiled {
    std::string identity;
    std::string file;           // empty if these headers are better compiled each time
    Dependencies dependencies;  // NVRTC itself does not notice that a header has changed
};

void discard(Precompiled& headers) {
    std::error_code error;
    if (!headers.file.empty()) fs::remove(std::exchange(headers.file, {}), error);
}

/// Such a message would be missing from every later compile.
bool has_message_in_preamble(const CompilerOutput& output, const CompileJob& job, const Preamble& preamble) {
    const Source& source = job.source;
    return std::ranges::any_of(parse_diagnostics(output.log, source, unit_path(job)), [&](const Diagnostic& said) {
        return said.severity == Severity::warning && said.line &&
               (said.file != source.path || *said.line <= preamble.last_line);
    });
}

}  // namespace

CompilerOutput compile_precompiled(const CompileJob& job, const std::string& variant, const CompileText& compile) {
    static std::deque<Precompiled> kept;
    static int serial = 0;
    const auto plainly = [&] {
        const Interruptible interruptible(grace_seconds);
        return compile(job.source.text, "");
    };
    const auto preamble = preamble_of(job.source.text);
    if (!preamble) return plainly();
    std::string text = job.source.text;
    if (preamble->blank_line) text.insert(*preamble->blank_line, "#pragma nv_hdrstop");

    const std::string identity =
        fmt("{}\n{}\n{}", precompiled_identity(job), preamble->blank_line.has_value(), variant);
    auto headers = std::ranges::find(kept, identity, &Precompiled::identity);
    const bool is_known = headers != kept.end() && are_unchanged(headers->dependencies);
    if (is_known && headers->file.empty()) return plainly();
    if (headers == kept.end() && kept.size() == most_kept) headers = kept.begin();
    if (headers == kept.end()) headers = kept.emplace(kept.end());
    if (!is_known) {
        discard(*headers);
        *headers = {identity, fmt("headers-{}.pch", ++serial)};
    }

    CompilerOutput output;
    {
        const Interruptible interruptible(is_known ? grace_seconds : precompiling_grace_seconds);
        output = compile(text, (is_known ? "--use-pch=" : "--create-pch=") + headers->file);
    }
    if (!is_known) {
        headers->dependencies = output.dependencies;
        if (!is_file(headers->file) || has_message_in_preamble(output, job, *preamble)) discard(*headers);
    } else if (output.dependencies) {
        output.dependencies->insert(output.dependencies->end(), headers->dependencies->begin(),
                                    headers->dependencies->end());
    }
    if (!log_has(output.log, DiagnosticKind::precompiled_header)) return output;
    discard(*headers);
    return output.was_interrupted ? output : plainly();
}

}  // namespace spillway
