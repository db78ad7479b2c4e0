/* Nothing from here on is for applications. Error messages, and memory that is freed all at once. */
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"

#ifdef _MSC_VER
#include <intrin.h>
#define HNSTUNE_TUNED_PER_THREAD __declspec(thread)
#define HNSTUNE_TUNED_FORMATS
#define HNSTUNE_TUNED_FETCH_ADD _InterlockedExchangeAdd
#define HNSTUNE_TUNED_EXCHANGE _InterlockedExchange
#else
#define HNSTUNE_TUNED_PER_THREAD __thread
#define HNSTUNE_TUNED_FORMATS __attribute__((format(printf, 2, 3)))
#define HNSTUNE_TUNED_FETCH_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_ACQ_REL)
#define HNSTUNE_TUNED_EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
#endif

/* With room for the start of a build log. */
static HNSTUNE_TUNED_PER_THREAD char hnstune_tuned_message[2048];

static inline const char* hnstune_tuned_error(void) { return hnstune_tuned_message; }

HNSTUNE_TUNED_FORMATS static inline hnstune_tuned_status hnstune_tuned_fail(hnstune_tuned_status status,
                                                                            const char* format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(hnstune_tuned_message, sizeof hnstune_tuned_message, format, values);
  va_end(values);
  return status;
}

#define HNSTUNE_TUNED_REFUSE(...) hnstune_tuned_fail(HNSTUNE_TUNED_BAD_INPUT, __VA_ARGS__)

/* Returns from the calling function if the call fails. */
#define HNSTUNE_TUNED_TRY(call)                  \
  do {                                           \
    const hnstune_tuned_status tried = (call);   \
    if (tried != HNSTUNE_TUNED_OK) return tried; \
  } while (0)

static inline hnstune_tuned_status hnstune_tuned_check(cl_int code, const char* doing, const char* name) {
  if (code == CL_SUCCESS) return HNSTUNE_TUNED_OK;
  return hnstune_tuned_fail(HNSTUNE_TUNED_FAILED, "OpenCL gave the error %d on %s '%s'.", (int)code, doing, name);
}

static inline hnstune_tuned_status hnstune_tuned_no_memory(void) {
  return hnstune_tuned_fail(HNSTUNE_TUNED_FAILED, "The host is out of memory.");
}

/* A pool is a pointer to its newest block. */
typedef union hnstune_tuned_block {
  union hnstune_tuned_block* older;
  long double alignment;
} hnstune_tuned_block;

/* Zeroed. */
static inline void* hnstune_tuned_take(hnstune_tuned_block** pool, size_t bytes) {
  hnstune_tuned_block* block = (hnstune_tuned_block*)calloc(1, sizeof *block + bytes);
  if (!block) return NULL;
  block->older = *pool;
  *pool = block;
  return block + 1;
}

#define HNSTUNE_TUNED_NEW(pool, type, count) ((type*)hnstune_tuned_take(pool, sizeof(type) * (size_t)(count)))

/* Frees what was taken since the pool was `mark`. */
static inline void hnstune_tuned_drain(hnstune_tuned_block** pool, const hnstune_tuned_block* mark) {
  while (*pool != mark) {
    hnstune_tuned_block* newest = *pool;
    *pool = newest->older;
    free(newest);
  }
}

/* The text, or NULL without memory. */
HNSTUNE_TUNED_FORMATS static inline char* hnstune_tuned_print(hnstune_tuned_block** pool, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const size_t bytes = (size_t)vsnprintf(NULL, 0, format, values) + 1;
  va_end(values);
  char* text = HNSTUNE_TUNED_NEW(pool, char, bytes);
  va_start(values, format);
  if (text) vsnprintf(text, bytes, format, values);
  va_end(values);
  return text;
}

static inline char* hnstune_tuned_copy_text(hnstune_tuned_block** pool, const char* text) {
  const size_t bytes = strlen(text) + 1;
  char* copy = HNSTUNE_TUNED_NEW(pool, char, bytes);
  return copy ? (char*)memcpy(copy, text, bytes) : NULL;
}

/* FNV-1a, without carriage returns. */
static inline uint64_t hnstune_tuned_hash(const char* text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; ++text) {
    if (*text != '\r') hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  }
  return hash;
}

/* Characters that need not end in a zero. */
typedef struct {
  const char* start;
  size_t length;
} hnstune_tuned_word;

static inline hnstune_tuned_word hnstune_tuned_word_of(const char* start, size_t length) {
  const hnstune_tuned_word word = {start, length};
  return word;
}

/* Moves `at` past the next run of anything but separators. That is empty at the end of the text. */
static inline hnstune_tuned_word hnstune_tuned_next_word(const char** at, const char* separators) {
  const char* start = *at + strspn(*at, separators);
  *at = start + strcspn(start, separators);
  return hnstune_tuned_word_of(start, (size_t)(*at - start));
}

static inline hnstune_tuned_word hnstune_tuned_trim(hnstune_tuned_word word) {
  for (; word.length > 0 && strchr(" \t\r\n", word.start[0]); --word.length) ++word.start;
  while (word.length > 0 && strchr(" \t\r\n", word.start[word.length - 1])) --word.length;
  return word;
}

static inline int hnstune_tuned_same(hnstune_tuned_word a, hnstune_tuned_word b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline int hnstune_tuned_is(hnstune_tuned_word word, const char* text) {
  return hnstune_tuned_same(word, hnstune_tuned_word_of(text, strlen(text)));
}

static inline int hnstune_tuned_is_digit(char c) { return c >= '0' && c <= '9'; }

static inline int hnstune_tuned_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
