#pragma once

#include <QWidget>
#include <map>

#include "gui/panels/field_row.hpp"

class QFormLayout;

namespace spillway::gui {

/// Fields of the experiment file with their labels, under a heading for each of its tables if there are several.
class FieldForm : public QWidget {
public:
    using Commit = std::function<void(const Edit&)>;

    explicit FieldForm(Commit commit);

    void show_fields(std::vector<Field> fields);

private:
    void arrange(const std::vector<Field>& fields);

    Commit commit_;
    QFormLayout* form_;
    std::vector<Field> shown_;
    std::map<std::string, FieldRow*> rows_;
};

[[nodiscard]] bool is_compile_option(const Field& field);

}  // namespace spillway::gui
