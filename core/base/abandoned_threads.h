#pragma once

namespace stillgreen {

/// Says that a thread was given up on, and may still be at work.
void noteAbandonedThread();

/// For the end of `main`. If a thread was abandoned, it ends the process at once with `status`: an ordinary
/// exit would destroy the state of libraries that the thread may be using. Otherwise it returns `status`.
[[nodiscard]] int exitSafely(int status);

} // namespace stillgreen
