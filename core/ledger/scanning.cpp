#include "core/ledger/scanning.h"

#include <algorithm>
#include <limits>

namespace stillgreen {

void scanEvents(Store& store, const Progress& progress, std::string_view stage,
                const Store::EventVisitor& visit) {
    constexpr std::size_t eventsBetweenReports = 4096;
    const Sequence last = progress.listener ? store.lastSequence() : 0;
    std::size_t count = 0;
    store.eventsAfter(std::numeric_limits<Sequence>::min(), [&](Sequence sequence, std::string_view body) {
        if (++count % eventsBetweenReports == 0)
            progress(stage, std::clamp<Sequence>(sequence, 0, last), last);
        visit(sequence, body);
    });
}

} // namespace stillgreen
