#include "app/http/pages.h"

#include "app/config/issued_secrets.h"
#include "app/http/pages/badge.h"
#include "app/http/pages/forms.h"
#include "app/http/pages/incident_pages.h"
#include "app/http/pages/lane_page.h"
#include "app/http/pages/overview.h"
#include "app/http/rest.h"
#include "app/incidents/operations.h"
#include "app/lanes/operations.h"
#include "app/present/answers.h"
#include "app/present/job_output.h"
#include "app/present/phrases.h"
#include "core/base/utf8.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

constexpr std::string_view seenCookie = "stillgreen-seen=";

Reply badgeReply(std::string_view label, const Piece& word) {
    return {200,
            badgeSvg(label, word),
            {{"Content-Type", "image/svg+xml"}, {"Content-Security-Policy", "default-src 'none'"}}};
}

Piece wordOfStanding(Standing standing) {
    return {std::string(standingInWords(standing)), toneOf(standing)};
}

/// The server's own token may acknowledge on a page, whatever `--allow` grants. It is its owner's sign-in.
Caller onPage(Caller caller) {
    if (caller.name == ownTokenName && caller.grants)
        caller.grants->insert(Grant::Acks);
    return caller;
}

std::string rootFrom(const Request& request) {
    std::string root;
    for (std::size_t level = 0; level < request.depth; ++level)
        root += "../";
    return root;
}

/// A problem as sentences for a page, where advice about commands and flags would be no help.
std::string problemInSentences(const Problem& problem) {
    std::string text = problem.message + '.';
    if (isAsciiLetter(text.front()))
        text.front() = static_cast<char>(std::toupper(text.front()));
    return contains(problem.help, "`") ? text : text + withPrefix(" ", problem.help);
}

std::string_view titleOfStatus(unsigned status) {
    if (status >= 500)
        return "Cannot be verified";
    if (status == 404)
        return "Not found";
    return status == 403 ? "Not allowed" : "Not done";
}

/// One request for a page or a badge, or one form.
class Visit {
public:
    Visit(const Request& request, const PageContext& context)
        : request_(request), context_(context), asker_(context.asker),
          workspace_(Workspace::of(context.ledger)), query_{.now = clockNow(),
                                                            .zone =
                                                                context.configuration.notifications.zone} {
        audience_.isPublic = !asker_;
        audience_.seesOthers = asker_.has_value();
        audience_.maySignOut = context.hasCookie;
        audience_.root = rootFrom(request);
        audience_.done = sentenceAfterForm(request.parameter("done"));
        if (asker_)
            audience_.identity = *asker_;
        audience_.mayAcknowledge = audience_.mayNote = may(stillgreen::Request::of(Acknowledge()));
        audience_.mayPause = may(stillgreen::Request::of(PauseLanes()));
    }

    Reply answer() {
        Result<Reply> reply = route();
        if (reply)
            return std::move(*reply);
        if (isBadge())
            return badgeReply("stillgreen", wordOfStanding(Standing::Unverified));
        const unsigned status = Reply::about(reply.error()).status;
        // Only somebody who is signed in is told where the ledger is, or which lanes it has.
        std::string text =
            problemInSentences(asker_ ? reply.error() : Problem{.message = reply.error().message});
        if (status >= 500)
            text = asker_ ? describe(reply.error()) : "The evidence cannot be read just now.";
        return notice(status, text);
    }

private:
    bool isBadge() const { return !request_.path.empty() && request_.path.front().starts_with("badge"); }

    /// The id of the lane or the tag in a segment of the path. See `PageUrl::of`.
    std::string idIn(const std::string& segment) const {
        if (isBadge())
            return segment.substr(0, segment.rfind(".svg"));
        return segment == "-" ? textOr(request_.parameter("id"), segment) : segment;
    }

    /// Notes which page is being shown: `page`, with those of the request's parameters that choose its view.
    void showing(PageUrl page, std::initializer_list<const char*> parameters) {
        for (const char* name : parameters)
            page = page.with(name, typed(name));
        audience_.self = std::move(page);
    }

    std::string typed(const std::string& name) const { return repairUtf8(request_.parameter(name)); }

    std::int64_t number(const std::string& name, std::int64_t otherwise, std::int64_t most) const {
        return std::clamp<std::int64_t>(parseInteger(request_.parameter(name)).value_or(otherwise), 0, most);
    }
    std::size_t skip() const { return number("skip", 0, std::numeric_limits<int>::max()); }
    std::int64_t hours(Duration most) const { return number("hours", 24, most / std::chrono::hours(1)); }

    Result<Reply> route() {
        std::span<const std::string> path = request_.path;
        const bool isSeen = path.size() == 1 && path[0] == "seen";
        if (isSeen || (path.size() == 3 && !isBadge())) {
            if (request_.method != "POST")
                return notAllowed(request_, "POST");
            return isSeen ? markSeen() : takeForm(idIn(path[1]), path[2]);
        }
        if (!isOneOf(request_.method, "GET HEAD"))
            return notAllowed(request_, "GET, HEAD");
        if (isBadge())
            path = path.subspan(1);
        if (path.size() == 2)
            return path[0] == "tags" ? showTag(idIn(path[1])) : showLane(idIn(path[1]));
        showing(PageUrl(path.empty() ? "" : path[0]), {"lane", "q", "hours", "skip"});
        if (!asker_)
            return turnAway();
        if (path.empty())
            return showMany(TRY(statusOf(context_.follower, query_)), "");
        return path[0] == "incidents" ? showHistory() : showHandover();
    }

    Reply notice(unsigned status, std::string_view text, std::string_view title = {}) {
        const bool retries = status >= 500 && request_.method != "POST";
        audience_.done = {};
        return Reply::page(noticeHtml(title.empty() ? titleOfStatus(status) : title, text,
                                      retries ? audience_.self : back_, retries, audience_),
                           status);
    }

    /// For a request that has no identity: the sign-in form, or why its user is not let in.
    Reply turnAway() {
        const Denial& denial = asker_.error();
        if (denial.status != 401)
            return notice(denial.status, denial.problem.message + ". " + denial.problem.help);
        const PageUrl& next = request_.method == "POST" ? back_ : audience_.self;
        return Reply::page(signInHtml(audience_.root, isBadge() ? "" : next.text()), 401);
    }

    bool isPublicTag(const std::string& tag) const {
        return std::ranges::count(context_.configuration.publicTags, tag) > 0;
    }

    bool isPublicLane(const Lane& lane) const {
        return lane.existsAt(query_.now) &&
               std::ranges::any_of(lane.settingsAt(query_.now).tags,
                                   [&](const std::string& tag) { return isPublicTag(tag); });
    }

    bool may(const stillgreen::Request& change) const {
        return asker_ && authorise(onPage(context_.caller), change);
    }

    /// Whether `pass` is that of a message's link to the lane `id`, from this machine or another.
    Result<bool> admits(const std::string& pass, const std::string& id) const {
        if (pass.empty())
            return false;
        if (context_.configuration.notifications.links.admits(pass, id, query_.now))
            return true;
        return isSharedLink(context_.ledger, pass, id, query_.now);
    }

    /// When this browser's user last marked the news as seen, or else a day ago.
    Instant lookedAt(Instant asOf) const {
        const std::string cookies = request_.header("cookie");
        for (const std::string_view cookie : split(cookies, ";"))
            if (trimmed(cookie).starts_with(seenCookie))
                if (const Result<Instant> at = parseInstant(trimmed(cookie).substr(seenCookie.size())))
                    return std::clamp(*at, asOf - longestLiveHistory, asOf);
        return asOf - newByDefault;
    }

    /// The form holds the instant of the page that it was on, so what came later stays new.
    Result<Reply> markSeen() const {
        const Instant at = TRY(parseInstant(request_.form()["at"]));
        Reply reply = Reply::redirect(textOr(audience_.root, "./"));
        reply.headers["Set-Cookie"] = fmt::format("{}{}; Max-Age={}; HttpOnly; SameSite=Lax", seenCookie,
                                                  formatInstant(at), 30 * 24 * 3600);
        return reply;
    }

    Result<IncidentList> incidentsFrom(Instant from, const Times& times) const {
        return IncidentList{times, TRY(context_.follower.incidentsSince(from, times.asOf))};
    }

    Result<Reply> showTag(const std::string& tag) {
        showing(PageUrl::of("tags", tag), {"q", "skip"});
        if (!asker_ && !isPublicTag(tag))
            return turnAway();
        const Assessment all = TRY(context_.follower.assessNow());
        std::vector<std::string> ids;
        for (const LaneVerdict& verdict : all.lanes)
            if (std::ranges::count(verdict.lane->settingsAt(all.asOf).tags, tag) > 0)
                ids.push_back(verdict.lane->id());
        if (ids.empty())
            return fail(ProblemCode::UnknownLane, "no lane has the tag " + inQuotes(tag));
        return showMany(statusOf(workspace_, assess(all.fleet, all.asOf, ids), query_.now, query_.zone), tag);
    }

    Result<Reply> showMany(const Status& status, const std::string& tag) {
        if (isBadge())
            return badgeReply(textOr(tag, "stillgreen"),
                              {wordOfStanding(status.assessment.standing).text, answersFor(status).tone()});
        const Instant asOf = status.times.asOf;
        // A stranger can neither search hidden text nor make the server read far back.
        const OverviewQuery query{tag, asker_ ? std::string(trimmed(typed("q"))) : "", skip(),
                                  asker_ ? lookedAt(asOf) : asOf};
        IncidentList incidents = TRY(incidentsFrom(query.lookedAt, status.times));
        if (!tag.empty())
            std::erase_if(incidents.lanes, [&](const LaneIncidents& each) {
                return std::ranges::count(each.lane->settingsAt(asOf).tags, tag) == 0;
            });
        return Reply::page(TRY(overviewHtml(status, incidents, query, context_.ledger, audience_)));
    }

    Result<Reply> showHistory() {
        const HistoryQuery query{hours(incidentsListedFor), typed("lane"), std::string(trimmed(typed("q"))),
                                 skip()};
        const Duration reach = std::chrono::hours(query.hours);
        if (!query.lane.empty())
            query_.lanes = {query.lane};
        IncidentList incidents;
        if (!query.lane.empty() || reach > longestLiveHistory) {
            incidents = TRY(incidentsOf(workspace_, query_, query_.now - reach));
        } else {
            const Instant asOf = TRY(context_.follower.assessNow(0)).asOf;
            incidents = TRY(incidentsFrom(asOf - reach, {asOf, query_.zone}));
        }
        return Reply::page(historyHtml(incidents, query, audience_));
    }

    Result<Reply> showHandover() {
        const std::int64_t span = hours(longestLiveHistory);
        Handover handover{TRY(statusOf(context_.follower, query_))};
        handover.from = handover.status.times.asOf - std::chrono::hours(span);
        handover.incidents = TRY(incidentsFrom(handover.from, handover.status.times));
        if (request_.parameter("as") == "text")
            return Reply{200, toMarkdown(report(handover).page())};
        return Reply::page(handoverHtml(handover, span, audience_));
    }

    Result<Reply> showLane(const std::string& id) {
        PageUrl page = PageUrl::of("lanes", id);
        showing(page, {"run", "at", "digest", "older"});
        const bool hasPass = TRY(admits(request_.parameter("pass"), id));
        if (hasPass && !audience_.mayAcknowledge) {
            audience_.pass = request_.parameter("pass");
            audience_.mayAcknowledge = true;
            page = page.with("pass", audience_.pass);
            showing(page, {"run", "at", "digest", "older"});
        }
        audience_.isPublic = !asker_ && !hasPass;
        if (audience_.isPublic && context_.configuration.publicTags.empty())
            return turnAway();
        query_.lanes = {id};
        // A stranger learns nothing of a lane that is not public, not even that it exists.
        if (audience_.isPublic) {
            const Fleet fleet = TRY(context_.ledger.read(
                {.from = query_.now, .to = query_.now, .lanes = {id}, .settingsOnly = true}));
            if (const Lane* lane = fleet.lane(id); lane == nullptr || !isPublicLane(*lane))
                return turnAway();
        }
        if (isBadge()) {
            const LaneDetails details = TRY(detailsOf(workspace_, query_));
            return badgeReply(details.verdict.lane->labelAt(query_.now),
                              stateOfVerdict(details.verdict, details.status));
        }

        const LanePageQuery query{query_, typed("run"), typed("at"), typed("digest"), typed("older")};
        LaneView view = TRY(readLaneView(workspace_, query));
        if (audience_.isPublic)
            return Reply::page(laneHtml(view, page, audience_));
        back_ = page;
        TRY(readAskedRun(workspace_, query, view));
        if (const Run* run = view.shownRun(); run != nullptr && request_.parameter("as") == "text")
            return Reply{200, plainTextOf(joinedParts({run->summary, run->output}, "\n\n"))};
        return Reply::page(laneHtml(view, page, audience_));
    }

    /// The id, current or former, that `pass` is signed for, or empty. A link may predate the lane's rename.
    Result<std::string> idSignedFor(const std::string& pass, const std::string& id) const {
        const Renames renames = TRY(context_.ledger.renames());
        for (const std::string& each : renames.allIds(id))
            if (TRY(admits(pass, each)))
                return each;
        return "";
    }

    /// Handles one of a lane's forms, and leads back to the page that it was on.
    Result<Reply> takeForm(const std::string& id, const std::string& action) {
        FormFields form = request_.form();
        back_ = PageUrl::checked(form["back"]).value_or(PageUrl::of("lanes", id));
        const stillgreen::Request change = TRY(requestOfForm(action, id, form));
        Caller caller = onPage(context_.caller);
        if (!may(change)) {
            // A message's link lets its holder acknowledge, and do nothing else.
            const std::string pass = form.contains("pass") ? form["pass"] : request_.parameter("pass");
            const std::string signedFor = action == "ack" ? TRY(idSignedFor(pass, id)) : "";
            if (signedFor.empty())
                return asker_ ? notice(403, whyNot()) : turnAway();
            caller = {.name = caller.name.empty() ? "link" : caller.name, .grants = std::set{Grant::Acks}};
            back_ =
                PageUrl::checked(form["back"]).value_or(PageUrl::of("lanes", signedFor).with("pass", pass));
        } else if (action == "ack" && form.contains("alike")) {
            TRY(acknowledgeAlike(id, TRY(parseInstant(form["alike"])),
                                 std::any_cast<const Acknowledge&>(change.arguments), caller));
        }
        if (action != "ack")
            TRY(LocalClient(caller, context_.ledger).run(change));
        else if (const auto why = TRY(
                     acknowledgeUnlessOvertaken(change, form["over"], caller, context_.ledger, query_.zone)))
            return notice(409, *why, "Not acknowledged");
        return Reply::redirect(audience_.root + back_.with("done", action).text());
    }

    /// Acknowledges the other incidents that lead the cause of the lane `id`, if they were open at `shownAt`.
    Result<void> acknowledgeAlike(const std::string& id, Instant shownAt, const Acknowledge& given,
                                  const Caller& caller) const {
        const Status status = TRY(statusOf(context_.follower, query_));
        const IncidentList incidents = TRY(incidentsFrom(status.times.asOf, status.times));
        const auto isOfLane = [&](const Concern& concern) { return concern.lane().id() == id; };
        for (const CommonCause& cause : triageOf(status, incidents, std::nullopt).causes) {
            if (std::ranges::none_of(cause.concerns, isOfLane))
                continue;
            for (const Incident* incident : acknowledgedTogether(cause))
                if (incident->lane != id && incident->openedAt <= shownAt)
                    TRY(acknowledgeUnlessOvertaken(
                        stillgreen::Request::of(Acknowledge{.lane = incident->lane,
                                                            .note = given.note,
                                                            .by = given.by,
                                                            .incident = incident->id}),
                        "", caller, context_.ledger, query_.zone));
        }
        return {};
    }

    std::string_view whyNot() const {
        return asker_->role ? "A viewer can only read." : "The server was not started with --allow for this.";
    }

    const Request& request_;
    const PageContext& context_;
    const Authentication& asker_;
    Workspace workspace_;
    StatusQuery query_;
    Audience audience_;
    PageUrl back_; ///< Where an error's page leads back to.
};

} // namespace

bool isForPeople(const Request& request) {
    const std::vector<std::string>& path = request.path;
    switch (path.size()) {
    case 0: return true;
    case 1: return isOneOf(path[0], "badge.svg sign-in sign-out incidents handover seen");
    case 2: return isOneOf(path[0], "lanes tags");
    case 3:
        return (path[0] == "badges" && isOneOf(path[1], "lanes tags")) ||
               (path[0] == "lanes" && isOneOf(path[2], "ack unack note pause resume"));
    default: return false;
    }
}

Reply answerPerson(const Request& request, const PageContext& context) {
    return Visit(request, context).answer();
}

Reply asPageForPeople(const Request& request, Reply reply) {
    const bool isApi = !request.path.empty() && isOneOf(request.path[0], "v1 api ping metrics");
    const bool isBrowsing = !isApi && contains(request.header("accept"), "text/html");
    if (!reply.problem || !(isForPeople(request) || isBrowsing))
        return reply;
    std::string text = problemInSentences(*reply.problem);
    if (reply.status == 404)
        text = "There is no such page.";
    else if (reply.status == 405)
        text = "This address is not a page to open. Use the buttons on a lane's page.";
    Reply page = Reply::page(noticeHtml(titleOfStatus(reply.status), text, PageUrl(), false,
                                        {.seesOthers = false, .root = rootFrom(request)}),
                             reply.status);
    page.headers.merge(reply.headers);
    return page;
}

} // namespace stillgreen::web
