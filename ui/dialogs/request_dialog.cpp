#include "ui/dialogs/request_dialog.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"
#include "ui/window_words.h"

#include <QPushButton>
#include <QScreen>
#include <QScrollArea>

namespace stillgreen::ui {

namespace {

/// The work for a worker: it runs the requests, or gives the problem of making them.
auto performing(Result<Requests> requests, Destination destination) {
    return [requests = std::move(requests), destination = std::move(destination)] {
        return requests.and_then([&](const Requests& all) { return performAll(all, destination); });
    };
}

} // namespace

RequestDialog::RequestDialog(QWidget& parent, Session& session, Destination destination, const QString& title,
                             const QString& verb)
    : QDialog(&parent), session_(session), destination_(std::move(destination)), introduction_(new Label),
      reply_(named("Reply", new OutputView)), problem_(named("Refusal", new Label(Type::Body, Tone::Bad))),
      submit_(button(verb, [this] { submit(requests, false); })),
      buttons_(row({spring, button("Close", [this] { reject(); }), submit_})) {
    setWindowTitle(title);
    submit_->setProperty("role", "primary");
    submit_->setDefault(true);
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    for (QWidget* part : std::array<QWidget*, 3>{introduction_, reply_, problem_})
        part->hide();
    // A change that is under way is seen to its end, so that its failure is told of.
    connect(this, &QDialog::finished, this, [this] {
        if (!submitting_.busy())
            deleteLater();
    });
}

void RequestDialog::introduce(std::string_view text) {
    introduction_->setText(shown(text));
}

void RequestDialog::showPage(const Page& page) {
    reply_->presentPage(page);
}

void RequestDialog::makeOptional() {
    submit_->setProperty("role", "");
    submit_->setDefault(false);
    submit_->setAutoDefault(false);
}

void RequestDialog::offerTrial(const QString& text, MakeRequests trial) {
    buttons_->insertWidget(0, button(text, [this, trial = std::move(trial)] { submit(trial, true); }));
}

void RequestDialog::start() {
    constexpr int tallestForm = 330;
    const bool isLong = form_->sizeHint().height() > 2 * tallestForm;
    QWidget* fields = isLong ? scrolling(column({form_}, 0, {10, 10, 10, 10})) : static_cast<QWidget*>(form_);
    setLayout(column({introduction_,
                      {fields, isLong ? 3 : 0},
                      {reply_, 1},
                      problem_,
                      {static_cast<QWidget*>(nullptr), 0},
                      buttons_},
                     12, {18, 16, 18, 16}));
    submit_->setVisible(requests != nullptr);
    introduction_->setVisible(!introduction_->text().isEmpty());
    const bool showsReplies =
        preview || staysOpen_ || buttons_->count() > 3 || !reply_->document()->isEmpty();
    reply_->setVisible(showsReplies);
    form_->onEdited = [this, own = form_->onEdited] {
        if (own)
            own();
        runPreview();
    };
    runPreview();
    resize(
        QSize(showsReplies ? 760 : 520, isLong ? 660 : std::max(sizeHint().height(), showsReplies ? 420 : 0))
            .boundedTo(screen()->availableSize() - QSize(0, 40)));
    open();
    (form_->isEmpty() ? static_cast<QWidget*>(findChild<QPushButton*>("Close")) : form_)->setFocus();
}

Options RequestDialog::options() const {
    ReadOptions options = session_.readOptions();
    if (session_.ledger() != nullptr && &session_.ledger()->engine() == &destination_.ledger.engine())
        options.now = session_.now();
    return consoleOptions(std::move(options));
}

void RequestDialog::runPreview() {
    if (preview)
        previewing_.start(performing(preview(options()), destination_),
                          [this](const Result<Performed>& reply) { present(reply); });
}

void RequestDialog::submit(const MakeRequests& make, bool isTrial) {
    if (submitting_.busy())
        return;
    previewing_.cancel();
    submit_->setEnabled(false);
    problem_->setTone(Tone::Muted);
    problem_->present("Working…");
    submitting_.start(performing(make(options()), destination_),
                      [this, isTrial](const Result<Performed>& reply) {
                          submit_->setEnabled(true);
                          present(reply);
                          if (!isTrial)
                              finish(reply);
                          if (!isVisible())
                              deleteLater();
                      });
}

void RequestDialog::finish(const Result<Performed>& reply) {
    session_.follow();
    const std::string failure = windowTitle().toStdString() + " did not work.";
    if (!reply) {
        if (!isVisible())
            Q_EMIT session_.failed(failure, reply.error());
        return;
    }
    Q_EMIT session_.mended(failure);
    if (!staysOpen_)
        accept();
    if (onDone)
        onDone(*reply);
    else
        Q_EMIT session_.done(reply->summary());
}

void RequestDialog::present(const Result<Performed>& reply) {
    if (reply || preview)
        reply_->presentPage(reply ? reply->page : Page());
    const QString field = form_->blame(reply ? "" : reply.error().where.path);
    problem_->setTone(Tone::Bad);
    if (reply)
        return problem_->present("");
    const Problem& problem = reply.error();
    std::vector<std::string> lines = linesOf(problem);
    if (!field.isEmpty())
        lines.front() = field.toStdString() + ": " + problem.message;
    problem_->presentLines(lines);
}

} // namespace stillgreen::ui
