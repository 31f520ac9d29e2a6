/* Student's t distribution. */
#ifndef FG_STATS_STUDENT_H
#define FG_STATS_STUDENT_H

/* The one-sided p-value: the probability of a value above `t`, with `df` degrees of freedom. */
double fg_student_tail(double t, double df);

/* The inverse of fg_student_tail, for a `tail` from 0 to 0.5. */
double fg_student_quantile(double tail, double df);

#endif
