#include "base/pool.h"

#include <pthread.h>

#include "base/memory.h"

enum { MOST_THREADS = 64 };

typedef struct {
    pthread_mutex_t lock;
    size_t next, end; /* `end` drops to the lowest failed job */
    kg_job job;
    void *context;
    kg_status status;
    kg_error *err;
} job_queue;

typedef struct {
    job_queue *queue;
    size_t index;
} claimed_job;

static kg_status run_claimed(void *context, kg_error *err) {
    const claimed_job *claimed = context;
    return claimed->queue->job(claimed->queue->context, claimed->index, err);
}

static void *work(void *context) {
    job_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->end) {
        claimed_job claimed = {queue, queue->next++};
        pthread_mutex_unlock(&queue->lock);
        kg_error err;
        kg_status status = kg_guarded(run_claimed, &claimed, &err);
        pthread_mutex_lock(&queue->lock);
        if (status && claimed.index < queue->end) {
            queue->end = claimed.index;
            queue->status = status;
            *queue->err = err;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

kg_status kg_run_jobs(size_t count, unsigned threads, kg_job job, void *context, kg_error *err) {
    job_queue queue = {PTHREAD_MUTEX_INITIALIZER, .end = count, .job = job, .context = context, .err = err};
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    /* A thread that cannot start only costs speed. */
    while (started + 1 < KG_MIN(count, threads) && started < MOST_THREADS &&
           pthread_create(&helpers[started], NULL, work, &queue) == 0)
        started++;
    work(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
    pthread_mutex_destroy(&queue.lock);
    return queue.status;
}
