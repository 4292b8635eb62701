#include "gui/window/start_page.hpp"

#include <QFileInfo>
#include <QGridLayout>
#include <QKeyEvent>
#include <QPushButton>
#include <QToolButton>

#include "engine/compile/python_packages.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/charts/thumbnail.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

QLabel* start_label(const QString& text, TextSize size = TextSize::body) {
    QLabel* label = plain_label();
    label->setText(text);
    label->setFont(text_font(size));
    label->setContentsMargins({});
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    return label;
}

void paint_card(QWidget& card, bool is_marked) {
    QPainter painter(&card);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(colours().background);
    painter.setPen(is_marked ? QPen(colours().accent, 2) : QPen(with_alpha(colours().text, 50), 1));
    painter.drawRoundedRect(QRectF(card.rect()).adjusted(1, 1, -1, -1), space::small, space::small);
}

class Card : public QWidget {
protected:
    void paintEvent(QPaintEvent*) override { paint_card(*this, false); }
};

class SampleCard : public QAbstractButton {
public:
    explicit SampleCard(const Sample& sample) {
        setObjectName(qs(sample.source.stem().native()));
        setAccessibleName(qs(sample.question));
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(chart_width + (2 * space::large), space::medium, space::medium, space::medium);
        layout->setSpacing(space::tight);
        QLabel* title = start_label(qs(sample.title));
        title->setForegroundRole(QPalette::Link);
        layout->addWidget(start_label(qs(sample.question)));
        layout->addWidget(title);
        reader_.start([this, sample](const std::stop_token&, const JobRunner::Post& post) {
            if (const auto results = recorded_results(sample, "results"))
                post([this, panels = chart_data(*results, {.x = Measure::occupancy}).panels] {
                    panels_ = panels;
                    update();
                });
        });
    }

protected:
    void paintEvent(QPaintEvent*) override {
        paint_card(*this, hasFocus() || underMouse());
        QPainter painter(this);
        if (!panels_.empty())
            draw_thumbnail(painter, QRectF(space::large, space::medium, chart_width, height() - (2 * space::medium)),
                           panels_.front());
    }
    void keyPressEvent(QKeyEvent* event) override {
        event->key() == Qt::Key_Return ? click() : QAbstractButton::keyPressEvent(event);
    }

private:
    static constexpr int chart_width = 84;

    std::vector<Panel> panels_;
    JobRunner reader_{this};
};

}  // namespace

StartPage::StartPage(OpenFiles& files, FileCommands& commands)
    : files_(files),
      commands_(commands),
      samples_(new QGridLayout),
      recent_(new QListWidget),
      no_recent_(start_label("Files that you open are listed here. You can also drop any file on this window.")),
      gpu_(start_label({})),
      choose_gpu_(menu_button("Choose a GPU", nullptr)) {
    setObjectName("start page");
    recent_->setObjectName("recent files");
    recent_->setAccessibleName("Recent files");
    recent_->setTextElideMode(Qt::ElideMiddle);
    recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    recent_->setSpacing(space::tight);
    recent_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    no_recent_->setAlignment(Qt::AlignTop);
    gpu_->setObjectName("start gpu");
    gpu_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    auto* head = new QHBoxLayout;
    head->addWidget(start_label("Spillway", TextSize::title), 1);
    head->addWidget(gpu_, 2);
    head->addSpacing(space::medium);
    head->addWidget(choose_gpu_);
    auto* content = new QWidget;
    content->setMaximumWidth(76 * fontMetrics().height());
    auto* grid = new QGridLayout(content);
    grid->setContentsMargins(space::large, space::large, space::large, space::large);
    grid->setHorizontalSpacing(space::large);
    grid->setVerticalSpacing(space::medium);
    grid->addLayout(head, 0, 0, 1, 3);
    grid->addWidget(
        start_label("See what the compiler made of a CUDA kernel, and find what makes it faster.", TextSize::lead), 1,
        0, 1, 3);
    grid->addLayout(make_ways_in(), 2, 0, 1, 3);
    grid->addWidget(start_label("Recent", TextSize::heading), 3, 0);
    grid->addWidget(recent_, 4, 0);
    grid->addWidget(no_recent_, 4, 0);
    grid->addWidget(start_label("Samples, with results recorded on a GPU", TextSize::heading), 3, 1, 1, 2);
    grid->addLayout(samples_, 4, 1, 1, 2);
    for (int part = 0; part < 3; ++part) grid->setColumnStretch(part, 1);

    auto* page = new QWidget;
    auto* centred = new QGridLayout(page);
    centred->addWidget(content, 1, 1);
    centred->setColumnStretch(1, 100);
    for (const int edge : {0, 2}) {
        centred->setColumnStretch(edge, 1);
        centred->setRowStretch(edge, 1 + edge);
    }
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(recent_, chosen, this, [this](const QListWidgetItem* item) {
            commands_.open({to_path(item->data(Qt::UserRole).toString())});
        });
    connect(&files.tools(), &Tools::gpus_found, this, &StartPage::show_gpu);
}

QLayout* StartPage::make_ways_in() {
    struct Choice {
        const char* text;
        Icon icon;
        void (FileCommands::*run)();
    };
    auto* ways = new QHBoxLayout;
    ways->setSpacing(space::large);
    ways->setContentsMargins(0, space::medium, 0, space::medium);
    const auto add_way = [&](const char* title, const char* about, std::initializer_list<Choice> choices) {
        auto* card = new Card;
        auto* layout = new QVBoxLayout(card);
        layout->setContentsMargins(space::large, space::large, space::large, space::large);
        layout->addWidget(start_label(title, TextSize::heading));
        layout->addWidget(start_label(about), 1, Qt::AlignTop);
        auto* buttons = new QHBoxLayout;
        for (const Choice& choice : choices) {
            auto* push = new QPushButton(icon(choice.icon), choice.text);
            push->setObjectName(QString("start: %1").arg(choice.text).remove(u'\u2026'));
            push->setAutoDefault(true);  // so that Enter presses it
            connect(push, &QPushButton::clicked, &commands_, choice.run);
            buttons->addWidget(push);
        }
        buttons->addStretch();
        layout->addLayout(buttons);
        ways->addWidget(card, 1);
    };
    add_way("A kernel", "CUDA source, PTX or a forum post, compiled as you type. It needs no host code.",
            {{"Paste", Icon::paste, &FileCommands::paste_as_new},
             {"Open a kernel\u2026", Icon::open, &FileCommands::ask_and_open}});
    add_way("A project or a binary", "Every kernel of a folder, a compile_commands.json or a library.",
            {{"Folder\u2026", Icon::open, &FileCommands::ask_and_open_folder},
             {"File\u2026", Icon::project, &FileCommands::ask_and_open}});
    add_way("A running program", "Record its hottest kernels with their data, and make them faster.",
            {{"Capture a program\u2026", Icon::capture, &FileCommands::capture}});
    return ways;
}

void StartPage::add_samples() {
    samples_->setHorizontalSpacing(space::large);
    samples_->setVerticalSpacing(space::medium);
    for (int place = 0; const Sample& sample : installed_samples()) {
        auto* card = new SampleCard(sample);
        connect(card, &QAbstractButton::clicked, this, [this, path = sample.source] { commands_.open({path}); });
        samples_->addWidget(card, place / 2, place % 2);
        samples_->setColumnStretch(place++ % 2, 1);
    }
}

void StartPage::refresh(QMenu* gpus) {
    static_cast<QToolButton*>(choose_gpu_)->setMenu(gpus);
    if (samples_->count() == 0) add_samples();  // only now, as they read their results
    recent_->clear();
    for (const QString& path : FileCommands::recent_files()) {
        auto* item = new QListWidgetItem(QFileInfo(path).fileName() + "  \u00B7  " + QFileInfo(path).path(), recent_);
        item->setData(Qt::UserRole, path);
        item->setToolTip(tool_tip(path.toStdString()));
    }
    for (const fs::path& build : torch_extension_builds()) {
        auto* item = new QListWidgetItem(
            printable(build.parent_path().filename().native()) + "  \u00B7  PyTorch extension", recent_);
        item->setData(Qt::UserRole, qs(build.native()));
        item->setToolTip(tool_tip(build.native()));
    }
    recent_->setVisible(recent_->count() > 0);
    no_recent_->setVisible(recent_->count() == 0);
    show_gpu();
}

void StartPage::show_gpu() {
    const auto gpu = files_.current().live.gpu();
    gpu_->setText(gpu                           ? "Launches run on " + qs(gpu->name)
                  : files_.tools().knows_gpus() ? "No GPU found. Compiling works; timing needs a GPU."
                                                : "Looking for GPUs\u2026");
}

}  // namespace spillway::gui
