#include <QElapsedTimer>
#include <QTextBlock>
#include <QTextDocument>
#include <QTimer>
#include <map>
#include <tuple>

#include <KSyntaxHighlighting/AbstractHighlighter>
#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/Format>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/State>
#include <KSyntaxHighlighting/Theme>

#include "gui/common/theme.hpp"
#include "gui/editor/highlighting.hpp"

namespace spillway::gui {
namespace {

namespace ksh = KSyntaxHighlighting;

constexpr qsizetype longest_coloured_line = 2000;

ksh::Repository& repository() {
    static ksh::Repository only;
    return only;
}

ksh::Definition definition_of(Language language) {
    constexpr std::array names{"CUDA", "PTX", "NVIDIA SASS", "TOML"};  // the library's "SASS" is the CSS language
    return repository().definitionForName(names[static_cast<std::size_t>(language)]);
}

ksh::Theme present_theme() {
    return repository().theme(colours().is_dark ? "GitHub Dark" : "GitHub Light");
}

class LineHighlighter : public ksh::AbstractHighlighter {
public:
    explicit LineHighlighter(Language language) {
        setDefinition(definition_of(language));
        setTheme(present_theme());
    }

    QList<QTextLayout::FormatRange> ranges_of(const QString& line, ksh::State& state) {
        ranges_.clear();
        if (line.size() <= longest_coloured_line) state = highlightLine(line, state);
        return ranges_;
    }

protected:
    void applyFormat(int offset, int length, const ksh::Format& format) override {
        if (!format.hasTextColor(theme())) return;
        QTextCharFormat style;
        const bool is_comment = format.textStyle() == ksh::Theme::Comment;  // the dark theme's are hard to read
        style.setForeground(is_comment ? colours().faint_text : colours().readable(format.textColor(theme())));
        ranges_.append({offset, length, style});
    }

private:
    QList<QTextLayout::FormatRange> ranges_;
};

/// Colours a document a few milliseconds at a time. The library's own highlighter does all of a new text in one
/// go, which stops the window for seconds on a large file.
class DocumentHighlighter : public QObject {
public:
    DocumentHighlighter(QTextDocument& document, Language language)
        : QObject(&document), document_(document), lines_(language) {
        timer_.setSingleShot(true);
        connect(&timer_, &QTimer::timeout, this, [this] { work(); });
        connect(&document, &QTextDocument::contentsChange, this, [this](int position, int, int added) {
            const int tail =
                document_.blockCount() - 1 -
                document_.findBlock(std::min(position + added, document_.characterCount() - 1)).blockNumber();
            next_ = std::min(timer_.isActive() ? next_ : INT_MAX, document_.findBlock(position).blockNumber());
            sound_tail_ = timer_.isActive() ? 0 : tail;
            timer_.start(0);
        });
        timer_.start(0);
    }

private:
    struct EndState : QTextBlockUserData {
        ksh::State state;
    };

    void work() {
        QElapsedTimer clock;
        clock.start();
        QTextBlock block = document_.findBlockByNumber(next_);
        const auto* before = static_cast<const EndState*>(block.previous().userData());
        ksh::State state = before != nullptr ? before->state : ksh::State();
        const int start = block.position();
        int end = start;
        for (bool settled = false; block.isValid() && !settled; block = block.next(), ++next_) {
            if (clock.elapsed() > 8) {
                timer_.start(0);
                break;
            }
            block.layout()->setFormats(lines_.ranges_of(block.text(), state));
            end = block.position() + block.length();
            if (block.userData() == nullptr) block.setUserData(new EndState);
            const bool ends_as_before = std::exchange(static_cast<EndState*>(block.userData())->state, state) == state;
            settled = ends_as_before && next_ >= document_.blockCount() - sound_tail_;
        }
        const QSignalBlocker not_an_edit(document_);
        document_.markContentsDirty(start, end - start);
    }

    QTextDocument& document_;
    LineHighlighter lines_;
    QTimer timer_;
    int next_ = 0;
    int sound_tail_ = 0;  // the lines at the end that no edit has touched
};

}  // namespace

bool has_highlighting() {
    return true;
}

void highlight(QTextDocument& document, Language language) {
    delete document.findChild<QObject*>("highlighter");
    (new DocumentHighlighter(document, language))->setObjectName("highlighter");
}

QList<QTextLayout::FormatRange> highlight_line(const QString& line, Language language) {
    std::ignore = repository();                                                // so that it outlives these
    static std::map<std::pair<Language, bool>, LineHighlighter> highlighters;  // looking a theme up is slow
    ksh::State state;
    return highlighters.try_emplace({language, colours().is_dark}, language).first->second.ranges_of(line, state);
}

}  // namespace spillway::gui
