#include "ui/dialogs/set_up.h"

#include "app/discovery/operations.h"
#include "app/lanes/operations.h"
#include "app/lanes/setting_flags.h"
#include "app/notify/channel.h"
#include "app/notify/operations.h"
#include "app/present/lane_words.h"
#include "app/sources/operations.h"
#include "app/sources/source.h"
#include "core/base/text.h"
#include "core/events/settings_json.h"
#include "ui/dialogs/request_dialog.h"
#include "ui/text.h"

#include <QRegularExpression>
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

/// Turns a key such as `maxRuntime` into a label such as `Max runtime`.
QString labelOfKey(std::string_view key) {
    if (key == "tz")
        return "Zone";
    if (isOneOf(key, "url tls"))
        return qt(key).toUpper();
    QString label = qt(key).replace(QRegularExpression("([A-Z])"), " \\1").toLower();
    label[0] = label[0].toUpper();
    return label;
}

void addSettings(Form& form, const Accessor<SettingsPatch>& patch, const Json& settings) {
    for (const Parameter& parameter : withSettingFlags(patch, {}, SettingFlags::All)) {
        const std::string key(parameter.json.key);
        // An expression or a keyword may have a comma in it, and a name hardly ever.
        char separator = '\0';
        if (parameter.repeats())
            separator = isOneOf(key, "tags needs hosts") ? ',' : ';';
        std::vector<std::string> values;
        if (const auto found = settings.find(key); found != settings.end() && found->is_array())
            std::ranges::transform(*found, std::back_inserter(values), settingInWords);
        else if (found != settings.end())
            values.push_back(settingInWords(*found));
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
            return isOneOf(key, "cron calendar every dialect tz");
        };
        Request typed = TRY(form.filled(Request::of(Arguments(), options), isOfSchedule));
        const SettingsPatch& schedule = typed.as<Arguments>().settings;
        return Requests(schedule.givesSchedule() ? 1 : 0,
                        Request::of(ShowSchedule{.settings = schedule}, options));
    };
}

/// The argument of a field that adds `key=TEXT` to a new entry of config.yaml.
Argument entryKey(const Accessor<NewEntry>& entry, std::string_view key) {
    const auto add = [entry, key](Request& request, const std::string& text) -> Result<void> {
        entry.in(request).keys.push_back(fmt::format("{}={}", key, text));
        return {};
    };
    return Argument::parsedBy(add, {});
}

/// A field for each key of each kind, of which those of the chosen kind are on show.
template <class Kind>
void addKinds(Form& form, const Accessor<NewEntry>& entry, std::span<const Kind* const> kinds,
              std::string_view commonKeys) {
    static const std::map<std::string_view, std::string_view> helps{
        {"every", "How often to poll. By default 5m."},
        {"prefix", "Goes before each lane's id, as prod/"},
        {"tags", "For each of its lanes, as [prod, db]"},
        {"repo", "As acme/shop, or a backup repository"},
        {"run", "A program and its arguments, as [jobs, --json]"},
        {"encoding", "Of an answer that is not UTF-8, as windows-1252"},
        {"topic", "A long name that nobody could guess"},
        {"url", "An address, or {env: NAME}, or {file: PATH}"},
        {"from", "The sender's address"},
        {"to", "An address, or several, as [a@example.com, b@example.com]"}};
    QStringList names;
    std::vector<std::string_view> keys;
    for (const Kind* kind : kinds) {
        names << qt(kind->name);
        std::ranges::copy_if(words(kind->keys), std::back_inserter(keys),
                             [&](std::string_view key) { return std::ranges::count(keys, key) == 0; });
    }
    form.addChoice({entry.part(&NewEntry::kind), "kind", "Kind"}, names);
    form.addText({entry.part(&NewEntry::name), "name", "Name", "By default, its kind."});
    std::vector<std::string_view> all = keys;
    std::ranges::copy(words(commonKeys), std::back_inserter(all));
    for (const std::string_view key : all) {
        const std::string_view help = helps.contains(key) ? helps.at(key) : "";
        form.addText(
            {.argument = entryKey(entry, key),
             .name = std::string(key),
             .label = labelOfKey(key),
             .help = std::string(isCredential(key) ? "The secret, or {env: NAME}, or {file: PATH}" : help),
             .isSecret = isCredential(key)});
    }
    form.onEdited = [&form, kinds, keys] {
        const Kind& kind = **std::ranges::find(kinds, form.text("kind"), &Kind::name);
        for (const std::string_view key : keys)
            form.setShown(key, isOneOf(key, kind.keys));
    };
    form.onEdited();
}

} // namespace

void addLane(QWidget& parent, Session& session) {
    const Destination destination = ledgerToChange(session);
    auto* dialog = new RequestDialog(parent, session, destination, "Add a lane", "Add");
    Form& form = dialog->form();
    const std::string usual =
        "Say when the job is due, with one of Cron, Calendar and Every. Its next due times appear below.";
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
    dialog->onDone = thenOpening(session, destination.ledger);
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

void addSource(QWidget& parent, Session& session) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "Add a source", "Add");
    Form& form = dialog->form();
    dialog->introduce("A source is a scheduler that Stillgreen polls. It is added to config.yaml only if a "
                      "trial poll works.");
    addKinds(form, &AddSource::entry, sources::allKinds(), "every prefix tags");
    dialog->offerTrial("Test", dialog->filling(AddSource{{.dryRun = true}}));
    dialog->requests = dialog->filling(AddSource());
    dialog->onDone = thenOpening(session, session.ownLedger());
    dialog->start();
}

void pollSources(QWidget& parent, Session& session) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "Poll the sources", "Poll");
    dialog->preview = dialog->filling(ListSources());
    dialog->requests = dialog->filling(PollSources());
    dialog->keepOpen();
    dialog->start();
}

void addChannel(QWidget& parent, Session& session) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "Add a channel", "Add");
    Form& form = dialog->form();
    dialog->introduce(
        "A channel is where incidents are told. It is added to config.yaml only if it accepts a sample.");
    addKinds(form, &AddChannel::entry, notify::allKinds(), "");
    dialog->offerTrial("Test", dialog->filling(AddChannel{{.dryRun = true}}));
    dialog->requests = dialog->filling(AddChannel());
    dialog->onDone = [&session](const Performed& reply) {
        Q_EMIT session.done("Added the channel. " + reply.summary());
    };
    dialog->start();
}

void testChannel(QWidget& parent, Session& session) {
    auto* dialog =
        new RequestDialog(parent, session, {session.ownLedger()}, "Test a channel", "Send a sample");
    Form& form = dialog->form();
    form.addText({{}, "channel", "Channel", "Its name in config.yaml."});
    dialog->requests = [&form](const Options& options) -> Result<Requests> {
        // With no channel to test, the request would send everything that is due.
        if (form.text("channel").empty())
            return fail({.message = "give a channel's name", .where = {.path = "channel"}});
        return Requests{Request::of(Notify{.testedChannel = form.text("channel")}, options)};
    };
    dialog->keepOpen();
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
    dialog->onDone = thenOpening(session, session.ownLedger());
    dialog->start();
}

} // namespace stillgreen::ui
