/* What a recording names: its kernels with their plain totals, launch shapes, counters and devices.
 * Traces and profiles each have one, and refer to its entries by id. */
#ifndef KG_MODEL_CATALOG_H
#define KG_MODEL_CATALOG_H

#include "base/intern.h"
#include "model/listing.h"
#include "model/metric.h"

typedef enum {
    KG_KIND_KERNEL, /* also sampled functions, benchmarks and communication kernels */
    KG_KIND_GRAPH,
    KG_KIND_COPY,
    KG_KIND_API,
    KG_KIND_HOST,
    KG_KIND_COUNT
} kg_kind;

typedef enum {
    KG_COPY_OTHER,
    KG_COPY_TO_DEVICE,
    KG_COPY_TO_HOST,
    KG_COPY_ON_DEVICE,
    KG_COPY_FILL
} kg_direction;

typedef struct {
    kg_str name; /* as the file spells it */
    kg_kind kind;
    bool collective; /* the profiler says so */
    uint64_t calls;
    int64_t total;   /* in the recording's unit */
    double fraction; /* what rounding took from `total`; only benchmarks have any */
    kg_listing listing;
} kg_kernel;

enum {
    KG_HAS_GRID = 1, /* and block */
    KG_HAS_REGISTERS = 2,
    KG_HAS_SHARED = 4,
    KG_HAS_SCRATCH = 8,
    KG_HAS_OCCUPANCY = 16,
    KG_HAS_BYTES = 32,
};

/* Has no padding, so that its bytes are a key. Fields that `known` does not name are 0. */
typedef struct {
    uint64_t bytes;   /* of a copy */
    uint32_t grid[3]; /* in blocks, whatever the profiler counts; a flat count is {n, 1, 1} */
    uint32_t block[3];
    uint32_t registers, accumulator_registers, scalar_registers;
    uint32_t shared_bytes, scratch_bytes;
    uint32_t occupancy_percent;
    uint32_t simd_width;
    uint32_t known;
} kg_shape;

/* A hardware counter of one kernel. Its mean for a launch is sum / launches. */
typedef struct {
    uint32_t kernel, name; /* name: a text id */
    double sum;
    uint64_t launches;
} kg_counter;

/* A value of a further metric: a benchmark's throughput, a kernel's registers, the run's peak memory. */
typedef struct {
    uint32_t kernel; /* KG_NO_ID: of the whole run */
    uint32_t metric; /* an index into the catalog's metrics */
    uint64_t count;  /* of the values that `mean` and `deviation` sum up */
    double mean, deviation;
    bool witness; /* it follows the benchmark's work, and stands still when the machine is merely busy */
} kg_figure;

/* The kinds of floating-point work. Each has a peak of its own. */
typedef enum {
    KG_VECTOR_FP32,
    KG_VECTOR_FP16,
    KG_VECTOR_FP64,
    KG_MATRIX_FP4,
    KG_MATRIX_FP8,
    KG_MATRIX_FP16,
    KG_MATRIX_BF16,
    KG_MATRIX_FP32,
    KG_MATRIX_FP64,
    KG_ARITHMETIC_COUNT
} kg_arithmetic;

typedef struct {
    kg_str id;    /* as the file spells it, such as "0" */
    kg_str model; /* empty when unknown */
    kg_str architecture;
    uint32_t compute_units, dies;                            /* 0 when unknown, as are the peaks */
    double peak_gflops[KG_ARITHMETIC_COUNT], peak_gigabytes; /* a second */
    bool used;                                               /* it ran a kernel */
} kg_device;

/* Zeroed means empty. Text id 0 is the empty text, and shape id 0 the unknown shape. */
typedef struct {
    KG_VEC(kg_kernel) kernels;
    KG_VEC(kg_counter) counters;
    KG_VEC(kg_device) devices;
    KG_VEC(kg_metric) metrics; /* further to the origin's */
    KG_VEC(kg_figure) figures;
    kg_intern texts, shapes, counter_ids, device_ids, metric_ids, figure_ids, kernel_names[KG_KIND_COUNT];
    kg_ids kernel_ids[KG_KIND_COUNT];
    kg_arena arena;
} kg_catalog;

/* Each of these five gives the id, adding the entry when it is new. */
uint32_t kg_catalog_kernel(kg_catalog *catalog, kg_kind kind, kg_str name);
uint32_t kg_catalog_text(kg_catalog *catalog, kg_str text);
uint32_t kg_catalog_shape(kg_catalog *catalog, const kg_shape *shape);
uint32_t kg_catalog_device(kg_catalog *catalog, kg_str id);
/* A metric is known by its name and its unit. */
uint32_t kg_catalog_metric(kg_catalog *catalog, const kg_metric *metric);

/* KG_NO_ID when absent. */
uint32_t kg_catalog_find_kernel(const kg_catalog *catalog, kg_kind kind, kg_str name);
uint32_t kg_catalog_find_metric(const kg_catalog *catalog, const kg_metric *metric);
kg_str kg_text_at(const kg_catalog *catalog, uint32_t id);
const kg_shape *kg_shape_at(const kg_catalog *catalog, uint32_t id);

void kg_catalog_count(kg_catalog *catalog, uint32_t kernel, kg_str counter, double sum, uint64_t launches);
/* Pools it with the figure that the kernel already has for that metric. */
void kg_catalog_add_figure(kg_catalog *catalog, kg_figure figure);
/* NULL when absent. */
const kg_figure *kg_catalog_find_figure(const kg_catalog *catalog, uint32_t kernel, uint32_t metric);
/* Copies the listing and its text. */
void kg_catalog_set_listing(kg_catalog *catalog, uint32_t kernel, kg_listing listing);
/* Whether any entry of this kind was called. */
bool kg_catalog_has(const kg_catalog *catalog, kg_kind kind);
void kg_catalog_free(kg_catalog *catalog);

/* For each id of the catalog that was merged in, its id in the other. */
typedef struct {
    kg_ids kernels, texts, shapes, devices;
} kg_id_map;

/* Adds up totals and counters. Totals stop at INT64_MAX instead of wrapping. */
void kg_catalog_merge(kg_catalog *into, const kg_catalog *from, kg_id_map *map);
void kg_id_map_free(kg_id_map *map);

const char *kg_kind_name(kg_kind kind);
/* Read from a copy's name, in any profiler's spelling. */
kg_direction kg_copy_direction(kg_str name);
/* Whether the name is a communication library's own symbol. */
bool kg_is_communication(kg_str name);
/* Or the profiler says that the kernel is a collective. */
bool kg_communicates(const kg_kernel *kernel);

static inline void kg_kernel_add(kg_kernel *kernel, uint64_t calls, int64_t total) {
    kernel->calls += calls;
    if (__builtin_add_overflow(kernel->total, total, &kernel->total))
        kernel->total = INT64_MAX;
}

#endif
