// A dozen ordinary kernels, written once for Ferry, CUDA and OpenCL. Whoever includes this defines
// KERNEL, GLOBAL, LOCAL, ID(d), LOCAL_ID(d), GROUP_ID(d), BARRIER(), ATOMIC_ADD(p) and the maths.
//
// As in most programs, sizes are arguments, and nothing is `restrict`.

enum { SIDE = 16, BINS = 256, SUM_GROUP = 256 };

KERNEL void invert(int n, GLOBAL const unsigned char *in, GLOBAL unsigned char *out) {
    int i = (int)ID(0);
    if (i < n)
        out[i] = (unsigned char)(255 - in[i]);
}

KERNEL void triad_float(int n, float s, GLOBAL const float *b, GLOBAL const float *c,
                        GLOBAL float *a) {
    int i = (int)ID(0);
    if (i < n)
        a[i] = b[i] + s * c[i];
}

KERNEL void triad_double(int n, double s, GLOBAL const double *b, GLOBAL const double *c,
                         GLOBAL double *a) {
    int i = (int)ID(0);
    if (i < n)
        a[i] = b[i] + s * c[i];
}

// The input has a margin of `radius` all round.
KERNEL void convolve(int n, int radius, GLOBAL const float *weights, GLOBAL const float *in,
                     GLOBAL float *out) {
    int x = (int)ID(0), y = (int)ID(1), side = 2 * radius + 1;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            sum += weights[row * side + column] * in[(y + row) * (n + 2 * radius) + x + column];
    out[y * n + x] = sum;
}

KERNEL void stencil(int n, GLOBAL const float *in, GLOBAL float *out) {
    int x = (int)ID(0), y = (int)ID(1), i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        out[i] = 0.5F * in[i] + 0.125F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL void product(int n, GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c) {
    LOCAL float left[SIDE][SIDE], right[SIDE][SIDE];
    int x = (int)LOCAL_ID(0), y = (int)LOCAL_ID(1), column = (int)ID(0), row = (int)ID(1);
    float sum = 0;
    for (int start = 0; start < n; start += SIDE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        BARRIER();
        for (int k = 0; k < SIDE; k++)
            sum += left[y][k] * right[k][x];
        BARRIER();
    }
    c[row * n + column] = sum;
}

// A body is its place and its mass.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): as most programs index
KERNEL void nbody(int n, float softening, GLOBAL const float *bodies, GLOBAL float *pull) {
    int i = (int)ID(0);
    if (i >= n)
        return;
    float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2], ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
        float inverse = RSQRT(dx * dx + (dy * dy + (dz * dz + softening))),
              weight = bodies[4 * j + 3] * inverse * inverse * inverse;
        ax += weight * dx;
        ay += weight * dy;
        az += weight * dz;
    }
    pull[3 * i] = ax;
    pull[3 * i + 1] = ay;
    pull[3 * i + 2] = az;
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

KERNEL void sparse(int n, GLOBAL const int *starts, GLOBAL const int *columns,
                   GLOBAL const float *values, GLOBAL const float *x, GLOBAL float *y) {
    int row = (int)ID(0);
    if (row >= n)
        return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

// Each group has BINS work-items, and gives the histogram of its own part.
KERNEL void histogram(int each, GLOBAL const unsigned char *in, GLOBAL unsigned *out) {
    LOCAL unsigned counts[BINS];
    int me = (int)LOCAL_ID(0), group = (int)GROUP_ID(0);
    counts[me] = 0;
    BARRIER();
    for (int k = 0; k < each; k++)
        ATOMIC_ADD(&counts[in[(group * each + k) * BINS + me]]);
    BARRIER();
    out[group * BINS + me] = counts[me];
}

KERNEL void reduce(int each, GLOBAL const float *in, GLOBAL float *sums) {
    LOCAL float partial[SUM_GROUP];
    int me = (int)LOCAL_ID(0), group = (int)GROUP_ID(0);
    float sum = 0;
    for (int k = 0; k < each; k++)
        sum += in[(group * each + k) * SUM_GROUP + me];
    partial[me] = sum;
    for (int others = SUM_GROUP / 2; others > 0; others /= 2) {
        BARRIER();
        if (me < others)
            partial[me] += partial[me + others];
    }
    if (me == 0)
        sums[group] = partial[0];
}

// Abramowitz and Stegun's formula 26.2.17.
#define NORMAL_TAIL(k, d)                         \
    (0.39894228F * EXP(-0.5F * (d) * (d)) * (k) * \
     (0.31938153F +                               \
      (k) * (-0.356563782F + (k) * (1.781477937F + (k) * (-1.821255978F + (k) * 1.330274429F)))))

KERNEL void options(int n, float rate, float volatility, GLOBAL const float *price,
                    GLOBAL const float *strike, GLOBAL const float *years, GLOBAL float *call) {
    int i = (int)ID(0);
    if (i >= n)
        return;
    float spread = volatility * SQRT(years[i]);
    float d1 = (LOG(price[i] / strike[i]) + (rate + 0.5F * volatility * volatility) * years[i]) /
               spread,
          d2 = d1 - spread;
    float k1 = 1 / (1 + 0.2316419F * FABS(d1)), k2 = 1 / (1 + 0.2316419F * FABS(d2));
    float tail1 = NORMAL_TAIL(k1, d1), tail2 = NORMAL_TAIL(k2, d2);
    call[i] = price[i] * (d1 > 0 ? 1 - tail1 : tail1) -
              strike[i] * EXP(-rate * years[i]) * (d2 > 0 ? 1 - tail2 : tail2);
}

KERNEL void mandelbrot(int n, int limit, float step, GLOBAL int *out) {
    int column = (int)ID(0), row = (int)ID(1), count = 0;
    if (column >= n || row >= n)
        return;
    float real = (float)column * step - 2, imaginary = (float)row * step - 1.5F, x = 0, y = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    out[row * n + column] = count;
}
