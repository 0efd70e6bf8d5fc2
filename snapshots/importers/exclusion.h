#pragma once

#include <string_view>

namespace stillgreen {

/// The rules by which an importer may leave out a job or a run and raise no doubt. Each says why doing so
/// cannot hide a failure. Whatever no rule covers has to be used, or becomes a doubt.
enum class Exclusion {
    /// A run that has not begun has no outcome, and its due time is missed if it never begins.
    NotStarted,
    /// A run whose end is not known cannot decide, since a later run of its job has a result.
    Superseded,
    /// A push or a pull request says nothing of the schedule.
    NotScheduledRun,
    /// A run that belongs to no deployment or schedule is part of no job that is ever due.
    RunOfNoSchedule,
    /// A run by hand on another branch did not do the schedule's work.
    OtherBranch,
    /// A ruleset's run belongs to no workflow of the repository.
    RulesetRun,
    /// The job has been removed from its scheduler. A lane that it had turns `vanished` or `missed`.
    RunOfRemovedJob,
    /// A workflow with no schedule owes no runs.
    UnscheduledWorkflow,
    /// An object of another kind is neither a job nor a run.
    OtherObject,
    /// A command such as `dbt compile` does none of the job's work.
    IdleCommand,
    /// A template starts nothing. Its instances are timers of their own.
    TimerTemplate,
    /// A timer with no trigger starts nothing.
    IdleTimer,
    /// A job that runs at boot has no due times.
    RebootJob,
    /// Cron runs nothing from such a file.
    FileCronIgnores,
    /// The row of a whole job has its outcome, and a task that never ran has none.
    StepOrIdleTask,
    /// A title, a comment or a row of totals has neither an outcome nor a time, so it tells of no run.
    RemarkInTable,
    /// A snapshot's own answer does not count the receipt either.
    ReceiptAfterSnapshot,
};

/// What is left out, and why, for a note such as `Left out 2 runs: it has not started.`
struct ExclusionWords {
    std::string_view noun;
    std::string_view why;
};

constexpr ExclusionWords wordsFor(Exclusion rule) {
    switch (rule) {
    case Exclusion::NotStarted: return {"run", "it has not started"};
    case Exclusion::Superseded: return {"run", "it has no end, and a later run has a result"};
    case Exclusion::NotScheduledRun: return {"run", "a schedule did not start them; --all takes them too"};
    case Exclusion::RunOfNoSchedule: return {"run", "it belongs to no deployment or schedule"};
    case Exclusion::OtherBranch: return {"run", "it was dispatched on another branch than the schedule's"};
    case Exclusion::RulesetRun: return {"run", "it has no workflow's name, as a ruleset's has not"};
    case Exclusion::RunOfRemovedJob: return {"run", "its job has been unscheduled"};
    case Exclusion::UnscheduledWorkflow: return {"workflow", "it has no schedule"};
    case Exclusion::OtherObject: return {"object", "only CronJobs and Jobs are read"};
    case Exclusion::IdleCommand:
        return {"command", "it builds and tests nothing, but has replaced the last results"};
    case Exclusion::TimerTemplate:
        return {"timer", "it is a template; name one of its instances, as in timers.target.wants"};
    case Exclusion::IdleTimer: return {"timer", "it has no trigger, or is masked"};
    case Exclusion::RebootJob: return {"job", "@reboot has no due times"};
    case Exclusion::FileCronIgnores: return {"file", "cron does not read it"};
    case Exclusion::StepOrIdleTask: return {"row", "it is one step of a job, or a task that has never run"};
    case Exclusion::RemarkInTable: return {"row", "it is a title, a comment or a total, and not a run"};
    case Exclusion::ReceiptAfterSnapshot: return {"receipt", "it is later than the snapshot's own instant"};
    }
    return {};
}

} // namespace stillgreen
