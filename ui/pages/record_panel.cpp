#include "ui/pages/record_panel.h"

#include "app/present/job_output.h"
#include "app/present/search.h"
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
    glyph_->setVisible(record != nullptr);
    if (record == nullptr) {
        for (Label* label : {title_, validity_, facts_, traceHeading_})
            label->present("");
        summary_->present("Select a record to see its claims and their sources.");
        content_->present("");
        return trace_->present({});
    }
    std::vector<EvidenceLink> links = traceOf(*record, times);
    for (const Claim& claim : record->claims)
        if (claim.operational)
            if (const auto* receipt = std::get_if<ReceiptAssertion>(&*claim.operational))
                links.insert(
                    links.begin(),
                    {.kind = "Lane", .title = receipt->laneId, .subject = Subject::lane(receipt->laneId)});
    if (const std::optional<Piece> badNews = badNewsIn(*record)) {
        glyph_->setGlyph(glyphOf(badNews->tone));
        validity_->present(badNews->text + " · this record of it is " + validityInWords(*record, times));
        validity_->setTone(badNews->tone);
    } else {
        const QualityState state = validityOf(*record).stateAt(times.asOf);
        glyph_->setGlyph(glyphOf(state));
        validity_->present(validityInWords(*record, times));
        validity_->setTone(toneOf(state));
    }
    title_->present(record->title);
    summary_->present(record->summary);
    std::string ownership = record->owner.empty() ? "No owner" : "Owner " + record->owner;
    if (record->dated())
        ownership += " · updated " + times.brief(record->updatedAt);
    facts_->presentLines({placeOf(*record, line, true), ownership,
                          record->tags.empty() ? "No tags" : "Tagged " + listed(record->tags)});
    // A page is shown from the section that matched.
    const std::size_t skipped = line - std::min<std::size_t>(line, record->page.firstLine);
    content_->present(
        plainTextOf(shortened(markdown::fromLine(record->content, skipped + 1), TextBox::longest)));
    const char* heading = links.size() > maxLinks ? "HOW IT KNOWS (THE FIRST 100)" : "HOW IT KNOWS";
    traceHeading_->present(links.empty() ? "" : heading);
    trace_->present(std::span(links).first(std::min(links.size(), maxLinks)));
}

} // namespace stillgreen::ui
