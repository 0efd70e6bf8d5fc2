#include "core/base/text.h"
#include "core/events/event_codec.h"
#include "core/events/settings_json.h"
#include "core/evidence/record_json.h"
#include "core/json/tree.h"

#include <fmt/format.h>

namespace stillgreen::codecs {
namespace {

using namespace fields;
using json::Value;

Codec markKind(EventKind which, std::string_view name, Lookup lookup) {
    return kind<Mark>({{which, name, Scope::Lane, lookup},
                       Visibility::OwnLane,
                       &Mark::lane,
                       &Mark::at,
                       {required("lane", &Mark::lane), required("at", &Mark::at)}});
}

Result<void> requireInOrder(std::string_view what, Instant begins, Instant ends) {
    if (ends >= begins)
        return {};
    return fail(ProblemCode::Schema,
                fmt::format("this {} ends at {}, before it begins at {}", what, formatInstant(ends),
                            formatInstant(begins)),
                "Check both times and their zones.");
}

Result<void> requireValidPause(const Mark& pause) {
    if (pause.from && *pause.from < pause.at)
        return fail(ProblemCode::Schema,
                    fmt::format("this pause would begin at {}, before it was planned at {}",
                                formatInstant(*pause.from), formatInstant(pause.at)),
                    "A pause cannot excuse what is past.");
    return requireInOrder("pause", pause.from.value_or(pause.at), pause.until);
}

Field<Declaration> laneSettings() {
    return {
        {settingKeys().begin(), settingKeys().end()},
        [](Declaration& declaration, const Value& object) { declaration.settings = readSettings(object); },
        [](const Declaration& declaration, std::string& line) { writeSettings(declaration.settings, line); }};
}

Field<Overlay> overlaidSettings() {
    return {{"settings"},
            [](Overlay& overlay, const Value& object) {
                overlay.settings = std::make_shared<const SettingsPatch>(readPatch(object.at("settings")));
            },
            [](const Overlay& overlay, std::string& line) {
                withKey(line, "settings") += patchText(*overlay.settings);
            }};
}

void dateDeclaration(Declaration& declaration, const Value& object, Instant now) {
    declaration.dated = object.maybe("at", &Value::instant).has_value();
    if (!declaration.dated)
        declaration.at = now;
}

std::string readRunId(const Value& value) {
    return value.is(json::Kind::Number) ? std::to_string(value.integer()) : std::string(value.textOrEmpty());
}

/// The `outcome` field. It is checked against `endedAt`, so it must be listed after the run's times.
Field<Run> runOutcome() {
    return {{"outcome"},
            [](Run& run, const Value& object) {
                const auto outcome = object.maybe("outcome", read<Outcome>);
                constexpr auto help = "A run has startedAt, or endedAt with outcome, or both.";
                if (run.endedAt && !outcome)
                    object.refuse("this run has no outcome", help);
                if (!run.endedAt && outcome)
                    object.refuse("this run has no endedAt", help);
                if (!run.endedAt && !run.startedAt)
                    object.refuse("this run has no time", help);
                run.outcome = outcome.value_or(run.outcome);
            },
            [](const Run& run, std::string& line) {
                if (run.endedAt)
                    write(withKey(line, "outcome"), run.outcome);
            }};
}

void completeDashboard(Dashboard& dashboard, const Value& object, Instant /*now*/) {
    if (dashboard.validity.until == never)
        dashboard.validity.until = dashboard.observedAt + dashboardValidity;
    const bool repeats = dashboard.tilesFrom.has_value();
    if (repeats == dashboard.tilesHash.empty() || (repeats && !dashboard.tiles.empty()))
        object.refuse("a dashboard has either tiles, or both tilesFrom and tilesHash");
}

void completeHolidayList(HolidayList& list, const Value& object, Instant /*now*/) {
    list.days = object.orRefuse(listOfDays(std::move(list.days)));
}

Field<Dashboard> dashboardTiles() {
    struct List {
        std::vector<Tile> tiles;
    };
    const Field<List> list =
        nested<List, Tile>("tiles", &List::tiles,
                           {required("name", &Tile::name), required("verdict", &Tile::verdict),
                            optional("group", &Tile::group), optional("status", &Tile::status)});
    return {list.keys,
            [list](Dashboard& dashboard, const Value& object) {
                List found;
                if (const auto tiles = object.find("tiles"); tiles && !tiles->is(json::Kind::Null))
                    list.read(found, object);
                dashboard.tiles = Tiles(std::move(found.tiles));
            },
            [list](const Dashboard& dashboard, std::string& line) {
                if (const std::span<const Tile> tiles = dashboard.tiles.all(); !tiles.empty())
                    list.write({{tiles.begin(), tiles.end()}}, line);
            }};
}

Field<RecordVersion> recordContent() {
    return {{"record", "page", "receipt", "retired"},
            [](RecordVersion& version, const Value& object) {
                if (object.flagAt("retired"))
                    return;
                Record record =
                    object.has("page") ? readPage(object.at("page")) : readRecord(object.at("record"));
                record.receipt = readIngestionReceipt(object.at("receipt"));
                version.content = std::make_shared<const Record>(std::move(record));
                if (version.content->id != version.id)
                    object.refuse(fmt::format("this event is about {}, but holds the record {}",
                                              inQuotes(version.id), inQuotes(version.content->id)));
            },
            [](const RecordVersion& version, std::string& line) {
                if (!version.content)
                    return write(withKey(line, "retired"), true);
                withKey(line, version.content->isPage() ? "page" : "record") +=
                    json::compact(toJson(*version.content));
                withKey(line, "receipt") += json::compact(receiptJson(*version.content));
            }};
}

Field<AuditRecord> auditDetails() {
    return {{"details"},
            [](AuditRecord& record, const Value& object) {
                record.details = json::canonical(object.at("details"));
            },
            [](const AuditRecord& record, std::string& line) { withKey(line, "details") += record.details; }};
}

// clang-format off
Field<Run> goodSizesOfRun() {
    const Field<Run> list = nested<Run, FileSize>("goodSizes", &Run::goodSizes, {
        required("path", &FileSize::path), required("bytes", &FileSize::bytes)});
    return {list.keys,
            [list](Run& run, const Value& object) { if (object.has("goodSizes")) list.read(run, object); },
            [list](const Run& run, std::string& line) { if (!run.goodSizes.empty()) list.write(run, line); }};
}

std::vector<Codec> kindsThatMarkLanes() {
    return {
        kind<Mark>({
            .rules = {EventKind::Pause, "pause", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Mark::lane, .at = &Mark::at,
            .fields = {required("lane", &Mark::lane), required("at", &Mark::at), optional("from", &Mark::from),
                       optional("until", &Mark::until), optional("id", &Mark::id), optional("source", &Mark::source),
                       jobText("note", &Mark::note), madeBy(&Mark::by)},
            .check = requireValidPause}),
        kind<Mark>({
            .rules = {EventKind::Resume, "resume", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Mark::lane, .at = &Mark::at,
            .fields = {required("lane", &Mark::lane), required("at", &Mark::at), optional("pauses", &Mark::pauses),
                       madeBy(&Mark::by)}}),
        markKind(EventKind::Gone, "gone", Lookup::All),
        kind<Mark>({
            .rules = {EventKind::Lost, "lost", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Mark::lane, .at = &Mark::at,
            .fields = {required("lane", &Mark::lane), required("at", &Mark::at), required("until", &Mark::until)},
            .check = [](const Mark& lost) { return requireInOrder("lost span", lost.at, lost.until); }}),
        kind<Revocation>({
            .rules = {EventKind::Revoke, "revoke", Scope::Lane},
            .visibility = Visibility::OwnLaneReadOnly,
            .subject = &Revocation::lane, .at = &Revocation::at,
            .fields = {required("lane", &Revocation::lane), required("at", &Revocation::at),
                       required("fingerprint", &Revocation::fingerprint), optional("from", &Revocation::from),
                       madeBy(&Revocation::by)}}),
        kind<Mark>({
            .rules = {EventKind::Retire, "retire", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Mark::lane,
            .at = &Mark::at,
            .fields = {required("lane", &Mark::lane), required("at", &Mark::at), optional("host", &Mark::host),
                       optional("id", &Mark::id), optional("source", &Mark::source), jobText("note", &Mark::note),
                       madeBy(&Mark::by)}}),
        kind<Mark>({
            .rules = {EventKind::Seen, "seen", Scope::Lane, Lookup::InForce, Pruning::UnlessNeeded},
            .visibility = Visibility::OwnLane,
            .subject = &Mark::lane, .at = &Mark::at,
            .fields = {required("lane", &Mark::lane), required("at", &Mark::at), optional("gaps", &Mark::gaps),
                       optional("from", &Mark::from), optional("cause", &Mark::cause)}}),
    };
}

std::vector<Codec> kindsAboutLanes() {
    return {
        kind<Doubt>({
            .rules = {EventKind::Doubt, "doubt", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Doubt::lane, .at = &Doubt::at,
            .fields = {required("lane", &Doubt::lane), required("at", &Doubt::at), optional("from", &Doubt::from),
                       required("input", &Doubt::input), optional("gaps", &Doubt::gaps),
                       jobText("cause", &Doubt::cause)}}),
        kind<NextDue>({
            .rules = {EventKind::Due, "due", Scope::Lane, Lookup::InForce, Pruning::UnlessNeeded},
            .visibility = Visibility::OwnLane,
            .subject = &NextDue::lane, .at = &NextDue::at,
            .fields = {required("lane", &NextDue::lane), required("at", &NextDue::at),
                       required("dueAt", &NextDue::dueAt)}}),
        kind<Undo>({
            .rules = {EventKind::Undo, "undo", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Undo::lane, .at = &Undo::at,
            .fields = {required("lane", &Undo::lane), required("at", &Undo::at), required("mark", &Undo::mark),
                       madeBy(&Undo::by)}}),
        kind<Declaration>({
            .rules = {EventKind::Lane, "lane", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Declaration::lane, .at = &Declaration::at,
            .fields = {required("id", &Declaration::lane), defaulted("at", &Declaration::at), laneSettings(),
                       optional("chosen", &Declaration::chosen), optional("gaps", &Declaration::gaps),
                       optional("system", &Declaration::system), optional("managedBy", &Declaration::managedBy),
                       optional("firstDueAt", &Declaration::firstDueAt), optional("source", &Declaration::source),
                       madeBy(&Declaration::by)},
            .complete = dateDeclaration}),
        kind<Overlay>({
            .rules = {EventKind::Set, "set", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLane,
            .subject = &Overlay::lane, .at = &Overlay::at,
            .fields = {required("lane", &Overlay::lane), required("at", &Overlay::at), overlaidSettings(),
                       madeBy(&Overlay::by)}}),
        kind<Run>({
            .rules = {EventKind::Run, "run", Scope::Lane, Lookup::RunIndex, Pruning::UnlessNeeded},
            .visibility = Visibility::OwnLane,
            .subject = &Run::lane, .at = [](const Run& run) { return run.endedAt.value_or(run.anchor()); },
            .fields = {required("lane", &Run::lane), optional("run", &Run::id, readRunId),
                       optional("startedAt", &Run::startedAt), optional("endedAt", &Run::endedAt), runOutcome(),
                       optional("scheduledAt", &Run::scheduledAt), optional("validUntil", &Run::validUntil),
                       optional("exitCode", &Run::exitCode), optional("host", &Run::host),
                       jobText("url", &Run::url), jobText("summary", &Run::summary),
                       jobText("output", &Run::output), optional("manual", &Run::manual),
                       optional("via", &Run::via),
                       optional("metrics", &Run::metrics), optional("keywordsFound", &Run::keywordsFound),
                       optional("keywordsLacking", &Run::keywordsLacking),
                       optional("outputIsCut", &Run::outputIsCut), goodSizesOfRun(),
                       optional("fileIsTooSmall", &Run::fileIsTooSmall), optional("nonce", &Run::nonce),
                       optional("configuration", &Run::configuration), optional("retryAt", &Run::retryAt),
                       madeBy(&Run::by)},
            .check = [](const Run& run) { return requireInOrder("run", run.anchor(), run.endOrNever()); }}),
        kind<Rename>({
            .rules = {EventKind::Rename, "rename", Scope::AllLanes, Lookup::All},
            .visibility = Visibility::OwnLane,
            .at = &Rename::at,
            .fields = {required("lane", &Rename::from), required("to", &Rename::to), required("at", &Rename::at),
                       madeBy(&Rename::by)}}),
    };
}

Field<Horizon> carriedIncidents() {
    const Field<Horizon> list = nested<Horizon, CarriedIncident>("incidents", &Horizon::incidents, {
        required("lane", &CarriedIncident::lane), required("openedAt", &CarriedIncident::openedAt),
        required("reason", &CarriedIncident::reason), required("latestReason", &CarriedIncident::latestReason),
        optional("troubleSince", &CarriedIncident::troubleSince), optional("causedBy", &CarriedIncident::causedBy),
        optional("causedByOutage", &CarriedIncident::causedByOutage)});
    return {list.keys,
            [list](Horizon& horizon, const Value& object) { if (object.has("incidents")) list.read(horizon, object); },
            [list](const Horizon& horizon, std::string& line) { if (!horizon.incidents.empty()) list.write(horizon, line); }};
}

std::vector<Codec> kindsAboutSourcesAndRecords() {
    return {
        kind<ListingRead>({
            .rules = {EventKind::Listing, "listing", Scope::Nothing, Lookup::None, Pruning::UnlessNeeded},
            .at = &ListingRead::at,
            .fields = {required("system", &ListingRead::system), required("at", &ListingRead::at),
                       optional("oldestRun", &ListingRead::oldestRun), optional("whole", &ListingRead::whole)}}),
        kind<Dashboard>({
            .rules = {EventKind::Dashboard, "dashboard", Scope::Dashboards, Lookup::InForce},
            .subject = &Dashboard::name, .at = &Dashboard::observedAt,
            .fields = {required("name", &Dashboard::name), required("verdict", &Dashboard::verdict),
                       required("observedAt", &Dashboard::observedAt),
                       flattened(&Dashboard::validity, {optional("validUntil", &Validity::until)}),
                       dashboardTiles(), optional("tilesFrom", &Dashboard::tilesFrom),
                       optional("tilesHash", &Dashboard::tilesHash),
                       optional("coversOtherLanes", &Dashboard::coversOtherLanes), madeBy(&Dashboard::by)},
            .complete = completeDashboard}),
        kind<IncompleteInput>({
            .rules = {EventKind::Incomplete, "incomplete", Scope::AllLanes, Lookup::All},
            .visibility = Visibility::Shared,
            .at = &IncompleteInput::at,
            .fields = {required("at", &IncompleteInput::at), optional("from", &IncompleteInput::from),
                       required("input", &IncompleteInput::input), required("format", &IncompleteInput::format),
                       optional("gaps", &IncompleteInput::gaps), jobText("cause", &IncompleteInput::cause),
                       optional("lanes", &IncompleteInput::lanes), optional("through", &IncompleteInput::through)}}),
        kind<Horizon>({
            .rules = {EventKind::Horizon, "horizon", Scope::AllLanes, Lookup::All},
            .visibility = Visibility::Shared,
            .at = &Horizon::at,
            .fields = {required("at", &Horizon::at), carriedIncidents(),
                       optional("decisionsBefore", &Horizon::decisionsBefore)}}),
        kind<HolidayList>({
            .rules = {EventKind::Holidays, "holidays", Scope::AllLanes, Lookup::All},
            .visibility = Visibility::Shared,
            .at = &HolidayList::at,
            .fields = {required("name", &HolidayList::name), required("at", &HolidayList::at),
                       required("days", &HolidayList::days), optional("managedBy", &HolidayList::managedBy),
                       madeBy(&HolidayList::by)},
            .complete = completeHolidayList}),
        kind<Outage>({
            .rules = {EventKind::Outage, "outage", Scope::AllLanes, Lookup::All},
            .visibility = Visibility::Shared,
            .at = &Outage::at,
            .fields = {required("at", &Outage::at), required("until", &Outage::until), optional("lost", &Outage::lost)},
            .check = [](const Outage& outage) { return requireInOrder("outage", outage.at, outage.until); }}),
        kind<RecordVersion>({
            .rules = {EventKind::Record, "record", Scope::Records},
            .subject = &RecordVersion::id, .at = &RecordVersion::at,
            .fields = {required("id", &RecordVersion::id), required("at", &RecordVersion::at),
                       required("collection", &RecordVersion::collection), recordContent()}}),
        kind<Alias>({
            .rules = {EventKind::Alias, "alias", Scope::Lane, Lookup::All},
            .visibility = Visibility::OwnLaneReadOnly,
            .subject = &Alias::lane, .at = &Alias::at,
            .fields = {required("lane", &Alias::lane), required("at", &Alias::at),
                       flattened(&Alias::identity, {
                           required("system", &Identity::system), optional("place", &Identity::place),
                           optional("owner", &Identity::owner), optional("number", &Identity::number),
                           optional("path", &Identity::path), optional("name", &Identity::name)})}}),
        kind<LogLine>({
            .rules = {EventKind::Log, "log", Scope::Nothing, Lookup::None, Pruning::UnlessNeeded},
            .visibility = Visibility::OwnLane,
            .subject = &LogLine::lane, .at = &LogLine::at,
            .fields = {required("lane", &LogLine::lane), required("at", &LogLine::at),
                       jobText("output", &LogLine::output)}}),
    };
}

Field<Message> messageNotices() {
    return nested<Message, Notice>("changes", &Message::notices, {
        required("kind", &Notice::kind), optional("topic", &Notice::topic), required("subject", &Notice::subject),
        required("incident", &Notice::incident), required("openedAt", &Notice::openedAt),
        optional("closedAt", &Notice::closedAt), optional("closedBy", &Notice::closedBy),
        optional("reason", &Notice::reason), optional("acknowledgedBy", &Notice::acknowledgedBy),
        optional("caused", &Notice::caused), optional("thread", &Notice::thread), optional("crowd", &Notice::groupSize),
        optional("endsThread", &Notice::endsThread), optional("headline", &Notice::headline), optional("label", &Notice::label),
        optional("text", &Notice::text), optional("details", &Notice::details), optional("host", &Notice::host),
        optional("html", &Notice::html)});
}

std::vector<Codec> kindsAboutIncidents() {
    const Fields<Remark> remark{required("lane", &Remark::lane), required("at", &Remark::at),
                                optional("by", &Remark::by), optional("name", &Remark::name), optional("signedIn", &Remark::isSignedIn),
                                jobText("note", &Remark::note)};
    return {
        kind<Remark>({
            .rules = {EventKind::Ack, "ack", Scope::Lane, Lookup::Recent},
            .visibility = Visibility::OwnLane,
            .subject = &Remark::lane,
            .at = &Remark::at,
            .fields = {together(remark), optional("until", &Remark::until), optional("withdrawn", &Remark::isWithdrawal)},
            .check = [](const Remark& ack) { return requireInOrder("acknowledgement", ack.at, ack.until); }}),
        kind<Remark>({
            .rules = {EventKind::Note, "note", Scope::Lane, Lookup::Recent},
            .visibility = Visibility::OwnLane,
            .subject = &Remark::lane,
            .at = &Remark::at,
            .fields = {together(remark), optional("about", &Remark::about)}}),
        kind<Message>({
            .rules = {EventKind::Message, "message"},
            .subject = &Message::channel,
            .at = &Message::at,
            .fields = {required("id", &Message::id), required("channel", &Message::channel), required("at", &Message::at),
                       optional("standing", &Message::standing), messageNotices(),
                       optional("restored", &Message::restored), optional("heldSince", &Message::heldSince)}}),
        kind<Delivery>({
            .rules = {EventKind::Delivery, "delivery"},
            .subject = &Delivery::channel,
            .at = &Delivery::at,
            .fields = {required("message", &Delivery::message), required("channel", &Delivery::channel),
                       required("at", &Delivery::at), required("accepted", &Delivery::accepted),
                       optional("answer", &Delivery::answer), optional("retryAt", &Delivery::retryAt),
                       optional("throttled", &Delivery::wasThrottled), optional("acceptedParts", &Delivery::acceptedParts),
                       optional("refusedParts", &Delivery::refusedParts), optional("deferredParts", &Delivery::deferredParts)}}),
    };
}

std::vector<Codec> kindsOfIssuedSecret() {
    const Fields<IssuedSecret> issued{
        required("lane", &IssuedSecret::lane), required("at", &IssuedSecret::at),
        required("fingerprint", &IssuedSecret::fingerprint), required("issuer", &IssuedSecret::issuer),
        optional("until", &IssuedSecret::until)};
    return {
        kind<IssuedSecret>({
            .rules = {EventKind::Uuid, "uuid"},
            .subject = &IssuedSecret::lane, .at = &IssuedSecret::at,
            .fields = {together(issued), optional("generation", &IssuedSecret::generation)}}),
        kind<IssuedSecret>({
            .rules = {EventKind::Link, "link", Scope::Nothing, Lookup::None, Pruning::UnlessNeeded},
            .subject = &IssuedSecret::lane, .at = &IssuedSecret::at,
            .fields = issued}),
    };
}

std::vector<Codec> kindsOfEntry() {
    return {
        entryKind<Fact>(EventKind::Fact, "fact", {
            defaulted("id", &Fact::id), required("subject", &Fact::subject), required("predicate", &Fact::predicate),
            required("object", &Fact::object), optional("confidence", &Fact::confidence),
            optional("also", &Fact::also), optional("retracted", &Fact::retracted), madeBy(&Fact::by)}),
        entryKind<Decision>(EventKind::Decision, "decision", {
            defaulted("id", &Decision::id), required("label", &Decision::label),
            required("content", &Decision::content), required("premises", &Decision::premises),
            optional("retired", &Decision::retired), optional("until", &Decision::until), madeBy(&Decision::by)}),
        entryKind<Observation>(EventKind::Observation, "observation", {
            required("id", &Observation::id), required("observedAt", &Observation::observedAt),
            required("definition", &Observation::definition), optional("fingerprint", &Observation::fingerprint),
            optional("summary", &Observation::summary), defaulted("signatures", &Observation::signatures),
            optional("retracted", &Observation::retracted)}),
        entryKind<Sighting>(EventKind::Sighting, "sighting", {
            required("observation", &Sighting::observation), required("answer", &Sighting::answer),
            optional("changedAt", &Sighting::changedAt)}),
        entryKind<Commit>(EventKind::Commit, "commit", {
            required("id", &Commit::id), required("message", &Commit::message), optional("parent", &Commit::parent)}),
        entryKind<Approval>(EventKind::Approval, "approval", {
            required("id", &Approval::id), required("binding", &Approval::binding),
            required("stage", &Approval::stage), defaulted("action", &Approval::action),
            defaulted("folder", &Approval::folder), required("causes", &Approval::causes),
            optional("by", &Approval::by), optional("until", &Approval::until),
            optional("askedBy", &Approval::askedBy)}),
        entryKind<AuditRecord>(EventKind::Audit, "audit", {
            required("number", &AuditRecord::number), required("event", &AuditRecord::event), auditDetails(),
            optional("previous", &AuditRecord::previous), required("hash", &AuditRecord::hash)}),
    };
}
// clang-format on

} // namespace

std::vector<Codec> ofAllKinds() {
    std::vector<Codec> all;
    for (const auto some : {kindsThatMarkLanes, kindsAboutLanes, kindsAboutSourcesAndRecords,
                            kindsAboutIncidents, kindsOfIssuedSecret, kindsOfEntry})
        std::ranges::move(some(), std::back_inserter(all));
    return all;
}

} // namespace stillgreen::codecs
