#include "core/base/encoding.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <fmt/core.h>
#include <uchardet.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <iconv.h>

namespace stillgreen {
namespace {

constexpr std::string_view utf8 = "UTF-8";
constexpr std::string_view western = "Windows-1252";

/// uchardet tells alphabets apart, but not the encodings of the Latin one in text as short as job
/// names: it takes "José" in Windows-1252 for Mac Central European. So all of these are read as `western`.
constexpr std::string_view latinEncodings =
    "ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-9 ISO-8859-10 ISO-8859-13 ISO-8859-15 ISO-8859-16 "
    "WINDOWS-1250 WINDOWS-1252 WINDOWS-1257 WINDOWS-1258 IBM852 IBM865 MAC-CENTRALEUROPE VISCII";

Failure undecodable(std::string_view decodedSoFar, std::string message, std::string help) {
    return fail({.code = ProblemCode::Syntax,
                 .message = std::move(message),
                 .where = locate(decodedSoFar, decodedSoFar.size()),
                 .help = std::move(help)});
}

/// With no early exit, so that the compiler can take many bytes at a step.
bool isPlainAscii(std::string_view bytes) {
    std::uint64_t bits = 0;
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        bits |= word;
    }
    return (bits & 0x8080808080808080U) == 0 && std::ranges::all_of(bytes, isAscii);
}

std::size_t firstInvalidByte(std::string_view bytes) {
    std::size_t offset = 0;
    while (const std::size_t length = characterLength(bytes.substr(offset)))
        offset += length;
    return offset;
}

/// Of the bytes that are not ASCII, the share that lies in valid UTF-8 characters.
double shareOfUtf8(std::string_view bytes) {
    const auto others = std::ranges::count_if(bytes, std::not_fn(isAscii));
    std::size_t valid = 0;
    for (; !bytes.empty(); bytes.remove_prefix(1))
        valid += isAscii(bytes.front()) ? 0 : characterLength(bytes);
    return static_cast<double>(valid) / static_cast<double>(others);
}

/// Empty if uchardet cannot tell.
std::string encodingOf(std::string_view bytes) {
    const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(), uchardet_delete);
    uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
    uchardet_data_end(detector.get());
    const std::string name = uchardet_get_charset(detector.get());
    return isOneOf(name, latinEncodings) ? std::string(western) : name;
}

/// Null for a name that iconv does not know.
std::shared_ptr<void> converterFrom(const std::string& encoding) {
    iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
    return reinterpret_cast<std::intptr_t>(converter) != -1 ? std::shared_ptr<void>(converter, ::iconv_close)
                                                            : nullptr;
}

void normaliseLineEnds(std::string& text) {
    std::size_t kept = text.find('\r');
    if (kept == std::string::npos)
        return;
    for (std::size_t read = kept; read < text.size(); ++read) {
        const bool isReturn = text[read] == '\r';
        if (isReturn && text[read + 1] == '\n')
            continue;
        text[kept++] = isReturn ? '\n' : text[read];
    }
    text.resize(kept);
}

std::string tidied(std::string text) {
    if (text.starts_with(byteOrderMark))
        text.erase(0, byteOrderMark.size());
    normaliseLineEnds(text);
    return text;
}

Result<void> requireText(std::string_view text) {
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
        return undecodable(text.substr(0, zero), "this is binary data, not text: it holds a zero byte",
                           "Check that this is the file you meant.");
    if (isUtf8(text))
        return {};
    const std::size_t offset = firstInvalidByte(text);
    return undecodable(
        text.substr(0, offset),
        fmt::format("the byte 0x{:02X} is not UTF-8", static_cast<unsigned char>(text[offset])),
        "The file may be in a legacy encoding, or in two at once. Save it as UTF-8, or name its encoding "
        "with --encoding.");
}

} // namespace

void TextDecoder::detect(std::string_view bytes) {
    // uchardet knows UTF-16 only by its byte order mark. Every format that we read begins with ASCII.
    if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && bytes[bytes[0] == 0 ? 2 : 3] == 0) {
        encoding_ = bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
        return;
    }
    if (isPlainAscii(bytes))
        return;
    encoding_ = utf8;
    if (isUtf8(bytes))
        return;
    const std::string named =
        encodingOf(bytes.substr(bytes.rfind('\n', firstInvalidByte(bytes)) + 1, limits::mebibyte));
    // A file that is partly UTF-8 is refused, since any guess would garble that part. Text in another
    // alphabet holds some UTF-8 by chance, and Western text does not.
    isGuess_ = legacy_ == Legacy::Guess && !named.empty() && !named.starts_with("UTF") &&
               shareOfUtf8(bytes) <= (named == western ? 0 : 0.6);
    if (isGuess_ || named.starts_with("UTF"))
        encoding_ = named;
}

bool TextDecoder::needsConverting() const {
    return !encoding_.empty() && encoding_ != utf8;
}

Result<void> TextDecoder::convert(std::string& bytes, bool isLast) {
    converter_ = converter_ ? converter_ : converterFrom(encoding_);
    if (!converter_)
        return requireKnownEncoding(encoding_);
    std::string buffer(limits::mebibyte / 16, '\0');
    char* from = bytes.data();
    std::size_t unread = bytes.size();
    int cause = E2BIG;
    while (unread > 0 && cause == E2BIG) {
        char* to = buffer.data();
        std::size_t room = buffer.size();
        ::iconv(converter_.get(), &from, &unread, &to, &room);
        cause = errno;
        converted_.append(buffer.data(), to);
    }
    bytes.erase(0, bytes.size() - unread);
    if (unread > 0 && cause == EILSEQ)
        return undecodable(converted_, fmt::format("the bytes here are not {}", encoding_),
                           "Save the file again as UTF-8, or name its encoding with --encoding.");
    if (unread > 0 && isLast)
        return undecodable(converted_, fmt::format("the {} text ends inside a character", encoding_),
                           "The file is cut off: copy it again.");
    return {};
}

Result<std::string> TextDecoder::take(std::string& bytes, bool isLast) {
    const auto wholeLinesOf = [&](std::string_view text) {
        return text.substr(0, isLast ? text.size() : text.rfind('\n') + 1);
    };
    if (encoding_.empty())
        detect(wholeLinesOf(bytes));
    if (needsConverting())
        TRY(convert(bytes, isLast));
    std::string& text = needsConverting() ? converted_ : bytes;
    std::string unfinished = text.substr(wholeLinesOf(text).size());
    text.resize(text.size() - unfinished.size());
    std::string lines = tidied(std::exchange(text, std::move(unfinished)));
    TRY(requireText(lines));
    return lines;
}

std::string TextDecoder::preview(std::string bytes, std::string encoding) {
    TextDecoder decoder(std::move(encoding));
    if (decoder.encoding_.empty())
        decoder.detect(bytes);
    if (!decoder.needsConverting())
        return tidied(repairUtf8(bytes));
    std::ignore = decoder.convert(bytes, false);
    return tidied(std::move(decoder.converted_));
}

Result<std::string> decodeText(std::string bytes, std::string encoding) {
    return TextDecoder(std::move(encoding), TextDecoder::Legacy::Refuse).take(bytes, true);
}

Result<void> requireKnownEncoding(const std::string& name) {
    if (converterFrom(name))
        return {};
    return fail(ProblemCode::Usage, "there is no encoding " + inQuotes(name),
                "Write it like windows-1251. `iconv --list` names them all.");
}

} // namespace stillgreen
