#include "tools/command/emulate/report.h"

#include <math.h>
#include <string.h>

enum {
    CONTEXT_LINES = 3, // shown around the lines that ran
    PLOT_LEFT = 56,
    PLOT_TOP = 10,
    PLOT_WIDTH = 420,
    PLOT_HEIGHT = 180,
    PLOT_DECADES = 5, // along each axis
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>AnyCL report</title><style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;margin:2em auto;max-width:78em;padding:0 1em;"
    "color:#1c2330;background:#fff}\n"
    "h2{border-bottom:1px solid #ccd;margin-top:1.8em}\n"
    "table{border-collapse:collapse;font-size:13px}\n"
    "th,td{padding:1px 9px;text-align:right;vertical-align:top;white-space:nowrap}\n"
    "th{background:#eef1f6;white-space:normal}tr:hover{background:#f5f7fb}\n"
    ".text{text-align:left;white-space:pre-wrap}code,td.code{font-family:monospace}\n"
    ".poor{background:#ffe2b0}.fault{background:#ffd9d9}.note{color:#566}\n"
    "td.text{min-width:36em}.top{display:flex;flex-wrap:wrap;gap:0 "
    "2em;align-items:center}.wide{overflow-x:auto}\n"
    "svg text{font-size:11px;fill:#345}\n"
    "</style></head><body>\n<h1>AnyCL report</h1>\n";

static const char legend[] =
    "<p class=\"note\">Figures are sums over all launches. <b>Divergence</b> is the share of SIMD "
    "lanes that sit idle. <b>Coalescing</b> is the fewest cache lines that could hold what a wave "
    "asks for, as a share of those it touches. <b>Bank conflicts</b> is how many times longer "
    "local memory takes than without any. Times are estimates from peak rates, not "
    "measurements.</p>\n";

static void write_escaped(FILE *page, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("<>&\"'", text[i])) {
            fprintf(page, "&#%d;", text[i]);
        } else if (text[i] != '\r') {
            fputc(text[i], page);
        }
    }
}

static void write_field(FILE *page, const char *before, const json_t *object, const char *key)
{
    fputs(before, page);
    write_escaped(page, string_field(object, key), strlen(string_field(object, key)));
}

// Three digits and an SI prefix.
static void write_amount(FILE *page, double amount, const char *unit)
{
    static const char *const prefixes[] = {"n", "&micro;", "m", "", "k", "M", "G", "T", "P"};
    int step = amount > 0 ? (int)fmin(fmax(floor(log10(amount * 1.0005) / 3), -3), 5) : 0;
    fprintf(page, "%.3g&nbsp;%s%s", amount / pow(1000, step), prefixes[step + 3], unit);
}

static void write_findings(FILE *page, const json_t *findings)
{
    fputs("<h2>Findings</h2>\n", page);
    if (json_array_size(findings) == 0) {
        fputs("<p>None.</p>\n", page);
        return;
    }
    fputs("<div class=\"wide\"><table><tr><th class=\"text\">Kind<th class=\"text\">Kernel<th>Line"
          "<th>Count<th class=\"text\">What happened\n",
          page);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        write_field(page, "<tr><td class=\"fault\">", finding, "kind");
        write_field(page, "<td class=\"code\">", finding, "kernel");
        fprintf(page, "<td>%.0f<td>%.0f", number_field(finding, "line"),
                number_field(finding, "count"));
        write_field(page, "<td class=\"text\">", finding, "message");
        write_field(page, "<br><code>", finding, "text");
        fputs("</code>\n", page);
    }
    fputs("</table></div>\n", page);
}

// Both axes are logarithmic, and start at these powers of ten.
typedef struct Axes {
    double left;
    double bottom;
} Axes;

static double plot_x(Axes axes, double intensity)
{
    double share = (log10(intensity) - axes.left) / PLOT_DECADES;
    return PLOT_LEFT + PLOT_WIDTH * fmin(fmax(share, 0), 1);
}

static double plot_y(Axes axes, double gflops)
{
    double share = (log10(gflops) - axes.bottom) / PLOT_DECADES;
    return PLOT_TOP + PLOT_HEIGHT * (1 - fmin(fmax(share, 0), 1));
}

static void write_grid(FILE *page, Axes axes)
{
    for (int decade = 0; decade <= PLOT_DECADES; decade++) {
        double intensity = pow(10, axes.left + decade);
        double gflops = pow(10, axes.bottom + decade);
        double x = plot_x(axes, intensity);
        double y = plot_y(axes, gflops);
        fprintf(page, "<path d=\"M%.0f %dv%dM%d %.0fh%d\" stroke=\"#dde\"/>", x, PLOT_TOP,
                PLOT_HEIGHT, PLOT_LEFT, y, PLOT_WIDTH);
        fprintf(page, "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%g</text>", x,
                PLOT_TOP + PLOT_HEIGHT + 14, intensity);
        fprintf(page, "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%g</text>\n", PLOT_LEFT - 5,
                y + 4, gflops);
    }
    fprintf(
        page,
        "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">floating-point operations a byte</text>"
        "<text transform=\"translate(10 %d) rotate(-90)\" text-anchor=\"middle\">GFLOP/s</text>",
        PLOT_LEFT + PLOT_WIDTH / 2, PLOT_TOP + PLOT_HEIGHT + 30, PLOT_TOP + PLOT_HEIGHT / 2);
}

static void write_roofline(FILE *page, const json_t *kernel, const json_t *total)
{
    double peak = number_field(kernel, "float_gflops");
    double bandwidth = number_field(kernel, "gigabytes_per_second");
    double flops = number_field(total, "float") + number_field(total, "double");
    double intensity = flops / fmax(number_field(total, "least_traffic"), 1);
    Axes axes = {-2, ceil(log10(peak)) - PLOT_DECADES};
    double first = pow(10, axes.left);
    fprintf(page, "<svg width=\"%d\" height=\"%d\" role=\"img\"><title>Roofline</title>\n",
            PLOT_LEFT + PLOT_WIDTH + 20, PLOT_TOP + PLOT_HEIGHT + 40);
    write_grid(page, axes);
    fprintf(
        page,
        "<path d=\"M%d %.1fL%.1f %.1fH%d\" fill=\"none\" stroke=\"#246\" stroke-width=\"2\"/>\n",
        PLOT_LEFT, plot_y(axes, first * bandwidth), plot_x(axes, peak / bandwidth),
        plot_y(axes, peak), PLOT_LEFT + PLOT_WIDTH);
    if (flops > 0) {
        double x = plot_x(axes, intensity);
        double best = plot_y(axes, flops / number_field(total, "least_seconds") / 1e9);
        double worst = plot_y(axes, flops / number_field(total, "most_seconds") / 1e9);
        fprintf(page,
                "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#d42\" stroke-width=\"8\" "
                "stroke-linecap=\"round\"/>\n",
                x, best, worst - 0.1);
    }
    fprintf(
        page,
        "</svg>\n<p class=\"note\">The roofline: %.0f GFLOP/s and %.1f GB/s.<br>The kernel does "
        "%.3g operations a byte,<br>under the roof that %s sets.</p>\n",
        peak, bandwidth, intensity, intensity * bandwidth < peak ? "memory" : "arithmetic");
}

static void write_overview(FILE *page, const json_t *kernel, const json_t *total)
{
    write_field(page, "<div class=\"top\"><p>Device: ", kernel, "device");
    if (number_field(kernel, "simd_width") > 0) {
        fprintf(page, ", SIMD width %.0f", number_field(kernel, "simd_width"));
    }
    fprintf(page, "<br>Launches: %.0f<br>Least memory traffic: ", number_field(total, "launches"));
    write_amount(page, number_field(total, "least_traffic"), "B");
    if (number_field(kernel, "float_gflops") > 0 &&
        number_field(kernel, "gigabytes_per_second") > 0) {
        fputs("<br>Time (estimate): <b>", page);
        write_amount(page, number_field(total, "least_seconds"), "s");
        fputs(" to ", page);
        write_amount(page, number_field(total, "most_seconds"), "s");
        fputs("</b></p>\n", page);
        write_roofline(page, kernel, total);
    } else {
        fputs("<br>The profile lacks the peak rates for a roofline and a time estimate.</p>", page);
    }
    fputs("</div>\n", page);
}

static void write_amount_cell(FILE *page, double amount, const char *unit)
{
    fputs("<td>", page);
    if (amount > 0) {
        write_amount(page, amount, unit);
    }
}

// The ratio is not a number where there was nothing to count.
static void write_ratio_cell(FILE *page, double ratio, const char *unit, bool is_poor)
{
    fputs(is_poor ? "<td class=\"poor\">" : "<td>", page);
    if (isfinite(ratio)) {
        fprintf(page, "%.3g%s", ratio, unit);
    }
}

static void write_figures(FILE *page, const json_t *sums)
{
    write_amount_cell(page, number_field(sums, "float") + number_field(sums, "double"), "");
    write_amount_cell(page, number_field(sums, "integer"), "");
    write_amount_cell(page, number_field(sums, "global_bytes"), "B");
    write_amount_cell(page, number_field(sums, "local_bytes"), "B");
    double idle = round(100 * (1 - number_field(sums, "busy_lanes") / number_field(sums, "lanes")));
    double coalescing =
        100 * number_field(sums, "least_cache_lines") / number_field(sums, "cache_lines");
    double conflicts = number_field(sums, "bank_rounds") / number_field(sums, "least_bank_rounds");
    write_ratio_cell(page, idle, "%", idle >= 25);
    write_ratio_cell(page, coalescing, "%", coalescing <= 50);
    write_ratio_cell(page, conflicts, "&times;", conflicts >= 2);
}

static const json_t *sums_of_line(const json_t *kernel, long line)
{
    char key[24];
    snprintf(key, sizeof key, "%ld", line);
    return json_object_get(json_object_get(kernel, "lines"), key);
}

static bool is_near_work(const json_t *kernel, long line)
{
    bool is_near = false;
    for (long other = line - CONTEXT_LINES; other <= line + CONTEXT_LINES; other++) {
        is_near |= other > 0 && sums_of_line(kernel, other);
    }
    return is_near;
}

static bool has_finding(const json_t *findings, const json_t *kernel, long line)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (json_integer_value(json_object_get(finding, "line")) == line &&
            strcmp(string_field(finding, "kernel"), string_field(kernel, "kernel")) == 0) {
            return true;
        }
    }
    return false;
}

static void write_source(FILE *page, const json_t *kernel, const json_t *findings)
{
    fputs("<div class=\"wide\"><table><tr><th>Line<th>Float operations<th>Integer operations"
          "<th>Global bytes<th>Local bytes<th>Divergence<th>Coalescing<th>Bank conflicts"
          "<th class=\"text\">Source\n",
          page);
    const char *text = string_field(kernel, "text");
    long shown = 0;
    for (long line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        if (is_near_work(kernel, line)) {
            fputs(shown && shown != line - 1 ? "<tr><td>&vellip;\n" : "", page);
            fprintf(page, "<tr><td class=\"note\">%ld", line);
            write_figures(page, sums_of_line(kernel, line));
            fprintf(page, "<td class=\"text code%s\">",
                    has_finding(findings, kernel, line) ? " fault" : "");
            write_escaped(page, text, length);
            fputs("</td>\n", page);
            shown = line;
        }
        text += length + (text[length] == '\n');
    }
    if (sums_of_line(kernel, 0)) {
        fputs("<tr><td>", page);
        write_figures(page, sums_of_line(kernel, 0));
        fputs("<td class=\"text note\">in headers, or with no source\n", page);
    }
    fputs("<tr><th>All", page);
    write_figures(page, json_object_get(kernel, "total"));
    fputs("</table></div>\n", page);
}

void write_report(FILE *page, const Summary *summary)
{
    fputs(head, page);
    fputs(legend, page);
    write_findings(page, summary->findings);
    json_t *kernels = summary->kernels;
    for (void *at = json_object_iter(kernels); at; at = json_object_iter_next(kernels, at)) {
        const json_t *kernel = json_object_iter_value(at);
        if (json_object_get(kernel, "total")) {
            write_field(page, "<h2>Kernel <code>", kernel, "kernel");
            fputs("</code></h2>\n", page);
            write_overview(page, kernel, json_object_get(kernel, "total"));
            write_source(page, kernel, summary->findings);
        }
    }
    fputs("</body></html>\n", page);
}
