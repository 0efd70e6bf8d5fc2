#pragma once

#include <QBoxLayout>
#include <QFrame>

#include <array>
#include <chrono>
#include <functional>

class QComboBox;
class QLineEdit;
class QPushButton;
class QScrollArea;

/// Helpers that build layouts and common widgets, so that a page's constructor reads like its layout.
namespace stillgreen::ui {

/// A widget or a layout, and its share of any spare room. An item with neither is stretchable empty space.
struct Item {
    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 1;

    Item() = default;
    Item(QWidget* child, int share = 0) : widget(child), stretch(share) {}
    Item(QLayout* child, int share = 0) : layout(child), stretch(share) {}
};

inline const Item spring;

QBoxLayout* row(std::initializer_list<Item> items, int spacing = 8, QMargins margins = {});
QBoxLayout* column(std::initializer_list<Item> items, int spacing = 8, QMargins margins = {});

/// A frame around `layout`. `role` is one that the style sheet knows: `card`, `bar` or `panel`.
QFrame* frame(const char* role, QLayout* layout);

/// An upright line between two parts of the window.
QFrame* rule();

/// Scrolls `content` up and down, on a panel's background.
QScrollArea* scrolling(QLayout* content);

QPushButton* button(const QString& text, std::function<void()> action);

/// A button that follows `action`: it triggers it, and is enabled when it is.
QPushButton* button(const QString& text, QAction* action);

/// A small button that follows `action`, and is visible only while `action` is enabled.
QPushButton* smallButton(const QString& text, QAction* action);
/// A button that stays down.
QPushButton* toggle(const char* text, std::function<void()> action);
/// A drop-down list of `items`. Picking one calls `action`.
QComboBox* choice(const char* name, const QStringList& items, std::function<void()> action);

/// A text field with a clear button and `name` as its placeholder. Each change of its text calls `action`.
QLineEdit* searchField(const char* name, std::function<void()> action);

/// The usual spans of time to look back over, by their short names.
inline constexpr std::array usualSpans{
    std::pair{"1h", std::chrono::hours(1)}, std::pair{"6h", std::chrono::hours(6)},
    std::pair{"1d", std::chrono::hours(24)}, std::pair{"7d", std::chrono::hours(7 * 24)},
    std::pair{"30d", std::chrono::hours(30 * 24)}};
/// A row of small buttons, one for each of `usualSpans`.
QWidget* spanPresets(const std::function<void(std::chrono::hours)>& use);

/// Gives a widget the name by which a screen reader, and a test, knows it.
template <class Widget>
Widget* named(const char* name, Widget* widget) {
    widget->setObjectName(name);
    widget->setAccessibleName(name);
    return widget;
}

} // namespace stillgreen::ui
