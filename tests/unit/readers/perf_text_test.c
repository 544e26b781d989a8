/* perf's texts and folded stacks, in the layouts that its options give. All are written here. */
#include "readers/perf/events.h"
#include "support/reading.h"
#include "support/unit.h"

#define COUNTED "# Samples: 100  of event 'cycles:ppp'\n# Event count (approx.): 1000\n"
#define TITLE(first, about) " " first " |\tSource code & Disassembly of app for " about "\n-----\n"

typedef struct {
    const char *text, *expected;
} reading_case;

/* Such as "ns: f 3 750000 <main", or the error's code. Notes follow in brackets. */
static void describe(const char *text, size_t chunk_bytes, kg_buf *out) {
    kg_trace *trace = NULL;
    kg_error err;
    kg_status status =
        test_read_bytes(kg_str_of(text), &(test_reading){{.chunk_bytes = chunk_bytes}}, &trace, &err);
    if (status) {
        kg_buf_printf(out, "%s", kg_status_name(status));
        kg_trace_free(trace);
        return;
    }
    kg_buf_printf(out, "%s:", trace->origin.metric.unit.data);
    KG_EACH (summary, trace->summaries) {
        kg_str caller = kg_text_at(&trace->catalog, summary->op);
        const kg_kernel *function = &trace->catalog.kernels.items[summary->kernel];
        kg_buf_printf(out, " %s %llu %lld%s%.*s", function->name.data, (unsigned long long)summary->calls,
                      (long long)summary->total, caller.len ? " <" : "", KG_FMT(caller));
        KG_EACH (code, function->listing)
            kg_buf_printf(out, " {%llx %s %g%s%.*s}", (unsigned long long)code->address, code->text.data,
                          code->percent, code->source.len ? " " : "", KG_FMT(code->source));
    }
    KG_EACH (note, trace->notes)
        kg_buf_printf(out, " (%s)", note->code);
    kg_loss lost = trace->ledger.losses[KG_LOST_SAMPLES];
    if (lost.lost)
        kg_buf_printf(out, " (lost %llu of %llu)", (unsigned long long)lost.lost,
                      (unsigned long long)lost.of);
    kg_trace_free(trace);
}

static void expect(const reading_case *cases, size_t count) {
    for (size_t i = 0; i < 2 * count; i++) {
        kg_buf found = {0};
        describe(cases[i / 2].text, i % 2 ? 7 : 0, &found);
        assert_string_equal(found.data, cases[i / 2].expected);
        kg_buf_free(&found);
    }
}

static void reads_every_layout_of_a_report(void **state) {
    (void)state;
    static const char *const both = "cycles: f 75 750 g 25 250";
    const reading_case cases[] = {
        {COUNTED "# Overhead  Command  Shared Object  Symbol\n  75.00%  DOM Worker 12  a  [.] f\n"
                 "  25,00%  a  [kernel.kallsyms]  [k] g\n",
         both},
        {COUNTED "# Children      Self  Symbol\n 100.00%  0.00%  [.] main\n    |--75.00%--f\n"
                 "  75.00%  75.00%  [.] f\n75.00% f;main\n  25.00%  25.00%  [.] g\n",
         both},
        {COUNTED "# Overhead;  Samples;  Period;Command;Symbol\n 75.00% ; 70 ; 751 ;7 ;[.] f\n"
                 " 25.00% ; 30 ; 249 ;7 ;[.] g\n",
         "cycles: f 70 751 g 30 249"},
        {COUNTED "# Overhead,Symbol,Shared Object\n75.00%,[.] f,a\n25.00%,[.] g,a\n", both},
        {COUNTED
         "# Overhead  sys  usr  Symbol\n 75.00%  0.00%  75.00%  [.] f\n 25.00%  25.00%  0.00%  [k] g\n",
         both},
        {COUNTED
         "#  Overhead  Command / Shared Object / Symbol\n 100.00%  a\n   100.00%  a\n     75.00%  [.] f\n"
         "     25.00%  [.] g\n",
         both},
        {COUNTED "# Overhead  Symbol\n \033[31m 75.00%\033[m  [.] f\n 25.00%  [.] g\n", both},
        {COUNTED "# Overhead  Command  Symbol\n 50.00%  a  [.] f\n 25.00%  b  [.] f\n 25.00%  a  [.] g\n",
         both},
        {COUNTED "# Overhead  Symbol\n 75.00%  [.] f\n",
         "cycles: f 75 750 [not listed] 25 250 (partial-report)"},
        {"# Samples: 9  of event 'page-faults'\n# Event count (approx.): 9\n# Overhead  Symbol\n 100.00%  "
         "[.] h\n"
         "# Samples: 3K of event 'cpu-clock'\n# Event count (approx.): 800000000\n# Overhead  Symbol\n"
         " 100.00%  [.] f\n",
         "ns: f 3200 800000000 (several-events)"},
        {"# Samples: 2  of event 'cpu_atom/cycles/P'\n# Event count (approx.): 20\n# Overhead  Symbol\n"
         " 100.00%  [.] f\n# Samples: 3  of event 'cpu_core/cycles/P'\n# Event count (approx.): 30\n"
         "# Overhead  Symbol\n 100.00%  [.] f\n",
         "cycles: f 5 50"},
        {"# Samples: 8  of events 'anon group { instructions, cycles }'\n# Event count (approx.): 99\n"
         "# Overhead  Period  Symbol\n 100.00% 100.00%  60  39  [.] f\n",
         "cycles: f 4 39 (several-events)"},
        {"# Samples: 8  of events 'anon group { cycles, instructions }'\n# Event count (approx.): 99\n"
         "# Overhead  Symbol\n 100.00% 100.00%  [.] f\n",
         "share: f 4 1000000 (several-events)"},
        {"  75.00%  a  a  [.] f\n  25.00%  a  a  [.] g\n", "share: f 1 750000 g 1 250000"},
        {"# Total Lost Samples: 3\n" COUNTED "# Overhead  Symbol\n 100.00%  [.] f\n",
         "cycles: f 100 1000 (lost 3 of 103)"},
    };
    expect(cases, KG_COUNT(cases));
}

static void keeps_a_symbol_with_spaces_apart_from_the_columns_after_it(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {COUNTED "# Overhead  Symbol  Period  IPC   [IPC Coverage]\n 100.00%  [.] g<1, 2>  998  -      -\n"
                 "   0.00%  [.] ns::f() const       2  -      -\n",
         "cycles: g<1, 2> 100 998 ns::f() const 1 2"},
        {COUNTED
         "# Overhead  Symbol  IPC   [IPC Coverage]  Period\n 100.00%  [.] ns::f() const  1.20  [ 50.0%]  9\n",
         "cycles: ns::f() const 100 9"},
    };
    expect(cases, KG_COUNT(cases));
}

static void refuses_a_report_that_cannot_be_trusted(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {COUNTED "# Overhead  Symbol\n 75.00%  [.] f\n 20.0", "truncated"},
        {COUNTED "# Overhead  Symbol\n 75.00%  [.] f\n 75.00%  [.] g\n", "malformed"},
        {COUNTED "# Children  Symbol\n 75.00%  [.] f\n", "malformed"},
        {COUNTED "# Overhead  Shared Object\n 100.00%  app\n", "no-symbols"},
        {"# Total Lost Samples: 0\n#\n", "no-kernels"},
        {COUNTED "# Overhead  Shared Object  Symbol\n 70.00%  libm.so.6  [.] exp\n 30.00%  app  [.] "
                 "0x00000000000013b0\n",
         "no-symbols"},
        {COUNTED "# Overhead  Shared Object  Symbol\n 30.00%  app  [.] f\n 70.00%  libc.so.6  [.] "
                 "0x00000000000013b0\n",
         "cycles: f 30 300 [libc.so.6] 70 700 (unnamed-code)"},
    };
    expect(cases, KG_COUNT(cases));
}

static void reads_a_script_whatever_the_thread_is_called(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"DOM Worker 12 [003] 1.000001: cycles:\n\t  4005 f+0x5 (/a)\n", "samples: f 1 1"},
        {"[ET_NET 0] 12 [003] 1.000001: cycles:\n    4005 f+0x5 (/a)\n", "samples: f 1 1"},
        {"tmux: server 1/2 1.000001: 30 cycles:u:\n\t40 ns::f(int) const+0x5 (/a b (deleted))\n\t50 main "
         "(/a)\n",
         "cycles: ns::f(int) const 1 30 <main"},
        {"   dd 1 1.000001:  7 cycles:  401136 f+0x1 (/a)\n   dd 1 1.000002:  9 cycles:  401137 f+0x2 (/a)\n",
         "cycles: f 2 16"},
        {"    250000 cpu-clock:      55bf f (/a)\n    250000 cpu-clock:      55c0 g (/a)\n",
         "ns: f 1 250000 g 1 250000"},
        {"java 12688 cpu-clock:\n\t40 f (/a)\n\njava 12688 cpu-clock:\n\t40 f (/a)\n", "samples: f 2 2"},
        {"a 1 1.000001:\n\t40 f (/a)\n\na 1\n\t40 f (/a)\n", "samples: f 2 2"},
        {"a 1 1.1: 5 instructions:\n\t40 g (/a)\n\na 1 1.2: 3 cycles:\n\t40 f (/a)\n",
         "cycles: f 1 3 (several-events)"},
        {"a 1 1.1: 3 cycles:\n\t40 tiny (inlined)\n\t40 f (/a)\n  a.c:12\n\t50 main (/a)\n",
         "cycles: f 1 3 <main"},
        {"a 1 1.1: 3 cycles: 40 f (/a)\na 1 1.2: PERF_RECORD_LOST lost 9\n", "cycles: f 1 3 (lost 9 of 10)"},
        {"a 1 1.1: 3 cycles:\n\t40 f (inlined)\n\t50 g (inlined)\n\t50 main (/a)\n", "cycles: f 1 3 <main"},
        {"a 1 1.1: 3 cycles:\n\t40 f (/a)\n\t50 __libc_start_call_main (/libc.so.6)\n", "cycles: f 1 3"},
        {"a 1 1.1: 3 cycles: 40 [unknown] (/a)\n", "no-symbols"},
        {"a 1 1.1: 3 cycles: 40 f (/a)\na 1 1.2: 3 cycles: 40 ma", "truncated"},
    };
    expect(cases, KG_COUNT(cases));
}

static void reads_folded_stacks(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"a;main;ns::f(int, int) 30\na;main;read;copy_[k] 10\nb;main;ns::f(int, int) 5",
         "weight: ns::f(int, int) 35 35 <main copy 10 10 <read (unended-line)"},
        {"main;f 750000\nmain;g 500000\n", "weight: f 3 750000 <main g 2 500000 <main"},
        {"f 3\ng 4\n", "weight: f 3 3 g 4 4"},
        {"a;[a] 9\na;f 1\n", "no-symbols"},
        {"a;f 9\na;g 9\na;h\na;i 9\n", "malformed"},
        {"a;f 9\na;g", "truncated"},
        {"a;f 9999999999999999999\n", "limit"},
    };
    expect(cases, KG_COUNT(cases));
}

static void reads_annotated_code(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {TITLE("Percent",
               "cycles (9 samples, percent: local period)") "   : 5    0000000000001370 <f>:\n"
                                                            "   : 6    f():\n   : 7    int a;\n   : 8    b = "
                                                            "a ? 1 : 2;\n 40.00 :   1370:   mov    %rdx,%r9\n"
                                                            " 60.00 :   1373:   ret\n",
         "samples: f 9 9 {1370 mov    %rdx,%r9 40 b = a ? 1 : 2;} {1373 ret 60}"},
        {TITLE("Samples",
               "anon group { cycles, instructions } (4 samples)") "  : 0   0x10 <ns::f(int)>:\n"
                                                                  "  1  7 :   10:   48 89 e5   add  x0, x1\n "
                                                                  " 3  0 :   14:   ret\n",
         "samples: ns::f(int) 4 4 {10 add    x0, x1 25} {14 ret 75}"},
        {TITLE("Percent", "cycles") "   :   0000000000000010 <f>:\n a.c:3  100.00 :   10:   ret\n",
         "share: f 1 1000000 {10 ret 100}"},
        {TITLE("Percent", "cycles (9 samples)") "  : 10 <f>:\n 40.00 :   10:   nop\n", "truncated"},
        {"Samples: 16  of event 'cycles', 4000 Hz, Event count (approx.): 40\nf() /a\n", "unknown-format"},
    };
    expect(cases, KG_COUNT(cases));
}

static void drops_only_the_modifiers_that_leave_the_count_alone(void **state) {
    (void)state;
    static const reading_case cases[] = {
        {"cycles:ppp", "cycles"},
        {"cpu-cycles:ukP", "cycles"},
        {"cpu-clock:pppuH", "cpu-clock:u"},
        {"cpu_core/cycles/Pu", "cycles:u"},
        {"cpu_atom/cycles:Pk/", "cycles:k"},
        {"cpu-clock/freq=99/", "cpu-clock"},
        {"cpu/event=0x3c/pp", "cpu/event=0x3c/"},
        {"sched:sched_switch", "sched:sched_switch"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_buf name = {0};
        kg_add_event_name(&name, kg_str_of(cases[i].text));
        assert_string_equal(name.data, cases[i].expected);
        kg_buf_free(&name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_layout_of_a_report),
        cmocka_unit_test(keeps_a_symbol_with_spaces_apart_from_the_columns_after_it),
        cmocka_unit_test(refuses_a_report_that_cannot_be_trusted),
        cmocka_unit_test(reads_a_script_whatever_the_thread_is_called),
        cmocka_unit_test(reads_folded_stacks),
        cmocka_unit_test(reads_annotated_code),
        cmocka_unit_test(drops_only_the_modifiers_that_leave_the_count_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
