#pragma once

#include "core/base/descriptor.h"
#include "core/base/result.h"

#include <chrono>
#include <optional>
#include <string>

namespace stillgreen {

/// What messages call the file at `path`.
[[nodiscard]] std::string displayName(const std::string& path);

/// A file or a pipe that is being read, up to the limit on a file's size.
class ByteStream {
public:
    /// One that has ended.
    ByteStream() = default;

    /// `-` is standard input.
    [[nodiscard]] static Result<ByteStream> open(const std::string& path);

    /// Each adds to `bytes`. Fewer than `count` come only at the end.
    [[nodiscard]] Result<void> read(std::string& bytes, std::size_t count);
    [[nodiscard]] Result<void> readRest(std::string& bytes);

    bool ended() const { return !file_; }
    /// Zero for a pipe.
    std::size_t size() const { return size_; }
    std::size_t position() const { return position_; }
    /// Empty for a pipe, and for standard input.
    std::optional<std::chrono::system_clock::time_point> modifiedAt() const { return modifiedAt_; }

private:
    std::string name_;
    Descriptor file_;
    std::size_t size_ = 0;
    std::size_t position_ = 0;
    std::optional<std::chrono::system_clock::time_point> modifiedAt_;
};

} // namespace stillgreen
