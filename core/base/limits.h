#pragma once

#include <cstddef>

/// Input past any of these is refused with the code `limit`. docs/limits.md has a row for each.
namespace stillgreen::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t fileBytes = 1024 * mebibyte;
inline constexpr std::size_t nesting = 128;
inline constexpr std::size_t textBytes = 4 * mebibyte;
inline constexpr std::size_t labelBytes = 512;
inline constexpr std::size_t frontMatterBytes = 4 * mebibyte;
inline constexpr std::size_t yamlBytes = 16 * mebibyte;
inline constexpr std::size_t expandedYamlBytes = 4 * yamlBytes;
inline constexpr std::size_t queryTerms = 256;
inline constexpr std::size_t columns = 16384;
inline constexpr std::size_t answerBytes = 256 * mebibyte;
inline constexpr std::size_t messageBytes = 16 * mebibyte;

// Limits on what an export carries, which keep it within `fileBytes`. Past these it is shortened.
inline constexpr std::size_t exportedHistoryBytes = 200 * mebibyte;
inline constexpr std::size_t exportedOutputBytes = 48 * mebibyte;

// Limits on the cache of search indexes. Past these it evicts the least recently used, and refuses nothing.
inline constexpr std::size_t cacheBytes = 2048 * mebibyte;
inline constexpr std::size_t cachedIndexes = 256;

} // namespace stillgreen::limits
