#include "app/service/access.h"

#include "app/config/config_entry.h"

#include <set>

namespace stillgreen::service {

LimitedAccess LimitedAccess::read(const json::Value& root) {
    constexpr std::size_t leastBytes = 16;
    std::set<std::string> taken;
    const auto secretOf = [&](const json::Value& entry, std::string_view key) {
        LimitedSecret read{readSecret(entry.at(key)),
                           entry.maybe("until", &json::Value::instant).value_or(never),
                           entry.maybe("lanes", readTexts).value_or(std::vector<std::string>()),
                           entry.maybe("tags", readTexts).value_or(std::vector<std::string>())};
        if (read.secret.size() < leastBytes)
            entry.refuse("this secret has under 16 characters, and could be guessed",
                         "Make one with `openssl rand -hex 24`.");
        if (!taken.insert(read.secret).second)
            entry.refuse("another key or token has the same secret", "Give each its own.");
        return read;
    };
    LimitedAccess access;
    if (const auto entries = root.find("keys"); entries && !entries->is(json::Kind::Null))
        entries->forEachMember([&](std::string_view, const json::Value& entry) {
            entry.allowKeys({"key", "lanes", "tags", "until"});
            const LimitedSecret& key = access.keys.emplace_back(secretOf(entry, "key"));
            if (key.secret.find_first_of("/?#% ") != std::string::npos)
                entry.refuse("this key is part of a URL, so it cannot have a space or any of / ? # %",
                             "Make one with `openssl rand -hex 24`.");
            if (key.lanes.empty() && key.tags.empty())
                entry.refuse("this key names no lanes and no tags",
                             "Give `lanes`, which may be '*', or `tags`.");
        });
    if (const auto entries = root.find("tokens"); entries && !entries->is(json::Kind::Null))
        entries->forEachMember([&](std::string_view, const json::Value& entry) {
            entry.allowKeys({"token", "until"});
            access.tokens.push_back(secretOf(entry, "token"));
        });
    return access;
}

} // namespace stillgreen::service
