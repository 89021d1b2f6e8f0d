// Splits text into words as gcc and clang do for response files, and quotes words for one.
#ifndef FERRY_SUPPORT_WORDS_H
#define FERRY_SUPPORT_WORDS_H

#include "support/tool.h"

void split_words(arena *memory, span text, list *words);
void append_quoted(buffer *text, const char *word);

span without_byte_order_mark(span text);

// Replaces each @file by the words in that file, which may name more files.
list expand_response_files(arena *memory, const list *words);

#endif
