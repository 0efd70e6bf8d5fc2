#pragma once

#include "ui/session.h"
#include "ui/widgets/instant_field.h"
#include "ui/widgets/labels.h"

#include <QTimer>

class QProgressBar;
class QPushButton;

namespace stillgreen::ui {

/// The bar above the pages. It shows what is open and at which instant, with buttons to navigate, open and
/// export.
class TopBar : public QFrame {
public:
    struct Actions {
        QAction* back;
        QAction* forward;
        QAction* palette;
        QAction* open;
        QAction* now;
        QAction* resetTime;
        QAction* copyReport;
        QAction* handover;
        QAction* exportSnapshot;
    };

    TopBar(Session& session, const Actions& actions);

    void focusInstant();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void present();
    void presentOpening();

    Session& session_;
    Label* name_ = new OneLine(Type::Emphasis);
    QWidget* verified_ = new QWidget;
    Label* verification_ = new OneLine(Type::Small, Tone::Muted);
    QWidget* opening_ = new QWidget;
    QProgressBar* progress_;
    QTimer progressTimer_;
    QWidget* timeAndExport_ = new QWidget;
    Pill* moment_ = new Pill;
    InstantField* instant_ = new InstantField;
    Label* zone_ = new OneLine(Type::Small, Tone::Muted);
    QPushButton* palette_;
    QPushButton* copy_;
    QPushButton* handover_;
    QPushButton* now_;
    QPushButton* reset_;
};

} // namespace stillgreen::ui
