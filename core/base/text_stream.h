#pragma once

#include "core/base/byte_stream.h"
#include "core/base/encoding.h"
#include "core/base/files.h"

#include <string>

namespace stillgreen {

/// The decoded text of an evidence file, which can be taken whole or some lines at a time.
class TextStream {
public:
    /// `-` is standard input. `encoding` is the value of `--encoding`, or empty.
    [[nodiscard]] static Result<TextStream> open(const std::string& path, const std::string& encoding = {});
    /// Wraps text in memory whose invalid bytes are replaced and never refused, such as a ping's body or this
    /// machine's crontab.
    explicit TextStream(Input input);
    TextStream(Input input, TextDecoder decoder);

    const std::string& name() const { return name_; }
    const ByteStream& file() const { return file_; }

    /// Replaces invalid bytes where they would be refused. Call it before any text is taken.
    void replaceInvalid() { decoder_.replaceInvalid(); }

    /// The start of the text, for format detection. It may end in the middle of a line.
    const std::string& opening() const { return opening_; }

    /// Whether all of the text has been taken.
    bool ended() const { return file_.ended() && pending_.empty(); }

    /// Takes about a mebibyte of whole lines. The text's last line may lack its line end.
    [[nodiscard]] Result<std::string> nextLines();
    [[nodiscard]] Result<std::string> rest();

    /// The bytes that have been read and not yet taken. At first they are the start of the file.
    std::string_view pendingBytes() const { return pending_; }
    /// Takes the rest without decoding it, for a file that turns out not to be text.
    [[nodiscard]] Result<std::string> restAsBytes();

private:
    TextStream() = default;
    Result<std::string> decodePending();

    std::string name_;
    ByteStream file_;
    TextDecoder decoder_;
    std::string opening_;
    std::string pending_; ///< Bytes that have been read and not yet decoded.
    std::size_t linesTaken_ = 0;
};

} // namespace stillgreen
