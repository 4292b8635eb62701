#pragma once

#include <QObject>
#include <memory>
#include <vector>

#include "gui/session/session.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

inline constexpr int max_open_files = 50;

/// The files that are open: always at least one. Each has a workbench of its own, so a sweep goes on, and stays with
/// its file, whichever is shown. They share the tools, the choice of GPU and the pinned build.
class OpenFiles : public QObject {
    Q_OBJECT
public:
    explicit OpenFiles(Setup setup);
    ~OpenFiles() override;

    [[nodiscard]] Tools& tools() { return tools_; }
    [[nodiscard]] int count() const { return static_cast<int>(benches_.size()); }
    [[nodiscard]] Workbench& at(int index) const { return *benches_.at(index); }
    [[nodiscard]] Workbench& current() const { return *current_; }
    [[nodiscard]] int index_of(const Workbench& bench) const;
    /// The one that `path` opened, under whatever name; else null.
    [[nodiscard]] Workbench* find(const fs::path& path) const;
    /// The file's name, with its folder's if another has the same.
    [[nodiscard]] std::string title_of(const Workbench& bench) const;

    [[nodiscard]] Result<> start_new();
    /// Goes to the file if it is open already.
    [[nodiscard]] Result<> open(const fs::path& path);
    void show(Workbench& bench);
    /// Goes round at the ends.
    void step(int places);
    void move(int from, int to);
    /// Asks nothing.
    void close(Workbench& bench);

    [[nodiscard]] Session session() const;
    /// Gives the reasons why some files did not come back.
    [[nodiscard]] std::vector<std::string> restore(const Session& session);

signals:
    /// It is still blank.
    void added(Workbench* bench);
    void about_to_close(Workbench* bench);
    void current_changed();
    /// The list, the current file, or the state of a file, its results or its GPU jobs.
    void changed();
    void edited();

private:
    Workbench& add();
    /// The current one if that is blank, and otherwise a new one.
    Workbench& vacant();
    void remove(Workbench& bench);
    [[nodiscard]] Result<> check_room() const;
    [[nodiscard]] Result<Workbench*> restore(const KeptFile& file);

    Tools tools_;
    std::vector<std::unique_ptr<Workbench>> benches_;
    Workbench* current_ = nullptr;
};

}  // namespace spillway::gui
