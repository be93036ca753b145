#include "tools/command/solve/plot.h"

#include <math.h>

enum {
    LEFT = 70,
    TOP = 20,
    WIDTH = 610,
    HEIGHT = 330,
    MOST_TICKS = 8,
};

typedef struct Axes {
    double last_iteration;
    int lowest_power;
    int highest_power;
} Axes;

static double power_of(double residual)
{
    return log10(fmin(fmax(residual, 1e-20), 1e20)); // an exact answer has no logarithm
}

static double x_of(const Axes *axes, double iterations)
{
    return LEFT + WIDTH * iterations / axes->last_iteration;
}

static double y_of(const Axes *axes, double power)
{
    return TOP +
           HEIGHT * (axes->highest_power - power) / (axes->highest_power - axes->lowest_power);
}

static void write_axes(FILE *out, const Axes *axes)
{
    int power_step = 1 + (axes->highest_power - axes->lowest_power - 1) / MOST_TICKS;
    for (int power = axes->highest_power; power >= axes->lowest_power; power -= power_step) {
        double y = y_of(axes, power);
        fprintf(out, "<path d='M%d %.1fh%d' stroke='#ddd'/>\n", LEFT, y, WIDTH);
        fprintf(out, "<text x='%d' y='%.1f' text-anchor='end'>1e%d</text>\n", LEFT - 6, y + 4,
                power);
    }
    size_t step = 1;
    for (int i = 0; (double)step * MOST_TICKS < axes->last_iteration; i++) {
        step = i % 3 == 1 ? step / 2 * 5 : step * 2; // 1, 2, 5, 10, ...
    }
    for (size_t tick = 0; (double)tick <= axes->last_iteration; tick += step) {
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%zu</text>\n",
                x_of(axes, (double)tick), TOP + HEIGHT + 18, tick);
    }
    fprintf(out, "<text x='%d' y='%d' text-anchor='middle'>iterations</text>\n", LEFT + WIDTH / 2,
            TOP + HEIGHT + 40);
    fprintf(out,
            "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>"
            "relative residual</text>\n",
            TOP + HEIGHT / 2);
}

void write_plot(FILE *out, const Sample *samples, size_t count, double tolerance)
{
    double lowest = power_of(tolerance);
    double highest = lowest;
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, power_of(samples[i].residual));
        highest = fmax(highest, power_of(samples[i].residual));
    }
    Axes axes = {fmax((double)samples[count - 1].iterations, 1), (int)ceil(lowest) - 1,
                 (int)ceil(highest)};

    fputs("<svg xmlns='http://www.w3.org/2000/svg' width='700' height='400' viewBox='0 0 700 400' "
          "font-family='sans-serif' font-size='13'>\n"
          "<title>Residual history</title>\n<rect width='700' height='400' fill='white'/>\n",
          out);
    write_axes(out, &axes);
    double y = y_of(&axes, power_of(tolerance));
    fprintf(out, "<path d='M%d %.1fh%d' stroke='#c33' stroke-dasharray='6 4'/>\n", LEFT, y, WIDTH);
    fprintf(out, "<text x='%d' y='%.1f' fill='#c33'>tolerance</text>\n", LEFT + 6, y - 5);
    fputs("<polyline fill='none' stroke='#2563b0' stroke-width='2' points='", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%.1f,%.1f ", x_of(&axes, (double)samples[i].iterations),
                y_of(&axes, power_of(samples[i].residual)));
    }
    fputs("'/>\n</svg>\n", out);
}
