#include "ui/pages/decisions_page.h"

#include "app/decisions/operations.h"
#include "app/decisions/words.h"
#include "app/present/page.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/two_line_delegate.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

/// How long a Re-check is shown. After that its sources cannot be verified again.
constexpr Duration probesLast = std::chrono::minutes(5);

std::vector<RowModel::Row> rowsOf(const Staleness& staleness) {
    std::vector<RowModel::Row> rows;
    std::set<std::string_view> alerted;
    for (const DecisionAlert& alert : staleness.alerts) {
        const Freshness state = alert.status.state;
        alerted.insert(alert.decision.label);
        RowModel::Row row{alert.decision.label,
                          {{alert.decision.label, alert.decision.content, glyphOf(state)}}};
        if (isStale(state))
            row.cells.push_back({fmt::format("stale · {} priority", nameOf(alert.priority())),
                                 std::string(recommendationInWords(alert.recommendation()))});
        else
            row.cells.push_back({std::string(freshnessInWords(state)),
                                 "a premise " + std::string(findingReasonInWords(
                                                    alert.status.causes.front().finding().reason))});
        rows.push_back(std::move(row));
    }
    for (const Entry* entry : staleness.checked.entryState->liveDecisions())
        if (const Decision& decision = *entry->as<Decision>(); !alerted.contains(decision.label))
            rows.push_back({decision.label,
                            {{decision.label, decision.content, Glyph::Check},
                             {"current", counted(decision.premises.size(), "premise")}}});
    return rows;
}

} // namespace

DecisionsPage::DecisionsPage(const PageContext& context)
    : LivePage(context), recheck_(button("Re-check", [this] { recheck(); })),
      approvalsTable_(named("Approvals", new KeyedTable(approvals_))),
      table_(named("Decisions", new KeyedTable(model_))),
      retire_(button("Retire…", [this] { askToRetire(); })), panel_(new AlertPanel(context.lead, retire_)) {
    QPushButton* deny = button("Deny…", [this] { answerRequest(false); });
    QPushButton* approve = button("Approve…", [this] { answerRequest(true); });
    connect(&context.session, &Session::changed, this, [=, this] {
        for (QPushButton* each : {deny, approve})
            each->setVisible(session().may(Request::of(AnswerApproval{.id = "any"})));
    });
    approvalsCard_ =
        frame("card", column({approvalsTable_,
                              row({{named("Why it waits", request_), 1}, deny, approve}, 8, {15, 0, 12, 2})},
                             6, {1, 4, 1, 6}));
    approvalsTable_->onCurrent = [this] {
        const Approval* approval = selectedRequest();
        request_->present(approval != nullptr ? "Held because " + listed(approval->causes, "and", 1) + '.'
                                              : "");
    };
    approvalsCard_->hide();
    recheck_->setProperty("role", "primary");
    recheck_->setToolTip("Probe the sources that these decisions rest on");
    QWidget* summary = frame(
        "card",
        row({glyph_, {column({named("Staleness", headline_), named("Sources", sources_)}, 2), 1}, recheck_},
            12, {16, 12, 16, 12}));
    setLayout(row({{column({summary, approvalsCard_, {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1}},
                           10, pageMargins),
                    5},
                   rule(),
                   {panel_, 4}},
                  0));
    setFirstFocus(table_);
    table_->allowSorting();
    table_->allowDragging({1, 1});
    table_->setEmptyText("There is no decision yet. Scripts and agents record them with what they rest on, "
                         "and they are listed here.");
    table_->onCurrent = [this] { presentSelection(); };

    connect(&context.session, &Session::opened, this, [this] {
        probing_.cancel();
        judging_.cancel();
        probed_.clear();
        present(fail(ProblemCode::NotFound, ""));
        table_->startAfresh();
    });
}

void DecisionsPage::reveal(const Subject& subject) {
    if (!table_->select(qt(subject.id)))
        wanted_ = subject.id;
}

Subject DecisionsPage::subject() const {
    return Subject::decision(table_->currentKey());
}

bool DecisionsPage::isLive() const {
    return !session().checkOptionsAt(*session().status()).asOf;
}

void DecisionsPage::refresh() {
    if (const std::optional<Problem> problem = session().whyNoEntries()) {
        judging_.cancel();
        return present(fail(*problem));
    }
    if (session().now() - probedAt_ > probesLast)
        probed_.clear();
    CheckOptions options = session().checkOptionsAt(*session().status());
    if (isLive()) {
        options.alreadyProbed = probed_;
        options.alreadyProbedAt = probedAt_;
    }
    judging_.refresh(
        [workspace = session().timeline()->workspace, options] { return stalenessOf(workspace, options); },
        [this](Result<Staleness> judged) { present(std::move(judged)); });
}

void DecisionsPage::recheck() {
    probing_.start(
        [workspace = session().timeline()->workspace,
         options = CheckOptions{.now = session().now(), .zone = session().zone()},
         isServers = session().showsServer()] {
            // What this machine finds is not stored on a server, where a file of the same name may differ.
            return isServers ? examine(workspace, {}, options) : check(workspace, {}, options);
        },
        [this](const Result<CheckResult>& checked) {
            probed_ = checked ? checked->probed() : std::map<Premise, Finding>();
            probedAt_ = session().now();
            if (!checked)
                Q_EMIT session().failed("The sources could not be checked.", checked.error());
            refreshIfShown();
        });
    presentSources();
}

void DecisionsPage::present(Result<Staleness> judged) {
    judged_ = judged ? std::optional(std::move(*judged)) : std::nullopt;
    if (judged_) {
        const Staleness& staleness = *judged_;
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
    model_->setRows(judged_ ? rowsOf(*judged_) : std::vector<RowModel::Row>());
    if (judged_ && wanted_)
        table_->select(qt(*std::exchange(wanted_, std::nullopt)));
}

void DecisionsPage::presentSources() {
    const CheckResult& checked = judged_->checked;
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
    if (session().canChange())
        for (const Entry& entry : session().approvals().pending)
            if (const auto* approval = entry.as<Approval>())
                rows.push_back({approval->id,
                                {{approval->action,
                                  fmt::format("in {} · asked{} at {}", approval->folder,
                                              withPrefix(" by ", approval->askedBy),
                                              session().status()->times.brief(entry.at)),
                                  Glyph::Pause}}});
    approvalsCard_->setVisible(!rows.empty());
    approvalsTable_->setFixedHeight(approvalsTable_->horizontalHeader()->sizeHint().height() +
                                    std::min(static_cast<int>(rows.size()), 2) *
                                        TwoLineDelegate::rowHeight());
    approvals_->setRows(std::move(rows));
}

const Approval* DecisionsPage::selectedRequest() const {
    if (!session().canChange())
        return nullptr;
    const std::vector<Entry>& pending = session().approvals().pending;
    const auto found = std::ranges::find(pending, approvalsTable_->currentKey(), &Entry::id);
    return found != pending.end() ? found->as<Approval>() : nullptr;
}

/// A row shows only the start of a command, and may move under the pointer. The dialog shows all of one.
void DecisionsPage::answerRequest(bool approves) {
    if (selectedRequest() == nullptr)
        return;
    const Approval& approval = *selectedRequest();
    const QString verb = approves ? "Approve" : "Deny";
    auto* dialog = new RequestDialog(*this, session(), session().destination(), verb + " a command", verb);
    dialog->introduce((approves ? "Let this run once, in " : "Keep this from running, in ") +
                      approval.folder + '?');
    Page page;
    if (!approval.askedBy.empty())
        page.line({approval.askedBy + " asks to run:", Tone::Muted});
    dialog->showPage(
        page.line({approval.action, Tone::Strong}).bullets("It was blocked because", approval.causes));
    dialog->requests = dialog->filling(AnswerApproval{.id = approval.id, .denies = !approves});
    dialog->start();
}

void DecisionsPage::askToRetire() {
    const std::string label = table_->currentKey();
    auto* dialog =
        new RequestDialog(*this, session(), session().destination(), shown("Retire " + label), "Retire");
    dialog->introduce(
        "This ends the decision " + label +
        ". Whatever rests on it becomes stale, and a guard that asks for it blocks. It cannot be undone.");
    dialog->requests = dialog->filling(Withdraw{.id = Premise{PremiseKind::Decision, label}.reference()});
    dialog->start();
}

void DecisionsPage::presentSelection() {
    const QModelIndex current = table_->currentIndex();
    retire_->setVisible(judged_ && current.isValid() && session().canChange() &&
                        session().may(Request::of(Withdraw())));
    if (!judged_ || !current.isValid())
        return panel_->presentNothing();
    const Staleness& staleness = *judged_;
    if (const std::size_t index = model_->givenIndexOf(current.row()); index < staleness.alerts.size())
        panel_->present(staleness.alerts[index], staleness.checked.times);
    else
        panel_->presentCurrent(
            *staleness.checked.entryState->decision(current.data(KeyRole).toString().toStdString())
                 ->as<Decision>());
}

} // namespace stillgreen::ui
