#include "ui/dialogs/connection_dialogs.h"

#include "app/notify/channel.h"
#include "app/notify/operations.h"
#include "app/sources/operations.h"
#include "app/sources/source.h"
#include "core/base/text.h"
#include "snapshots/documents/yaml.h"
#include "ui/dialogs/request_dialog.h"
#include "ui/text.h"

#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

using ConnectionSort = ConfiguredConnection::Sort;

constexpr std::string_view usualSourceKeys = "every prefix tags";

std::string helpForKey(std::string_view key) {
    static const std::map<std::string_view, std::string_view> helps{
        {"every", "How often to poll. By default 5m."},
        {"prefix", "Goes before each lane's id, as prod/"},
        {"tags", "For each of its lanes, as [prod, db]"},
        {"repo", "As acme/shop, or a backup repository"},
        {"run", "A program and its arguments, as [jobs, --json]"},
        {"encoding", "Of an answer that is not UTF-8, as windows-1252"},
        {"path", "A file or a folder. For the kind file, a pattern, as /srv/dumps/shop-*.gz"},
        {"minSize", "The fewest bytes that a good file holds. By default, a hundredth of the last good one."},
        {"settle", "How long a file has to stay unchanged before it counts. By default 1m."},
        {"query", "One SELECT with a column ended_at. Other numbers are metrics."},
        {"topic", "A long name that nobody could guess"},
        {"url", "An address, or {env: NAME}, or {file: PATH}"},
        {"from", "The sender's address"},
        {"to", "An address, or several, as [a@example.com, b@example.com]"}};
    if (isCredential(key))
        return "The secret, or {env: NAME}, or {file: PATH}";
    return helps.contains(key) ? std::string(helps.at(key)) : "";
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
        form.addText({.argument = entryKey(entry, key),
                      .name = std::string(key),
                      .label = labelOfKey(key),
                      .help = helpForKey(key),
                      .isSecret = isCredential(key)});
    }
    form.onEdited = [&form, kinds, keys] {
        const Kind& kind = **std::ranges::find(kinds, form.text("kind"), &Kind::name);
        for (const std::string_view key : keys)
            form.setShown(key, isOneOf(key, kind.keys));
    };
    form.onEdited();
}

template <class Kind>
std::string keysOfKind(std::span<const Kind* const> kinds, std::string_view name) {
    const auto kind = std::ranges::find(kinds, name, &Kind::name);
    return kind != kinds.end() ? std::string((*kind)->keys) : "kind";
}

/// The keys to offer for editing: those of the entry's kind, and any other that it has.
std::vector<std::string> keysToEdit(const ConfiguredConnection& connection) {
    std::string usual = keysOfKind(notify::allKinds(), connection.kind);
    if (connection.sort == ConnectionSort::Source)
        usual = fmt::format("{} {}", keysOfKind(sources::allKinds(), connection.kind), usualSourceKeys);
    std::vector<std::string> keys;
    for (const std::string_view key : words(usual))
        keys.emplace_back(key);
    for (const auto& each : connection.entry.items())
        if (each.key() != "kind" && !each.key().empty() && std::ranges::count(keys, each.key()) == 0)
            keys.push_back(each.key());
    return keys;
}

Form::Field fieldForKey(const ConfiguredConnection& connection, const std::string& key) {
    const Json value = connection.entry.value(key, Json());
    Form::Field field{.name = key, .label = labelOfKey(key), .help = helpForKey(key)};
    if (value.is_string())
        field.value = value;
    else if (!value.is_null())
        field.value = yaml::writtenMember("key", value).substr(std::string_view("key: ").size());
    // A channel's address is often all that is needed to post to it.
    const bool isAddress = connection.sort == ConnectionSort::Channel && isOneOf(key, "url topic");
    field.isSecret = (!value.is_structured() && (isCredential(key) || isAddress)) ||
                     (key == "headers" && !value.is_null());
    return field;
}

} // namespace

void addSource(QWidget& parent, Session& session) {
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, "Add a source", "Add");
    Form& form = dialog->form();
    dialog->introduce("A source is a scheduler that Stillgreen polls. It is added to config.yaml only if a "
                      "trial poll works.");
    addKinds(form, &AddSource::entry, sources::allKinds(), usualSourceKeys);
    dialog->offerTrial("Test", dialog->filling(AddSource{{.dryRun = true}}));
    dialog->requests = dialog->filling(AddSource());
    dialog->onDone = [&session](const Performed& /*reply*/) {
        if (!session.showsOwnLedger())
            session.openOwnLedger();
        Q_EMIT session.done("Added the source.");
    };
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

Request requestToChange(ConnectionSort sort, EntryChange change, const Options& options) {
    if (sort == ConnectionSort::Channel)
        return Request::of(SetChannel{std::move(change)}, options);
    return Request::of(SetSource{std::move(change)}, options);
}

void editConnection(QWidget& parent, Session& session, const ConfiguredConnection& connection) {
    const std::string what = fmt::format("the {} {}", nameOf(connection.sort), connection.name);
    auto* dialog = new RequestDialog(parent, session, {session.ownLedger()}, shown("Edit " + what), "Save");
    Form& form = dialog->form();
    dialog->introduce("It is tested first, and saved only if that works. A field that you empty is removed.");
    const std::vector<std::string> keys = keysToEdit(connection);
    for (const std::string& key : keys)
        form.addText(fieldForKey(connection, key));
    const auto changing = [&](bool dryRun) {
        return [&form, keys, sort = connection.sort, name = connection.name,
                dryRun](const Options& options) -> Result<Requests> {
            EntryChange change{.name = name, .dryRun = dryRun};
            for (const std::string& key : keys) {
                if (form.isChanged(key) && form.text(key).empty())
                    change.unset.push_back(key);
                else if (form.isChanged(key))
                    change.keys.push_back(key + '=' + form.text(key));
            }
            return Requests{requestToChange(sort, std::move(change), options)};
        };
    };
    dialog->offerTrial("Test", changing(true));
    dialog->requests = changing(false);
    dialog->onDone = [&session, what](const Performed& /*reply*/) {
        Q_EMIT session.done("Changed " + what + '.');
    };
    dialog->start();
}

void removeConnection(QWidget& parent, Session& session, const ConfiguredConnection& connection) {
    auto* dialog = new RequestDialog(
        parent, session, {session.ownLedger()},
        shown(fmt::format("Remove the {} {}", nameOf(connection.sort), connection.name)), "Remove");
    if (connection.sort == ConnectionSort::Channel) {
        dialog->introduce("Nothing more is sent to " + connection.name +
                          ", and its keys leave config.yaml. It cannot be undone.");
        dialog->requests = dialog->filling(RemoveChannel{connection.name});
    } else {
        dialog->introduce(connection.name +
                          " is no longer polled, and its keys leave config.yaml. It cannot be undone. "
                          "Lanes that you keep become “not observed” when they fall due.");
        dialog->form().addSwitch(
            {&RemoveSource::retiresLanes, "retire-lanes", "Its lanes", "Retire them too"});
        dialog->requests = dialog->filling(RemoveSource{connection.name});
    }
    dialog->start();
}

} // namespace stillgreen::ui
