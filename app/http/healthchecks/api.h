#pragma once

#include "app/api/backend.h"
#include "app/http/authenticator.h"
#include "app/http/current_lanes.h"
#include "app/http/uuid_index.h"

/// Healthchecks' management API, in versions 1 to 3. A check is a lane, and a key is a token. The API only
/// translates: each change is an operation that the Backend runs for the caller, and each answer comes from
/// the caller's view. fields.h reads what a request gives, and answers.h writes what it gets back.
namespace stillgreen::web::healthchecks {

/// Any thread may use it.
class Api {
public:
    /// The most that a request's body may have. It is read before the caller is known, as it may hold the
    /// key.
    static constexpr std::size_t bodyBytes = 65'536;

    Api(Backend& backend, const Keyring& keyring)
        : backend_(backend), current_(backend.ledger()), uuids_(backend.ledger(), keyring) {}

    /// Whether the path begins with /api/v1, /api/v2 or /api/v3.
    [[nodiscard]] static bool isFor(const Request& head);
    /// `site` is the server's URL, with which the URLs in the answer begin.
    [[nodiscard]] Reply answer(const Request& request, const Authenticator& authenticator, std::string site);

private:
    class Call;

    Backend& backend_;
    CurrentLanes current_;
    UuidIndex uuids_;
    /// Held from a change's first read to its last write, so that two requests cannot create one check twice.
    std::mutex changing_;
};

} // namespace stillgreen::web::healthchecks
