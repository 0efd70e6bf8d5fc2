#include "app/config/config_file.h"
#include "app/config/token_entries.h"
#include "app/operation/client_operations.h"
#include "app/team/operations.h"
#include "core/json/array.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Json tokenEntryJson(const TokenEntry& entry) {
    return {{"name", entry.name},
            {"role", nameOf(entry.rights.role)},
            {"lanes", entry.rights.lanes},
            {"tags", entry.rights.tags},
            {"until", toJson(unlessNever(entry.until))}};
}

Result<std::string> makeToken(const TokenEntry& entry, const Context& context) {
    if (entry.until <= context.now())
        return fail({.message = "that time has passed", .where = {.path = "--until"}});
    return addToken(entry);
}

/// Only the token goes to standard output, so that a script can keep it.
Reply showNewToken(const std::string& token, const TokenEntry& entry, const Options& /*options*/) {
    const auto asJson = [&] {
        Json result = tokenEntryJson(entry);
        result["token"] = token;
        return result;
    };
    return {{[&] { return Page().line(token); }, asJson},
            exitFine,
            {fmt::format("added {} to {}, with the role {} for {}. Only its hash is kept, so this is the one "
                         "time that it is shown.",
                         entry.name, configurationFile(), nameOf(entry.rights.role),
                         scopeInWords({entry.rights.lanes, entry.rights.tags}))}};
}

Operation tokenAddOperation() {
    const Accessor rights(&TokenEntry::rights);
    return {
        .name = "token add",
        .summary = "Make a token for a person or a program, and print it once.",
        .details = "Run it as the user that the server runs as. A running server takes it at once.",
        .example =
            "stillgreen token add ana --role operator\nstillgreen token add data-ci --role editor --tag etl",
        .parameters = {{&TokenEntry::name,
                        "NAME",
                        "",
                        "The name that is stored with its changes.",
                        {},
                        Presence::Required},
                       {rights.part(&Rights::role), "--role", "ROLE",
                        "viewer (the default), operator, editor or admin."},
                       {rights.part(&Rights::lanes), "--lane", "ID|GLOB",
                        "Limit it to the lanes that match. May be repeated."},
                       {rights.part(&Rights::tags), "--tag", "TAG",
                        "Limit it to the lanes with this tag. May be repeated."},
                       {&TokenEntry::until, "--until", "TIME", "When it expires. By default, never."}},
        .run = answeredBy(makeToken, showNewToken),
        .usesClock = true};
}

Result<std::vector<TokenEntry>> findTokens(const NoArguments& /*request*/, const Context& /*context*/) {
    return listTokens();
}

Page tokensPage(const std::vector<TokenEntry>& entries, const Times& times) {
    if (entries.empty())
        return Page().line("There are no tokens in " + configurationFile() +
                           ". `stillgreen token add` makes one.");
    Page::Table table{{"Name", "Role", "For", "Expires"}};
    for (const auto& [name, rights, until] : entries) {
        Line expiry(until < never ? times.full(until) : "never");
        if (until <= times.asOf)
            expiry.add(" (expired)", Tone::Warning);
        table.rows.push_back({name, nameOf(rights.role), scopeInWords({rights.lanes, rights.tags}), expiry});
    }
    return Page().table(std::move(table));
}

Reply showTokens(const std::vector<TokenEntry>& entries, const NoArguments& /*request*/,
                 const Options& options) {
    return {{[&] {
                 return tokensPage(entries, {options.now(), options.zone()});
             },
             [&]() -> Json {
                 return {{"tokens", json::arrayOf(entries, tokenEntryJson)}};
             }}};
}

Operation tokenListOperation() {
    return {.name = "token list",
            .summary = "List the tokens of config.yaml, without their secrets.",
            .example = "stillgreen token list",
            .run = answeredBy(findTokens, showTokens),
            .usesClock = true};
}

struct RevokeToken {
    std::string name;
};

Result<RevokeToken> removeToken(const RevokeToken& request, const Context& /*context*/) {
    TRY(revokeToken(request.name));
    return request;
}

Report report(const RevokeToken& revoked) {
    return {[&] {
                return Page().line(
                    fmt::format("Removed the token {} from {}.", revoked.name, configurationFile()));
            },
            [&]() -> Json {
                return {{"revoked", revoked.name}};
            }};
}

Operation tokenRevokeOperation() {
    return {
        .name = "token revoke",
        .summary = "Remove a token from config.yaml.",
        .details = "A running server refuses it within a few seconds. Each server has its own config.yaml.",
        .example = "stillgreen token revoke ana",
        .parameters = {{&RevokeToken::name, "NAME", "", "As `token list` shows it.", {}, Presence::Required}},
        .run = answeredBy(removeToken),
        .usesClock = true};
}

} // namespace

Operations tokenOperations() {
    return {tokenAddOperation(), tokenListOperation(), tokenRevokeOperation()};
}

} // namespace stillgreen
