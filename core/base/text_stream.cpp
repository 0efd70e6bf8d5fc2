#include "core/base/text_stream.h"

#include "core/base/limits.h"

#include <algorithm>
#include <utility>

namespace stillgreen {
namespace {

constexpr std::size_t openingBytes = std::size_t{1} << 16U;

} // namespace

Result<TextStream> TextStream::open(const std::string& path) {
    TextStream stream;
    stream.name_ = displayName(path);
    stream.file_ = TRY(ByteStream::open(path));
    TRY(stream.file_.read(stream.pending_, openingBytes));
    stream.lookAtOpening();
    return stream;
}

TextStream::TextStream(Input input) : name_(std::move(input.name)), pending_(std::move(input.text)) {
    lookAtOpening();
}

void TextStream::lookAtOpening() {
    decoder_ = TextDecoder(pending_);
    opening_ = decoder_.preview(std::string_view(pending_).substr(0, openingBytes));
}

Result<std::string> TextStream::nextLines() {
    std::size_t whole = 0;
    while (whole == 0 && !file_.ended()) {
        TRY(file_.read(pending_, std::max(limits::mebibyte, pending_.size())));
        whole = decoder_.wholeLinesIn(pending_);
    }
    std::string tail = file_.ended() ? "" : pending_.substr(whole);
    pending_.resize(pending_.size() - tail.size());
    std::string lines = TRY(decoded(std::exchange(pending_, std::move(tail))));
    for (std::size_t end = lines.find('\n'); end != std::string::npos; end = lines.find('\n', end + 1))
        ++linesTaken_;
    return lines;
}

Result<std::string> TextStream::rest() {
    TRY(file_.readRest(pending_));
    return decoded(std::exchange(pending_, {}));
}

Result<std::string> TextStream::decoded(std::string bytes) {
    return decoder_.decode(std::move(bytes)).map_error([&](Problem problem) {
        problem.where.line += linesTaken_;
        return inFile(std::move(problem), name_);
    });
}

} // namespace stillgreen
