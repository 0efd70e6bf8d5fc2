#include "core/probes/definitions.h"

#include "core/base/files.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/json/tree.h"
#include "core/net/http_client.h"
#include "core/probes/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen::probes {
namespace {

namespace fs = std::filesystem;

void require(bool holds, std::string_view message, std::string help = "See `stillgreen observe --help`.") {
    if (!holds)
        giveUp(std::string(message), std::move(help), ProblemCode::Usage);
}

/// The strategy that the options of a definition ask for, whichever one it names.
Strategy impliedStrategy(const ProbeDefinition& definition) {
    if (!definition.by.empty() || definition.until < never)
        return Strategy::Attestation;
    if (!definition.version.empty())
        return Strategy::Version;
    return definition.select.empty() ? Strategy::Exact : Strategy::Fingerprint;
}

/// Whether a definition has the options that its strategy takes.
bool hasOptionsOfStrategy(const ProbeDefinition& definition) {
    switch (definition.strategy) {
    case Strategy::Ttl: return definition.maxAge.has_value();
    case Strategy::Unverifiable: return impliedStrategy(definition) == Strategy::Exact;
    case Strategy::Attestation: return !definition.by.empty() && definition.until < never;
    default: return definition.strategy == impliedStrategy(definition);
    }
}

void completeStrategy(ProbeDefinition& definition, Instant now) {
    const Strategy implied = impliedStrategy(definition);
    const bool attests = implied == Strategy::Attestation;
    require(int{attests} + int{!definition.version.empty()} + int{!definition.select.empty()} <= 1,
            "--select, --version and --by are three strategies, and do not go together");
    if (definition.strategy == Strategy::Exact && definition.maxAge)
        definition.strategy = Strategy::Ttl;
    // --max-age goes with any strategy, so the other options still decide which it is.
    const bool isTtl = definition.strategy == Strategy::Ttl && definition.maxAge;
    if (implied != Strategy::Exact && (definition.strategy == Strategy::Exact || isTtl))
        definition.strategy = implied;
    constexpr auto needs = nameList("", "--select", "--version", "--max-age", "--by and --until",
                                    "none of --select, --version and --by");
    require(hasOptionsOfStrategy(definition),
            fmt::format("the strategy {} takes {}", nameOf(definition.strategy),
                        needs.at(static_cast<std::size_t>(definition.strategy))));
    require(definition.until > now, "--until has passed already");
    for (const std::string& pointer : definition.select)
        require(json::isPointer(pointer),
                "expected a JSON pointer such as /price, found " + inQuotes(pointer));
    const bool isHeader = definition.probe == "http" && !definition.version.starts_with('/');
    require(definition.version.empty() || json::isPointer(definition.version) || isHeader,
            "--version is a JSON pointer such as /revision, or over HTTP a header such as ETag");
    if (definition.restricted && attests)
        refuseCaller("by attestation, which would vouch in somebody's name");
}

/// Makes `path` absolute. Symbolic links stay unresolved, so that retargeting one counts as a change, unless
/// the path has a `..`.
std::string absolute(const std::string& path) {
    std::error_code error;
    fs::path whole = fs::absolute(path, error);
    whole = std::ranges::count(whole, "..") > 0 ? fs::path(realPath(whole)) : whole.lexically_normal();
    return whole.has_filename() || !whole.has_relative_path() ? whole : whole.parent_path();
}

void completePaths(ProbeDefinition& definition, SettingsLoader loadSettings) {
    definition.target = absolute(definition.target);
    if (definition.restricted)
        callerRootOf(realPath(definition.target), definition, loadSettings());
    if (definition.probe == "git") {
        require(definition.root.empty(), "--root is for files; the root of a Git path is its working tree");
        definition.root = workingTreeOf(definition.target);
    } else if (!definition.root.empty()) {
        definition.root = absolute(definition.root);
    } else if (const std::string here = absolute("."); isWithin(definition.target, here)) {
        definition.root = here;
    } else if (std::error_code error; fs::is_directory(definition.target, error)) {
        definition.root = definition.target;
    } else {
        definition.root = fs::path(definition.target).parent_path();
    }
}

void completeCall(ProbeDefinition& definition) {
    require(int{!definition.resource.empty()} + int{!definition.tool.empty()} +
                    int{!definition.named.empty()} ==
                1,
            "observing over MCP takes one of --resource, --tool and --named");
    if (definition.arguments.empty())
        return;
    json::Document arguments("--arguments");
    orRefuse(arguments.parse(definition.arguments));
    require(!definition.tool.empty() && arguments.root().is(json::Kind::Object),
            "--arguments is a JSON object for a --tool");
    definition.arguments = json::canonical(arguments.root());
}

void completeSource(ProbeDefinition& definition, SettingsLoader loadSettings) {
    const std::string& probe = definition.probe;
    const bool isPath = isOneOf(probe, "file git");
    require(isPath || (definition.root.empty() && definition.ignore.empty()),
            "--root and --ignore are for files and Git");
    require(!definition.absent ||
                (probe == "file" && definition.select.empty() && definition.version.empty()),
            "--absent is for a file, and leaves nothing to select");
    require(definition.ref.empty() ||
                (probe == "git" && definition.ignore.empty() && !definition.ref.starts_with('-')),
            "--ref names a branch or a tag of Git's, and does not go with --ignore");
    require(probe == "postgres" ||
                (definition.query.empty() && definition.parameters.empty() && !definition.ordered),
            "--query, --param and --ordered are for PostgreSQL");
    require(probe == "mcp" || (definition.resource + definition.tool + definition.arguments).empty(),
            "--resource, --tool and --arguments are for MCP");
    require(isOneOf(probe, "postgres mcp") || definition.named.empty(), "--named is for PostgreSQL and MCP");
    if (isPath)
        completePaths(definition, loadSettings);
    else if (probe == "postgres")
        require(definition.query.empty() != definition.named.empty(),
                "observing PostgreSQL takes either --query or --named");
    else if (probe == "mcp")
        completeCall(definition);
    else if (probe == "http" && contains(definition.target, "://"))
        require(!http::originOf(definition.target).empty(), "this is not an HTTP or HTTPS URL");
}

void requireStorable(const ProbeDefinition& definition) {
    const bool isName = isOneOf(definition.probe, "postgres mcp");
    require(!isName || (!contains(definition.target, "://") && !contains(definition.target, "=")),
            "expected a name from config.yaml, found a connection",
            "Name it there under `probes`, so that the ledger keeps only the name.");
    for (const std::string& url : {definition.target, definition.resource})
        require(!contains(url, "://") || !carriesSecret(url),
                "this URL seems to carry a secret, which the ledger must not keep",
                "Name it under `probes` in config.yaml, as a URL or a call, or put the secret in a header "
                "for its origin there.");
    require(redacted(definition.arguments) == definition.arguments,
            "these arguments seem to carry a secret, which the ledger must not keep",
            "Name the call under `probes` in config.yaml.");
    require(!definition.target.empty() && !contains(definition.target, std::string_view("\0", 1)) &&
                isUtf8(definition.target + definition.root + definition.query),
            "the target is empty, or is not text in UTF-8");
    require(definition.timeout > Duration::zero(), "--timeout has to be more than 0");
}

} // namespace

Result<ProbeDefinition> completed(ProbeDefinition definition, Instant now, SettingsLoader loadSettings) {
    return catching([&] {
        requireStorable(definition);
        completeStrategy(definition, now);
        completeSource(definition, loadSettings);
        return definition;
    });
}

std::optional<ProbeDefinition> definitionOnTheSpot(std::string_view reference) {
    const std::size_t colon = reference.find(':');
    if (colon == std::string_view::npos)
        return std::nullopt;
    const std::string kind = asciiLower(reference.substr(0, colon));
    if (isOneOf(kind, "file git"))
        return ProbeDefinition{kind, std::string(reference.substr(colon + 1))};
    if (kind == "absent")
        return ProbeDefinition{
            .probe = "file", .target = std::string(reference.substr(colon + 1)), .absent = true};
    if (isOneOf(kind, "http https"))
        return ProbeDefinition{"http", std::string(reference)};
    return std::nullopt;
}

std::string titleOf(const ProbeDefinition& definition) {
    const std::string asked =
        definition.named + definition.query + definition.resource + definition.tool + definition.ref;
    if (definition.absent)
        return "the absence of " + definition.target;
    const bool isUrl = definition.probe == "http" && contains(definition.target, "://");
    std::string title = isUrl ? definition.target : definition.probe + ' ' + definition.target;
    if (!asked.empty())
        title += ": " + shortened(asked, 120);
    if (!definition.parameters.empty())
        title += fmt::format(" ({})", fmt::join(definition.parameters, ", "));
    return title;
}

} // namespace stillgreen::probes
