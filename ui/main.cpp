#include "ui/main_window.h"
#include "ui/theme/style.h"

#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char** argv) {
    using namespace stillgreen;
    if (std::any_of(argv, argv + argc,
                    [](std::string_view word) { return word.starts_with("--screenshot"); }))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QCommandLineParser parser;
    parser.addHelpOption();
    parser.addOptions({{"screenshot", "Draw the window into this file and exit.", "OUT.png"},
                       {"size", "The window's size.", "WxH", "1440x880"},
                       {"theme", "light or dark.", "THEME", "light"}});
    parser.process(application);

    ui::prepareStyle();
    ui::applyTheme(fromName<ui::Theme>(parser.value("theme").toStdString()).value_or(ui::desktopTheme()));
    ui::Session session;
    ui::MainWindow window(session);
    window.resize(parser.value("size").section('x', 0, 0).toInt(),
                  parser.value("size").section('x', 1).toInt());
    window.show();
    if (!parser.positionalArguments().isEmpty())
        session.open(parser.positionalArguments().front().toStdString());
    if (!parser.isSet("screenshot"))
        return QApplication::exec();
    while (session.busy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
    return window.grab().save(parser.value("screenshot")) ? 0 : 2;
}
