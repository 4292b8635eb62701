#pragma once

#include <QWidget>
#include <functional>

#include "engine/experiment/form.hpp"

class QComboBox;
class QLabel;
class QLineEdit;

namespace spillway::gui {

/// One field's editor, with its value or its error beside it.
class FieldRow : public QWidget {
public:
    /// `commit` gets the new text.
    FieldRow(const Field& field, std::function<void(const Field&, const std::string&)> commit);

    /// Text that is being typed is left alone.
    void show_field(const Field& field);

private:
    Field field_;
    QLineEdit* edit_ = nullptr;
    QComboBox* choices_ = nullptr;
    QLabel* guess_;
    QLabel* result_;  // its value or its error
};

}  // namespace spillway::gui
