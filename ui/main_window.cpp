#include "ui/main_window.h"

#include "ui/pages/overview_page.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/layouts.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <QStackedWidget>
#include <QStatusBar>

namespace stillgreen::ui {

MainWindow::MainWindow(Session& session) : session_(session) {
    setAcceptDrops(true);
    QMenu* file = menuBar()->addMenu("&File");
    QAction* open = file->addAction("&Open…", QKeySequence::Open, this, &MainWindow::chooseFile);
    QAction* save = file->addAction("&Export…", QKeySequence("Ctrl+E"), this, &MainWindow::chooseExport);
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
    save->setEnabled(false);

    auto* name = new OneLine(Type::Emphasis);
    auto* asOf = new OneLine(Type::Body, Tone::Muted);
    auto* banner = new Banner;
    auto* pages = new QStackedWidget;
    auto* nothing = new Label(Type::Body, Tone::Muted, "Open a snapshot, or drop one here.");
    nothing->setAlignment(Qt::AlignCenter);
    pages->addWidget(nothing);
    pages->addWidget(new OverviewPage(session));
    QFrame* bar = frame(
        "bar", row({button("Open…", open), name, spring, asOf, button("Export…", save)}, 12, {12, 8, 12, 8}));
    setCentralWidget(frame("page", column({bar, banner, {pages, 1}}, 0)));

    connect(&session, &Session::failed, banner, &Banner::present);
    connect(&session, &Session::done, this,
            [this](const std::string& what) { statusBar()->showMessage(shown(what)); });
    connect(&session, &Session::statusChanged, this, [=, this] {
        const Status& status = *session_.status();
        name->present(status.source);
        asOf->present("As of " + status.times.full(status.assessment.asOf));
        banner->hide();
        save->setEnabled(true);
        pages->setCurrentIndex(1);
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    session_.open(event->mimeData()->urls().value(0).toLocalFile().toStdString());
}

void MainWindow::chooseFile() {
    if (const QString path = QFileDialog::getOpenFileName(this, "Open"); !path.isEmpty())
        session_.open(path.toStdString());
}

void MainWindow::chooseExport() {
    if (const QString path = QFileDialog::getSaveFileName(this, "Export", "snapshot.json"); !path.isEmpty())
        session_.exportTo(path.toStdString());
}

} // namespace stillgreen::ui
