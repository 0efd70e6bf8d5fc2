#pragma once

#include "app/notify/channel.h"

/// Decides when a message is tried again, and whether a channel counts as failing.
namespace stillgreen::notify {

/// The event that records an attempt, with the time of its retry. `entry` is null if another sender has
/// finished the message meanwhile.
[[nodiscard]] Delivery deliveryOf(const Reply& reply, const DeliveryQueue::Entry* entry, Instant now);

/// The attempt that shows what is wrong with a channel, or null. A refusal stands until a later message goes
/// through whole, or the recipient is taken off the channel's list.
[[nodiscard]] const Delivery* troubleOf(const Channel& channel, const DeliveryQueue& queue);

/// The earliest time at which one of the unfinished messages may be tried.
[[nodiscard]] Instant nextTryOf(const DeliveryQueue& queue, Instant now);

} // namespace stillgreen::notify
