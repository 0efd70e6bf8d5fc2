#include "ui/dialogs/handover_dialog.h"

#include "app/present/handover.h"
#include "ui/session.h"
#include "ui/widgets/instant_field.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"
#include "ui/window_words.h"

#include <QClipboard>
#include <QDialog>
#include <QGuiApplication>
#include <QPushButton>
#include <QScreen>

namespace stillgreen::ui {
namespace {

class HandoverDialog : public QDialog {
public:
    HandoverDialog(QWidget& parent, Session& session) : QDialog(&parent), session_(session) {
        setWindowTitle("Handover");
        setAttribute(Qt::WA_DeleteOnClose);
        copy_->setProperty("role", "primary");
        copy_->setDefault(true);
        from_->onEntered = [this](Instant from) { write(from); };
        setLayout(column({row({new OneLine(Type::Body, Tone::Plain, "The shift began at"), from_,
                               new OneLine(Type::Small, Tone::Muted, session.zone().name()), spring}),
                          {text_, 1},
                          problem_,
                          row({spring, button("Close", [this] { reject(); }), copy_})},
                         12, {18, 16, 18, 16}));
        resize(QSize(900, 680).boundedTo(screen()->availableSize() - QSize(0, 40)));
        write(std::chrono::floor<std::chrono::minutes>(session.status()->times.asOf - newByDefault));
        text_->setFocus();
    }

private:
    void write(Instant from) {
        from_->present({from, session_.zone()});
        copy_->setEnabled(false);
        StatusQuery query{.now = session_.now(), .zone = session_.zone()};
        if (session_.moment() != Session::Moment::Now)
            query.asOf = session_.status()->times.asOf;
        writing_.start(
            [workspace = session_.timeline()->workspace, query, from]() -> Result<std::string> {
                const Handover handover = TRY(handoverOf(workspace, query, from));
                return toMarkdown(withoutCommandLine(report(handover).page()));
            },
            [this](const Result<std::string>& markdown) {
                text_->presentOutput(markdown.value_or(""));
                problem_->presentLines(markdown ? std::vector<std::string>() : linesOf(markdown.error()));
                copy_->setEnabled(markdown.has_value());
            });
    }

    void copyAndClose() {
        QGuiApplication::clipboard()->setText(text_->toPlainText());
        Q_EMIT session_.done("Copied the handover.");
        accept();
    }

    Session& session_;
    InstantField* from_ = named("The shift began at", new InstantField);
    OutputView* text_ = named("Handover", new OutputView);
    Label* problem_ = named("Refusal", new Label(Type::Body, Tone::Bad));
    QPushButton* copy_ = button("Copy", [this] { copyAndClose(); });
    LatestJob writing_;
};

} // namespace

void showHandover(QWidget& parent, Session& session) {
    if (session.requireKnown("The handover could not be written."))
        (new HandoverDialog(parent, session))->open();
}

} // namespace stillgreen::ui
