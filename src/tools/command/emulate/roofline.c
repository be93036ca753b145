#include "tools/command/emulate/roofline.h"

#include <math.h>

enum {
    PLOT_LEFT = 56,
    PLOT_TOP = 10,
    PLOT_WIDTH = 420,
    PLOT_HEIGHT = 180,
    PLOT_DECADES = 5, // along each axis
};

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

void write_roofline(FILE *page, const json_t *kernel, const json_t *total)
{
    double peak = number_field(kernel, "float_gflops");
    double bandwidth = number_field(kernel, "gigabytes_per_second");
    double flops = number_field(total, "float") + number_field(total, "double");
    if (flops == 0) {
        return;
    }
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
    double x = plot_x(axes, intensity);
    double best = plot_y(axes, flops / number_field(total, "least_seconds") / 1e9);
    double worst = plot_y(axes, flops / number_field(total, "most_seconds") / 1e9);
    fprintf(page,
            "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#d42\" stroke-width=\"8\" "
            "stroke-linecap=\"round\"/>\n",
            x, best, worst - 0.1);
    fprintf(
        page,
        "</svg>\n<p class=\"note\">The roofline: %.0f GFLOP/s and %.1f GB/s.<br>The kernel does "
        "%.3g operations a byte,<br>under the roof that %s sets.</p>\n",
        peak, bandwidth, intensity, intensity * bandwidth < peak ? "memory" : "arithmetic");
}
