/* A small ray tracer, which gives `make demo` something to profile: recursion, inlined helpers,
 * calls into the C library and a little I/O. Usage: demo [FRAMES] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Build with a larger number to get a regression for fg-diff to find. */
#ifndef SHADOW_RAYS
#define SHADOW_RAYS 4
#endif

#define NOINLINE __attribute__((noinline))

enum {
	WIDTH = 480,
	HEIGHT = 300,
	SPHERES = 16,
	BOUNCES = 4,
};

typedef struct {
	double x, y, z;
} vector;

typedef struct {
	vector centre;
	double radius, shine;
} sphere;

static sphere scene[SPHERES];
static float light[WIDTH * HEIGHT], sorted[WIDTH * HEIGHT];
static unsigned char pixels[WIDTH * HEIGHT];

static inline double dot(vector a, vector b)
{
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector advance(vector from, vector direction, double distance)
{
	return (vector){from.x + direction.x * distance, from.y + direction.y * distance,
			from.z + direction.z * distance};
}

static inline vector normalize(vector v)
{
	return advance((vector){0, 0, 0}, v, 1 / sqrt(dot(v, v)));
}

static inline double hit_sphere(const sphere *ball, vector origin, vector direction)
{
	vector offset = advance(ball->centre, origin, -1);
	double along = dot(offset, direction);
	double inside = ball->radius * ball->radius - dot(offset, offset) + along * along;

	return inside < 0 ? -1 : along - sqrt(inside);
}

static NOINLINE const sphere *nearest_hit(vector origin, vector direction, double *nearest)
{
	const sphere *hit = NULL;

	*nearest = INFINITY;
	for (int i = 0; i < SPHERES; i++) {
		double distance = hit_sphere(&scene[i], origin, direction);

		if (distance > 1e-6 && distance < *nearest) {
			*nearest = distance;
			hit = &scene[i];
		}
	}
	return hit;
}

static NOINLINE double soft_shadow(vector point, vector sun)
{
	double lit = 0, distance;

	for (int ray = 0; ray < SHADOW_RAYS; ray++) {
		vector spread = {cos(ray + point.x), 0, sin(ray + point.z)};

		lit += !nearest_hit(point, normalize(advance(sun, spread, 0.05)), &distance);
	}
	return lit / SHADOW_RAYS;
}

static NOINLINE double shade(vector point, vector normal, vector reflected)
{
	vector sun = normalize((vector){-1, 2, -1});

	return soft_shadow(point, sun) *
	       (fmax(dot(normal, sun), 0) + pow(fmax(dot(reflected, sun), 0), 30.5));
}

/* NOLINTNEXTLINE(misc-no-recursion): the picture is meant to show some. */
static NOINLINE double trace_ray(vector origin, vector direction, int bounces)
{
	double distance;
	const sphere *ball = nearest_hit(origin, direction, &distance);

	if (!ball)
		return 0.4 + 0.3 * direction.y;
	vector point = advance(origin, direction, distance);
	vector normal = normalize(advance(point, ball->centre, -1));
	vector reflected = advance(direction, normal, -2 * dot(direction, normal));
	double mirrored = bounces ? trace_ray(point, reflected, bounces - 1) : 0;

	return shade(point, normal, reflected) * (1 - ball->shine) + mirrored * ball->shine;
}

static NOINLINE void render_frame(int frame)
{
	scene[0] = (sphere){{0, -1001, 0}, 1000, 0.3};
	for (int i = 1; i < SPHERES; i++) {
		double angle = i * 2.4 + frame * 0.1;

		scene[i] = (sphere){{cos(angle) * i / 4, 0, 6 + sin(angle) * i / 4}, 0.9, 0.6};
	}
	for (int y = 0; y < HEIGHT; y++) {
		for (int x = 0; x < WIDTH; x++) {
			vector through = {x - WIDTH / 2.0, HEIGHT / 4.0 - y, WIDTH};

			light[y * WIDTH + x] =
				(float)trace_ray((vector){0, 2, -2}, normalize(through), BOUNCES);
		}
	}
}

static int compare_light(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static NOINLINE float find_white_point(void)
{
	for (int i = 0; i < WIDTH * HEIGHT; i++)
		sorted[i] = light[i];
	qsort(sorted, (size_t)WIDTH * HEIGHT, sizeof sorted[0], compare_light);
	return sorted[WIDTH * HEIGHT / 100 * 99];
}

static NOINLINE void tone_map(void)
{
	float white = find_white_point();

	for (int i = 0; i < WIDTH * HEIGHT; i++)
		pixels[i] = (unsigned char)(255 * pow(fmin(light[i] / white, 1), 1 / 2.2));
}

static NOINLINE int save_image(void)
{
	FILE *file = tmpfile();

	if (!file)
		return -1;
	fprintf(file, "P2 %d %d 255\n", WIDTH, HEIGHT);
	for (int i = 0; i < WIDTH * HEIGHT; i++) {
		fprintf(file, "%d\n", pixels[i]);
		if (i % 64 == 0)
			fflush(file);
	}
	return fclose(file) == 0 ? 0 : -1;
}

int main(int argc, char **argv)
{
	long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 15;

	for (int frame = 0; frame < frames; frame++) {
		render_frame(frame);
		tone_map();
		if (save_image() != 0) {
			perror("demo: cannot save a frame");
			return 1;
		}
	}
	printf("Rendered %ld frames.\n", frames);
	return 0;
}
