#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stillgreen::web {

/// Runs tasks in order, on threads that it starts as they are needed. Any thread may use it.
class WorkerPool {
public:
    /// The pool uses fewer than `mostThreads` where the address space is limited.
    explicit WorkerPool(std::size_t mostThreads);
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    ~WorkerPool() { close(); }

    /// Queues `task`. Returns false if it will never run: the pool is closed, or not one thread could be
    /// started.
    [[nodiscard]] bool submit(std::function<void()> task);
    /// Stops accepting tasks, and waits for the queued ones to finish.
    void close();

private:
    void work();

    std::size_t mostThreads_;
    std::mutex mutex_;
    std::condition_variable woken_;
    std::deque<std::function<void()>> tasks_;
    std::size_t idle_ = 0;
    bool isClosed_ = false;
    std::vector<std::jthread> threads_;
};

} // namespace stillgreen::web
