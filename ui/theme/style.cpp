#include "ui/theme/style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>

namespace stillgreen::ui {
namespace {

Theme desktop = Theme::Light;

// Widgets ask for a look with the properties `role` and `tone`. Each $name is a token.
constexpr const char* sheet = R"(
QFrame[role="bar"] { background: $surface; border-bottom: 1px solid $border; }
QFrame[role="panel"], QScrollArea[role="panel"] { background: $surface; border: none; }
QFrame[role="card"] { background: $surface; border: 1px solid $border; border-radius: 8px; }
QFrame[role="replay"] { background: $warningSoft; border-bottom: 1px solid $warning; }
QLabel[role="pill"] { border-radius: 8px; padding: 2px 9px; }
QFrame[role="rule"] { background: $border; }
QMenuBar { background: $surface; border-bottom: 1px solid $border; padding: 1px 4px; }
QMenuBar::item { padding: 4px 10px; background: transparent; }
QMenuBar::item:selected { background: $accentSoft; border-radius: 4px; }
QStatusBar { background: $surface; border-top: 1px solid $border; color: $muted; }
QStatusBar::item { border: none; }
QToolTip { background: $surface; color: $text; border: 1px solid $border; padding: 4px; }

QPushButton, QLineEdit, QComboBox { background: $surface; border: 1px solid $border; border-radius: 6px; padding: 5px 10px; }
QPushButton { padding: 5px 13px; outline: none; }
QPushButton::menu-indicator { image: none; width: 0; }
QPushButton:hover { background: $window; }
QPushButton:checked, QPushButton:pressed { background: $accentSoft; color: $accent; }
QPushButton:focus, QLineEdit:focus, QComboBox:focus, QPlainTextEdit:focus { border-color: $accent; }
QPushButton[role="primary"] { background: $accent; border-color: $accent; color: $surface; }
QPushButton[role="primary"]:focus { border-color: $text; }
QPushButton[role="small"] { padding: 3px 8px; }
QPushButton[role="page"] { border-color: transparent; text-align: left; padding: 7px 12px; }
QPushButton[role="page"]:focus { border-color: $accent; }
QPushButton:disabled, QLineEdit:disabled { background: $window; border-color: $border; color: $muted; }
QComboBox::drop-down { border: none; width: 0; }
QComboBox QAbstractItemView { border: 1px solid $border; selection-background-color: $accentSoft; selection-color: $text; }
QTabWidget::pane { background: $surface; border: 1px solid $border; }
QTabBar::tab { background: transparent; color: $muted; padding: 6px 14px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTextBrowser { background: $surface; border: none; }
QLineEdit[invalid="true"] { border-color: $bad; }
QPlainTextEdit { background: $window; border: 1px solid $border; border-radius: 6px; padding: 4px; }
QProgressBar { background: $border; border: none; border-radius: 3px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }

QAbstractItemView { background: $surface; border: none; outline: none; }
QHeaderView::section { background: $surface; color: $muted; border: none; border-bottom: 1px solid $border; padding: 6px 14px; }
QHeaderView::section:hover { border-right: 1px solid $muted; color: $text; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
)";

QString styleSheet(const Tokens& colours) {
    QString text = sheet;
    for (const auto& [name, colour] : {std::pair{"$window", colours.window},
                                       {"$surface", colours.surface},
                                       {"$border", colours.border},
                                       {"$text", colours.text},
                                       {"$muted", colours.muted},
                                       {"$accentSoft", colours.accentSoft},
                                       {"$accent", colours.accent},
                                       {"$warningSoft", colours.warningSoft},
                                       {"$warning", colours.warning},
                                       {"$bad", colours.bad}})
        text.replace(name, colour.name());

    for (const Tone tone : {Tone::Muted, Tone::Good, Tone::Warning, Tone::Bad, Tone::Marked})
        text += QString(R"(QLabel[tone="%1"] { color: %2; }
                           QLabel[role="pill"][tone="%1"] { background: %3; }
                           QFrame[role="card"][tone="%1"] { background: %3; border-color: %2; })")
                    .arg(QString::number(static_cast<int>(tone)), colours.ink(tone).name(),
                         colours.background(tone).name());
    return text + QString(R"(QFrame[role="card"]:focus { border-color: %1; })").arg(colours.accent.name());
}

QPalette palette(const Tokens& colours) {
    QPalette palette(colours.text, colours.surface, colours.surface, colours.border, colours.border,
                     colours.text, colours.text, colours.surface, colours.window);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::HighlightedText, colours.surface);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, colours.muted);
    return palette;
}

} // namespace

void drawWithoutDisplay() {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // The offscreen platform warns of every window-system feature that it lacks.
    qInstallMessageHandler(
        [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& message) {
            if (!message.startsWith("This plugin does not support") && !message.startsWith("QStandardPaths"))
                std::fprintf(stderr, "%s\n", qPrintable(message));
        });
}

void prepareStyle() {
    desktop = QApplication::palette().window().color().lightness() < 128 ? Theme::Dark : Theme::Light;
    QApplication::setStyle("Fusion");
    QFont font = QApplication::font();
    if (QFontDatabase::hasFamily("Inter"))
        font.setFamily("Inter");
    font.setPointSizeF(std::max(font.pointSizeF(), 10.0));
    QApplication::setFont(font);
}

Theme desktopTheme() {
    return desktop;
}

void applyTheme(Theme theme) {
    setCurrentTheme(theme);
    // The style sheet outlasts a replay, so it is made from the usual colours.
    const UsualColours usual;
    QApplication::setPalette(palette(tokens()));
    qApp->setStyleSheet(styleSheet(tokens()));
}

} // namespace stillgreen::ui
