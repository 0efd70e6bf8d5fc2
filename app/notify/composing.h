#pragma once

#include "app/present/times.h"
#include "core/incidents/telling.h"
#include "core/reconcile/assessment.h"
#include "snapshots/record_set.h"

namespace stillgreen::notify {

/// How things stand as a whole when a message is written.
struct Backdrop {
    Times times;
    Standing standing = Standing::Unverified;
    std::optional<Dashboard> dashboard;
    std::shared_ptr<const RecordSet> records; ///< In which a runbook is looked up. May be null.
};

/// Only the first so many changes of a message have more than their headlines.
inline constexpr std::size_t changesInFull = 20;

/// Puts what a channel is owed into words, under a new id.
[[nodiscard]] Message compose(const Difference& difference, const std::string& channel, const ChannelLog& log,
                              const Backdrop& backdrop);

/// For `notify --test`. It tells of an incident that is over, so that nothing is left open at the receiver.
[[nodiscard]] Message sampleMessage(const std::string& channel, Instant now);

} // namespace stillgreen::notify
