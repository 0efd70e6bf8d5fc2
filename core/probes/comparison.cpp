#include "core/probes/comparison.h"

#include "core/base/encoding.h"
#include "core/base/redaction.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/json/tree.h"

#include <fmt/format.h>

namespace stillgreen::probes {
namespace {

std::string fingerprintOf(std::string_view content, const Sight& sight) {
    return sha256(content) + (sight.frame.empty() ? "" : '+' + sha256(sight.frame).substr(0, 16));
}

Essence partsOf(const Sight& sight, std::span<const std::string> parts) {
    json::Document document;
    if (parts.front().starts_with('/') &&
        !decodeText(sight.bytes).and_then([&](const std::string& text) { return document.parse(text); }))
        giveUp("the source is not JSON, so no part of it can be selected");
    Essence essence;
    std::string values;
    for (const std::string& part : parts) {
        std::optional<std::string> value;
        if (part.starts_with('/'))
            value = json::canonicalAt(document.root(), part);
        else if (const auto header = sight.headers.find(asciiLower(part)); header != sight.headers.end())
            value = header->second;
        if (!value)
            return {"absent " + part, "no " + part, part};
        values += *value + '\n';
        essence.summary += fmt::format("{}{} = {}", essence.summary.empty() ? "" : ", ", part,
                                       namesSecret(part) ? std::string(redactedMark)
                                                         : shortened(redacted(repairUtf8(*value)), 80));
    }
    essence.fingerprint = fingerprintOf(values, sight);
    return essence;
}

} // namespace

Essence essenceOf(const Sight& sight, const ProbeDefinition& definition) {
    if (sight.gone)
        return {"gone", sight.summary, "the source"};
    if (!definition.version.empty())
        return partsOf(sight, std::array{definition.version});
    if (!definition.select.empty())
        return partsOf(sight, definition.select);
    const std::string fingerprint = fingerprintOf(sight.bytes, sight);
    // The digits stand for all of the fingerprint, so that they differ whenever it does.
    const std::string digits = (sight.frame.empty() ? fingerprint : sha256(fingerprint)).substr(0, 8);
    return {fingerprint, fmt::format("{}{}#{}", sight.summary, sight.summary.empty() ? "" : ", ", digits)};
}

} // namespace stillgreen::probes
