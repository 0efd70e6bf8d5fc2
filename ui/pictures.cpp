#include "ui/pictures.h"

#include "core/base/files.h"

#include <QBuffer>

namespace stillgreen::ui {

Result<void> savePicture(const QImage& picture, const std::string& path) {
    QBuffer png;
    picture.save(&png, "PNG");
    return replaceFile(path, png.data().toStdString());
}

} // namespace stillgreen::ui
