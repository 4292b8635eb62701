#include "engine/project/not_judged.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::string NotJudged::text() const {
    return fmt("{} is not judged{}. {} {}", kernel.empty() ? file.filename().string() : kernel,
               arch ? " for " + arch->name() : "", reason, remedy);
}

}  // namespace spillway
