#include "app/http/pages/overview.h"

#include "app/lanes/listing.h"
#include "app/present/answers.h"
#include "app/present/cautions.h"
#include "app/present/handover.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

constexpr std::size_t lanesOnPage = 60;
constexpr std::size_t causesOnPage = 25;
constexpr std::size_t lanesUnderCause = 12;
constexpr std::size_t runsInSmallStrip = 12;

constexpr std::string_view firstSteps =
    R"(<section id="begin"><h2>What to do next</h2><ul><li>On the server, find the jobs that it already has:<pre>stillgreen discover</pre></li>)"
    R"(<li>Or declare a job, and put <code>stillgreen run</code> in front of its command:<pre>stillgreen lane add backup --cron '0 2 * * *')"
    "\n"
    R"(stillgreen run backup -- ./backup.sh</pre></li><li>A job on another machine can fetch its lane's URL when it ends:)"
    R"(<pre>stillgreen lane list --urls</pre></li></ul><small>This page will show each lane by itself.</small></section>)";

/// A lane to list, with its concern if it has one.
struct ListedLane {
    const LaneVerdict* verdict = nullptr;
    const Concern* concern = nullptr;
};

class OverviewWriter {
public:
    OverviewWriter(const Status& status, const IncidentList& incidents, const OverviewQuery& query,
                   const Audience& audience)
        : status_(status), times_(status.times), query_(query), audience_(audience),
          triage_(triageOf(status, incidents, query.lookedAt)), answers_(answersFor(status)),
          page_(query.tag.empty() ? PageUrl() : PageUrl::of("tags", query.tag)),
          showsTriage_(!audience.isPublic && query.filter.empty() && query.skip == 0) {}

    Result<std::string> write(const Ledger& ledger) {
        const std::vector<ListedLane> lanes = lanesToList();
        const std::span<const ListedLane> rest =
            std::span(lanes).subspan(std::min(lanes.size(), query_.skip));
        const std::span<const ListedLane> onPage = rest.first(std::min(rest.size(), lanesOnPage));
        TRY(readRecentRuns(ledger, onPage));

        const std::string name = query_.tag.empty() ? status_.assessment.fleet->question : query_.tag;
        std::string body = "<h1>" + wrapped(name) + "</h1>" + answerCard();
        if (status_.assessment.lanes.empty())
            body += firstSteps;
        else if (!audience_.isPublic)
            body += filterForm(page_, query_.filter, "Name, error, tag:etl, host:db…",
                               hiddenField("id", isOneOf(query_.tag, ". ..") ? query_.tag : ""), audience_);
        if (showsTriage_)
            body += triageSections() + endedSection() + cautionsSection() + tagsSection();
        body += lanesSection(onPage, lanes.size());
        const Duration holdsFor = status_.assessment.holdsUntil - times_.asOf;
        return document({name, {standingWord().text, toneOf(answers_.standing)}, holdsFor}, body, audience_);
    }

private:
    Piece standingWord() const { return {std::string(standingInWords(answers_.standing)), answers_.tone()}; }

    /// Words match a concern's error, details and notes too, as well as what `LaneFilter` looks at.
    bool matches(const LaneFilter& filter, const ListedLane& lane) const {
        if (filter.picks(*lane.verdict, times_.asOf))
            return true;
        if (lane.concern == nullptr || filter.words.empty())
            return false;
        std::string text = lane.concern->error + '\n' + stateInWords(*lane.concern).text + '\n' +
                           remarksInWords(*lane.concern, times_) + '\n' + laneDetail(*lane.verdict, times_);
        for (const Pause& pause : lane.verdict->lane->pauses())
            if (const Mark* mark =
                    pause.isInForceAt(times_.asOf) ? markOf(pause, *lane.verdict->lane) : nullptr)
                text += '\n' + mark->note;
        if (lane.concern->incident != nullptr)
            for (const Remark& remark : lane.concern->incident->remarks)
                text += '\n' + remark.note;
        LaneFilter rest = filter;
        std::erase_if(rest.words,
                      [lower = asciiLower(text)](const std::string& word) { return contains(lower, word); });
        return rest.picks(*lane.verdict, times_.asOf);
    }

    /// The concerns in the triage's order, and then the other lanes.
    std::vector<ListedLane> lanesToList() const {
        const std::vector<LaneVerdict>& verdicts = status_.assessment.lanes;
        std::vector<ListedLane> lanes;
        std::vector<bool> isConcern(verdicts.size());
        for (const CommonCause& cause : triage_.causes) {
            for (const Concern& concern : cause.concerns) {
                isConcern[concern.verdict - verdicts.data()] = true;
                lanes.push_back({concern.verdict, &concern});
            }
        }
        if (!audience_.isPublic && query_.filter.empty())
            lanes.clear();
        for (const LaneVerdict& verdict : verdicts)
            if (!isConcern[&verdict - verdicts.data()])
                lanes.push_back({&verdict});
        const LaneFilter filter = filterFrom(query_.filter);
        std::erase_if(lanes, [&](const ListedLane& lane) { return !matches(filter, lane); });
        return lanes;
    }

    /// The word `is:problem` keeps only the lanes in trouble.
    static LaneFilter filterFrom(std::string_view typed) {
        LaneFilter filter = LaneFilter::parse(typed);
        filter.onlyProblems = std::erase(filter.words, "is:problem") > 0;
        return filter;
    }

    Result<void> readRecentRuns(const Ledger& ledger, std::span<const ListedLane> onPage) {
        std::vector<std::string> ids =
            transformed(onPage, [](const ListedLane& each) { return each.verdict->lane->id(); });
        for (std::size_t index = 0; showsTriage_ && index < std::min(triage_.causes.size(), causesOnPage);
             ++index)
            ids.push_back(triage_.causes[index].concerns.front().lane().id());
        if (!ids.empty())
            recent_ = TRY(ledger.read({.from = times_.asOf,
                                       .to = times_.asOf,
                                       .lanes = std::move(ids),
                                       .listing = {.count = runsInSmallStrip, .isPerLane = true},
                                       .withoutSources = true}));
        return {};
    }

    std::string stripOf(const LaneVerdict& verdict) const {
        const Lane* withRuns = recent_.lane(verdict.lane->id());
        return withRuns != nullptr ? runStrip({*withRuns, runsInSmallStrip, &verdict}, times_, audience_)
                                   : "";
    }

    std::string answerCard() const {
        const Piece word = standingWord();
        std::string card = fmt::format(R"(<div id="answer" class="card"><b class="word {}">{}</b><p>{}</p>)",
                                       cssClassOf(word.tone), word.text, wrapped(answers_.governed));
        if (showsTriage_ && !mainCauseInWords(triage_).empty())
            card += "<p><b>" + wrapped(mainCauseInWords(triage_)) + "</b></p>";
        if (showsTriage_ && !status_.assessment.lanes.empty())
            card += newsLine();
        card += smallPrint(fmt::format("As of {}. {}", times_.full(times_.asOf),
                                       showsTriage_ || audience_.isPublic ? answers_.holds : ""));
        // A dashboard speaks of all lanes, so the page of a tag says nothing of it.
        if (showsTriage_ && query_.tag.empty() && !status_.assessment.lanes.empty())
            card +=
                smallPrint(fmt::format("The naive answer, {}{}: {}.", answers_.naiveSource,
                                       inParentheses(answers_.naiveFlag), nameOf(status_.assessment.naive)));
        return card + "</div>";
    }

    std::string newsLine() const {
        std::string line = "<p>" + escaped(newsInWords(triage_)) + "</p>";
        const bool hasNews =
            !triage_.ended.empty() || std::ranges::any_of(triage_.causes, &CommonCause::hasNews);
        // What is marked as seen is the news of all lanes, so a tag's page has no button.
        if (!hasNews || !query_.tag.empty())
            return line;
        return line +
               fmt::format(
                   R"(<form method="post" action="{}">{}<button class="quiet">Mark as seen</button></form>)",
                   audience_.href(PageUrl("seen")), hiddenField("at", formatInstant(times_.asOf)));
    }

    std::string nameOfLane(const Lane& lane, bool isNew) const {
        return (isNew ? R"(<b class="new">new</b>)" : "") +
               laneLink(lane.id(), lane.labelAt(times_.asOf), audience_);
    }

    /// A concern's name, state and details.
    std::string concernLines(const Concern& concern) const {
        return itemHead(nameOfLane(concern.lane(), concern.isNew), stateInWords(concern)) +
               smallPrint(
                   joinedParts({laneDetail(*concern.verdict, times_), remarksInWords(concern, times_)}));
    }

    static std::string errorLine(std::string_view error) {
        return error.empty() ? "" : R"(<p class="error">)" + wrapped(error) + "</p>";
    }

    std::string latestNoteOn(const Concern& concern) const {
        const std::vector<Remark> notes =
            concern.incident != nullptr ? notesOf(*concern.incident) : std::vector<Remark>();
        if (notes.empty())
            return "";
        return fmt::format(R"(<div class="note">{}{}</div>)", wrapped(notes.back().note, 300),
                           smallPrint(joinedParts({notes.back().saidBy(), times_.brief(notes.back().at)})));
    }

    std::string buttonFor(const Concern& concern, std::size_t together = 1) const {
        return concern.incident != nullptr
                   ? acknowledgeButton(*concern.incident, together, times_.asOf, audience_)
                   : "";
    }

    std::string othersOf(const CommonCause& cause) const {
        const std::span<const Concern> others = std::span(cause.concerns).subspan(1);
        if (others.empty())
            return "";
        BoundedList items(lanesUnderCause, 10'000);
        for (const Concern& concern : others)
            if (!items.isFull())
                items.add(fmt::format("<li{}>{}{}{}</li>", keyAttribute("lane", concern.lane().id()),
                                      concernLines(concern), latestNoteOn(concern), buttonFor(concern)));
        std::string more;
        if (items.count() < others.size())
            more = "<li>" + allProblemsLink(others.size() - items.count()) + "</li>";
        std::string summary = counted(others.size(), "more lane") + " with this cause";
        if (cause.kind == CommonCause::Kind::Upstream)
            summary = counted(others.size(), "lane") + " downstream";
        if (const auto news = std::ranges::count_if(others, &Concern::isNew); news > 0)
            summary += fmt::format(", {} new", news);
        return fmt::format(R"(<details{}><summary>{}</summary><ul>{}{}</ul></details>)",
                           keyAttribute("others", cause.concerns.front().lane().id()), summary, items.html(),
                           more);
    }

    std::string allProblemsLink(std::size_t leftOut) const {
        return link(page_.with("q", "is:problem"), fmt::format("And {} more: list all problems", leftOut),
                    audience_);
    }

    std::string causeItem(const CommonCause& cause) const {
        const Concern& lead = cause.concerns.front();
        std::string heading;
        if (cause.kind > CommonCause::Kind::Upstream)
            heading = "<p><b>" + wrapped(causeInWords(cause, times_)) + "</b></p>";
        return fmt::format("<li{}>{}{}{}{}{}{}{}</li>", keyAttribute("cause", lead.lane().id()), heading,
                           concernLines(lead), errorLine(cause.error), latestNoteOn(lead),
                           stripOf(*lead.verdict), othersOf(cause),
                           buttonFor(lead, acknowledgedTogether(cause).size()));
    }

    std::string triageSections() const {
        constexpr auto headings = nameList("Needs somebody", "In trouble, with no alert yet", "Acknowledged",
                                           "Paused while failing", "Recovering");
        constexpr std::size_t mostBytes = 36'000;
        std::array<std::string, headings.size()> items;
        std::size_t bytes = 0;
        std::size_t leftOut = 0;
        for (const CommonCause& cause : triage_.causes) {
            if (&cause - triage_.causes.data() >= std::ptrdiff_t{causesOnPage} || bytes >= mostBytes) {
                leftOut += cause.concerns.size();
                continue;
            }
            const std::string item = causeItem(cause);
            items.at(static_cast<std::size_t>(cause.stage)) += item;
            bytes += item.size();
        }
        std::string html;
        for (std::size_t stage = 0; stage < items.size(); ++stage)
            html += listSection(headings.at(stage), items.at(stage));
        return leftOut > 0 ? html + "<p>" + allProblemsLink(leftOut) + "</p>" : html;
    }

    std::string endedSection() const {
        BoundedList items(8, 4000);
        for (const EndedIncident& ended : triage_.ended)
            if (!items.isFull())
                items.add("<li>" + nameOfLane(*ended.lane, false) + smallPrint(endingInWords(ended, times_)) +
                          "</li>");
        const bool isLongAgo = times_.asOf - query_.lookedAt > newByDefault;
        std::string more;
        if (items.count() < triage_.ended.size())
            more = "<li>" +
                   link(PageUrl("incidents").with("hours", isLongAgo ? "168" : ""),
                        fmt::format("And {} more", triage_.ended.size() - items.count()), audience_) +
                   "</li>";
        return listSection("Recovered or closed", items.html() + more);
    }

    std::string cautionsSection() const {
        if (status_.assessment.lanes.empty())
            return "";
        const std::vector<Caution> cautions = cautionsFor(status_);
        BoundedList items(10, 4000);
        for (const Caution& caution : cautions) {
            if (items.isFull())
                break;
            const std::string toLane =
                caution.lane.empty() ? "" : ' ' + laneLink(caution.lane, "Open", audience_);
            items.add("<li>" + wrapped(caution.message) + toLane + "</li>");
        }
        std::string more;
        if (items.count() < cautions.size())
            more = "<li>" +
                   smallPrint(fmt::format("And {} more, each on its lane's page.",
                                          cautions.size() - items.count())) +
                   "</li>";
        return listSection("Cautions", items.html() + more);
    }

    /// A link to each tag's page, those with most trouble first.
    std::string tagsSection() const {
        if (!query_.tag.empty())
            return "";
        std::map<std::string_view, std::size_t> troubleByTag;
        for (const LaneVerdict& verdict : status_.assessment.lanes)
            for (const std::string& tag : verdict.lane->settingsAt(times_.asOf).tags)
                troubleByTag[tag] += isTrouble(verdict.state()) ? 1 : 0;
        std::vector<std::pair<std::string_view, std::size_t>> tags(troubleByTag.begin(), troubleByTag.end());
        std::ranges::stable_sort(tags, std::greater(), [](const auto& each) { return each.second; });
        BoundedList links(40, 4000);
        for (const auto& [tag, trouble] : tags)
            if (!links.isFull())
                links.add("<span>" + link(PageUrl::of("tags", tag), tag, audience_) +
                          (trouble > 0 ? fmt::format(R"( <b class="bad">{} in trouble</b>)", trouble) : "") +
                          "</span>");
        if (links.count() < tags.size())
            links.add(
                smallPrint(fmt::format("And {} more: search for tag:NAME.", tags.size() - links.count())));
        return tags.empty() ? ""
                            : R"(<section id="tags"><h2>Tags</h2><nav>)" + links.html() + "</nav></section>";
    }

    std::string laneItem(const ListedLane& listed) const {
        const LaneVerdict& verdict = *listed.verdict;
        const Concern* concern = listed.concern;
        if (concern != nullptr && !audience_.isPublic)
            return fmt::format("<li{}>{}{}{}{}{}</li>", keyAttribute("lane", verdict.lane->id()),
                               concernLines(*concern), errorLine(concern->error), latestNoteOn(*concern),
                               stripOf(verdict), buttonFor(*concern));
        const Piece state = concern != nullptr ? stateInWords(*concern) : stateOfVerdict(verdict, status_);
        return fmt::format(
            R"(<li class="lane">{}<small>{}</small>{}</li>)",
            itemHead(nameOfLane(*verdict.lane, false), state),
            wrapped(audience_.isPublic ? howLongAgo(verdict, times_) : laneDetail(verdict, times_)),
            stripOf(verdict));
    }

    std::string lanesSection(std::span<const ListedLane> onPage, std::size_t total) const {
        BoundedList items(lanesOnPage, showsTriage_ ? 22'000 : 60'000);
        for (const ListedLane& lane : onPage)
            if (!items.isFull())
                items.add(laneItem(lane));
        const std::string pages =
            pager(page_.with("q", query_.filter), query_.skip, items.count(), total, audience_);
        if (query_.filter.empty())
            return listSection(audience_.isPublic || triage_.causes.empty() ? "Lanes" : "Other lanes",
                               items.html()) +
                   pages;
        return fmt::format("<nav><span>{} {}.</span>{}</nav>",
                           total == 0 ? "No lane" : counted(total, "lane"), total > 1 ? "match" : "matches",
                           link(page_, "Show all", audience_)) +
               listSection("Matches", items.html()) + pages;
    }

    const Status& status_;
    const Times& times_;
    const OverviewQuery& query_;
    const Audience& audience_;
    const Triage triage_;
    const Answers answers_;
    const PageUrl page_;
    const bool showsTriage_;
    Fleet recent_;
};

} // namespace

Result<std::string> overviewHtml(const Status& status, const IncidentList& incidents,
                                 const OverviewQuery& query, const Ledger& ledger, const Audience& audience) {
    return OverviewWriter(status, incidents, query, audience).write(ledger);
}

} // namespace stillgreen::web
