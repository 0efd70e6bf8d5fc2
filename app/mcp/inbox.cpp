#include "app/mcp/inbox.h"

#include "core/base/limits.h"

#include <algorithm>

namespace stillgreen::mcp {
namespace {

/// About how much memory a waiting message takes.
std::size_t weightOf(const Inbox::Message& message) {
    constexpr std::size_t overhead = 256;
    return overhead * (1 + message.requests.size()) + (message.text ? message.text->size() : 0);
}

/// Cancels the message's request with that id, and returns whether that leaves none to answer.
bool cancelIn(Inbox::Message& message, const std::string& id) {
    const auto request = message.requests.find(id);
    if (request == message.requests.end())
        return false;
    request->second.request_stop();
    return std::ranges::all_of(message.requests,
                               [](const auto& each) { return each.second.stop_requested(); });
}

} // namespace

void Inbox::add(Message message) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return isClosed_ || waitingBytes_ < limits::messageBytes; });
    if (isClosed_)
        return;
    waitingBytes_ += weightOf(message);
    waiting_.push_back(std::make_shared<Message>(std::move(message)));
    changed_.notify_all();
}

void Inbox::cancel(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    for (const Turn& message : waiting_)
        cancelIn(*message, id);
    if (running_ && cancelIn(*running_, id))
        running_.reset();
    changed_.notify_all();
}

bool Inbox::isIdle() const {
    const std::scoped_lock lock(mutex_);
    return !running_ && waiting_.empty();
}

Inbox::Turn Inbox::next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_.empty() ? isClosed_ : !running_; });
    if (waiting_.empty())
        return nullptr;
    running_ = std::move(waiting_.front());
    waiting_.pop_front();
    waitingBytes_ -= weightOf(*running_);
    changed_.notify_all();
    return running_;
}

void Inbox::finish(const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    if (running_ == turn)
        running_.reset();
    changed_.notify_all();
}

void Inbox::close() {
    const std::scoped_lock lock(mutex_);
    isClosed_ = true;
    changed_.notify_all();
}

void Inbox::abandon() {
    const std::scoped_lock lock(mutex_);
    isClosed_ = true;
    waiting_.clear();
    waitingBytes_ = 0;
    if (running_)
        for (auto& [id, canceller] : running_->requests)
            canceller.request_stop();
    changed_.notify_all();
}

} // namespace stillgreen::mcp
