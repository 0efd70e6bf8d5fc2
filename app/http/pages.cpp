#include "app/http/pages.h"

#include "app/config/issued_secrets.h"
#include "app/http/html.h"
#include "app/http/rest.h"
#include "app/incidents/operations.h"
#include "app/lanes/operations.h"
#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/net/url.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

Reply svgReply(std::string svg) {
    return {200,
            std::move(svg),
            {{"Content-Type", "image/svg+xml"}, {"Content-Security-Policy", "default-src 'none'"}}};
}

using FormFields = std::map<std::string, std::string>;

/// The request that one of a lane's forms, `ack`, `pause` or `resume`, stands for.
Result<stillgreen::Request> requestOfForm(const std::string& action, const std::string& lane,
                                          FormFields form) {
    if (action == "ack")
        return stillgreen::Request::of(
            Acknowledge{.lane = lane, .note = form["note"], .by = form["by"], .incident = form["incident"]});
    if (action == "resume")
        return stillgreen::Request::of(ResumeLanes{.lanes = {lane}, .keepsPlanned = true});
    const Duration length = TRY(parseDuration(form["for"]));
    return stillgreen::Request::of(PauseLanes{.lanes = {lane}, .length = length, .note = form["note"]});
}

/// The server's own token may acknowledge on a page, whatever `--allow` grants. It is its owner's sign-in.
Caller onPage(Caller caller) {
    if (caller.name == ownTokenName && caller.grants)
        caller.grants->insert(Grant::Acks);
    return caller;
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
        audience_.maySignOut = context.hasCookie;
        if (asker_)
            audience_.identity = *asker_;
        for (std::size_t depth = 1; depth < request.path.size(); ++depth)
            audience_.root += "../";
    }

    Reply answer() {
        Result<Reply> reply = route();
        if (reply)
            return std::move(*reply);
        if (isBadge())
            return svgReply(badgeSvg("stillgreen", standingInWords(Standing::Unverified), Tone::Warning));
        // Only somebody who is signed in is told where the ledger is, or which lanes it has.
        const unsigned status = Reply::about(reply.error()).status;
        std::string text = status >= 500 ? "The evidence cannot be read just now." : reply.error().message;
        if (asker_)
            text = describe(reply.error());
        return notice(status, status >= 500 ? "Cannot be verified" : "Not done", text);
    }

private:
    bool isBadge() const { return !request_.path.empty() && request_.path.front().starts_with("badge"); }

    Result<Reply> route() {
        std::span<const std::string> path = request_.path;
        if (path.size() == 3 && !isBadge())
            return request_.method == "POST" ? takeForm(path[1], path[2]) : notAllowed(request_, "POST");
        if (!isOneOf(request_.method, "GET HEAD"))
            return notAllowed(request_, "GET, HEAD");
        if (isBadge())
            path = path.subspan(1);
        if (path.empty())
            return asker_ ? showMany("") : turnAway();
        const std::string name = isBadge() ? path[1].substr(0, path[1].rfind(".svg")) : path[1];
        return path[0] == "tags" ? showTag(name) : showLane(name);
    }

    Reply notice(unsigned status, std::string_view title, std::string_view text) const {
        return Reply::page(noticeHtml(title, text, audience_), status);
    }

    /// For a request that has no identity: the sign-in form, or why its user is not let in.
    Reply turnAway() const {
        const Denial& denial = asker_.error();
        if (denial.status != 401)
            return notice(denial.status, "Not allowed", denial.problem.message + ". " + denial.problem.help);
        std::string next;
        if (request_.path.size() >= 2 && !isBadge())
            next = request_.path[0] + '/' + http::pathSegment(request_.path[1]);
        return Reply::page(signInHtml(audience_.root, next), 401);
    }

    bool isPublicTag(const std::string& tag) const {
        return std::ranges::count(context_.configuration.publicTags, tag) > 0;
    }

    bool isPublicLane(const Lane& lane) const {
        return std::ranges::any_of(lane.settingsAt(query_.now).tags,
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

    Result<Reply> showTag(const std::string& tag) {
        if (!asker_ && !isPublicTag(tag))
            return turnAway();
        query_.lanes = TRY(selectLanes(workspace_, {.tags = {tag}}, query_.now));
        return showMany(tag);
    }

    Result<Reply> showMany(const std::string& tag) {
        const Status status = TRY(statusOf(context_.follower, query_));
        if (isBadge())
            return svgReply(badgeSvg(tag.empty() ? "stillgreen" : tag,
                                     standingInWords(status.assessment.standing),
                                     toneOf(status.assessment.standing)));
        const IncidentList incidents = TRY(incidentsOf(workspace_, query_, std::nullopt));
        return Reply::page(overviewHtml(tag.empty() ? status.assessment.fleet->question : tag, status,
                                        incidents, audience_));
    }

    Result<Reply> showLane(const std::string& id) {
        const bool hasPass = TRY(admits(request_.parameter("pass"), id));
        audience_.isPublic = !asker_ && !hasPass;
        audience_.seesOthers = asker_.has_value();
        if (audience_.isPublic && context_.configuration.publicTags.empty())
            return turnAway();
        query_.lanes = {id};
        const Result<LaneDetails> details = detailsOf(workspace_, query_);
        // A stranger learns nothing of a lane that is not public, not even that it exists.
        if (audience_.isPublic && !details && details.error().code == ProblemCode::UnknownLane)
            return turnAway();
        if (!details)
            return fail(details.error());
        if (audience_.isPublic && !isPublicLane(*details->verdict.lane))
            return turnAway();
        if (isBadge())
            return svgReply(badgeOf(*details));

        const IncidentList incidents = TRY(incidentsOf(workspace_, query_, std::nullopt));
        const bool mayAcknowledge = may(stillgreen::Request::of(Acknowledge()));
        audience_.mayAcknowledge = hasPass || mayAcknowledge;
        audience_.mayPause = may(stillgreen::Request::of(PauseLanes()));
        if (hasPass && !mayAcknowledge)
            audience_.pass = request_.parameter("pass");
        return Reply::page(laneHtml(*details, incidents, runToShow(*details), audience_));
    }

    std::string badgeOf(const LaneDetails& details) const {
        const LaneVerdict& verdict = details.verdict;
        const std::string& label = verdict.lane->labelAt(query_.now);
        const bool isInDoubt =
            verdict.isInDoubt() || details.status.assessment.fleet->hasSkippedRowsAt(query_.now);
        if (verdict.state() == LaneState::Healthy && isInDoubt)
            return badgeSvg(label, standingInWords(Standing::Unverified), toneOf(Standing::Unverified));
        return badgeSvg(label, reasonInWords(verdict), toneOf(verdict.reason));
    }

    const Run* runToShow(const LaneDetails& details) const {
        const std::string wanted = request_.parameter("ended");
        const auto found = std::ranges::find_if(details.runs.runs, [&](const Run* run) {
            return run->endedAt && formatInstant(*run->endedAt) == wanted;
        });
        if (found != details.runs.runs.end())
            return *found;
        const Reason reason = details.verdict.reason;
        return isBadRun(reason) || reason == Reason::Succeeded ? details.verdict.deciding : nullptr;
    }

    /// The id, current or former, that `pass` is signed for, or empty. A link may predate the lane's rename.
    Result<std::string> idSignedFor(const std::string& pass, const std::string& id) const {
        const Renames renames = TRY(context_.ledger.renames());
        for (const std::string& each : renames.allIds(id))
            if (TRY(admits(pass, each)))
                return each;
        return "";
    }

    /// Handles the form `ack`, `pause` or `resume`, and leads back to the lane's page.
    Result<Reply> takeForm(const std::string& id, const std::string& action) {
        FormFields form = request_.form();
        const stillgreen::Request change = TRY(requestOfForm(action, id, form));
        Caller caller = onPage(context_.caller);
        std::string back = "../" + http::pathSegment(id);
        if (!may(change)) {
            // A message's link lets its holder acknowledge, and do nothing else.
            const std::string pass = form.contains("pass") ? form["pass"] : request_.parameter("pass");
            const std::string signedFor = action == "ack" ? TRY(idSignedFor(pass, id)) : "";
            if (signedFor.empty())
                return asker_ ? notice(403, "Not allowed", whyNot()) : turnAway();
            caller = {.name = caller.name.empty() ? "link" : caller.name, .grants = std::set{Grant::Acks}};
            back = fmt::format("../{}?pass={}", http::pathSegment(signedFor), http::pathSegment(pass));
        }
        TRY(LocalClient(caller, context_.ledger).run(change));
        return Reply::redirect(std::move(back));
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
};

} // namespace

bool isForPeople(const Request& request) {
    const std::vector<std::string>& path = request.path;
    switch (path.size()) {
    case 0: return true;
    case 1: return isOneOf(path[0], "badge.svg sign-in sign-out");
    case 2: return isOneOf(path[0], "lanes tags");
    case 3:
        return (path[0] == "badges" && isOneOf(path[1], "lanes tags")) ||
               (path[0] == "lanes" && isOneOf(path[2], "ack pause resume"));
    default: return false;
    }
}

Reply answerPerson(const Request& request, const PageContext& context) {
    return Visit(request, context).answer();
}

} // namespace stillgreen::web
