#pragma once

#include "app/present/times.h"
#include "app/workspace/workspace.h"
#include "core/decisions/finding.h"
#include "core/decisions/premise.h"

namespace stillgreen {

/// Lanes and records as premises.

/// Stands for what a record says. Renewing its validity or its sources leaves this as it is.
[[nodiscard]] std::string versionOf(const Record& record);

/// A fleet with those of `ids` that exist, and perhaps others.
[[nodiscard]] Result<std::shared_ptr<const Fleet>>
lanesAt(const Workspace& workspace, std::vector<std::string> ids, Instant from, Instant to);

/// Versions of a record that were ingested after `knownBy` are left out.
[[nodiscard]] Result<std::map<Premise, Finding>> ledgerFindings(const Workspace& workspace,
                                                                std::span<const Premise> lanes,
                                                                std::span<const Premise> records,
                                                                const Times& times, Instant knownBy);

} // namespace stillgreen
