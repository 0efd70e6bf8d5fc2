#pragma once

#include "core/ledger/decoder.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

namespace stillgreen {

/// Decodes a long list of entries of one kind while it is being read. Decoding takes longer than reading,
/// so other threads do it, and the reader joins in whenever they fall behind. A short list starts no thread.
class BatchDecoder {
public:
    using Decoded = std::vector<std::pair<Sequence, EntryPointer>>;

    explicit BatchDecoder(EventKind kind) : kind_(kind) {}
    ~BatchDecoder();
    BatchDecoder(const BatchDecoder&) = delete;
    BatchDecoder& operator=(const BatchDecoder&) = delete;

    void add(Sequence sequence, std::string_view body);

    /// Appends the entries in the order that they were added. Throws a Refusal for the first that is damaged.
    void finish(Decoded& into);

private:
    static constexpr std::size_t batchSize = 500;

    /// The bodies lie end to end, each with where it ends.
    struct Batch {
        std::string bodies;
        std::vector<std::pair<Sequence, std::size_t>> ends;
    };
    using Job = std::packaged_task<Decoded()>;

    Job takeBatch();
    void startHelpers();
    void close();
    void workUntilClosed();

    EventKind kind_;
    Batch batch_;
    std::vector<std::future<Decoded>> results_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> waiting_;
    bool isClosed_ = false;
    /// Last, so that they have ended before what they use is destroyed.
    std::vector<std::future<void>> helpers_;
};

} // namespace stillgreen
