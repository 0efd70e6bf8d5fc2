#include "ui/sign_in.h"

#include "app/api/table.h"
#include "app/config/saved_logins.h"
#include "core/base/folders.h"
#include "core/base/text.h"

namespace stillgreen::ui {

bool namesServer(const Origin& origin) {
    if (origin.kind != Origin::Kind::Ledger)
        return false;
    const std::string name = asciiLower(origin.names.front());
    return name.starts_with("http://") || name.starts_with("https://");
}

Result<Origin> originOfServer(std::string url) {
    Origin origin{Origin::Kind::Ledger, {std::move(url)}};
    if (!namesServer(origin))
        return fail(ProblemCode::Usage, "a server is named by an HTTP or HTTPS URL",
                    "Write it like https://green.example.com.");
    return origin;
}

Result<SignedIn> signIn(const ServerConnection::Settings& settings) {
    const auto client = std::make_shared<const ServerClient>(settings, Caller{userName()}, operations());
    Caller caller = TRY(client->whoAmI());
    if (!settings.token.empty())
        TRY(saveLogin(settings.url, settings.token));
    return SignedIn{client, std::move(caller)};
}

} // namespace stillgreen::ui
