stillgreen_module(retrieval
  SOURCES
    excerpt.cpp exhaustive.cpp folding.cpp index.cpp max_score.cpp query.cpp ranking.cpp segment.cpp
    term_table.cpp tokens.cpp top_k.cpp
  USES core
  PRIVATE PkgConfig::utf8proc)

# Fusing a multiply and an add in one searcher but not another would break their exact agreement.
target_compile_options(retrieval PRIVATE -ffp-contract=off)
