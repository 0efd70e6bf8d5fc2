#include "ui/theme/style.h"

#include <QApplication>
#include <gtest/gtest.h>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    stillgreen::ui::drawWithoutDisplay();
    const QApplication application(argc, argv);
    stillgreen::ui::prepareStyle();
    stillgreen::ui::applyTheme(stillgreen::ui::Theme::Light);
    return RUN_ALL_TESTS();
}
