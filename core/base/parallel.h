#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace stillgreen {

/// Calls `work` with each number below `count`, on a few threads, of which the caller's is one. A thread
/// takes `batch` numbers at a time. What `work` throws is passed on.
template <class Work>
void inParallel(std::size_t count, std::size_t batch, const Work& work) {
    constexpr std::size_t mostThreads = 8;
    std::atomic<std::size_t> next = 0;
    const auto take = [&] {
        for (std::size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch))
            for (std::size_t number = first; number < std::min(first + batch, count); ++number)
                work(number);
    };
    std::vector<std::future<void>> others;
    while ((others.size() + 1) * batch < count &&
           others.size() + 1 < std::min<std::size_t>(std::thread::hardware_concurrency(), mostThreads))
        others.push_back(std::async(std::launch::async | std::launch::deferred, take));
    take();
    for (std::future<void>& other : others)
        other.get();
}

} // namespace stillgreen
