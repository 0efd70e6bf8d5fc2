#include "ui/widgets/layouts.h"

#include <QAction>
#include <QPushButton>
#include <QScrollArea>

namespace stillgreen::ui {
namespace {

QBoxLayout* box(QBoxLayout::Direction direction, std::initializer_list<Item> items, int spacing,
                QMargins margins) {
    auto* layout = new QBoxLayout(direction);
    layout->setSpacing(spacing);
    layout->setContentsMargins(margins);
    for (const Item& item : items) {
        if (item.widget != nullptr)
            layout->addWidget(item.widget, item.stretch);
        else if (item.layout != nullptr)
            layout->addLayout(item.layout, item.stretch);
        else
            layout->addStretch(item.stretch);
    }
    return layout;
}

} // namespace

QBoxLayout* row(std::initializer_list<Item> items, int spacing, QMargins margins) {
    return box(QBoxLayout::LeftToRight, items, spacing, margins);
}

QBoxLayout* column(std::initializer_list<Item> items, int spacing, QMargins margins) {
    return box(QBoxLayout::TopToBottom, items, spacing, margins);
}

QFrame* frame(const char* role, QLayout* layout) {
    auto* made = new QFrame;
    made->setProperty("role", role);
    made->setLayout(layout);
    return made;
}

QFrame* rule() {
    QFrame* line = frame("rule", row({}));
    line->setFixedWidth(1);
    return line;
}

QScrollArea* scrolling(QLayout* content) {
    auto* area = new QScrollArea;
    area->setProperty("role", "panel");
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(frame("panel", content));
    return area;
}

QPushButton* button(const QString& text, std::function<void()> action) {
    auto* made = new QPushButton(text);
    made->setObjectName(text);
    QObject::connect(made, &QPushButton::clicked, made, std::move(action));
    return made;
}

QPushButton* button(const QString& text, QAction* action) {
    QPushButton* made = button(text, [action] { action->trigger(); });
    made->setEnabled(action->isEnabled());
    made->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    QObject::connect(action, &QAction::enabledChanged, made, &QWidget::setEnabled);
    return made;
}

} // namespace stillgreen::ui
