#include "core/probes/digest.h"

#include "core/base/encoding.h"
#include "core/base/redaction.h"
#include "core/base/redaction/secret_names.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/json/tree.h"

#include <fmt/format.h>

namespace stillgreen::probes {
namespace {

std::string fingerprintOf(std::string_view content, const ProbeResult& probed) {
    return sha256(content) + (probed.frame.empty() ? "" : '+' + sha256(probed.frame).substr(0, 16));
}

/// The value that `pointer` names. An MCP result wraps what the server has to say, so a pointer that names
/// nothing in the whole result is tried on its structured content, and on its first text.
std::optional<std::string> selectedIn(const std::string& text, const std::string& pointer,
                                      const ProbeDefinition& definition) {
    std::optional<std::string> value = json::canonicalAt(text, pointer);
    for (const char* wrapping : {"/structuredContent", "/content/0/text", "/contents/0/text"})
        if (!value && definition.probe == "mcp")
            value = json::canonicalAt(text, wrapping + pointer);
    return value;
}

Digest partsOf(const ProbeResult& probed, std::span<const std::string> parts,
               const ProbeDefinition& definition) {
    json::Document document;
    const bool needsJson = parts.front().starts_with('/');
    const Result<std::string> text = needsJson ? decodeText(probed.bytes) : std::string();
    if (needsJson && (!text || !document.parse(json::withLongNumbersQuoted(*text))))
        giveUp("the source is not JSON, so no part of it can be selected");
    std::string values;
    std::vector<std::string> shown;
    for (const std::string& part : parts) {
        std::optional<std::string> value;
        if (part.starts_with('/'))
            value = selectedIn(*text, part, definition);
        else if (const auto header = probed.headers.find(asciiLower(part)); header != probed.headers.end())
            value = header->second;
        if (!value)
            return {"absent " + part, "no " + part, part};
        values += *value + '\n';
        const bool isSecret = namesSecret(part) || redacting::signOf(part) >= redacting::Sign::Likely;
        shown.push_back(part + " = " +
                        (isSecret ? std::string(redactedMark) : shortened(redacted(repairUtf8(*value)), 80)));
    }
    Digest digest{fingerprintOf(values, probed), fmt::to_string(fmt::join(shown, ", "))};
    // A proxy that compresses a body makes its ETag weak, so both forms count as the same version.
    if (asciiLower(parts.front()) == "etag")
        digest.twin = fingerprintOf(values.starts_with("W/") ? values.substr(2) : "W/" + values, probed);
    return digest;
}

} // namespace

Digest digestOf(const ProbeResult& probed, const ProbeDefinition& definition) {
    if (probed.gone)
        return {"gone", probed.summary, "the source"};
    if (definition.absent)
        return {fingerprintOf("", probed), probed.summary};
    if (!definition.version.empty())
        return partsOf(probed, std::array{definition.version}, definition);
    if (!definition.select.empty())
        return partsOf(probed, definition.select, definition);
    const std::string fingerprint = fingerprintOf(probed.bytes, probed);
    // The digits in the summary have to depend on the frame too, so that they change whenever the fingerprint
    // does.
    const std::string digits = (probed.frame.empty() ? fingerprint : sha256(fingerprint)).substr(0, 8);
    return {fingerprint, fmt::format("{}{}#{}", probed.summary, probed.summary.empty() ? "" : ", ", digits)};
}

} // namespace stillgreen::probes
