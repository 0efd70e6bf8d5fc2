#pragma once

#include "app/operation/argument.h"

#include <QWidget>

class QFormLayout;

namespace stillgreen::ui {

/// Turns a key such as `maxRuntime` into a label such as `Max runtime`.
[[nodiscard]] QString labelOfKey(std::string_view key);

/// Fields that fill in the members of a request.
class Form : public QWidget {
public:
    struct Field {
        Argument argument; ///< The member that it fills in. Without one, the field is read with `text`.
        std::string name;  ///< The field's key, by which a problem's path can blame it.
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
    /// The switch starts on if the field's value is not empty.
    void addSwitch(Field field);
    /// A field that is not on show gives no argument.
    void setShown(std::string_view name, bool isShown);

    std::function<void()> onEdited;

    bool isEmpty() const { return rows_.empty(); }
    std::string text(std::string_view name) const;
    /// `request` with the values of the fields that are not empty, and that `isWanted` accepts if it is
    /// given.
    [[nodiscard]] Result<Request>
    filled(Request request, const std::function<bool(std::string_view name)>& isWanted = {}) const;
    bool isChanged(std::string_view name) const;
    /// Marks the field of that name as the one at fault, and no other. Returns its label, or empty.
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
