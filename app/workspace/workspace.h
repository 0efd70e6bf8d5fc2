#pragma once

#include "snapshots/evidence_file.h"

namespace stillgreen {

/// Opened evidence. The operations on it lie beside this file, one to a header, and are all that a
/// front end calls. A cheap value that any thread may use.
class Workspace {
public:
    /// `-` is standard input.
    [[nodiscard]] static Result<Workspace> ofFile(const std::string& path, const ReadOptions& options);
    [[nodiscard]] static Result<Workspace> of(Input input, const ReadOptions& options);
    [[nodiscard]] static Workspace of(Snapshot snapshot, std::string name);

    const std::string& name() const { return name_; }

    /// Null unless this is one snapshot.
    const Snapshot* snapshot() const { return snapshot_.get(); }

    /// The instant to judge: the one asked for, else the file's own, else `now`.
    Instant instant(std::optional<Instant> asked, Instant now) const;

    /// Enough of the fleet to judge any instant from `from` to `to`.
    [[nodiscard]] Result<std::shared_ptr<const Fleet>> fleet(Instant from, Instant to) const;

    [[nodiscard]] Result<std::shared_ptr<const RecordSet>> records() const;

private:
    std::string name_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Fleet> fleet_;
    std::shared_ptr<const RecordSet> records_;
};

} // namespace stillgreen
