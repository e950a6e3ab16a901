#pragma once

/// Sets device entries to a value, in a kernel that is still running when the call returns.
void fill_slowly(double *entries, int count, double value);
