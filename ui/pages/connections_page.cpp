#include "ui/pages/connections_page.h"

#include "core/base/folders.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "ui/dialogs/connection_dialogs.h"

#include <QHeaderView>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

RowModel::Row connectionRow(const ConfiguredConnection& connection) {
    const std::string sort(nameOf(connection.sort));
    const Piece& state = connection.state;
    return {sort + '/' + connection.name,
            {{connection.name, "", glyphOf(state.tone)},
             {sort, connection.kind},
             {state.text, connection.detail, {}, state.tone}}};
}

} // namespace

ConnectionsPage::ConnectionsPage(const PageContext& context) : LivePage(context) {
    const auto forSelected = [this](auto dialog) {
        return [this, dialog] { dialog(*this, session(), *selected()); };
    };
    adding_->setLayout(row({button("Add a channel…", [this] { addChannel(*this, session()); }),
                            button("Add a source…", [this] { addSource(*this, session()); })}));
    log_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    log_->setMinimumHeight(3 * fontMetrics().height());
    table_->setMinimumHeight(3 * table_->verticalHeader()->defaultSectionSize());
    details_ = frame("card", column({row({{title_, 1},
                                          button("Test", [this] { test(); }),
                                          button("Edit…", forSelected(editConnection)),
                                          button("Remove…", forSelected(removeConnection))}),
                                     trial_,
                                     {log_, 1}},
                                    8, {16, 10, 16, 12}));
    setLayout(
        column({row({{column({new Label(Type::Heading, Tone::Plain, "Channels and sources"), where_}, 2), 1},
                     adding_}),
                {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1},
                {details_, 1}},
               10, pageMargins));
    details_->hide();
    setFirstFocus(table_);
    table_->allowSorting();
    table_->allowDragging({2, 1, 4});
    table_->shortenAsNames();
    table_->onCurrent = [this] { presentSelection(); };
    looks_.callOnTimeout(this, &ConnectionsPage::read);
    connect(&context.session, &Session::done, this, &ConnectionsPage::read);
}

void ConnectionsPage::showEvent(QShowEvent* /*event*/) {
    looks_.start(std::chrono::seconds(3));
    read();
}

void ConnectionsPage::hideEvent(QHideEvent* /*event*/) {
    looks_.stop();
}

const ConfiguredConnection* ConnectionsPage::selected() const {
    const QModelIndex current = table_->currentIndex();
    return current.isValid() ? &connections_.at(model_->givenIndexOf(current.row())) : nullptr;
}

void ConnectionsPage::read() {
    if (!isVisible())
        return;
    adding_->setVisible(!session().showsServer());
    if (session().showsServer()) {
        reading_.cancel();
        where_->present("");
        return present(
            fail(ProblemCode::Forbidden, "A server's channels and sources are set up on its own machine."));
    }
    where_->present("Those of this machine, in " + configurationFile());
    reading_.refresh(
        [ledger = session().ownLedger(), zone = session().zone()] {
            return configuredConnections(ledger, {clockNow(), zone});
        },
        [this](Result<std::vector<ConfiguredConnection>> connections) { present(std::move(connections)); });
}

void ConnectionsPage::present(Result<std::vector<ConfiguredConnection>> connections) {
    table_->setEmptyText(
        connections
            ? "There is none yet. A channel is where incidents are told, and a source is a scheduler to poll."
            : shown(describe(connections.error())));
    connections_ = std::move(connections).value_or(std::vector<ConfiguredConnection>());
    model_->setRows(transformed(connections_, connectionRow));
}

void ConnectionsPage::presentSelection() {
    const ConfiguredConnection* connection = selected();
    details_->setVisible(connection != nullptr);
    if (std::exchange(logIsOf_, table_->currentKey()) != table_->currentKey()) {
        testing_.cancel();
        readingLog_.cancel();
        trial_->present("");
        answer_ = {};
        log_->presentPage({});
    }
    if (connection == nullptr)
        return;
    const bool isChannel = connection->sort == ConfiguredConnection::Sort::Channel;
    title_->present((isChannel ? "The latest messages to " : "The latest polls of ") + connection->name);
    readingLog_.refresh(
        [copy = *connection, ledger = session().ownLedger(), zone = session().zone()] {
            return logOf(copy, ledger, {clockNow(), zone});
        },
        [this](const Result<Page>& log) {
            Page page = answer_;
            const Page entries = log ? *log : Page().line({describe(log.error()), Tone::Bad});
            std::ranges::copy(entries.blocks, std::back_inserter(page.blocks));
            log_->presentPage(page);
        });
}

void ConnectionsPage::test() {
    const Request request = requestToChange(selected()->sort, {.name = selected()->name, .dryRun = true},
                                            consoleOptions(session().readOptions()));
    trial_->setTone(Tone::Muted);
    trial_->present("Testing…");
    answer_ = {};
    testing_.start([request, ledger = session().ownLedger()] { return performAll({request}, {ledger}); },
                   [this](const Result<Performed>& reply) {
                       const bool hasPassed = reply && !reply->needsAttention;
                       trial_->setTone(hasPassed ? Tone::Good : Tone::Bad);
                       trial_->present(hasPassed ? "The test passed." : "The test failed.");
                       answer_ = reply ? reply->page : Page().line(describe(reply.error()));
                       presentSelection();
                   });
}

} // namespace stillgreen::ui
