#include "app/http/worker_pool.h"

#include "core/base/limits.h"
#include "core/base/result.h"

#include <algorithm>

#include <sys/resource.h>

namespace stillgreen::web {

WorkerPool::WorkerPool(std::size_t mostThreads) : mostThreads_(mostThreads) {
    // Each thread reserves 40 MB or more for its stack and its heap, and most of the limit is left for
    // answers.
    if (rlimit space{}; ::getrlimit(RLIMIT_AS, &space) == 0)
        mostThreads_ = std::clamp<std::size_t>(space.rlim_cur / (512 * limits::mebibyte), 1, mostThreads);
}

bool WorkerPool::submit(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (!isClosed_ && tasks_.size() >= idle_ && threads_.size() < mostThreads_)
        std::ignore = unlessExhausted([&] {
            threads_.emplace_back([this] { work(); });
            return Result<void>();
        });
    if (isClosed_ || threads_.empty())
        return false;
    tasks_.push_back(std::move(task));
    woken_.notify_one();
    return true;
}

void WorkerPool::close() {
    std::unique_lock lock(mutex_);
    isClosed_ = true;
    woken_.notify_all();
    const std::vector<std::jthread> joined = std::exchange(threads_, {});
    lock.unlock();
}

void WorkerPool::work() {
    std::unique_lock lock(mutex_);
    for (;;) {
        ++idle_;
        woken_.wait(lock, [&] { return isClosed_ || !tasks_.empty(); });
        --idle_;
        if (tasks_.empty())
            return;
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        task();
        lock.lock();
    }
}

} // namespace stillgreen::web
