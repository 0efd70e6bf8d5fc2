#pragma once

#include "app/api/backend.h"
#include "app/http/exchange.h"
#include "app/http/identity.h"
#include "app/service/configuration.h"

namespace stillgreen::web {

/// Whether the path is that of a page, a badge or one of the pages' forms.
[[nodiscard]] bool isForPeople(const Request& request);

/// Who asks for a page, and all that the page may read.
struct PageContext {
    Authentication
        asker; ///< A request that is denied may still see public pages, and follow a message's link.
    bool hasCookie = false; ///< The browser signed in with a token, and so can sign out.
    Caller caller;          ///< Who makes a change, if `asker` is set.
    const Ledger& ledger;   ///< It has only the lanes that the caller may see.
    Follower& follower;     ///< The live view of the lanes, for the pages about many lanes.
    const service::Configuration& configuration;
};

/// Answers a request for a page or a badge, or a form that changes a lane. Only a POST changes anything.
[[nodiscard]] Reply answerPerson(const Request& request, const PageContext& context);

/// Turns an error in JSON into a page with a way back, if a person asked. Any other reply is left as it is.
[[nodiscard]] Reply asPageForPeople(const Request& request, Reply reply);

} // namespace stillgreen::web
