/* Adds workloads to a list, and filters it. */
#include "bench/workloads/workload.h"

#include "bench/workloads/sizes.h"
#include "common/layout.h"
#include "common/request_print.h"
#include "common/results.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* Converting UTF-8 to itself checks it, so that the name can go into JSON. */
static bool set_name(workload *work, const char *name, problem *why) {
    char *from = (char *)name;
    char *to = work->name;
    size_t left = strlen(name) + 1;
    size_t room = sizeof work->name;
    if (left > room)
        return fail(why, "the name '%.40s...' is longer than %zu bytes", name, room - 1);
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    if (converter == (iconv_t)-1)
        return fail(why, "no memory to check a name");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    return left == 0 || fail(why, "the name is not UTF-8; save the file in that encoding");
}

bool add_flexible_workload(workload_list *list, const char *name, const request *stated,
                           const request *asked, problem *why) {
    if (list->count == MAX_WORKLOADS)
        return fail(why, "more than %d workloads", MAX_WORKLOADS);
    const bool is_full = (list->count & (list->count - 1)) == 0; /* room is a power of two */
    if (is_full) {
        workload *grown = reallocarray(list->at, 2 * list->count + 1, sizeof *grown);
        if (!grown)
            return fail(why, "no memory for %d workloads", list->count + 1);
        list->at = grown;
    }
    list->at[list->count] = (workload){.asked = *asked, .stated = *stated};
    TRY(set_name(&list->at[list->count], name, why));
    list->count++;
    return true;
}

bool add_workload(workload_list *list, const char *name, const request *asked, data_kind data,
                  problem *why) {
    TRY(add_flexible_workload(list, name, asked, asked, why));
    list->at[list->count - 1].data = data;
    return true;
}

double bytes_moved(const request *asked) {
    double bytes = (double)results_size(asked);
    for (int i = 0; i < asked->input_count; i++)
        bytes += (double)span_of(&asked->inputs[i]).bytes;
    return bytes;
}

void swap_workloads(workload_list *list) {
    for (workload *work = list->at; work < list->at + list->count; work++)
        work->asked.input.byte_swapped = work->stated.input.byte_swapped =
            !request_copies(&work->asked) && !work->asked.in_place;
}

void put_workloads_in_place(workload_list *list) {
    for (workload *work = list->at; work < list->at + list->count; work++)
        if (request_set_in_place(&work->asked, &(problem){""}))
            work->stated = work->asked;
}

void print_workload(FILE *out, const workload *work) {
    request_print(out, &work->stated);
    if (work->stated.is_flexible)
        print_sizes(out, &work->stated, &work->asked);
    if (work->data != DATA_NOISE)
        fprintf(out, " --data %s", data_kind_names[work->data]);
}

char *workload_arguments(const workload *work) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        print_workload(out, work);
        fclose(out);
    }
    return text;
}

bool filter_workloads(workload_list *list, const char *text, problem *why) {
    const int all = list->count;
    list->count = 0;
    for (int i = 0; i < all; i++) {
        char *arguments = workload_arguments(&list->at[i]);
        if (!arguments)
            return fail(why, "no memory to filter the workloads");
        if (strcasestr(list->at[i].name, text) || strcasestr(arguments, text))
            list->at[list->count++] = list->at[i];
        free(arguments);
    }
    return list->count > 0 ||
           fail(why, "--filter '%.80s' matches none of the %d workloads", text, all);
}
