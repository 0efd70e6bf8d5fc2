#include "ui/dialogs/encoding_dialog.h"

#include "core/base/text.h"
#include "core/base/text_stream.h"
#include "ui/jobs.h"
#include "ui/session.h"
#include "ui/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"

#include <QComboBox>
#include <QDialog>
#include <QPushButton>

#include <algorithm>

namespace stillgreen::ui {
namespace {

/// The encodings on offer. Each label begins with the name that iconv knows.
QStringList usualEncodings() {
    return {"windows-1252 (Western European)",
            "windows-1250 (Central European)",
            "windows-1251 (Cyrillic)",
            "windows-1253 (Greek)",
            "windows-1254 (Turkish)",
            "windows-1255 (Hebrew)",
            "windows-1256 (Arabic)",
            "windows-1257 (Baltic)",
            "windows-1258 (Vietnamese)",
            "windows-874 (Thai)",
            "cp932 (Japanese, Shift JIS)",
            "gb18030 (Simplified Chinese)",
            "big5 (Traditional Chinese)",
            "cp949 (Korean)",
            "cp850 (Western European, DOS)",
            "macintosh (Western European, Mac)",
            "utf-16le (Unicode)",
            "utf-16be (Unicode)"};
}

/// A file's first line, and the first few that are not ASCII, since only those tell encodings apart.
Result<std::string> sampleLinesOf(const std::string& path, const std::string& encoding) {
    constexpr std::size_t mostLines = 20;
    constexpr std::size_t longestLine = 2000;
    TextStream stream = TRY(TextStream::open(path, encoding));
    std::string chosen;
    for (std::size_t count = 0; count < mostLines && !stream.ended();) {
        const std::string lines = TRY(stream.nextLines());
        for (const std::string_view line : split(lines, "\n")) {
            if (count < mostLines && (count == 0 || !std::ranges::all_of(line, isAscii))) {
                chosen += shortened(line, longestLine) + '\n';
                ++count;
            }
        }
    }
    return chosen;
}

/// Previews every file, since the chosen encoding applies to all that were opened together.
Result<std::string> previewOfFiles(const std::vector<std::string>& paths, const std::string& encoding) {
    std::string preview;
    for (const std::string& path : paths) {
        if (paths.size() > 1)
            preview += (preview.empty() ? "" : "\n") + shortNameOf(path) + ":\n";
        preview += TRY(sampleLinesOf(path, encoding));
    }
    return preview;
}

class EncodingDialog : public QDialog {
public:
    EncodingDialog(QWidget& parent, Session& session) : QDialog(&parent), paths_(session.refused().names) {
        setWindowTitle("Choose the encoding");
        setAttribute(Qt::WA_DeleteOnClose);
        open_->setProperty("role", "primary");
        open_->setDefault(true);
        setLayout(column(
            {new Label(Type::Body, Tone::Plain, "Choose the encoding in which the names below look right."),
             encodings_,
             {preview_, 1},
             problem_,
             row({spring, button("Close", [this] { reject(); }), open_})},
            12, {18, 16, 18, 16}));
        resize(680, 400);
        connect(this, &QDialog::accepted, this, [this, &session] {
            session.retryWith([this](ReadOptions& options) { options.encoding = encoding(); });
        });
        showPreview();
    }

private:
    std::string encoding() const { return encodings_->currentText().section(' ', 0, 0).toStdString(); }

    void showPreview() {
        open_->setEnabled(false);
        reading_.start([paths = paths_, name = encoding()] { return previewOfFiles(paths, name); },
                       [this](const Result<std::string>& text) {
                           preview_->presentOutput(text.value_or(""));
                           problem_->present(text ? "" : describe(text.error()));
                           open_->setEnabled(text.has_value());
                       });
    }

    std::vector<std::string> paths_;
    QComboBox* encodings_ = choice("Encoding", usualEncodings(), [this] { showPreview(); });
    OutputView* preview_ = named("Preview", new OutputView);
    Label* problem_ = named("Refusal", new Label(Type::Body, Tone::Bad));
    QPushButton* open_ = button("Open", [this] { accept(); });
    LatestJob reading_;
};

} // namespace

void askForEncoding(QWidget& parent, Session& session) {
    (new EncodingDialog(parent, session))->open();
}

} // namespace stillgreen::ui
