#include "app/http/pages/html.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {

PageUrl PageUrl::of(std::string_view folder, std::string_view id) {
    // A browser resolves the segments `.` and `..`, however they are encoded.
    if (id == "." || id == "..")
        return PageUrl(std::string(folder)).below("-").with("id", id);
    return PageUrl(std::string(folder)).below(id);
}

PageUrl PageUrl::below(std::string_view segment) const {
    PageUrl url = *this;
    url.path_ += '/' + http::pathSegment(segment);
    return url;
}

PageUrl PageUrl::with(std::string_view key, std::string_view value) const {
    PageUrl url = *this;
    if (!value.empty())
        url.query_ += fmt::format("{}{}={}", query_.empty() ? '?' : '&', key, http::pathSegment(value));
    return url;
}

std::optional<PageUrl> PageUrl::checked(std::string_view text) {
    const auto isPlain = [](char each) {
        return isAsciiLetter(each) || isDigit(each) || contains("-._~%/?&=", {&each, 1});
    };
    const std::string_view folder = text.substr(0, text.find_first_of("/?"));
    const bool isOurs =
        text.starts_with('?') || (!folder.empty() && isOneOf(folder, "lanes tags incidents handover"));
    if (!isOurs || !std::ranges::all_of(text, isPlain))
        return std::nullopt;
    PageUrl url(std::string(text.substr(0, text.find('?'))));
    if (text.size() > url.path_.size() + 1)
        url.query_ = text.substr(url.path_.size());
    return url;
}

std::string Audience::href(const PageUrl& url) const {
    return escaped((root.empty() ? "./" : root) + url.text());
}

std::string escaped(std::string_view text) {
    return escapedForHtml(printable(text));
}

std::string wrapped(std::string_view text, std::size_t mostBytes) {
    constexpr std::size_t longestUnbroken = 20;
    std::string html;
    const std::string shown = shortened(text, mostBytes);
    for (const std::string_view word : split(shown, " ")) {
        if (word.data() != shown.data())
            html += ' ';
        for (const char each : escaped(word)) {
            html += each;
            if (word.size() > longestUnbroken && contains("_./", {&each, 1}))
                html += "<wbr>";
        }
    }
    const std::vector<std::string_view> parts = split(html, "`");
    if (parts.size() % 2 == 0)
        return html;
    std::string marked;
    for (std::size_t index = 0; index < parts.size(); ++index)
        marked += index % 2 == 0 ? std::string(parts[index]) : fmt::format("<code>{}</code>", parts[index]);
    return marked;
}

std::string_view cssClassOf(Tone tone) {
    switch (tone) {
    case Tone::Good: return "good";
    case Tone::Bad: return "bad";
    case Tone::Warning: return "warning";
    case Tone::Muted: return "muted";
    default: return "plain";
    }
}

std::string link(const PageUrl& url, std::string_view text, const Audience& audience) {
    return fmt::format(R"(<a href="{}">{}</a>)", audience.href(url), wrapped(text, 160));
}

std::string laneLink(std::string_view id, std::string_view label, const Audience& audience) {
    if (!audience.seesOthers && !audience.isPublic)
        return wrapped(label, 160);
    return link(PageUrl::of("lanes", id), label, audience);
}

std::string outsideLink(const std::string& url, std::string_view text) {
    if (http::originOf(url).empty())
        return wrapped(url);
    return fmt::format(R"(<a href="{}" rel="noreferrer">{}</a>)", escaped(url), wrapped(text));
}

std::string smallPrint(std::string_view text) {
    return text.empty() ? "" : "<small>" + wrapped(text) + "</small>";
}

std::string itemHead(std::string_view nameHtml, const Piece& state) {
    return fmt::format(R"(<div class="head"><span>{}</span><b class="{}">{}</b></div>)", nameHtml,
                       cssClassOf(state.tone), escaped(state.text));
}

std::string keyAttribute(std::string_view kind, std::string_view name) {
    return fmt::format(R"( id="{}-{}")", kind, sha256(name).substr(0, 10));
}

std::string listSection(std::string_view heading, std::string_view itemsHtml) {
    if (itemsHtml.empty())
        return "";
    return fmt::format("<section{}><h2>{}</h2><ul>{}</ul></section>", keyAttribute("list", heading),
                       escaped(heading), itemsHtml);
}

std::string hiddenField(std::string_view name, std::string_view value) {
    if (value.empty())
        return "";
    return fmt::format(R"(<input type="hidden" name="{}" value="{}">)", name, escaped(value));
}

std::string filterForm(const PageUrl& url, std::string_view typed, std::string_view hint,
                       std::string_view fieldsHtml, const Audience& audience) {
    return fmt::format(
        R"(<form id="filter" class="row" role="search" action="{}">{}<input type="search" name="q" value="{}" )"
        R"(aria-label="Search" placeholder="{}" maxlength="200" autocapitalize="off"><button>Search</button></form>)",
        audience.href(url), fieldsHtml, escaped(typed), escaped(hint));
}

} // namespace stillgreen::web
