#include "forge/pages.h"

#include "base/number.h"

#define MOST_PAGES 300

static const char *page_query(kg_forge *forge, const kg_pages *pages, uint64_t number) {
    return kg_arena_printf(&forge->arena, "%s%s%s&page=%llu", pages->query, *pages->query ? "&" : "",
                           forge->service == KG_GITEA ? "limit=50" : "per_page=100",
                           (unsigned long long)number);
}

/* Only the query of the link is used, so the token stays with our host whatever the link names. */
static kg_str linked_query(kg_str header) {
    while (header.len) {
        kg_str address = kg_str_split(&header, '>');
        if (kg_str_has(kg_str_split(&header, '<'), "rel=\"next\"")) {
            kg_str_split(&address, '?');
            return address;
        }
    }
    return header;
}

/* Gitea gives every comment on every page, so a full page alone is no sign of another. */
static const char *following_query(kg_forge *forge, const kg_pages *pages) {
    uint64_t number;
    if (kg_parse_unsigned(kg_http_header(&forge->reply, "x-next-page"), &number))
        return page_query(forge, pages, number);
    kg_str linked = linked_query(kg_http_header(&forge->reply, "link"));
    if (linked.len)
        return kg_arena_copy(&forge->arena, linked).data;
    if (kg_payload_number(forge->json, "total_count") > (int64_t)pages->items_read)
        return page_query(forge, pages, pages->pages_read + 1);
    return NULL;
}

static const char *preceding_query(kg_forge *forge, kg_pages *pages) {
    int64_t total = kg_payload_number(forge->json, "total_count");
    if (pages->pages_read > 1)
        pages->page_back--;
    else if (pages->items_read && total > 0)
        pages->page_back = ((size_t)total + pages->items_read - 1) / pages->items_read;
    return pages->page_back > 1 ? page_query(forge, pages, pages->page_back) : NULL;
}

kg_status kg_pages_next(kg_forge *forge, kg_pages *pages, json_object **items, kg_error *err) {
    if (pages->pages_read == MOST_PAGES)
        return kg_fail(err, KG_ERR_LIMIT, NULL, KG_NOWHERE, "delete old entries of that list",
                       "%s has more than %d pages", pages->path, MOST_PAGES);
    const char *query = pages->next_query ? pages->next_query : page_query(forge, pages, 1);
    KG_TRY(
        kg_forge_get(forge, kg_arena_printf(&forge->arena, "%s?%s", pages->path, query), pages->need, err));
    *items = kg_payload_at(forge->json, pages->field);
    /* Go writes a list that was never made as null. */
    bool is_null = *pages->field && !*items && json_object_object_get_ex(forge->json, pages->field, NULL);
    if (!is_null && !json_object_is_type(*items, json_type_array))
        return kg_fail(err, KG_ERR_SERVICE, NULL, KG_NOWHERE, "check --api-url and --service",
                       "the answer to GET %s is not a list", pages->path);
    pages->pages_read++;
    pages->items_read += kg_payload_count(*items);
    if (pages->oldest_first)
        pages->next_query = preceding_query(forge, pages);
    else
        pages->next_query = kg_payload_count(*items) ? following_query(forge, pages) : NULL;
    pages->done = !pages->next_query;
    return KG_OK;
}
