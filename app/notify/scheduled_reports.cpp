#include "app/notify/scheduled_reports.h"

#include "app/present/period_summary.h"
#include "core/base/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

Result<PeriodSummary> summaryFor(const OwedReport& owed, const Ledger& ledger, Instant now) {
    const Workspace workspace = Workspace::of(ledger);
    const StatusQuery query{owed.period.to, now,
                            TRY(selectLanes(workspace, owed.report->lanes, owed.period.to)),
                            owed.report->schedule.zone()};
    return summaryOf(TRY(statsOf(workspace, owed.period.from, query)), workspace, query);
}

} // namespace

OwedReport nextReportFor(const std::string& channel, const Settings& settings, const ChannelLog& log,
                         Instant now) {
    OwedReport next;
    for (const ScheduledReport& report : settings.reports) {
        if (std::ranges::count(report.to, channel) == 0)
            continue;
        // A report from over a day ahead was written by a wrong clock, and must not silence those to come.
        Instant sentTo = std::min(log.writtenAt().value_or(now), now);
        if (const Instant last = log.lastReportEnd(report.key); last < now + std::chrono::days(1))
            sentTo = std::max(sentTo, last);
        const Instant first = report.schedule.after(sentTo, distantPast);
        const Span period{report.schedule.before(first), std::max(first, report.schedule.before(now + tick))};
        if (period.to < next.period.to)
            next = {&report, period};
    }
    return next;
}

Message composeReport(const OwedReport& owed, const Ledger& ledger, const std::string& channel, Instant now) {
    const ScheduledReport& scheduled = *owed.report;
    Message message{"msg_" + randomHex(12), channel, now};
    Notice notice{.kind = NoticeKind::Closed,
                  .topic = Topic::Report,
                  .subject = scheduled.title,
                  .incident = fmt::format("report-{}-{}", scheduled.key, formatInstant(owed.period.to)),
                  .openedAt = owed.period.from,
                  .closedAt = owed.period.to,
                  .thread = message.id,
                  .label = scheduled.key};
    Page page;
    std::string outcome = "it could not be made";
    if (const Result<PeriodSummary> summary = summaryFor(owed, ledger, now)) {
        const Report whole = report(*summary);
        page = whole.page();
        outcome = summary->headline();
        notice.details = json::compact(whole.json());
    } else {
        page.line({describe(summary.error()), Tone::Bad});
        notice.details = json::compact({{"error", toJson(summary.error())}});
    }
    notice.headline = printable(shortened(fmt::format("{}: {}", scheduled.title, outcome), 600));
    notice.text = fmt::format("{}\n{}", notice.headline, trimmed(toTerminal(page, false)));
    page.blocks.insert(page.blocks.begin(), Page::Paragraph{{Line(notice.headline, Tone::Strong)}});
    notice.html = toHtml(page);
    message.notices = {std::move(notice)};
    return message;
}

} // namespace stillgreen::notify
