#include "ui/dialogs/form.h"

#include "core/base/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QRegularExpression>

namespace stillgreen::ui {

QString labelOfKey(std::string_view key) {
    if (key == "tz")
        return "Zone";
    if (isOneOf(key, "url tls"))
        return qt(key).toUpper();
    QString label = qt(key).replace(QRegularExpression("([A-Z])"), " \\1").toLower();
    label[0] = label[0].toUpper();
    return label;
}

Form::Form() : layout_(new QFormLayout(this)) {
    layout_->setContentsMargins({});
    layout_->setHorizontalSpacing(12);
    layout_->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
}

void Form::edited() const {
    if (onEdited)
        onEdited();
}

void Form::add(Row row) {
    row.widget->setObjectName(row.field.label);
    row.widget->setAccessibleName(row.field.label);
    row.widget->setToolTip(toolTipOf(qt(row.field.help)));
    auto* label = new OneLine(Type::Body, Tone::Plain, row.field.label.toStdString());
    label->setMinimumWidth(label->sizeHint().width());
    layout_->addRow(label, row.widget);
    if (rows_.empty())
        setFocusProxy(row.widget);
    rows_.push_back(std::move(row));
}

void Form::addText(Field field) {
    auto* edit = new QLineEdit(qt(field.value));
    edit->setPlaceholderText(qt(field.help));
    edit->setEchoMode(field.isSecret ? QLineEdit::PasswordEchoOnEdit : QLineEdit::Normal);
    connect(edit, &QLineEdit::textChanged, this, &Form::edited);
    add({std::move(field), edit, [edit] { return edit->text().trimmed().toStdString(); }});
}

void Form::addChoice(Field field, const QStringList& choices) {
    QComboBox* box = choice("", choices, [] {});
    box->setCurrentText(qt(field.value));
    connect(box, &QComboBox::currentTextChanged, this, &Form::edited);
    add({std::move(field), box, [box] { return box->currentText().toStdString(); }});
}

void Form::addSwitch(Field field) {
    auto* box = new QCheckBox(qt(field.help));
    box->setChecked(!field.value.empty());
    field.value = box->isChecked() ? "on" : "";
    connect(box, &QCheckBox::toggled, this, &Form::edited);
    add({std::move(field), box, [box] { return std::string(box->isChecked() ? "on" : ""); }});
}

void Form::setShown(std::string_view name, bool isShown) {
    for (Row& row : rows_)
        if (row.field.name == name && std::exchange(row.isShown, isShown) != isShown)
            layout_->setRowVisible(row.widget, isShown);
}

std::string Form::text(std::string_view name) const {
    const auto found = std::ranges::find_if(rows_, [&](const Row& row) { return row.field.name == name; });
    return found != rows_.end() && found->isShown ? found->read() : "";
}

Result<Request> Form::filled(Request request, const std::function<bool(std::string_view)>& isWanted) const {
    for (const Row& row : rows_) {
        const Field& field = row.field;
        if (!field.argument.set || !row.isShown || (isWanted && !isWanted(field.name)))
            continue;
        const std::string text = row.read();
        for (const std::string_view each : field.separator != '\0' ? split(text, {&field.separator, 1})
                                                                   : std::vector<std::string_view>{text})
            if (!trimmed(each).empty())
                TRY(field.argument.read(request, std::string(trimmed(each)), field.name));
    }
    return request;
}

bool Form::isChanged(std::string_view name) const {
    return std::ranges::any_of(rows_, [&](const Row& row) {
        return row.field.name == name && row.read() != trimmed(row.field.value);
    });
}

QString Form::blame(std::string_view name) {
    QString label;
    for (const Row& row : rows_) {
        const bool isAtFault = !name.empty() && (name == row.field.name || name == "--" + row.field.name);
        setLook(*row.widget, "invalid", isAtFault);
        if (isAtFault)
            label = row.field.label;
    }
    return label;
}

} // namespace stillgreen::ui
