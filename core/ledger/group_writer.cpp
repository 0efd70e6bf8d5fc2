#include "core/ledger/group_writer.h"

#include <algorithm>

namespace stillgreen {

GroupWriter::GroupWriter(Ledger ledger) : ledger_(std::move(ledger)) {
    ledger_.engine().keepConnections(true);
}

Result<void> GroupWriter::append(std::vector<Event> events, Instant now) {
    // Clients give up after ten seconds or so, and should hear before that to try again.
    constexpr Duration timeout = std::chrono::seconds(4);
    // Here, so that one caller's bad event cannot fail the others'.
    for (const Event& event : events)
        TRY(requirePlausible(event, now));

    std::unique_lock lock(mutex_);
    const std::shared_ptr<Group> group = gathering_;
    std::ranges::move(events, std::back_inserter(group->events));
    group->now = std::max(group->now, now);
    group->stirred.wait(lock, [&] { return group->result || !writing_; });
    if (group->result)
        return *group->result;

    // Whoever finds nobody writing writes for all who have gathered.
    gathering_ = std::make_shared<Group>();
    writing_ = true;
    lock.unlock();
    // Whatever happens, the others must still be woken.
    Result<void> result = unlessExhausted([&] {
        return ledger_.append(std::move(group->events), group->now, {}, timeout).map([](const Appended&) {});
    });
    lock.lock();
    writing_ = false;
    group->result = result;
    group->stirred.notify_all();
    gathering_->stirred.notify_one();
    return result;
}

} // namespace stillgreen
