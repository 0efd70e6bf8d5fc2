#include "ui/pages/record_panel.h"

#include "app/present/job_output.h"
#include "app/records/search.h"
#include "core/base/text.h"
#include "ui/widgets/layouts.h"

#include <QScrollArea>

namespace stillgreen::ui {

RecordPanel::RecordPanel(const Lead& lead) : trace_(new ChainView(lead)) {
    setLayout(column({named(
        "Record", scrolling(column({column({row({glyph_, {title_, 1}}, 10), validity_, summary_, facts_}),
                                    named("Content", content_), column({traceHeading_, trace_}, 10), spring},
                                   18, {18, 20, 18, 18})))}));
}

void RecordPanel::present(const Record* record, std::size_t line, const Times& times) {
    constexpr std::size_t maxLinks = 100;
    const Record none{.summary = "Select a record to see its claims and their sources."};
    const Record& shownRecord = record != nullptr ? *record : none;
    const Validity validity = validityOf(shownRecord);
    std::vector<EvidenceLink> links =
        record != nullptr ? traceOf(*record, times) : std::vector<EvidenceLink>();

    for (const Claim& claim : shownRecord.claims)
        if (const auto* receipt =
                claim.operational ? std::get_if<ReceiptAssertion>(&*claim.operational) : nullptr)
            links.insert(
                links.begin(),
                {.kind = "Lane", .title = receipt->laneId, .subject = Subject::lane(receipt->laneId)});
    const std::optional<Piece> badNews = badNewsIn(shownRecord);
    glyph_->setVisible(record != nullptr);
    glyph_->setGlyph(badNews ? glyphOf(badNews->tone) : glyphOf(validity.stateAt(times.asOf)));
    title_->present(shownRecord.title);
    validity_->present(record == nullptr ? ""
                                         : (badNews ? badNews->text + " · this record of it is " : "") +
                                               validityInWords(*record, times));
    validity_->setTone(badNews ? badNews->tone : toneOf(validity.stateAt(times.asOf)));
    summary_->present(shownRecord.summary);
    if (record != nullptr)
        facts_->presentLines({placeOf(*record, line, true),
                              (record->owner.empty() ? "No owner" : "Owner " + record->owner) +
                                  (record->dated() ? " · updated " + times.brief(record->updatedAt) : ""),
                              record->tags.empty() ? "No tags" : "Tagged " + listed(record->tags)});
    else
        facts_->present("");
    // A page is shown from the section that matched.
    const std::size_t skipped = line > shownRecord.page.firstLine ? line - shownRecord.page.firstLine : 0;
    content_->present(
        plainTextOf(shortened(markdown::fromLine(shownRecord.content, skipped + 1), TextBox::longest)));
    traceHeading_->present(links.empty()             ? ""
                           : links.size() > maxLinks ? "HOW IT KNOWS (THE FIRST 100)"
                                                     : "HOW IT KNOWS");
    trace_->present(std::span(links).first(std::min(links.size(), maxLinks)));
}

} // namespace stillgreen::ui
