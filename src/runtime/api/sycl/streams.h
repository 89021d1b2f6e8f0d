// The streams behind SYCL's queues: putting tasks into them, and finding out how far they are.
#ifndef FERRY_RUNTIME_API_SYCL_STREAMS_H
#define FERRY_RUNTIME_API_SYCL_STREAMS_H

#include "runtime/api/sycl/graph.h"

// progress.c

// Gives an issued task an event, unless it has one or is known to be finished.
void stream_record_end(task *issued);

// Does so for a finished one too.
void stream_force_end(task *issued);

// Both wait for the whole stream. stream_drain() leaves a failure pending for the next wait.
ferry_status stream_finish(sycl_stream *busy);
void stream_drain(sycl_stream *busy);

// Waits for a task that has left TASK_WAITING, and returns and clears its queue's failure.
ferry_status stream_wait_for(task *started);

// Waits likewise, but leaves the failure pending, and copies it to `dependent` unless that is NULL.
void stream_await(task *issued, ferry_sycl_queue *dependent);

// These two do not wait.
bool stream_has_finished(task *issued);
bool stream_has_reached(sycl_stream *busy, uint64_t sequence);

// Waits a few seconds at most, and not at all if nothing has finished since the last timeout.
bool stream_finishes_soon(sycl_stream *busy);

// This gives a polling loop its timeout.
typedef struct backoff {
    double seconds, start;
} backoff;

// Lets other threads run. Returns false once the time is over.
bool backoff_wait(backoff *left);

// pointer_uses.c

// Call this while the task is being issued.
void pointer_uses_add(sycl_stream *own, const task *issued);

// Returns whether an unfinished task may have been given an address in this range.
bool pointer_uses_overlap(const sycl_stream *busy, const void *start, size_t bytes);

// strided_copy.c

ferry_status strided_copy(ferry_queue *core, ferry_sycl_box to, ferry_sycl_box from);
ferry_status strided_check(const ferry_sycl_box *box);

// hints.c

void pass_on_hint(ferry_queue *core, const ferry_sycl_hint *given);

// overlap.c: the caller of the last two holds the stream's `issuing`.

bool overlap_applies_to(const device *target);

// Returns the core's queue that is to get the task. If that is not the stream's own, call
// overlap_end() once it has the task.
ferry_queue *overlap_begin(sycl_stream *stream, const task *work);
void overlap_end(sycl_stream *stream);

// issue.c

// Puts the task into its queue's stream. A failure is kept for the next wait.
void stream_issue(task *ready);

// Makes the stream wait for a native command's dependencies. stream_issue() follows its call.
void stream_begin_native(task *ready);

// Returns whether issuing the task may have to wait for the device.
bool stream_may_block(const task *ready);

// stream_pool.c

// Gives a new queue a stream that has neither work nor a failure left.
ferry_status stream_take(device *target, ferry_sycl_queue *queue);

// Takes over the program's reference. The stream goes to another queue once the work has ended.
void stream_give_back(ferry_sycl_queue *closed);

// Exit must not wait for a stream that only awaits an event, which the program may never complete.
void stream_exempt_from_drain(sycl_stream *own, bool is_exempt);

// Returns this queue or, if its stream was reused, an idle one. The caller holds LOCK_TASKS.
ferry_sycl_queue *queue_for_transfer(ferry_sycl_queue *queue);

// The list only grows, at its front, so reading needs no lock.
sycl_stream *streams_first(void);
bool queues_are_several(void);

#endif
