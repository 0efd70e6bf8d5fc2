#include "app/operation/common_parameters.h"

#include "core/base/encoding.h"
#include "core/events/event_kinds.h"
#include "snapshots/evidence_file.h"
#include "snapshots/tables/columns.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// `argument`, with `check` run on the request after each value is stored.
Argument checkedBy(Argument argument, Result<void> (*check)(ReadOptions&)) {
    argument.set = [set = argument.set, check](Request& request, Argument::Scalar value) {
        return set(request, std::move(value)).and_then([&] { return check(request.options.reading); });
    };
    return argument;
}

Result<void> settleFormat(ReadOptions& reading) {
    if (reading.format == "tsv")
        reading.format = "csv";
    TRY(positionAmong(formatNames(), reading.format));
    return {};
}

Result<void> requirePastCapture(ReadOptions& reading) {
    if (reading.capturedAt > reading.now + clockTolerance)
        return fail(ProblemCode::FutureEvent, "a file cannot have been captured in the future",
                    "Check the time's zone.");
    return {};
}

Result<void> addColumn(Request& request, const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
        return fail(ProblemCode::Usage, "expected ROLE=HEADING, found " + inQuotes(text),
                    "Write it like --column lane=Task.");
    const std::string typed = asciiLower(text.substr(0, equals));
    const tables::Role role = TRY(parseChoice<tables::Role>(typed == "status" ? "outcome" : typed));
    request.options.reading.columns[std::string(nameOf(role))] = text.substr(equals + 1);
    return {};
}

std::vector<std::string> columnsIn(Request& request) {
    std::vector<std::string> texts;
    for (const auto& [role, heading] : request.options.reading.columns)
        texts.push_back(fmt::format("{}={}", role, heading));
    return texts;
}

} // namespace

Parameter evidenceFiles(Argument files) {
    return {std::move(files), "FILE", "",
            "Any files that `import` reads; `-` is standard input. By default, the ledger."};
}

Parameter recordSource(Argument path) {
    return {std::move(path), "--in", "FILE|DIR",
            "A snapshot, a file of records or events, or a folder of Markdown. By default, the ledger."};
}

Parameter pageValidity() {
    return {&ReadOptions::validFor, "--valid-for", "DURATION",
            "How long after its date a page holds, if it does not say itself."};
}

Parameter scopeOption(Argument scope) {
    return {.argument = std::move(scope),
            .name = "--scope",
            .value = "NAME",
            .help = "See and make only this scope's decisions. By default $STILLGREEN_SCOPE.",
            .json = {"scope", "Keeps one run's decisions apart from another's."},
            .variable = "STILLGREEN_SCOPE"};
}

Parameter zoneOption() {
    const auto parse = [](Request& request, const std::string& name) {
        return Zone::called(name).map([&](const Zone& zone) { request.options.reading.zone = zone; });
    };
    const auto texts = [](Request& request) {
        return std::vector(request.options.reading.zone ? 1 : 0, request.options.zone().name());
    };
    return {Argument::parsedBy(parse, texts), "--tz", "ZONE",
            "An IANA zone, or `local`: for schedules, for times that lack one, and for display."};
}

Parameter encodingOption() {
    return {checkedBy(&ReadOptions::encoding,
                      [](ReadOptions& reading) { return requireKnownEncoding(reading.encoding); }),
            "--encoding", "NAME",
            "Of files with no byte order mark, such as windows-1252. By default UTF-8."};
}

Parameter limitKey() {
    return {.argument = &Options::limit,
            .help = "List at most this many. `omitted` counts the rest.",
            .json = {"limit"}};
}

Parameter asOfKey() {
    return {.argument = &Options::asOf,
            .help = "The instant to judge, in RFC 3339 with a zone, or `now`. By default the evidence's own "
                    "instant, else now.",
            .json = {"asOf"}};
}

Parameters withReadingFlags(Parameters parameters) {
    parameters.insert(parameters.end(),
                      {{checkedBy(&ReadOptions::format, settleFormat), "--as", "FORMAT",
                        "Read the files as this, instead of telling from their content."},
                       {checkedBy(&ReadOptions::capturedAt, requirePastCapture), "--at", "TIME",
                        "When the files were captured. By default when each was written; of a pipe, now."},
                       {&ReadOptions::all, "--all", "", "Make lanes of work that is not scheduled, too."},
                       {&ReadOptions::prefix, "--prefix", "TEXT",
                        "Put this before each lane's id, to keep hosts or clusters apart."},
                       {&ReadOptions::validFor, "--valid-for", "DURATION",
                        "How long a dashboard is valid. By default 15m."},
                       {&ReadOptions::dashboardName, "--dashboard-name", "NAME",
                        "Name a dashboard whose file does not, to keep two of one kind apart."},
                       {Argument::parsedBy(addColumn, columnsIn, true), "--column", "ROLE=HEADING",
                        "Which column of a table holds what, as lane=Task. May be repeated."},
                       {&ReadOptions::dateOrder, "--date-order", "dmy|mdy",
                        "Whether 03/04/2026 in a table has its day or its month first."},
                       {&ReadOptions::decimalMark, "--decimal", "point|comma",
                        "The decimal mark of a table: with comma, 1.200 is 1200."},
                       {&ReadOptions::skipBad, "--skip-bad", "",
                        "Go on without rows that cannot be read, and list them."}});
    return parameters;
}

Parameters withSelectors(const Accessor<LaneSelector>& selector, Parameters parameters) {
    parameters.insert(parameters.end(),
                      {{selector.part(&LaneSelector::lanes),
                        "--lane",
                        "ID|GLOB",
                        "Only this lane, or those that match, as 'db-*'. May be repeated.",
                        {"lanes", "Only these lanes, by ids or by patterns such as db-*."}},
                       {selector.part(&LaneSelector::tags),
                        "--tag",
                        "TAG",
                        "Only the lanes with this tag. May be repeated, for any of several.",
                        {"tags", "Only the lanes with one of these tags."}},
                       {selector.part(&LaneSelector::owners),
                        "--owner",
                        "NAME",
                        "Only this owner's lanes. May be repeated.",
                        {"owners", "Only these owners' lanes."}}});
    return parameters;
}

} // namespace stillgreen
