#pragma once

#include "app/operation/call.h"

#include <QWidget>

class QFormLayout;

namespace stillgreen::ui {

/// Fields that fill in an operation's arguments.
class Form : public QWidget {
public:
    struct Field {
        std::string name; ///< The argument's.
        QString label;
        std::string help;
        std::string value;
        char separator = '\0'; ///< Between its values, if it takes several.
        bool isSecret = false;
    };

    Form();

    void addText(Field field);
    /// An empty choice gives no argument.
    void addChoice(Field field, const QStringList& choices);
    /// It is on if its value is not empty.
    void addSwitch(Field field);
    /// A field that is not on show gives no argument.
    void setShown(std::string_view name, bool isShown);

    std::function<void()> onEdited;

    bool isEmpty() const { return rows_.empty(); }
    std::string text(std::string_view name) const;
    /// Of the fields that are filled in.
    Call::Values values() const;
    bool isChanged(std::string_view name) const;
    /// Marks the field of that argument as the one at fault, and no other. Returns its label, or empty.
    QString blame(std::string_view name);

private:
    struct Row {
        Field field;
        QWidget* widget = nullptr;
        std::function<std::string()> read;
        bool isShown = true;
    };

    void add(Row row);
    void edited() const;

    QFormLayout* layout_;
    std::vector<Row> rows_;
};

} // namespace stillgreen::ui
