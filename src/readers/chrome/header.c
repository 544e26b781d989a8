#include "readers/chrome/header.h"

#include "base/number.h"
#include "base/word_lists.h"

typedef void (*member_taker)(void *context, kg_str key, kg_str value);

/* Passes on the plain members of the object that has just opened, and skips any other value. */
static kg_status each_member(kg_json *json, member_taker take, void *context, kg_error *err) {
    if (json->token != KG_JSON_OBJECT)
        return kg_json_skip(json, err);
    kg_buf key = {0};
    kg_status status;
    while (!(status = kg_json_next(json, err)) && json->token == KG_JSON_KEY) {
        key.len = 0;
        kg_buf_add(&key, json->text);
        if ((status = kg_json_next(json, err)))
            break;
        if (json->token == KG_JSON_STRING || json->token == KG_JSON_WORD)
            take(context, kg_buf_str(&key), json->text);
        if ((status = kg_json_skip(json, err)))
            break;
    }
    kg_buf_free(&key);
    return status;
}

static uint32_t small_number(kg_str text) {
    uint64_t value = 0;
    return kg_parse_unsigned(text, &value) && value <= INT32_MAX ? (uint32_t)value : 0;
}

typedef struct {
    kg_trace *trace;
    kg_device device;
    kg_str agent;
    bool is_gpu;
} device_draft;

static void add_device(device_draft *draft) {
    kg_catalog *catalog = &draft->trace->catalog;
    uint32_t id = kg_catalog_device(catalog, draft->device.id);
    kg_device *device = &catalog->devices.items[id];
    device->model = draft->device.model;
    device->architecture = draft->device.architecture;
    device->compute_units = draft->device.compute_units;
}

static void take_property(void *context, kg_str key, kg_str value) {
    device_draft *draft = context;
    if (kg_str_is(key, "id"))
        draft->device.id = kg_trace_keep(draft->trace, value);
    else if (kg_str_is(key, "name"))
        draft->device.model = kg_trace_keep(draft->trace, value);
    else if (kg_str_is(key, "numSms"))
        draft->device.compute_units = small_number(value);
}

static kg_status take_devices(kg_trace *trace, kg_json *json, kg_error *err) {
    if (json->token != KG_JSON_ARRAY)
        return kg_json_skip(json, err);
    for (;;) {
        KG_TRY(kg_json_next(json, err));
        if (json->token == KG_JSON_CLOSE)
            return KG_OK;
        device_draft draft = {trace};
        KG_TRY(each_member(json, take_property, &draft, err));
        if (draft.device.id.len)
            add_device(&draft);
    }
}

void kg_name_unlisted_devices(kg_catalog *catalog) {
    const kg_device *listed = NULL;
    KG_EACH (device, catalog->devices) {
        if (!device->model.len && !device->compute_units)
            continue;
        if (listed &&
            (!kg_str_equal(listed->model, device->model) || listed->compute_units != device->compute_units))
            return;
        listed = device;
    }
    KG_EACH (device, catalog->devices)
        if (listed && device->used) {
            device->model = listed->model;
            device->compute_units = listed->compute_units;
        }
}

static void take_rank(void *context, kg_str key, kg_str value) {
    kg_origin *origin = context;
    if (kg_str_is(key, "rank") && value.len && kg_is_digit(value.data[0]))
        origin->rank = small_number(value);
    else if (kg_str_is(key, "world_size") && small_number(value))
        origin->world_size = small_number(value);
}

/* rocminfo counts agents from 1, and rocprof's GPU<n> from 0. */
static void finish_agent(device_draft *draft) {
    if (draft->is_gpu && small_number(draft->agent)) {
        draft->device.id =
            kg_str_of(kg_arena_printf(&draft->trace->catalog.arena, "%u", small_number(draft->agent) - 1));
        add_device(draft);
    }
    *draft = (device_draft){draft->trace};
}

/* Keys such as Agent2.MarketingName. A field with no value leaves its name in the keys that follow. */
static void take_agent_field(void *context, kg_str key, kg_str value) {
    device_draft *draft = context;
    if (!kg_str_take_prefix(&key, "Agent"))
        return;
    kg_str agent = kg_str_split(&key, '.');
    if (!kg_str_equal(agent, draft->agent)) {
        finish_agent(draft);
        draft->agent = kg_trace_keep(draft->trace, agent);
    }
    if (kg_str_is(key, "Name"))
        draft->device.architecture = kg_trace_keep(draft->trace, value);
    else if (kg_str_is(key, "MarketingName"))
        draft->device.model = kg_trace_keep(draft->trace, value);
    else if (kg_str_ends(key, "ComputeUnit"))
        draft->device.compute_units = small_number(value);
    else if (kg_str_ends(key, "DeviceType"))
        draft->is_gpu = kg_str_is(value, "GPU");
}

static void take_xla_metadata(void *context, kg_str key, kg_str value) {
    (void)value;
    ((kg_harvest *)context)->xla_header |= kg_str_is(key, "highres-ticks");
}

/* Kineto copies its log into the trace, as lists of lines. */
static kg_status take_log(kg_trace *trace, kg_json *json, kg_error *err) {
    if (json->token != KG_JSON_ARRAY)
        return kg_json_skip(json, err);
    for (;;) {
        KG_TRY(kg_json_next(json, err));
        if (json->token == KG_JSON_CLOSE)
            return KG_OK;
        if (json->token == KG_JSON_STRING &&
            (kg_has_one_of(json->text, "stopped early? = 1|Exceeded max GPU buffer count") ||
             (kg_str_has(json->text, "Dropped ") && kg_str_has(json->text, " activity records"))))
            kg_ledger_record(&trace->ledger, KG_LOST_RECORDS, 1, 0);
        KG_TRY(kg_json_skip(json, err));
    }
}

kg_status kg_take_header_key(void *context, kg_json *json, kg_error *err) {
    kg_harvest *harvest = context;
    kg_trace *trace = harvest->trace;
    kg_str key = json->text;
    bool devices = kg_str_is(key, "deviceProperties") || kg_str_is(key, "computeProperties");
    bool rank = kg_str_is(key, "distributedInfo"), agents = kg_str_is(key, "otherData");
    bool metadata = kg_str_is(key, "metadata"), log = kg_is_one_of(key, "INFO|WARNING|ERROR");
    kg_str *version = kg_is_one_of(key, "cuda_driver_version|hip_driver_version") ? &trace->origin.driver
                      : kg_is_one_of(key, "cupti_version|roctracer_version")      ? &harvest->tracer_version
                                                                                  : NULL;
    harvest->kineto_header |= kg_str_is(key, "schemaVersion");
    KG_TRY(kg_json_next(json, err));
    if (version && (json->token == KG_JSON_STRING || json->token == KG_JSON_WORD))
        *version = kg_trace_keep(trace, json->text);
    if (devices)
        return take_devices(trace, json, err);
    if (log)
        return take_log(trace, json, err);
    if (rank)
        return each_member(json, take_rank, &trace->origin, err);
    if (metadata)
        return each_member(json, take_xla_metadata, harvest, err);
    if (!agents)
        return kg_json_skip(json, err);
    device_draft draft = {trace};
    KG_TRY(each_member(json, take_agent_field, &draft, err));
    finish_agent(&draft);
    return KG_OK;
}
