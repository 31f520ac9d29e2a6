/* Student's t distribution. */
#ifndef FG_STATS_STUDENT_H
#define FG_STATS_STUDENT_H

/* The chance of a value above `t`. */
double fg_student_tail(double t, double freedom);

/* The value that has that chance, from 0 to 0.5, above it. */
double fg_student_quantile(double tail, double freedom);

#endif
