#include "core/time/duration.h"
#include "snapshots/importers/foreign_json.h"
#include "snapshots/importers/importer.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

bool recognises(const Value& root) {
    return itselfOrFirstHas(root, "kind") &&
           (itselfOrFirstHas(root, "apiVersion") || itselfOrFirstHas(root, "items")) && !root.has("code");
}

std::string namespaceOf(const Value& metadata) {
    return std::string(metadata.textAt("namespace").empty() ? "default" : metadata.textAt("namespace"));
}

std::string linkTo(const Value& metadata, std::string_view resource) {
    return fmt::format("kubernetes:namespaces/{}/{}/{}", namespaceOf(metadata), resource,
                       metadata.textAt("name"));
}

Timing timingOf(const Value& spec, ImportedFile& imported) {
    Timing timing{.tz = std::string(spec.textAt("timeZone")), .dialect = CronDialect::Kubernetes};
    const Value written = spec.at("schedule");
    std::string_view schedule = trimmed(written.text());
    if (const std::string_view first = schedule.substr(0, schedule.find(' '));
        first.starts_with("TZ=") || first.starts_with("CRON_TZ=")) {
        timing.tz = first.substr(first.find('=') + 1);
        schedule = trimmed(schedule.substr(first.size()));
    }
    if (timing.tz.empty())
        timing.tz = imported.zoneOfSchedules(Zone());
    if (constexpr std::string_view every = "@every "; schedule.starts_with(every))
        timing.every = written.orRefuse(parseDuration(schedule.substr(every.size())));
    else
        timing.cron = {std::string(schedule)};
    return timing;
}

void readCronJob(const Value& object, ImportedFile& imported) {
    const Value metadata = object.at("metadata");
    const Value spec = object.at("spec");
    LaneSettings settings{.schedule = spec.orRefuse(Schedule::from(timingOf(spec, imported))),
                          .maySkip = spec.textAt("concurrencyPolicy") == "Forbid"};
    settings.grace =
        std::max(settings.grace, secondsAt(spec, "startingDeadlineSeconds").value_or(Duration::zero()));
    if (const auto jobTemplate = spec.find("jobTemplate"); jobTemplate && jobTemplate->has("spec"))
        if (const auto deadline = secondsAt(jobTemplate->at("spec"), "activeDeadlineSeconds"))
            settings.maxRuntime = *deadline + std::chrono::minutes(5);

    FoundJob& job = imported.job(namespaceOf(metadata) + '/' + metadata.at("name").string());
    job.settings = std::move(settings);
    job.paused = spec.flagAt("suspend");
    const std::optional<Value> status = object.find("status");
    job.isHistory = job.isHistory || status;
    if (const auto success =
            status && status->is(json::Kind::Object) ? timeAt(*status, "lastSuccessfulTime") : std::nullopt) {
        const auto scheduled = timeAt(*status, "lastScheduleTime");
        job.secondHand.push_back(
            imported.checked({.id = "succeeded-" + formatInstant(*success),
                              .endedAt = success,
                              .outcome = Outcome::Success,
                              .scheduledAt = scheduled <= success ? scheduled : std::nullopt,
                              .url = linkTo(metadata, "cronjobs"),
                              .summary = "Its Job is gone. The CronJob remembers that it succeeded."}));
    }
}

std::string ownerOf(const Value& metadata) {
    std::string name;
    metadata.maybe("ownerReferences", [&](const Value& owners) {
        owners.forEachItem([&](const Value& owner) {
            name = owner.textAt("kind") == "CronJob" ? owner.at("name").string() : name;
        });
        return true;
    });
    return name;
}

/// Only `Complete` and `Failed` end a Job, and only while they are true.
void readEnd(const Value& status, Run& run) {
    if (!status.has("conditions") || status.at("conditions").is(json::Kind::Null))
        return;
    status.at("conditions").forEachItem([&](const Value& condition) {
        const std::string type = wordAt(condition, "type");
        if (wordAt(condition, "status") != "true" ||
            (type != "failed" && (type != "complete" || run.endedAt)))
            return;
        run.outcome = type == "failed" ? Outcome::Failed : Outcome::Success;
        run.endedAt = type == "complete" ? timeAt(status, "completionTime") : std::nullopt;
        if (!run.endedAt)
            run.endedAt = condition.at("lastTransitionTime").instant();
        if (type == "failed")
            run.summary = fmt::format("{}: {}", condition.textAt("reason"), condition.textAt("message"));
    });
}

void readJob(const Value& object, ImportedFile& imported) {
    const Value metadata = object.at("metadata");
    const std::string name = metadata.at("name").string();
    const std::string owner = ownerOf(metadata);
    Run run{.id = metadata.has("uid") ? metadata.at("uid").string() : name, .url = linkTo(metadata, "jobs")};
    if (const auto status = object.find("status"); status && status->is(json::Kind::Object)) {
        run.startedAt = timeAt(*status, "startTime");
        readEnd(*status, run);
    }
    if (!run.startedAt && !run.endedAt)
        return imported.leaveOut("Job", "it has not started", name);
    if (const auto annotations = metadata.find("annotations");
        annotations && annotations->is(json::Kind::Object))
        run.scheduledAt = timeAt(*annotations, "batch.kubernetes.io/cronjob-scheduled-timestamp");
    // Before that annotation, the slot was only in the name: in Unix minutes, or seconds before that.
    if (const auto slot = parseInteger(name.substr(name.rfind('-') + 1));
        !run.scheduledAt && !owner.empty() && slot > 20'000'000 && slot < 4'000'000'000)
        run.scheduledAt = Instant(std::chrono::seconds(*slot < 100'000'000 ? *slot * 60 : *slot));

    run = object.orRefuse(catching([&] { return imported.checked(std::move(run)); }));
    FoundJob& job = imported.job(namespaceOf(metadata) + '/' + (owner.empty() ? name : owner),
                                 owner.empty() ? run.url : "");
    job.isHistory = true;
    job.doubt = owner.empty() ? "no CronJob owns it" : "";
    job.runs.push_back(std::move(run));
}

void read(const Value& root, ImportedFile& imported) {
    // The items of a JobList or a CronJobList may have no kind of their own.
    std::string_view listed = root.has("kind") ? root.textAt("kind") : "";
    listed = listed.substr(0, listed.rfind("List"));
    forEachEntry(root, "items", imported, [&](const Value& object) {
        const std::string_view kind = object.has("kind") ? object.textAt("kind") : listed;
        if (kind == "CronJob")
            readCronJob(object, imported);
        else if (kind == "Job")
            readJob(object, imported);
        else
            imported.leaveOut("object", "only CronJobs and Jobs are read", kind);
    });
}

} // namespace

const Importer kubernetes{"kubernetes", "Kubernetes CronJobs and Jobs", recognises, read};

} // namespace stillgreen::importers
