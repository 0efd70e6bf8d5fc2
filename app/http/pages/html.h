#pragma once

#include "app/http/identity.h"
#include "app/present/page.h"
#include "core/time/instant.h"

/// The web pages. This header has what they all share: who reads one, how to link to another, and the frame.
/// Every function here that returns a string returns HTML, and escapes the text that it is given, except in
/// parameters whose names say `html`. A page works with no script. Its script only keeps it current.
namespace stillgreen::web {

/// A relative URL, from the overview.
class PageUrl {
public:
    PageUrl() = default; ///< The overview itself.
    explicit PageUrl(std::string path) : path_(std::move(path)) {}
    /// The page of a lane or a tag, in the folder `lanes` or `tags`.
    [[nodiscard]] static PageUrl of(std::string_view folder, std::string_view id);
    /// The URL whose `text` has come back in a form, where `?` is the overview. Empty for anything that is
    /// not one of our pages, so it cannot lead to another site.
    [[nodiscard]] static std::optional<PageUrl> checked(std::string_view text);

    /// The same with one more segment, or one more parameter. An empty value is left out.
    [[nodiscard]] PageUrl below(std::string_view segment) const;
    [[nodiscard]] PageUrl with(std::string_view key, std::string_view value) const;
    std::string text() const { return path_ + query_; }

private:
    std::string path_;
    std::string query_;
};

/// Who reads a page, and what they may see and do.
struct Audience {
    bool isPublic = false;  ///< A public page shows only states: no output, host, note or form.
    bool seesOthers = true; ///< False for a reader who is not signed in.
    std::string pass;       ///< The signed pass of a message's link, which the page's forms and links carry.
    std::string root;       ///< The relative URL of the overview, such as `../`.
    PageUrl self;           ///< The page that is being shown.
    std::optional<Identity> identity; ///< Empty for a reader who is not signed in.
    bool maySignOut = false;
    bool mayAcknowledge = false;
    bool mayNote = false; ///< May also take an acknowledgement back.
    bool mayPause = false;
    std::string_view done; ///< A sentence about the form that has just been sent, or empty.

    /// `url` as the value of an attribute on this page.
    std::string href(const PageUrl& url) const;
};

[[nodiscard]] std::string escaped(std::string_view text);
/// Text for a narrow screen: shortened to `mostBytes`, and free to break after `_`, `.` and `/`. A command
/// between backquotes is set as code.
[[nodiscard]] std::string wrapped(std::string_view text, std::size_t mostBytes = 400);

[[nodiscard]] std::string_view cssClassOf(Tone tone);
[[nodiscard]] std::string link(const PageUrl& url, std::string_view text, const Audience& audience);
/// A link to a lane, or only its name for a reader who sees no others.
[[nodiscard]] std::string laneLink(std::string_view id, std::string_view label, const Audience& audience);
/// A link to another site if `url` is an HTTP or HTTPS URL, and otherwise that URL as text.
[[nodiscard]] std::string outsideLink(const std::string& url, std::string_view text);
/// A line of small print, or nothing if `text` is empty.
[[nodiscard]] std::string smallPrint(std::string_view text);
/// The first line of a list's item: a name, and its state at the right.
[[nodiscard]] std::string itemHead(std::string_view nameHtml, const Piece& state);
/// A list under a heading, or nothing if it has no items.
[[nodiscard]] std::string listSection(std::string_view heading, std::string_view itemsHtml);
/// An `id` attribute by which the script knows an element again, and keeps what was typed or opened in it.
[[nodiscard]] std::string keyAttribute(std::string_view kind, std::string_view name);
[[nodiscard]] std::string hiddenField(std::string_view name, std::string_view value);
/// A form that filters the page `url` by `q`.
[[nodiscard]] std::string filterForm(const PageUrl& url, std::string_view typed, std::string_view hint,
                                     std::string_view fieldsHtml, const Audience& audience);

/// The title of a page, and how it ages.
struct Frame {
    std::string name;
    Piece answer; ///< The word that goes before `name` in the title. It may be empty.
    /// How long time alone leaves the page's answer as it is. Empty for a page that is never refreshed.
    std::optional<Duration> holdsFor;
};

[[nodiscard]] std::string document(const Frame& frame, std::string_view bodyHtml, const Audience& audience);
/// The Content-Security-Policy of every page. It admits the one script of `document`, and no other.
[[nodiscard]] const std::string& pagePolicy();

/// A page that has only a message, such as an error, and a link back to `back`. If `retries`, it keeps asking
/// for `audience.self`.
[[nodiscard]] std::string noticeHtml(std::string_view title, std::string_view text, const PageUrl& back,
                                     bool retries, const Audience& audience);

/// The form that asks for a token. `next` is the page to show afterwards, and `error` may be empty.
[[nodiscard]] std::string signInHtml(std::string_view root, std::string_view next,
                                     std::string_view error = {});

} // namespace stillgreen::web
