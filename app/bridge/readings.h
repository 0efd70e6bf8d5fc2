#pragma once

#include "app/decisions/checking.h"

namespace stillgreen::bridge {

/// What the Python program's reader functions returned, as one message brings it.
///
/// The bridge never calls back into Python. If a check needs a result that the message lacks, the check is
/// given up before it has stored anything, and Python sends the message again with the results that `wanted`
/// lists. So no thread waits for a reader, and a reader may itself use the package.
///
/// The message's `readings` has, for each observation's id, `{content, kind, bytes, tookMs}`, or
/// `{error, tookMs}`, or null if the process has no reader for it. `readingSince` is when Python began to
/// read, in seconds on the monotonic clock. With `readsMore` it offers to send the message again.
class Readings {
public:
    /// Throws a Refusal.
    explicit Readings(const json::Value& message);
    Readings(const Readings&) = delete;
    Readings& operator=(const Readings&) = delete;

    /// Lets a check use these results, and takes the time that they took from its budget. `options` then
    /// refers to this object.
    void offerTo(CheckOptions& options);

    /// The observations to read before the message is sent again. Empty if the request's answer stands.
    const std::vector<std::string>& wanted() const { return wanted_; }

private:
    Result<ReaderResults> take(const std::vector<std::string>& observations, Deadline expiry);

    bool hasReaders_;
    bool readsMore_;
    Duration spent_{0};
    std::optional<probes::ProbeResult> first_; ///< For `observe`: the message's `reading`.
    std::map<std::string, std::optional<ReaderResult>> given_;
    std::vector<std::string> wanted_;
};

} // namespace stillgreen::bridge
