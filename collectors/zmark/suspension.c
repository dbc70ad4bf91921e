#include "collectors/zmark/suspension.h"

#include <pthread.h>

atomic_bool suspension_is_requested;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_left = PTHREAD_COND_INITIALIZER, ended = PTHREAD_COND_INITIALIZER;
static unsigned joined;

void suspension_join(void) {
  pthread_mutex_lock(&lock);
  while (suspension_is_requested) pthread_cond_wait(&ended, &lock);
  joined++;
  pthread_mutex_unlock(&lock);
}

void suspension_leave(void) {
  pthread_mutex_lock(&lock);
  if (--joined == 0) pthread_cond_signal(&all_left);
  pthread_mutex_unlock(&lock);
}

void suspension_begin(void) {
  pthread_mutex_lock(&lock);
  suspension_is_requested = true;
  while (joined > 0) pthread_cond_wait(&all_left, &lock);
  pthread_mutex_unlock(&lock);
}

void suspension_end(void) {
  pthread_mutex_lock(&lock);
  suspension_is_requested = false;
  pthread_cond_broadcast(&ended);
  pthread_mutex_unlock(&lock);
}
