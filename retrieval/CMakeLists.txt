stillgreen_module(USES core-evidence PRIVATE PkgConfig::utf8proc)

# Fusing a multiply and an add in one searcher but not another would break their exact agreement.
target_compile_options(retrieval PRIVATE -ffp-contract=off)
