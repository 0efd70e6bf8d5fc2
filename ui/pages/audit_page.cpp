#include "ui/pages/audit_page.h"

#include "app/decisions/support_graph.h"
#include "app/decisions/words.h"
#include "core/base/text.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"

#include <QBoxLayout>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

RowModel::Row rowOf(const GuardedAction& action, const Times& times) {
    const Freshness state = fromName<Freshness>(action.state).value_or(Freshness::Unverifiable);
    std::string ruling = "blocked";
    Glyph glyph = Glyph::Absent;
    if (action.allowed && state == Freshness::Current) {
        ruling = "allowed";
        glyph = Glyph::Check;
    } else if (action.allowed) {
        ruling = action.approval.empty() ? "allowed all the same" : "approved";
        glyph = Glyph::Warning;
    }
    if (action.answer && action.allowed)
        ruling += prefixed(" by ", action.answer->by);
    else if (action.answer)
        ruling += (action.answer->isGranted ? ", then approved" : ", then denied") +
                  prefixed(" by ", action.answer->by);
    std::string detail = "if not current: " + action.policy;
    if (action.allowed)
        detail +=
            action.exitStatus ? fmt::format(" · exit status {}", *action.exitStatus) : " · no end recorded";
    return {std::to_string(action.number),
            {{action.action, times.full(action.at), glyph},
             {ruling, detail},
             {std::string(freshnessInWords(state)), listed(action.references)}}};
}

struct ChainWords {
    Glyph glyph;
    std::string headline;
    std::string detail;
};

ChainWords chainWords(const ChainCheck& chain) {
    const std::string head =
        chain.head.empty() ? "" : "Head " + chain.head + ". Only a head kept elsewhere can show a cut tail.";
    if (!chain.fault.empty())
        return {Glyph::Cross, "The chain does not verify: " + chain.fault, head};
    if (chain.entries == 0)
        return {Glyph::Clock, "The audit is empty", head};
    return {Glyph::Check, fmt::format("The chain verifies, up to entry {}", chain.entries), head};
}

} // namespace

AuditPage::AuditPage(const PageContext& context)
    : LivePage(context), table_(named("Rulings", new KeyedTable(model_))),
      premises_(new ChainView(context.lead)),
      details_(named("Ruling", frame("card", row({{column({action_, causes_, spring}, 4), 3},
                                                  {column({premises_, spring}), 1}},
                                                 16, {16, 12, 16, 12})))) {
    head_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setLayout(column(
        {frame("card", row({glyph_, {column({named("Chain", chain_), head_}, 2), 1}}, 12, {16, 12, 16, 12})),
         {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1},
         details_},
        10, pageMargins));
    setFirstFocus(table_);
    details_->hide();
    table_->allowSorting();
    table_->allowDragging({1, 1, 1});
    table_->setEmptyText("Nothing has been guarded yet. When a script or an agent asks the guard before it "
                         "acts, each ruling is listed here.");
    table_->onCurrent = [this] { presentSelection(); };
    connect(&context.session, &Session::opened, this, [this] { table_->startAfresh(); });
}

void AuditPage::refresh() {
    if (const std::optional<Problem> problem = session().whyNoEntries()) {
        reading_.cancel();
        return present(fail(*problem));
    }
    reading_.refresh(
        [workspace = session().timeline()->workspace] {
            return auditOf(workspace).map([](const AuditTrail& trail) {
                return Read{trail.chain, guardedActionsIn(trail)};
            });
        },
        [this](Result<Read> read) { present(std::move(read)); });
}

void AuditPage::present(Result<Read> read) {
    const ChainWords said = read ? chainWords(read->chain)
                                 : ChainWords{Glyph::Unknown, "Cannot be verified", describe(read.error())};
    glyph_->setGlyph(said.glyph);
    chain_->present(said.headline);
    head_->present(said.detail);
    actions_ = read ? std::move(read->actions) : std::vector<GuardedAction>();
    std::vector<RowModel::Row> rows;
    for (const GuardedAction& action : actions_)
        rows.push_back(rowOf(action, session().status()->times));
    model_->setRows(std::move(rows));
}

void AuditPage::presentSelection() {
    constexpr std::size_t maxCauses = 6;
    details_->setVisible(table_->currentIndex().isValid());
    if (!table_->currentIndex().isValid())
        return;
    const GuardedAction& action = actions_.at(model_->givenIndexOf(table_->currentIndex().row()));
    action_->present(fmt::format("Entry {}: {}", action.number, action.action));
    std::vector<std::string> lines =
        action.causes.empty() ? std::vector<std::string>{"Every premise was checked just before, and held."}
                              : action.causes;
    if (lines.size() > maxCauses + 1) {
        lines.resize(maxCauses);
        lines.push_back(fmt::format("And {} more.", action.causes.size() - maxCauses));
    }
    if (action.answer)
        lines.push_back(fmt::format("{}{} at {}.", action.answer->isGranted ? "Approved" : "Denied",
                                    prefixed(" by ", action.answer->by),
                                    session().status()->times.full(action.answer->at)));
    causes_->presentLines(lines);
    std::vector<EvidenceLink> links;
    for (const std::string& reference : action.references)
        if (const Subject subject = subjectOf(Premise::fromStored(reference));
            subject && links.size() < maxCauses / 2)
            links.push_back({.kind = "Rests on", .title = reference, .subject = subject});
    premises_->present(links);
}

} // namespace stillgreen::ui
