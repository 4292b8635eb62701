#include "gui/common/flat_style.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

constexpr const char* primary_property = "is primary";
constexpr double corner_radius = 4;
constexpr int scroll_bar_width = 11;

bool has_state(const QStyleOption& option, QStyle::StateFlag flag) {
    return option.state.testFlag(flag);
}

bool is_primary(const QStyleOption& option, const QWidget* widget) {
    return widget != nullptr && widget->property(primary_property).toBool() && has_state(option, QStyle::State_Enabled);
}

bool has_keyboard_focus(const QStyleOption& option) {
    return has_state(option, QStyle::State_HasFocus) && has_state(option, QStyle::State_KeyboardFocusChange);
}

bool has_menu(const QStyleOption* option) {
    const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    return button != nullptr && button->features.testFlag(QStyleOptionToolButton::HasMenu);
}

QColor edge_colour() {
    return with_alpha(colours().text, 60);
}

void draw_box(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& edge, double edge_width = 1) {
    const double inset = edge_width / 2;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(fill);
    painter.setPen(QPen(edge, edge_width));
    painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), corner_radius, corner_radius);
    painter.restore();
}

void draw_field(QPainter& painter, const QStyleOption& option, const QColor& fill) {
    const bool has_focus = has_state(option, QStyle::State_HasFocus);
    draw_box(painter, option.rect, fill, has_focus ? colours().accent : edge_colour(), has_focus ? 1.5 : 1);
}

void draw_strokes(QPainter& painter, const QPolygonF& points, const QColor& colour, double width = 1.4) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(points);
    painter.restore();
}

/// `direction` is 1 for down and -1 for up.
void draw_chevron(QPainter& painter, const QRectF& box, double direction, double size = 3.5) {
    const QPointF arm(size, -direction * size);
    const QPointF tip = box.center() + QPointF(0, direction * size / 2);
    draw_strokes(painter, {tip + QPointF(-arm.x(), arm.y()), tip, tip + arm}, colours().faint_text);
}

void draw_bottom_line(QPainter& painter, const QRect& box, const QColor& fill) {
    painter.fillRect(box, fill);
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, colours().grid);
}

void draw_button(QPainter& painter, const QStyleOption& option, const QWidget* widget) {
    const bool is_hovered = has_state(option, QStyle::State_MouseOver) && has_state(option, QStyle::State_Enabled);
    const bool is_pressed = has_state(option, QStyle::State_Sunken);
    const QRectF box = option.rect;
    if (is_primary(option, widget))
        draw_box(painter, box, colours().accent.darker(is_pressed ? 120 : is_hovered ? 110 : 100), Qt::transparent);
    else if (has_state(option, QStyle::State_On))
        draw_box(painter, box, option.palette.highlight().color(), Qt::transparent);
    else if (!has_state(option, QStyle::State_AutoRaise))
        draw_box(painter, box, option.palette.button().color(), edge_colour());
    if (!is_primary(option, widget) && (is_hovered || is_pressed))
        draw_box(painter, box, with_alpha(colours().text, is_pressed ? 35 : 18), Qt::transparent);
    if (has_keyboard_focus(option))
        draw_box(painter, box, Qt::transparent, is_primary(option, widget) ? colours().text : colours().accent, 2);
}

void draw_check_box(QPainter& painter, const QStyleOption& option) {
    const QRectF box = option.rect;
    if (!has_state(option, QStyle::State_On))
        return draw_box(painter, box, colours().background,
                        with_alpha(colours().faint_text, has_state(option, QStyle::State_Enabled) ? 255 : 90));
    draw_box(painter, box, colours().accent, colours().accent);
    const auto at = [&](double x, double y) { return box.topLeft() + QPointF(x * box.width(), y * box.height()); };
    draw_strokes(painter, {at(0.27, 0.52), at(0.44, 0.69), at(0.74, 0.33)}, colours().background, 1.8);
}

void draw_cross(QPainter& painter, const QStyleOption& option) {
    const bool is_hovered = has_state(option, QStyle::State_Raised);
    const QPointF centre = QRectF(option.rect).center();
    if (is_hovered)
        draw_box(painter, option.rect.adjusted(2, 2, -2, -2), with_alpha(colours().text, 30), Qt::transparent);
    for (const QPointF arm : {QPointF(3, 3), QPointF(3, -3)})
        draw_strokes(painter, {centre - arm, centre + arm}, is_hovered ? colours().text : colours().faint_text);
}

void draw_tab(QPainter& painter, const QStyleOption& option) {
    const QRect box = option.rect;
    if (has_state(option, QStyle::State_MouseOver)) painter.fillRect(box, with_alpha(colours().text, 14));
    if (has_state(option, QStyle::State_Selected))
        painter.fillRect(box.left() + space::small, box.bottom() - 1, box.width() - (2 * space::small), 2,
                         colours().accent);
}

/// Fusion keeps the layout, and draws what is not named here.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const QRect box = option->rect;
        switch (element) {
            case PE_PanelButtonCommand:
            case PE_PanelButtonTool: return draw_button(*painter, *option, widget);
            case PE_IndicatorCheckBox: return draw_check_box(*painter, *option);
            case PE_IndicatorTabClose: return draw_cross(*painter, *option);
            case PE_IndicatorToolBarSeparator:
                return painter->fillRect(box.center().x(), box.top() + 5, 1, box.height() - 10, colours().grid);
            case PE_PanelLineEdit:
                if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
                    frame != nullptr && frame->lineWidth > 0)
                    return draw_field(*painter, *option, colours().background);
                break;
            case PE_Frame:
            case PE_PanelMenu: return draw_frame(*painter, *option, element == PE_PanelMenu, widget);
            case PE_FrameFocusRect:
                if (has_state(*option, State_KeyboardFocusChange) && widget != nullptr &&
                    !widget->inherits("QToolButton") && !widget->inherits("QPushButton"))
                    draw_box(*painter, box, Qt::transparent, colours().accent);
                return;
            case PE_PanelScrollAreaCorner: return painter->fillRect(box, colours().background);
            case PE_FrameTabBarBase:
            case PE_FrameStatusBarItem: return;
            default: break;
        }
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        const QRect box = option->rect;
        switch (element) {
            case CE_TabBarTabShape: return draw_tab(*painter, *option);
            case CE_HeaderSection:
            case CE_HeaderEmptyArea: return draw_bottom_line(*painter, box, colours().background);
            case CE_ToolBar: return draw_bottom_line(*painter, box, option->palette.window().color());
            case CE_MenuBarEmptyArea: return painter->fillRect(box, option->palette.window());
            case CE_Splitter: return painter->fillRect(box, colours().grid);
            case CE_ShapedFrame:
                if (static_cast<const QStyleOptionFrame*>(option)->frameShape != QFrame::HLine) break;
                return painter->fillRect(box, colours().grid);
            case CE_SizeGrip: return;
            case CE_MenuBarItem:
                painter->fillRect(box, option->palette.window());
                if (has_state(*option, State_Selected))
                    draw_box(*painter, box, option->palette.highlight().color(), Qt::transparent);
                return drawItemText(painter, box, Qt::AlignCenter | Qt::TextShowMnemonic, option->palette, true,
                                    static_cast<const QStyleOptionMenuItem*>(option)->text, QPalette::WindowText);
            case CE_MenuItem:
                if (static_cast<const QStyleOptionMenuItem*>(option)->menuItemType != QStyleOptionMenuItem::Separator)
                    break;
                return painter->fillRect(box.left() + 5, box.center().y(), box.width() - 10, 1, colours().grid);
            case CE_ToolButtonLabel:
                if (!is_primary(*option, widget)) break;
                return drawItemText(painter, box, Qt::AlignCenter | Qt::TextHideMnemonic,
                                    QPalette(colours().background, colours().background), true,
                                    static_cast<const QStyleOptionToolButton*>(option)->text, QPalette::Window);
            default: break;
        }
        QProxyStyle::drawControl(element, option, painter, widget);
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        const auto part = [&](SubControl which) { return QRectF(subControlRect(control, option, which, widget)); };
        switch (control) {
            case CC_ToolButton:
                if (is_primary(*option, widget)) draw_button(*painter, *option, widget);  // also in a tool bar
                if (has_keyboard_focus(*option)) draw_button(*painter, *option, widget);
                if (!has_menu(option)) break;
                return draw_menu_button(*painter, *static_cast<const QStyleOptionToolButton*>(option), widget);
            case CC_ComboBox:
                draw_field(*painter, *option,
                           static_cast<const QStyleOptionComboBox*>(option)->editable
                               ? colours().background
                               : option->palette.button().color());
                return draw_chevron(*painter, part(SC_ComboBoxArrow), 1);
            case CC_SpinBox:
                draw_field(*painter, *option, colours().background);
                draw_chevron(*painter, part(SC_SpinBoxUp).adjusted(0, 2, 0, 0), -1, 3);
                return draw_chevron(*painter, part(SC_SpinBoxDown).adjusted(0, 0, 0, -2), 1, 3);
            case CC_ScrollBar:
                painter->fillRect(option->rect, colours().background);
                return draw_box(*painter, part(SC_ScrollBarSlider).adjusted(2, 2, -2, -2),
                                with_alpha(colours().text, has_state(*option, State_MouseOver) ? 120 : 65),
                                Qt::transparent);
            case CC_Slider: return draw_slider(*painter, *option, part(SC_SliderHandle).center().x());
            default: break;
        }
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }

    [[nodiscard]] QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                       const QWidget* widget) const override {
        if (control != CC_ScrollBar) return QProxyStyle::subControlRect(control, option, part, widget);
        // A scroll bar has no arrow buttons.
        const auto& bar = *static_cast<const QStyleOptionSlider*>(option);
        const bool is_horizontal = bar.orientation == Qt::Horizontal;
        const int length = is_horizontal ? bar.rect.width() : bar.rect.height();
        const double shown =
            bar.pageStep / std::max(1.0, static_cast<double>(bar.maximum) - bar.minimum + bar.pageStep);
        const int size = std::min(length, std::max(static_cast<int>(length * shown), 3 * scroll_bar_width));
        const int start =
            sliderPositionFromValue(bar.minimum, bar.maximum, bar.sliderPosition, length - size, bar.upsideDown);
        const auto span = [&](int from, int to) {
            return is_horizontal ? QRect(from, 0, to - from, bar.rect.height())
                                 : QRect(0, from, bar.rect.width(), to - from);
        };
        switch (part) {
            case SC_ScrollBarSlider: return span(start, start + size);
            case SC_ScrollBarSubPage: return span(0, start);
            case SC_ScrollBarAddPage: return span(start + size, length);
            case SC_ScrollBarGroove: return span(0, length);
            default: return {};
        }
    }

    [[nodiscard]] int pixelMetric(PixelMetric metric, const QStyleOption* option,
                                  const QWidget* widget) const override {
        switch (metric) {
            case PM_ScrollBarExtent: return scroll_bar_width;
            case PM_SplitterWidth: return 1;
            case PM_TabBarTabHSpace: return space::large + space::small;
            case PM_TabBarTabVSpace: return space::medium;
            case PM_TabBarTabShiftVertical:
            case PM_ButtonShiftHorizontal:
            case PM_ButtonShiftVertical: return 0;
            case PM_ToolBarItemSpacing: return space::small;
            default: return QProxyStyle::pixelMetric(metric, option, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* answer) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, answer);
    }

    [[nodiscard]] QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                         const QWidget* widget) const override {
        const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
        if (type == CT_ItemViewItem) return size + QSize(0, space::tight);
        return type == CT_ToolButton && has_menu(option) ? size + QSize(space::medium + space::small, 0) : size;
    }

private:
    void draw_menu_button(QPainter& painter, QStyleOptionToolButton option, const QWidget* widget) const {
        draw_button(painter, option, widget);
        const QRect box = option.rect;
        option.rect.adjust(space::tight, space::tight, -space::large + space::tight, -space::tight);
        drawControl(CE_ToolButtonLabel, &option, &painter, widget);
        draw_chevron(painter, QRectF(box.right() - space::large, box.top(), space::large - space::tight, box.height()),
                     1, 3);
    }

    /// In the main window, the splitters part the panes, so a frame shows only the keyboard's focus.
    static void draw_frame(QPainter& painter, const QStyleOption& option, bool is_menu, const QWidget* widget) {
        const bool has_edge = is_menu || widget == nullptr || !widget->window()->inherits("QMainWindow");
        if (is_menu) painter.fillRect(option.rect, colours().background);
        painter.save();
        painter.setPen(has_keyboard_focus(option) && !is_menu ? colours().accent
                       : has_edge                             ? colours().grid
                                                              : colours().background);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5));
        painter.restore();
    }

    static void draw_slider(QPainter& painter, const QStyleOption& option, double handle) {
        const QRectF groove(option.rect.left() + 2, QRectF(option.rect).center().y() - 1.5, option.rect.width() - 4, 3);
        painter.fillRect(groove, edge_colour());
        painter.fillRect(QRectF(groove.topLeft(), QPointF(handle, groove.bottom())), colours().accent);
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setBrush(colours().accent);
        painter.setPen(QPen(has_keyboard_focus(option) ? colours().text : colours().accent, 1.5));
        painter.drawEllipse(QPointF(handle, groove.center().y()), 5, 5);
        painter.restore();
    }
};

}  // namespace

void apply_style() {
    QApplication::setStyle(new FlatStyle);
}

void mark_as_primary(QWidget& button) {
    button.setProperty(primary_property, true);
}

}  // namespace spillway::gui
