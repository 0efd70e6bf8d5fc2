#pragma once

#include <QWidget>

namespace stillgreen::ui {

/// Says in words what each mark of the timeline means. It leaves out what there is no room for.
class Legend : public QWidget {
public:
    Legend();

    /// Sets the total time for which the dashboard was wrongly healthy, in words.
    void setFalseGreen(const QString& total);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString falseGreen_;
};

} // namespace stillgreen::ui
