/* Burnish's runtime: open a bundle, prepare a stage for a shape, launch it. C99, or C++.
 *
 * A bundle is executable code. Open only those that you would trust as a shared library.
 *
 * Errors. Nothing throws, aborts or prints. A call returns a status and, if `error` is not null,
 * writes the same there with a message.
 *
 * Structs. Each starts with its size, which BURNISH_INIT fills in. Zero is every other field's
 * default. The library keeps no pointer that it is given, unless the field says so.
 *
 * Threads. Any number may use one bundle at once. A stage is for one thread at a time, and
 * different stages are independent.
 */
#ifndef BURNISH_RUNTIME_H
#define BURNISH_RUNTIME_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define BURNISH_ABI_VERSION 1

#ifdef __cplusplus
template <class Struct>
inline Struct burnish_sized() {
  Struct sized = Struct();
  sized.struct_size = sizeof sized;
  return sized;
}
#define BURNISH_INIT(type) burnish_sized<type>()
extern "C" {
#else
#define BURNISH_INIT(type) {.struct_size = sizeof(type)}
#endif

typedef struct burnish_bundle burnish_bundle;
typedef struct burnish_stage burnish_stage;

typedef enum burnish_status {
  BURNISH_OK = 0,
  BURNISH_ABI_MISMATCH = 1, /* The header and the library disagree. */
  BURNISH_INVALID_ARGUMENT = 2,
  BURNISH_BAD_BUNDLE = 3, /* Not a bundle, damaged, or of a later format. */
  BURNISH_NO_ENTRY = 4,   /* Nothing in it can run this request on this device. */
  BURNISH_DEVICE_ERROR = 5,
  BURNISH_SYSTEM_ERROR = 6, /* No such file, no driver, no memory. */
  BURNISH_INTERNAL_ERROR = 7
} burnish_status;

typedef enum burnish_backend {
  BURNISH_CPU = 0,
  BURNISH_CUDA = 1,
  BURNISH_OPENCL = 2
} burnish_backend;

typedef enum burnish_match {
  BURNISH_EXACT = 0,     /* Measured on this device at this shape. */
  BURNISH_PREDICTED = 1, /* Measured on this device at other shapes. */
  BURNISH_FALLBACK = 2   /* Measured on another device, or the first choice could not launch. */
} burnish_match;

typedef enum burnish_access {
  BURNISH_READ = 0,
  BURNISH_WRITE = 1,
  BURNISH_READWRITE = 2
} burnish_access;

typedef struct burnish_error {
  size_t struct_size;
  burnish_status status;
  char message[1012];
} burnish_error;

/* Where a bundle is. The burnish_open_ functions below fill one in. */
typedef struct burnish_source {
  size_t struct_size;
  const char* path; /* If null, it is at `data`. */
  const void* data;
  size_t bytes;
  uint64_t is_static; /* If not zero, `data` is used in place: it must outlive bundle and stages. */
} burnish_source;

/* A dimension and its size, or a choice and its alternative. */
typedef struct burnish_dimension {
  size_t struct_size;
  const char* name;
  int64_t size;
  const char* alternative; /* If null, a choice among numbers takes `size`. */
} burnish_dimension;

#define BURNISH_SIZE(name, size) {sizeof(burnish_dimension), (name), (int64_t)(size), NULL}
#define BURNISH_CHOICE(name, alternative) {sizeof(burnish_dimension), (name), 0, (alternative)}

/* For `is_on_device`, with `will_set_fixed`: on the device, and to stay as it is until the launches
 * before the next burnish_set_fixed have finished. The stage may then use it with no copy. */
#define BURNISH_LENT 2

/* A buffer that the recipe marks `fixed`. Unless it is lent, the stage takes a copy. */
typedef struct burnish_fixed {
  size_t struct_size;
  const char* name;
  const void* data;
  size_t bytes;          /* At least what the shape needs. */
  uint64_t is_on_device; /* If not zero, `data` is as for a launch. Otherwise it is the host's. */
} burnish_fixed;

#define BURNISH_FIXED(name, data, bytes) {sizeof(burnish_fixed), (name), (data), (size_t)(bytes), 0}

typedef struct burnish_request {
  size_t struct_size;
  const char* recipe; /* Its id. May be null if the bundle has one recipe. */

  /* Every dimension, but for those that the recipe derives. A choice defaults to its first. */
  const burnish_dimension* dimensions;
  size_t dimension_count;
  const burnish_fixed* fixed; /* Only burnish_prepare reads these. */
  size_t fixed_count;

  burnish_backend backend;
  int32_t device; /* CUDA's ordinal. It counts only if there is no context, given or current. */
  /* A CUcontext or cl_context, which must outlive the stage. By default the queue's; in CUDA then
   * the thread's current one, and then the device's primary one. */
  void* context;
  /* A CUstream or cudaStream_t, by default the null stream; or an in-order cl_command_queue, which
   * is required. It must outlive every launch on it. */
  void* queue;

  const char* pin;  /* A candidate's name, or a kernel's: nothing else is considered. */
  size_t alignment; /* Of your buffers. Candidates that need more are excluded. 0: any will do. */
  int64_t launches; /* How many will share the time of the `once` stages. 0: very many. */
  int64_t threads;  /* The cores to use on the CPU. 0: all, up to OMP_NUM_THREADS. */
  /* If not zero, the stage keeps what only its `once` stages use, as burnish_set_fixed needs. */
  uint64_t will_set_fixed;
} burnish_request;

/* What a bundle offers for a request. Zero stands for a figure that does not apply. The strings
 * last as long as the bundle or the stage that gave them, but `exclusion` only as long as a visit.
 */
typedef struct burnish_candidate {
  size_t struct_size;
  const char* name;      /* "tiled BLOCK=32 ROWS=4" */
  const char* device;    /* The one that it was measured on. */
  const char* reason;    /* For `match`. */
  const char* exclusion; /* Why it cannot be used. Null if it can. */
  burnish_match match;
  uint32_t has_stated_rates; /* The recipe gave them for this device: they are unmeasured. */
  size_t alignment;          /* The most that it needs of any buffer. */

  double estimated_seconds; /* Of one launch. */
  double measured_seconds;  /* At this shape, on `device`. */
  double once_seconds;      /* Of its `once` stages. */

  double macs, prepare_bytes, merge_bytes, parallel_work; /* Its work at this shape. */
  double kernel_macs_cycle, prepare_bytes_cycle, merge_bytes_cycle, memory_bytes_cycle;
  double fixed_cycles, clock_hz;
} burnish_candidate;

/* What a launch takes. The strings last as long as the stage. */
typedef struct burnish_signature {
  size_t struct_size;
  size_t buffer_count;
  size_t scalar_count;
  const char* const* scalar_names;
  size_t owned_bytes; /* Scratch and fixed buffers, on the device. */
} burnish_signature;

typedef struct burnish_buffer {
  size_t struct_size;
  const char* name;
  const char* type; /* "f32" */
  size_t bytes;     /* 0 if this shape does without it: pass null. */
  uint32_t alignment;
  burnish_access access;
} burnish_buffer;

typedef void (*burnish_visitor)(const burnish_candidate* candidate, void* user);

/* Every struct and enum that crosses the boundary. Add only at the end. */
#define BURNISH_EACH_TYPE(ENUM, STRUCT) \
  ENUM(status)                          \
  ENUM(backend)                         \
  ENUM(match)                           \
  ENUM(access)                          \
  STRUCT(error)                         \
  STRUCT(source)                        \
  STRUCT(dimension)                     \
  STRUCT(fixed)                         \
  STRUCT(request)                       \
  STRUCT(candidate)                     \
  STRUCT(signature)                     \
  STRUCT(buffer)

typedef struct burnish_abi {
  uint32_t struct_size;
  uint32_t abi_version;
  uint32_t reserved; /* Zero. */
#define BURNISH_SIZE_FIELD(type) uint32_t sizeof_##type;
  BURNISH_EACH_TYPE(BURNISH_SIZE_FIELD, BURNISH_SIZE_FIELD)
#undef BURNISH_SIZE_FIELD
} burnish_abi;

/* The library's side of the handshake. It never fails, and its form never changes. */
const burnish_abi* burnish_get_abi(void);

/* With no handshake: call one of the burnish_open_ functions below instead. */
burnish_status burnish_open_unchecked(const burnish_source* source, burnish_bundle** bundle,
                                      burnish_error* error);
/* Its stages go on working. Null is ignored. */
void burnish_close(burnish_bundle* bundle);

/* The best candidate. It loads no code. */
burnish_status burnish_select(burnish_bundle* bundle, const burnish_request* request,
                              burnish_candidate* pick, burnish_error* error);
/* Visits every candidate of the backend: the best first, and the excluded ones last. */
burnish_status burnish_explain(burnish_bundle* bundle, const burnish_request* request,
                               burnish_visitor visitor, void* user, burnish_error* error);

/* Selects, loads, allocates, runs the `once` stages on the queue, and waits for them. Neither this
 * nor burnish_release may be called while a CUDA graph is being captured. */
burnish_status burnish_prepare(burnish_bundle* bundle, const burnish_request* request,
                               burnish_stage** stage, burnish_error* error);
/* On CUDA it waits for the context's work. No graph of its launches may run again. Null is
 * ignored. */
void burnish_release(burnish_stage* stage);

burnish_status burnish_stage_pick(const burnish_stage* stage, burnish_candidate* pick,
                                  burnish_error* error);
burnish_status burnish_stage_signature(const burnish_stage* stage, burnish_signature* signature,
                                       burnish_error* error);
burnish_status burnish_stage_buffer(const burnish_stage* stage, size_t index,
                                    burnish_buffer* buffer, burnish_error* error);

/* For later launches. It must be of the same context. They share the stage's scratch memory with
 * earlier ones, so order the new queue after the old. */
burnish_status burnish_set_queue(burnish_stage* stage, void* queue, burnish_error* error);

/* Replaces those fixed buffers and runs the `once` stages again, in the order of the queue: earlier
 * launches see the old contents. For data on the device it neither waits nor allocates; for the
 * host's it waits until that is copied. The request must have had `will_set_fixed`. */
burnish_status burnish_set_fixed(burnish_stage* stage, const burnish_fixed* fixed, size_t count,
                                 burnish_error* error);

/* Runs the stage on the CPU, or enqueues it. Both lists are in the recipe's order, and `buffers`
 * leaves out the fixed and the scratch ones. A buffer is an address, a CUdeviceptr or a cl_mem.
 * One that is null or misaligned, or an output that overlaps another buffer, is refused. */
burnish_status burnish_launch(burnish_stage* stage, void* const* buffers, size_t buffer_count,
                              const double* scalars, size_t scalar_count, burnish_error* error);

/* The rest runs in your program, since a library that disagrees cannot be asked to say so. */

static inline burnish_status burnish_mismatch(burnish_error* error, const char* what,
                                              size_t in_header, size_t in_library) {
  if (error != NULL && error->struct_size >= sizeof *error) {
    error->status = BURNISH_ABI_MISMATCH;
    (void)snprintf(error->message, sizeof error->message,
                   "%s is %zu in this program's <burnish/runtime.h>, and %zu in libburnish_rt",
                   what, in_header, in_library);
  }
  return BURNISH_ABI_MISMATCH;
}

/* A later library's structs may be longer. Nothing else may differ. */
static inline burnish_status burnish_check_abi(const burnish_abi* abi, burnish_error* error) {
  const size_t size = abi == NULL ? 0 : abi->struct_size;
  if (size >= offsetof(burnish_abi, reserved) && abi->abi_version != BURNISH_ABI_VERSION) {
    return burnish_mismatch(error, "abi_version", BURNISH_ABI_VERSION, abi->abi_version);
  }
  if (size < sizeof *abi) return burnish_mismatch(error, "sizeof(burnish_abi)", sizeof *abi, size);
  if (abi->reserved != 0) return burnish_mismatch(error, "reserved", 0, abi->reserved);
#define BURNISH_REFUSE_IF(type, relation)                                               \
  if (abi->sizeof_##type relation sizeof(burnish_##type)) {                             \
    return burnish_mismatch(error, "sizeof(burnish_" #type ")", sizeof(burnish_##type), \
                            abi->sizeof_##type);                                        \
  }
#define BURNISH_CHECK_ENUM(type) BURNISH_REFUSE_IF(type, !=)
#define BURNISH_CHECK_STRUCT(type) BURNISH_REFUSE_IF(type, <)
  BURNISH_EACH_TYPE(BURNISH_CHECK_ENUM, BURNISH_CHECK_STRUCT)
#undef BURNISH_CHECK_STRUCT
#undef BURNISH_CHECK_ENUM
#undef BURNISH_REFUSE_IF
  return BURNISH_OK;
}

static inline burnish_status burnish_open(const char* path, const void* data, size_t bytes,
                                          int is_static, burnish_bundle** bundle,
                                          burnish_error* error) {
  const burnish_source source = {sizeof source, path, data, bytes, (uint64_t)is_static};
  if (bundle != NULL) *bundle = NULL;
  if (burnish_check_abi(burnish_get_abi(), error) != BURNISH_OK) return BURNISH_ABI_MISMATCH;
  return burnish_open_unchecked(&source, bundle, error);
}

/* Each checks all of the bundle, and loads none of its code. The first two take a copy. */
static inline burnish_status burnish_open_file(const char* path, burnish_bundle** bundle,
                                               burnish_error* error) {
  return burnish_open(path, NULL, 0, 0, bundle, error);
}
static inline burnish_status burnish_open_memory(const void* data, size_t bytes,
                                                 burnish_bundle** bundle, burnish_error* error) {
  return burnish_open(NULL, data, bytes, 0, bundle, error);
}
static inline burnish_status burnish_open_static(const void* data, size_t bytes,
                                                 burnish_bundle** bundle, burnish_error* error) {
  return burnish_open(NULL, data, bytes, 1, bundle, error);
}

/* For a program that loads the library itself: burnish_bind(dlsym, library, &api, &error). */
/* clang-format off */
#define BURNISH_EACH_FUNCTION(FUNCTION)                                                         \
  FUNCTION(get_abi) FUNCTION(open_unchecked) FUNCTION(close) FUNCTION(select) FUNCTION(explain) \
  FUNCTION(prepare) FUNCTION(release) FUNCTION(stage_pick) FUNCTION(stage_signature)            \
  FUNCTION(stage_buffer) FUNCTION(set_queue) FUNCTION(launch) FUNCTION(set_fixed)
/* clang-format on */

typedef struct burnish_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a field. */
#define BURNISH_POINTER(name) __typeof__(burnish_##name)* name;
  BURNISH_EACH_FUNCTION(BURNISH_POINTER)
#undef BURNISH_POINTER
} burnish_api;

typedef void* (*burnish_lookup)(void* library, const char* symbol);

static inline int burnish_find(burnish_lookup lookup, void* library, const char* symbol,
                               void* pointer, burnish_error* error) {
  const void* address = lookup(library, symbol);
  memcpy(pointer, (const void*)&address, sizeof address);
  if (address == NULL && error != NULL && error->struct_size >= sizeof *error) {
    error->status = BURNISH_ABI_MISMATCH;
    (void)snprintf(error->message, sizeof error->message,
                   "%s is in this program's <burnish/runtime.h>, and not in the library", symbol);
  }
  return address != NULL ? 1 : 0;
}

/* Does the handshake, and finds every function. */
static inline burnish_status burnish_bind(burnish_lookup lookup, void* library, burnish_api* api,
                                          burnish_error* error) {
#define BURNISH_FIND(name) \
  &&burnish_find(lookup, library, "burnish_" #name, (void*)&api->name, error) != 0
  if (api != NULL BURNISH_FIND(get_abi) &&
      burnish_check_abi(api->get_abi(), error) == BURNISH_OK BURNISH_EACH_FUNCTION(BURNISH_FIND)) {
    return BURNISH_OK;
  }
#undef BURNISH_FIND
  return BURNISH_ABI_MISMATCH;
}

#ifdef __cplusplus
}
#endif

#endif
