#pragma once

#include "ui/session.h"

#include <QMainWindow>

namespace stillgreen::ui {

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(Session& session);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void chooseFile();
    void chooseExport();

    Session& session_;
};

} // namespace stillgreen::ui
