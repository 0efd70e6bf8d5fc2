#include "app/present/page.h"
#include "core/base/abandoned_threads.h"
#include "core/base/folders.h"
#include "core/base/version.h"
#include "core/process/arguments.h"
#include "ui/main_window.h"
#include "ui/pages/evidence_page.h"
#include "ui/pages/welcome_page.h"
#include "ui/shell/preferences.h"
#include "ui/shell/status_line.h"
#include "ui/start.h"
#include "ui/text.h"
#include "ui/theme/style.h"

#include <QApplication>
#include <QTemporaryDir>

namespace {

using namespace stillgreen;
using namespace stillgreen::ui;

int complain(const Problem& problem) {
    std::fprintf(stderr, "stillgreen-console: %s\n%s\n", printable(describe(problem)).c_str(),
                 printable(problem.help).c_str());
    return exitProblem;
}

/// Saves a picture of the window. If a file was refused, the picture shows the error, and the error is also
/// returned.
Result<int> takeScreenshot(MainWindow& window, Session& session, const QString& path) {
    std::optional<Problem> refusal;
    const QObject listener;
    QObject::connect(&session, &Session::failed, &listener,
                     [&](const std::string&, const Problem& problem) { refusal = problem; });
    MainWindow::settle();
    TRY(savePicture(window.grab().toImage(), path.toStdString()));
    return refusal ? Result<int>(fail(*refusal)) : 0;
}

Result<int> run(const QStringList& arguments, bool displayed) {
    const Start start = TRY(parseStart(arguments));
    const bool screenshot = !start.screenshot.isEmpty();
    if (!screenshot && !displayed)
        return fail(ProblemCode::Usage, "there is no display to open the console on",
                    "Draw it into a file with --screenshot OUT.png.");

    // A screenshot neither depends on what the user last did, nor leaves a trace.
    const auto scratch = screenshot ? std::make_unique<QTemporaryDir>() : nullptr;
    Preferences preferences(scratch ? scratch->filePath("console.ini") : Preferences::usualFile());
    prepareStyle();
    applyTheme(start.theme.value_or(preferences.theme().value_or(desktopTheme())));

    Session session(start.reading, start.ledger, start.connection);
    MainWindow window(session, preferences);
    if (start.reading.zone)
        session.setZone(*start.reading.zone);
    if (start.size)
        window.resize(*start.size);
    else if (!screenshot)
        window.fitScreen();
    window.show();
    const auto applyStart = [&] {
        if (start.now)
            session.showNow();
        window.evidence().setQuery(start.query);
        window.showPage(start.page.value_or(start.query.isEmpty() ? window.page() : PageId::Evidence));
        if (!start.lane.empty())
            window.lead(Subject::lane(start.lane));
        if (start.tab)
            window.lane().showTab(*start.tab);
    };
    QObject::connect(&session, &Session::opened, &window, applyStart, Qt::SingleShotConnection);
    if (start.origin)
        session.open(*start.origin, start.asOf);
    if (screenshot)
        return takeScreenshot(window, session, start.screenshot);

    window.statusLine().serveOwnLedger();
    if (!start.origin)
        window.welcome().discover();
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) try {
    const bool displayed = hasDisplay() || !environmentValue("QT_QPA_PLATFORM").empty();
    if (!displayed || std::any_of(argv, argv + argc,
                                  [](std::string_view word) { return word.starts_with("--screenshot"); }))
        drawWithoutDisplay();
    const QApplication application(argc, argv);
    QApplication::setApplicationName("stillgreen-console");
    QApplication::setDesktopFileName("stillgreen-console");
    QApplication::setApplicationVersion(qt(version()));
    const QStringList arguments = QApplication::arguments();
    process::hideUrlsIn({argv + 1, argv + argc});
    const Result<int> status = run(arguments, displayed);
    return exitSafely(status ? *status : complain(status.error()));
} catch (const std::exception& error) {
    std::fprintf(stderr, "stillgreen-console: %s\n", error.what());
    return exitProblem;
}
