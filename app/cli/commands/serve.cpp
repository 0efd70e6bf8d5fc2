#include "app/api/schemas.h"
#include "app/cli/command.h"
#include "app/http/server.h"
#include "app/lanes/ping_key.h"
#include "core/base/files.h"

#include <nlohmann/json.hpp>

namespace stillgreen::cli {
namespace {

Result<int> run(const Call& call) {
    if (call.has("--openapi"))
        return write(json::pretty(openApiDocument())).map([] { return exitFine; });
    Service service(
        {.ledger = call.ledger(), .reading = call.reading(), .allowsWrites = call.has("--allow-write")});
    const web::ServerOptions options{
        call.has("--listen") ? call.text("--listen") : std::string(defaultListenAddress), call.list("--host"),
        call.text("--cert"), call.text("--key"), environmentValue("STILLGREEN_TOKEN")};
    const auto announce = [&](const std::string& url) {
        std::ignore = write(call.format() == Format::Json ? json::compact({{"url", url}}) + '\n'
                                                          : "Listening on " + url + '\n');
    };
    TRY(web::serve(service, options, {announce, [](const std::string& text) { remark(text); }}));
    return exitFine;
}

} // namespace

Command serveCommand() {
    return {
        .name = "serve",
        .summary = "Take pings from other hosts, and serve REST and metrics.",
        .details = "Jobs report to /ping/KEY/LANE, where KEY is $STILLGREEN_PING_KEY or else is kept "
                   "in\n~/.config/stillgreen/ping.key. With $STILLGREEN_TOKEN set, /v1 and /metrics need it "
                   "as a bearer token.",
        .example = "stillgreen serve\nSTILLGREEN_TOKEN=$(cat token) stillgreen serve --listen 0.0.0.0:8377 "
                   "--cert cert.pem --key key.pem",
        .options = {{"--listen", "HOST:PORT",
                     "By default 127.0.0.1:8377. Any address but loopback needs a token."},
                    {"--allow-write", "", "Also serve the REST routes that write. Pings need no such leave."},
                    {"--host", "NAME", "A name that it answers to, as behind a proxy. May be repeated.",
                     Option::Count::Any},
                    {"--cert", "FILE", "Speak HTTPS, with this certificate chain in PEM."},
                    {"--key", "FILE", "Its private key."},
                    {"--openapi", "", "Only print openapi.json."}},
        .run = run,
        .usesClock = true};
}

} // namespace stillgreen::cli
