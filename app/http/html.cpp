#include "app/http/html.h"

#include "app/present/answers.h"
#include "app/present/cautions.h"
#include "app/present/lane_words.h"
#include "core/base/utf8.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

constexpr std::string_view style = R"(
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--text:#1b1f24;--muted:#5b6470;--line:#dde1e6;--good:#17753a;--warning:#8a5a00;--bad:#b3261e;--link:#1a56c4}
@media(prefers-color-scheme:dark){:root{--page:#14171b;--card:#1e2228;--text:#e8eaed;--muted:#9aa3af;--line:#333a43;--good:#5fd08a;--warning:#f0b849;--bad:#ff8a80;--link:#8ab4f8}}
*{box-sizing:border-box}body{margin:0;background:var(--page);color:var(--text);font:16px/1.4 system-ui,sans-serif;overflow-wrap:anywhere}
main{max-width:46rem;margin:auto;padding:12px 14px 40px}h1{font-size:1.35rem;margin:8px 0 2px}h2{font-size:1rem;margin:22px 0 8px}p{margin:4px 0}a{color:var(--link)}
.card,ul,pre{background:var(--card);border:1px solid var(--line);border-radius:10px;padding:12px;margin:8px 0}
ul{list-style:none;padding:0}li{padding:10px 12px}li+li{border-top:1px solid var(--line)}li>b{float:right;margin-left:12px;font-weight:600}
small{display:block;color:var(--muted);font-size:.875rem}pre{white-space:pre-wrap;font-size:.8rem}summary{padding:8px 0;font-weight:600}
.answers{display:grid;grid-template-columns:2fr 3fr;gap:8px}.word{display:block;font-size:1.3rem;overflow-wrap:normal}
.good{color:var(--good)}.warning{color:var(--warning)}.bad{color:var(--bad)}.muted{color:var(--muted)}
input,select,button{display:block;width:100%;margin-top:8px;padding:11px;font:inherit;border-radius:8px;border:1px solid var(--line);background:var(--page);color:inherit}
button{background:var(--link);color:var(--card);font-weight:600;border:0}
header{display:flex;justify-content:space-between;align-items:center;gap:12px;color:var(--muted);font-size:.875rem}header form{flex:none}
header button{margin:0;padding:10px 0 10px 12px;background:none;color:var(--link);font-weight:400;text-decoration:underline}
#old{position:fixed;z-index:1;inset:0 0 auto;padding:14px;background:#ffd666;color:#1b1f24;font-weight:600;visibility:hidden;animation:appear 0s var(--after) forwards}
#old a{color:inherit}main{animation:fade 0s var(--after) forwards}
@keyframes appear{to{visibility:visible}}@keyframes fade{to{filter:grayscale(1);opacity:.55;margin-top:64px}}
)";

/// A page warns that it is out of date after this long at most, since new evidence can come at any time.
constexpr Duration longestShown = std::chrono::minutes(5);
constexpr std::size_t mostInList = 300;

std::string escapedLines(std::string_view text) {
    std::string safe;
    for (const char each : text)
        safe += contains("<>&\"'", {&each, 1}) ? fmt::format("&#{};", int{each}) : std::string(1, each);
    return safe;
}

std::string escaped(std::string_view text) {
    return escapedLines(printable(text));
}

struct ToneStyle {
    std::string_view cssClass;
    std::string_view badgeColour;
};

ToneStyle styleOf(Tone tone) {
    switch (tone) {
    case Tone::Good: return {"good", "#17753a"};
    case Tone::Bad: return {"bad", "#b3261e"};
    case Tone::Warning: return {"warning", "#8a5a00"};
    default: return {"muted", "#6b7480"};
    }
}

/// Wraps `body` in a whole page. After `holdsFor`, a CSS animation warns that the page is out of date, which
/// needs no script.
std::string document(std::string_view title, std::string_view body, std::optional<Duration> holdsFor) {
    std::string warning;
    if (holdsFor)
        warning = fmt::format(
            R"(<body style="--after:{}ms"><div id="old" role="alert">This page is older than its answer. <a href="">Load it again</a>.</div>)",
            std::min(*holdsFor, longestShown).count());
    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">)"
        R"(<title>{}</title><style>{}</style>{}<main>{}</main></html>)"
        "\n",
        escaped(title), style, warning, body);
}

/// Says who is signed in, and offers to sign out.
std::string signedInAs(const Audience& audience) {
    const std::optional<Identity>& identity = audience.identity;
    std::string who;
    if (identity && identity->role)
        who = fmt::format("Signed in as <b>{}</b> · {}", escaped(identity->name), nameOf(*identity->role));
    else if (identity && !identity->name.empty())
        who = "Signed in with the server's own token";
    std::string form;
    if (audience.maySignOut)
        form = fmt::format(R"(<form method="post" action="{}sign-out"><button>Sign out</button></form>)",
                           audience.root);
    if (who.empty() && form.empty())
        return "";
    return fmt::format("<header><span>{}</span>{}</header>", who, form);
}

std::string laneForm(std::string_view lane, std::string_view action, std::string_view fields,
                     const Audience& audience) {
    return fmt::format(R"(<form method="post" action="{}lanes/{}/{}">{}</form>)", audience.root,
                       http::pathSegment(lane), action, fields);
}

std::string acknowledgementForm(const Incident& incident, const Audience& audience) {
    std::string fields =
        fmt::format(R"(<input type="hidden" name="incident" value="{}">)", escaped(incident.id));
    if (!audience.pass.empty())
        fields += fmt::format(R"(<input type="hidden" name="pass" value="{}">)", escaped(audience.pass));
    if (!audience.identity || !audience.identity->role)
        fields +=
            R"(<input name="by" placeholder="Your name" aria-label="Your name" autocomplete="name" maxlength="100" required>)";
    fields +=
        R"(<input name="note" placeholder="A note, if you like" aria-label="Note" maxlength="1000"><button>Acknowledge</button>)";
    return laneForm(incident.lane, "ack", fields, audience);
}

/// The form that pauses the lane, or that resumes it if a pause is in force.
std::string pauseCard(const Lane& lane, Instant asOf, const Audience& audience) {
    const auto isInForce = [&](const Pause& pause) { return pause.isInForceAt(asOf); };
    std::string form = laneForm(
        lane.id(), "pause",
        R"(<small>A paused lane is not expected to run, and alerts nobody.</small><select name="for" aria-label="How long">)"
        R"(<option value="1h">For an hour<option value="8h">For 8 hours<option value="1d">For a day<option value="7d">For a week</select><input name="note" aria-label="Why" placeholder="Why, if you like" maxlength="1000"><button>Pause</button>)",
        audience);
    if (std::ranges::any_of(lane.pauses(), isInForce))
        form = laneForm(lane.id(), "resume", "<small>This lane is paused.</small><button>Resume</button>",
                        audience);
    return fmt::format(R"(<h2>Pause</h2><div class="card">{}</div>)", form);
}

std::string section(std::string_view heading, std::string_view items) {
    return items.empty() ? "" : fmt::format("<h2>{}</h2><ul>{}</ul>", escaped(heading), items);
}

std::string listItem(Tone tone, std::string_view state, std::string_view html, std::string_view detail) {
    return fmt::format(R"(<li><b class="{}">{}</b>{}<small>{}</small></li>)", styleOf(tone).cssClass, state,
                       html, escaped(detail));
}

std::string laneLink(std::string_view id, std::string_view text, const Audience& audience) {
    if (!audience.seesOthers)
        return escaped(text);
    return fmt::format(R"(<a href="{}lanes/{}">{}</a>)", audience.root, http::pathSegment(id), escaped(text));
}

std::string laneItems(std::span<const LaneVerdict* const> lanes, const Times& times,
                      const Audience& audience) {
    std::string items;
    for (const LaneVerdict* verdict : lanes.first(std::min(lanes.size(), mostInList)))
        items += listItem(toneOf(verdict->reason), reasonInWords(*verdict),
                          laneLink(verdict->lane->id(), verdict->lane->labelAt(times.asOf), audience),
                          audience.isPublic ? howLongAgo(*verdict, times) : laneDetail(*verdict, times));
    if (lanes.size() > mostInList)
        items += fmt::format("<li><small>And {} more.</small></li>", lanes.size() - mostInList);
    return items;
}

std::string incidentInWords(const Incident& incident, const Times& times, const Audience& audience) {
    const Remark* ack = incident.acknowledgementAt(times.asOf);
    const std::string cause = incident.causedByOutage ? "an outage of the server" : incident.causedBy;
    std::string text =
        fmt::format("Opened {}, {}", times.brief(incident.openedAt), times.ago(incident.openedAt));
    if (!cause.empty() && !audience.isPublic)
        text += " · caused by " + cause;
    if (ack != nullptr)
        text += " · " + (audience.isPublic ? "acknowledged" : acknowledgementInWords(incident, times.asOf));
    return text;
}

/// Lists the lanes by tag. Tags with trouble come first, and are expanded.
std::string lanesByTag(const Status& status, const Audience& audience) {
    std::map<std::string, std::vector<const LaneVerdict*>> byTag;
    for (const LaneVerdict* verdict : status.troubleFirst()) {
        const std::vector<std::string>& tags = verdict->lane->settingsAt(status.times.asOf).tags;
        for (const std::string& tag : tags.empty() || audience.isPublic ? std::vector<std::string>(1) : tags)
            byTag[tag].push_back(verdict);
    }
    if (byTag.size() == 1)
        return section("Lanes", laneItems(byTag.begin()->second, status.times, audience));

    std::string troubled;
    std::string calm;
    for (const auto& [tag, lanes] : byTag) {
        const std::size_t trouble =
            std::ranges::count_if(lanes, [](const LaneVerdict* each) { return isTrouble(each->state()); });
        constexpr const char* group =
            R"(<details{}><summary>{} <span class="{}">{}</span></summary><ul>{}</ul></details>)";
        const std::string name = escaped(tag.empty() ? "No tag" : tag);
        const std::string items = laneItems(lanes, status.times, audience);
        if (trouble > 0)
            troubled += fmt::format(group, " open", name, "bad",
                                    fmt::format("{} of {} in trouble", trouble, lanes.size()), items);
        else
            calm += fmt::format(group, "", name, "muted", counted(lanes.size(), "lane"), items);
    }
    return byTag.empty() ? "" : "<h2>Lanes</h2>" + troubled + calm;
}

std::string incidentCard(const Incident& incident, const Times& times, const Audience& audience) {
    std::string card = fmt::format(R"(<h2>Incident</h2><div class="card"><p>{}</p>)",
                                   escaped(incidentInWords(incident, times, audience)));
    if (audience.isPublic)
        return card + "</div>";
    for (const Remark& remark : incident.remarks)
        if (!remark.note.empty())
            card += fmt::format("<p>{}<small>{} {}</small></p>", escaped(remark.note),
                                escaped(remark.saidBy()), times.brief(remark.at));
    if (audience.mayAcknowledge && incident.acknowledgementAt(times.asOf) == nullptr)
        card += acknowledgementForm(incident, audience);
    return card + "</div>";
}

std::string runItems(const RunPage& runs, const Audience& audience) {
    const Times& times = runs.times;
    std::string items;
    for (const Run* run : runs.runs) {
        const bool isOpen = run->isOpenAt(times.asOf);
        std::string when = times.brief(isOpen ? run->anchor() : *run->endedAt);
        std::vector<std::string> parts;
        if (run->startedAt && !isOpen)
            parts.push_back("took " + lengthInWords(run->length()));
        if (!audience.isPublic && !run->host.empty())
            parts.push_back("on " + run->host);
        if (!audience.isPublic && !isOpen && !runRemarks(*run).empty())
            parts.push_back(runRemarks(*run));
        const auto [result, tone] = resultInWords(runs, *run);
        if (!audience.isPublic && !isOpen && !run->output.empty())
            when = fmt::format(R"(<a href="?ended={}{}#output">{}</a>)", formatInstant(*run->endedAt),
                               audience.seesOthers ? "" : "&amp;pass=" + escaped(audience.pass), when);
        items += listItem(tone, result, when, fmt::to_string(fmt::join(parts, " · ")));
    }
    return items;
}

std::string aboutItems(const LaneDetails& details, const Audience& audience) {
    const Times& times = details.status.times;
    const LaneSettings& settings = details.verdict.lane->settingsAt(times.asOf);
    std::string items;
    const auto add = [&](std::string_view name, const std::string& html) {
        if (!html.empty())
            items += fmt::format("<li><small>{}</small>{}</li>", name, html);
    };
    const auto links = [&](std::span<const std::string> ids) {
        std::vector<std::string> all;
        std::ranges::transform(ids, std::back_inserter(all),
                               [&](const std::string& id) { return laneLink(id, id, audience); });
        return listed(all);
    };
    add("Description", escaped(settings.description));
    add("Owner", escaped(settings.owner));
    add("Runbook", http::originOf(settings.runbook).empty()
                       ? escaped(settings.runbook)
                       : fmt::format(R"(<a href="{0}" rel="noreferrer">{0}</a>)", escaped(settings.runbook)));
    add("Schedule",
        escaped(scheduleInWords(settings.schedule) +
                (details.verdict.nextDueAt ? " · next due " + times.brief(*details.verdict.nextDueAt) : "")));
    add("Needs", links(settings.needs));
    add("Needed by", links(details.neededBy));
    return items;
}

} // namespace

std::string overviewHtml(std::string_view title, const Status& status, const IncidentList& incidents,
                         const Audience& audience) {
    const Assessment& assessment = status.assessment;
    const Answers answers = answersFor(status);
    std::string body = fmt::format(
        R"(<h1>{}</h1><small>As of {}</small><div class="answers"><div class="card"><small>Naive</small><b class="word muted">{}</b><small>{}{}</small></div>)"
        R"(<div class="card"><small>Governed</small><b class="word {}">{}</b><small>{}</small></div></div><small>{}</small>)",
        escaped(title), escaped(status.times.full(assessment.asOf)), nameOf(assessment.naive),
        answers.naiveSource, answers.naiveFlag.empty() ? "" : ", " + answers.naiveFlag,
        styleOf(toneOf(assessment.standing)).cssClass, standingInWords(assessment.standing),
        escaped(answers.governed), escaped(answers.holds));

    std::string items;
    const std::vector<const Incident*> open = incidents.inOrder();
    for (const Incident* incident : std::span(open).first(std::min(open.size(), mostInList)))
        items += listItem(
            toneOf(incident->latestReason),
            reasonInWords(incident->latestReason, incidents.laneOf(*incident), incident->latestReasonAt),
            laneLink(incident->lane, incident->lane, audience),
            incidentInWords(*incident, status.times, audience));
    body += section(counted(open.size(), "open incident"), items) + lanesByTag(status, audience);
    return document(fmt::format("{}: {}", standingInWords(assessment.standing), title),
                    signedInAs(audience) + body, assessment.holdsUntil - assessment.asOf);
}

std::string laneHtml(const LaneDetails& details, const IncidentList& incidents, const Run* shown,
                     const Audience& audience) {
    const LaneVerdict& verdict = details.verdict;
    const Times& times = details.status.times;
    const std::string& label = verdict.lane->labelAt(times.asOf);
    std::string body = signedInAs(audience);
    if (audience.seesOthers && !audience.isPublic)
        body += fmt::format(R"(<a href="{}">All lanes</a>)", audience.root);
    std::string holds = "Holds until new evidence arrives.";
    if (verdict.holdsUntil < never)
        holds = fmt::format("Holds until {}, when {}.", times.brief(verdict.holdsUntil),
                            nextChange(verdict, times.asOf));
    body += fmt::format(
        R"(<h1>{}</h1><small>As of {}</small><div class="card"><b class="word {}">{}</b><p>{}</p><small>{}</small></div>)",
        escaped(label), escaped(times.full(times.asOf)), styleOf(toneOf(verdict.reason)).cssClass,
        reasonInWords(verdict),
        escaped(audience.isPublic ? laneSummary(verdict) : laneDetail(verdict, times)), escaped(holds));
    for (const Incident* incident : incidents.inOrder())
        body += incidentCard(*incident, times, audience);

    if (!audience.isPublic) {
        std::string cautions;
        for (const std::string& message : messagesOf(cautionsFor(verdict, times)))
            cautions += "<li>" + escaped(message) + "</li>";
        if (shown != nullptr && !shown->output.empty())
            body += fmt::format(R"(<h2 id="output">Output of the run that ended {}</h2><pre>{}</pre>)",
                                times.brief(*shown->endedAt), escapedLines(printableLines(shown->output)));
        body += section("Cautions", cautions) + section("About", aboutItems(details, audience));
    }
    if (audience.mayPause)
        body += pauseCard(*verdict.lane, times.asOf, audience);
    return document(fmt::format("{}: {}", reasonInWords(verdict), label),
                    body + section("Recent runs", runItems(details.runs, audience)),
                    verdict.holdsUntil - times.asOf);
}

std::string noticeHtml(std::string_view title, std::string_view text, const Audience& audience) {
    return document(title,
                    fmt::format(R"({}<h1>{}</h1><div class="card">{}</div>)", signedInAs(audience),
                                escaped(title), escaped(text)),
                    longestShown);
}

std::string signInHtml(std::string_view root, std::string_view next, std::string_view error) {
    const std::string body = fmt::format(
        R"(<h1>Sign in to Stillgreen</h1><div class="card"><p class="bad" role="alert">{}</p><form method="post" action="{}sign-in"><input type="hidden" name="next" value="{}">)"
        R"(<input type="password" name="token" placeholder="Your token" aria-label="Token" autocomplete="current-password" required autofocus><button>Sign in</button></form></div>)"
        R"(<small>The server's administrator can make you a token. If it is your own server, open the link that it prints on a terminal, or use its server.token. A link from a message works for three days.</small>)",
        escaped(error), root, escaped(next));
    return document("Sign in", body, std::nullopt);
}

std::string badgeSvg(std::string_view label, std::string_view word, Tone tone) {
    const std::string name = printable(shortened(label, 60));
    const auto widthOf = [](std::string_view text) { return 7 * displayWidth(text) + 12; };
    const std::size_t left = widthOf(name);
    const std::size_t right = widthOf(word);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img"><title>{1}: {2}</title><rect width="{0}" height="20" rx="3" fill="{3}"/>)"
        R"(<path d="M3 0H{4}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/><g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">)"
        R"(<text x="{5}" y="14">{1}</text><text x="{6}" y="14">{2}</text></g></svg>)"
        "\n",
        left + right, escapedLines(name), word, styleOf(tone).badgeColour, left, left / 2, left + right / 2);
}

} // namespace stillgreen::web
