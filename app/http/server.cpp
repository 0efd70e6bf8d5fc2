#include "app/http/server.h"

#include "app/http/address.h"
#include "app/http/daemon.h"
#include "app/notify/bookmark.h"
#include "app/operation/own_server.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/net/url.h"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include <sys/socket.h>

namespace stillgreen::web {
namespace {

Result<Certificate> certificateOf(const ServerOptions& options) {
    if (options.certificateFile.empty() != options.keyFile.empty())
        return fail(ProblemCode::Usage, "--cert and --key go together");
    Certificate certificate;
    if (!options.keyFile.empty()) {
        certificate.chain = TRY(readInput(options.certificateFile)).text + '\n';
        certificate.key = TRY(readInput(options.keyFile)).text + '\n';
    }
    return certificate;
}

/// Creates the ledger. An unusable SQLite file is an error, but PostgreSQL only gets a warning, since it may
/// start later.
Result<void> prepareLedger(const Ledger& ledger, const ServerListener& listener) {
    const Result<Appended> created = ledger.append({}, clockNow(), {}, std::chrono::seconds(5));
    if (!created && !isServerLocation(ledger.path()) && !ledger.requireReadable())
        return fail(created.error());
    if (!created)
        listener.warn("warning: pings get 503 until the ledger can be written: " + describe(created.error()));
    return {};
}

/// Makes a token if none is configured, and lets the user's own commands find the server.
Result<void> prepareToken(const TokenPolicy& policy, const LimitedAccess& configured,
                          const BoundSocket& bound, const ServerListener& listener) {
    if (policy.noToken && !bound.isLoopback)
        return fail(ProblemCode::Usage,
                    "other hosts could reach " + bound.authority + ", so it needs a token",
                    "Leave out --no-token, or listen on loopback.");
    if (!policy.takesMadeToken())
        return {};
    if (configured.tokens.empty())
        TRY(own_server::makeToken().map_error([](Problem problem) {
            problem.help +=
                " Or set STILLGREEN_TOKEN to a long random secret, as from `openssl rand -hex 24`.";
            return problem;
        }));
    if (const Result<void> noted = own_server::announce(bound.authority, bound.socket.number()); !noted)
        listener.warn("warning: your commands will not find this server's token by themselves: " +
                      describe(noted.error()));
    return {};
}

/// Replaces the wildcard address, 0.0.0.0 or `::`, with loopback, since a browser cannot open it.
std::string urlForBrowser(const std::string& url) {
    const std::string host = http::hostIn(url);
    if (!isOneOf(host, "0.0.0.0 ::"))
        return url;
    return url.substr(0, url.find("//") + 2) + (host == "::" ? "[::1]" : "127.0.0.1") +
           url.substr(url.rfind(':'));
}

void catchUpEachMinute(const std::stop_token& stop, Router& router) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::minutes(1), [&] { return stop.stop_requested(); }))
        router.catchUpForPages();
}

} // namespace

Result<void> serve(Backend& backend, const ServerOptions& options, const ServerListener& listener) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGHUP);
    ::pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    std::signal(SIGPIPE, SIG_IGN);

    auto configuration = TRY(service::Configuration::load());
    Certificate certificate = TRY(certificateOf(options));
    BoundSocket bound = TRY(bindTo(options.listen));
    const TokenPolicy tokens{options.token, options.noToken, bound.isLoopback};
    TRY(prepareToken(tokens, configuration->access, bound, listener));
    const PingKey key = TRY(PingKey::loadOrMake());
    if (key.matches(options.token))
        return fail(ProblemCode::Usage, "the token is the ping key, which every job knows",
                    "Give STILLGREEN_TOKEN a secret of its own.");
    if (!bound.isLoopback && certificate.key.empty())
        listener.warn(
            "warning: without --cert and --key, the token and the ping key cross the network in the clear");
    if (::listen(bound.socket.number(), SOMAXCONN) != 0)
        return fail(systemProblem("listen", bound.authority));
    TRY(prepareLedger(backend.ledger(), listener));

    AccessPolicy access{tokens, !certificate.key.empty(), {}, !bound.isLoopback && options.hosts.empty()};
    std::ranges::transform(options.hosts, std::back_inserter(access.hosts), http::hostIn);
    const service::Log log = [&](service::Severity severity, const std::string& text) {
        listener.warn((severity == service::Severity::Warning ? "warning: " : "") + text);
    };
    // Check now whether the ledger has lost events. The service would notice only after the first requests.
    if (const auto lost = notify::Bookmark(backend.ledger()).recordAnyLoss(clockNow()).value_or(std::nullopt))
        log(service::Severity::Warning, notify::lossInWords(*lost));
    service::Service service(backend.ledger(), std::move(configuration), log, service::Service::Host::Server);
    Listening listening(backend.ledger());
    Router router(std::move(access), backend, service, listening, log);
    const std::string url = (certificate.key.empty() ? "http://" : "https://") + bound.authority;
    return catching([&] {
        Connections connections;
        Daemon daemon(std::move(bound.socket), router, connections, std::move(certificate));
        listener.listening(url, tokens.takesMadeToken() ? router.signInLink(urlForBrowser(url)) : "");
        const std::jthread catchingUp(catchUpEachMinute, std::ref(router));
        const timespec quarterSecond{0, 250'000'000};
        for (int signal = 0; signal != SIGTERM && signal != SIGINT;
             signal = ::sigtimedwait(&awaited, nullptr, &quarterSecond)) {
            if (signal == SIGHUP)
                service.reload();
            router.refresh();
            if (const std::string note = connections.dropIdle(); !note.empty())
                log(service::Severity::Warning, note);
        }
        // The outage begins before the last requests have been answered, since new ones are refused already.
        listening.end();
    });
}

} // namespace stillgreen::web
