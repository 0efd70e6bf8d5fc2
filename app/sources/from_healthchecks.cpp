#include "app/sources/from_healthchecks.h"

#include "app/config/ping_key.h"
#include "app/config/revocations.h"
#include "app/sources/fetch.h"
#include "app/sources/healthchecks_check.h"
#include "app/sources/healthchecks_pings.h"
#include "core/base/redaction.h"
#include "core/events/settings_json.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace stillgreen::sources {
namespace {

using json::Value;

constexpr const char* apiKeyVariable = "HEALTHCHECKS_API_KEY";

/// Returns the check's UUID, or an empty string. Before Healthchecks 3.5, only the check's URLs contain it.
std::string uuidOfCheck(const Value& check) {
    for (const char* key : {"uuid", "update_url", "ping_url"}) {
        const std::string_view text = check.textAt(key);
        if (const std::string_view last = text.substr(text.rfind('/') + 1); isUuid(last))
            return std::string(last);
    }
    return {};
}

/// Whether a declaration or an overlay has ever given the setting.
bool wasEverDecided(const Lane& lane, std::string_view key) {
    const auto isInDeclaration = [&](const Declaration& each) {
        return patchOf(each.settings).given.contains(key) || std::ranges::count(each.chosen, key) > 0;
    };
    const auto isInOverlay = [&](const Overlay& each) { return each.settings->given.contains(key); };
    return std::ranges::any_of(lane.declarations(), isInDeclaration) ||
           std::ranges::any_of(lane.overlays(), isInOverlay);
}

class HealthchecksMove {
public:
    HealthchecksMove(const std::string& url, const Ledger& ledger, const ReadOptions& options)
        : api_{url.substr(0, url.find("/api/v")),
               {"X-Api-Key: " + std::string(trimmed(environmentValue(apiKeyVariable)))}},
          ledger_(ledger), imported_(http::hostIn(url), options), now_(options.now),
          revocations_(orRefuse(Revocations::in(ledger))) {
        for (const Alias& alias : orRefuse(emptyIfAbsent(ledger.aliases()))) {
            if (alias.identity.system == healthchecksSystem) {
                aliases_.insert_or_assign(alias.identity.number, alias);
                taken_.insert(alias.lane);
            }
        }
        imported_.reading.format = healthchecksSystem;
        imported_.reading.title = "a Healthchecks project";
    }

    ImportedFile run() && {
        // Version 3 of the API came with Healthchecks 2.10. Every release has version 1.
        std::optional<std::string> checks = ask("checks/");
        if (!checks) {
            apiVersion_ = 1;
            checks = ask("checks/");
        }
        if (!checks)
            failPoll(imported_.reading.file + " answered 404 for its list of checks",
                     "Give the URL at which Healthchecks has its front page.");
        json::Document document(imported_.reading.file);
        orRefuse(document.parse(*checks));
        const Value root = document.root();
        root.at("checks").forEachItem([&](const Value& check) { readCheck(check); });
        addNotes();
        imported_.capturedAt = now_;
        return std::move(imported_);
    }

private:
    /// Returns the body of an API response, or nothing for a 404. Waits out a rate limit, since each check
    /// takes a request. An unreachable server or a lasting rate limit throws a problem with the code `Io`.
    std::optional<std::string> ask(const std::string& path) const {
        constexpr int mostWaits = 5;
        for (int waits = 0;; ++waits) {
            Fetch fetch{clockNow(), Deadline(std::chrono::minutes(1))};
            Result<WebApi::Page> page =
                catching([&] { return api_.ask(fetch, fmt::format("/api/v{}/{}", apiVersion_, path)); });
            if (page && page->status == 404)
                return std::nullopt;
            if (page)
                return std::move(page->body);
            const bool isLimited = fetch.retryAt != distantPast;
            if (!isLimited || waits == mostWaits)
                throw Refusal({.code = isLimited ? ProblemCode::Io : page.error().code,
                               .message = withoutSecrets(page.error().message, uuids_),
                               .help = page.error().help});
            std::this_thread::sleep_for(
                std::min<Duration>(fetch.retryAt - clockNow(), std::chrono::minutes(2)));
        }
    }

    /// Runs `read`, and says whether it succeeded. If not, the lane is unobserved and the import goes on.
    bool tryToRead(const std::string& lane, const std::function<void()>& read) {
        const Result<void> done = catching(read);
        if (done)
            return true;
        if (done.error().code == ProblemCode::Io || done.error().isShortage)
            throw Refusal(done.error());
        const std::string cause = shortened(withoutSecrets(done.error().message, uuids_), 500);
        imported_.note(fmt::format("{} could not be read: {}.", lane, cause));
        imported_.events.emplace_back(Doubt{.lane = lane,
                                            .at = now_,
                                            .input = std::string(healthchecksSystem),
                                            .gaps = {Gap::Unreadable},
                                            .cause = cause});
        return false;
    }

    /// The lane as the ledger has it, with its runs since `from`. Null if there is none.
    LanePointer knownLane(const std::string& lane, Instant from) const {
        const Fleet fleet =
            orRefuse(emptyIfAbsent(ledger_.read({.from = from, .to = never, .lanes = {lane}})));
        return fleet.lanes.empty() ? nullptr : fleet.lanes.front();
    }

    /// Chooses the id of a check's new lane. The slug is preferred, because a ping by slug uses it as the
    /// lane's id.
    std::string newLaneFor(const Value& check, const std::string& fingerprint) {
        const auto textOrNothing = [&](std::string_view key) {
            return catching([&] { return check.textAt(key); }).value_or("");
        };
        const std::string_view slug = textOrNothing("slug");
        const std::string_view name = slug.empty() ? textOrNothing("name") : slug;
        std::string lane = imported_.options().prefix + std::string(name.empty() ? "check" : name);
        if (name.empty() || taken_.contains(lane))
            lane += '-' + fingerprint.substr(0, 6);
        if (!slug.empty() && lane != name)
            imported_.noteOmission("slug", "its lane has another id, so its job has to ping by UUID", lane);
        return *taken_.insert(lane).first;
    }

    void readCheck(const Value& check) {
        const std::string uuid = catching([&] { return uuidOfCheck(check); }).value_or("");
        if (uuid.empty() && check.has("unique_key"))
            failPoll("this API key is read-only, so it gives neither the checks' UUIDs nor their pings",
                     "Use the project's read-write key. Nothing is written there.");
        const std::string fingerprint = fingerprintOfUuid(uuid);
        const bool wasCarried = aliases_.contains(fingerprint);
        Alias alias{"", now_, {.system = std::string(healthchecksSystem), .number = fingerprint}};
        if (wasCarried)
            alias = aliases_.at(fingerprint);
        else
            alias.lane = newLaneFor(check, fingerprint);
        if (!uuid.empty()) {
            uuids_.push_back(uuid);
            imported_.events.emplace_back(alias);
        }

        const std::string& lane = alias.lane;
        if (revocations_.endOf(fingerprint) < never)
            revoked_.push_back(lane);
        const LanePointer known = knownLane(lane, now_);
        const bool keepsSettings = known && !has(known->gapsAt(now_), Gap::Unreadable);
        if (keepsSettings && !wasCarried)
            imported_.noteOmission("schedule", "there is a lane of that id already, which keeps its settings",
                                   lane);
        LaneSettings settings = known ? known->settingsAt(now_) : LaneSettings();
        const bool isDefined = tryToRead(lane, [&] {
            if (uuid.empty())
                check.refuse("it has no UUID");
            if (keepsSettings)
                addPingRules(check, *known);
            else
                settings = declare(check, lane);
        });
        if (isDefined)
            tryToRead(lane, [&] { readPast(check, uuid, lane, settings); });
        else if (!known)
            imported_.events.emplace_back(Declaration{.lane = lane, .at = now_, .gaps = {Gap::Unreadable}});
    }

    LaneSettings declare(const Value& check, const std::string& lane) {
        FoundJob job{lane};
        const WrittenSettings written = settingsOfCheck(check);
        if (written.cron.empty() && written.calendar.empty() && !written.every)
            check.refuse("it has neither a schedule nor a timeout");
        LaneSettings settings = static_cast<const LaneSettings&>(written);
        settings.schedule = imported_.follow(static_cast<const Timing&>(written), job);
        if (settings.label == lane)
            settings.label.clear();
        if (settings.postOnly || settings.pingFilter != PingFilter::None)
            filtered_.push_back(lane);
        if (check.flagAt("filter_subject") || check.flagAt("filter_body"))
            imported_.noteOmission("mail filter", "pings do not come by mail here", lane);

        if (check.textAt("status") == "paused") {
            // As in Healthchecks, the next ping ends the pause, unless the check needs a manual resume.
            Mark pause{EventKind::Pause, lane, now_};
            if (!check.flagAt("manual_resume"))
                pause.source = healthchecksSystem;
            imported_.events.emplace_back(withId(std::move(pause)));
        }
        imported_.events.emplace_back(
            Declaration{lane, now_, settings, true, chosenKeys(patchOf(settings)), job.scheduleGaps});
        return settings;
    }

    /// Adds the check's ping rules to an existing lane. An earlier release did not import them.
    void addPingRules(const Value& check, const Lane& known) {
        SettingsPatch patch;
        readPingRules(check, patch.values);
        const LaneSettings& rules = patch.values;
        const LaneSettings& current = known.settingsAt(now_);
        const auto add = [&](std::string_view key, bool isLacking) {
            if (isLacking && !wasEverDecided(known, key))
                patch.given.emplace(key);
        };
        add("postOnly", rules.postOnly);
        add("pingFilter", rules.pingFilter != PingFilter::None);
        // A filter would ignore every good ping of a lane whose owner has taken its success keywords away.
        const bool droppedKeywords = !rules.successKeywords.empty() && current.successKeywords.empty() &&
                                     wasEverDecided(known, "successKeywords");
        if (droppedKeywords)
            patch.given.erase("pingFilter");
        if (patch.given.contains("pingFilter")) {
            add("startKeywords", !rules.startKeywords.empty());
            add("successKeywords", !rules.successKeywords.empty());
            add("failureKeywords", !rules.failureKeywords.empty());
        }
        if (patch.given.empty())
            return;

        const std::vector<std::string> keys(patch.given.begin(), patch.given.end());
        if (!known.declarations().empty() && !known.declarations().back().managedBy.empty()) {
            imported_.note(fmt::format("{} lacks its check's {}: add that to its lanes file.", known.id(),
                                       listed(keys)));
            return;
        }
        imported_.note(fmt::format("{} now has its check's {}.", known.id(), listed(keys)));
        filtered_.push_back(known.id());
        imported_.events.emplace_back(
            Overlay{known.id(), now_, std::make_shared<const SettingsPatch>(std::move(patch))});
    }

    void readPast(const Value& check, const std::string& uuid, const std::string& lane,
                  const LaneSettings& settings) {
        if (checkIsDown(check))
            down_.push_back(lane);
        const std::optional<std::string> pings = ask(fmt::format("checks/{}/pings/", uuid));
        if (!pings)
            failPoll(imported_.reading.file + " answered 404 for its pings");
        json::Document document(imported_.reading.file);
        orRefuse(document.parse(*pings));
        const Value root = document.root();
        std::vector<Run> runs = runsOfPings(root.at("pings"), lane);
        std::optional<Run> status = runForStatus(check, lane, settings, runs, now_);

        Instant oldest = status ? status->anchor() : now_;
        for (const Run& run : runs)
            oldest = std::min(oldest, run.anchor());
        const LanePointer known = knownLane(lane, oldest);
        // A status with no date must not override results that the lane has had since it was first imported.
        const bool hasResults = known && !known->resultsBy(now_).empty();
        if (status && (status->endedAt != now_ || !hasResults))
            runs.push_back(std::move(*status));
        if (known)
            fitToEarlierImport(runs, *known);
        for (Run& run : runs)
            imported_.events.emplace_back(imported_.checked(std::move(run)));
    }

    void addNotes() {
        if (!revoked_.empty())
            imported_.note(fmt::format("Their UUIDs from Healthchecks were revoked here, and stay so: {}. "
                                       "`stillgreen lane list --urls` shows their URLs.",
                                       listed(revoked_, "and", 12)));
        if (!down_.empty())
            imported_.note(fmt::format("Down in Healthchecks, and in trouble here until a good ping: {}.",
                                       listed(down_, "and", 12)));
        if (!filtered_.empty())
            imported_.note(fmt::format("Stricter here ({}): a ping to /fail or with a non-zero status is a "
                                       "failure, whatever its method "
                                       "or body. Keywords are looked for in the whole body.",
                                       listed(filtered_, "and", 12)));
        imported_.note("Stricter here: each start with a rid needs its own end, a failure stands against a "
                       "success with the same rid, and a period counts from a run's start.");
        imported_.note(
            "Its integrations and the bodies of its pings are not carried: add channels to config.yaml.");
        imported_.note("For a job that pings by slug, give `stillgreen serve` that project's ping key as "
                       "$STILLGREEN_PING_KEY.");
    }

    WebApi api_;
    int apiVersion_ = 3;
    const Ledger& ledger_;
    ImportedFile imported_;
    Instant now_;
    Revocations revocations_;
    /// Aliases from earlier imports, by the fingerprint of the UUID.
    std::map<std::string, Alias> aliases_;
    std::set<std::string> taken_; ///< The lanes that stand for a check.
    std::vector<std::string> uuids_;
    std::vector<std::string> revoked_; ///< The lanes whose UUIDs are revoked, now or at a later time.
    std::vector<std::string> down_;
    std::vector<std::string> filtered_; ///< The lanes that ignore some pings.
};

} // namespace

Result<ImportedFile> fromHealthchecks(const std::string& url, const Ledger& ledger,
                                      const ReadOptions& options) {
    if (http::originOf(url).empty())
        return fail({.message = "expected a URL such as https://healthchecks.io",
                     .where = {.path = "--from-healthchecks"}});
    if (environmentValue(apiKeyVariable).empty())
        return fail(ProblemCode::Usage, fmt::format("${} is not set", apiKeyVariable),
                    "Set it to the project's read-write API key.");
    return catching([&] { return HealthchecksMove(url, ledger, options).run(); });
}

} // namespace stillgreen::sources
