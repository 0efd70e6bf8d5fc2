#include "core/evidence/record.h"

#include <algorithm>

namespace stillgreen {

const Source* Record::source(std::string_view sourceId) const {
    const auto found = std::ranges::find(sources, sourceId, &Source::id);
    return found != sources.end() ? &*found : nullptr;
}

} // namespace stillgreen
