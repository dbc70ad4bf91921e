// A program for the workload `executable`. It does what each of its arguments names, in turn.
#include <gclab/gclab.h>

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void open_heap(void) {
  gc_heap_config config = {.collector = "zmark", .on_fatal = gc_print_and_abort};
  gc_error error;
  if (gc_heap_open(&config, "heap=1G seed=7 stripes=2", &error)) return;
  (void)fprintf(stderr, "%s\n", error.message);
  exit(EXIT_FAILURE);
}

// 16 MiB in all.
static void *allocate(void *unused) {
  for (int i = 0; i < 1 << 18; i++) gc_allocate(0, 64 - sizeof(gc_object), 0);
  return unused;
}

static void *attach_and_allocate(void *unused) {
  if (!gc_thread_attach(&(gc_error){0})) abort();
  return allocate(unused);
}

static void allocate_on_another_thread(void) {
  pthread_t thread;
  gc_blocking_begin();
  if (pthread_create(&thread, NULL, attach_and_allocate, NULL) != 0) abort();
  pthread_join(thread, NULL);
  gc_blocking_end();
}

static void collect_in_a_child(void) {
  pid_t child = fork();
  if (child == 0) {
    gc_collect();
    exit(EXIT_SUCCESS);
  }
  waitpid(child, NULL, 0);
}

static void act(const char *word) {
  if (!strcmp(word, "open"))
    open_heap();
  else if (!strcmp(word, "close"))
    gc_heap_close();
  else if (!strcmp(word, "allocate"))
    allocate(NULL);
  else if (!strcmp(word, "thread"))
    allocate_on_another_thread();
  else if (!strcmp(word, "fork"))
    collect_in_a_child();
  else if (!strcmp(word, "block"))
    gc_blocking_begin();
  else if (!strcmp(word, "begin"))
    gc_measure_begin();
  else if (!strcmp(word, "end"))
    gc_measure_end();
  else if (!strcmp(word, "checksum"))
    gc_measure_checksum(0xABC);
  else if (!strcmp(word, "misuse"))
    gc_blocking_end();
  else if (!strcmp(word, "abort"))
    abort();
  else if (!strcmp(word, "vanish"))
    _exit(EXIT_SUCCESS);
  else if (!strcmp(word, "variant"))
    puts(gc_heap_variant());
  else
    printf("[%s]%c", word, '\0');
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) act(argv[i]);
  return EXIT_SUCCESS;
}
