stillgreen_module(workspace
  SOURCES
    comparison.cpp status.cpp validation.cpp workspace.cpp
    reports/comparison_report.cpp reports/markdown.cpp reports/page.cpp reports/status_report.cpp
    reports/terminal.cpp reports/validation_report.cpp
    words/answers.cpp words/cautions.cpp words/chain.cpp words/lanes.cpp words/times.cpp
  USES snapshots)
