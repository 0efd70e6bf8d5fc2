#pragma once

#include "core/base/result.h"

#include <memory>
#include <string>

namespace stillgreen {

/// Turns a file's bytes into UTF-8 with `\n` line ends, a part at a time. uchardet names the encoding
/// of what is not UTF-8 already, and iconv converts it.
class TextDecoder {
public:
    /// What to do with a file that is in no form of Unicode, if its encoding was not named.
    enum class Legacy { Guess, Refuse };

    /// `encoding` is a name that iconv knows, or empty.
    explicit TextDecoder(std::string encoding = {}, Legacy legacy = Legacy::Guess)
        : encoding_(std::move(encoding)), legacy_(legacy) {}

    /// Returns the whole lines that `bytes` complete, and leaves in `bytes` what has to be passed
    /// again with the next part. With `isLast`, it returns all that is left.
    [[nodiscard]] Result<std::string> take(std::string& bytes, bool isLast);

    /// Decodes the start of a file, passing over what is invalid. Used only for format detection.
    [[nodiscard]] static std::string preview(std::string bytes, std::string encoding);

    /// The legacy encoding that was guessed, which the user should be told of; else empty.
    std::string guess() const { return isGuess_ ? encoding_ : ""; }

private:
    void detect(std::string_view bytes);
    bool needsConverting() const;
    Result<void> convert(std::string& bytes, bool isLast);

    std::string encoding_; ///< Empty while there has been only ASCII.
    Legacy legacy_;
    bool isGuess_ = false;
    std::shared_ptr<void> converter_;
    std::string converted_; ///< A line that has not ended yet.
};

/// A whole file, for a caller that has no way to tell of a guess: a legacy encoding has to be named.
[[nodiscard]] Result<std::string> decodeText(std::string bytes, std::string encoding = {});

/// Refuses a name that iconv does not know.
[[nodiscard]] Result<void> requireKnownEncoding(const std::string& name);

} // namespace stillgreen
