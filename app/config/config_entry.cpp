#include "app/config/config_entry.h"

#include "app/config/config_file.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {

std::string withoutSecrets(std::string text, std::span<const std::string> secrets) {
    for (const std::string& secret : secrets)
        text = fmt::to_string(fmt::join(split(text, secret), redactedMark));
    return redacted(text);
}

std::vector<std::string> readTexts(const json::Value& value) {
    return value.is(json::Kind::Array) ? value.list(&json::Value::string) : std::vector{value.string()};
}

std::string readSecret(const json::Value& value) {
    std::string secret;
    if (value.is(json::Kind::String)) {
        secret = value.textOrEmpty();
    } else if (value.has("env") != value.has("file")) {
        value.allowKeys({"env", "file"});
        if (value.has("env"))
            secret = trimmed(environmentValue(value.at("env").string().c_str()));
        else
            secret = trimmed(value.orRefuse(readInput(withHome(value.at("file").string()))).text);
        if (secret.empty() && value.has("env"))
            value.refuse(fmt::format("the variable {} is not set", inQuotes(value.textAt("env"))),
                         "Set it for this program, or give {file: PATH}.");
    }
    if (secret.empty() || std::ranges::any_of(secret, [](char each) { return isAscii(each) && each < ' '; }))
        value.refuse("expected one line of text, {env: NAME} or {file: PATH}");
    return secret;
}

ConfigEntry::ConfigEntry(const json::Value& entry, std::string_view kindsKeys, std::string_view commonKeys,
                         Secrets reading)
    : entry_(entry), reading_(reading) {
    std::vector<std::string_view> keys = words(kindsKeys);
    std::ranges::copy(words(commonKeys), std::back_inserter(keys));
    entry_.allowKeys(keys);
}

std::string ConfigEntry::secretIn(const json::Value& value) {
    if (reading_ == Secrets::OnlyChecked && value.has("env") != value.has("file")) {
        value.allowKeys({"env", "file"});
        return "https://not-read.invalid";
    }
    return secrets.emplace_back(readSecret(value));
}

std::string ConfigEntry::url(std::string_view otherwise) {
    if (!entry_.has("url") && !otherwise.empty())
        return std::string(otherwise);
    std::string address = secret("url");
    if (http::originOf(address).empty())
        entry_.at("url").refuse("this is not an HTTP or HTTPS URL");
    // A server's response may quote just the URL's path or one part of it, so each long part is a secret too.
    constexpr std::size_t shortestToken = 8;
    const std::string path = http::pathOf(address);
    for (const std::string_view part : split(path, "/"))
        if (part.size() >= shortestToken)
            secrets.emplace_back(part);
    return address;
}

std::vector<std::string> ConfigEntry::authorization() {
    if (entry_.has("token"))
        return {"Authorization: Bearer " + secret("token")};
    if (!entry_.has("user") && !entry_.has("password"))
        return {};
    const std::string pair = entry_.at("user").string() + ':' + secret("password");
    return {"Authorization: Basic " + secrets.emplace_back(toBase64(pair))};
}

bool isCredential(std::string_view key) {
    return isOneOf(key, "token password key secret");
}

} // namespace stillgreen
