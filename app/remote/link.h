#pragma once

#include "app/remote/remote_ledger.h"
#include "app/remote/wire.h"

#include <mutex>

namespace stillgreen::remote {

/// The longest wait for an answer that should be quick.
inline constexpr Duration shortWait = std::chrono::seconds(4);

/// A client's exchanges with its server. Any thread may use it.
class Link {
public:
    explicit Link(Post post) : post_(std::move(post)) {}

    /// Sends `request`, visits the lines of the answer, and then its summary. Throws a Refusal if there is no
    /// sound answer. A long wait begins only if the server has just answered, or answers a small request
    /// first.
    void ask(const Json& request, Deadline deadline, const LineVisitor& visitLine,
             const std::function<void(const json::Value&)>& visitSummary);

private:
    bool hasJustAnswered() const;
    void setAnswered(bool hasAnswered);

    const Post post_;
    mutable std::mutex mutex_;
    Deadline presumedThereUntil_;
};

} // namespace stillgreen::remote
