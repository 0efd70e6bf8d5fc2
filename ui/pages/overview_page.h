#pragma once

#include "ui/pages/destinations.h"
#include "ui/session.h"

#include <QWidget>

class QLineEdit;

namespace stillgreen::ui {

class AnswerCards;
class Inspector;
class Label;
class LaneModel;
class Legend;
class TimelineTable;

/// Whether things are fine, why the dashboard disagrees, and where to look.
class OverviewPage : public QWidget {
public:
    /// `showRecord` is where a link to a record leads.
    OverviewPage(Session& session, Destinations destinations);

    TimelineTable& timeline() { return *table_; }
    void focusFilter();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* buildLanesCard();
    void present();
    void inspect();

    Session& session_;
    Label* question_;
    AnswerCards* cards_;
    Label* cautions_;
    QLineEdit* filter_;
    Label* hint_;
    LaneModel* model_;
    TimelineTable* table_;
    Legend* legend_;
    Label* why_;
    QWidget* whyBox_ = new QWidget;
    Inspector* inspector_;
};

} // namespace stillgreen::ui
