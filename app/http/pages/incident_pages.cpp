#include "app/http/pages/incident_pages.h"

#include "app/lanes/listing.h"
#include "app/present/phrases.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

/// Links to the same page for other numbers of hours.
std::string spanChoices(const PageUrl& page, std::int64_t chosen, std::initializer_list<std::int64_t> choices,
                        const Audience& audience) {
    std::string links;
    for (const std::int64_t hours : choices)
        links +=
            fmt::format(R"(<a href="{}"{}>{}</a>)", audience.href(page.with("hours", std::to_string(hours))),
                        hours == chosen ? R"( aria-current="true")" : "",
                        hours > 24 ? counted(hours / 24, "day") : counted(hours, "hour"));
    return R"(<nav id="spans" aria-label="How far back">)" + links + "</nav>";
}

struct ListedIncident {
    const LaneIncidents* lane = nullptr;
    const Incident* incident = nullptr;
};

bool incidentMatches(const LaneFilter& filter, const ListedIncident& listed, Instant asOf) {
    const Lane& lane = *listed.lane->lane;
    const Incident& incident = *listed.incident;
    const LaneSettings& settings = lane.settingsAt(asOf);
    if (!filter.selector.matches(lane.id(), settings))
        return false;
    if (filter.words.empty())
        return true;
    std::string text = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", lane.id(), settings.label, settings.owner,
                                   fmt::join(settings.tags, "\n"), reasonsInWords(incident, lane),
                                   stateInWords(incident, *listed.lane, asOf).text, incident.causedBy);
    text += '\n' + errorOfIncident(incident, lane);
    for (const Remark& remark : incident.remarks)
        text += '\n' + remark.saidBy() + '\n' + remark.note;
    text = asciiLower(text);
    return std::ranges::all_of(filter.words, [&](const std::string& word) { return contains(text, word); });
}

std::string lineInHtml(const Line& line) {
    std::string html;
    for (const auto& [text, tone] : line.pieces)
        html += fmt::format(R"(<span class="{}">{}</span>)", cssClassOf(tone), wrapped(text, 1000));
    return html;
}

/// The paragraphs and lists of a report.
std::string reportInHtml(const Page& page) {
    const Overloaded blockHtml{[](const Page::Paragraph& paragraph) {
                                   std::string html;
                                   for (const Line& line : paragraph.lines)
                                       html += R"(<p class="card">)" + lineInHtml(line) + "</p>";
                                   return html;
                               },
                               [](const Page::Bullets& bullets) {
                                   std::string items;
                                   for (const std::string& item : bullets.items)
                                       items += "<li>" + wrapped(item, 1000) + "</li>";
                                   return listSection(bullets.title, items);
                               },
                               [](const auto& /*other*/) { return std::string(); }};
    std::string html;
    for (const Page::Block& block : page.blocks)
        html += std::visit(blockHtml, block);
    return html;
}

} // namespace

std::string historyHtml(const IncidentList& incidents, const HistoryQuery& query, const Audience& audience) {
    const Times& times = incidents.times;
    const LaneFilter filter = LaneFilter::parse(query.filter);
    std::vector<ListedIncident> listed;
    for (const LaneIncidents& lane : incidents.lanes)
        for (const Incident& incident : lane.incidents)
            if (incidentMatches(filter, {&lane, &incident}, times.asOf))
                listed.push_back({&lane, &incident});
    std::ranges::stable_sort(listed, std::greater(), [&](const ListedIncident& each) {
        return std::tuple(each.incident->isOpen(), each.incident->isUnattendedAt(times.asOf),
                          each.incident->openedAt);
    });

    BoundedList items(50, 55'000);
    for (std::size_t index = query.skip; index < listed.size() && !items.isFull(); ++index) {
        const auto& [found, incident] = listed[index];
        const Lane& lane = *found->lane;
        items.add(fmt::format("<li{}>{}{}{}{}</li>", keyAttribute("incident", incident->id),
                              itemHead(laneLink(lane.id(), lane.labelAt(times.asOf), audience) + ' ' +
                                           escaped(reasonsInWords(*incident, lane)),
                                       stateInWords(*incident, *found, times.asOf)),
                              incidentStory(*incident, lane, times, audience),
                              acknowledgeButton(*incident, 1, times.asOf, audience),
                              noteForm(*incident, audience)));
    }

    const std::string hours = std::to_string(query.hours);
    const PageUrl page = PageUrl("incidents").with("lane", query.lane).with("q", query.filter);
    const std::string name = "Incidents" + withPrefix(" of ", query.lane);
    const auto open =
        std::ranges::count_if(listed, [](const ListedIncident& each) { return each.incident->isOpen(); });
    std::string body = "<h1>" + wrapped(name) + "</h1>" +
                       smallPrint(fmt::format("{} open and {} closed, as of {}.", open,
                                              std::ssize(listed) - open, times.full(times.asOf))) +
                       spanChoices(page, query.hours, {24, 168, 720}, audience) +
                       filterForm(PageUrl("incidents"), query.filter, "Lane, note, tag:etl…",
                                  hiddenField("hours", hours) + hiddenField("lane", query.lane), audience);
    if (listed.empty())
        body += fmt::format(R"(<p class="card">{}</p>)", query.filter.empty()
                                                             ? "There was no incident in this time."
                                                             : "No incident in this time matches.");
    else
        body += R"(<ul id="incidents">)" + items.html() + "</ul>";
    body += pager(page.with("hours", hours), query.skip, items.count(), listed.size(), audience);
    Frame frame{name};
    // A history that has to be read afresh, for every lane, would cost too much to refresh.
    if (!query.lane.empty() || std::chrono::hours(query.hours) <= longestLiveHistory)
        frame.holdsFor = never - times.asOf;
    return document(frame, body, audience);
}

std::string handoverHtml(const Handover& handover, std::int64_t hours, const Audience& audience) {
    const Times& times = handover.status.times;
    const Page page = report(handover).page();
    const std::string body = fmt::format(
        R"(<h1>Handover</h1>{}{}{}<section id="copy"><h2>To paste, as Markdown</h2>)"
        R"(<textarea readonly rows="10" aria-label="The handover as Markdown">{}</textarea><nav>{}</nav></section>)",
        smallPrint("As of " + times.full(times.asOf) + '.'),
        spanChoices(PageUrl("handover"), hours, {8, 12, 24, 72}, audience), reportInHtml(page),
        escapedForHtml(toMarkdown(page)), link(audience.self.with("as", "text"), "As text", audience));
    return document({"Handover",
                     {"", toneOf(handover.status.assessment.standing)},
                     handover.status.assessment.holdsUntil - times.asOf},
                    body, audience);
}

} // namespace stillgreen::web
