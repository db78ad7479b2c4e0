/* The lookup rule: the best match whose plan, or else one of whose fallbacks, is safe at the size and within the
 * device's limits. Failing that, the default plan that was stored with any winner. */
#pragma once

#include "device.h"
#include "question.h"

/* The settings, with what they were worked out from. */
typedef struct {
  hnstune_tuned_settings settings;
  hnstune_tuned_schedule schedule;
  hnstune_tuned_block* pool;
  hnstune_tuned_host_device host;
  size_t own_device; /* a position in the catalog, or its device_count */
  const hnstune_tuned_kernel* kernel;
  const hnstune_tuned_family* family;
  int64_t* asked; /* 0 for any */
  int64_t* sizes; /* those, completed by a winner's */
} hnstune_tuned_answer;

/* Lower is better, member by member. */
typedef struct {
  hnstune_tuned_match at_best; /* that the device allows */
  double unlikeness;           /* of the device; negative for one of another type */
  size_t device;
  hnstune_tuned_match match;
  double distance;
  size_t age, winner;
} hnstune_tuned_rank;

static inline int hnstune_tuned_compare_ranks(const void* left, const void* right) {
  const hnstune_tuned_rank* a = (const hnstune_tuned_rank*)left;
  const hnstune_tuned_rank* b = (const hnstune_tuned_rank*)right;
  if (a->at_best != b->at_best) return a->at_best < b->at_best ? -1 : 1;
  if (a->unlikeness != b->unlikeness) return a->unlikeness < b->unlikeness ? -1 : 1;
  if (a->device != b->device) return a->device < b->device ? -1 : 1;
  if (a->match != b->match) return a->match < b->match ? -1 : 1;
  if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
  return (a->age > b->age) - (a->age < b->age);
}

/* All but what depends on the winner itself. */
static inline hnstune_tuned_rank hnstune_tuned_rank_origin(const hnstune_tuned_answer* answer,
                                                           const hnstune_tuned_origin* origin) {
  const hnstune_tuned_device* a = &answer->host.identity;
  const hnstune_tuned_device* b = &hnstune_tuned_stored()->devices[origin->device];
  hnstune_tuned_rank rank = {HNSTUNE_TUNED_MATCH_EXACT, 0, origin->device, HNSTUNE_TUNED_MATCH_EXACT, 0, 0, 0};
  if (origin->device != answer->own_device) {
    const int same_vendor = strcmp(a->vendor, b->vendor) == 0;
    const double units = (double)hnstune_tuned_log2((double)a->compute_units / (double)b->compute_units);
    const int unlike =
        (same_vendor ? 0 : 100) + (strcmp(a->platform, b->platform) == 0 ? 0 : 20) + (a->warp == b->warp ? 0 : 4);
    rank.unlikeness = a->type == b->type ? unlike + hnstune_tuned_abs(units) : -1;
    rank.at_best = same_vendor && strcmp(a->lineage, b->lineage) == 0 ? HNSTUNE_TUNED_MATCH_OTHER_DRIVER
                                                                      : HNSTUNE_TUNED_MATCH_SIMILAR_DEVICE;
  }
  const int is_stale = rank.at_best == HNSTUNE_TUNED_MATCH_EXACT && strcmp(origin->driver, answer->host.driver) != 0;
  rank.match = is_stale ? HNSTUNE_TUNED_MATCH_OTHER_DRIVER : rank.at_best;
  return rank;
}

/* Ranks the winners of the scenario, and gives their number. `logarithms` has room for each axis. */
static inline size_t hnstune_tuned_rank_winners(const hnstune_tuned_answer* answer, hnstune_tuned_scenario scenario,
                                                double* logarithms, hnstune_tuned_rank* ranks) {
  const hnstune_tuned_family* family = answer->family;
  hnstune_tuned_rank shared = hnstune_tuned_rank_origin(answer, family->winners[0].origin);
  size_t count = 0;
  for (size_t axis = 0; axis < family->axis_count; ++axis) {
    if (answer->asked[axis] != 0) logarithms[axis] = (double)hnstune_tuned_log2((double)answer->asked[axis]);
  }
  for (size_t i = 0; i < family->winner_count; ++i) {
    const hnstune_tuned_winner* winner = &family->winners[i];
    if (i > 0 && winner->origin != winner[-1].origin) shared = hnstune_tuned_rank_origin(answer, winner->origin);
    if (winner->origin->scenario != scenario || shared.unlikeness < 0) continue;
    hnstune_tuned_rank* rank = &ranks[count++];
    *rank = shared;
    for (size_t axis = 0; axis < family->axis_count; ++axis) {
      const hnstune_tuned_size* tuned = &family->sizes[i * family->axis_count + axis];
      if (answer->asked[axis] != 0 && answer->asked[axis] != tuned->amount)
        rank->distance += hnstune_tuned_abs(tuned->logarithm - logarithms[axis]);
    }
    rank->distance += winner->origin->distance;
    if (rank->match == HNSTUNE_TUNED_MATCH_EXACT && rank->distance > 0) rank->match = HNSTUNE_TUNED_MATCH_NEAREST_SIZE;
    rank->age = winner->age;
    rank->winner = i;
  }
  return count;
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

static inline int hnstune_tuned_try_winners(hnstune_tuned_answer* answer, size_t count, hnstune_tuned_rank* ranks) {
  /* The best nearly always fits, so the others are sorted only if it does not. */
  for (size_t i = 1; i < count; ++i) {
    if (hnstune_tuned_compare_ranks(&ranks[i], &ranks[0]) >= 0) continue;
    const hnstune_tuned_rank better = ranks[i];
    ranks[i] = ranks[0];
    ranks[0] = better;
  }
  for (size_t i = 0; i < count; ++i) {
    if (i == 1) qsort(ranks + 1, count - 1, sizeof *ranks, hnstune_tuned_compare_ranks);
    const hnstune_tuned_winner* winner = &answer->family->winners[ranks[i].winner];
    hnstune_tuned_complete_sizes(answer, ranks[i].winner);
    for (const hnstune_tuned_offer* offer = &winner->best; offer; offer = offer->fallback) {
      if (!hnstune_tuned_try_offer(answer, offer, &answer->host)) continue;
      answer->settings.match = ranks[i].match;
      answer->settings.tuned_on = hnstune_tuned_stored()->devices[winner->origin->device].title;
      answer->settings.weak_check = winner->origin->weak_check;
      return 1;
    }
  }
  return 0;
}

/* Whether a tuning saw the default fail on this model, or found it unsafe at the answer's sizes. */
static inline int hnstune_tuned_distrusts_default(hnstune_tuned_answer* answer) {
  const hnstune_tuned_offer* trusted = NULL;
  for (size_t i = 0; i < answer->family->winner_count; ++i) {
    const hnstune_tuned_winner* winner = &answer->family->winners[i];
    if (winner->origin->device != answer->own_device || winner->origin->scenario != HNSTUNE_TUNED_RESIDENT) continue;
    if ((!trusted || winner->untuned != trusted) && !hnstune_tuned_try_offer(answer, winner->untuned, NULL)) return 1;
    trusted = winner->untuned;
  }
  return 0;
}

static inline int hnstune_tuned_try_defaults(hnstune_tuned_answer* answer) {
  for (size_t i = 0; i < answer->family->winner_count; ++i) {
    const hnstune_tuned_offer* untuned = answer->family->winners[i].untuned;
    hnstune_tuned_complete_sizes(answer, i);
    if (!hnstune_tuned_try_offer(answer, untuned, &answer->host)) continue;
    /* A built-in kernel is right at every size. */
    if (answer->kernel->line_count == 0 && hnstune_tuned_distrusts_default(answer)) return 0;
    answer->settings.match = HNSTUNE_TUNED_MATCH_DEFAULT;
    answer->settings.tuned_on = "";
    return hnstune_tuned_try_offer(answer, untuned, &answer->host);
  }
  return 0;
}

static inline hnstune_tuned_status hnstune_tuned_find(hnstune_tuned_answer* answer, cl_device_id device,
                                                      const char* kernel, const char* size,
                                                      hnstune_tuned_scenario scenario) {
  const hnstune_tuned_catalog* catalog = hnstune_tuned_stored();
  HNSTUNE_TUNED_TRY(hnstune_tuned_describe(&answer->pool, device, &answer->host));
  while (answer->own_device < catalog->device_count &&
         strcmp(catalog->devices[answer->own_device].model, answer->host.identity.model) != 0)
    ++answer->own_device;
  HNSTUNE_TUNED_TRY(hnstune_tuned_find_kernel(kernel, answer->own_device, &answer->kernel));
  HNSTUNE_TUNED_TRY(hnstune_tuned_find_family(&answer->pool, answer->kernel, size, &answer->family, &answer->asked));

  double* logarithms = HNSTUNE_TUNED_NEW(&answer->pool, double, answer->family->axis_count);
  answer->sizes = HNSTUNE_TUNED_NEW(&answer->pool, int64_t, answer->family->axis_count);
  if (!logarithms || !answer->sizes) return hnstune_tuned_no_memory();
  hnstune_tuned_rank* ranks = (hnstune_tuned_rank*)malloc(answer->family->winner_count * sizeof *ranks);
  if (!ranks) return hnstune_tuned_no_memory();
  const size_t count = hnstune_tuned_rank_winners(answer, scenario, logarithms, ranks);
  const int found = hnstune_tuned_try_winners(answer, count, ranks) || hnstune_tuned_try_defaults(answer);
  free(ranks);
  if (found) return HNSTUNE_TUNED_OK;
  return hnstune_tuned_fail(HNSTUNE_TUNED_NOT_FOUND,
                            "Nothing stored for the kernel %s is known to be safe for this device, size and scenario; "
                            "tune it at this size, and export again.",
                            kernel);
}

static inline hnstune_tuned_status hnstune_tuned_lookup(cl_device_id device, const char* kernel, const char* size,
                                                        hnstune_tuned_scenario scenario,
                                                        const hnstune_tuned_settings** settings) {
  static const char* const match_names[] = {"exact", "nearest_size", "other_driver", "similar_device", "default"};
  if (settings) *settings = NULL;
  if (!device || !kernel || !settings) return HNSTUNE_TUNED_REFUSE("hnstune_tuned_lookup was given a null pointer.");
  hnstune_tuned_answer* answer = (hnstune_tuned_answer*)calloc(1, sizeof *answer);
  if (!answer) return hnstune_tuned_no_memory();
  const hnstune_tuned_status status = hnstune_tuned_find(answer, device, kernel, size ? size : "", scenario);
  if (status != HNSTUNE_TUNED_OK) {
    hnstune_tuned_free(&answer->settings);
    return status;
  }
  answer->settings.match_name = match_names[answer->settings.match];
  answer->settings.buffers = answer->schedule.plan->buffers;
  answer->settings.buffer_flags = answer->schedule.plan->buffer_flags;
  answer->settings.in_place = answer->schedule.plan->in_place;
  *settings = &answer->settings;
  return HNSTUNE_TUNED_OK;
}

static inline const hnstune_tuned_answer* hnstune_tuned_answer_of(const hnstune_tuned_settings* settings) {
  return (const hnstune_tuned_answer*)(const void*)settings;
}

static inline const char* hnstune_tuned_parameter(const hnstune_tuned_settings* settings, const char* name) {
  if (!settings || !name) return NULL;
  const hnstune_tuned_plan* plan = hnstune_tuned_answer_of(settings)->schedule.plan;
  for (size_t i = 0; i < plan->parameter_count; ++i) {
    if (strcmp(plan->parameters[i].name, name) == 0) return plan->parameters[i].value;
  }
  return NULL;
}

static inline void hnstune_tuned_free(const hnstune_tuned_settings* settings) {
  hnstune_tuned_answer* answer = (hnstune_tuned_answer*)settings;
  if (!answer) return;
  hnstune_tuned_drain(&answer->schedule.scope.pool, NULL);
  hnstune_tuned_drain(&answer->pool, NULL);
  free(answer);
}
