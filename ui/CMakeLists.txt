find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

# Only the session has signals, so only it needs moc.
qt_wrap_cpp(signals session.h)

stillgreen_module(ui
  SOURCES
    jobs.cpp main_window.cpp pictures.cpp session.cpp start.cpp text.cpp ${signals}
    models/comparison_model.cpp models/lane_model.cpp models/match_model.cpp models/row_model.cpp
    pages/alert_panel.cpp pages/answer_cards.cpp pages/audit_page.cpp pages/compare_page.cpp pages/decisions_page.cpp
    pages/evidence_page.cpp pages/inspector.cpp
    pages/overview_page.cpp pages/record_panel.cpp pages/welcome_page.cpp
    shell/menus.cpp shell/preferences.cpp shell/sidebar.cpp shell/top_bar.cpp shell/tray.cpp
    theme/glyphs.cpp theme/style.cpp theme/tokens.cpp
    timeline/axis.cpp timeline/bars.cpp timeline/legend.cpp timeline/row_painter.cpp timeline/time_scale.cpp
    timeline/timeline_table.cpp
    widgets/banner.cpp widgets/chain_view.cpp widgets/instant_field.cpp widgets/keyed_table.cpp
    widgets/labels.cpp widgets/layouts.cpp widgets/match_delegate.cpp widgets/premise_paths.cpp
    widgets/recent_runs.cpp widgets/text_box.cpp widgets/two_line_delegate.cpp
  USES workspace Qt6::Widgets)
target_compile_definitions(ui PUBLIC QT_NO_KEYWORDS)

add_executable(stillgreen-console main.cpp)
target_link_libraries(stillgreen-console PRIVATE ui)
install(TARGETS stillgreen-console COMPONENT console)
install(FILES stillgreen-console.desktop DESTINATION share/applications COMPONENT console)
install(FILES stillgreen.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT console)
