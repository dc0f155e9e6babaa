#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

CUDALAB_KERNEL(dailyChanges, int*, int*, int);
CUDALAB_KERNEL(weeklyTotals, int*, int*, int);
CUDALAB_KERNEL(countAbove, int*, int*, int, int);
CUDALAB_KERNEL(reversePages, int*, int*, int);
CUDALAB_KERNEL(belowPeak, int*, int*, int);
