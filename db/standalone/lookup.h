/* The lookup rule: the best match whose plan, or else one of whose fallbacks, is safe at the size and within the
 * device's limits. Failing that, the default plan that was stored with any winner. */
#pragma once

#include "device.h"
#include "question.h"

/* The settings, with what they were worked out from. */
typedef struct {
  hnstune_tuned_settings settings; /* without a match_name where nothing is safe */
  hnstune_tuned_schedule schedule; /* of a finished answer, only the plan is left */
  hnstune_tuned_block* pool;
  const hnstune_tuned_host_device* host;
  const hnstune_tuned_kernel* kernel;
  const hnstune_tuned_family* family;
  int64_t* asked; /* 0 for any */
  int64_t* sizes; /* those, completed by a winner's */
  size_t global[3], local[3], offset[3];
} hnstune_tuned_answer;

/* Lower is better, member by member. */
typedef struct {
  hnstune_tuned_match at_best; /* that the device allows */
  double unlikeness;           /* of the device; negative for one of another type */
  size_t device;
  hnstune_tuned_match match; /* that the driver allows */
  double distance;
  size_t age, winner;
} hnstune_tuned_rank;

static inline int hnstune_tuned_is_better(const hnstune_tuned_rank* a, const hnstune_tuned_rank* b) {
  if (a->at_best != b->at_best) return a->at_best < b->at_best;
  if (a->unlikeness != b->unlikeness) return a->unlikeness < b->unlikeness;
  if (a->device != b->device) return a->device < b->device;
  if (a->match != b->match) return a->match < b->match;
  return a->distance != b->distance ? a->distance < b->distance : a->age < b->age;
}

/* All but what depends on the winner itself. */
static inline hnstune_tuned_rank hnstune_tuned_rank_series(const hnstune_tuned_host_device* host,
                                                           const hnstune_tuned_series* series) {
  const hnstune_tuned_device* a = &host->identity;
  const hnstune_tuned_device* b = &hnstune_tuned_stored()->devices[series->device];
  hnstune_tuned_rank rank = {HNSTUNE_TUNED_MATCH_EXACT, 0, series->device, HNSTUNE_TUNED_MATCH_EXACT, 0, 0, 0};
  if (series->device != host->position) {
    const int same_vendor = strcmp(a->vendor, b->vendor) == 0;
    const double units = (double)hnstune_tuned_log2((double)a->compute_units / (double)b->compute_units);
    const int unlike =
        (same_vendor ? 0 : 100) + (strcmp(a->platform, b->platform) == 0 ? 0 : 20) + (a->warp == b->warp ? 0 : 4);
    rank.unlikeness = a->type == b->type ? unlike + hnstune_tuned_abs(units) : -1;
    rank.at_best = same_vendor && strcmp(a->lineage, b->lineage) == 0 ? HNSTUNE_TUNED_MATCH_OTHER_DRIVER
                                                                      : HNSTUNE_TUNED_MATCH_SIMILAR_DEVICE;
  }
  const int is_stale = rank.at_best == HNSTUNE_TUNED_MATCH_EXACT && strcmp(series->driver, host->driver) != 0;
  rank.match = is_stale ? HNSTUNE_TUNED_MATCH_OTHER_DRIVER : rank.at_best;
  return rank;
}

static inline void hnstune_tuned_complete_sizes(hnstune_tuned_answer* answer, size_t winner) {
  const size_t count = answer->family->axis_count;
  for (size_t axis = 0; axis < count; ++axis) {
    const int64_t asked = answer->asked[axis];
    answer->sizes[axis] = asked != 0 ? asked : answer->family->sizes[winner * count + axis].amount;
  }
}

/* Whether the offer is safe at the answer's sizes, and within the limits of the device, if one is given. */
static inline int hnstune_tuned_try_offer(hnstune_tuned_answer* answer, const hnstune_tuned_offer* offer,
                                          const hnstune_tuned_host_device* host) {
  hnstune_tuned_schedule* schedule = &answer->schedule;
  if (!offer || !offer->plan || !hnstune_tuned_begin(schedule, offer->plan, answer->family, answer->sizes)) return 0;
  if (offer->condition && !hnstune_tuned_is_true(hnstune_tuned_evaluate(&schedule->scope, offer->condition))) return 0;
  answer->settings.checked_sizes = offer->checked_sizes;
  return hnstune_tuned_fits(schedule, host, &answer->settings);
}

static inline int hnstune_tuned_try_winner(hnstune_tuned_answer* answer, size_t winner) {
  const hnstune_tuned_offer* offer = &answer->family->winners[winner].best;
  hnstune_tuned_complete_sizes(answer, winner);
  while (offer && !hnstune_tuned_try_offer(answer, offer, answer->host)) offer = offer->fallback;
  return offer != NULL;
}

/* A search through the trees for the winner of the best rank. */
typedef struct {
  hnstune_tuned_answer* answer;
  double* logarithms; /* of the sizes that are asked for */
  double* gaps;       /* along each axis, at least, between those and the current stretch of nodes */
  int must_fit;
  const hnstune_tuned_series* series;
  hnstune_tuned_rank rank, best; /* `best` is at the default level until a winner is found */
} hnstune_tuned_search;

static inline double hnstune_tuned_gap(const hnstune_tuned_search* search, size_t axis, hnstune_tuned_size tuned) {
  const int64_t asked = search->answer->asked[axis];
  return asked == 0 || asked == tuned.amount ? 0 : hnstune_tuned_abs(tuned.logarithm - search->logarithms[axis]);
}

/* Whether a winner of that age would be the best so far, at these sizes or, without them, at the current gaps. */
static inline int hnstune_tuned_would_lead(hnstune_tuned_search* search, const hnstune_tuned_size* sizes, size_t age) {
  double distance = 0;
  for (size_t axis = 0; axis < search->answer->family->axis_count; ++axis)
    distance += sizes ? hnstune_tuned_gap(search, axis, sizes[axis]) : search->gaps[axis];
  search->rank.distance = distance + search->series->distance;
  search->rank.age = age;
  return hnstune_tuned_is_better(&search->rank, &search->best);
}

static inline void hnstune_tuned_consider(hnstune_tuned_search* search, const hnstune_tuned_node* node) {
  const hnstune_tuned_family* family = search->answer->family;
  const hnstune_tuned_size* sizes = family->sizes ? &family->sizes[node->winner * family->axis_count] : NULL;
  if (!hnstune_tuned_would_lead(search, sizes, node->age)) return;
  if (search->must_fit && !hnstune_tuned_try_winner(search->answer, node->winner)) return;
  search->best = search->rank;
  search->best.winner = node->winner;
}

/* The half on the side of the asked size comes first, so that the other can mostly be left out. */
static inline void hnstune_tuned_visit(hnstune_tuned_search* search, const hnstune_tuned_node* nodes, size_t count) {
  if (count == 1) hnstune_tuned_consider(search, nodes);
  if (count <= 1) return;
  const hnstune_tuned_family* family = search->answer->family;
  const size_t below = count / 2;
  const size_t above = count - below - 1;
  const hnstune_tuned_node* middle = &nodes[below];
  const hnstune_tuned_size split = family->sizes[middle->winner * family->axis_count + middle->axis];
  const int is_below = search->answer->asked[middle->axis] < split.amount;
  hnstune_tuned_visit(search, is_below ? nodes : middle + 1, is_below ? below : above);
  const double gap = search->gaps[middle->axis];
  search->gaps[middle->axis] = hnstune_tuned_gap(search, middle->axis, split);
  if (hnstune_tuned_would_lead(search, NULL, 0)) {
    hnstune_tuned_consider(search, middle);
    hnstune_tuned_visit(search, is_below ? middle + 1 : nodes, is_below ? above : below);
  }
  search->gaps[middle->axis] = gap;
}

/* Among the winners of the device itself, or else among those of the others. False if it finds none. */
static inline int hnstune_tuned_find_best(hnstune_tuned_search* search, hnstune_tuned_scenario scenario, int own) {
  const hnstune_tuned_answer* answer = search->answer;
  search->best.at_best = HNSTUNE_TUNED_MATCH_DEFAULT;
  for (size_t i = 0; i < answer->family->series_count; ++i) {
    const hnstune_tuned_series* series = search->series = &answer->family->series[i];
    if (series->scenario != scenario || (series->device == answer->host->position) != own) continue;
    search->rank = hnstune_tuned_rank_series(answer->host, series);
    for (size_t axis = 0; axis < answer->family->axis_count; ++axis) {
      const int64_t asked = answer->asked[axis];
      search->gaps[axis] = 0;
      if (asked < series->lowest[axis].amount)
        search->gaps[axis] = hnstune_tuned_gap(search, axis, series->lowest[axis]);
      if (asked > series->highest[axis].amount)
        search->gaps[axis] = hnstune_tuned_gap(search, axis, series->highest[axis]);
    }
    if (search->rank.unlikeness >= 0 && hnstune_tuned_would_lead(search, NULL, 0))
      hnstune_tuned_visit(search, series->nodes, series->node_count);
  }
  return search->best.at_best != HNSTUNE_TUNED_MATCH_DEFAULT;
}

static inline int hnstune_tuned_try_winners(hnstune_tuned_search* search, hnstune_tuned_scenario scenario, int own) {
  hnstune_tuned_answer* answer = search->answer;
  const hnstune_tuned_rank* best = &search->best;
  /* The nearest nearly always fits, so the others are worked out only if it does not. */
  for (search->must_fit = 0; search->must_fit <= 1 && hnstune_tuned_find_best(search, scenario, own);
       ++search->must_fit) {
    if (!hnstune_tuned_try_winner(answer, best->winner)) continue;
    const int is_near = best->match == HNSTUNE_TUNED_MATCH_EXACT && best->distance > 0;
    answer->settings.match = is_near ? HNSTUNE_TUNED_MATCH_NEAREST_SIZE : best->match;
    answer->settings.tuned_on = hnstune_tuned_stored()->devices[best->device].title;
    answer->settings.weak_check = answer->family->winners[best->winner].weak_check;
    return 1;
  }
  return 0;
}

/* Whether a tuning saw the default fail on this model, or found it unsafe at the answer's sizes. */
static inline int hnstune_tuned_distrusts_default(hnstune_tuned_answer* answer) {
  const hnstune_tuned_offer* trusted = NULL;
  for (size_t i = 0; i < answer->family->series_count; ++i) {
    const hnstune_tuned_series* series = &answer->family->series[i];
    if (series->device != answer->host->position || series->scenario != HNSTUNE_TUNED_RESIDENT) continue;
    for (size_t at = 0; at < series->node_count; ++at) {
      const hnstune_tuned_offer* untuned = answer->family->winners[series->nodes[at].winner].untuned;
      if ((!trusted || untuned != trusted) && !hnstune_tuned_try_offer(answer, untuned, NULL)) return 1;
      trusted = untuned;
    }
  }
  return 0;
}

static inline int hnstune_tuned_try_defaults(hnstune_tuned_answer* answer) {
  for (size_t i = 0; i < answer->family->winner_count; ++i) {
    const hnstune_tuned_offer* untuned = answer->family->winners[i].untuned;
    hnstune_tuned_complete_sizes(answer, i);
    if (!hnstune_tuned_try_offer(answer, untuned, answer->host)) continue;
    /* A built-in kernel is right at every size. */
    if (answer->kernel->line_count == 0 && hnstune_tuned_distrusts_default(answer)) return 0;
    answer->settings.match = HNSTUNE_TUNED_MATCH_DEFAULT;
    answer->settings.tuned_on = "";
    return hnstune_tuned_try_offer(answer, untuned, answer->host);
  }
  return 0;
}

/* Completes the settings, with copies of what they took from the schedule, which is then freed. */
static inline hnstune_tuned_status hnstune_tuned_finish(hnstune_tuned_answer* answer) {
  static const char* const match_names[] = {"exact", "nearest_size", "other_driver", "similar_device", "default"};
  hnstune_tuned_settings* settings = &answer->settings;
  settings->match_name = match_names[settings->match];
  settings->buffers = answer->schedule.plan->buffers;
  settings->buffer_flags = answer->schedule.plan->buffer_flags;
  settings->in_place = answer->schedule.plan->in_place;
  if (settings->global) settings->global = (size_t*)memcpy(answer->global, settings->global, sizeof answer->global);
  if (settings->local) settings->local = (size_t*)memcpy(answer->local, settings->local, sizeof answer->local);
  if (settings->global_offset)
    settings->global_offset = (size_t*)memcpy(answer->offset, settings->global_offset, sizeof answer->offset);
  settings->options = hnstune_tuned_copy_text(&answer->pool, settings->options);
  settings->memory = (const hnstune_tuned_buffer*)hnstune_tuned_keep(&answer->pool, settings->memory,
                                                                     settings->memory_count * sizeof *settings->memory);
  hnstune_tuned_drain(&answer->schedule.scope.pool, NULL);
  return settings->options && settings->memory ? HNSTUNE_TUNED_OK : hnstune_tuned_no_memory();
}

/* Fills in an answer that has only its host. That nothing is safe is an answer too. */
static inline hnstune_tuned_status hnstune_tuned_find(hnstune_tuned_answer* answer, const char* kernel,
                                                      const char* size, hnstune_tuned_scenario scenario) {
  HNSTUNE_TUNED_TRY(hnstune_tuned_find_kernel(kernel, answer->host->position, &answer->kernel));
  HNSTUNE_TUNED_TRY(hnstune_tuned_find_family(&answer->pool, answer->kernel, size, &answer->family, &answer->asked));

  const size_t axes = answer->family->axis_count;
  hnstune_tuned_search search;
  memset(&search, 0, sizeof search);
  search.answer = answer;
  search.logarithms = HNSTUNE_TUNED_NEW(&answer->pool, double, 2 * axes);
  answer->sizes = HNSTUNE_TUNED_NEW(&answer->pool, int64_t, axes);
  if (!search.logarithms || !answer->sizes) return hnstune_tuned_no_memory();
  search.gaps = search.logarithms + axes;
  for (size_t axis = 0; axis < axes; ++axis) {
    if (answer->asked[axis] != 0) search.logarithms[axis] = (double)hnstune_tuned_log2((double)answer->asked[axis]);
  }
  if (hnstune_tuned_try_winners(&search, scenario, 1) || hnstune_tuned_try_winners(&search, scenario, 0) ||
      hnstune_tuned_try_defaults(answer))
    return hnstune_tuned_finish(answer);
  hnstune_tuned_drain(&answer->schedule.scope.pool, NULL);
  return HNSTUNE_TUNED_OK;
}
