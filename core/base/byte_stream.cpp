#include "core/base/byte_stream.h"

#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/base/locked_files.h"

#include <fmt/format.h>

#include <algorithm>

#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

Failure tooLarge(const std::string& name) {
    return fail(
        {.code = ProblemCode::Limit,
         .message = fmt::format("the input is larger than the limit of {} GiB", limits::fileBytes >> 30U),
         .where = {.file = name},
         .help = "Split it into smaller files."});
}

} // namespace

std::string displayName(const std::string& path) {
    return path == "-" ? "standard input" : path;
}

Result<ByteStream> ByteStream::open(const std::string& path) {
    ByteStream stream;
    stream.name_ = displayName(path);
    stream.file_ = path == "-" ? Descriptor(::dup(STDIN_FILENO)) : openToRead(path);
    struct stat status {};
    if (!stream.file_ || ::fstat(stream.file_.number(), &status) != 0)
        return fail(systemProblem("read", stream.name_));
    stream.size_ = status.st_size;
    if (stream.size_ > limits::fileBytes)
        return tooLarge(stream.name_);
    if (path != "-" && S_ISREG(status.st_mode))
        stream.modifiedAt_ = std::chrono::system_clock::from_time_t(status.st_mtim.tv_sec) +
                             std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    return stream;
}

Result<void> ByteStream::read(std::string& bytes, std::size_t count) {
    if (!file_)
        return {};
    std::size_t filled = bytes.size();
    bytes.resize(filled + count);
    while (file_ && filled < bytes.size()) {
        const ssize_t got = ::read(file_.number(), &bytes[filled], bytes.size() - filled);
        if (got < 0 && errno != EINTR)
            return fail(systemProblem("read", name_));
        if (got == 0)
            file_.close();
        filled += std::max<ssize_t>(got, 0);
        position_ += std::max<ssize_t>(got, 0);
        if (position_ > limits::fileBytes)
            return tooLarge(name_);
    }
    bytes.resize(filled);
    return {};
}

Result<void> ByteStream::readRest(std::string& bytes) {
    // The spare room lets the read reach the end of a file without growing, and is the JSON parser's padding.
    constexpr std::size_t spare = 4096;
    while (file_) {
        // Ask for the rest of a file at once. A pipe has no size, so double what has been read.
        const std::size_t expected = size_ >= position_ ? size_ - position_ : position_;
        TRY(read(bytes, spare + std::min(expected, limits::fileBytes - position_)));
    }
    return {};
}

} // namespace stillgreen
