/* Remembers the devices that have asked and the latest answers, so that a repeated lookup only has to find its own. */
#pragma once

#include "lookup.h"

#if defined(__unix__) || defined(__APPLE__)
#include <sched.h>
#define HNSTUNE_TUNED_YIELD() sched_yield()
#else
#define HNSTUNE_TUNED_YIELD() (void)0
#endif

/* An answer takes about a kilobyte. */
enum { HNSTUNE_TUNED_BUCKETS = 1 << 14, HNSTUNE_TUNED_MOST_ANSWERS = 1 << 14 };

typedef struct hnstune_tuned_known_device {
  cl_device_id device; /* retained, so that its handle cannot come to mean another */
  hnstune_tuned_host_device host;
  hnstune_tuned_block* pool;
  const struct hnstune_tuned_known_device* older;
} hnstune_tuned_known_device;

typedef struct {
  cl_device_id device;
  const char *kernel, *size;
  hnstune_tuned_scenario scenario;
} hnstune_tuned_question;

/* An answer, which the lookups that ask the same share. */
typedef struct hnstune_tuned_recent {
  hnstune_tuned_answer answer;
  hnstune_tuned_question question;
  long owners;
  struct hnstune_tuned_recent* older; /* in its bucket */
} hnstune_tuned_recent;

static struct {
  long locked;
  const hnstune_tuned_known_device* devices;
  hnstune_tuned_recent* buckets[HNSTUNE_TUNED_BUCKETS];
  size_t answer_count, next_to_empty;
} hnstune_tuned_memo;

/* C99 has no mutex. This is never held across a call to the driver, or while an answer is worked out. */
static inline void hnstune_tuned_lock(void) {
  while (HNSTUNE_TUNED_EXCHANGE(&hnstune_tuned_memo.locked, 1)) HNSTUNE_TUNED_YIELD();
}

static inline void hnstune_tuned_unlock(void) { HNSTUNE_TUNED_EXCHANGE(&hnstune_tuned_memo.locked, 0); }

static inline hnstune_tuned_status hnstune_tuned_host_of(cl_device_id device, const hnstune_tuned_host_device** host) {
  hnstune_tuned_lock();
  const hnstune_tuned_known_device* known = hnstune_tuned_memo.devices;
  hnstune_tuned_unlock();
  while (known && known->device != device) known = known->older;
  if (!known) {
    hnstune_tuned_block* pool = NULL;
    hnstune_tuned_known_device* added = HNSTUNE_TUNED_NEW(&pool, hnstune_tuned_known_device, 1);
    if (!added) return hnstune_tuned_no_memory();
    const hnstune_tuned_status status = hnstune_tuned_describe(&pool, device, &added->host);
    if (status != HNSTUNE_TUNED_OK) {
      hnstune_tuned_drain(&pool, NULL);
      return status;
    }
    clRetainDevice(added->device = device);
    added->pool = pool;
    hnstune_tuned_lock();
    added->older = hnstune_tuned_memo.devices;
    known = hnstune_tuned_memo.devices = added;
    hnstune_tuned_unlock();
  }
  *host = &known->host;
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_recent** hnstune_tuned_bucket(const hnstune_tuned_question* question) {
  const uint64_t hash = hnstune_tuned_hash(question->kernel) + hnstune_tuned_hash(question->size);
  return &hnstune_tuned_memo.buckets[(hash ^ hash >> 32) % HNSTUNE_TUNED_BUCKETS];
}

/* With one more owner; or NULL. */
static inline hnstune_tuned_recent* hnstune_tuned_recall(const hnstune_tuned_question* question) {
  hnstune_tuned_recent** bucket = hnstune_tuned_bucket(question);
  hnstune_tuned_lock();
  hnstune_tuned_recent* recent = *bucket;
  while (recent &&
         (recent->question.device != question->device || recent->question.scenario != question->scenario ||
          strcmp(recent->question.size, question->size) != 0 || strcmp(recent->question.kernel, question->kernel) != 0))
    recent = recent->older;
  if (recent) HNSTUNE_TUNED_FETCH_ADD(&recent->owners, 1);
  hnstune_tuned_unlock();
  return recent;
}

/* Makes room by emptying the buckets in turn. */
static inline void hnstune_tuned_remember(hnstune_tuned_recent* recent) {
  hnstune_tuned_recent** bucket = hnstune_tuned_bucket(&recent->question);
  ++recent->owners;
  hnstune_tuned_lock();
  ++hnstune_tuned_memo.answer_count;
  while (hnstune_tuned_memo.answer_count > HNSTUNE_TUNED_MOST_ANSWERS) {
    hnstune_tuned_recent** emptied =
        &hnstune_tuned_memo.buckets[hnstune_tuned_memo.next_to_empty++ % HNSTUNE_TUNED_BUCKETS];
    for (hnstune_tuned_recent* old = *emptied; old; old = *emptied) {
      *emptied = old->older;
      --hnstune_tuned_memo.answer_count;
      hnstune_tuned_free(&old->answer.settings);
    }
  }
  recent->older = *bucket;
  *bucket = recent;
  hnstune_tuned_unlock();
}

static inline hnstune_tuned_status hnstune_tuned_answer_anew(hnstune_tuned_recent* recent,
                                                             const hnstune_tuned_question* question) {
  recent->owners = 1;
  recent->question = *question;
  recent->question.kernel = hnstune_tuned_copy_text(&recent->answer.pool, question->kernel);
  recent->question.size = hnstune_tuned_copy_text(&recent->answer.pool, question->size);
  if (!recent->question.kernel || !recent->question.size) return hnstune_tuned_no_memory();
  HNSTUNE_TUNED_TRY(hnstune_tuned_host_of(question->device, &recent->answer.host));
  HNSTUNE_TUNED_TRY(hnstune_tuned_find(&recent->answer, question->kernel, question->size, question->scenario));
  hnstune_tuned_remember(recent);
  return HNSTUNE_TUNED_OK;
}

static inline hnstune_tuned_status hnstune_tuned_lookup(cl_device_id device, const char* kernel, const char* size,
                                                        hnstune_tuned_scenario scenario,
                                                        const hnstune_tuned_settings** settings) {
  if (settings) *settings = NULL;
  if (!device || !kernel || !settings) return HNSTUNE_TUNED_REFUSE("hnstune_tuned_lookup was given a null pointer.");
  const hnstune_tuned_question question = {device, kernel, size ? size : "", scenario};
  hnstune_tuned_recent* recent = hnstune_tuned_recall(&question);
  hnstune_tuned_status status = HNSTUNE_TUNED_OK;
  if (!recent) {
    if (!(recent = (hnstune_tuned_recent*)calloc(1, sizeof *recent))) return hnstune_tuned_no_memory();
    status = hnstune_tuned_answer_anew(recent, &question);
  }
  if (status == HNSTUNE_TUNED_OK && recent->answer.settings.match_name) {
    *settings = &recent->answer.settings;
    return status;
  }
  hnstune_tuned_free(&recent->answer.settings);
  if (status != HNSTUNE_TUNED_OK) return status;
  return hnstune_tuned_fail(HNSTUNE_TUNED_NOT_FOUND,
                            "Nothing stored for the kernel %s is known to be safe for this device, size and scenario; "
                            "tune it at this size, and export again.",
                            kernel);
}

static inline const hnstune_tuned_answer* hnstune_tuned_answer_of(const hnstune_tuned_settings* settings) {
  return (const hnstune_tuned_answer*)settings;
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
  hnstune_tuned_recent* recent = (hnstune_tuned_recent*)settings;
  if (!recent || HNSTUNE_TUNED_FETCH_ADD(&recent->owners, -1) > 1) return;
  hnstune_tuned_drain(&recent->answer.pool, NULL);
  free(recent);
}
