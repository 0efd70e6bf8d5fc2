#pragma once

#include "ui/session.h"

#include <QWidget>

namespace stillgreen::ui {

class AnswerCards;
class Inspector;
class KeyedTable;
class Label;
class LaneModel;

/// Whether things are fine, why the dashboard disagrees, and where to look.
class OverviewPage : public QWidget {
public:
    explicit OverviewPage(Session& session);

private:
    QWidget* buildLanesCard();
    void present();
    void inspect();

    Session& session_;
    Label* question_;
    AnswerCards* cards_;
    LaneModel* model_;
    KeyedTable* table_;
    Label* why_;
    Label* cautions_;
    Inspector* inspector_;
};

} // namespace stillgreen::ui
