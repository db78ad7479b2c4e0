/* Which of the stored winners a lookup is about: the kernel's version, and the family that has the sizes named. */
#pragma once

#include "tables.h"

/* "NAME" or "NAME@HASH". A device without a version of its own takes the latest. */
static inline hnstune_tuned_status hnstune_tuned_find_kernel(const char* text, size_t device,
                                                             const hnstune_tuned_kernel** found) {
  const hnstune_tuned_catalog* catalog = hnstune_tuned_stored();
  const hnstune_tuned_word name = hnstune_tuned_word_of(text, strcspn(text, "@"));
  const char* hash = text + name.length + (text[name.length] == '@');
  int has_own = 0;
  *found = NULL;
  for (int own = 1; own >= 0 && !has_own; --own) {
    for (size_t i = 0; i < catalog->kernel_count; ++i) {
      const hnstune_tuned_kernel* kernel = &catalog->kernels[i];
      if (!hnstune_tuned_is(name, kernel->name)) continue;
      size_t at = 0;
      while (at < kernel->device_count && kernel->devices[at] != device) ++at;
      if (own ? at == kernel->device_count : !kernel->latest) continue;
      has_own = own;
      if (strncmp(kernel->hash, hash, strlen(hash)) != 0) continue;
      if (*found) {
        return HNSTUNE_TUNED_REFUSE(
            "Several specs have the name %s; ask for %s@%s or %s@%s, or give each spec a Name of its own.",
            kernel->name, kernel->name, (*found)->hash, kernel->name, kernel->hash);
      }
      *found = kernel;
    }
  }
  if (*found) return HNSTUNE_TUNED_OK;
  return hnstune_tuned_fail(HNSTUNE_TUNED_NOT_FOUND, "This header has no kernel %s; tune it, and export again.", text);
}

/* The axis of that name, or else of that name in another case, or else `axis_count`. */
static inline size_t hnstune_tuned_axis_named(const hnstune_tuned_family* family, hnstune_tuned_word name) {
  size_t found = family->axis_count;
  for (size_t axis = family->axis_count; axis-- > 0;) {
    const char* known = family->axes[axis].name;
    size_t same = 0;
    if (hnstune_tuned_is(name, known)) return axis;
    while (same < name.length && hnstune_tuned_lower(known[same]) == hnstune_tuned_lower(name.start[same])) ++same;
    if (same == name.length && !known[same]) found = axis;
  }
  return found;
}

/* 0 unless it is a positive whole number. */
static inline int64_t hnstune_tuned_parse_amount(hnstune_tuned_word digits) {
  int64_t amount = 0;
  for (size_t i = 0; i < digits.length; ++i) {
    const int digit = digits.start[i] - '0';
    if (!hnstune_tuned_is_digit(digits.start[i]) || amount > (INT64_MAX - digit) / 10) return 0;
    amount = 10 * amount + digit;
  }
  return amount;
}

/* Fills in the zeros of `asked` that the text names. A bare number is n, or without such a size all of them. */
static inline int hnstune_tuned_parse_size(const char* text, const hnstune_tuned_family* family, int64_t* asked) {
  for (int first = 1; text[strspn(text, ",")]; first = 0) {
    const hnstune_tuned_word piece = hnstune_tuned_next_word(&text, ",");
    const char* equals = (const char*)memchr(piece.start, '=', piece.length);
    const char* digits = equals ? equals + 1 : piece.start;
    const int64_t amount =
        hnstune_tuned_parse_amount(hnstune_tuned_trim(hnstune_tuned_word_of(digits, (size_t)(text - digits))));
    const hnstune_tuned_word name =
        equals ? hnstune_tuned_trim(hnstune_tuned_word_of(piece.start, (size_t)(equals - piece.start)))
               : hnstune_tuned_word_of("n", 1);
    const size_t axis = hnstune_tuned_axis_named(family, name);
    const int known = axis < family->axis_count;
    if (amount == 0 || family->axis_count == 0 || (equals ? !known : !first || text[strspn(text, ",")])) return 0;
    const int to_all = !equals && !(known && hnstune_tuned_is(name, family->axes[axis].name));
    for (size_t each = 0; each < family->axis_count; ++each) {
      if (!to_all && each != axis) continue;
      if (asked[each] != 0 || amount > family->axes[each].most) return 0;
      asked[each] = amount;
    }
  }
  return 1;
}

/* The first family that takes the size, and what is asked of each of its axes: 0 for any. */
static inline hnstune_tuned_status hnstune_tuned_find_family(hnstune_tuned_block** pool,
                                                             const hnstune_tuned_kernel* kernel, const char* size,
                                                             const hnstune_tuned_family** family, int64_t** asked) {
  for (size_t i = 0; i < kernel->family_count; ++i) {
    *family = &kernel->families[i];
    if (!(*asked = HNSTUNE_TUNED_NEW(pool, int64_t, (*family)->axis_count))) return hnstune_tuned_no_memory();
    if (hnstune_tuned_parse_size(size, *family, *asked)) return HNSTUNE_TUNED_OK;
  }
  const char* names = "";
  for (size_t axis = 0; names && axis < (*family)->axis_count; ++axis) {
    const hnstune_tuned_axis* known = &(*family)->axes[axis];
    names = hnstune_tuned_print(pool, "%s%s %s", names, axis > 0 ? "," : "", known->name);
    if (names && known->most < INT64_MAX)
      names = hnstune_tuned_print(pool, "%s up to %lld", names, (long long)known->most);
  }
  if (!names) return hnstune_tuned_no_memory();
  return HNSTUNE_TUNED_REFUSE("The size '%s' does not fit %s, which takes %s%s.", size, kernel->name,
                              *names ? "positive whole numbers for" : "no sizes", names);
}
