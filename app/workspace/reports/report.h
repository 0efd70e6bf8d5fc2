#pragma once

#include "app/workspace/reports/page.h"
#include "core/json/writer.h"

#include <functional>

namespace stillgreen {

/// A result in each of its forms, for people and for programs. Only the one asked for is built. It
/// refers to the result, which must outlive it.
struct Report {
    std::function<Page()> page;
    std::function<Json()> json;
    /// These two are only for reports that have such a form.
    std::function<std::string()> csv;
    std::function<std::string()> dot;
};

class Snapshot;
struct Comparison;
struct Imported;
struct Ingestion;
struct RecordView;
struct SearchResult;
struct Chronicle;
struct Transition;
struct Status;
struct Validation;

[[nodiscard]] Report report(const Status& status);
[[nodiscard]] Report report(const Comparison& comparison);
[[nodiscard]] Report report(const Validation& validation);
[[nodiscard]] Report report(const Chronicle& chronicle);
[[nodiscard]] Report report(const Transition& transition);
[[nodiscard]] Report report(const SearchResult& result);
[[nodiscard]] Report report(const RecordView& view);
[[nodiscard]] Report report(const Ingestion& ingestion);

[[nodiscard]] Report report(const Imported& imported);
/// That a snapshot was verified.
[[nodiscard]] Report report(const Snapshot& snapshot);

} // namespace stillgreen
