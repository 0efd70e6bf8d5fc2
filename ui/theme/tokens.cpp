#include "ui/theme/tokens.h"

#include <QFontDatabase>
#include <QGuiApplication>
#include <QPainter>
#include <map>
#include <utility>

namespace stillgreen::ui {
namespace {

Theme chosen = Theme::Light;
bool isGreenWithheld = false;

Tokens withoutGreen(Tokens colours) {
    colours.good = colours.muted;
    colours.goodSoft = colours.window;
    return colours;
}

} // namespace

QColor Tokens::ink(Tone tone) const {
    return std::array{text, muted, text, good, warning, bad, accent}.at(static_cast<std::size_t>(tone));
}

QColor Tokens::background(Tone tone) const {
    return std::array{surface, window, surface, goodSoft, warningSoft, badSoft, accentSoft}.at(
        static_cast<std::size_t>(tone));
}

const Tokens& tokens() {
    static const Tokens light{.window = 0xf4f5f7,
                              .surface = 0xffffff,
                              .border = 0xdfe3e8,
                              .text = 0x1b2330,
                              .muted = 0x5d6877,
                              .accent = 0x2456c4,
                              .accentSoft = 0xe7edfb,
                              .good = 0x15794a,
                              .goodSoft = 0xeaf6ee,
                              .warning = 0x9a5b00,
                              .warningSoft = 0xfdf3e0,
                              .bad = 0xbf2c27,
                              .badSoft = 0xfdf3f2,
                              .magenta = 0x8a3fb8,
                              .cyan = 0x0b7285};
    static const Tokens dark{.window = 0x14171c,
                             .surface = 0x1c2027,
                             .border = 0x323945,
                             .text = 0xe6e9ef,
                             .muted = 0x9aa4b2,
                             .accent = 0x84a9ff,
                             .accentSoft = 0x26324d,
                             .good = 0x4cc38a,
                             .goodSoft = 0x182c26,
                             .warning = 0xe8b04d,
                             .warningSoft = 0x352b17,
                             .bad = 0xff7b72,
                             .badSoft = 0x301f20,
                             .magenta = 0xd2a8ff,
                             .cyan = 0x56d4dd};
    static const std::array usual{light, dark};
    static const std::array withheld{withoutGreen(light), withoutGreen(dark)};
    return (isGreenWithheld ? withheld : usual).at(static_cast<std::size_t>(chosen));
}

void withholdGreen(bool on) {
    isGreenWithheld = on;
}

UsualColours::UsualColours() : wasWithheld_(std::exchange(isGreenWithheld, false)) {}

Tone shownTone(Tone tone) {
    return isGreenWithheld && tone == Tone::Good ? Tone::Muted : tone;
}

Theme currentTheme() {
    return chosen;
}

void setCurrentTheme(Theme theme) {
    chosen = theme;
}

QFont fontFor(Type type) {
    // Fonts are cached, because Qt resolves each new QFont again, and a table asks for one in every cell.
    static std::map<Type, QFont> made;
    if (const auto known = made.find(type); known != made.end())
        return known->second;
    struct Face {
        double scale;
        QFont::Weight weight;
    };
    constexpr std::array faces{Face{0.8, QFont::DemiBold}, Face{0.9, QFont::Normal}, Face{1, QFont::Normal},
                               Face{1.03, QFont::Medium},  Face{1.2, QFont::Bold},   Face{1.55, QFont::Bold},
                               Face{1.75, QFont::Bold},    Face{0.88, QFont::Normal}};
    const Face face = faces.at(static_cast<std::size_t>(type));
    QFont font = QGuiApplication::font();
    font.setPointSizeF(font.pointSizeF() * face.scale);
    font.setWeight(face.weight);
    if (type == Type::Code)
        font.setFamilies({"DejaVu Sans Mono", QFontDatabase::systemFont(QFontDatabase::FixedFont).family()});
    return made[type] = font;
}

void setTextStyle(QPainter& painter, Type type, Tone tone) {
    painter.setFont(fontFor(type));
    painter.setPen(tokens().ink(tone));
}

void drawElided(QPainter& painter, const QRect& box, const QString& text, Type type, Tone tone,
                Qt::Alignment alignment, Qt::TextElideMode elision) {
    setTextStyle(painter, type, tone);
    painter.drawText(box, static_cast<int>(Qt::AlignLeft | alignment),
                     painter.fontMetrics().elidedText(text, elision, box.width()));
}

} // namespace stillgreen::ui
