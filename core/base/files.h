#pragma once

#include "core/base/encoding.h"
#include "core/base/result.h"

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

struct stat;

namespace stillgreen {

/// Decoded text, and the name by which messages call it.
struct Input {
    std::string name;
    std::string text;
};

/// The bytes of a file as stored; `-` is standard input.
[[nodiscard]] Result<std::string> readBytes(const std::string& path);

/// Reads a file that has to be Unicode, such as configuration or a secret. An error never quotes its text.
[[nodiscard]] Result<Input> readInput(const std::string& path);

/// Reads a file that `--encoding` applies to. `encoding` is that flag's value, or empty.
[[nodiscard]] Result<Input> readInput(const std::string& path, const std::string& encoding);

enum class Readers { Everyone, OwnerOnly };

/// Replaces the file whole and durably, or leaves it as it was. A link is followed, the old
/// permissions are kept, and a device or pipe is simply written to.
[[nodiscard]] Result<void> replaceFile(const std::string& path, std::string_view bytes,
                                       Readers readers = Readers::Everyone);

/// Takes a long text piece by piece. It may throw a Refusal to stop its writer.
using Sink = std::function<void(std::string_view)>;

/// Like `replaceFile`, for content that is too large to hold in memory. A Refusal from `write` leaves the
/// file as it was.
[[nodiscard]] Result<void> replaceFileWith(const std::string& path,
                                           const std::function<void(const Sink&)>& write,
                                           Readers readers = Readers::Everyone);

/// Renames a finished draft, durably.
[[nodiscard]] Result<void> moveIntoPlace(const std::string& draft, const std::string& target);

/// A value that changes when the file is written or replaced. Empty if the file does not exist.
[[nodiscard]] std::string stampOf(const std::string& path);

/// A file's identity and times. Every write moves `changed`, which no program can set back.
struct FileStamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::chrono::nanoseconds modified{0};
    std::chrono::nanoseconds changed{0};

    [[nodiscard]] static FileStamp of(const struct ::stat& status);

    /// Whether any write after `now` is sure to change the stamp. A write in the same clock tick as the last
    /// one may not.
    bool isSettledAt(std::chrono::system_clock::time_point now) const;

    bool operator==(const FileStamp&) const = default;
};

/// The absolute path with its links resolved, as far as it exists.
[[nodiscard]] std::string realPath(const std::string& path);

/// Whether `path` is `folder` or lies below it, going by their text alone.
[[nodiscard]] bool isWithin(std::string_view path, std::string_view folder);

/// The problem of a failed system call, from `errno`: "cannot <action>: <reason>".
[[nodiscard]] Problem systemProblem(std::string_view action, std::string_view path);

/// The value of an environment variable, or empty.
[[nodiscard]] std::string environmentValue(const char* name);

} // namespace stillgreen
