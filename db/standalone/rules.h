/* Works out a rule. A rule is one of these:
 *
 *   -12                      a whole number
 *   #3ff8000000000000        a real one, by its bits
 *   '3:abc                   a text, after its length
 *   n                        a size or a variable
 *   (// n 4)                 an operator or a function, with its operands
 *   (if TEST THEN ELSE)      which, like `and` and `or`, works out only what it needs
 *   (for NAME LIST BODY)     the lists that BODY gives for each item, joined
 *   (fold OP START LIST)     an operator, applied to each item in turn */
#pragma once

#include "arithmetic.h"
#include "tables.h"

typedef struct hnstune_tuned_binding {
  hnstune_tuned_word name;
  hnstune_tuned_value value;
  struct hnstune_tuned_binding* outer;
} hnstune_tuned_binding;

typedef struct {
  hnstune_tuned_block* pool;
  hnstune_tuned_binding* names;
  int64_t budget; /* the operations and list items that are left to the current rule */
} hnstune_tuned_scope;

static inline hnstune_tuned_binding* hnstune_tuned_find_name(hnstune_tuned_scope* scope, hnstune_tuned_word name) {
  hnstune_tuned_binding* binding = scope->names;
  while (binding && !hnstune_tuned_same(binding->name, name)) binding = binding->outer;
  return binding;
}

/* False for no value, and without memory. */
static inline int hnstune_tuned_assign(hnstune_tuned_scope* scope, const char* name, hnstune_tuned_value value) {
  const hnstune_tuned_word word = hnstune_tuned_word_of(name, strlen(name));
  hnstune_tuned_binding* binding = hnstune_tuned_find_name(scope, word);
  if (!binding) {
    if (!(binding = HNSTUNE_TUNED_NEW(&scope->pool, hnstune_tuned_binding, 1))) return 0;
    binding->name = word;
    binding->outer = scope->names;
    scope->names = binding;
  }
  binding->value = value;
  return value.kind != HNSTUNE_TUNED_NO_VALUE;
}

static inline hnstune_tuned_value hnstune_tuned_item(hnstune_tuned_value list, int64_t index) {
  return ((const hnstune_tuned_value*)list.data)[index];
}

/* A list that is being made. It loses its value with any item that has none. */
typedef struct {
  hnstune_tuned_value list;
  hnstune_tuned_value* items;
  int64_t room;
} hnstune_tuned_builder;

static const hnstune_tuned_builder hnstune_tuned_empty = {{HNSTUNE_TUNED_LIST, 0, 0, NULL}, NULL, 0};

static inline void hnstune_tuned_append(hnstune_tuned_scope* scope, hnstune_tuned_builder* made,
                                        hnstune_tuned_value item) {
  if (!item.kind || --scope->budget < 0) made->list = hnstune_tuned_no_value;
  if (!made->list.kind) return;
  if (made->list.whole == made->room) {
    made->room = 2 * made->room + 1;
    made->items = HNSTUNE_TUNED_NEW(&scope->pool, hnstune_tuned_value, made->room);
    if (!made->items) {
      made->list = hnstune_tuned_no_value;
      return;
    }
    for (int64_t i = 0; i < made->list.whole; ++i) made->items[i] = hnstune_tuned_item(made->list, i);
    made->list.data = made->items;
  }
  made->items[made->list.whole++] = item;
}

static inline void hnstune_tuned_extend(hnstune_tuned_scope* scope, hnstune_tuned_builder* made,
                                        hnstune_tuned_value more) {
  if (more.kind != HNSTUNE_TUNED_LIST) made->list = hnstune_tuned_no_value;
  for (int64_t i = 0; made->list.kind && i < more.whole; ++i)
    hnstune_tuned_append(scope, made, hnstune_tuned_item(more, i));
}

/* The numbers from `at` to before `stop`, or the items of a list at those positions. */
static inline hnstune_tuned_value hnstune_tuned_range(hnstune_tuned_scope* scope, int64_t at, int64_t stop,
                                                      int64_t step, const hnstune_tuned_value* of) {
  hnstune_tuned_builder made = hnstune_tuned_empty;
  if (step == 0) return hnstune_tuned_no_value;
  for (; made.list.kind && (step > 0 ? at < stop : at > stop); at += step) {
    hnstune_tuned_append(scope, &made, of ? hnstune_tuned_item(*of, at) : hnstune_tuned_whole(at));
    if (step > 0 ? at > INT64_MAX - step : at < INT64_MIN - step) break;
  }
  return made.list;
}

/* A list stands for a limit that was left out. */
static inline int64_t hnstune_tuned_slice_limit(hnstune_tuned_value limit, int64_t length, int down, int is_end) {
  const int64_t lowest = -down;
  const int64_t highest = length - down;
  if (limit.kind == HNSTUNE_TUNED_LIST) return down == is_end ? lowest : highest;
  const int64_t at = limit.whole < 0 ? limit.whole + length : limit.whole;
  return at < lowest ? lowest : at > highest ? highest : at;
}

/* Where the first operand is a list. */
static inline hnstune_tuned_value hnstune_tuned_on_list(hnstune_tuned_scope* scope, hnstune_tuned_word op,
                                                        const hnstune_tuned_value* x) {
  const int64_t length = x[0].whole;
  if (hnstune_tuned_is(op, "len")) return hnstune_tuned_whole(length);
  if (hnstune_tuned_is(op, "not")) return hnstune_tuned_whole(length == 0);
  if (hnstune_tuned_is(op, "at") && x[1].whole >= -length && x[1].whole < length)
    return hnstune_tuned_item(x[0], x[1].whole < 0 ? x[1].whole + length : x[1].whole);
  if (hnstune_tuned_is(op, "has")) {
    int64_t at = 0;
    while (at < length && !hnstune_tuned_equal(hnstune_tuned_item(x[0], at), x[1])) ++at;
    return hnstune_tuned_whole(at < length);
  }
  if (hnstune_tuned_is(op, "slice")) {
    const int down = x[3].whole < 0;
    return hnstune_tuned_range(scope, hnstune_tuned_slice_limit(x[1], length, down, 0),
                               hnstune_tuned_slice_limit(x[2], length, down, 1), x[3].whole, x);
  }
  if (!hnstune_tuned_is(op, "+")) return hnstune_tuned_no_value;
  hnstune_tuned_builder joined = hnstune_tuned_empty;
  hnstune_tuned_extend(scope, &joined, x[0]);
  hnstune_tuned_extend(scope, &joined, x[1]);
  return joined.list;
}

/* Moves `at` past a name, a number, or a text with its length. */
static inline hnstune_tuned_word hnstune_tuned_token(const char** at) {
  const char* start = *at + (**at == ' ');
  const char* end = start;
  if (*start == '\'') {
    end = strchr(start, ':') + 1 + strtoul(start + 1, NULL, 10);
  } else {
    while (*end && *end != ' ' && *end != ')') ++end;
  }
  *at = end;
  return hnstune_tuned_word_of(start, (size_t)(end - start));
}

/* Moves `at` past one rule. */
static inline void hnstune_tuned_skip(const char** at) {
  int depth = 0;
  do {
    *at += **at == ' ';
    if (**at == '(' || **at == ')') {
      depth += *(*at)++ == '(' ? 1 : -1;
    } else {
      hnstune_tuned_token(at);
    }
  } while (depth > 0);
}

static inline hnstune_tuned_value hnstune_tuned_atom(hnstune_tuned_scope* scope, hnstune_tuned_word token) {
  const char first = token.start[0];
  if (first == '-' || hnstune_tuned_is_digit(first)) {
    int64_t negated = 0; /* which also holds the lowest number */
    for (size_t i = first == '-'; i < token.length; ++i) negated = 10 * negated - (token.start[i] - '0');
    return hnstune_tuned_whole(first == '-' ? negated : -negated);
  }
  if (first == '#') {
    const uint64_t bits = strtoull(token.start + 1, NULL, 16);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return hnstune_tuned_real(real);
  }
  if (first == '\'') {
    const hnstune_tuned_value text = {HNSTUNE_TUNED_TEXT, strtoll(token.start + 1, NULL, 10), 0,
                                      strchr(token.start, ':') + 1};
    return text;
  }
  const hnstune_tuned_binding* binding = hnstune_tuned_find_name(scope, token);
  return binding ? binding->value : hnstune_tuned_no_value;
}

static inline hnstune_tuned_value hnstune_tuned_read(hnstune_tuned_scope* scope, const char** at);

static inline hnstune_tuned_value hnstune_tuned_comprehension(hnstune_tuned_scope* scope, const char** at) {
  hnstune_tuned_binding variable = {hnstune_tuned_token(at), hnstune_tuned_no_value, scope->names};
  const hnstune_tuned_value items = hnstune_tuned_read(scope, at);
  hnstune_tuned_builder made = hnstune_tuned_empty;
  if (items.kind != HNSTUNE_TUNED_LIST) return hnstune_tuned_no_value;
  scope->names = &variable;
  for (int64_t i = 0; made.list.kind && i < items.whole; ++i) {
    const char* body = *at;
    variable.value = hnstune_tuned_item(items, i);
    hnstune_tuned_extend(scope, &made, hnstune_tuned_read(scope, &body));
  }
  scope->names = variable.outer;
  return made.list;
}

static inline hnstune_tuned_value hnstune_tuned_fold(hnstune_tuned_scope* scope, const char** at) {
  const hnstune_tuned_word op = hnstune_tuned_token(at);
  hnstune_tuned_value total = hnstune_tuned_read(scope, at);
  const hnstune_tuned_value items = hnstune_tuned_read(scope, at);
  if (items.kind != HNSTUNE_TUNED_LIST) return hnstune_tuned_no_value;
  for (int64_t i = 0; total.kind && i < items.whole; ++i)
    total = hnstune_tuned_binary(op, total, hnstune_tuned_item(items, i));
  return total;
}

/* Reads the operands that it needs, and may leave the last ones unread. */
static inline hnstune_tuned_value hnstune_tuned_apply(hnstune_tuned_scope* scope, hnstune_tuned_word op,
                                                      const char** at) {
  if (hnstune_tuned_is(op, "for")) return hnstune_tuned_comprehension(scope, at);
  if (hnstune_tuned_is(op, "fold")) return hnstune_tuned_fold(scope, at);
  if (hnstune_tuned_is(op, "list")) {
    hnstune_tuned_builder made = hnstune_tuned_empty;
    while (**at != ')') hnstune_tuned_append(scope, &made, hnstune_tuned_read(scope, at));
    return made.list;
  }
  hnstune_tuned_value x[4] = {hnstune_tuned_read(scope, at), hnstune_tuned_no_value, hnstune_tuned_no_value,
                              hnstune_tuned_no_value};
  if (!x[0].kind) return x[0];
  if (hnstune_tuned_is(op, "and")) return hnstune_tuned_is_true(x[0]) ? hnstune_tuned_read(scope, at) : x[0];
  if (hnstune_tuned_is(op, "or")) return hnstune_tuned_is_true(x[0]) ? x[0] : hnstune_tuned_read(scope, at);
  if (hnstune_tuned_is(op, "if")) {
    if (!hnstune_tuned_is_true(x[0])) hnstune_tuned_skip(at);
    return hnstune_tuned_read(scope, at);
  }
  size_t count = 1;
  for (; count < 4 && **at != ')'; ++count) {
    x[count] = hnstune_tuned_read(scope, at);
    if (!x[count].kind) return hnstune_tuned_no_value;
  }
  if (x[0].kind == HNSTUNE_TUNED_LIST) return hnstune_tuned_on_list(scope, op, x);
  if (hnstune_tuned_is(op, "range")) return hnstune_tuned_range(scope, x[0].whole, x[1].whole, x[2].whole, NULL);
  return count == 1 ? hnstune_tuned_unary(op, x[0]) : hnstune_tuned_binary(op, x[0], x[1]);
}

/* Works out one rule, and moves `at` past it. */
static inline hnstune_tuned_value hnstune_tuned_read(hnstune_tuned_scope* scope, const char** at) {
  *at += **at == ' ';
  if (**at != '(') return hnstune_tuned_atom(scope, hnstune_tuned_token(at));
  ++*at;
  const hnstune_tuned_word op = hnstune_tuned_token(at);
  const hnstune_tuned_value value = --scope->budget < 0 ? hnstune_tuned_no_value : hnstune_tuned_apply(scope, op, at);
  while (**at != ')') hnstune_tuned_skip(at);
  ++*at;
  return value;
}

static inline hnstune_tuned_value hnstune_tuned_evaluate(hnstune_tuned_scope* scope, hnstune_tuned_rule rule) {
  const hnstune_tuned_block* mark = scope->pool;
  scope->budget = 2000000; /* as the tuner allows */
  const hnstune_tuned_value value = hnstune_tuned_read(scope, &rule);
  if (value.kind != HNSTUNE_TUNED_LIST) hnstune_tuned_drain(&scope->pool, mark);
  return value;
}

/* False unless the rule gives a whole number of at least `least` that a size_t holds. No rule gives 0. */
static inline int hnstune_tuned_amount(hnstune_tuned_scope* scope, hnstune_tuned_rule rule, int64_t least,
                                       size_t* amount) {
  *amount = 0;
  if (!rule) return 1;
  const hnstune_tuned_value value = hnstune_tuned_integer(hnstune_tuned_evaluate(scope, rule));
  *amount = value.whole < 0 ? 0 : (size_t)value.whole;
  return value.kind && value.whole >= least && (value.whole < 0 || (uint64_t)*amount == (uint64_t)value.whole);
}
