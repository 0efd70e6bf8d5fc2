#include "ui/dialogs/request_dialog.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"

#include <QPushButton>
#include <QScreen>
#include <QScrollArea>

namespace stillgreen::ui {

Request dryRunOf(Request request) {
    request.values["--dry-run"] = {""};
    return request;
}

RequestDialog::RequestDialog(QWidget& parent, Session& session, Ledger ledger, const QString& title,
                             const QString& verb)
    : QDialog(&parent), session_(session), ledger_(std::move(ledger)), introduction_(new Label),
      reply_(named("Reply", new OutputView)), problem_(named("Refusal", new Label(Type::Body, Tone::Bad))),
      submit_(button(verb, [this] { submit(false); })),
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

void RequestDialog::offerTrial(const QString& text) {
    buttons_->insertWidget(0, button(text, [this] { submit(true); }));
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
    resize(QSize(showsReplies ? 760 : 520, isLong ? 660 : sizeHint().height())
               .boundedTo(screen()->availableSize() - QSize(0, 40)));
    open();
    (form_->isEmpty() ? static_cast<QWidget*>(findChild<QPushButton*>("Close")) : form_)->setFocus();
}

ReadOptions RequestDialog::readOptions() const {
    ReadOptions options = session_.readOptions();
    if (session_.ledger() != nullptr && &session_.ledger()->engine() == &ledger_.engine())
        options.now = session_.now();
    return options;
}

void RequestDialog::runPreview() {
    if (!preview)
        return;
    if (const std::optional<Request> request = preview()) {
        previewing_.start([each = *request, ledger = ledger_,
                           options = readOptions()] { return perform(each, ledger, options); },
                          [this](const Result<Reply>& reply) { present(reply); });
    } else {
        previewing_.cancel();
        present(Reply());
    }
}

void RequestDialog::submit(bool isTrial) {
    if (submitting_.busy())
        return;
    std::vector<Request> all = requests();
    if (isTrial)
        std::ranges::transform(all, all.begin(), dryRunOf);
    previewing_.cancel();
    submit_->setEnabled(false);
    problem_->setTone(Tone::Muted);
    problem_->present("Working…");
    submitting_.start(
        [all, ledger = ledger_, options = readOptions()] { return performAll(all, ledger, options); },
        [this, isTrial](const Result<Reply>& reply) {
            submit_->setEnabled(true);
            present(reply);
            if (!isTrial)
                finish(reply);
            if (!isVisible())
                deleteLater();
        });
}

void RequestDialog::finish(const Result<Reply>& reply) {
    session_.follow();
    if (!reply) {
        if (!isVisible())
            Q_EMIT session_.failed(windowTitle().toStdString() + " did not work.", reply.error());
        return;
    }
    if (!staysOpen_)
        accept();
    if (onDone)
        onDone(*reply);
    else
        Q_EMIT session_.done(reply->summary());
}

void RequestDialog::present(const Result<Reply>& reply) {
    if (reply || preview)
        reply_->presentPage(reply ? reply->page : Page());
    const QString field = form_->blame(reply ? "" : reply.error().where.path);
    problem_->setTone(Tone::Bad);
    if (reply)
        return problem_->present("");
    const Problem& problem = reply.error();
    std::vector lines{field.isEmpty() ? describe(problem) : field.toStdString() + ": " + problem.message};
    if (!problem.help.empty())
        lines.push_back(problem.help);
    problem_->presentLines(lines);
}

} // namespace stillgreen::ui
