#pragma once

#include "app/present/page.h"
#include "app/present/subject.h"
#include "app/present/times.h"
#include "core/reconcile/judge.h"

namespace stillgreen {

/// How `run` had ended by `asOf`, as a word and a tone. A success that fell short of the lane's requirements
/// of that time is named by its shortfall, and is not green. Pass false for `withInputs` if the lanes that it
/// needs were not read: stale input is then not reported.
[[nodiscard]] Piece resultOf(const Lane& lane, const Run& run, Instant asOf, bool withInputs = true);

/// The run that `subject` names, or null if it is not among the lane's runs that were read.
[[nodiscard]] const Run* runCalled(const Lane& lane, const Subject& subject);

/// The newest good run that ended before `run` did, preferring one on the same host. Null if there is none.
[[nodiscard]] const Run* lastGoodRunBefore(const Lane& lane, const Run& run);

/// One measure of a lane's runs over time, with the bounds that the lane sets on it.
struct Series {
    struct Point {
        const Run* run = nullptr;
        double value = 0;
        Tone tone = Tone::Plain;
    };
    struct Threshold {
        double value = 0;
        std::string label;
    };

    std::string metric;        ///< The metric's name. The values of `Condition::duration` are seconds.
    std::vector<Point> points; ///< Ordered by the ends of their runs.
    std::vector<Threshold> thresholds;
};

/// The series of the runs that ended from `from` to `asOf`: first their durations, then each metric in order
/// of name.
[[nodiscard]] std::vector<Series> seriesOf(const Lane& lane, Instant from, Instant asOf);

/// How a lane is doing on one of its hosts.
struct HostView {
    std::string host;
    std::optional<Reason> reason; ///< Empty if the verdict does not rest on this host.
    const Run* last = nullptr;    ///< Its newest finished run, or null.
};

/// The lane's hosts: first those that the verdict rests on, with trouble at the top, then any other that has
/// run it.
[[nodiscard]] std::vector<HostView> hostsOf(const LaneVerdict& verdict, Instant asOf);

} // namespace stillgreen
