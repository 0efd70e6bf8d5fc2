#include "app/config/issued_secrets.h"
#include "app/config/ping_key.h"
#include "app/config/revocations.h"
#include "app/lanes/operations.h"
#include "app/lanes/schedule_reports.h"
#include "app/lanes/setting_flags.h"

// The operations that show lanes with their schedules, and the due times of one schedule.
namespace stillgreen {
namespace {

struct LaneList {
    Status status;
    std::function<std::string(std::string_view lane)> pingUrlOf; ///< Empty unless the URLs were asked for.
    std::vector<std::string> notes;
};

bool asksForUrls(const std::any& arguments) {
    return std::any_cast<const ListLanes&>(arguments).withUrls;
}

/// Whoever has a lane's URL can report for it.
Permission permissionToList(const std::any& arguments) {
    if (asksForUrls(arguments))
        return {Role::Editor, std::set{Grant::Runs}};
    return {Role::Viewer, std::set<Grant>()};
}

Result<LaneList> listLanes(const ListLanes& request, const Context& context) {
    LaneList list;
    list.status = TRY(TRY(selectFrom(request.selector, context)).status());
    if (!request.withUrls)
        return list;
    const PingKey key = TRY(PingKey::load());
    const Revocations revocations = TRY(Revocations::in(context.ledger));
    std::vector<std::string> ids;
    for (const LaneVerdict& verdict : list.status.assessment.lanes)
        ids.push_back(verdict.lane->firstId());
    // A narrowed ledger takes no hashes, so the server that narrowed it has stored them.
    if (context.ledger.isNarrowed())
        ids.clear();
    if (const Result<void> shared = shareUuids(context.ledger, key, std::move(ids)); !shared)
        list.notes.push_back("warning: these URLs may not work on the ledger's other servers: " +
                             describe(shared.error()));
    list.pingUrlOf = [key, revocations, server = context.options.server](std::string_view lane) {
        return pingUrl(server, revocations.uuidOf(std::string(lane), key));
    };
    return list;
}

Reply showLaneList(const LaneList& list) {
    return {laneListReport(list.status, list.pingUrlOf), exitFine, list.notes};
}

struct DueTimes {
    Schedule schedule;
    std::vector<Instant> times;
    std::vector<std::string> notes;
};

Result<DueTimes> scheduleAskedFor(const ShowSchedule& request, const Context& context) {
    if (request.lane.empty()) {
        WholeSettings whole = TRY(wholeSettingsOf(request.settings, context.options));
        if (const std::vector<std::string>& names = request.settings.values.holidays; !names.empty()) {
            const HolidayLists lists = TRY(emptyIfAbsent(context.ledger.holidayLists()));
            if (const Result<void> known = lists.require(names); !known)
                return fail(ProblemCode::Usage, known.error().message, known.error().help);
            lists.giveTo(whole.settings.schedule, context.now());
        }
        return DueTimes{whole.settings.schedule, {}, whole.notes};
    }
    const auto fleet =
        TRY(Workspace::of(context.ledger).fleet({context.now(), context.now(), {request.lane}}));
    return DueTimes{fleet->lane(request.lane)->settingsAt(context.now()).schedule};
}

Result<DueTimes> findDueTimes(const ShowSchedule& request, const Context& context) {
    if (request.lane.empty() != request.settings.givesSchedule())
        return fail(ProblemCode::Usage,
                    "give either a lane, or one of --cron, --calendar, --rrule and --every",
                    "See `stillgreen schedule --help`.");
    if (request.after && request.before)
        return fail(ProblemCode::Usage, "--after and --before do not go together");
    DueTimes found = TRY(scheduleAskedFor(request, context));
    const Instant origin = request.before.value_or(context.happenedAt(request.after));
    for (Instant due = origin; found.times.size() < request.count; found.times.push_back(due)) {
        due = request.before ? found.schedule.before(due) : found.schedule.after(due, origin);
        if (due == distantPast || due == never)
            break;
    }
    return found;
}

Reply showDueTimes(const DueTimes& found) {
    return {report(found.schedule, found.times), exitFine, found.notes};
}

} // namespace

Operation ListLanes::operation() {
    return {.name = "lane list",
            .summary = "List the lanes with their schedules.",
            .details = "The URLs begin with --server, or http://127.0.0.1:8377. If the ledger and the ping "
                       "key are on this machine,\nthey are made here and the server is not asked.",
            .example = "stillgreen lane list --tag etl --tz local\nstillgreen lane list --urls --server "
                       "https://green.example.com",
            .parameters =
                withSelectors(&ListLanes::selector,
                              {{&ListLanes::withUrls, "--urls", "",
                                "Show the URL at which each lane takes pings. Whoever has it can report."},

                               asOfKey()}),
            .run = answeredBy(listLanes, showLaneList),
            .reach = {Place::Server, Role::Viewer, permissionToList, asksForUrls},
            .endpoint = {"list_lanes", "GET /v1/lanes", Endpoint::Access::Lanes,
                         "Each lane's settings and state.", false}};
}

Operation ShowSchedule::operation() {
    return {.name = "schedule",
            .summary = "Show a schedule's next due times, in its zone and in UTC.",
            .example = "stillgreen schedule --cron '30 2 * * *' --tz Europe/Berlin --after 2027-03-26T00:00Z",
            .parameters = withSettingFlags(
                &ShowSchedule::settings,
                {{&ShowSchedule::lane, "LANE", "", "A lane of the ledger, in place of an expression."},
                 {&ShowSchedule::after, "--after", "TIME", "Begin after this. By default, now."},
                 {&ShowSchedule::before, "--before", "TIME", "Go backwards from this instead."},
                 {between(1, 10'000, &ShowSchedule::count), "--count", "N", "How many. By default 5."}},
                SettingFlags::Recurrence),
            .run = answeredBy(findDueTimes, showDueTimes),
            .reach = {Place::Server, Role::Viewer}};
}

} // namespace stillgreen
