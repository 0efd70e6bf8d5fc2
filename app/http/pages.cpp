#include "app/http/pages.h"

#include "app/http/html.h"
#include "app/http/rest.h"
#include "app/operation/recording.h"
#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/base/utf8.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

Reply htmlReply(std::string html, unsigned status = 200) {
    // The URL may hold a pass, so the Referer header must not go to other sites.
    return {status,
            std::move(html),
            {{"Content-Type", "text/html; charset=utf-8"},
             {"Referrer-Policy", "same-origin"},
             {"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
                                         "frame-ancestors 'none'; base-uri 'none'"}}};
}

Reply svgReply(std::string svg) {
    return {200,
            std::move(svg),
            {{"Content-Type", "image/svg+xml"}, {"Content-Security-Policy", "default-src 'none'"}}};
}

Reply askForToken() {
    Reply reply = htmlReply(noticeHtml("Sign in", "Open the link that the server prints when it starts on a "
                                                  "terminal, or a link from a message that has "
                                                  "not expired. Or load this page again, and give the "
                                                  "server's token as the password, with any user name."),
                            401);
    reply.headers["WWW-Authenticate"] = R"(Basic realm="Stillgreen", charset="UTF-8")";
    return reply;
}

std::map<std::string, std::string> formIn(std::string body) {
    std::ranges::replace(body, '+', ' ');
    std::map<std::string, std::string> form;
    for (const std::string_view field : split(body, "&"))
        if (const std::size_t equals = field.find('='); equals != std::string_view::npos)
            form.emplace(field.substr(0, equals), repairUtf8(http::percentDecoded(field.substr(equals + 1))));
    return form;
}

/// One request for a page or a badge.
class Visit {
public:
    Visit(const Request& request, Credential credential, Backend& backend,
          const service::Configuration& configuration)
        : request_(request), credential_(credential), backend_(backend), configuration_(configuration),
          links_(configuration.notifications.links),
          workspace_(Workspace::of(backend.ledger())), query_{.now = clockNow(),
                                                              .zone = configuration.notifications.zone} {}

    bool isBadge() const { return !request_.path.empty() && request_.path.front().starts_with("badge"); }

    Result<Reply> answer() {
        std::span<const std::string> path = request_.path;
        if (path.size() == 3 && !isBadge())
            return request_.method == "POST" ? acknowledge(path[1]) : notAllowed(request_, "POST");
        if (!isOneOf(request_.method, "GET HEAD"))
            return notAllowed(request_, "GET, HEAD");
        path = path.subspan(isBadge() ? 1 : 0);
        if (path.empty())
            return credential_ == Credential::Lacking ? askForToken() : showMany("");
        const std::string name = isBadge() ? path[1].substr(0, path[1].rfind(".svg")) : path[1];
        return path[0] == "tags" ? showTag(name) : showLane(name);
    }

private:
    bool isPublicTag(const std::string& tag) const {
        return std::ranges::count(configuration_.publicTags, tag) > 0;
    }

    Result<Reply> showTag(const std::string& tag) {
        if (credential_ == Credential::Lacking && !isPublicTag(tag))
            return askForToken();
        query_.lanes = TRY(selectLanes(workspace_, {.tags = {tag}}, query_.now));
        return showMany(tag);
    }

    Result<Reply> showMany(const std::string& tag) {
        const Status status = TRY(statusOf(backend_.ledgerFollower(), query_));
        if (isBadge())
            return svgReply(badgeSvg(tag.empty() ? "stillgreen" : tag,
                                     standingInWords(status.assessment.standing),
                                     toneOf(status.assessment.standing)));
        const IncidentList incidents = TRY(incidentsOf(workspace_, query_, std::nullopt));
        return htmlReply(
            overviewHtml(tag.empty() ? status.assessment.fleet->question : tag, status, incidents,
                         {.isPublic = credential_ == Credential::Lacking, .root = tag.empty() ? "" : "../"}));
    }

    Result<Reply> showLane(const std::string& id) {
        Audience audience{.root = "../"};
        const bool hasPass = links_.admits(request_.parameter("pass"), id, query_.now);
        audience.isPublic = credential_ == Credential::Lacking && !hasPass;
        audience.seesOthers = credential_ != Credential::Lacking;
        if (audience.isPublic && configuration_.publicTags.empty())
            return askForToken();
        query_.lanes = {id};
        const Result<LaneDetails> details = detailsOf(workspace_, query_);
        // A stranger learns nothing of a lane that is not public, not even that it exists.
        if (audience.isPublic &&
            (details ? std::ranges::none_of(details->verdict.lane->settingsAt(query_.now).tags,
                                            [&](const std::string& tag) { return isPublicTag(tag); })
                     : details.error().code == ProblemCode::UnknownLane))
            return askForToken();
        if (!details)
            return fail(details.error());

        const Lane& lane = *details->verdict.lane;
        const bool isInDoubt =
            details->verdict.isInDoubt() || details->status.assessment.fleet->hasSkippedRowsAt(query_.now);
        if (isBadge() && details->verdict.state() == LaneState::Healthy && isInDoubt)
            return svgReply(badgeSvg(lane.labelAt(query_.now), standingInWords(Standing::Unverified),
                                     toneOf(Standing::Unverified)));
        if (isBadge())
            return svgReply(badgeSvg(lane.labelAt(query_.now), reasonInWords(details->verdict),
                                     toneOf(details->verdict.reason)));
        const IncidentList incidents = TRY(incidentsOf(workspace_, query_, std::nullopt));
        audience.mayAcknowledge = hasPass || credential_ == Credential::Token;
        if (audience.mayAcknowledge && (hasPass || incidents.openCount() > 0))
            audience.pass = hasPass ? request_.parameter("pass") : links_.passFor(lane.id(), query_.now);
        return htmlReply(laneHtml(*details, incidents, runToShow(*details), audience));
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
        for (const std::string& each : TRY(backend_.ledger().renames()).allIds(id))
            if (links_.admits(pass, each, query_.now))
                return each;
        return "";
    }

    Result<Reply> acknowledge(const std::string& id) {
        std::map<std::string, std::string> form = formIn(request_.body);
        const std::string pass = form.contains("pass") ? form["pass"] : request_.parameter("pass");
        const std::string signedFor = TRY(idSignedFor(pass, id));
        if (signedFor.empty() && credential_ == Credential::ReadOnly)
            return htmlReply(noticeHtml("Not allowed", "This token can only read."), 403);
        if (signedFor.empty() && credential_ != Credential::Token)
            return askForToken();
        TRY(recordRemark(backend_.ledger(), {EventKind::Ack, id, query_.now, form["by"], form["note"]},
                         query_.now, form["incident"]));
        Reply reply = htmlReply("", 303);
        reply.headers["Location"] =
            signedFor.empty()
                ? "../" + http::pathSegment(id)
                : fmt::format("../{}?pass={}", http::pathSegment(signedFor), http::pathSegment(pass));
        return reply;
    }

    const Request& request_;
    Credential credential_;
    Backend& backend_;
    const service::Configuration& configuration_;
    const notify::Links& links_;
    Workspace workspace_;
    StatusQuery query_;
};

} // namespace

bool isForPeople(const Request& request) {
    const std::vector<std::string>& path = request.path;
    switch (path.size()) {
    case 0: return true;
    case 1: return path[0] == "badge.svg";
    case 2: return isOneOf(path[0], "lanes tags");
    case 3:
        return path[0] == "badges" ? isOneOf(path[1], "lanes tags") : path[0] == "lanes" && path[2] == "ack";
    default: return false;
    }
}

Reply answerPerson(const Request& request, Credential credential, Backend& backend,
                   const service::Configuration& configuration) {
    Visit visit(request, credential, backend, configuration);
    Result<Reply> reply = visit.answer();
    if (reply)
        return std::move(*reply);
    if (visit.isBadge())
        return svgReply(badgeSvg("stillgreen", standingInWords(Standing::Unverified), Tone::Warning));
    // Only the token's holder is told where the ledger is, or which lanes it has.
    const unsigned status = Reply::about(reply.error()).status;
    std::string text = status >= 500 ? "The evidence cannot be read just now." : reply.error().message;
    if (credential != Credential::Lacking)
        text = describe(reply.error());
    return htmlReply(noticeHtml(status >= 500 ? "Cannot be verified" : "Not done", text), status);
}

} // namespace stillgreen::web
