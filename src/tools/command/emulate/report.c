#include "tools/command/emulate/report.h"

#include <string.h>

#include "tools/command/emulate/advice.h"
#include "tools/command/emulate/html.h"
#include "tools/command/emulate/listing.h"
#include "tools/command/emulate/roofline.h"
#include "tools/command/ranking.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>AnyCL report</title><style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;margin:2em auto;max-width:100em;padding:0 1.5em;"
    "color:#1c2330;background:#fff}\n"
    "h2{border-bottom:1px solid #ccd;margin-top:1.8em}a{color:#1a56a8}\n"
    "table{border-collapse:collapse;font-size:13px}.wide{overflow-x:auto}\n"
    "th,td{padding:2px 9px;text-align:right;vertical-align:top;white-space:nowrap}\n"
    "th{background:#eef1f6;white-space:normal}tr:hover,tr:target{background:#eef3fb}\n"
    ".text{text-align:left;white-space:normal}code{font-family:monospace;white-space:pre-wrap}\n"
    ".listing{width:100%}.listing td,.listing th{padding:1px "
    "6px}.source{width:100%;min-width:34em}\n"
    ".listing code{tab-size:4}.listing p{margin:2px 0 4px 2em;padding:2px 6px;max-width:60em}\n"
    ".all{border-top:1px solid #ccd;font-weight:600}.kind{white-space:nowrap}\n"
    ".poor{background:#ffe9c2}.fault{background:#ffd9d9}.note{color:#566}\n"
    ".bar{height:11px;margin-top:4px;background:#47a}.scale{width:14em}\n"
    ".top{display:flex;flex-wrap:wrap;gap:0 2em;align-items:center}\n"
    "svg text{font-size:11px;fill:#345}\n"
    "</style></head><body>\n<h1>AnyCL report</h1>\n";

static const char legend[] =
    "<p class=\"note\">Figures are sums over all launches. <b>Divergence</b> is the share of SIMD "
    "lanes that sit idle. <b>Coalescing</b> is the fewest cache lines that could hold what a wave "
    "asks for, as a share of those it touches. <b>Bank conflicts</b> is how many times longer "
    "local memory takes than without any.</p>\n";

typedef struct Report {
    FILE *page;
    const Summary *summary;
    json_t *ranking; // the kernels and the transfers; a kernel's number is its place here
    json_t *advice;
} Report;

static double total_of(const json_t *record, const char *key)
{
    return number_field(json_object_get(record, "total"), key);
}

static double seconds_of(const json_t *record)
{
    return total_of(record, "seconds");
}

static bool is_kernel(const json_t *record)
{
    return json_object_get(record, "lines") != NULL;
}

static void write_device(const Report *report)
{
    const json_t *kernel = json_object_iter_value(json_object_iter(report->summary->kernels));
    if (!kernel) {
        return;
    }
    write_field(report->page, "<p>On <b>", kernel, "device");
    fprintf(report->page, "</b>, with a SIMD width of %.0f. %s", number_field(kernel, "simd_width"),
            json_is_true(json_object_get(kernel, "has_rates"))
                ? "Times are estimates from its peak rates, not measurements."
                : "Its profile lacks peak rates, so times assume those of a small GPU, and serve "
                  "only for ranking.");
    size_t count = json_array_size(report->summary->findings);
    if (count > 0) {
        fprintf(report->page, " <a class=\"fault\" href=\"#findings\">%zu finding%s</a>", count,
                count == 1 ? "" : "s");
    }
    fputs("</p>\n", report->page);
}

static void write_transfer_name(FILE *page, const json_t *transfer)
{
    bool blocks = json_is_true(json_object_get(transfer, "blocks"));
    write_field(page, blocks ? "Blocking " : "Non-blocking ", transfer, "name");
    if (*string_field(transfer, "kernel")) {
        write_field(page, " of <code>", transfer, "buffer");
        write_field(page, "</code> of <code>", transfer, "kernel");
        fputs("</code>", page);
    }
}

static void write_ranking(const Report *report)
{
    FILE *page = report->page;
    double whole = 0;
    for (size_t i = 0; i < json_array_size(report->ranking); i++) {
        whole += seconds_of(json_array_get(report->ranking, i));
    }
    fputs(
        "<h2>Where the time goes</h2>\n<div class=\"wide\"><table><tr><th class=\"text\">Kernel or "
        "transfer<th>Count<th>Bytes<th>Time<th>Share<th class=\"scale\">\n",
        page);
    for (size_t i = 0; i < json_array_size(report->ranking); i++) {
        const json_t *record = json_array_get(report->ranking, i);
        if (seconds_of(record) == 0) {
            break;
        }
        fputs("<tr><td class=\"text\">", page);
        if (is_kernel(record)) {
            fprintf(page, "<a href=\"#k%zu\">", i);
            write_field(page, "<code>", record, "kernel");
            fputs("</code></a>", page);
        } else {
            write_transfer_name(page, record);
        }
        fprintf(page, "<td>%.0f<td>", total_of(record, is_kernel(record) ? "launches" : "count"));
        write_amount(page, total_of(record, is_kernel(record) ? "least_traffic" : "bytes"), "B");
        fputs("<td>", page);
        write_amount(page, seconds_of(record), "s");
        double share = 100 * seconds_of(record) / whole;
        fprintf(page, "<td>%.0f%%<td><div class=\"bar\" style=\"width:%.1f%%\"></div>\n", share,
                share);
    }
    fputs("</table></div>\n", page);
}

// The kernel and the line, as a link to that line.
static void write_place(const Report *report, const json_t *remark)
{
    size_t number = 0;
    while (number < json_array_size(report->ranking) &&
           !(is_kernel(json_array_get(report->ranking, number)) &&
             is_about(remark, json_array_get(report->ranking, number)))) {
        number++;
    }
    double line = number_field(remark, "line");
    bool is_linked = line > 0 && !json_object_get(remark, "in_header") &&
                     number < json_array_size(report->ranking);
    fputs("<td class=\"text kind\">", report->page);
    if (is_linked) {
        fprintf(report->page, "<a href=\"#k%zu-%.0f\">", number, line);
    }
    write_field(report->page, "<code>", remark, "kernel");
    fputs("</code>", report->page);
    if (line > 0) {
        fprintf(report->page, ", line %.0f%s", line, is_linked ? "</a>" : "");
    }
}

static void write_remarks(const Report *report, const json_t *remarks, const char *style)
{
    FILE *page = report->page;
    if (json_array_size(remarks) == 0) {
        fputs("<p>Nothing was found.</p>\n", page);
        return;
    }
    fputs("<div class=\"wide\"><table>\n", page);
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        fprintf(page, "<tr><td class=\"text kind %s\">", style);
        write_field(page, "", remark, "kind");
        write_place(report, remark);
        write_field(page, "<td class=\"text\">", remark, "message");
        if (number_field(remark, "count") > 1) {
            fprintf(page, " (%.0f times)", number_field(remark, "count"));
        }
        if (*string_field(remark, "text")) {
            write_field(page, "<br><code>", remark, "text");
            fputs("</code>", page);
        }
        fputc('\n', page);
    }
    fputs("</table></div>\n", page);
}

static void write_kernel(const Report *report, size_t number)
{
    FILE *page = report->page;
    const json_t *kernel = json_array_get(report->ranking, number);
    fprintf(page, "<h2 id=\"k%zu\">", number);
    write_field(page, "Kernel <code>", kernel, "kernel");
    fprintf(page, "</code></h2>\n<div class=\"top\"><p>Launches: %.0f<br>Least memory traffic: ",
            total_of(kernel, "launches"));
    write_amount(page, total_of(kernel, "least_traffic"), "B");
    if (json_is_true(json_object_get(kernel, "has_rates"))) {
        fputs("<br>Time (estimate): <b>", page);
        write_amount(page, total_of(kernel, "least_seconds"), "s");
        fputs(" to ", page);
        write_amount(page, total_of(kernel, "most_seconds"), "s");
        fputs("</b></p>\n", page);
        write_roofline(page, kernel, json_object_get(kernel, "total"));
    } else {
        fputs("</p>", page);
    }
    fputs("</div>\n", page);
    write_listing(page, number, kernel, report->summary->findings, report->advice);
}

void write_report(FILE *page, const Summary *summary)
{
    json_t *records = json_copy(summary->kernels);
    json_object_update(records, summary->transfers);
    Report report = {page, summary, rank_values(records, seconds_of), list_advice(summary)};
    fputs(head, page);
    write_device(&report);
    write_ranking(&report);
    fputs("<h2>What to change</h2>\n", page);
    write_remarks(&report, report.advice, "poor");
    fputs("<h2 id=\"findings\">Findings</h2>\n", page);
    write_remarks(&report, summary->findings, "fault");
    for (size_t i = 0; i < json_array_size(report.ranking); i++) {
        if (is_kernel(json_array_get(report.ranking, i))) {
            write_kernel(&report, i);
        }
    }
    fputs(legend, page);
    fputs("</body></html>\n", page);
    json_decref(report.advice);
    json_decref(report.ranking);
    json_decref(records);
}
