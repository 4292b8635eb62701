#include "engine/system/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/text.hpp"

namespace spillway {

Result<MappedFile> MappedFile::open(const fs::path& path) {
    std::error_code error;
    MappedFile file;
    file.size_ = fs::file_size(path, error);
    if (error) return bad_input(fmt("Cannot read {}: {}.", path.string(), error.message()));
    if (file.size_ == 0) return file;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* start = descriptor < 0 ? MAP_FAILED : mmap(nullptr, file.size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    error.assign(errno, std::generic_category());
    if (descriptor >= 0) close(descriptor);
    if (start == MAP_FAILED) return bad_input(fmt("Cannot read {}: {}.", path.string(), error.message()));
    file.start_ = {start, [size = file.size_](void* mapped) { munmap(mapped, size); }};
    return file;
}

void MappedFile::release(std::string_view part) const {
    if (part.empty()) return;
    const std::size_t offset = part.data() - bytes().data();
    const std::size_t before = offset % sysconf(_SC_PAGESIZE);
    madvise(static_cast<char*>(start_.get()) + offset - before, part.size() + before, MADV_DONTNEED);
}

}  // namespace spillway
