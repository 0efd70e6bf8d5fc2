#pragma once

#include "retrieval/bm25f.h"
#include "retrieval/tokens.h"

/// People spell one compound in several ways: `postmortem`, `post-mortem` and `post mortem`, or
/// `KubePodCrashLooping` and `pod crash looping`. These functions find the words that a text implies beside
/// its tokens, so that the spellings match each other. They look only at words of ASCII letters and digits.
namespace stillgreen::retrieval {

using TokenVisitor = std::function<void(const Token&)>;

/// Visits the parts of each word in mixed case, such as `oom` and `killed` for `OOMKilled`.
void forEachCasePart(std::string_view text, const TokenVisitor& visit);

/// Visits each two neighbouring words as one, where a single character of `joiners` stands between them.
/// Words with a digit or of one letter are not joined, nor are two words that both say nothing of a subject.
void forEachJoinedPair(std::string_view text, std::string_view joiners, const TokenVisitor& visit);

/// Visits the words that a text of prose implies. They are indexed by their stems alone, and add nothing to
/// the field's length. Only in a title are words joined across a space, which would otherwise double the
/// index.
inline void forEachImpliedWord(std::string_view text, Field field, const TokenVisitor& visit) {
    forEachCasePart(text, visit);
    forEachJoinedPair(text, field == Field::Title ? "-_ " : "-_", visit);
}

} // namespace stillgreen::retrieval
