#include "ui/widgets/layouts.h"

#include "ui/theme/tokens.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QPainter>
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

/// A combo box that paints its own arrow, since a style sheet removes the standard one.
class Choice : public QComboBox {
public:
    QSize sizeHint() const override { return QComboBox::sizeHint() + QSize(12, 0); }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override {
        QComboBox::paintEvent(event);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(tokens().muted, 1.4));
        painter.drawPolyline(QPolygonF({{-4, -2}, {0, 2}, {4, -2}}).translated(width() - 13, height() / 2.0));
    }
};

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

QPushButton* smallButton(const QString& text, QAction* action) {
    QPushButton* made = button(text, action);
    made->setProperty("role", "small");
    if (!action->isEnabled())
        made->hide();
    QObject::connect(action, &QAction::enabledChanged, made, &QWidget::setVisible);
    return made;
}

QPushButton* toggle(const char* text, std::function<void()> action) {
    auto* made = named(text, new QPushButton(text));
    made->setCheckable(true);
    QObject::connect(made, &QPushButton::toggled, made, std::move(action));
    return made;
}

QComboBox* choice(const char* name, const QStringList& items, std::function<void()> action) {
    auto* made = named(name, new Choice);
    made->addItems(items);
    QObject::connect(made, &QComboBox::activated, made, std::move(action));
    return made;
}

QLineEdit* searchField(const char* name, std::function<void()> action) {
    auto* made = named(name, new QLineEdit);
    made->setPlaceholderText(name);
    made->setClearButtonEnabled(true);
    QObject::connect(made, &QLineEdit::textChanged, made, std::move(action));
    return made;
}

QWidget* spanPresets(const std::function<void(std::chrono::hours)>& use) {
    auto* presets = new QWidget;
    presets->setLayout(row({}, 2));
    for (const auto& [text, hours] : usualSpans) {
        QPushButton* preset = button(text, [use, length = hours] { use(length); });
        preset->setProperty("role", "small");
        preset->setAccessibleName(QString("Show the last ") + text);
        preset->setToolTip(preset->accessibleName());
        presets->layout()->addWidget(preset);
    }
    return presets;
}

} // namespace stillgreen::ui
