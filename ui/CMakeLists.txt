find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

# Only these have signals, so only these need moc.
qt_wrap_cpp(signals session.h)

stillgreen_module(ui
  SOURCES
    jobs.cpp main_window.cpp session.cpp text.cpp ${signals}
    models/lane_model.cpp
    pages/answer_cards.cpp pages/inspector.cpp  pages/overview_page.cpp
    theme/glyphs.cpp theme/style.cpp theme/tokens.cpp
    widgets/banner.cpp widgets/chain_view.cpp widgets/keyed_table.cpp widgets/labels.cpp widgets/layouts.cpp
    widgets/text_box.cpp widgets/two_line_delegate.cpp
  USES workspace Qt6::Widgets)
target_compile_definitions(ui PUBLIC QT_NO_KEYWORDS)

add_executable(stillgreen-console main.cpp)
target_link_libraries(stillgreen-console PRIVATE ui)
install(TARGETS stillgreen-console)
