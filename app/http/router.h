#pragma once

#include "app/api/backend.h"
#include "app/http/authenticator.h"
#include "app/http/healthchecks/api.h"
#include "app/http/pings.h"
#include "app/http/shared_uuids.h"
#include "app/service/service.h"
#include "core/ledger/listening.h"

namespace stillgreen::web {

/// The options of `serve` that decide which requests are accepted.
struct AccessPolicy {
    TokenPolicy tokens;
    bool isTls = false;
    std::vector<std::string> hosts; ///< The accepted Host names, besides loopback's.
    bool answersToAnyHost = false;
};

/// Decides who may ask what, and hands each request to the part that answers it. Any thread may use it.
class Router {
public:
    Router(AccessPolicy access, Backend& backend, const service::Service& service, Listening& listening,
           service::Log log)
        : access_(std::move(access)), backend_(backend), service_(service), listening_(listening),
          files_(std::move(log)), keyring_(files_), pings_(backend.ledger(), keyring_, listening),
          checks_(backend, keyring_), sharedUuids_(backend.ledger()) {}

    /// Rereads the files of the keys and tokens. Call it from one thread, a few times a second, since the
    /// grace period for a missing file runs from when the file was last seen.
    void refresh();
    /// Brings the live view that the pages read up to date, if anybody has opened a page. Otherwise the first
    /// page after a quiet night would have to read every lane again. It may take seconds.
    void catchUpForPages();
    /// The link that signs a browser in at `server`.
    [[nodiscard]] std::string signInLink(std::string_view server);
    /// Decides from a request's headers whether to read its body. Behind a trusted proxy, it sets `head.peer`
    /// to the forwarded address.
    [[nodiscard]] Admission admit(Request& head);
    /// The keywords to search a long ping's body for, before the body is truncated.
    [[nodiscard]] std::optional<std::vector<std::string>> keywordsFor(const Request& head) {
        return pings_.keywordsFor(head);
    }
    /// Handles a request that was admitted.
    [[nodiscard]] Reply answer(const Request& request);

private:
    Authenticator authenticator();
    bool acceptsHost(const Request& head) const;
    std::string siteOf(const Request& request) const;
    Reply answerBrowser(const Request& request, const Authenticator& authenticator);
    Reply metricsFor(const Identity& identity);

    AccessPolicy access_;
    Backend& backend_;
    const service::Service& service_;
    const Listening& listening_;
    SecretFiles files_;
    Keyring keyring_;
    Pings pings_;
    healthchecks::Api checks_;
    SharedUuids sharedUuids_;
    std::atomic<bool> hasShownPage_ = false;
};

} // namespace stillgreen::web
