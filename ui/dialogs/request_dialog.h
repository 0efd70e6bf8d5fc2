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
    /// Makes requests with these options from the form, as it stands.
    using MakeRequests = std::function<Result<Requests>(const Options&)>;

    /// `verb` is on the button that does it.
    RequestDialog(QWidget& parent, Session& session, Destination destination, const QString& title,
                  const QString& verb);

    Form& form() { return *form_; }
    void introduce(std::string_view text);
    void showPage(const Page& page);
    /// Makes the button a plain one that Enter does not press, for a dialog that mainly informs.
    void makeOptional();
    /// Adds a button that runs these requests, and leaves the dialog open.
    void offerTrial(const QString& text, MakeRequests trial);
    /// Makes one request from `arguments`, filled in by the form.
    template <class Arguments>
    MakeRequests filling(Arguments arguments) const {
        return [this, arguments](const Options& options) {
            return form_->filled(Request::of(arguments, options)).map([](const Request& one) {
                return Requests{one};
            });
        };
    }
    /// Shows the reply in the dialog, and leaves that open.
    void keepOpen() { staysOpen_ = true; }

    /// What the button does. With none, there is no button.
    MakeRequests requests;
    /// These requests are run as the user types, and their reply is shown. They must change nothing.
    MakeRequests preview;
    /// By default the status bar shows the reply's first line.
    std::function<void(const Performed&)> onDone;

    /// Opens the dialog. Call it once the fields and the functions above are set.
    void start();

private:
    Options options() const;
    void runPreview();
    void submit(const MakeRequests& make, bool isTrial);
    void finish(const Result<Performed>& reply);
    void present(const Result<Performed>& reply);

    Session& session_;
    Destination destination_;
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

} // namespace stillgreen::ui
