#pragma once

#include "ui/pages/live_page.h"

class QComboBox;
class QLineEdit;
class QPushButton;

namespace stillgreen::ui {

class AnswerCards;
class Inspector;
class Label;
class LaneModel;
class Legend;
class TimelineTable;

/// Whether things are fine, why the dashboard disagrees, and where to look.
class OverviewPage : public LivePage {
public:
    explicit OverviewPage(const PageContext& context);

    TimelineTable& timeline() { return *table_; }
    Subject subject() const override;
    bool focusSearch() override;

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* buildLanesCard();
    void startAfresh();
    void arrange();
    void presentCautions();
    void inspect();

    AnswerCards* cards_;
    Label* cautions_;
    QLineEdit* filter_;
    QPushButton* onlyProblems_;
    QComboBox* grouping_;
    QWidget* presets_ = nullptr;
    LaneModel* model_;
    TimelineTable* table_;
    Legend* legend_;
    Inspector* inspector_;
};

} // namespace stillgreen::ui
