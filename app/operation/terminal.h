#pragma once

#include "app/operation/reply.h"

namespace stillgreen {

/// The streams of a command that takes over its process, as `run`, `watch` and `serve` do.
class Terminal {
public:
    virtual ~Terminal() = default;

    /// Writes to standard output. Text that cannot be written is a problem, not a success.
    [[nodiscard]] virtual Result<void> write(std::string_view text) = 0;
    /// Shows the reply in the format that was asked for, and returns its exit status.
    [[nodiscard]] virtual Result<int> show(const Reply& reply) = 0;

    /// These two write to standard error.
    virtual void notePage(const Page& page) = 0;
    void note(std::string_view text) { notePage(Page().line(Line("stillgreen: ", Tone::Muted).add(text))); }
};

} // namespace stillgreen
