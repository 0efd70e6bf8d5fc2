#include "app/http/session_routes.h"

#include "app/http/pages/html.h"
#include "app/http/sign_in.h"
#include "core/base/text.h"

namespace stillgreen::web {
namespace {

Reply signedIn(const Request& request, const std::string& token, std::string location, bool isTls) {
    Reply reply = Reply::redirect(std::move(location));
    reply.headers["Set-Cookie"] = sign_in::cookie(request, token, clockNow());
    if (isTls || request.header("x-forwarded-proto") == "https")
        reply.headers["Set-Cookie"] += "; Secure";
    return reply;
}

} // namespace

bool isSessionRoute(const Request& request) {
    return sign_in::isLink(request) ||
           (request.path.size() == 1 && isOneOf(request.path[0], "sign-in sign-out"));
}

Reply answerSessionRoute(const Request& request, const Authenticator& authenticator, bool isTls) {
    const Instant now = clockNow();
    Reply toOverview = Reply::redirect("./");
    if (sign_in::isLink(request) && sign_in::isValidLink(request, authenticator.ownToken(), now))
        return signedIn(request, authenticator.ownToken(), "./", isTls);
    if (sign_in::isLink(request) || request.method != "POST")
        return toOverview;
    if (request.path[0] == "sign-out") {
        if (const std::string token = authenticator.tokenInCookie(request, now); !token.empty())
            toOverview.headers["Set-Cookie"] = sign_in::removalOfCookie(token);
        return toOverview;
    }
    std::map<std::string, std::string> form = request.form();
    const std::string token(trimmed(form["token"]));
    if (!authenticator.isValidToken(token, now))
        return Reply::page(signInHtml("", form["next"], "That token is wrong, expired or revoked."), 401);
    return signedIn(request, token, "./" + PageUrl::checked(form["next"]).value_or(PageUrl()).text(), isTls);
}

} // namespace stillgreen::web
