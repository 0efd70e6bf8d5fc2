#include "core/ledger/batch_decoder.h"

#include <algorithm>
#include <thread>

namespace stillgreen {

BatchDecoder::~BatchDecoder() {
    close();
}

void BatchDecoder::add(Sequence sequence, std::string_view body) {
    batch_.bodies += body;
    batch_.ends.emplace_back(sequence, batch_.bodies.size());
    if (batch_.ends.size() < batchSize)
        return;
    if (results_.empty())
        startHelpers();
    Job job = takeBatch();
    std::unique_lock lock(mutex_);
    // Enough waits to keep the helpers busy while the reader decodes a batch and reads the next.
    if (waiting_.size() < 3 * helpers_.size()) {
        waiting_.push_back(std::move(job));
        changed_.notify_one();
        return;
    }
    lock.unlock();
    job();
}

void BatchDecoder::finish(Decoded& into) {
    close();
    takeBatch()();
    workUntilClosed();
    into.reserve(into.size() + results_.size() * batchSize);
    for (std::future<Decoded>& result : results_)
        std::ranges::move(result.get(), std::back_inserter(into));
}

BatchDecoder::Job BatchDecoder::takeBatch() {
    Job job([batch = std::exchange(batch_, {}), kind = kind_]() mutable {
        // The job lives as long as its result, and the text need not.
        const Batch text = std::move(batch);
        StoredEventDecoder decoder;
        Decoded decoded;
        decoded.reserve(text.ends.size());
        std::size_t start = 0;
        for (const auto& [sequence, end] : text.ends) {
            const std::string_view body = std::string_view(text.bodies).substr(start, end - start);
            decoded.emplace_back(sequence, decoder.decodeEntry(sequence, body, kind));
            start = end;
        }
        return decoded;
    });
    results_.push_back(job.get_future());
    return job;
}

void BatchDecoder::startHelpers() {
    // One reader keeps no more than these busy. A helper for which no thread can be had never runs, and
    // `finish` does what was left for it.
    constexpr unsigned mostThreads = 4;
    while (helpers_.size() + 1 < std::min(std::thread::hardware_concurrency(), mostThreads))
        helpers_.push_back(
            std::async(std::launch::async | std::launch::deferred, [this] { workUntilClosed(); }));
}

void BatchDecoder::close() {
    const std::scoped_lock lock(mutex_);
    isClosed_ = true;
    changed_.notify_all();
}

void BatchDecoder::workUntilClosed() {
    for (;;) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return isClosed_ || !waiting_.empty(); });
        if (waiting_.empty())
            return;
        Job job = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        job();
    }
}

} // namespace stillgreen
