#include "ui/pages/runs_tab.h"

#include "app/lanes/runs.h"
#include "app/present/error_line.h"
#include "app/present/lane_words.h"
#include "app/present/triage.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <fmt/format.h>
#include <map>
#include <ranges>

namespace stillgreen::ui {
namespace {

/// The instant at which a run's result is shown. A run that began after `asOf` is listed only when a link
/// leads to it, and then shows its final result.
Instant instantToJudge(const Run& run, Instant asOf) {
    return run.anchor() > asOf ? never - tick : asOf;
}

std::string factsOfRun(const Run& run, const Times& times) {
    const bool isOpen = run.isOpenAt(instantToJudge(run, times.asOf));
    std::string length;
    if (isOpen)
        length = "no end yet";
    else if (run.startedAt)
        length = "took " + lengthInWords(run.length());
    // The summary is shown whole, in a box of its own.
    Run measured = run;
    measured.summary.clear();
    return joinFacts({run.anchor() > times.asOf ? "after the instant on show" : "", length,
                      prefixed("on ", run.host), isOpen ? "" : runRemarks(measured)});
}

/// The rows of the list, newest first: the lane's latest runs, the `revealed` run, and a null for each due
/// time that was missed.
auto runsToList(const Lane& lane, const Subject& revealed, const Timeline& timeline, Instant asOf) {
    constexpr std::size_t mostListed = 300;
    std::multimap<Instant, const Run*, std::greater<>> rows;
    const std::span<const Run> known = lane.runsAnchoredIn({distantPast, asOf + tick});
    const std::span<const Run> newest = known.last(std::min(known.size(), mostListed));
    for (const Run& run : std::views::reverse(newest))
        rows.emplace(run.anchor(), &run);
    if (const Run* run = revealed ? runCalled(lane, revealed) : nullptr)
        if (newest.empty() || run < newest.data() || run > &newest.back())
            rows.emplace(run->anchor(), run);
    for (const auto& [at, reason] : timeline.changesOf(lane)) {
        const bool isAmongListed = newest.size() == known.size() || at > newest.front().anchor();
        if (reason == Reason::Missed && at <= asOf && isAmongListed)
            rows.emplace(judge(lane, at).dueAt.value_or(at), nullptr);
    }
    return rows;
}

} // namespace

RunsTab::RunsTab(PageContext context) : context_(std::move(context)) {
    table_->horizontalHeader()->hide();
    table_->setFixedWidth(244);
    table_->setEmptyText("It has not run.");
    summary_->setFont(fontFor(Type::Body));
    table_->onCurrent = [this] { presentRun(); };

    connect(search_, &QLineEdit::returnPressed, this,
            [this] { output_->goToMark(!QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    QPushButton* copy = button("Copy", [this] {
        QGuiApplication::clipboard()->setText(output_->toPlainText());
        Q_EMIT context_.session.done("Copied the output.");
    });
    setLayout(row(
        {table_,
         rule(),
         {column({row({{named("Run", title_), 1}, named("Run's record", record_), named("Run's link", link_)},
                      12),
                  facts_,
                  named("Run's summary", summary_),
                  row({{search_, 1},
                       named("Matches in the output", matches_),
                       diff_,
                       copy,
                       button("Save…", [this] { saveOutput(); })},
                      6),
                  named("Last good run", goodRun_),
                  {output_, 1}},
                 6, {12, 10, 12, 10}),
          1}},
        0));
}

void RunsTab::reveal(const Subject& run) {
    revealed_ = run;
    isRevealing_ = true;
}

const Run* RunsTab::current() const {
    return table_->currentIndex().isValid() ? runs_.at(table_->currentIndex().row()) : nullptr;
}

Subject RunsTab::subject() const {
    return current() != nullptr ? Subject::of(*current()) : Subject();
}

void RunsTab::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

Piece RunsTab::resultFor(const Run& run) const {
    if (run.isOpenAt(times_.asOf) && Subject::of(run) == hung_)
        return {
            fmt::format("{} for {}", reasonInWords(Reason::Hung), lengthInWords(times_.asOf - run.anchor())),
            toneOf(Reason::Hung)};
    return resultOf(*lane_, run, instantToJudge(run, times_.asOf));
}

void RunsTab::present(LanePointer lane, const LaneVerdict* verdict) {
    const Times& times = context_.session.status()->times;
    hung_ = verdict != nullptr && verdict->reason == Reason::Hung ? Subject::of(*verdict->open) : Subject();
    lane_ = std::move(lane);
    times_ = times;
    if (isRevealing_ && !revealed_ && verdict != nullptr)
        if (const Run* run = focusOf(*verdict, times.asOf).run;
            run != nullptr && verdict->state() != LaneState::Healthy)
            revealed_ = Subject::of(*run);
    std::multimap<Instant, const Run*, std::greater<>> listed;
    if (lane_)
        listed = runsToList(*lane_, revealed_, *context_.session.timeline(), times.asOf);
    runs_.clear();
    std::vector<RowModel::Row> rows;
    for (const auto& [at, run] : listed) {
        runs_.push_back(run);
        if (run == nullptr) {
            rows.push_back(
                {"due " + formatInstant(at),
                 {{times.brief(at), std::string(reasonInWords(Reason::Missed)), glyphOf(Reason::Missed)}}});
            continue;
        }
        const Piece result = resultFor(*run);
        const bool hasLength =
            run->startedAt && run->endOrNever() <= times.asOf && run->length() >= std::chrono::minutes(1);
        std::string when = times.brief(at);
        if (hasLength)
            when += "–" + Times{*run->endedAt, times.zone}.brief(*run->endedAt);
        rows.push_back(
            {Subject::of(*run).part, {{when, joinFacts({result.text, run->host}), glyphOf(result.tone)}}});
    }
    model_->setRows(std::move(rows));
    if (isRevealing_ && !revealed_)
        table_->startAfresh();
    isRevealing_ = isRevealing_ && revealed_ && !table_->select(qt(revealed_.part));
}

void RunsTab::presentRun() {
    const Run* run = current();
    if (run == nullptr) {
        diff_->setEnabled(false);
        for (Label* label : {link_, record_, goodRun_, facts_})
            label->present("");
        summary_->present("");
        title_->present(runs_.empty() ? "" : "No run came for this due time.");
        title_->setTone(Tone::Bad);
        output_->setPlaceholderText("");
        output_->presentOutput("");
        return presentMatches();
    }
    const Piece result = resultFor(*run);
    title_->present(fmt::format("{} · {}", times_.full(run->anchor()), result.text));
    title_->setTone(result.tone);
    facts_->present(factsOfRun(*run, times_));
    summary_->present(plainTextOf(run->summary));
    presentLink(*run);
    presentOutput(*run);
    presentMatches();
}

void RunsTab::presentLink(const Run& run) {
    const QString url = qt(run.url);
    link_->setToolTip(toolTipOf(url));
    if (isWebUrl(url)) {
        link_->present("Open its log");
        link_->setLink([url] { openInBrowser(url); });
    } else {
        link_->present(url.isEmpty() ? "" : "Copy its log's address");
        link_->setLink([this, url] {
            QGuiApplication::clipboard()->setText(url);
            Q_EMIT context_.session.done("Copied " + url.toStdString());
        });
    }
    record_->present(run.recordId.empty() ? "" : "Its record");
    record_->linkTo(Subject::record(run.recordId), context_.lead);
}

void RunsTab::presentOutput(const Run& run) {
    const Run* good = lastGoodRunBefore(*lane_, run);
    diff_->setEnabled(good != nullptr);
    output_->setPlaceholderText("No output was kept of this run.");
    if (good != nullptr && diff_->isChecked()) {
        goodRun_->present("− only in the good run of " + times_.brief(good->anchor()) +
                          "    + only in this one    Timestamps are ignored.");
        goodRun_->linkTo(Subject::of(*good), context_.lead);
        return output_->presentDiff(good->output, run.output);
    }
    goodRun_->present("");
    if (run.output.empty())
        if (const Record* record = context_.session.records().find(run.recordId))
            return output_->presentOutput(record->content);
    const bool isGood = resultFor(run).tone == Tone::Good;
    output_->presentOutput(run.output,
                           isGood ? std::nullopt : errorLineOf(run, lane_->settingsAt(times_.asOf)));
}

void RunsTab::saveOutput() {
    if (current() == nullptr)
        return;
    // The run may be replaced while the dialog is open.
    const std::string output = current()->output;
    const std::string path =
        QFileDialog::getSaveFileName(this, "Save the output", "output.txt").toStdString();
    if (path.empty())
        return;
    Session& session = context_.session;
    session.act(
        [=]() -> Result<std::string> {
            TRY(replaceFile(path, output, Readers::OwnerOnly));
            return "Saved the output to " + path;
        },
        "The output could not be saved.",
        [&session](const std::string& sentence) { Q_EMIT session.done(sentence); });
}

void RunsTab::presentMatches() {
    const int count = output_->mark(search_->text());
    matches_->present(search_->text().isEmpty() ? "" : fmt::format("{} found", count));
}

} // namespace stillgreen::ui
