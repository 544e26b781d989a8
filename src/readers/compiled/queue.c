#include "readers/compiled/queue.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/pool.h"
#include "base/quantity.h"
#include "io/mapping.h"
#include "readers/compiled/images.h"

/* A batch's pages, and the code that is kept of it, are in memory together. Each thread holds one image. */
enum {
    BATCH_STORED_BYTES = 32 << 20,
    BATCH_UNPACKED_BYTES = 96 << 20,
    BATCH_IMAGES = 1024,
    UNPACKED_AT_ONCE = 192 << 20,
    MOST_THREADS = 4
};

typedef struct {
    const kg_image_queue *queue;
    kg_queued_image *image;
} taker;

static bool is_wanted(const kg_strs *archs, kg_str arch) {
    KG_EACH (wanted, *archs)
        if (kg_str_equal(*wanted, arch) || kg_str_equal(*wanted, kg_device_arch(arch)))
            return true;
    return !archs->count;
}

bool kg_queue_wants_sm(kg_image_queue *queue, unsigned sm) {
    bool wanted = !queue->options->archs.count;
    char arch[16];
    snprintf(arch, sizeof arch, "sm_%u", sm);
    KG_EACH (given, queue->options->archs)
        wanted |= kg_str_is(kg_device_arch(*given), arch);
    if (!wanted)
        kg_intern_add(&queue->other_archs, kg_str_of(arch));
    return wanted;
}

static kg_status take_kernel(void *context, kg_compiled_kernel *kernel, kg_error *err) {
    const taker *self = context;
    const kg_triton_launch *triton = &self->queue->triton;
    if (kernel->name.len > KG_MAX_NAME_BYTES)
        return kg_fail_too_large(&self->image->file, kernel->name.data, "a kernel's name", KG_MAX_NAME_BYTES,
                                 err);
    if (!is_wanted(&self->queue->options->archs, kernel->arch)) {
        kg_intern_add(&self->image->other_archs, kernel->arch);
        return KG_OK;
    }
    const kg_intern *fingerprints = self->queue->options->fingerprints;
    if (fingerprints && kg_intern_find(fingerprints, KG_BYTES_OF(kernel->fingerprint)) == KG_NO_ID)
        return KG_OK;
    char compiler[128];
    if (triton->version[0]) {
        snprintf(compiler, sizeof compiler, "Triton %s%s%.*s", triton->version,
                 kernel->compiler.len ? " with " : "", KG_FMT(kernel->compiler));
        kernel->compiler = kg_str_of(compiler);
    }
    if (triton->warps && !kernel->uses.launch_bound)
        kernel->uses.launch_bound = triton->warps * kernel->uses.warp_size;
    kernel->uses.dynamic_shared_bytes = triton->shared_bytes;
    kernel->uses.shared_bytes += triton->shared_bytes;
    kernel->file = kg_str_of(self->image->file.name);
    if (self->queue->build->kept_bytes + kernel->code.len > KG_MAX_KEPT_CODE_BYTES)
        kernel->code = KG_STR("");
    kg_device_code_add(&self->image->found, kernel);
    return KG_OK;
}

static kg_status read_unpacked(taker *self, kg_str bytes, kg_error *err) {
    const kg_kernel_sink sink = {self->queue->options->with_code, take_kernel, self};
    kg_elf elf;
    kg_status status = kg_elf_open(&self->image->file, bytes, &elf, err);
    status = status ? status : kg_elf_read_symbols(&elf, err);
    if (!status && elf.header.e_machine == EM_CUDA)
        status = kg_read_cubin(&elf, &sink, err);
    else if (!status && elf.header.e_machine == EM_AMDGPU)
        status = kg_read_code_object(&elf, &sink, err);
    kg_elf_close(&elf);
    return status;
}

static kg_status read_image(void *context, size_t index, kg_error *err) {
    kg_image_queue *queue = context;
    taker self = {queue, &queue->images.items[index]};
    pthread_mutex_lock(&queue->lock);
    kg_unpacker unpacker = queue->idle.count ? queue->idle.items[--queue->idle.count] : (kg_unpacker){0};
    pthread_mutex_unlock(&queue->lock);
    kg_str bytes;
    kg_status status =
        kg_unpack_image(&unpacker, &self.image->packed, &bytes)
            ? read_unpacked(&self, bytes, err)
            : kg_fail_damaged(&self.image->file, self.image->packed.bytes.data, "a compressed cubin", err);
    pthread_mutex_lock(&queue->lock);
    queue->idle.items[queue->idle.count++] = unpacker;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

static kg_status collect(kg_image_queue *queue, const kg_queued_image *image, kg_error *err) {
    KG_EACH (kernel, image->found.kernels)
        kg_device_code_add(queue->build, kernel);
    KG_EACH (arch, image->other_archs.keys)
        kg_intern_add(&queue->other_archs, *arch);
    queue->kernel_count += image->found.kernels.count;
    if (queue->build->kernels.count > KG_MAX_KERNELS)
        return kg_fail(err, KG_ERR_LIMIT, image->file.name, KG_NOWHERE,
                       "give fewer files at a time, or to inspect one architecture, add --arch",
                       "there are more than %s kernels, counted once for each architecture",
                       kg_show_count(KG_MAX_KERNELS).text);
    return KG_OK;
}

kg_status kg_queue_drain(kg_image_queue *queue, kg_status status, kg_error *err) {
    unsigned threads = KG_MIN(KG_MAX(queue->options->threads, 1), MOST_THREADS);
    KG_EACH (image, queue->images)
        if (image->packed.packing != KG_STORED && image->packed.size > UNPACKED_AT_ONCE / threads)
            threads = (unsigned)KG_MAX(UNPACKED_AT_ONCE / image->packed.size, 1);
    KG_RESERVE(queue->idle, MOST_THREADS);
    if (!status && queue->images.count)
        status = kg_run_jobs(queue->images.count, threads, read_image, queue, err);
    KG_EACH (image, queue->images) {
        status = status ? status : collect(queue, image, err);
        kg_device_code_free(&image->found);
        kg_intern_free(&image->other_archs);
    }
    queue->images.count = queue->stored_bytes = queue->unpacked_bytes = 0;
    return status;
}

kg_status kg_queue_admit(kg_image_queue *queue, const kg_binary *file, const char *at, uint64_t size,
                         kg_error *err) {
    if (size > queue->allowance)
        return kg_fail(err, KG_ERR_LIMIT, file->name, KG_NOWHERE, "build it again, without compression",
                       "it unpacks to more than %d times its size", KG_MAX_EXPANSION);
    queue->allowance -= size;
    return size > KG_MAX_IMAGE_BYTES
               ? kg_fail_too_large(file, at, "a piece of device code", KG_MAX_IMAGE_BYTES, err)
               : KG_OK;
}

kg_status kg_queue_image(kg_image_queue *queue, const kg_binary *file, kg_packed image, kg_error *err) {
    KG_TRY(kg_queue_admit(queue, file, image.bytes.data, image.size, err));
    KG_PUSH(queue->images, (kg_queued_image){image, *file});
    queue->stored_bytes += image.bytes.len;
    queue->unpacked_bytes += image.size;
    if (queue->stored_bytes < BATCH_STORED_BYTES && queue->unpacked_bytes < BATCH_UNPACKED_BYTES &&
        queue->images.count < BATCH_IMAGES)
        return KG_OK;
    kg_status status = kg_queue_drain(queue, KG_OK, err);
    kg_mapping_release(queue->mapping);
    return status;
}

void kg_queue_free(kg_image_queue *queue) {
    KG_EACH (unpacker, queue->idle)
        kg_unpacker_free(unpacker);
    KG_FREE(queue->idle);
    KG_FREE(queue->images);
    kg_intern_free(&queue->other_archs);
}
