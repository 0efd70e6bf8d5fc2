#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "core/reconcile/judge.h"

/// A lane's verdict in words. The reason was decided in core; nothing here works it out again.
namespace stillgreen {

/// `attention`, `not due`
[[nodiscard]] std::string_view stateInWords(LaneState state);

/// `failed`, `not published`
[[nodiscard]] std::string_view reasonInWords(Reason reason);
/// The verdict's reason in words. It is `too small` if the deciding run wrote a file that is too small.
[[nodiscard]] std::string_view reasonInWords(const LaneVerdict& verdict);
/// A reason that `lane` had at `instant`, in words. It is `too small` if the run of that time was.
[[nodiscard]] std::string_view reasonInWords(Reason reason, const Lane& lane, Instant instant);
[[nodiscard]] std::string_view outcomeInWords(Outcome outcome);
[[nodiscard]] std::string_view outcomeInWords(const Run& run);

/// What happened to the lane, for a table's cell: `failed at 08:40 · due 08:15`.
[[nodiscard]] std::string laneDetail(const LaneVerdict& verdict, const Times& times);

/// Explains why an import could not tell whether the lane ran, and what to do about it. The clause begins
/// with `but`. Empty if none of `gaps` explains it.
[[nodiscard]] std::string_view whyUnseen(const Gaps& gaps);

/// The names of the lane's hosts whose reason is the same as the lane's.
[[nodiscard]] std::vector<std::string> hostsInThatState(const LaneVerdict& verdict);

/// `missed 3 h ago`, `due in 20 min`
[[nodiscard]] std::string howLongAgo(const LaneVerdict& verdict, const Times& times);

/// A metric's value: `1200`. A duration is given in seconds and shown as `20 min`.
[[nodiscard]] std::string measureInWords(std::string_view metric, double value);

/// The words that follow the lane's label in a sentence: `finished but was not published`. `run` is the run
/// that the reason is about, or null.
[[nodiscard]] std::string_view lanePredicate(Reason reason, const Run* run = nullptr);

/// The verdict as a whole sentence: `Needs attention: its newest run failed.`
[[nodiscard]] std::string laneSummary(const LaneVerdict& verdict);

/// What happens at the lane's `holdsUntil`: `Data Sync falls due`
[[nodiscard]] std::string nextChange(const LaneVerdict& verdict, Instant asOf);

/// How often a lane with no schedule has been seen to run: `lately it has run at least every 1 d`.
[[nodiscard]] std::string rhythmInWords(const Rhythm& rhythm);

/// `cron 0 2 * * * (Europe/Berlin)`, `every 15m`
[[nodiscard]] std::string scheduleInWords(const Schedule& schedule);

/// The name of the state that `reason` implies, in the tone of that reason.
[[nodiscard]] Line stateLine(Reason reason);

/// One of the `lanes` of `status --json`.
[[nodiscard]] Json laneJson(const LaneVerdict& verdict, const Times& times);

/// A lane setting's JSON value as text: `1h`, `etl, db`, or `none` for null.
[[nodiscard]] std::string settingInWords(const Json& value);

} // namespace stillgreen
