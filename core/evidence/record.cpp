#include "core/evidence/record.h"

#include "core/base/text.h"

#include <algorithm>

namespace stillgreen {

const Citation* Record::source(std::string_view sourceId) const {
    const auto found = std::ranges::find(sources, sourceId, &Citation::id);
    return found != sources.end() ? &*found : nullptr;
}

Citation sourceOfPage(const std::string& path, Instant updatedAt) {
    return {"file", path, "file:" + percentEncoded(path), updatedAt};
}

void assumeValidity(Record& record, std::optional<Duration> validFor) {
    if (validFor && record.isPage() && record.validUntil == never)
        record.validUntil =
            record.dated() ? std::min(record.updatedAt + *validFor, never - tick) : distantPast;
}

std::vector<std::string> claimsSupportedBy(const Citation& source, const Record& record) {
    std::vector<std::string> texts;
    for (const Claim& claim : record.claims)
        if (std::ranges::count(claim.sourceIds, source.id) > 0)
            texts.push_back(claim.text);
    return texts;
}

} // namespace stillgreen
