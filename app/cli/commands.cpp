#include "app/cli/commands.h"

#include "app/api/schemas.h"
#include "app/api/table.h"
#include "app/bridge/bridge.h"
#include "app/cli/launcher.h"
#include "app/cli/reference.h"
#include "app/cli/stories.h"
#include "app/config/ping_key.h"
#include "app/dashboards/review_report.h"
#include "app/http/server.h"
#include "app/lanes/operations.h"
#include "app/mcp/transport.h"
#include "app/operation/client_operations.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "snapshots/samples.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

struct Demo {
    std::string sample{defaultSample};
};

Result<int> runDemo(const Demo& request, const Context& context, Terminal& terminal) {
    if (isStory(request.sample))
        return tellStory(request.sample, terminal);
    const bool isReview = request.sample == "dashboards";
    const Workspace workspace = TRY(Workspace::ofSample(isReview ? "fleet" : request.sample));
    StatusQuery query = statusQueryOf(context);
    // A sample is a story set at its own instant, so its age by today's clock is beside the point.
    query.now = workspace.instant(query.asOf, query.now);
    if (isReview) {
        const DashboardReview review = TRY(reviewDashboards(workspace, query, {}));
        TRY(terminal.show({report(review, {})}));
        return exitFine;
    }
    const Status status = TRY(statusOf(workspace, query));
    TRY(terminal.show({report(status)}));
    // A week of lanes is easier to take in from the console's timeline than from a table.
    if (request.sample == "fleet" && hasDisplay() && context.options.format == Format::Text)
        terminal.note(describe(becomeConsole(context.options, {"--sample", request.sample})));
    return exitFine;
}

Operation demoOperation() {
    return {
        .name = "demo",
        .summary = "Judge a built-in sample: a green dashboard that its evidence has left behind.",
        .details = "The sample `fleet` also opens in the console, if there is a display. `guard` "
                   "and\n`decisions` are stories, told by running real commands in a temporary folder.",
        .example = "stillgreen demo\nstillgreen demo fleet\nstillgreen demo guard",
        .parameters = {{&Demo::sample, "SAMPLE", "",
                        "stale-dashboard (the default), fleet, dashboards, guard, decisions, all-healthy, "
                        "expired-receipt, overtaken-dashboard "
                        "or self-contradicting."}},
        .run = takenOverBy(runDemo),
        .reach = {Place::Anywhere}};
}

struct OpenConsole {
    std::vector<std::string> files;
};

Result<int> runOpen(const OpenConsole& request, const Context& context, Terminal& /*terminal*/) {
    std::vector<std::string> arguments = request.files;
    arguments.insert(arguments.begin(), "--");
    return fail(becomeConsole(context.options, std::move(arguments)));
}

Operation openOperation() {
    return {.name = "open",
            .summary = "Open the console.",
            .example = "stillgreen open snapshot.json\nstillgreen open https://green.example.com",
            .parameters = withReadingFlags({{&OpenConsole::files, "FILE", "",
                                             "Files, a folder of Markdown, a ledger, or a server's URL. By "
                                             "default your ledger, if you have one."}}),
            .run = takenOverBy(runOpen),
            .reach = {Place::Caller}};
}

struct ServeMcp {
    std::string path;
    std::string scope;
    bool onlyPrintsTools = false;
    GrantFlags grants;
};

Result<int> runMcp(const ServeMcp& request, const Context& context, Terminal& terminal) {
    if (request.path == "-")
        return fail(ProblemCode::Usage, "standard input carries the protocol, so --in cannot be `-`");
    Backend::Settings settings =
        TRY(request.grants.settingsFor(TRY(context.ledgerIn(request.scope)), context.reading()));
    if (!request.path.empty())
        settings.files = Origin::ofPaths({request.path});
    settings.asOf = context.options.fixedInstant();
    settings.server = context.server;
    if (context.server != nullptr)
        settings.serversCaller = TRY(
            readReply(TRY(context.server->run(Request::of(WhoAmI(), {.format = Format::Json}))), readCaller));
    Backend backend(std::move(settings));
    if (request.onlyPrintsTools)
        return terminal.show({documentOf(json::pretty(openAiFunctions(backend)))});
    // A mistyped path should stop the server, and not merely fail each call.
    TRY(backend.followerFor(Endpoint::Access::Records));
    mcp::Server server(backend);
    TRY(mcp::serve(server, STDIN_FILENO, STDOUT_FILENO));
    return exitFine;
}

Operation mcpOperation() {
    return {
        .name = "mcp",
        .summary = "Serve an AI agent over the Model Context Protocol, on stdio.",
        .details = "No tool runs a command or grants an approval. With --server, a tool also needs the "
                   "token's role.",
        .example = "stillgreen mcp --in handbook/\nstillgreen mcp --allow decisions,observations --root .",
        .parameters =
            withGrantFlags(&ServeMcp::grants, {recordSource(&ServeMcp::path),
                                               pageValidity(),
                                               scopeOption(&ServeMcp::scope),
                                               {&ServeMcp::onlyPrintsTools, "--openai", "",
                                                "Only print the tools, as OpenAI function definitions."}}),
        .run = takenOverBy(runMcp),
        .reach = {Place::Caller}};
}

struct ServeBridge {
    std::string scope;
};

Result<int> runBridge(const ServeBridge& request, const Context& context, Terminal& /*terminal*/) {
    Context served = context;
    if (const std::string& location = context.ledger.location();
        context.server == nullptr && !isServerLocation(location)) {
        const bool isInMemory = location == ":memory:";
        // A ledger in memory has no identity for a search index to be cached under.
        if (isInMemory)
            ::setenv("STILLGREEN_CACHE_MIB", "0", 1);
        // The working folder follows the caller's, and the ledger must not move with it.
        const Ledger ledger = isInMemory ? Ledger::inMemory() : Ledger(realPath(location));
        served.ledger = ledger.actingAs(context.caller.name);
    }
    served.ledger = TRY(served.ledger.inScope(request.scope));
    std::signal(SIGPIPE, SIG_IGN);
    TRY(bridge::serve(served, STDIN_FILENO, STDOUT_FILENO));
    return exitFine;
}

Operation bridgeOperation() {
    return {.name = "bridge",
            .summary = "Serve the Python package, which starts this by itself.",
            .details = "Its protocol is private to the two, and may change.",
            .example = "stillgreen bridge < /dev/null",
            .parameters = {scopeOption(&ServeBridge::scope)},
            .run = takenOverBy(runBridge),
            .reach = {Place::Caller},
            .usesClock = true};
}

struct ServeHttp {
    web::ServerOptions server{std::string(defaultListenAddress)};
    bool onlyPrintsOpenApi = false;
    GrantFlags grants;
};

Result<int> runServe(const ServeHttp& request, const Context& context, Terminal& terminal) {
    if (request.onlyPrintsOpenApi)
        return terminal.show({documentOf(json::pretty(openApiDocument()))});
    Backend backend(TRY(request.grants.settingsFor(context.ledger, context.reading())));
    web::ServerOptions options = request.server;
    options.token = environmentValue("STILLGREEN_TOKEN");
    const auto announce = [&](const std::string& url, const std::string& signInLink) {
        std::ignore =
            terminal.write(context.options.format == Format::Json ? json::compact({{"url", url}}) + '\n'
                                                                  : "Listening on " + url + '\n');
        // Anywhere but on a terminal, the link would end up in a log.
        if (context.options.isOnTerminal && !signInLink.empty())
            std::ignore = terminal.write("To sign a browser in, open " + signInLink + '\n');
    };
    TRY(web::serve(backend, options, {announce, [&](const std::string& text) { terminal.note(text); }}));
    return exitFine;
}

Operation serveOperation() {
    const Accessor server(&ServeHttp::server);
    return {
        .name = "serve",
        .summary = "Take pings, send notifications, and serve a page, REST and metrics.",
        .details = "Jobs report to /ping/KEY/LANE, where KEY is $STILLGREEN_PING_KEY or else is kept "
                   "in\n~/.config/stillgreen/ping.key. Readers need a token: $STILLGREEN_TOKEN, or one "
                   "from config.yaml.\n"
                   "With neither, one is made in ~/.config/stillgreen/server.token.",
        .example = "stillgreen serve\nSTILLGREEN_TOKEN=$(cat token) stillgreen serve --listen 0.0.0.0:8377 "
                   "--cert cert.pem --key key.pem",
        .parameters =
            withGrantFlags(&ServeHttp::grants,
                           {{server.part(&web::ServerOptions::listen), "--listen", "HOST:PORT",
                             "By default 127.0.0.1:8377."},
                            {server.part(&web::ServerOptions::noToken), "--no-token", "",
                             "Make no token, so that every user of this machine can ask. Only on loopback."},
                            {server.part(&web::ServerOptions::hosts), "--host", "NAME",
                             "A name that it answers to, as behind a proxy. May be repeated."},
                            {server.part(&web::ServerOptions::certificateFile), "--cert", "FILE",
                             "Speak HTTPS, with this certificate chain in PEM."},
                            {server.part(&web::ServerOptions::keyFile), "--key", "FILE", "Its private key."},
                            {&ServeHttp::onlyPrintsOpenApi, "--openapi", "", "Only print openapi.json."}}),
        .run = takenOverBy(runServe),
        .reach = {Place::Anywhere},
        .keepsAuthors = true,
        .usesClock = true};
}

struct Generate {
    Reference reference = Reference::Bash;
};

Result<std::string> generateText(const Generate& request, const Context& /*context*/) {
    return generate(request.reference);
}

Operation generateOperation() {
    return {.name = "generate",
            .summary = "Write shell completion, the man page or the command reference.",
            .example = "source <(stillgreen generate bash)",
            .parameters =
                {{&Generate::reference, "WHAT", "", "bash, zsh, man or markdown.", {}, Presence::Required}},
            .run = answeredBy(generateText, [](const std::string& text) { return Reply{documentOf(text)}; }),
            .reach = {Place::Anywhere}};
}

Argument jsonSwitch() {
    Argument format(&Options::format);
    format.type = Argument::Type::Flag;
    format.set = [](Request& request, const Argument::Scalar& /*isOn*/) -> Result<void> {
        request.options.format = Format::Json;
        return {};
    };
    return format;
}

} // namespace

std::span<const Operation> commands() {
    static const Operations table = [] {
        Operations all{demoOperation(), openOperation()};
        std::ranges::copy_if(operations(), std::back_inserter(all),
                             [](const Operation& each) { return !each.name.empty(); });
        all.insert(all.end(), {mcpOperation(), bridgeOperation(), serveOperation(), generateOperation()});
        for (Operation& command : all)
            std::erase_if(command.parameters, [](const Parameter& each) { return each.name.empty(); });
        return all;
    }();
    return table;
}

std::span<const Parameter> globalOptions() {
    // They are read in this order: --as-of needs the zone, and --json overrules --format.
    static const Parameters options{
        {&Options::db, "--db", "FILE|URL",
         "The ledger: a file, or postgresql://…. By default $STILLGREEN_DB, else "
         "~/.local/share/stillgreen/ledger.db."},
        {&Options::server, "--server", "URL",
         "Ask this `stillgreen serve`, in place of a ledger. By default $STILLGREEN_SERVER."},
        {.argument = &Options::caFile,
         .name = "--ca-file",
         .value = "FILE",
         .help = "A CA bundle (PEM) for verifying the server. By default $STILLGREEN_CA_FILE.",
         .variable = "STILLGREEN_CA_FILE"},
        {&Options::isInsecure, "--insecure", "", "Send the token to the server even without TLS."},
        zoneOption(),
        {&Options::asOf, "--as-of", "TIME",
         "The instant to judge, or `now`. By default the file's own, else the clock."},
        encodingOption(),
        {&Options::format, "--format", "FORMAT",
         "text (the default), markdown or json; csv for status, history, incidents, runs, stats and "
         "activity; "
         "dot for stale; dot or mermaid for lane graph."},
        {jsonSwitch(), "--json", "", "Write one JSON document, also on failure."}};
    return options;
}

} // namespace stillgreen::cli
