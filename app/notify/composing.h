#pragma once

#include "app/present/advice.h"
#include "app/present/times.h"
#include "core/incidents/channel_log.h"
#include "core/reconcile/assessment.h"
#include "core/reconcile/dashboard_judge.h"

namespace stillgreen::notify {

/// How things stand as a whole when a message is written.
struct MessageContext {
    Times times;
    Standing standing = Standing::Unverified;
    DashboardComparison dashboards;
    std::map<std::string, Advice> advice; ///< Advice by lane id, where some was found in time.
};

/// This many changes of a message are described in full. The rest get only a headline.
inline constexpr std::size_t changesInFull = 20;

/// Writes a message, with a new id, for the notices that a channel still needs.
[[nodiscard]] Message compose(const Difference& difference, const std::string& channel, const ChannelLog& log,
                              const MessageContext& context);

/// The message that `notify --test` sends. Its incident is already closed, so nothing stays open at the
/// receiver.
[[nodiscard]] Message sampleMessage(const std::string& channel, Instant now);

} // namespace stillgreen::notify
