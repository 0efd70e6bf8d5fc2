#pragma once

#include "core/base/text_stream.h"
#include "core/json/reader.h"
#include "snapshots/importers/imported_file.h"

#include <span>
#include <string_view>

/// Importers read other systems' files. Each turns a file's text into an ImportedFile (imported_file.h),
/// which says only what that file says, and throws a Refusal for a file that it cannot read. Lanes are named,
/// and files are combined, afterwards. Only dbt's importer also reads a file beside its input, the manifest.
namespace stillgreen::importers {

/// One file format. It has the pair of functions for JSON documents, the pair for a stream of text, or both.
struct Importer {
    std::string_view name; ///< The format's name, as `--as` takes it.
    std::string_view title;

    bool (*recognisesDocument)(const json::Value& root) = nullptr;
    /// Called for each document of the file, such as each page of an answer.
    void (*readDocument)(const json::Value& root, ImportedFile& imported) = nullptr;

    bool (*recognisesText)(const TextStream& stream, const ReadOptions& options) = nullptr;
    void (*readText)(TextStream& stream, ImportedFile& imported) = nullptr;
};

/// All importers, in the order in which they are tried.
[[nodiscard]] std::span<const Importer> all();

// Each is defined in the file of its name.
extern const Importer airflow;
extern const Importer borg;
extern const Importer crontab;
extern const Importer csv;
extern const Importer dbt;
extern const Importer events;
extern const Importer foghorn;
extern const Importer gatus;
extern const Importer githubRuns;
extern const Importer githubWorkflow;
extern const Importer githubWorkflowList;
extern const Importer gitLab;
extern const Importer healthchecks;
extern const Importer journal;
extern const Importer kubernetes;
extern const Importer pgCron;
extern const Importer prefect;
extern const Importer prometheus;
extern const Importer restic;
extern const Importer runList;
extern const Importer snapshot;
extern const Importer statuspage;
extern const Importer systemCrontab;
extern const Importer temporal;
extern const Importer timer;
extern const Importer uptimeKuma;

} // namespace stillgreen::importers
