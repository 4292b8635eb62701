#include "engine/launch/printed.hpp"

#include <algorithm>
#include <cstdio>

#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/text.hpp"

namespace spillway {

void capture_printed() {
    const int file = memfd_create("printed", MFD_CLOEXEC);
    dup2(file < 0 ? STDERR_FILENO : file, STDOUT_FILENO);
    if (file >= 0) close(file);
}

std::string take_printed() {
    constexpr off_t limit = off_t{16} * 1024;
    std::fflush(stdout);
    const off_t size = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (size <= 0) return {};
    std::string text(std::min(size, limit), '\0');
    text.resize(std::max<ssize_t>(pread(STDOUT_FILENO, text.data(), text.size(), 0), 0));
    if (ftruncate(STDOUT_FILENO, 0) == 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
    if (size > limit) text += fmt("\n[cut: {} more]\n", format_bytes(size - limit));
    return text;
}

}  // namespace spillway
