stillgreen_module(USES core-evidence core-markdown PRIVATE PkgConfig::utf8proc PkgConfig::zstd ${stemmer})

# Fusing a multiply and an add in one searcher but not another would break their exact agreement.
target_compile_options(retrieval PRIVATE -ffp-contract=off)
