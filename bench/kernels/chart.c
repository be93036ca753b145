#include "chart.h"

#include <math.h>

enum {
    LABEL_WIDTH = 120,
    BAR_WIDTH = 480,
    BAR_HEIGHT = 13,
    LEGEND_LINE = 18,
    GAP = 10
};

static double best_seconds(const Results *devices, size_t count, size_t index)
{
    double best = INFINITY;
    for (size_t i = 0; i < count; i++) {
        best = devices[i].seconds[index] > 0 ? fmin(best, devices[i].seconds[index]) : best;
    }
    return best;
}

// The time that a case's bytes or operations take, at the best rate of each seen in any case.
static double floor_seconds(const Results *devices, size_t count, const Case *wanted)
{
    double bandwidth = 0;
    double throughput = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        bandwidth = fmax(bandwidth, cases[i].bytes / best_seconds(devices, count, i));
        throughput = fmax(throughput, cases[i].operations / best_seconds(devices, count, i));
    }
    return fmax(wanted->bytes / bandwidth, wanted->operations / throughput);
}

void write_table(FILE *out, const Results *devices, size_t count)
{
    fputs("| ms | floor |", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, " %s |", devices[i].name);
    }
    fputs("\n|---|--:|", out);
    for (size_t i = 0; i < count; i++) {
        fputs("--:|", out);
    }
    for (size_t index = 0; index < CASE_COUNT; index++) {
        fprintf(out, "\n| %s | %.3g |", cases[index].name,
                1e3 * floor_seconds(devices, count, &cases[index]));
        for (size_t i = 0; i < count; i++) {
            if (devices[i].seconds[index] > 0) {
                fprintf(out, " %.3g |", 1e3 * devices[i].seconds[index]);
            } else {
                fputs(" wrong |", out);
            }
        }
    }
    fputc('\n', out);
}

static void write_bar(FILE *out, size_t device, size_t y, double width)
{
    static const char *const colours[] = {"#2563b0", "#e08a1e", "#7a7a7a", "#3d9a50", "#a04a9c"};
    fprintf(out, "<rect x='%d' y='%zu' width='%.1f' height='%d' fill='%s'/>", LABEL_WIDTH, y, width,
            BAR_HEIGHT - 2, colours[device % (sizeof colours / sizeof *colours)]);
    fprintf(out, "<text x='%.1f' y='%zu'>", LABEL_WIDTH + width + 5, y + BAR_HEIGHT - 3);
}

void write_chart(FILE *out, const Results *devices, size_t count)
{
    size_t y = GAP + LEGEND_LINE;
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='%zu' font-family='sans-serif' "
        "font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='%d' y='18' font-weight='bold'>Speed, relative to the fastest: longer is "
        "better</text>\n",
        y + count * LEGEND_LINE + CASE_COUNT * (count * BAR_HEIGHT + GAP) + GAP, LABEL_WIDTH);
    for (size_t i = 0; i < count; i++, y += LEGEND_LINE) {
        write_bar(out, i, y, BAR_HEIGHT);
        for (const unsigned char *letter = (const unsigned char *)devices[i].name; *letter;
             letter++) {
            fprintf(out, "&#%d;", *letter < ' ' ? ' ' : *letter); // a driver's name stays text
        }
        fputs("</text>\n", out);
    }
    for (size_t index = 0; index < CASE_COUNT; index++) {
        y += GAP;
        fprintf(out, "<text x='%d' y='%zu' text-anchor='end'>%s</text>\n", LABEL_WIDTH - 8,
                y + count * BAR_HEIGHT / 2 + 3, cases[index].name);
        for (size_t i = 0; i < count; i++, y += BAR_HEIGHT) {
            double seconds = devices[i].seconds[index];
            write_bar(out, i, y,
                      seconds > 0 ? BAR_WIDTH * best_seconds(devices, count, index) / seconds : 0);
            if (seconds > 0) {
                fprintf(out, "%.3g ms</text>\n", 1e3 * seconds);
            } else {
                fputs("wrong</text>\n", out);
            }
        }
    }
    fputs("</svg>\n", out);
}
