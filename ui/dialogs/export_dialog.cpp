#include "ui/dialogs/export_dialog.h"

#include "ui/dialogs/form.h"
#include "ui/session.h"
#include "ui/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDialog>
#include <QFileDialog>
#include <QPushButton>

namespace stillgreen::ui {
namespace {

/// The entries of a list, each with what choosing it means.
template <class Meaning>
struct ExportChoices {
    QStringList labels;
    std::vector<Meaning> meanings;

    void add(const std::string& label, Meaning meaning) {
        labels << shown(label);
        meanings.push_back(std::move(meaning));
    }
    const Meaning& at(const std::string& label) const { return meanings.at(labels.indexOf(qt(label))); }
};

ExportChoices<std::vector<std::string>> laneChoices(const Assessment& assessment,
                                                    const std::vector<std::string>& selected) {
    std::map<std::string, std::vector<std::string>> groups;
    for (const LaneVerdict& verdict : assessment.lanes) {
        const LaneSettings& settings = verdict.lane->settingsAt(assessment.asOf);
        for (const std::string& tag : settings.tags)
            groups["Tagged " + tag].push_back(verdict.lane->id());
        if (!settings.owner.empty())
            groups["Owned by " + settings.owner].push_back(verdict.lane->id());
    }
    ExportChoices<std::vector<std::string>> choices;
    choices.add("All lanes", {});
    if (!selected.empty())
        choices.add("Selected: " + listed(selected, "and", 2), selected);
    for (const auto& [label, ids] : groups)
        choices.add(label + " (" + counted(ids.size(), "lane") + ')', ids);
    return choices;
}

/// The start of the history for each choice. The usual span has none, so that it is shortened if it must be.
ExportChoices<std::optional<Instant>> spanChoices(Instant asOf) {
    ExportChoices<std::optional<Instant>> choices;
    choices.add("The last 24 hours", std::nullopt);
    choices.add("The last 7 days", asOf - std::chrono::days(7));
    choices.add("The last 30 days", asOf - std::chrono::days(30));
    choices.add("Only this instant", asOf);
    return choices;
}

} // namespace

void askToExport(QWidget& parent, Session& session, const std::vector<std::string>& selected) {
    const Status& status = *session.status();
    const Instant asOf = status.assessment.asOf;
    const auto lanes = laneChoices(status.assessment, selected);
    const auto spans = spanChoices(asOf);
    const Snapshot* snapshot = session.timeline()->workspace.snapshot();
    const bool hasHistory = snapshot == nullptr || snapshot->hasHistory();

    auto* dialog = new QDialog(&parent);
    dialog->setWindowTitle("Export a snapshot");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* introduction = new Label;
    introduction->present("One file with the answer at " + status.times.full(asOf) +
                          " and the evidence behind it. It opens as it stands here.");
    auto* form = new Form;
    form->addChoice({.name = "lanes", .label = "Lanes", .value = "All lanes"}, lanes.labels);
    form->addChoice({.name = "span", .label = "History"}, spans.labels);
    form->addSwitch({.name = "noOutput", .label = "Leave out", .help = "Jobs' output and people's notes"});
    form->setShown("span", hasHistory);

    QPushButton* submit = button("Export…", [=, &session] {
        ExportQuery query{asOf, lanes.at(form->text("lanes")), {}, form->text("noOutput").empty()};
        if (hasHistory)
            query.from = spans.at(form->text("span"));
        const QString path = QFileDialog::getSaveFileName(dialog, "Export the snapshot", "snapshot.json",
                                                          "Snapshots (*.json)");
        if (path.isEmpty())
            return;
        session.exportTo(path.toStdString(), std::move(query));
        dialog->accept();
    });
    submit->setProperty("role", "primary");
    submit->setDefault(true);
    dialog->setLayout(
        column({introduction, form, row({spring, button("Close", [dialog] { dialog->reject(); }), submit})},
               12, {18, 16, 18, 16}));
    dialog->resize(520, dialog->sizeHint().height());
    dialog->open();
    form->setFocus();
}

} // namespace stillgreen::ui
