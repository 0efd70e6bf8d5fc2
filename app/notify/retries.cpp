#include "app/notify/retries.h"

#include <algorithm>
#include <random>

namespace stillgreen::notify {
namespace {

/// How long to wait before a retry. Refusals are retried too, more slowly: an undelivered message is never
/// given up.
Duration backOff(const Reply& reply, std::size_t failures) {
    using namespace std::chrono_literals;
    const bool isRefusal = reply.kind == Reply::Kind::Refused;
    const Duration doubled = (isRefusal ? 60s : 2s) * (1 << std::min<std::size_t>(failures, 10));
    std::minstd_rand jitter(std::random_device{}());
    const Duration wait = std::min<Duration>(doubled, isRefusal ? 1h : 5min) *
                          std::uniform_int_distribution(75, 100)(jitter) / 100;
    if (reply.retryAfter <= 0s)
        return wait;
    const Duration asked = std::min<Duration>(reply.retryAfter, 6h);
    return failures > 2 ? std::max(asked, wait) : asked;
}

} // namespace

Delivery deliveryOf(const Reply& reply, const DeliveryQueue::Entry* entry, Instant now) {
    Delivery delivery{.at = now,
                      .accepted = reply.finishes(),
                      .answer = reply.text,
                      .wasThrottled = reply.kind == Reply::Kind::SlowDown};
    Parts before;
    if (entry != nullptr && entry->lastAttempt)
        before = Parts::of(*entry->lastAttempt);
    if (reply.parts.isEmpty() && !delivery.accepted)
        before.storeIn(delivery);
    else
        reply.parts.storeIn(delivery);
    const bool madeProgress = reply.parts.accepted.size() > before.accepted.size();
    if (reply.kind == Reply::Kind::Unfinished)
        delivery.retryAt = now;
    else if (!delivery.accepted)
        delivery.retryAt = now + backOff(reply, entry == nullptr || madeProgress ? 0 : entry->failures);
    return delivery;
}

const Delivery* troubleOf(const Channel& channel, const DeliveryQueue& queue) {
    if (const Delivery* failure = queue.failure())
        return failure;
    const Delivery* refusal = queue.refusal();
    const auto stands = [&](const std::string& part) { return channel.hasPart(part); };
    return refusal != nullptr && std::ranges::any_of(refusal->refusedParts, stands) ? refusal : nullptr;
}

Instant nextTryOf(const DeliveryQueue& queue, Instant now) {
    Instant next = never;
    for (const DeliveryQueue::Entry* entry : queue.unblocked())
        next = std::min(next, entry->lastAttempt ? entry->lastAttempt->retryAt : now);
    for (const DeliveryQueue::Entry& entry : queue.entries())
        if (entry.isThrottled())
            next = std::max(next, entry.lastAttempt->retryAt);
    return next;
}

} // namespace stillgreen::notify
