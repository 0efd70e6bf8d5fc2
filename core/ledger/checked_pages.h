#pragma once

namespace stillgreen::sqlite {

/// The name of a SQLite file system that is the usual one, but refuses a page of a table or an index that has
/// a run of zeros where a row should begin. SQLite itself would take such a row for one that is absent, and a
/// zeroed sector could then hide a failed run, or every lane.
[[nodiscard]] const char* checkingFileSystem();

} // namespace stillgreen::sqlite
