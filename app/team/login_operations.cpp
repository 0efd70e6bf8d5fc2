#include "app/config/saved_logins.h"
#include "app/operation/client_operations.h"
#include "app/operation/server_client.h"
#include "app/team/operations.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

namespace stillgreen {
namespace {

struct Login {
    std::string url;
};

/// Asks at a terminal, without showing what is typed. Otherwise it takes standard input, and if that is
/// empty,
/// `$STILLGREEN_TOKEN`.
Result<std::string> readToken() {
    std::string typed;
    if (::isatty(STDIN_FILENO) == 0)
        typed = TRY(readInput("-")).text;
    else if (const char* line = ::getpass("Token: "))
        typed = line;
    if (trimmed(typed).empty())
        typed = environmentValue("STILLGREEN_TOKEN");
    if (trimmed(typed).empty())
        return fail(ProblemCode::Usage, "no token was given",
                    "Type it at the prompt, or pipe it in. `stillgreen token add` makes one, on the server.");
    return std::string(trimmed(typed));
}

Result<Caller> logIn(const Login& request, const Context& context) {
    const std::string token = TRY(readToken());
    const ServerClient client({request.url, context.options.caFile, context.options.isInsecure, token}, {},
                              {});
    Caller caller = TRY(client.whoAmI());
    TRY(saveLogin(request.url, token));
    return caller;
}

Reply showLogin(const Caller& caller, const Login& request, const Options& /*options*/) {
    const auto page = [&] {
        return Page().paragraph(
            {fmt::format("Saved the token for {}. You are {}.", http::originOf(request.url),
                         callerInWords(caller)),
             "To have every command ask that server: export STILLGREEN_SERVER=" + shellWord(request.url)});
    };
    const auto asJson = [&]() -> Json {
        return {{"server", http::originOf(request.url)},
                {"name", textOrNull(caller.name)},
                {"role", caller.role ? Json(nameOf(*caller.role)) : Json()}};
    };
    return {{page, asJson}};
}

Result<bool> logOut(const Login& request, const Context& /*context*/) {
    return forgetLogin(request.url);
}

Reply showLogout(const bool& wasSaved) {
    return {{[&] {
                 return Page().line(
                     wasSaved ? "Deleted the saved token. It still works until the server revokes it."
                              : "No token was saved for that server.");
             },
             [&]() -> Json {
                 return {{"deleted", wasSaved}};
             }}};
}

Parameter serverUrl() {
    return {&Login::url, "URL", "", "The server's, as https://green.example.com.", {}, Presence::Required};
}

} // namespace

Operations loginOperations() {
    return {{.name = "login",
             .summary = "Check a token with a server, and save it for that server alone.",
             .details = "It asks for the token, or reads it from standard input. Only you can read the file "
                        "that keeps it.",
             .example = "stillgreen login https://green.example.com",
             .parameters = {serverUrl()},
             .run = answeredBy(logIn, showLogin),
             .reach = {Place::Anywhere},
             .usesClock = true},
            {.name = "logout",
             .summary = "Delete the token that `login` saved.",
             .example = "stillgreen logout https://green.example.com",
             .parameters = {serverUrl()},
             .run = answeredBy(logOut, showLogout),
             .reach = {Place::Anywhere},
             .usesClock = true}};
}

} // namespace stillgreen
