#include "ui/shell/status_line.h"

#include "app/doctor/duties.h"
#include "app/operation/client_operations.h"
#include "app/present/readings.h"
#include "core/base/text.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_box.h"

#include <QPushButton>
#include <csignal>

namespace stillgreen::ui {

StatusLine::StatusLine(Session& session, QAction* undo) : session_(session), undo_(undo) {
    constexpr std::chrono::seconds messageLasts{10};
    QPushButton* undoButton = smallButton("Undo", undo);
    undoButton->setFont(fontFor(Type::Small));
    undoButton->setStyleSheet("padding: 0 8px");
    auto* line = new QWidget;
    line->setLayout(
        row({contents_, named("Read as", readings_), named("Message", message_), undoButton, spring,
             named("You", caller_), named("Polling", polling_), named("Sending", sending_)},
            16, {10, 0, 10, 0}));
    line->setMinimumHeight(fontMetrics().height() + 2);
    addPermanentWidget(line, 1);
    setSizeGripEnabled(false);

    messageTimer_.setSingleShot(true);
    messageTimer_.callOnTimeout(this, [this] {
        // A message stays for as long as it offers an undo.
        if (undo_->isEnabled())
            return messageTimer_.start();
        message_->present("");
    });
    // A replay only suspends the undo, which must not come back without its message.
    connect(undo, &QAction::enabledChanged, this, [=, this](bool isOffered) {
        if (isOffered) {
            message_->present(lastMessage_);
            messageTimer_.start(messageLasts);
        }
    });
    connect(&session, &Session::done, this, [=, this](const std::string& what) {
        lastMessage_ = what;
        message_->present(what);
        messageTimer_.start(messageLasts);
    });
    connect(&session, &Session::opened, this, [this] {
        if (serves_ && !service_ && session_.showsOwnLedger())
            startService();
        asking_.cancel();
        presentDuties();
    });
    connect(&session, &Session::changed, this, &StatusLine::present);
    connect(&session, &Session::ticked, this, [this] {
        presentTroubles();
        // A server is asked less often, to keep an idle console's traffic low.
        const std::chrono::seconds interval(session_.showsServer() ? 30 : 5);
        if (!asking_.busy() && clockNow() - askedAt_ >= interval)
            presentDuties();
    });
}

/// Starts polling and sending. A broken configuration is reported, and is read again once it has been fixed.
void StatusLine::startService() {
    // A warning is shown by `presentTroubles` for as long as it holds. News never replaces an offer to undo.
    const auto tell = [this](service::Severity severity, const std::string& text) {
        if (severity == service::Severity::Warning)
            return;
        QMetaObject::invokeMethod(
            this,
            [this, text] {
                if (!undo_->isEnabled())
                    Q_EMIT session_.done("In the background: " + text);
            },
            Qt::QueuedConnection);
    };
    std::signal(SIGPIPE, SIG_IGN);
    const auto configuration = service::Configuration::load();
    if (!configuration) {
        startFault_ = "nothing is polled or sent: " + describe(configuration.error());
        standIn_ = std::make_shared<service::Configuration>();
    }
    service_ =
        std::make_unique<service::Service>(session_.ownLedger(), configuration.value_or(standIn_), tell);
    presentTroubles();
}

void StatusLine::presentTroubles() {
    if (!service_)
        return;
    std::vector<std::string> troubles = service_->troubles();
    if (service_->configuration() == standIn_)
        troubles.insert(troubles.begin(), startFault_);
    if (std::exchange(troubles_, troubles) != troubles)
        onTroubles(troubles);
}

void StatusLine::present() {
    contents_->present(counted(session_.status()->assessment.lanes.size(), "lane") + " · " +
                       counted(session_.records().records.size(), "record"));
    caller_->present(session_.showsServer() ? "You are " + callerInWords(*session_.caller()) : "");
    presentReadings();
    if (std::exchange(wasLost_, session_.lost().has_value()) != session_.lost().has_value()) {
        asking_.cancel();
        presentDuties();
    }
}

void StatusLine::presentReadings() {
    std::vector<std::string> titles;
    std::string account;
    std::size_t remarks = 0;
    for (const Reading& reading : *session_.timeline()->workspace.readings()) {
        if (!isWorthTelling(reading))
            continue;
        if (std::ranges::count(titles, reading.title) == 0)
            titles.emplace_back(reading.title);
        account += printable(readingInWords(reading)) + '\n';
        for (const auto& lines : {remarksOn(reading), reading.linesToPaste})
            for (const std::string& line : lines)
                account += "  " + printable(line) + '\n';
        remarks += remarksOn(reading).size();
    }
    const std::string notes = remarks > 0 ? counted(remarks, "note") : "";
    readings_->present(joinFacts({prefixed("Read as ", listed(titles)), notes}));
    readings_->setLink([this, account] { showText(*window(), "How the files were read", account); });
}

void StatusLine::presentDuties() {
    const auto show = [this](const Duties& duties) {
        for (const auto& [label, duty] : {std::pair{polling_, duties.polling}, {sending_, duties.sending}}) {
            label->present(duty.text);
            label->setTone(duty.tone);
        }
    };
    askedAt_ = clockNow();
    if (session_.lost())
        return show({{"Polling and sending are unknown", Tone::Warning}});
    // The lanes of sources and channels, which tell of both, may be hidden from a narrow token.
    if (session_.isNarrow())
        return show({});
    if (session_.origin().kind == Origin::Kind::Sample)
        return show({{"A sample: nothing is really polled or sent", Tone::Muted}});
    if (session_.ledger() == nullptr)
        return show({{"Nothing is polled or sent for a file", Tone::Muted}});
    const auto here =
        service_ && session_.showsOwnLedger() ? std::optional(service_->activity()) : std::nullopt;
    asking_.start([ledger = *session_.ledger(), present = session_.present(),
                   here] { return dutiesOf(ledger, *present, here); },
                  show);
}

} // namespace stillgreen::ui
