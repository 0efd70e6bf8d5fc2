#pragma once

#include "app/present/times.h"
#include "core/reconcile/lane.h"

#include <QWidget>

namespace stillgreen::ui {

/// A lane's last few runs: how and when each ended, and how long it took, also as a bar.
class RecentRuns : public QWidget {
public:
    /// Returns whether there are any to show.
    bool present(const Lane* lane, const Times& times);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Row {
        Outcome outcome;
        QString when;
        QString length;
        double seconds = 0;
    };

    std::vector<Row> rows_;
};

} // namespace stillgreen::ui
