#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

/// One record, with what is needed to trace it.
struct RecordView {
    std::shared_ptr<const RecordSet> set;
    const Record* record = nullptr;
    Times times;
};

/// An id that is not there is refused, with the cause if a malformed record has it.
[[nodiscard]] Result<RecordView> viewRecord(const Workspace& workspace, std::string_view id,
                                            const Times& times);

[[nodiscard]] Report report(const RecordView& view);

} // namespace stillgreen
