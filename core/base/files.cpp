#include "core/base/files.h"

#include "core/base/byte_stream.h"
#include "core/base/descriptor.h"
#include "core/base/encoding.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <climits>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

/// Writes the content from `write` to `file`. Fails if `file` could not be opened.
Result<void> writeTo(const Descriptor& file, const std::string& path,
                     const std::function<void(const Sink&)>& write) {
    if (!file)
        return fail(systemProblem("write", path));
    return catching([&] {
        write([&](std::string_view bytes) {
            if (!writeAll(file.number(), bytes))
                throw Refusal(systemProblem("write", path));
        });
    });
}

/// Syncs the open draft `file`, and renames it to `target`. `name` is the target's name for messages.
Result<void> settle(const Descriptor& file, const fs::path& draft, const fs::path& target,
                    const std::string& name) {
    if (!file || ::fsync(file.number()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0)
        return fail(systemProblem("write", name));
    const Descriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (folder)
        ::fsync(folder.number());
    return {};
}

Result<Input> readDecoded(const std::string& path, TextDecoder decoder) {
    std::string bytes = TRY(readBytes(path));
    Result<std::string> text = decodeText(std::move(bytes), std::move(decoder));
    if (!text)
        return fail(inFile(text.error(), displayName(path)));
    return Input{displayName(path), std::move(*text)};
}

} // namespace

Result<std::string> readBytes(const std::string& path) {
    ByteStream file = TRY(ByteStream::open(path));
    std::string bytes;
    TRY(file.readRest(bytes));
    return bytes;
}

Result<Input> readInput(const std::string& path) {
    return readDecoded(path, TextDecoder());
}

Result<Input> readInput(const std::string& path, const std::string& encoding) {
    return readDecoded(path, TextDecoder(encoding, OnInvalid::OfferFlag));
}

Result<void> replaceFile(const std::string& path, std::string_view bytes, Readers readers) {
    return replaceFileWith(
        path, [&](const Sink& sink) { sink(bytes); }, readers);
}

Result<void> replaceFileWith(const std::string& path, const std::function<void(const Sink&)>& write,
                             Readers readers) {
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return writeTo(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), path, write);

    const fs::path target = realPath(path);
    static std::atomic<unsigned> serial{0};
    const fs::path draft = target.parent_path() / fmt::format(".stillgreen-{}-{}.tmp", ::getpid(), serial++);
    ::unlink(draft.c_str());
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 readers == Readers::OwnerOnly ? 0600 : 0666));
    // Remove the draft on every path out of here. After the rename there is nothing left to remove.
    const std::unique_ptr<const char, int (*)(const char*)> removal(draft.c_str(), ::unlink);
    if (file && exists && ::fchmod(file.number(), old.st_mode & 0777U) != 0)
        return fail(systemProblem("write", path));
    TRY(writeTo(file, path, write));
    return settle(file, draft, target, path);
}

Result<void> moveIntoPlace(const std::string& draft, const std::string& target) {
    return settle(Descriptor(::open(draft.c_str(), O_RDONLY | O_CLOEXEC)), draft, target, target);
}

std::string stampOf(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0)
        return {};
    return fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

FileStamp FileStamp::of(const struct stat& status) {
    const auto since1970 = [](const timespec& time) {
        return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    return {status.st_ino, status.st_size, since1970(status.st_mtim), since1970(status.st_ctim)};
}

bool FileStamp::isSettledAt(std::chrono::system_clock::time_point now) const {
    using namespace std::chrono_literals;
    // The kernel's clock for files moves at least every 10 ms, but some file systems round to one or two
    // seconds.
    return changed + (changed % 1s == 0s ? 2100ms : 30ms) < now.time_since_epoch();
}

std::string realPath(const std::string& path) {
    if (std::array<char, PATH_MAX> whole{}; ::realpath(path.c_str(), whole.data()) != nullptr)
        return whole.data();
    std::error_code error;
    const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
    fs::path real = fs::weakly_canonical(absolute, error);
    if (error)
        real = absolute.lexically_normal();
    return real.has_filename() || !real.has_relative_path() ? real : real.parent_path();
}

bool isWithin(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

Problem systemProblem(std::string_view action, std::string_view path) {
    if (errno == EDEADLK)
        return {ProblemCode::Io,
                fmt::format("cannot {}: it is the ledger that is in use", action),
                {.file = std::string(path)},
                "To rest on what the ledger says, name a lane, a fact or a decision."};
    const int cause = errno;
    return {.code = ProblemCode::Io,
            .message = fmt::format("cannot {}: {}", action, std::strerror(cause)),
            .where = {.file = std::string(path)},
            .help = cause == ENOSPC ? "Free some disk space and try again."
                                    : "Check the path and its permissions."};
}

std::string environmentValue(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace stillgreen
