#include "app/http/healthchecks/api.h"

#include "app/config/issued_secrets.h"
#include "app/http/healthchecks/answers.h"
#include "app/http/healthchecks/fields.h"
#include "app/http/healthchecks_lanes.h"
#include "app/http/rest.h"
#include "app/lanes/operations.h"
#include "app/sources/healthchecks_check.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web::healthchecks {
namespace {

/// Clients show `error`, which has to be a text.
Reply errorReply(unsigned status, std::string_view message) {
    return Reply::of(Json{{"error", message}}, status);
}

std::string withHelp(const Problem& problem) {
    return problem.help.empty() ? problem.message : problem.message + ". " + problem.help;
}

[[noreturn]] void refuseAsAbsent(std::string_view what) {
    throw Refusal({ProblemCode::NotFound, fmt::format("there is no such {}", what)});
}

/// A lane can leave a narrow token's view between two reads, and is then refused.
const Lane& laneIn(const Fleet& fleet, const std::string& id) {
    const Lane* lane = fleet.lane(id);
    if (lane == nullptr)
        refuseAsAbsent("check");
    return *lane;
}

Result<Json> bodyOf(const Request& request) {
    // Ansible sends `null` where it has nothing to say.
    if (request.method != "POST" || request.body.empty() || request.body == "null")
        return Json::object();
    json::Document document;
    if (!document.parse(request.body))
        return fail({.message = "could not parse request body"});
    if (!document.root().is(json::Kind::Object))
        return fail({.message = "json validation error: value is not an object"});
    return Json::parse(document.root().json());
}

std::string keyIn(const Request& request, const Json& body) {
    if (request.headers.contains("x-api-key"))
        return request.header("x-api-key");
    return body.contains("api_key") && body.at("api_key").is_string() ? body.value("api_key", "") : "";
}

/// The path below the version, with `*` for a check's key and for a ping's number.
std::string patternOf(const Request& request) {
    std::string pattern;
    for (std::size_t index = 2; index < request.path.size(); ++index)
        pattern += '/' + (index % 2 == 1 ? "*" : request.path[index]);
    return pattern;
}

std::optional<Duration> secondsIn(const Request& request, const std::string& name, std::int64_t most) {
    if (request.parameter(name).empty())
        return std::nullopt;
    const std::int64_t seconds = parseInteger(request.parameter(name)).value_or(-1);
    if (seconds < 0 || seconds > most)
        throw Refusal({.message = fmt::format("{} is not a whole number from 0 to {}", name, most)});
    return std::chrono::seconds(seconds);
}

Span spanOfFlips(const Request& request, Instant now) {
    constexpr std::int64_t lastTimestamp = 10'000'000'000;
    constexpr std::int64_t year = 31'536'000;
    Span span{distantPast, never};
    if (const auto start = secondsIn(request, "start", lastTimestamp))
        span.from = Instant(*start);
    if (const auto end = secondsIn(request, "end", lastTimestamp))
        span.to = Instant(*end);
    if (const auto seconds = secondsIn(request, "seconds", year); seconds > Duration::zero())
        span.from = std::max(span.from, now - *seconds);
    return span;
}

bool passesFilters(const Json& fields, const Request& request) {
    const auto tags = words(fields.at("tags").get_ref<const std::string&>());
    const auto [first, last] = request.query.equal_range("tag");
    const std::string slug = request.parameter("slug");
    return (slug.empty() || fields.at("slug") == slug) && std::all_of(first, last, [&](const auto& tag) {
               return std::ranges::count(tags, tag.second) > 0;
           });
}

} // namespace

/// One request of a known caller. Its functions throw a Refusal.
class Api::Call {
public:
    Call(Api& api, const Request& request, Json body, Caller caller, std::string site)
        : api_(api), request_(request), body_(std::move(body)), caller_(std::move(caller)),
          view_(*orRefuse(api.backend_.viewFor(caller_))), site_(std::move(site)),
          version_(request.path[1].back() - '0') {}

    Reply answer() {
        const auto any = stillgreen::Request::of(ListLanes());
        const auto readWrite = stillgreen::Request::of(ListLanes{.withUrls = true});
        const std::vector<Route> routes{
            {"GET", "/checks", &Call::list, any},
            {"POST", "/checks", &Call::create, stillgreen::Request::of(DeclareLane())},
            {"GET", "/checks/*", &Call::get, any},
            {"POST", "/checks/*", &Call::update, stillgreen::Request::of(SetLanes())},
            {"DELETE", "/checks/*", &Call::retire, stillgreen::Request::of(RetireLanes())},
            {"POST", "/checks/*/pause", &Call::pause, stillgreen::Request::of(PauseLanes())},
            {"POST", "/checks/*/resume", &Call::resume, stillgreen::Request::of(ResumeLanes())},
            {"GET", "/checks/*/pings", &Call::pings, readWrite},
            {"GET", "/checks/*/pings/*/body", &Call::pingBody, readWrite},
            {"GET", "/checks/*/flips", &Call::flips, any},
            {"GET", "/channels", &Call::channels, readWrite}};
        showsUuids_ = authorise(caller_, readWrite).has_value();

        const std::string pattern = patternOf(request_);
        std::vector<std::string_view> methods;
        for (const Route& route : routes) {
            if (route.pattern == pattern && route.method == request_.method)
                return follow(route);
            if (route.pattern == pattern)
                methods.push_back(route.method);
        }
        if (methods.empty())
            refuseAsAbsent("route: this server has checks, with their pings and flips");
        const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
        Reply reply = errorReply(405, "this route takes " + allowed);
        reply.headers["Allow"] = allowed;
        return reply;
    }

private:
    struct Route {
        std::string_view method;
        std::string_view pattern;
        Reply (Call::*answer)();
        stillgreen::Request needs; ///< The caller has to be allowed to make this request.
    };

    Reply follow(const Route& route) {
        // Healthchecks answers 401 to a read-only key on a route that needs the other key.
        if (const Result<void> allowed = authorise(caller_, route.needs); !allowed)
            return errorReply(401, "wrong api key: " + withHelp(allowed.error()));
        std::unique_lock lock(api_.changing_, std::defer_lock);
        if (route.method != "GET")
            lock.lock();
        now_ = clockNow();
        return (this->*route.answer)();
    }

    template <class Arguments>
    void run(Arguments arguments) {
        orRefuse(api_.backend_.run(
            caller_, stillgreen::Request::of(std::move(arguments), api_.backend_.defaultOptions())));
        now_ = clockNow();
    }

    /// The lanes `ids`, or all lanes, as they are now. Their newest runs are read too, for `n_pings`.
    Fleet present(std::vector<std::string> ids) const {
        constexpr std::size_t runsCounted = 10'000;
        return orRefuse(emptyIfAbsent(view_.ledger.read(
            {.from = now_, .to = now_, .lanes = std::move(ids), .listing = {runsCounted}})));
    }

    Fleet withHistory(const std::string& id) const {
        return orRefuse(view_.ledger.read({orRefuse(view_.ledger.horizon()), now_, {id}}));
    }

    /// The lane that has or had this id, even if it is retired. Null if the caller sees none.
    LanePointer laneCalled(const std::string& id) const {
        const Fleet fleet = orRefuse(emptyIfAbsent(view_.ledger.read({now_, now_, {id}})));
        const auto found = std::ranges::find(fleet.lanes, fleet.lane(id),
                                             [](const LanePointer& each) { return each.get(); });
        return found != fleet.lanes.end() ? *found : nullptr;
    }

    LanePointer firstLaneThat(const std::function<bool(const Lane&)>& matches) const {
        const Assessment assessment = orRefuse(emptyIfAbsent(view_.follower.assessNow()));
        for (const LaneVerdict& verdict : assessment.lanes)
            if (matches(*verdict.lane))
                return laneCalled(verdict.lane->id());
        return nullptr;
    }

    /// The lane that the path names, by any UUID that takes its pings or by its unique key.
    LanePointer addressedLane() {
        const std::string key = asciiLower(request_.path[3]);
        LanePointer lane;
        if (isUuid(key)) {
            addressedUuid_ = key;
            orRefuse(api_.current_.catchUp());
            const std::string id = orRefuse(api_.uuids_.laneOf(key, api_.current_.uuidRevision()));
            lane = id.empty() ? nullptr : laneCalled(id);
        } else {
            lane = firstLaneThat([&](const Lane& each) { return uniqueKeyOf(each) == key; });
        }
        if (!lane || !lane->existsAt(now_))
            refuseAsAbsent("check");
        return lane;
    }

    WrittenSettings settingsOfLane(const Lane& lane) const {
        return WrittenSettings::of(lane.settingsAt(now_));
    }
    Json fieldsOfLane(const Lane& lane) const { return fieldsOf(lane.id(), settingsOfLane(lane)); }
    std::string urlOf(std::string_view key) const {
        return fmt::format("{}/api/v{}/checks/{}", site_, version_, key);
    }

    /// The UUID of each lane, once it works on every server of the ledger. A check that was addressed by a
    /// UUID keeps that one, although another server or Healthchecks may have issued it.
    std::vector<std::string> uuidsOf(const std::vector<const Lane*>& lanes) const {
        if (!addressedUuid_.empty())
            return {addressedUuid_};
        const PingKey key = orRefuse(PingKey::load());
        const Revocations revocations = orRefuse(Revocations::in(view_.ledger));
        std::vector<std::string> ids;
        std::vector<std::string> uuids;
        for (const Lane* lane : lanes) {
            ids.push_back(lane->firstId());
            uuids.push_back(revocations.uuidOf(lane->firstId(), key));
        }
        // The server stores the hashes itself, since a narrowed ledger takes none.
        orRefuse(shareUuids(api_.backend_.ledger(), key, std::move(ids)));
        return uuids;
    }

    Json checksJson(const Fleet& fleet, const std::vector<const Lane*>& lanes) const {
        const std::vector<std::string> uuids = showsUuids_ ? uuidsOf(lanes) : std::vector<std::string>();
        Json checks = Json::array();
        for (std::size_t index = 0; index < lanes.size(); ++index) {
            Json& check = checks.emplace_back(checkJson(fleet, *lanes[index], version_, now_));
            if (!showsUuids_) {
                check["unique_key"] = uniqueKeyOf(*lanes[index]);
                continue;
            }
            const std::string url = urlOf(uuids[index]);
            check.update(Json{{"uuid", uuids[index]},
                              {"ping_url", pingUrl(site_, uuids[index])},
                              {"update_url", url},
                              {"pause_url", url + "/pause"},
                              {"resume_url", url + "/resume"},
                              {"channels", ""}});
        }
        return checks;
    }

    Reply show(const Fleet& fleet, const std::string& id, unsigned status = 200) const {
        return Reply::of(checksJson(fleet, {&laneIn(fleet, id)}).front(), status);
    }
    Reply show(const std::string& id, unsigned status = 200) const { return show(present({id}), id, status); }

    /// Whether `lane` may take this id. A new check, for which `lane` is null, may revive a retired lane.
    bool isFreeFor(const Lane* lane, const std::string& id) const {
        const LanePointer holder = laneCalled(id);
        if (!holder)
            return true;
        return lane != nullptr ? holder->id() == lane->id() : holder->id() == id && !holder->existsAt(now_);
    }

    /// The id of a lane with these fields: its slug, since a ping by slug names a lane's id, or else its
    /// name.
    std::string idFor(const Lane* lane, const Json& fields) const {
        std::string slug = fields.value("slug", "");
        if (!slug.empty() && !isFreeFor(lane, slug))
            throw Refusal(
                {ProblemCode::DuplicateId,
                 fmt::format("slug {} is taken: another lane has, or once had, that id", inQuotes(slug))});
        if (!slug.empty())
            return slug;
        if (lane != nullptr && !isSlug(lane->id()))
            return lane->id();
        std::string name = fmt::to_string(fmt::join(words(fields.value("name", "")), " "));
        if (name.empty())
            name = "Check";
        std::string id = name;
        for (int number = 2; !isFreeFor(lane, id); ++number)
            id = fmt::format("{} ({})", name, number);
        return id;
    }

    /// `fields` with those that the request gives. Before version 3, a new name brings its slug, if that is
    /// free.
    Json withGiven(const Lane* lane, Json fields, const Json& given) const {
        if (version_ < 3 && given.contains("name") && given.at("name") != fields.at("name"))
            if (const std::string slug = slugOfName(given.value("name", ""));
                !slug.empty() && isFreeFor(lane, slug))
                fields["slug"] = slug;
        return updated(std::move(fields), given);
    }

    Reply change(const Lane& lane, const Json& given) {
        const Json fields = withGiven(&lane, fieldsOfLane(lane), given);
        const std::string id = idFor(&lane, fields);
        const SettingsPatch changes = changesFor(settingsOfLane(lane), id, fields);
        if (id != lane.id())
            run(RenameLane{lane.id(), id});
        if (!changes.given.empty())
            run(SetLanes{.lanes = {id}, .settings = changes});
        return show(id);
    }

    bool hasPause(const Lane& lane, Instant lastingUntil) const {
        return std::ranges::any_of(lane.pauses(), [&](const Pause& each) {
            return each.isInForceAt(now_) && each.planned.to >= lastingUntil;
        });
    }

    Reply list() {
        const Fleet fleet = present({});
        std::vector<const Lane*> lanes;
        for (const LanePointer& lane : fleet.lanes)
            if (lane->existsAt(now_) && passesFilters(fieldsOfLane(*lane), request_))
                lanes.push_back(lane.get());
        return Reply::of(Json{{"checks", checksJson(fleet, lanes)}});
    }

    Reply create() {
        const Json given = fieldsGivenIn(body_);
        if (!given.value("unique", Json::array()).empty())
            if (const LanePointer match =
                    firstLaneThat([&](const Lane& lane) { return matchesUnique(fieldsOfLane(lane), given); }))
                return change(*match, given);

        const WrittenSettings defaults = sources::settingsOfNewCheck();
        const Json fields = withGiven(nullptr, fieldsOf("", defaults), given);
        const std::string id = idFor(nullptr, fields);
        SettingsPatch settings = patchOf(orRefuse(defaults.parsed()));
        settings.add(changesFor(defaults, id, fields));
        const LanePointer retired = laneCalled(id);
        run(DeclareLane{.lane = id, .settings = settings, .system = std::string(healthchecksSystem)});
        // A new check is watched, even if a deleted one with its slug was paused.
        if (retired && hasPause(*retired, now_))
            run(ResumeLanes{.lanes = {id}});
        return show(id, 201);
    }

    Reply get() {
        const std::string id = addressedLane()->id();
        return show(withHistory(id), id);
    }

    Reply update() {
        const LanePointer lane = addressedLane();
        return change(*lane, fieldsGivenIn(body_));
    }

    Reply retire() {
        const std::string id = addressedLane()->id();
        Reply reply = show(id);
        run(RetireLanes{.lanes = {id}});
        return reply;
    }

    Reply pause() {
        const LanePointer lane = addressedLane();
        if (!hasPause(*lane, never))
            run(PauseLanes{.lanes = {lane->id()}, .source = std::string(healthchecksSystem)});
        return show(lane->id());
    }

    Reply resume() {
        const LanePointer lane = addressedLane();
        if (!hasPause(*lane, now_))
            return errorReply(409, "check is not paused");
        run(ResumeLanes{.lanes = {lane->id()}, .keepsPlanned = true});
        return show(lane->id());
    }

    Reply pings() {
        const std::string id = addressedLane()->id();
        const Fleet fleet = withHistory(id);
        return Reply::of(pingsJson(pingsOf(laneIn(fleet, id), now_), urlOf(request_.path[3])));
    }

    Reply pingBody() {
        const std::string id = addressedLane()->id();
        const Fleet fleet = withHistory(id);
        const std::vector<Ping> all = pingsOf(laneIn(fleet, id), now_);
        const std::int64_t number = parseInteger(request_.path[5]).value_or(0);
        if (number < 1 || number > std::ssize(all))
            refuseAsAbsent("ping");
        const std::string_view text = all[static_cast<std::size_t>(number - 1)].body();
        if (text.empty())
            refuseAsAbsent("body");
        return {200, std::string(text)};
    }

    Reply flips() {
        const std::string id = addressedLane()->id();
        const Span span = spanOfFlips(request_, now_);
        const Fleet fleet = withHistory(id);
        return Reply::of(flipsJson(fleet, laneIn(fleet, id), span, now_));
    }

    /// No channel can be assigned to a check, since routes decide who is told.
    Reply channels() { return Reply::of(Json{{"channels", Json::array()}}); }

    Api& api_;
    const Request& request_;
    Json body_;
    Caller caller_;
    Backend::View& view_;
    std::string site_;
    int version_;
    bool showsUuids_ = false;
    std::string addressedUuid_;
    Instant now_;
};

bool Api::isFor(const Request& head) {
    return head.path.size() >= 2 && head.path[0] == "api" && isOneOf(head.path[1], "v1 v2 v3");
}

Reply Api::answer(const Request& request, const Authenticator& authenticator, std::string site) {
    const Result<Reply> reply = unlessExhausted([&] {
        return catching([&] {
            Json body = orRefuse(bodyOf(request));
            const std::string key = keyIn(request, body);
            const std::optional<Identity> identity = authenticator.identifyByToken(key, clockNow());
            if (!identity)
                return errorReply(401, key.empty() ? "missing api key" : "wrong api key");
            return Call(*this, request, std::move(body), callerOf(*identity, backend_), std::move(site))
                .answer();
        });
    });
    return reply ? *reply : errorReply(Reply::about(reply.error()).status, withHelp(reply.error()));
}

} // namespace stillgreen::web::healthchecks
