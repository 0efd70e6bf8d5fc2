#pragma once

#include "app/http/identity.h"
#include "app/lanes/lane_details.h"
#include "app/present/incident_list.h"

/// The pages that a message links to. They have no script, and all of users' text in them is escaped.
namespace stillgreen::web {

/// What the reader of a page may see and do.
struct Audience {
    bool isPublic = false;            ///< A public page shows only states: no output, host, note or form.
    bool seesOthers = true;           ///< False for a reader who came by a message's link to one lane.
    std::string pass;                 ///< The signed pass that the page's form and links carry.
    std::string root;                 ///< The relative URL of the overview, such as `../`.
    std::optional<Identity> identity; ///< Empty for a reader who is not signed in.
    bool maySignOut = false;
    bool mayAcknowledge = false;
    bool mayPause = false;
};

/// The page of all lanes, or of one tag's. `title` is the fleet's question, or the tag.
[[nodiscard]] std::string overviewHtml(std::string_view title, const Status& status,
                                       const IncidentList& incidents, const Audience& audience);

/// A lane's page. `shown` is the run whose output it shows, or null.
[[nodiscard]] std::string laneHtml(const LaneDetails& details, const IncidentList& incidents,
                                   const Run* shown, const Audience& audience);

/// A page that has only a message, such as an error.
[[nodiscard]] std::string noticeHtml(std::string_view title, std::string_view text, const Audience& audience);

/// The form that asks for a token. `root` is the relative URL of the overview, and `next` the path of the
/// page to show afterwards. `error` may be empty.
[[nodiscard]] std::string signInHtml(std::string_view root, std::string_view next,
                                     std::string_view error = {});

[[nodiscard]] std::string badgeSvg(std::string_view label, std::string_view word, Tone tone);

} // namespace stillgreen::web
