#pragma once

#include "ui/dialogs/form.h"
#include "ui/requests.h"
#include "ui/session.h"

#include <QDialog>

class QBoxLayout;
class QPushButton;

namespace stillgreen::ui {

class Label;
class OutputView;

/// Asks for an operation's arguments, shows what it would do, and runs it. A refusal is shown in the dialog,
/// which keeps what was typed. It deletes itself.
class RequestDialog : public QDialog {
public:
    /// `verb` is on the button that does it.
    RequestDialog(QWidget& parent, Session& session, Ledger ledger, const QString& title,
                  const QString& verb);

    Form& form() { return *form_; }
    void introduce(std::string_view text);
    void showPage(const Page& page);
    /// Adds a button that runs the requests with `--dry-run`.
    void offerTrial(const QString& text);
    /// Shows the reply in the dialog, and leaves that open.
    void keepOpen() { staysOpen_ = true; }

    /// What the button does.
    std::function<std::vector<Request>()> requests;
    /// Run as one types, and its reply shown. It must change nothing.
    std::function<std::optional<Request>()> preview;
    /// By default the status bar shows the reply's first line.
    std::function<void(const Reply&)> onDone;

    /// Once the fields and those functions are there.
    void start();

private:
    ReadOptions readOptions() const;
    void runPreview();
    void submit(bool isTrial);
    void finish(const Result<Reply>& reply);
    void present(const Result<Reply>& reply);

    Session& session_;
    Ledger ledger_;
    Form* form_ = new Form;
    Label* introduction_;
    OutputView* reply_;
    Label* problem_;
    QPushButton* submit_;
    QBoxLayout* buttons_;
    LatestJob previewing_;
    LatestJob submitting_;
    bool staysOpen_ = false;
};

/// `request`, as a trial that changes nothing.
[[nodiscard]] Request dryRunOf(Request request);

} // namespace stillgreen::ui
