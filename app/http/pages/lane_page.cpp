#include "app/http/pages/lane_page.h"

#include "app/http/pages/output.h"
#include "app/present/cautions.h"
#include "app/present/error_line.h"
#include "app/present/handover.h"
#include "app/present/job_output.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/run_views.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace stillgreen::web {
namespace {

constexpr std::size_t runsOnPage = 20;
/// How far back a lane's own page lists its incidents. The history's page goes further.
constexpr Duration incidentsOnLanePage = std::chrono::days(7);

std::string pauseSection(const Lane& lane, Instant asOf, const Audience& audience) {
    const auto isInForce = [&](const Pause& pause) { return pause.isInForceAt(asOf); };
    if (!audience.mayPause)
        return "";
    if (std::ranges::any_of(lane.pauses(), isInForce))
        return R"(<div id="resume">)" + laneForm(lane.id(), "resume", "<button>Resume</button>", audience) +
               "</div>";
    return R"(<details id="pause"><summary>Pause this lane</summary>)" +
           laneForm(
               lane.id(), "pause",
               R"(<small>A paused lane is not expected to run, and alerts nobody.</small><select name="for" aria-label="How long">)"
               R"(<option value="1h">For an hour<option value="8h">For 8 hours<option value="1d">For a day<option value="7d">For a week</select>)"
               R"(<input name="note" aria-label="Why" placeholder="Why, if you like" maxlength="1000"><button>Pause</button>)",
               audience) +
           "</details>";
}

class LanePageWriter {
public:
    LanePageWriter(const LaneView& view, const PageUrl& page, const Audience& audience)
        : view_(view), lane_(view.lane()), times_(view.runs.times), page_(page), audience_(audience) {}

    std::string write() const {
        const std::string& label = lane_.labelAt(times_.asOf);
        std::string body = "<h1>" + wrapped(label) + "</h1>";
        Frame frame{label, {"retired", Tone::Muted}, never - times_.asOf};
        if (view_.details) {
            const Triage triage = triageOf(view_.details->status, view_.incidents, std::nullopt);
            const Concern* concern = triage.concernOf(lane_.id());
            const LaneVerdict& verdict = view_.details->verdict;
            frame.answer =
                concern != nullptr ? stateInWords(*concern) : stateOfVerdict(verdict, view_.details->status);
            frame.holdsFor = verdict.holdsUntil - times_.asOf;
            body += stateCard(frame.answer, concern);
        } else {
            body +=
                R"(<div id="answer" class="card"><b class="word muted">retired</b><p>It is no longer expected to run.</p></div>)";
        }
        if (!audience_.isPublic)
            body += runSection();
        body += incidentSection(true);
        if (view_.details && !audience_.isPublic)
            body += pauseSection(lane_, times_.asOf, audience_) + hostsSection() + cautionsSection();
        body += incidentSection(false) + runsSection();
        if (view_.details && !audience_.isPublic)
            body += aboutSection();
        return document(frame, body, audience_);
    }

private:
    /// Who paused the lane, and why.
    std::string pauseNotes() const {
        for (const Pause& pause : std::views::reverse(lane_.pauses()))
            if (const Mark* mark = markOf(pause, lane_); mark != nullptr && pause.isInForceAt(times_.asOf))
                return "<p>" + wrapped(whoPausedInWords(*mark)) + "</p>";
        return "";
    }

    /// The error, and where to go from it. They are at the top, so that a phone shows them with no scrolling.
    std::string firstThingsToRead(const Concern& concern) const {
        const LaneSettings& settings = lane_.settingsAt(times_.asOf);
        std::string html = "<p>" + wrapped(remarksInWords(concern, times_)) + "</p>";
        if (const LaneFocus focus = focusOf(*concern.verdict, times_.asOf);
            focus.errorLine && view_.asked.runs.empty())
            html += R"(<p class="error">)" + wrapped(errorInOneLine(*focus.run, settings)) + "</p>";
        std::string links;
        if (concern.upstream != nullptr && audience_.seesOthers)
            links += laneLink(concern.upstream->lane->id(),
                              "Open " + concern.upstream->lane->labelAt(times_.asOf), audience_);
        if (!http::originOf(settings.runbook).empty())
            links += outsideLink(settings.runbook, "Runbook");
        return html + "<nav>" + links + "</nav>";
    }

    std::string stateCard(const Piece& state, const Concern* concern) const {
        const LaneVerdict& verdict = view_.details->verdict;
        std::string card =
            fmt::format(R"(<div id="answer" class="card"><b class="word {}">{}</b><p>{}</p>)",
                        cssClassOf(state.tone), escaped(state.text),
                        wrapped(audience_.isPublic ? laneSummary(verdict) : laneDetail(verdict, times_)));
        if (!audience_.isPublic)
            card += pauseNotes() + (concern != nullptr ? firstThingsToRead(*concern) : "");
        std::string holds = "Holds until new evidence arrives.";
        if (verdict.holdsUntil < never)
            holds = fmt::format("Holds until {}, when {}.", times_.brief(verdict.holdsUntil),
                                nextChange(verdict, times_.asOf));
        return card + smallPrint(fmt::format("As of {}. {}", times_.full(times_.asOf), holds)) +
               runStrip({*view_.recent->lane(view_.id), runsOnPage, &verdict,
                         audience_.isPublic ? nullptr : &page_, view_.shownRun()},
                        times_, audience_) +
               "</div>";
    }

    /// `took 3 min · on web-1 · exit status 2`
    std::string factsOf(const Run& run) const {
        const bool isOpen = run.isOpenAt(times_.asOf);
        std::vector<std::string> parts;
        if (run.startedAt && !isOpen)
            parts.push_back("took " + lengthInWords(run.length()));
        if (audience_.isPublic)
            return joinedParts(parts);
        Run withoutSummary{
            .exitCode = run.exitCode, .metrics = run.metrics, .via = run.via, .manual = run.manual};
        parts.insert(parts.end(), {withPrefix("on ", run.host), isOpen ? "" : runRemarks(withoutSummary)});
        return joinedParts(parts);
    }

    std::string whenOf(const Run& run) const {
        return times_.brief(run.isOpenAt(times_.asOf) ? run.anchor() : *run.endedAt);
    }

    std::string runSection() const {
        constexpr std::size_t mostSummaryBytes = 4000;
        const Run* run = view_.shownRun();
        if (run == nullptr)
            return "";
        const Piece result = resultOf(lane_, *run, times_.asOf, false);
        std::string html = itemHead("<b>Run of " + whenOf(*run) + "</b>", result) +
                           smallPrint(joinedParts({factsOf(*run), withPrefix("id ", run->id)}));
        if (!run->summary.empty())
            html += R"(<p class="text">)" +
                    escapedForHtml(plainTextOf(shortened(run->summary, mostSummaryBytes))) + "</p>";
        bool isCut = run->summary.size() > mostSummaryBytes;
        if (!run->output.empty()) {
            const bool isBad = result.tone == Tone::Bad || result.tone == Tone::Warning;
            const OutputHtml output = outputHtml(
                run->output, isBad ? errorLineOf(*run, lane_.settingsAt(times_.asOf)) : std::nullopt);
            html += output.html;
            isCut = isCut || output.isCut;
        } else {
            html += smallPrint("No output was kept.");
        }
        std::string links = run->url.empty() ? "" : "<span>" + outsideLink(run->url, "Its log") + "</span>";
        if (isCut || !run->output.empty())
            links += link(runUrl(page_, *run, times_.asOf).with("as", "text"),
                          isCut ? "All of it, as text" : "As text", audience_);
        return fmt::format(R"(<div id="run" class="card">{}<nav>{}</nav></div>)", html, links);
    }

    /// The open incident, or else the last few that have closed.
    std::string incidentSection(bool isOpen) const {
        if (view_.incidents.lanes.empty() || (!isOpen && audience_.isPublic))
            return "";
        const LaneIncidents& found = view_.incidents.lanes.front();
        BoundedList items(5, 8000);
        for (const Incident& incident : std::views::reverse(found.incidents))
            if (incident.isOpen() == isOpen && !items.isFull())
                items.add(fmt::format("<li{}>{}{}{}{}</li>", keyAttribute("incident", incident.id),
                                      itemHead(escaped(reasonsInWords(incident, *found.lane)),
                                               stateInWords(incident, found, times_.asOf)),
                                      incidentStory(incident, *found.lane, times_, audience_),
                                      acknowledgementForms(incident, times_.asOf, audience_),
                                      noteForm(incident, audience_)));
        if (isOpen)
            return listSection("Incident", items.html());
        std::string html = listSection("Incidents of the last 7 days", items.html());
        if (audience_.seesOthers)
            html += "<nav>" +
                    link(PageUrl("incidents").with("lane", lane_.id()).with("hours", "720"),
                         "Its incidents of the last 30 days", audience_) +
                    "</nav>";
        return html;
    }

    /// A host's name, which leads to its last run.
    std::string hostName(std::string_view host) const {
        const std::string name = textOr(host, "an unnamed one");
        const Run* run = lastResultOn(lane_, host, times_.asOf);
        return run != nullptr ? link(runUrl(page_, *run, times_.asOf), name, audience_) : wrapped(name);
    }

    std::string hostsSection() const {
        const LaneVerdict& verdict = view_.details->verdict;
        std::vector<HostVerdict> hosts = verdict.hosts;
        std::ranges::stable_sort(hosts, {}, [](const HostVerdict& each) { return stateOf(each.reason); });
        BoundedList items(20, 4000);
        for (const auto& [host, reason] : hosts)
            if (!items.isFull())
                items.add("<li>" +
                          itemHead(hostName(host), {std::string(reasonInWords(reason)), toneOf(reason)}) +
                          "</li>");
        if (items.count() < hosts.size())
            items.add("<li>" + smallPrint(fmt::format("And {} more.", hosts.size() - items.count())) +
                      "</li>");
        return listSection("Hosts", items.html());
    }

    std::string cautionsSection() const {
        BoundedList items(10, 4000);
        for (const std::string& message : messagesOf(cautionsFor(view_.details->verdict, times_)))
            if (!items.isFull())
                items.add("<li>" + wrapped(message) + "</li>");
        return listSection("Cautions", items.html());
    }

    std::string runsSection() const {
        std::string items;
        for (const Run* run : view_.runs.runs) {
            std::string when = whenOf(*run);
            std::string facts = factsOf(*run);
            if (!audience_.isPublic) {
                when = link(runUrl(page_, *run, times_.asOf), when, audience_);
                facts = joinedParts({facts, plainTextOf(shortened(run->summary, 100))});
            }
            items += "<li>" + itemHead(when, resultInWords(view_.runs, *run)) + smallPrint(facts) + "</li>";
        }
        std::string links;
        if (contains(audience_.self.text(), "older="))
            links += link(page_, "Newest runs", audience_);
        if (!view_.runs.next.empty())
            links += fmt::format(R"(<a href="{}#runs">Older runs</a>)",
                                 audience_.href(page_.with("older", view_.runs.next)));
        return fmt::format(R"(<div id="runs">{}<nav>{}</nav></div>)", listSection("Runs", items), links);
    }

    std::string aboutSection() const {
        const LaneSettings& settings = lane_.settingsAt(times_.asOf);
        const auto links = [&](const std::vector<std::string>& ids) {
            return listed(
                transformed(ids, [&](const std::string& id) { return laneLink(id, id, audience_); }), "and",
                20);
        };
        const auto tagLink = [&](const std::string& tag) {
            return audience_.seesOthers ? link(PageUrl::of("tags", tag), tag, audience_) : wrapped(tag);
        };
        const std::string next = withPrefix("next due ", times_.briefIfAny(view_.details->verdict.nextDueAt));
        std::string items;
        for (const auto& [name, html] :
             {std::pair{"Runbook", outsideLink(settings.runbook, settings.runbook)},
              {"Description", wrapped(settings.description, 2000)},
              {"Owner", wrapped(settings.owner)},
              {"Schedule", wrapped(joinedParts({scheduleInWords(settings.schedule), next}))},
              {"Tags", listed(transformed(settings.tags, tagLink), "and", 20)},
              {"Needs", links(settings.needs)},
              {"Needed by", links(view_.details->neededBy)}})
            if (!html.empty())
                items += fmt::format("<li><small>{}</small>{}</li>", name, html);
        return listSection("About", items);
    }

    const LaneView& view_;
    const Lane& lane_;
    const Times& times_;
    const PageUrl& page_;
    const Audience& audience_;
};

} // namespace

const Lane& LaneView::lane() const {
    return details ? *details->verdict.lane : *recent->lane(id);
}

const Run* LaneView::shownRun() const {
    if (!asked.runs.empty())
        return asked.runs.front();
    return details ? focusOf(details->verdict, runs.times.asOf).run : nullptr;
}

Result<LaneView> readLaneView(const Workspace& workspace, const LanePageQuery& query) {
    LaneView view{query.lane.lanes.front()};
    view.runs = TRY(runsOf(workspace, {.lanes = query.lane, .limit = runsOnPage}));
    view.recent = view.runs.fleet;
    if (!query.older.empty())
        view.runs = TRY(runsOf(workspace, {.lanes = query.lane, .limit = runsOnPage, .page = query.older}));
    if (view.recent->lane(view.id)->existsAt(query.lane.now))
        view.details = TRY(detailsOf(workspace, query.lane));
    view.incidents = TRY(incidentsOf(workspace, query.lane, query.lane.now - incidentsOnLanePage));
    return view;
}

Result<void> readAskedRun(const Workspace& workspace, const LanePageQuery& query, LaneView& view) {
    if (!query.run.empty())
        view.asked = TRY(runCalled(workspace, query.lane, query.run));
    if (!query.run.empty() || query.at.empty())
        return {};
    const Instant at = TRY(parseInstant(query.at));
    RunQuery atThatInstant{.lanes = query.lane, .from = at, .to = at};
    do {
        view.asked = TRY(runsOf(workspace, atThatInstant));
        std::erase_if(view.asked.runs, [&](const Run* run) { return digestOfRun(*run) != query.digest; });
        atThatInstant.page = view.asked.next;
    } while (view.asked.runs.empty() && !atThatInstant.page.empty());
    if (view.asked.runs.empty())
        return fail(ProblemCode::NotFound, "that run has ended since, or has been pruned");
    return {};
}

std::string laneHtml(const LaneView& view, const PageUrl& page, const Audience& audience) {
    return LanePageWriter(view, page, audience).write();
}

} // namespace stillgreen::web
