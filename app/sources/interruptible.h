#pragma once

#include "app/sources/fetch.h"

#include <memory>

namespace stillgreen::sources {

/// Runs `work` on another thread, and fails the poll if its timeout or a stop comes first. This is for calls
/// that cannot be interrupted, such as a read of a network mount that has gone away. The thread is then left
/// behind, so `work` must own all that it uses. A later poll of the same source waits for that thread, and
/// starts no second one. `what` names the thing that is being read.
void runInterruptibly(const Fetch& fetch, std::string_view what, std::function<void()> work);

/// The same, returning the value of `work`.
template <class Work>
[[nodiscard]] auto readInterruptibly(const Fetch& fetch, std::string_view what, Work work) {
    const auto value = std::make_shared<std::invoke_result_t<Work>>();
    runInterruptibly(fetch, what, [value, work = std::move(work)] { *value = work(); });
    return std::move(*value);
}

} // namespace stillgreen::sources
