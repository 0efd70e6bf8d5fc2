#include "app/present/advice.h"

#include "app/config/config_file.h"
#include "app/present/incident_list.h"
#include "app/present/phrases.h"
#include "app/present/search.h"
#include "core/base/text.h"
#include "core/json/array.h"
#include "retrieval/tokens.h"
#include "snapshots/documents/listing.h"

#include <fmt/format.h>

#include <filesystem>

namespace stillgreen {
namespace {

constexpr std::size_t pagesOffered = 3;
constexpr std::size_t notesShown = 3;

void findRunbook(Advice& advice, const SearchIndex& documents, Indexer& indexer) {
    const std::string path = withHome(advice.runbook.substr(0, advice.runbook.find('#')));
    const bool isPath = !isAbsoluteUrl(path) && isMarkdown(path);
    const Record* page = documents.findDocument(path);
    if (page != nullptr) {
        advice.runbookPage = *page;
    } else if (std::error_code error; isPath && std::filesystem::is_regular_file(path, error)) {
        // Anyone who can edit a lane's settings can name any file here, so only its freshness is reported,
        // never its text.
        indexer.everythingAt(realPath(path))
            .value_or(SearchIndex())
            .postings.forEach([&](const retrieval::Place& place) {
                advice.runbookPage = place.record();
                advice.runbookPage->id.clear();
            });
    }
    advice.isRunbookMissing = isPath && !advice.runbookPage;
}

/// A search query made of the lane's name and the words of its error. Numbers would match at random, so only
/// those of three digits are kept, which may be a status such as 503.
std::string queryFor(const LaneVerdict& verdict, Instant asOf) {
    constexpr std::size_t mostWords = 100;
    std::vector<std::string> found;
    const std::string text = fmt::format("{} {} {}", verdict.lane->id(), verdict.lane->labelAt(asOf),
                                         textIfAny(troubledRunOf(verdict), errorOf));
    retrieval::tokenise(text, [&](const retrieval::Token& token) {
        if (found.size() < mostWords && (token.term.size() == 3 || !std::ranges::all_of(token.term, isDigit)))
            found.push_back(text.substr(token.begin, token.end - token.begin));
    });
    return fmt::to_string(fmt::join(found, " "));
}

void findPages(Advice& advice, const SearchIndex& documents, const LaneVerdict& verdict, const Times& times) {
    // A stale record on this very error must not be hidden behind any current one that has a word of it.
    const Result<SearchResult> found = search(documents, {.text = queryFor(verdict, times.asOf),
                                                          .times = times,
                                                          .limit = 2 * pagesOffered,
                                                          .ordersRecordsAsPages = true,
                                                          .suggests = false});
    if (!found || found->matches.empty())
        return;
    const retrieval::Hit best = found->outscoredBy.value_or(found->matches.front().hit);
    // The hits ahead of the best-scoring one are current pages that answer as well, whatever their scores.
    bool isAheadOfBest = true;
    for (const SearchResult::Match& match : found->matches) {
        isAheadOfBest = isAheadOfBest && match.hit.record != best.record;
        const bool isWorthReading = isAheadOfBest || 2 * match.hit.score >= best.score;
        if (isWorthReading && advice.pages.size() < pagesOffered && *match.hit.record != advice.runbookPage)
            advice.pages.push_back({*match.hit.record, match.heading, match.line});
    }
}

EvidenceLink linkTo(const Record& record, std::string_view kind, std::string title, const Times& times) {
    const bool stale = isStale(validityOf(record).stateAt(times.asOf));
    std::string words = validityInWords(record, times);
    if (!record.isPage())
        words += " · " + ageInWords(record, times);
    const Subject subject = Subject::record(record.id.empty() ? "" : placeOf(record, 0, true));
    if (stale)
        return {kind, std::move(title),
                "careful, it is stale: " + words + withPrefix(" · owner ", record.owner), Tone::Warning,
                subject};
    return {kind, std::move(title), words, Tone::Muted, subject};
}

} // namespace

std::vector<Advice> adviceFor(std::span<const LaneVerdict> verdicts, const Workspace& workspace,
                              Indexer& indexer, const Times& times) {
    std::vector<Advice> all;
    std::optional<Result<SearchIndex>> documents;
    for (const LaneVerdict& verdict : verdicts) {
        Advice& advice = all.emplace_back(Advice{verdict.lane->settingsAt(times.asOf).runbook});
        const bool isInTrouble = isTrouble(verdict.state());
        if (!isInTrouble && advice.runbook.empty())
            continue;
        if (!documents)
            documents = indexer.documentsBeside(workspace);
        if (!*documents)
            advice.faults.push_back(describe(documents->error()));
        if (*documents && !advice.runbook.empty())
            findRunbook(advice, **documents, indexer);
        if (*documents && isInTrouble)
            findPages(advice, **documents, verdict, times);
        if (!isInTrouble)
            continue;
        if (const auto precedent = precedentOf(workspace, verdict, times.asOf))
            advice.precedent = *precedent;
        else
            advice.faults.push_back(describe(precedent.error()));
    }
    return all;
}

std::vector<EvidenceLink> linksOf(const Advice& advice, const Times& times) {
    std::vector<EvidenceLink> links;
    if (advice.runbookPage)
        links.push_back(linkTo(*advice.runbookPage, "Runbook", advice.runbook, times));
    else if (!advice.runbook.empty())
        links.push_back({.kind = "Runbook",
                         .title = advice.runbook,
                         .detail = advice.isRunbookMissing ? "no such page was found" : "",
                         .tone = Tone::Warning,
                         .url = advice.runbook});

    if (const std::optional<Incident>& last = advice.precedent) {
        links.push_back(
            {"Last time",
             fmt::format("{}, {}", times.brief(last->troubleSince), times.ago(last->troubleSince)),
             fmt::format("{} after {}", closingInWords(last->closedBy),
                         lengthInWords(last->closedAt - last->troubleSince)),
             Tone::Muted, Subject::of(*last)});
        const std::vector<Remark> notes = notesOf(*last);
        for (const Remark& remark : std::span(notes).last(std::min(notes.size(), notesShown)))
            links.push_back({"Noted then", shortened(remark.note, 300), remark.saidBy()});
    }
    for (const auto& [record, heading, line] : advice.pages)
        links.push_back(linkTo(
            record, "May help",
            record.title + sectionSuffix(record, heading) + ", " + placeOf(record, line, false), times));
    for (const std::string& fault : advice.faults)
        links.push_back({"Not looked up", fault});
    return links;
}

Json toJson(const Advice& advice, Instant asOf) {
    const auto pageJson = [&](const Advice::Reading& page) {
        Json json{{"id", page.record.id},
                  {"title", page.record.title},
                  {"owner", page.record.owner},
                  {"heading", textOrNull(page.heading)},
                  {"line", page.line > 0 ? Json(page.line) : Json()}};
        json.update(standingJson(page.record, asOf));
        return json;
    };
    Json runbook;
    if (!advice.runbook.empty())
        runbook = {{"link", advice.runbook},
                   {"missing", advice.isRunbookMissing},
                   {"id", nullptr},
                   {"state", nullptr}};
    if (advice.runbookPage) {
        runbook["id"] = textOrNull(advice.runbookPage->id);
        runbook.update(standingJson(*advice.runbookPage, asOf));
    }
    return {{"runbook", std::move(runbook)},
            {"pages", json::arrayOf(advice.pages, pageJson)},
            {"lastTime",
             valueOrNull(advice.precedent, [&](const Incident& last) { return toJson(last, asOf); })}};
}

} // namespace stillgreen
