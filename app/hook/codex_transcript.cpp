#include "app/hook/codex_transcript.h"

#include "core/base/locked_files.h"
#include "core/json/reader.h"

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace stillgreen::hook {
namespace {

std::string endOfFile(const std::string& path) {
    constexpr off_t mostBytes = 1 << 19;
    const Descriptor file = openToRead(path, O_NONBLOCK);
    const off_t size = file ? ::lseek(file.number(), 0, SEEK_END) : 0;
    const off_t count = std::clamp<off_t>(size, 0, mostBytes);
    std::string text(static_cast<std::size_t>(count), '\0');
    return ::pread(file.number(), text.data(), text.size(), size - count) == count ? text : "";
}

/// A call is a line whose `payload` has `call_id`, and `arguments` as JSON in a text.
Result<std::string> workdirInLine(std::string_view line, std::string_view callId) {
    json::Document item;
    json::Document arguments;
    TRY(item.parsePart(line));
    return catching([&] {
        const json::Value root = item.root();
        const json::Value payload = root.at("payload");
        if (payload.textAt("call_id") != callId)
            return std::string();
        orRefuse(arguments.parsePart(payload.textAt("arguments")));
        return std::string(arguments.root().textAt("workdir"));
    });
}

} // namespace

std::string workdirInTranscript(const std::string& transcript, const std::string& callId) {
    if (transcript.empty() || callId.empty())
        return {};
    const std::string text = endOfFile(transcript);
    for (const std::string_view line : split(text, "\n"))
        if (contains(line, callId) && contains(line, "workdir"))
            if (std::string folder = workdirInLine(line, callId).value_or(""); !folder.empty())
                return folder;
    return {};
}

} // namespace stillgreen::hook
