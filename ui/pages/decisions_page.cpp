#include "ui/pages/decisions_page.h"

#include "app/decisions/words.h"
#include "app/present/page.h"
#include "core/base/text.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/two_line_delegate.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QMessageBox>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

/// How long a Re-check is shown. After that its sources cannot be verified again.
constexpr Duration probesLast = std::chrono::minutes(5);
/// Records and observations lapse by time alone.
constexpr Duration refreshInterval = std::chrono::seconds(5);

std::vector<RowModel::Row> rowsOf(const Staleness& staleness) {
    std::vector<RowModel::Row> rows;
    std::set<std::string_view> alerted;
    for (const Alert& alert : staleness.alerts) {
        const Freshness state = alert.status.state;
        alerted.insert(alert.decision.label);
        rows.push_back(
            {alert.decision.label,
             {{alert.decision.label, alert.decision.content, glyphOf(state)},
              {isStale(state) ? fmt::format("stale · {}", nameOf(alert.priority()))
                              : std::string(freshnessInWords(state)),
               isStale(state)
                   ? fmt::format("impact {:.2f} · {}", alert.impact, nameOf(alert.recommendation()))
                   : "a premise " +
                         std::string(findingReasonInWords(alert.status.causes.front().finding.reason))}}});
    }
    for (const Entry* entry : staleness.checked.entryState->liveDecisions())
        if (const Decision& decision = *entry->as<Decision>(); !alerted.contains(decision.label))
            rows.push_back({decision.label,
                            {{decision.label, decision.content, Glyph::Check},
                             {"current", counted(decision.premises.size(), "premise")}}});
    return rows;
}

} // namespace

DecisionsPage::DecisionsPage(Session& session)
    : session_(session), recheck_(button("Re-check", [this] { recheck(); })),
      approvalsTable_(named("Approvals", new KeyedTable(approvals_))),
      table_(named("Decisions", new KeyedTable(model_))) {
    QPushButton* approve = button("Approve…", [this] { offerApproval(); });
    approvalsCard_ = frame("card", row({{approvalsTable_, 1}, approve}, 12, {1, 6, 14, 6}));
    approvalsCard_->hide();
    recheck_->setProperty("role", "primary");
    recheck_->setToolTip("Probe the sources that these decisions rest on");
    QWidget* summary = frame(
        "card",
        row({glyph_, {column({named("Staleness", headline_), named("Sources", sources_)}, 2), 1}, recheck_},
            12, {16, 12, 16, 12}));
    setLayout(row({{column({new OneLine(Type::Title, Tone::Plain, "Decisions"),
                            summary,
                            approvalsCard_,
                            {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1}},
                           10, {20, 12, 20, 14}),
                    5},
                   rule(),
                   {panel_, 4}},
                  0));
    setFocusProxy(table_);
    table_->setEmptyText("To record a decision:\nstillgreen decide LABEL 'what and why' --on lane:ID");
    table_->onCurrent = [this] { presentSelection(); };

    connect(&session, &Session::opened, this, [this] {
        probing_.cancel();
        judging_.cancel();
        probed_.clear();
        present(fail(ProblemCode::NotFound, ""));
        table_->startAfresh();
    });
    connect(&session, &Session::changed, this, &DecisionsPage::refresh);
    connect(&session, &Session::ticked, this, [this] {
        if (isLive() && !judging_.busy() && clockNow() - judgedAt_ >= refreshInterval)
            refresh();
    });
}

void DecisionsPage::showDecision(const std::string& label) {
    if (!table_->select(qt(label)))
        wanted_ = label;
}

void DecisionsPage::showEvent(QShowEvent* /*event*/) {
    refresh();
}

bool DecisionsPage::isLive() const {
    return session_.moment() == Session::Moment::Now && !session_.timeline()->workspace.ownInstant();
}

void DecisionsPage::refresh() {
    if (!isVisible() || !session_.timeline())
        return;
    if (session_.lost()) {
        judging_.cancel();
        return present(fail(*session_.lost()));
    }
    if (clockNow() - probedAt_ > probesLast)
        probed_.clear();
    CheckOptions options{.now = clockNow(),
                         .zone = session_.zone(),
                         .offline = true,
                         .keepsLastChange = true,
                         .readsDocuments = true,
                         .alreadyProbedAt = probedAt_};
    if (isLive())
        options.alreadyProbed = probed_;
    else
        options.asOf = session_.status()->assessment.asOf;
    judging_.start(
        [workspace = session_.timeline()->workspace, options]() -> Result<Judged> {
            Staleness staleness = TRY(stalenessOf(workspace, options));
            Approvals approvals = TRY(pendingApprovals(workspace));
            return Judged{std::move(staleness), std::move(approvals)};
        },
        [this](Result<Judged> judged) { present(std::move(judged)); });
}

void DecisionsPage::recheck() {
    probing_.start(
        [workspace = session_.timeline()->workspace,
         options = CheckOptions{.now = clockNow(), .zone = session_.zone()}] {
            return check(workspace, {}, options);
        },
        [this](const Result<CheckResult>& checked) {
            probed_ = checked ? checked->probed() : std::map<Premise, Finding>();
            probedAt_ = clockNow();
            if (!checked)
                Q_EMIT session_.failed("The sources could not be checked.", checked.error());
            refresh();
        });
    presentSources();
}

void DecisionsPage::present(Result<Judged> judged) {
    judgedAt_ = clockNow();
    judged_ = judged ? std::optional(std::move(*judged)) : std::nullopt;
    if (judged_) {
        const Staleness& staleness = judged_->staleness;
        glyph_->setGlyph(staleness.decisions == 0 ? Glyph::Clock : glyphOf(staleness.state()));
        headline_->present(stalenessInWords(staleness.decisions, staleness.staleCount(),
                                            staleness.alerts.size() - staleness.staleCount()));
        presentSources();
    } else {
        glyph_->setGlyph(Glyph::Unknown);
        headline_->present("Cannot be verified");
        sources_->present(describe(judged.error()));
        recheck_->setEnabled(false);
    }
    presentApprovals();
    model_->setRows(judged_ ? rowsOf(judged_->staleness) : std::vector<RowModel::Row>());
    if (judged_ && wanted_)
        table_->select(qt(*std::exchange(wanted_, std::nullopt)));
}

void DecisionsPage::presentSources() {
    const CheckResult& checked = judged_->staleness.checked;
    const auto unprobed = std::ranges::count_if(
        checked.findings, [](const auto& each) { return each.second.reason == FindingReason::NotChecked; });
    const std::size_t probed = checked.probed().size();
    recheck_->setEnabled(isLive() && !probing_.busy() && unprobed + probed > 0);
    if (probing_.busy())
        sources_->present("Checking the sources…");
    else if (unprobed > 0)
        sources_->present(counted(unprobed, "source") +
                          (isLive() ? " not checked. They are probed only on Re-check."
                                    : " not checked: only the present can be probed."));
    else if (probed > 0)
        sources_->present(
            fmt::format("{} checked at {}.", counted(probed, "source"), checked.times.brief(probedAt_)));
    else
        sources_->present("As of " + checked.times.full(checked.times.asOf) +
                          ". There is no source to probe.");
}

void DecisionsPage::presentApprovals() {
    std::vector<RowModel::Row> rows;
    if (judged_ && isLive() && session_.timeline()->workspace.ledger() != nullptr)
        for (const Entry& entry : judged_->approvals.pending)
            if (const auto* approval = entry.as<Approval>())
                rows.push_back(
                    {approval->id,
                     {{approval->action,
                       "in " + approval->folder + " · asked at " + session_.status()->times.brief(entry.at),
                       Glyph::Pause}}});
    approvalsCard_->setVisible(!rows.empty());
    approvalsTable_->setFixedHeight(approvalsTable_->horizontalHeader()->sizeHint().height() +
                                    std::min(static_cast<int>(rows.size()), 3) *
                                        TwoLineDelegate::rowHeight());
    approvals_->setRows(std::move(rows));
}

/// A row shows only the start of a command, and may move under the pointer. This shows all of one.
void DecisionsPage::offerApproval() {
    const Approval& request =
        *judged_->approvals.pending.at(approvalsTable_->currentIndex().row()).as<Approval>();
    auto* question =
        new QMessageBox(QMessageBox::Question, "Approve",
                        qt(fmt::format("Let this run once, in {}?\n\n{}\n\nIt was blocked because {}.",
                                       printable(request.folder), printable(request.action),
                                       printable(listed(request.causes)))),
                        QMessageBox::Cancel, this);
    question->setTextFormat(Qt::PlainText);
    question->setAttribute(Qt::WA_DeleteOnClose);
    connect(named("Approve", question->addButton("Approve", QMessageBox::AcceptRole)), &QPushButton::clicked,
            this, [this, id = request.id] { session_.approve(id); });
    question->setDefaultButton(QMessageBox::Cancel);
    question->open();
}

void DecisionsPage::presentSelection() {
    const QModelIndex current = table_->currentIndex();
    if (!judged_ || !current.isValid())
        return panel_->presentNothing();
    const Staleness& staleness = judged_->staleness;
    if (current.row() < std::ssize(staleness.alerts))
        panel_->present(staleness.alerts[current.row()], staleness.checked.times);
    else
        panel_->presentCurrent(
            *staleness.checked.entryState->decision(current.data(KeyRole).toString().toStdString())
                 ->as<Decision>());
}

} // namespace stillgreen::ui
