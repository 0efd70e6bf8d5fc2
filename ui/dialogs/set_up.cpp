#include "ui/dialogs/set_up.h"

#include "app/discovery/operations.h"
#include "app/lanes/operations.h"
#include "app/lanes/setting_flags.h"
#include "app/present/lane_words.h"
#include "app/sources/operations.h"
#include "core/base/text.h"
#include "core/events/settings_json.h"
#include "snapshots/importers/cron_command.h"
#include "ui/dialogs/request_dialog.h"
#include "ui/text.h"
#include "ui/widgets/text_box.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::ui {
namespace {

Destination ledgerToChange(const Session& session) {
    return session.ledger() != nullptr ? session.destination() : Destination{session.ownLedger()};
}

/// Says what was done, and shows `ledger` if another is on show.
auto thenOpening(Session& session, const Ledger& ledger) {
    return [&session, ledger](const Performed& reply) {
        if (session.ledger() == nullptr || session.ledger()->identity() != ledger.identity())
            session.open({Origin::Kind::Ledger, {ledger.location()}});
        Q_EMIT session.done(reply.summary());
    };
}

void addSettings(Form& form, const Accessor<SettingsPatch>& patch, const Json& settings) {
    for (const Parameter& parameter : withSettingFlags(patch, {}, SettingFlags::All)) {
        const std::string key(parameter.json.key);
        // An expression or a keyword may have a comma in it, and a name hardly ever.
        char separator = '\0';
        if (parameter.repeats())
            separator = isOneOf(key, "tags needs hosts holidays") ? ',' : ';';
        std::vector<std::string> values;
        if (const auto found = settings.find(key); found != settings.end() && found->is_array())
            std::ranges::transform(*found, std::back_inserter(values), settingInWords);
        else if (found != settings.end())
            values.push_back(settingInWords(*found));
        // A field has one line, and a recurrence reads the same with spaces between its lines.
        if (key == "rrule" && !values.empty())
            values.front() = fmt::to_string(fmt::join(words(values.front()), " "));
        const QString help =
            qt(parameter.help)
                .replace("May be repeated.", QString("Put %1 between several.").arg(separator))
                .remove("--");
        Form::Field field{parameter.argument,
                          key,
                          labelOfKey(key),
                          help.toStdString(),
                          fmt::to_string(fmt::join(values, std::string{separator, ' '})),
                          separator};
        if (parameter.argument.type == Argument::Type::Flag)
            form.addSwitch(std::move(field));
        else
            form.addText(std::move(field));
    }
}

/// Asks for the next due times of the schedule in a form whose fields fill in `Arguments::settings`.
template <class Arguments>
RequestDialog::MakeRequests nextDueTimes(const Form& form) {
    return [&form](const Options& options) -> Result<Requests> {
        const auto isOfSchedule = [](std::string_view key) {
            return isOneOf(key, "cron calendar rrule every dialect tz holidays onHoliday");
        };
        Request typed = TRY(form.filled(Request::of(Arguments(), options), isOfSchedule));
        const SettingsPatch& schedule = typed.as<Arguments>().settings;
        return Requests(schedule.givesSchedule() ? 1 : 0,
                        Request::of(ShowSchedule{.settings = schedule}, options));
    };
}

/// Shows the line that makes a job report to a lane that was just added.
void showConnectingLine(QWidget& parent, Session& session, const Destination& destination,
                        const std::string& lane, const std::string& cron) {
    const std::string ledger = destination.server ? "--server " + shellWord(session.origin().names.front())
                                                  : destination.ledger.identity();
    constexpr std::string_view placeholder = "/path/to/your-job";
    const std::string command = crontabs::withWrapper(placeholder, lane, ledger);
    const bool isForCrontab = words(cron).size() == 5 || cron.starts_with('@');
    showText(
        parent, "Connect the job", isForCrontab ? cron + ' ' + command : command,
        fmt::format(
            "The lane {} now expects its job to report. {}, with the job's own command after the two dashes.",
            lane, isForCrontab ? "Put this line in its crontab" : "Have its scheduler run this"));
}

/// Says what is and is not watched now, and offers to take that back.
void showAdoption(QWidget& parent, Session& session, const Performed& adoption) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "What is watched", "Undo");
    dialog->showPage(adoption.page);
    dialog->makeOptional();
    if (!adoption.undo.empty()) {
        dialog->introduce("Undo puts your crontab back as it was before any job was wrapped, and removes the "
                          "sources that were just added.");
        dialog->requests = [undo = adoption.undo.front()](const Options& options) -> Result<Requests> {
            return Requests{{undo.operation, undo.arguments, options}};
        };
    }
    dialog->start();
}

} // namespace

void addLane(QWidget& parent, Session& session) {
    const Destination destination = ledgerToChange(session);
    auto* dialog = new RequestDialog(parent, session, destination, "Add a lane", "Add");
    Form& form = dialog->form();
    const std::string usual = "Say when the job is due, with one of Cron, Calendar, Rrule and Every. Its "
                              "next due times appear below.";
    dialog->introduce(usual);
    form.addText({&DeclareLane::lane, "id", "Id", "What its job reports as, such as backup."});
    addSettings(form, &DeclareLane::settings, {{"tz", Zone::local().value_or(Zone()).name()}});
    form.onEdited = [=, &form, &session] {
        const bool isTaken =
            session.ledger() != nullptr && session.present()->assessment.lane(form.text("id")) != nullptr;
        dialog->introduce(
            isTaken ? "Careful: there is a lane with this id, and this would replace all of its settings."
                    : usual);
    };
    dialog->preview = nextDueTimes<DeclareLane>(form);
    dialog->requests = dialog->filling(DeclareLane());
    dialog->onDone = [&parent, &session, &form, destination](const Performed& reply) {
        thenOpening(session, destination.ledger)(reply);
        showConnectingLine(*parent.window(), session, destination, form.text("id"), form.text("cron"));
    };
    dialog->start();
}

void editLane(QWidget& parent, Session& session, const Lane& lane) {
    auto* dialog =
        new RequestDialog(parent, session, session.destination(), "Edit " + shown(lane.id()), "Save");
    Form& form = dialog->form();
    dialog->introduce(
        "What you change outlives later imports. A field that you empty goes back to what was declared.");
    addSettings(form, &SetLanes::settings, toJson(patchOf(lane.settingsAt(session.now()))));
    dialog->preview = nextDueTimes<SetLanes>(form);
    dialog->requests = [&form, id = lane.id()](const Options& options) {
        SetLanes change{.lanes = {id}};
        for (const std::string_view key : settingKeys())
            if (form.isChanged(key) && form.text(key).empty())
                change.unset.emplace_back(key);
        return form
            .filled(Request::of(change, options), [&](std::string_view key) { return form.isChanged(key); })
            .map([](const Request& one) { return Requests{one}; });
    };
    dialog->start();
}

void importFiles(QWidget& parent, Session& session, const QStringList& paths) {
    if (paths.isEmpty())
        return;
    const Destination destination = ledgerToChange(session);
    auto* dialog = new RequestDialog(parent, session, destination, "Import", "Import");
    Form& form = dialog->form();
    dialog->introduce("This is how the files are read. Nothing is stored until you import them.");
    form.addText(
        {zoneOption().argument, "tz", "Zone", "Of times that lack one, such as UTC or Europe/Berlin."});
    form.addChoice({&ReadOptions::dateOrder, "date-order", "Date order",
                    "Whether 03/04 has its day or its month first."},
                   {"", "dmy", "mdy"});
    form.addChoice({&ReadOptions::decimalMark, "decimal", "Decimal mark", "With a comma, 1.200 is 1200."},
                   {"", "point", "comma"});
    form.addText({encodingOption().argument, "encoding", "Encoding",
                  "Of files that are not UTF-8, such as windows-1252.", session.readOptions().encoding});
    form.addText({&ReadOptions::lane, "lane", "Lane", "Of a table that has no column for one."});
    form.addText({&ReadOptions::prefix, "prefix", "Prefix", "Goes before each lane's id."});
    ImportFiles chosen;
    for (const QString& path : paths)
        chosen.files.push_back(path.toStdString());
    dialog->preview = dialog->filling(ImportFiles{.files = chosen.files, .dryRun = true});
    dialog->requests = dialog->filling(chosen);
    dialog->onDone = thenOpening(session, destination.ledger);
    dialog->start();
}

void adoptJobs(QWidget& parent, Session& session, const std::string& root) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "Watch these jobs", "Watch");
    dialog->introduce("Timers are polled from now on, and the jobs of your crontab are wrapped as shown.");
    dialog->preview = dialog->filling(Discover{.adopts = true, .dryRun = true, .root = root});
    dialog->requests = dialog->filling(Discover{.adopts = true, .isConfirmed = true, .root = root});
    dialog->onDone = [&parent, &session](const Performed& reply) {
        if (!session.showsOwnLedger())
            session.openOwnLedger();
        showAdoption(*parent.window(), session, reply);
    };
    dialog->start();
}

} // namespace stillgreen::ui
