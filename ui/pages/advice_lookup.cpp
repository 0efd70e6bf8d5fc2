#include "ui/pages/advice_lookup.h"

namespace stillgreen::ui {

void AdviceLookup::lookUp(const LaneVerdict* verdict) {
    decltype(isFor_) subject;
    if (verdict != nullptr)
        subject = {session_.follower().get(), verdict->lane->id(), verdict->reason};
    if (std::exchange(isFor_, subject) != subject) {
        isAsOf_ = {};
        use_({});
    }
    if (verdict == nullptr)
        return;
    const std::shared_ptr<const Status> status = session_.status();
    const decltype(isAsOf_) asOf{verdict->lane, &session_.records(),
                                 std::chrono::floor<std::chrono::minutes>(status->times.asOf)};
    if (std::exchange(isAsOf_, asOf) == asOf)
        return;
    // The status keeps alive what the verdict points to.
    job_.refresh(
        [status, judged = *verdict, timeline = session_.timeline(), follower = session_.follower()] {
            return adviceFor({&judged, 1}, timeline->workspace, follower->indexer(), status->times).front();
        },
        [this, subject](const Advice& advice) {
            if (subject == isFor_)
                use_(advice);
        });
}

} // namespace stillgreen::ui
