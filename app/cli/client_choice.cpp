#include "app/cli/client_choice.h"

#include "app/api/table.h"
#include "app/cli/terminal.h"
#include "app/config/ping_key.h"
#include "app/operation/server_client.h"
#include "core/net/url.h"

namespace stillgreen::cli {
namespace {

/// Whether `--server` only says how ping URLs begin, because they can be made on this machine.
bool makesPingUrlsHere(const Request& request, const Ledger& ledger) {
    const auto showsPingUrls = request.operation->reach.showsPingUrls;
    if (showsPingUrls == nullptr || !showsPingUrls(request.arguments))
        return false;
    if (request.options.db || http::originOf(request.options.server).empty())
        return true;
    const bool hasKey = !PingKey::fromEnvironment().empty() || !stampOf(PingKey::path()).empty();
    return hasKey && ledger.requireReadable();
}

} // namespace

Result<std::unique_ptr<Client>> clientFor(const Request& request) {
    const Options& options = request.options;
    const Place place = request.operation->reach.place;
    const Ledger ledger(options.db.value_or(""));
    const std::string url = namedServer(options);
    if (url.empty() || place == Place::Anywhere ||
        (!options.server.empty() && makesPingUrlsHere(request, ledger)))
        return std::make_unique<LocalClient>(commandLineCaller(), ledger);
    if (options.db)
        return fail(ProblemCode::Usage, "--db and --server do not go together");
    if (place == Place::Host)
        return fail(onlyOnHost(*request.operation));
    return std::make_unique<ServerClient>(ServerConnection::Settings{url, options.caFile, options.isInsecure},
                                          commandLineCaller(), operations());
}

} // namespace stillgreen::cli
